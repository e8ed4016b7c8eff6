"""Run the cells of a sheet in this process, with answers of a test's choosing."""

import contextlib
import io
from functools import cache

from mclib._demo.answers import load_bank
from mclib.authoring.sheets import sheet_names, sheet_tasks, source_notebook
from mclib.tasks.seam import Call, Outcome, judging, perform

SHEETS = sheet_names()
PROJECT = "06-practice"  # the one sheet on which an answer may call earlier ones

answers = cache(load_bank)


@cache
def cells(sheet):
    """The sheet's cells, by their ids."""
    return {cell.metadata.nbgrader.grade_id: cell for cell in source_notebook(sheet).cells}


@cache
def tasks(sheet):
    return {task.name: task for task in sheet_tasks(sheet)}


def task_ids(sheet):
    return [*tasks(sheet)]


def checks(sheet, task):
    return [cell.source for name, cell in cells(sheet).items() if name.startswith(f"{task}-test")]


def setup(sheet):
    """The imports and the helpers that the sheet provides."""
    return "\n".join(cells(sheet)[name].source for name in ("imports", "helpers") if name in cells(sheet))


@cache
def _given(code):
    exec(code, scope := {"__name__": "__main__"})
    return scope


def namespace(sheet):
    return dict(_given(setup(sheet)))


def findings(sheet, task, answer):
    earlier = task_ids(sheet)[: task_ids(sheet).index(task)] if sheet == PROJECT else []
    code = "\n".join([*(cells(sheet)[name].source for name in earlier), answer])
    return judged(setup(sheet), checks(sheet, task), code)


def judged(setup, checks, answer):
    """Judge an answer as `mclib grade` does: from another namespace, with only JSON between."""
    student, judge, found = dict(_given(setup)), dict(_given(setup)), []
    exec(answer, student)

    def send(call):
        return Outcome.from_json(perform(Call.from_json(call.to_json()), student).to_json())

    for source in checks:
        with judging(send, found.append), contextlib.redirect_stdout(io.StringIO()):
            try:
                exec(source, judge)
            except AssertionError:
                assert not found[-1].passed
    return found
