"""One notebook's feedback: score by task, the student's answer, and what each check said.

A test is shown as it was released. Of a test with hidden parts, only a failure above them is quoted.
"""

import builtins
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import tzinfo
from functools import lru_cache
from pathlib import Path
from typing import Any

from markupsafe import Markup

from mclib.authoring.task import title_line
from mclib.classroom.gradebook import Mark
from mclib.classroom.results import Result
from mclib.files.labels import Cell, grade_id
from mclib.grading.autograded import answer_cells
from mclib.grading.sandbox.incidents import Incident
from mclib.grading.sheet import SheetCell, SheetNotebook, SheetTask
from mclib.reporting import markup
from mclib.reporting.environment import render
from mclib.reporting.pictures import Pictures, from_bundle

_MAX_PRINTED = 4_000  # characters of one output
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x08\x0b-\x1f]")


@dataclass(frozen=True)
class Setting:
    """The sheet's name, the course's time zone, and the folders of the sheet's and the student's pictures."""

    sheet: str
    zone: tzinfo | None
    source: Path
    autograded: Path


@dataclass(frozen=True)
class Excerpt:
    kind: str  # code, text, image, printed or error
    content: str
    plain: str | None = None  # where `content` is no plain text


def render_page(notebook: SheetNotebook, cells: list[Cell], result: Result, setting: Setting) -> str:
    view = _View(notebook, cells, result, setting)
    tasks = [view.task(task) for task in notebook.tasks if task.scored]
    return _render(
        notebook, result, setting, tasks, result.lateness.penalties.get(notebook.name) or 0.0, True
    )


def checks_as_text(
    notebook: SheetNotebook, cells: list[Cell], result: Result, setting: Setting
) -> dict[str, str]:
    """By task, what the page shows of its checks, for a platform that shows no page."""
    view = _View(notebook, cells, result, setting)
    blocks = {
        task: [b for check in view.task(task)["checks"] for b in check["blocks"]] for task in notebook.tasks
    }
    return {
        notebook.task_key(task): "\n\n".join(
            filter(None, (b.content if b.plain is None else b.plain for b in shown))
        )
        for task, shown in blocks.items()
    }


def render_notice(notebook: SheetNotebook, result: Result, setting: Setting) -> str:
    """The page of a submission with no notebook to show. It has scores only if a person gave some."""
    waiting = result.tasks_in_question
    tasks = [
        {
            "title": markup.inline(task.title),
            "score": task.score,
            "points": task.max_score,
            "state": "review" if task in waiting else _state(task.share),
        }
        for task in result.tasks
        if task.score is not None
    ]
    return _render(notebook, result, setting, tasks, result.penalty, False)


def _render(
    notebook: SheetNotebook,
    result: Result,
    setting: Setting,
    tasks: list[dict],
    penalty: float,
    detailed: bool,
) -> str:
    prose = next((cell.released for cell in notebook.cells if cell.type == "markdown"), "")
    heading = re.match(r"\s*# (.+)", prose)
    plain_title = f"{setting.sheet}: {notebook.name}".removeprefix(f"{notebook.name}: ")
    return render(
        "feedback/page.html",
        title=heading[1] if heading else plain_title,
        result=result,
        zone=setting.zone,
        tasks=tasks,
        detailed=detailed,
        score=sum(task["score"] for task in tasks) - penalty,
        points=sum(task["points"] for task in tasks),
        penalty=penalty,
        concerns=[_masked(concern.text, notebook) for concern in result.concerns],
        notes=[_masked(note, notebook) for note in result.explanations],
        as_typed=markup.comment,
    )


def _masked(text: str, notebook: SheetNotebook) -> str:
    """Ordinary tests run in the student's process, where any output could quote them."""
    for line in _hidden_lines(notebook):
        text = text.replace(line, "[hidden test]")
    return text


@lru_cache(maxsize=16)
def _hidden_lines(notebook: SheetNotebook) -> list[str]:
    public = "\n".join(cell.released for cell in notebook.cells)
    tests = (cell for cell in notebook.cells if cell.role == "test" and not cell.judged)
    lines = {line.strip() for cell in tests for line in cell.source.splitlines()}
    return sorted((line for line in lines if len(line) > 12 and line not in public), key=len, reverse=True)


