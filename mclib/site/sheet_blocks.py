"""The directive `sheet`, which lists and hands out a sheet, and the role `task`, which links to a task."""

from __future__ import annotations

from dataclasses import dataclass

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.docutils import ReferenceRole, SphinxDirective
from sphinx.util.osutil import relative_uri

from mclib.course.sheets import last_heading, sheet_names, source_notebook
from mclib.site.parts import parts_of

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Task:
    number: int
    title: str
    points: float


def tasks_of(sheet: str) -> dict[str, Task]:
    """Return a sheet's tasks by name, from their headings; none if there is no such sheet."""
    tasks = {}
    for cell in source_notebook(sheet).cells if sheet in sheet_names() else []:
        name = cell.metadata.get("nbgrader", {}).get("grade_id", "")
        if name.endswith("-statement") and (heading := last_heading(cell.source)) and heading.points:
            number, _, title = heading.title.removeprefix("Task ").partition(": ")
            tasks[name.removesuffix("-statement")] = Task(int(number), title, float(heading.points))
    return tasks


def _label(sheet: str, task: str) -> str:
    return nodes.make_id(f"task-{sheet}-{task}")


def _title(sheet: str) -> str:
    return f"Sheet {sheet.partition('-')[0].lstrip('0')}"


def _points(points: float) -> str:
    return f"{points:g} point{'' if points == 1 else 's'}"


class Sheet(SphinxDirective):
    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        sheet = self.arguments[0]
        tasks = tasks_of(sheet)
        if not tasks:
            logger.warning("solutions/ has no sheet `%s` with tasks", sheet, location=self.get_location())
            return []
        total = f"{len(tasks)} tasks, {_points(sum(task.points for task in tasks.values()))}"
        title = nodes.paragraph("", f"{_title(sheet)} ", nodes.inline("", total), classes=["sheet-title"])
        items = nodes.enumerated_list("", *(self._item(sheet, name, task) for name, task in tasks.items()))
        return [nodes.container("", title, self._links(sheet), items, classes=["sheet"])]

    def _item(self, sheet: str, name: str, task: Task) -> nodes.list_item:
        title, _ = self.state.inline_text(task.title, self.lineno)
        points = nodes.inline("", _points(task.points), classes=["points"])
        item = nodes.list_item("", nodes.paragraph("", "", nodes.inline("", "", *title), points))
        item["names"].append(_label(sheet, name))
        self.state.document.note_explicit_target(item)
        return item

    def _links(self, sheet: str) -> nodes.paragraph:
        offers = {"Download the notebook (zip)": f"downloads/{sheet}.zip"}
        if parts_of(self.env.app).lab:
            offers = {"Open in your browser": f"lab/notebooks/index.html?path={sheet}.ipynb"} | offers
        links = [
            nodes.reference("", text, refuri=relative_uri(self.env.docname, target), classes=["button"])
            for text, target in offers.items()
        ]
        links[0]["classes"].append("primary")
        return nodes.paragraph("", "", *links, classes=["sheet-links"])


class TaskRole(ReferenceRole):
    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        sheet, _, name = self.target.partition("/")
        tasks = tasks_of(sheet)
        if name not in tasks:
            known = ", ".join(tasks) or "none"
            logger.warning(
                "no task `%s` (its sheet has: %s)", self.target, known, location=self.get_location()
            )
            return [nodes.literal("", self.title)], []
        text = self.title if self.has_explicit_title else f"Task {tasks[name].number} of {_title(sheet)}"
        link = addnodes.pending_xref(
            self.rawtext,
            nodes.inline("", text),
            refdoc=self.env.docname,
            refdomain="std",
            reftype="ref",
            reftarget=_label(sheet, name),
            refexplicit=True,
            refwarn=True,
        )
        self.set_source_info(link)
        return [link], []


def setup(app: Sphinx) -> None:
    app.add_directive("sheet", Sheet)
    app.add_role("task", TaskRole())
