"""What the search page looks through: the book as short passages, each with the place that it links to.

A passage's text is a list in which words and TeX alternate, so that an excerpt can typeset a formula whole.
theme/static/search.js ranks the passages, and finds the one that defines a term.
"""

import json
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.nodes import traverse_parent
from sphinx_exercise.nodes import solution_node

from mclib.site.markup import page_title
from mclib.site.parts import parts_of

_OTHER_NAMES = Path("chapters", "other-names.txt")
_LONGEST_FORMULA = 200  # characters of TeX that an excerpt has room for
_WHOLE = (nodes.paragraph, nodes.row, nodes.caption, nodes.literal_block, addnodes.desc_signature)
_BEFORE = {nodes.entry: " · ", nodes.definition: ": ", nodes.term: ", ", addnodes.desc_parameter: ", "}
_UNSEARCHED = {"toctree-wrapper", "cell_output", "worked"}
_CUT = "\0"  # docutils leaves none in a text


def _written(node: nodes.Node) -> str:
    """Return a node's words, with each formula's TeX between two `_CUT`s."""
    if isinstance(node, nodes.math):
        return f"{_CUT}{node.astext()}{_CUT}"
    if isinstance(node, nodes.math_block):
        tex = node.astext()
        fits = len(tex) <= _LONGEST_FORMULA and not re.search(r"\\\\|\\tag|\\label", tex)
        return f" {_CUT}{tex}{_CUT} " if fits else " … "
    if isinstance(node, nodes.Text):
        return node.astext()
    children = [] if isinstance(node, nodes.raw) else node.children
    rest = (_BEFORE.get(type(child), "") + _written(child) for child in children[1:])
    return "".join([*map(_written, children[:1]), *rest])


def _text(blocks: list[nodes.Element]) -> list[str]:
    pieces = "".join(f"{_written(block)} " for block in blocks).split(_CUT)
    return [piece if place % 2 else re.sub(r"\s+", " ", piece) for place, piece in enumerate(pieces)]


def _runs(node: nodes.Element) -> Iterator[list[nodes.Element]]:
    """The blocks of each passage. A sentence runs on through a displayed formula."""
    run: list[nodes.Element] = []
    for child in node.children:
        if not isinstance(child, nodes.Element) or isinstance(child, nodes.Invisible):
            continue
        goes_on = run and isinstance(run[-1], nodes.math_block) and child.astext()[:1].islower()
        if run and (isinstance(child, nodes.math_block) or (goes_on and isinstance(child, nodes.paragraph))):
            run.append(child)
            continue
        if run:
            yield run
        run = []
        if isinstance(child, _WHOLE) or _is_glossary_entry(child):
            run = [child]
        elif not _is_left_out(child):
            yield from _runs(child)
    if run:
        yield run


def _is_glossary_entry(node: nodes.Element) -> bool:
    return isinstance(node, nodes.definition_list_item) and "glossary" in node.parent["classes"]


def _is_left_out(node: nodes.Element) -> bool:
    """An excerpt must not give an answer away, and lists of pages and cells' outputs say nothing new."""
    return isinstance(node, solution_node) or not _UNSEARCHED.isdisjoint(node["classes"])


def _passage(run: list[nodes.Element], page: str, position: int) -> dict[str, Any]:
    first = run[0]
    # The content of a box is a section too, but has no title.
    sections = (outer for outer in traverse_parent(first, nodes.section) if isinstance(outer[0], nodes.title))
    section, box = next(sections, None), next(iter(traverse_parent(first, nodes.Admonition)), None)
    passage: dict[str, Any] = {"page": page, "text": _text(run)}
    if section is not None and not isinstance(section.parent, nodes.document):
        passage["section"] = _text([section[0]])
    if isinstance(first, nodes.literal_block):
        passage["box"] = "code"
    if _is_glossary_entry(first):
        terms = list(first.findall(nodes.term))
        links = [link.get("refuri", "") for link in first.findall(nodes.reference)]
        passage["names"] = [term.astext() for term in terms]
        passage["see"] = [posixpath.normpath(posixpath.join(posixpath.dirname(page), link)) for link in links]
        return passage | {"anchor": terms[0]["ids"][0]}
    if bold := [strong.astext() for block in run for strong in block.findall(nodes.strong)]:
        passage["bold"] = bold
    if box is not None and box["ids"]:
        if "realtype" in box and box["title"]:  # a theorem or the like, with a name
            name = _text([box[0]])
            name[0] = name[0].lstrip().removeprefix("(")
            passage["name"] = [*name[:-1], name[-1].rstrip().removesuffix(")")]
        return passage | {"anchor": box["ids"][0], "box": box.get("realtype", box.get("type", "box"))}
    if not first["ids"]:
        first["ids"].append(f"passage-{position}")
    return passage | {"anchor": first["ids"][0]}


def pass_on_nosearch(app: Sphinx, env: BuildEnvironment) -> None:
    """Keep the sections of a page out of the search too, if its front matter says `nosearch`."""
    for page, (parent, _, _) in env.collect_relations().items():
        if parent and "nosearch" in env.metadata[parent]:
            env.metadata[page]["nosearch"] = True


def collect_passages(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    if parts_of(app).node_modules and "nosearch" not in app.env.metadata[docname]:
        page = app.builder.get_target_uri(docname)
        runs = [run for run in _runs(doctree) if run[0].astext().strip()]
        parts_of(app).passages[docname] = [_passage(run, page, number) for number, run in enumerate(runs, 1)]


def _other_names(source: Path) -> list[list[str]]:
    path = source / _OTHER_NAMES
    lines = path.read_text(encoding="utf-8-sig").splitlines() if path.exists() else []
    return [[name.strip() for name in line.split(",")] for line in lines if line.partition("#")[0].strip()]


def write_passages(app: Sphinx) -> None:
    passages = parts_of(app).passages
    pages = [page for page in app.env.collect_relations() if page in passages]
    book = {
        "titles": {app.builder.get_target_uri(page): page_title(app, page) for page in pages},
        "passages": [passage for page in pages for passage in passages[page]],
        "otherNames": _other_names(Path(app.srcdir)),
    }
    # A script, since a page opened from the disk may not fetch.
    text = f"const mcBook = {json.dumps(book, ensure_ascii=False, separators=(',', ':'))};"
    Path(app.outdir, "_static", "passages.js").write_text(text, encoding="utf-8")
