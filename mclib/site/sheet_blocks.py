"""The directive `sheet`, which lists and hands out a sheet, and the role `task`, which links to a task."""

import re
from collections.abc import Iterator
from typing import Any

from docutils import nodes
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.docutils import ReferenceRole, SphinxDirective

from mclib.authoring.cells import points_text
from mclib.authoring.sheets import sheet_names, student_notebook
from mclib.authoring.task import Task, tasks_of
from mclib.files.labels import role_of
from mclib.site.markup import link_to, raw
from mclib.site.maths import typeset_at
from mclib.site.parts import parts_of
from mclib.site.sheets import BOOK_URL, PublishedSheet, title_of
from mclib.site.solutions import page_of

logger = logging.getLogger(__name__)

_LONGEST_BLANK = 3  # lines of an answer cell that holds only a place for a proof or a letter


def _tasks(app: Sphinx, sheet: str) -> dict[str, Task[str]]:
    parts = parts_of(app)
    if sheet in parts.sheets:
        return parts.sheets[sheet].tasks
    if ("sheet", sheet) in parts.unlisted.targets and sheet in sheet_names():  # pages may still name a task
        return {task.name: task for task in tasks_of(student_notebook(sheet))}
    return {}


def _label(sheet: str, task: str) -> str:
    return nodes.make_id(f"task-{sheet}-{task}")


def _statements(notebook: NotebookNode) -> Iterator[str]:
    """The cells that open the sheet, a part or a task, and any code that a task gives the student to mend."""
    last = max((place for place, cell in enumerate(notebook.cells) if role_of(cell) == "answer"), default=-1)
    for cell in notebook.cells[: last + 1]:
        is_blank = "NotImplementedError" in cell.source or len(cell.source.splitlines()) <= _LONGEST_BLANK
        if cell.cell_type == "markdown" and re.search(r"^#+ ", cell.source, re.MULTILINE):
            yield cell.source
        elif role_of(cell) == "answer" and not is_blank:
            yield f"````\n{cell.source}\n````"


class SheetBlock(SphinxDirective):
    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        name = self.arguments[0]
        tasks = _tasks(self.env.app, name)
        if not tasks and self.config.mclib_course and name in sheet_names():
            absent = nodes.paragraph("", f"{title_of(name)} has not been handed out in this class.")
            return [nodes.container("", absent, classes=["sheet"])]
        if not tasks:
            logger.warning("solutions/ has no sheet `%s` with tasks", name, location=self.get_location())
            return []
        sheet = parts_of(self.env.app).sheets[name]
        count = "1 task" if len(tasks) == 1 else f"{len(tasks)} tasks"
        total = f"{count}, {points_text(sum(task.total for task in tasks.values()))}"
        title = nodes.paragraph("", f"{title_of(name)} ", nodes.inline("", total), classes=["sheet-title"])
        items = nodes.enumerated_list("", *(self._item(name, task) for task in tasks.values()))
        box = nodes.container("", title, self._links(sheet), items, classes=["sheet"], hands_out=name)
        return [box, self._text(sheet)]

    def _text(self, sheet: PublishedSheet) -> nodes.raw:
        """Return the tasks' statements, for a reader who has not opened the notebook, and for print."""

        def tex(source: str, options: dict[str, bool]) -> str:
            """A class's sheet may hold any TeX, and fails no build."""
            markup = typeset_at(self.env.app, None, source, options["display_mode"])
            return f'<span class="formula">{markup}</span>' if options["display_mode"] else markup

        parser = MarkdownIt().enable("table").use(dollarmath_plugin, double_inline=True, renderer=tex)
        source = "\n\n".join(text for notebook in sheet.notebooks.values() for text in _statements(notebook))
        tokens = parser.parse(source.replace(BOOK_URL, "../" * self.env.docname.count("/")))
        for token in tokens:
            if token.type in ("heading_open", "heading_close"):  # below the page's own headings
                token.tag = "h4" if token.tag >= "h3" else "h3"
        text = parser.renderer.render(tokens, parser.options, {})
        return raw(f'<details class="sheet-text"><summary>Read the tasks here</summary>{text}</details>')

    def _item(self, sheet: str, task: Task[str]) -> nodes.list_item:
        title, _ = self.state.inline_text(task.title or f"`{task.name}`", self.lineno)
        points = nodes.inline("", points_text(task.total) if task.total else "optional", classes=["points"])
        item = nodes.list_item("", nodes.paragraph("", "", nodes.inline("", "", *title), points))
        item["names"].append(_label(sheet, task.name))
        self.state.document.note_explicit_target(item)
        return item

    def _links(self, sheet: PublishedSheet) -> nodes.paragraph:
        offers = {}
        for name in sheet.notebooks if parts_of(self.env.app).lab else []:
            which = f" {name}" if len(sheet.notebooks) > 1 else ""
            offers[f"Open{which} in your browser"] = sheet.lab_link(name)
        offers["Download the notebook (zip)"] = f"downloads/{sheet.name}.zip"
        if sheet.name in self.config.mclib_solutions:
            offers["Worked solutions"] = f"{page_of(sheet.name)}.html"
        links = [link_to(file, self.env.docname, text, "button") for text, file in offers.items()]
        links[0]["classes"].append("primary")
        return nodes.paragraph("", "", *links, classes=["sheet-links"])


class TaskRole(ReferenceRole):
    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        sheet, _, name = self.target.partition("/")
        tasks = _tasks(self.env.app, sheet)
        if name not in tasks and self.config.mclib_course and sheet in sheet_names():
            words = self.title if self.has_explicit_title else f"a task of {title_of(sheet)}"
            return [nodes.Text(f"{words} (not set in this class)")], []
        if name not in tasks:
            known, place = ", ".join(tasks) or "none", self.get_location()
            logger.warning("no task `%s` (its sheet has: %s)", self.target, known, location=place)
            return [nodes.literal("", self.title)], []
        text = self.title if self.has_explicit_title else f"Task {tasks[name].number} of {title_of(sheet)}"
        ref: Any = self.env.domains["std"].role("ref")
        (link,), _ = ref("ref", self.rawtext, f"{text} <{_label(sheet, name)}>", self.lineno, self.inliner)
        link["sheet"] = sheet  # if its chapter is not in _toc.yml, the link becomes words
        return [link], []
