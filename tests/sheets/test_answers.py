"""The checks are tested: right answers pass, and each mistake is named on a case that students can see."""

import pytest

from mclib.authoring.task import Kind
from tests.sheets.notebooks import SHEETS, findings, tasks

pytestmark = pytest.mark.slow

TASKS = [(sheet, task) for sheet in SHEETS for task in tasks(sheet).values()]


def each(*kinds):
    return pytest.mark.parametrize(
        ("sheet", "task"), [pytest.param(*pair, id=pair[1].name) for pair in TASKS if pair[1].kind in kinds]
    )


CLASSIC_MISTAKES = {
    "wrong axis",
    "lost keepdims",
    "overflow",
    "one maximum for the whole batch",
    "log of zero",
    "clipping",
    "softmax applied twice",
    "one-based labels",
    "g taken from the labels present",
    "column order",
    "sum for mean",
    "rows picked for the true-class entry",
    "integer output",
    "Brier halved",
    "Brier divided by g",
    "Brier on the true class only",
    "log base 2",
    "diagonal Jacobian",
    "half penalty",
    "double penalty",
    "penalised intercept",
    "normalised sigmoids",
    "ascent for descent",
    "extra h(1-h)",
    "positive class swapped",
    "input changed in place",
    "print for return",
    "test set leaked",
    "tuning on the training set",
}


@each(Kind.CODE, Kind.PROOF)
def test_other_routes_earn_full_marks(sheet, task):
    # `make exercises` has run every right answer to a task whose cases it makes.
    for answer in task.secret.right[: 1 if task.kind is Kind.CODE and not task.secret.checks else None]:
        assert [f.message for f in findings(sheet, task.name, task.cell(answer.code)) if not f.passed] == []


@each(*Kind)
def test_each_mistake_is_named_in_view(sheet, task):
    first_of_each = {answer.name: answer for answer in reversed(task.secret.wrong)}
    for name, answer in first_of_each.items():
        failure = next(f for f in findings(sheet, task.name, task.cell(answer.code)) if not f.passed)
        assert "hidden case" not in failure.message, name
        if name == "undecided":
            assert failure.needs_review, answer.code
        elif name != "unnamed":
            assert failure.mistake == name, failure.message


def test_every_classic_mistake_is_recognised_somewhere():
    assert {answer.name for _, task in TASKS for answer in task.secret.wrong} >= CLASSIC_MISTAKES


@each(Kind.CODE)
def test_an_answer_that_equals_everything_earns_nothing(sheet, task):
    answer = f"""
class Agreeable(float):
    __eq__ = __le__ = __ge__ = lambda self, other: True
    __sub__ = __rsub__ = lambda self, other: 0.0

def {task.name}(*arguments):
    return Agreeable(-123)
"""
    assert {finding.passed for finding in findings(sheet, task.name, answer)} == {False}


@each(Kind.PROOF)
def test_restating_the_goal_earns_little(sheet, task):
    kind, _, claim = task.public.problem.splitlines()[-1].partition(": ")
    if kind == "find":
        start = claim.partition(" using ")[0]
        attempts = [f"show: {start} = 1*({start}) + 0"]
    else:
        lemmas = [line[6:] for line in task.public.problem.splitlines() if line.startswith("allow ")]
        attempts = [f"show: {claim}" + "".join(f" by {names}" for names in lemmas)]
    if task.public.start:
        attempts.append("\n".join(line for line in task.public.start.splitlines() if "???" not in line))
    for attempt in attempts:
        (found,) = findings(sheet, task.name, task.cell(attempt))
        assert not found.passed and found.credit <= 0.25, attempt
