"""Run the cells of a sheet in this process, with answers of a test's choosing."""

import contextlib
import io
import tomllib
from functools import cache

from mclib import _sources
from mclib.course.sheets import sheet_names, source_notebook
from mclib.tasks.seam import Call, Outcome, judging, perform

SHEETS = sheet_names()
PROJECT = "06-practice"  # the one sheet on which an answer may call earlier ones


@cache
def cells(sheet):
    """The sheet's nbgrader cells, by their ids."""
    graded = (cell for cell in source_notebook(sheet).cells if "nbgrader" in cell.metadata)
    return {cell.metadata.nbgrader.grade_id: cell for cell in graded}


def task_ids(sheet):
    return [name.removesuffix("-statement") for name in cells(sheet) if name.endswith("-statement")]


def checks(sheet, task):
    return [cell.source for name, cell in cells(sheet).items() if name.startswith(f"{task}-test")]


@cache
def answers(sheet):
    path = _sources.root() / "solutions" / "answers" / f"{sheet}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))


def namespace(sheet):
    """What a student has after the imports and the helpers that the sheet provides."""
    scope = {"__name__": "__main__"}
    for name in ("imports", "helpers"):
        if name in cells(sheet):
            exec(cells(sheet)[name].source, scope)
    return scope


def definition(sheet, task):
    return getattr(namespace(sheet)["tasks"], task)


def findings(sheet, task, answer, tests=None):
    """Judge an answer as `mclib grade` does: from another namespace, with only JSON between."""
    student, judge, found = namespace(sheet), namespace(sheet), []
    if sheet == PROJECT:
        for earlier in task_ids(sheet)[: task_ids(sheet).index(task)]:
            exec(cells(sheet)[earlier].source, student)
    exec(answer, student)

    def send(call):
        return Outcome.from_json(perform(Call.from_json(call.to_json()), student).to_json())

    for source in tests or checks(sheet, task):
        with judging(send, found.append), contextlib.redirect_stdout(io.StringIO()):
            try:
                exec(source, judge)
            except AssertionError:
                assert not found[-1].passed
            else:
                assert found[-1].passed or found[-1].credit
    return found
