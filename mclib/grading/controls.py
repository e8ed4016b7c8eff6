"""Two controls for causes that nobody has listed: the instructor's solution, and a submission's saved run."""

from dataclasses import dataclass, field, replace

from mclib._scoring import score_result, score_test
from mclib.files.notebooks import Document, NotebookCell
from mclib.grading.execution import Execution, Runs, scored_tests
from mclib.grading.repair.code import expected, statements
from mclib.grading.repair.plan import Plan, repair
from mclib.grading.sandbox.incidents import Cause, Incident
from mclib.grading.sheet import Sheet, SheetCell
from mclib.grading.submission import Submission


@dataclass(frozen=True)
class SolutionRun:
    """How the instructor's solution did. `failures` says, by test, what went wrong."""

    failures: dict[str, str] = field(default_factory=dict)
    machine_failed: bool = False
    wildcards: frozenset[SheetCell] = frozenset()  # the tests that use one themselves, such as `mock.ANY`
    quiet: frozenset[SheetCell] = frozenset()  # the cells that ran to their end, and drew nothing


def solution_submission(sheet: Sheet) -> Submission:
    """The sheet with its solutions filled in, as if it had been handed in."""
    plans = []
    for notebook in sheet.notebooks:
        cells = [
            NotebookCell(c.type, c.solution or c.released, c.id or None, tags=c.tags) for c in notebook.cells
        ]
        plans.append(replace(repair(notebook, Document(notebook.name, tuple(cells))), alternatives=[]))
    return Submission(plans, files={**sheet.editable, **sheet.support})


def check_solution(execution: Execution) -> SolutionRun:
    """A source that holds no solution for a task says nothing about its tests."""
    failures, wildcards = {}, set()
    for plan, runs in execution.runs.items():
        for test, (run, score) in scored_tests(plan, runs).items():
            if Incident.WILDCARD in run.incidents:
                wildcards.add(test)
            unsolved = any(error["ename"] == "NotImplementedError" for error in run.errors)
            unsolved |= any(finding["recorded"] for finding in run.findings)  # in a run with no hidden part
            if score.points < (test.points or 0) and not unsolved and _has_solution(plan, test):
                raised = run.errors and f"fails with {run.errors[0]['ename']}"
                failures[plan.notebook.key(test)] = raised or f"gets {score.points:g} of {test.points:g}"
    causes = {kind.cause for run in execution.cells.values() for kind in run.incidents}
    quiet = {
        item.cell for item, run in execution.cells.items() if item.cell and not (run.draws or run.errors)
    }
    return SolutionRun(failures, Cause.MACHINE in causes, frozenset(wildcards), frozenset(quiet))


def worked_for_its_author(plan: Plan, runs: Runs, test: SheetCell) -> bool:
    """Whether the saved outputs show this test, or the answer that it checks, doing better than it did here.

    A failure in a hidden part is no such case: the student never ran that.
    """
    item = next(item for item in plan.items if item.cell is test)
    answer = [each for each in plan.answer_to(plan.notebook.task_of[test]) if each in runs]
    if saved := item.saved:
        points = test.points or 0.0
        had = 0.0 if saved.failed else score_result(saved.result or "", points).points
        if not had:
            return False
        if item in runs and all(each.saved and each.saved.count < saved.count for each in answer):
            in_view = (test.has_hidden_part and runs[item].public) or runs[item]
            if had > score_test(in_view.outputs, points).points + 1e-6:
                return True
    return any(each.saved and not each.saved.failed and runs[each].errors for each in answer)


def _has_solution(plan: Plan, test: SheetCell) -> bool:
    wanted = expected(plan.notebook)
    code = [cell for cell in plan.notebook.task_of[test].answers if cell.type == "code"]
    return (
        not code
        or any(not wanted.is_stub(found) for cell in code for found in statements(cell.solution))
        or any(cell.solution.lstrip().startswith("%%") for cell in code)
    )