class _View:
    def __init__(self, notebook: SheetNotebook, cells: list[Cell], result: Result, setting: Setting) -> None:
        self.notebook, self.cells, self.result, self.setting = notebook, cells, result, setting
        self.by_id = {grade_id(cell): cell for cell in cells}
        self.shares = {task.key: task.share for task in result.tasks}
        self.answers = answer_cells(notebook, cells)

    def task(self, task: SheetTask) -> dict[str, Any]:
        checks = [self._check(cell) for cell in task.scored]
        score, points = (sum(check[part] for check in checks) for part in ("score", "points"))
        keys = map(self.notebook.key, task.answers_and_tests)
        return {
            "title": markup.inline(task.heading or task.name),
            "score": score,
            "points": points,
            "state": "review"
            if any(check["state"] == "review" for check in checks)
            else _state(self.shares.get(self.notebook.task_key(task), 0.0)),
            "statement": _statement(self.notebook, task, self.setting.source),
            "answer": list(self._answer(task)),
            "checks": checks,
            "comments": [self.result.comments[key] for key in keys if key in self.result.comments],
        }

    def _answer(self, task: SheetTask) -> Iterator[Excerpt]:
        for cell in self.answers[task]:
            source = "".join(cell["source"])
            if cell["cell_type"] == "code":
                yield Excerpt("code", markup.code(source))
                yield from self._outputs(cell["outputs"])
            else:
                pictures = Pictures(cell.get("attachments", {}), self.setting.autograded)
                yield Excerpt("text", markup.student_text(source, pictures))
        drawn = self.by_id.get(f"{task.name}-try", {}).get("outputs", [])  # the student's own result
        yield from self._outputs([output for output in drawn if output["output_type"] == "display_data"])

    def _check(self, test: SheetCell) -> dict[str, Any]:
        key = self.notebook.key(test)
        mark = self.result.marks.get(key, Mark())
        task = self.notebook.task_key(self.notebook.task_of[test])
        share = mark.score / test.points if test.points else self.shares.get(task, 0.0)
        waiting = any(key in concern.cells for concern in self.result.concerns)
        return {
            "name": test.id,
            "is_test": test.role == "test",
            "judged": test.judged,
            "by_hand": mark.manual is not None,
            "unmarked": mark.auto is None and mark.manual is None,
            "extra": mark.extra or 0.0,
            "score": mark.score,
            "points": test.points or 0.0,
            "state": "review" if waiting else _state(share),
            "blocks": list(self._evidence(test, mark)) if test.role == "test" else [],
        }

    def _evidence(self, test: SheetCell, mark: Mark) -> Iterator[Excerpt]:
        cell = self.by_id.get(test.id, {"outputs": [], "metadata": {}})
        errors = [output for output in cell["outputs"] if output["output_type"] == "error"]
        if test.judged:  # a check words its own feedback, and keeps its cases to itself
            shown = (output for output in cell["outputs"] if output["output_type"] == "display_data")
            said = [output for output in shown if "text/markdown" in output["data"]]
            yield from self._outputs(said, ours=True)
            if errors and not said:
                yield Excerpt("error", "The check could not be completed.")
            return
        if (mark.auto or 0.0) < (test.points or 0.0) and test.released.strip():
            yield Excerpt("code", markup.code(test.released), test.released)
        if test.source == test.released:
            yield from self._outputs(cell["outputs"])
        elif errors and "failed_in_view" in cell["metadata"].get("mclib", {}):
            yield from self._outputs(errors[:1])
        elif errors and errors[-1]["ename"] == Incident.TIMEOUT.error:
            yield Excerpt("error", "The test ran past its time limit.")
        elif errors:
            kind = errors[0]["ename"] if hasattr(builtins, errors[0]["ename"]) else "an error"
            yield Excerpt("error", f"The test failed with {kind}. It has a hidden part, so no more is shown.")

    def _outputs(self, outputs: list[dict[str, Any]], *, ours: bool = False) -> Iterator[Excerpt]:
        """An output's own HTML and scripts are never shown; its plain text stands in."""
        for output in outputs:
            data = output.get("data", {})
            if output["output_type"] == "error":
                yield Excerpt("error", self._printed("\n".join(output["traceback"]) or output["ename"]))
            elif output["output_type"] == "stream":
                yield Excerpt("printed", self._printed(output["text"]))
            elif text := "".join(data.get("text/markdown") or data.get("text/latex") or ""):
                plain = "".join(data.get("text/plain", text))
                shown = markup.student_text(text if ours else _masked(text, self.notebook))
                yield Excerpt("text", shown, plain if ours else self._printed(plain))
            elif address := from_bundle(data):
                yield Excerpt("image", address, "")
            elif "text/plain" in data:
                yield Excerpt("printed", self._printed(data["text/plain"]))

    def _printed(self, text: str | list[str]) -> str:
        shown = _masked(_TERMINAL_CODE.sub("", "".join(text)), self.notebook).rstrip()
        return shown if len(shown) <= _MAX_PRINTED else shown[:_MAX_PRINTED] + "\n… cut here"


@lru_cache(maxsize=512)
def _statement(notebook: SheetNotebook, task: SheetTask, folder: Path) -> Markup:
    """Render what stands below the task's heading. Each cell has attachments of its own."""
    parts: list[Markup] = []
    for cell in notebook.statement_of(task):
        heading = title_line(cell.released)
        below = cell.released.rpartition(heading)[2] if heading else cell.released
        text = markup.sheet_text(below, Pictures(cell.attachments, folder))
        parts = [text] if heading else [*parts, text]
    return Markup().join(parts).strip()


def _state(share: float) -> str:
    return "full" if share >= 1 - 1e-6 else "part" if share > 0 else "none"
