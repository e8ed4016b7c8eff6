"""The directives `formula-sheet` and `figure-files`, which list what all the other pages hold."""

from collections.abc import Iterator
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective
from sphinx.util.nodes import make_refnode

from mclib.files.trees import copy_files
from mclib.files.writing import write_zip
from mclib.site.markup import box_number, chapters, link_to, marked, page_title

_ARCHIVE = "figures/all-figures.zip"


class BookListing(SphinxDirective):
    def run(self) -> list[nodes.Node]:
        return [nodes.container(classes=[self.name], listing=self.name)]


def fill_listings(app: Sphinx, doctree: nodes.document, here: str) -> None:
    """Fill the listings of the page `here`, now that every page has been read."""
    for box in marked(doctree, "listing"):
        box.extend((_formula_sheet if box["listing"] == "formula-sheet" else _figure_files)(app, here))


def _formula_sheet(app: Sphinx, here: str) -> Iterator[nodes.Node]:
    """Yield the displayed formulas of every definition and theorem, by chapter."""
    for chapter, pages in chapters(app).items():
        if entries := [entry for page in pages for entry in _entries(app, page, here)]:
            yield from (nodes.rubric("", page_title(app, chapter)), *entries)


def _entries(app: Sphinx, page: str, here: str) -> Iterator[nodes.container]:
    """Yield an entry for each box of `page` that displays a formula. Its title links to the box."""
    for box in marked(app.env.get_doctree(page), "realtype"):  # sphinx-proof sets that
        displayed = (formula.astext().rstrip(" .,\n") for formula in box.findall(nodes.math_block))
        if formulas := [nodes.math_block("", tex) for tex in displayed]:
            name = f"{box['realtype'].title()} {box_number(app, page, box['countertype'], box['label'])}"
            link = make_refnode(app.builder, here, page, box["label"], nodes.Text(name))
            title = nodes.Text(box[0].astext().strip().removeprefix("(").removesuffix(")"))
            yield nodes.container("", nodes.paragraph("", "", title, link), *formulas)


def _figure_files(app: Sphinx, here: str) -> list[nodes.Node]:
    """Copy each computed figure to a file with a name of its own, and return the links to these."""
    drawings, sections = {}, nodes.bullet_list()
    for page in app.env.collect_relations():
        links: list[nodes.Node] = []
        for number, name, drawing in _figures(app, page):
            file = f"figure-{number.replace('.', '-')}-{name}.svg"
            drawings[file] = drawing
            links += [link_to(f"figures/{file}", here, f"{number} {name}"), nodes.Text(", ")]
        if links:
            sections += nodes.list_item("", nodes.paragraph("", f"{page_title(app, page)}: ", *links[:-1]))
    copy_files(drawings, Path(app.outdir, "figures"))
    write_zip(Path(app.outdir, _ARCHIVE), drawings)
    download = link_to(_ARCHIVE, here, f"Download all {len(drawings)} figures (zip)", "button")
    return [nodes.paragraph("", "", download), sections]


def _figures(app: Sphinx, page: str) -> Iterator[tuple[str, str, Path]]:
    """Yield the number, the name and the drawing of each computed figure that has all three."""
    for figure in app.env.get_doctree(page).findall(nodes.figure):
        images = [image for image in figure.findall(nodes.image) if "only-light" in image["classes"]]
        if images and figure["names"] and (number := box_number(app, page, "figure", figure["ids"][0])):
            yield number, figure["names"][0].removeprefix("fig-"), Path(app.srcdir, images[0]["uri"])
