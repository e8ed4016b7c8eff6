"""One notebook's feedback: score by task, the student's answer, and what each check said.

A test is shown as it was released. Of a test with hidden parts, only a failure above them is quoted.
"""

import builtins
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache, lru_cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2 import Template as Page
from markupsafe import Markup

from mclib.grading.marks import Mark
from mclib.grading.records import Concern
from mclib.grading.template import Group, SheetCell, Template

from . import markup

Cell = dict[str, Any]

_MAX_PRINTED = 4_000  # characters of one output
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x08\x0b-\x1f]")


@dataclass(frozen=True)
class Marking:
    """All that a page shows besides the notebook itself."""

    sheet: str
    student: str
    timestamp: datetime | None
    marks: dict[str, Mark]
    comments: dict[str, str]
    penalties: dict[str, float]  # by notebook
    concerns: tuple[Concern, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Block:
    kind: str  # code, text, image, printed or error
    content: str


def render_page(template: Template, notebook: dict[str, Any], marking: Marking) -> str:
    view = _View(template, notebook["cells"], marking)
    tasks = [view.task(group) for group in template.groups if group.scored]
    penalty = marking.penalties.get(template.name, 0.0)
    heading = next(
        (re.match(r"\s*# (.+)", cell.released) for cell in template.cells if cell.type == "markdown"), None
    )
    return _page().render(
        title=heading[1]
        if heading
        else f"{marking.sheet}: {template.name}".removeprefix(f"{template.name}: "),
        marking=marking,
        tasks=tasks,
        score=sum(task["score"] for task in tasks) - penalty,
        points=sum(task["points"] for task in tasks),
        penalty=penalty,
        concerns=[markup.sentence(view.safe(concern.text)) for concern in marking.concerns],
        notes=[markup.sentence(view.safe(note)) for note in marking.notes],
    )


@cache
def _page() -> Page:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["points"] = lambda value: f"{round(value, 2) + 0.0:g}"
    return environment.get_template("page.html")


@lru_cache(maxsize=16)
def _hidden_lines(template: Template) -> tuple[str, ...]:
    public = "\n".join(cell.released for cell in template.cells)
    lines = {
        line.strip() for cell in template.cells if cell.role == "test" for line in cell.source.splitlines()
    }
    return tuple(
        sorted((line for line in lines if len(line) > 12 and line not in public), key=len, reverse=True)
    )


class _View:
    def __init__(self, template: Template, cells: list[Cell], marking: Marking) -> None:
        self.template, self.cells, self.marking = template, cells, marking
        self.by_id = {_grade_id(cell): cell for cell in cells}

    def task(self, group: Group) -> dict[str, Any]:
        keys = [self.template.key(cell) for cell in group.scored]
        score = sum(self.marking.marks.get(key, Mark()).score for key in keys)
        points = sum(cell.points or 0.0 for cell in group.scored)
        comments = (
            self.marking.comments.get(self.template.key(cell)) for cell in group.answers + group.tests
        )
        return {
            "title": markup.inline(group.title),
            "score": score,
            "points": points,
            "state": "review" if any(map(self._waiting, group.scored)) else _state(score, points),
            "statement": _statement(group),
            "answer": list(self._answer(group)),
            "checks": [self._check(cell) for cell in group.scored],
            "comments": [markup.student_text(comment) for comment in comments if comment],
        }

    def safe(self, text: str) -> str:
        """Ordinary tests run in the student's process, where any output could quote them."""
        for line in _hidden_lines(self.template):
            text = text.replace(line, "[hidden test]")
        return text

    def _waiting(self, cell: SheetCell) -> bool:
        return any(self.template.key(cell) in concern.cells for concern in self.marking.concerns)

    def _answer(self, group: Group) -> Iterator[Block]:
        places = {cell.id for cell in group.answers if cell.role == "answer"}
        for cell in self.cells:
            if _grade_id(cell) in places or group.name in cell["metadata"].get("mclib", {}).get(
                "part_of", ()
            ):
                source = "".join(cell["source"])
                if cell["cell_type"] == "code":
                    yield Block("code", markup.code(source))
                    yield from self._outputs(cell, rich=False)
                else:
                    yield Block("text", markup.student_text(source, cell.get("attachments")))

    def _check(self, test: SheetCell) -> dict[str, Any]:
        mark = self.marking.marks.get(self.template.key(test), Mark())
        unmarked = mark.auto is None and mark.manual is None
        return {
            "name": test.id,
            "is_test": test.role == "test",
            "judged": test.judged,
            "by_hand": mark.manual is not None,
            "unmarked": unmarked,
            "extra": mark.extra or 0.0,
            "score": mark.score,
            "points": test.points,
            "state": "review" if self._waiting(test) else _state(mark.score, test.points or 0.0),
            "blocks": list(self._evidence(test, mark)) if test.role == "test" else [],
        }

    def _evidence(self, test: SheetCell, mark: Mark) -> Iterator[Block]:
        cell = self.by_id.get(test.id, {"outputs": [], "metadata": {}})
        errors = [output for output in cell["outputs"] if output["output_type"] == "error"]
        if test.judged:  # a check words its own feedback, and keeps its cases to itself
            said = [output for output in cell["outputs"] if output["output_type"] == "display_data"]
            yield from self._outputs({"outputs": said}, rich=True)
            if errors and not said:
                yield Block("error", "The check could not be completed.")
            return
        if (mark.auto or 0.0) < (test.points or 0.0) and test.released.strip():
            yield Block("code", markup.code(test.released))
        if test.source == test.released:
            yield from self._outputs(cell, rich=False)
        elif errors and "failed_in_view" in cell["metadata"].get("mclib", {}):
            yield from self._outputs({"outputs": errors[:1]}, rich=False)
        elif errors and errors[-1]["ename"] == "CellTimeoutError":
            yield Block("error", "The test ran past its time limit.")
        elif errors:
            kind = errors[0]["ename"] if hasattr(builtins, errors[0]["ename"]) else "an error"
            yield Block("error", f"The test failed with {kind}. It has a hidden part, so no more is shown.")

    def _outputs(self, cell: Cell, *, rich: bool) -> Iterator[Block]:
        """An output's own HTML, SVG and scripts are never shown; its plain text stands in."""
        for output in cell["outputs"]:
            data = output.get("data", {})
            typeset = data.get("text/markdown") or data.get("text/latex")
            if output["output_type"] == "error":
                yield Block("error", self._printed("\n".join(output["traceback"]) or output["ename"]))
            elif output["output_type"] == "stream":
                yield Block("printed", self._printed(output["text"]))
            elif typeset:
                text = "".join(typeset)
                yield Block("text", markup.student_text(text if rich else self.safe(text)))
            elif address := markup.image_address(data):
                yield Block("image", address)
            elif "text/plain" in data:
                yield Block("printed", self._printed(data["text/plain"]))

    def _printed(self, text: str | list[str]) -> str:
        shown = self.safe(_TERMINAL_CODE.sub("", "".join(text))).rstrip()
        return shown if len(shown) <= _MAX_PRINTED else shown[:_MAX_PRINTED] + "\n… cut here"


@lru_cache(maxsize=512)
def _statement(group: Group) -> Markup:
    cells = [*group.statement, *(cell for cell in group.answers if cell.role == "task")]
    text = "\n\n".join(cell.released for cell in cells)
    return markup.sheet_text(re.split(rf"(?m)^#+\s+{re.escape(group.title)}.*$", text)[-1].strip())


def _grade_id(cell: Cell) -> str | None:
    return cell["metadata"].get("nbgrader", {}).get("grade_id")


def _state(score: float, points: float) -> str:
    return "full" if score >= points - 1e-9 else "part" if score > 0 else "none"
