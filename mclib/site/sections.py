"""A notebook for each page that shows code: the page's own cells, between its text as plain Markdown.

The text comes from the finished page, where references, numbers and quoted results have been filled in.
"""

import ast
import base64
import html
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from sphinx.application import Sphinx

from mclib.authoring.cells import preamble
from mclib.authoring.sheets import IN_PYTHON
from mclib.site.parts import parts_of
from mclib.site.running import page_notebook
from mclib.site.sheets import BOOK_URL, PublishedSheet

_BOOK_ONLY = re.compile(r"\bplots\.|\bglue\(|\bimport (plots|glue)$")  # a figure, or a number for the text
_DROPPED = (
    ".headerlink, .toctree-wrapper, .katex-html, img.only-dark, img.only-narrow, .cell > details, "
    ".cell_input, .cell_output:not(:has(img)), .checked-proof > div, .proof-source > summary"
)
_INTERACTIVE = "mc-problem, try-proof, .mc-explore"
_RENAMED = {".admonition": "blockquote", ".caption-number": "strong", ".proof-source": "div"}
_CUT = "\N{SYMBOL FOR FORM FEED}"  # stands in the text where a code cell goes


class _JupyterMarkdown(MarkdownConverter):
    def convert_math(self, element: Tag, text: str, **context: Any) -> str:
        tex = " ".join((element.annotation or element).get_text().split())
        return f"\n\n$$ {tex} $$\n\n" if element.get("display") == "block" else f"${tex}$"

    def convert_img(self, element: Tag, text: str, **context: Any) -> str:
        alt = html.escape(str(element.get("alt", "")))
        return f'\n\n<img alt="{alt}" src="{element["src"]}" style="background-color: white">\n\n'

    def convert_summary(self, element: Tag, text: str, **context: Any) -> str:
        return f"<summary>{element.get_text().strip()}</summary>\n\n"

    def convert_details(self, element: Tag, text: str, **context: Any) -> str:
        return f"\n\n<details>{text.strip()}\n\n</details>\n\n"


def _texts(app: Sphinx, body: str, address: str) -> list[str]:
    """Return the page's text before each cell that it shows, and after the last."""
    page = BeautifulSoup(body, "html.parser")
    for part in page.select(_DROPPED):
        part.extract()
    for part in page.select(_INTERACTIVE):
        anchor = (part.find_parent(id=True) or {"id": ""})["id"]
        part.replace_with(page.new_tag("a", href=f"#{anchor}", string="Try it on the book’s page."))
    for link in page.select("a[href]"):
        link.attrs = {"href": urljoin(address, str(link["href"]))}
    files = {name: Path(app.srcdir, source) for source, name in app.builder.images.items()}
    for image in page.select("img[src$='.svg']"):
        drawing = files[Path(str(image["src"])).name].read_bytes()
        image["src"] = f"data:image/svg+xml;base64,{base64.b64encode(drawing).decode()}"
    for selector, tag in _RENAMED.items():
        for part in page.select(selector):
            part.name = tag
    for part in page.select("div.cell"):
        part.insert_before(_CUT)
    return _JupyterMarkdown(heading_style="atx").convert_soup(page).split(_CUT)


def _for_readers(source: str) -> str:
    """Return a cell's code without the statements that only the book's build can run."""
    lines = dict(enumerate(source.splitlines(), 1))
    for statement in ast.parse(source).body if _BOOK_ONLY.search(source) else []:
        if _BOOK_ONLY.search(ast.unparse(statement)):
            for number in range(statement.lineno, (statement.end_lineno or 0) + 1):
                lines.pop(number, None)
    return "\n".join(lines.values()).strip()


def _cells(code: list[NotebookNode], texts: list[str]) -> Iterator[NotebookNode]:
    """Yield the text and the code in turn. What the page hides is folded, since later cells may need it."""
    install = preamble()[-1]
    install.metadata = {"jupyter": {"source_hidden": True}}
    yield new_markdown_cell(texts.pop(0).strip())
    yield install
    for cell in code:
        tags = set(cell.metadata.get("tags", []))
        is_hidden = bool(tags & {"remove-cell", "remove-input"})
        yield new_code_cell(_for_readers(cell.source), metadata={"jupyter": {"source_hidden": is_hidden}})
        if "remove-cell" not in tags:
            yield new_markdown_cell(texts.pop(0).strip())


def add_notebook(app: Sphinx, page: str, body: str) -> dict[str, str] | None:
    """Publish a page as a notebook if it shows code, and return the addresses of that."""
    parts, path = parts_of(app), Path(app.env.doc2path(page))
    if not (parts.node_modules and app.config.mclib_handouts and 'class="cell_input' in body):
        return None
    source = page_notebook(app.env, path) or new_notebook()
    code = [cell for cell in source.cells if cell.cell_type == "code"]
    cells = [c for c in _cells(code, _texts(app, body, f"{BOOK_URL}{page}.html")) if c.source]
    for place, cell in enumerate(cells):
        cell.id = f"cell-{place}"
    name = page.removeprefix("chapters/").replace("/", "-")
    notebook = new_notebook(cells=cells, metadata=IN_PYTHON)
    section = PublishedSheet(f"sections/{name}", {f"{name}.ipynb": notebook}, {}, path.stat().st_mtime)
    parts.sections.append(section)
    return {"lab": section.lab_link(f"{name}.ipynb"), "zip": f"downloads/{section.name}.zip"}
