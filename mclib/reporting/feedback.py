"""Each student's feedback: score by task, their answer, and what each check said.

A test is shown as it was released. Every output is from the run that had no hidden test. A page that we did
not write never stays: nbgrader's shows hidden tests.
"""

import builtins
import re
import secrets
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from nbgrader.converters import GenerateFeedback

import mclib
from mclib.classroom.folder import SECRET, TIMESTAMP, Classroom
from mclib.classroom.gradebook import Mark
from mclib.classroom.history import ticks_of
from mclib.classroom.inputs import notebooks_digest
from mclib.classroom.records import Published
from mclib.classroom.results import Result, Status
from mclib.files.labels import Cell, grade_id
from mclib.files.notebooks import read_json
from mclib.files.trees import copy_files, digest, digest_files, files_ending, remove_tree
from mclib.files.writing import write_whole
from mclib.grading.autograded import answer_cells, for_its_author, kept
from mclib.grading.sandbox.incidents import Incident
from mclib.grading.sheet import Sheet, SheetCell, SheetNotebook, SheetTask
from mclib.grading.sheet_source import load_sheet
from mclib.reporting import excerpts, markup
from mclib.reporting.excerpts import Excerpt

_EARLIER = "earlier"  # keeps the last graded pages while the present upload cannot be graded


def write_feedback(classroom: Classroom, sheet: str, results: list[Result]) -> list[Result]:
    """Write the pages of everyone who handed in, where they differ. Returns the results with their pages."""
    pages = zip(results, map(_Writer(classroom, sheet).refresh, results), strict=True)
    return [result if own == result.feedback else replace(result, feedback=own) for result, own in pages]


def checks_as_text(classroom: Classroom, sheet: Sheet, result: Result) -> dict[str, str]:
    """By task, what the pages show of its checks, for a platform that shows no page."""
    said = {}
    for view in _views(classroom, sheet, result):
        for task in view.notebook.tasks:
            blocks = (block for test in task.scored for block in view.check(test)["blocks"])
            texts = (block.content if block.plain is None else block.plain for block in blocks)
            said[view.notebook.task_key(task)] = "\n\n".join(filter(None, texts))
    return said


def _views(classroom: Classroom, sheet: Sheet, result: Result) -> Iterator["_View"]:
    for notebook in sheet.notebooks:
        if (path := classroom.autograded(result.work, sheet.name) / f"{notebook.name}.ipynb").is_file():
            yield _View(notebook, path, result, classroom.source(sheet.name))


class _Writer:
    def __init__(self, classroom: Classroom, name: str) -> None:
        self._classroom, self._name = classroom, name
        self._sheet = cache(lambda: load_sheet(classroom, name))  # slow, and most pages are current
        self._mode = int(str(GenerateFeedback(classroom.directory, config=classroom.config).permissions), 8)
        self._zone = classroom.zone()
        self._prose = notebooks_digest(classroom.source(name))

    def refresh(self, result: Result) -> tuple[Path, ...]:
        classroom, published = self._classroom, self._classroom.sidecar.published
        folder, known = classroom.feedback(result.id, self._name), published.get(self._name, result.id)
        pages = files_ending(folder, ".html")
        ours = known if known and known.files == digest_files(pages) else None
        is_missing = result.status is Status.MISSING
        if is_missing and ours and not classroom.autograded(result.id, self._name).is_dir():
            remove_tree(folder)  # it showed the work of a group that they have left
        if (is_missing or result.status is Status.UNGRADED) and (ours or not pages):
            return ()
        content = self._content(result)
        if not ours or ours.content != content:
            if result.grading.failed and ours and ours.graded:
                copy_files(pages, folder / _EARLIER)
            graded = result.score is not None and not result.grading.failed
            self._write(result, folder, graded)
            pages = files_ending(folder, ".html")
            published.put(Published(content, digest_files(pages), graded), self._name, result.id)
        return tuple(pages.values())

    def _content(self, result: Result) -> str:
        """A digest of all that the pages are made from."""
        folder = self._classroom.autograded(result.work, self._name)
        notebooks = result.grading.notebooks or notebooks_digest(folder)  # stock nbgrader leaves no digest
        marks = {key: (mark.auto, mark.manual, mark.extra) for key, mark in result.marks.items()}
        shown = (result.status, result.concerns, result.explanations, result.comments, result.lateness)
        common = (mclib.__version__, self._prose, self._zone)
        work = (notebooks, result.group or result.id, result.timestamp)
        return digest(*common, *work, marks, ticks_of(result), shown, result.is_settled)

    def _write(self, result: Result, folder: Path, graded: bool) -> None:
        classroom = self._classroom
        views = _views(classroom, self._sheet(), result) if graded else ()
        pages = {view.notebook.name: self._page(view.notebook, result, view) for view in views}
        if not pages:
            first = min(self._sheet().notebooks, key=lambda notebook: not notebook.points)
            pages[first.name] = self._page(first, result, None)
        for old in files_ending(folder, ".html").values():
            if old.stem not in pages:
                old.unlink()
        for name, page in pages.items():
            write_whole(folder / f"{name}.html", page, self._mode)
        if graded:
            remove_tree(folder / _EARLIER)
        # `nbgrader release_feedback` needs both, though only its own exchange delivers them. A student
        # fetches a page by their secret, so one that is not settled goes without, whatever the settings.
        for name, stand_in in ((TIMESTAMP, ""), (SECRET, secrets.token_hex())):
            original = classroom.submitted(result.work, self._name) / name
            given = result.is_settled and original.is_file() and not original.is_symlink()
            write_whole(folder / name, original.read_bytes() if given else stand_in)
        classroom.share(folder)

    def _page(self, notebook: SheetNotebook, result: Result, view: "_View | None") -> str:
        """Render a page. With no notebook to `view`, it has scores only if a person gave some."""
        if view:
            tasks = [view.task(task) for task in notebook.tasks if task.scored]
            penalty = result.lateness.penalties.get(notebook.name) or 0.0
        else:
            waiting, penalty = result.tasks_in_question, result.penalty
            scored = (task for task in result.tasks if task.score is not None)
            tasks = [_row(t.title, t.score, t.max_score, _state(t.share, t in waiting)) for t in scored]
        prose = next((cell.released for cell in notebook.cells if cell.type == "markdown"), "")
        heading = re.match(r"\s*# (.+)", prose)
        title = heading[1] if heading else f"{self._name}: {notebook.name}".removeprefix(f"{notebook.name}: ")
        shown = {"title": title, "tasks": tasks, "penalty": penalty, "detailed": bool(view)}
        return markup.render("feedback.html", result=result, zone=self._zone, **shown)


