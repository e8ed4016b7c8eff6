"""The page "Your progress": every exercise, proof and task in reading order, for the browser to fill in."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx_exercise.nodes import exercise_enumerable_node, exercise_node, solution_node

from mclib.authoring.task import Task, tasks_of
from mclib.site.markup import box_number, chapters, marked, page_title
from mclib.site.parts import parts_of
from mclib.site.problems import numbered
from mclib.site.sheets import PublishedSheet


def _items(app: Sphinx, page: str, doctree: nodes.document) -> Iterator[dict[str, str]]:
    """Yield what a page sets. An exercise that is answered in a proof box counts once, as a proof."""
    posed: dict[nodes.Node, dict[str, str]] = {}  # the name and the anchor of such a proof box
    proofs, problems = 0, numbered(app, doctree, page)
    practice = {"kind": "practice", "page": page, "where": page_title(app, page)}
    for node in doctree.findall(nodes.Element):
        if name := node.get("practice"):  # a problem that marks itself, and calls `mcPractice.record`
            name = f"{problems[node]}: {name}" if node in problems else name
            yield practice | {"id": node["ids"][0], "name": name}
        elif isinstance(node, exercise_enumerable_node | exercise_node):
            name = f"Exercise {box_number(app, page, 'exercise', node['label'])}".strip()
            following = node.findall(include_self=False, descend=False, siblings=True)
            after = next((other for other in following if not isinstance(other, nodes.Invisible)), None)
            if isinstance(after, solution_node):
                yield practice | {"id": node["label"], "name": name}
            elif after is not None:
                posed[after] = {"name": f"{name}, a proof", "anchor": node["label"]}
        elif problem := node.get("problem"):
            proofs += 1
            proof = {"kind": "proof", "id": node["ids"][0], "problem": problem}
            yield practice | proof | posed.get(node, {"name": node.get("called", f"Proof {proofs}")})


def _notebooks(sheets: Iterable[PublishedSheet]) -> Iterator[tuple[str, str, str, list[Task[str]]]]:
    """Yield each notebook's first main heading, its path in the lab, the link to it there, and its tasks."""
    for sheet in sheets:
        for name, notebook in sheet.notebooks.items():
            text = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
            heading = re.search(r"^# (.+)", text, re.MULTILINE)
            title = heading[1].strip() if heading else name
            yield title, sheet.lab_path(name), sheet.lab_link(name), tasks_of(notebook)


def _chapters(app: Sphinx) -> Iterator[tuple[str, list[dict[str, str]], list[Any]]]:
    """Yield each chapter's title, its items, and the notebooks of the sheets that it is the first to list."""
    unplaced = dict(parts_of(app).sheets) if parts_of(app).lab else {}
    for chapter, pages in chapters(app).items():
        doctrees = {page: app.env.get_doctree(page) for page in pages}
        items = [item for page in pages for item in _items(app, page, doctrees[page])]
        listed = (block["hands_out"] for page in pages for block in marked(doctrees[page], "hands_out"))
        sheets = [unplaced.pop(name) for name in listed if name in unplaced]
        yield page_title(app, chapter), items, list(_notebooks(sheets))
    yield "More sheets", [], list(_notebooks(unplaced.values()))


def progress_page(app: Sphinx) -> Iterator[tuple[str, dict[str, Any], str]]:
    yield "progress", {"chapters": list(_chapters(app))}, "progress.html"