class _View:
    """The graded notebook in `path`. The sheet's own pictures are in `source`."""

    def __init__(self, notebook: SheetNotebook, path: Path, result: Result, source: Path) -> None:
        self.notebook, self.result, self.folder, self.source = notebook, result, path.parent, source
        cells = read_json(path)["cells"]
        self.scored = {grade_id(cell): cell for cell in cells}  # of these, only the kind of an error is shown
        cells = for_its_author(notebook, cells)
        self.by_id = {grade_id(cell): cell for cell in cells}
        self.shares = {task.key: task.share for task in result.tasks}
        self.ticks = ticks_of(result)
        self.answers = answer_cells(notebook, cells)

    def task(self, task: SheetTask) -> dict[str, Any]:
        checks, key = [self.check(cell) for cell in task.scored], self.notebook.task_key(task)
        score, points = (sum(check[part] for check in checks) for part in ("score", "points"))
        state = _state(self.shares.get(key, 0.0), any(check["state"] == "review" for check in checks))
        cells = map(self.notebook.key, task.answers_and_tests)
        return _row(task.heading or task.name, score, points, state) | {
            "statement": excerpts.of_question(self.notebook, task, self.source),
            "answer": [*excerpts.of_answer(self.answers[task], self.folder)],
            "checks": checks,
            "ticks": self.ticks.get(key, ()),
            "comments": [self.result.comments[cell] for cell in cells if cell in self.result.comments],
        }

    def check(self, test: SheetCell) -> dict[str, Any]:
        key = self.notebook.key(test)
        mark = self.result.marks.get(key, Mark())
        task = self.notebook.task_key(self.notebook.task_of[test])
        share = mark.score / test.points if test.points else self.shares.get(task, 0.0)
        state = _state(share, any(key in concern.cells for concern in self.result.concerns))
        blocks = [*self._evidence(test, mark)] if test.role == "test" else []
        row = {"score": mark.score, "points": test.points or 0.0, "state": state}
        return row | {"cell": test, "mark": mark, "blocks": blocks}

    def _evidence(self, test: SheetCell, mark: Mark) -> Iterator[Excerpt]:
        cell = self.by_id.get(test.id, {"outputs": [], "metadata": {}})
        is_credited = any(each.grade_id == test.id and each.milestones for each in self.result.findings)
        if is_credited and mark.manual is not None:
            yield Excerpt("text", markup.student_text(kept(cell).get("uncredited", "")), "")
            return
        if test.judged:
            yield from excerpts.of_check(cell["outputs"])
            return
        if (mark.auto or 0.0) < (test.points or 0.0) and test.released.strip():
            yield Excerpt("code", markup.code(test.released), test.released)
        errors = _errors(self.scored.get(test.id, cell))
        if errors or not _errors(cell):
            yield from excerpts.of_outputs(cell["outputs"])
        if errors and not _errors(cell):
            kind = errors[0] if hasattr(builtins, errors[0]) else "an error"
            failed = f"failed with {kind}. It has a hidden part, so no more is shown"
            is_late = errors[-1] == Incident.TIMEOUT.error
            yield Excerpt("error", f"The test {'ran past its time limit' if is_late else failed}.")


def _errors(cell: Cell) -> list[str]:
    return [output["ename"] for output in cell["outputs"] if output["output_type"] == "error"]


def _row(title: str, score: float | None, points: float, state: str) -> dict[str, Any]:
    return {"title": markup.inline(title), "score": score, "points": points, "state": state}


def _state(share: float, is_waiting: bool) -> str:
    return "review" if is_waiting else "full" if share >= 1 - 1e-6 else "part" if share > 0 else "none"
