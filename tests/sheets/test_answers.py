"""The tests are tested: every answer in solutions/answers/ gets its verdict and its mistake."""

import pytest

from mclib import proofs
from mclib.tasks import CodeTask, ProofTask
from tests.sheets.notebooks import SHEETS, answers, cells, definition, findings, task_ids

TASKS = [(sheet, task) for sheet in SHEETS for task in task_ids(sheet)]
CODE_TASKS = [pair for pair in TASKS if isinstance(definition(*pair), CodeTask)]
PROOF_TASKS = [pair for pair in TASKS if isinstance(definition(*pair), ProofTask)]
ANSWERS = [
    pytest.param(sheet, task, entry, id=f"{task}-{number}-{entry.get('mistake', entry['verdict'])}")
    for sheet, task in TASKS
    for number, entry in enumerate(answers(sheet)[task])
]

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


@pytest.mark.parametrize(("sheet", "task", "entry"), ANSWERS)
def test_an_answer_gets_its_verdict_and_its_mistake(sheet, task, entry):
    failures = [finding for finding in findings(sheet, task, entry["answer"]) if not finding.passed]
    if entry["verdict"] == "right":
        assert not failures, failures[0].message
        return
    assert failures
    assert failures[0].mistake == entry.get("mistake"), failures[0].message
    assert failures[0].needs_review == (entry["verdict"] == "undecided")
    assert "hidden case" not in failures[0].message, "an honest student should see this before handing in"


def test_every_classic_mistake_is_recognised_somewhere():
    named = {entry.get("mistake") for sheet, task in TASKS for entry in answers(sheet)[task]}
    assert named >= CLASSIC_MISTAKES


@pytest.mark.parametrize(("sheet", "task"), CODE_TASKS)
def test_remembering_the_visible_cases_earns_nothing(sheet, task):
    answer = f"""
from mclib.tasks._plain import live
{cells(sheet)[task].source}
visible = [t for t in vars(tasks).values() if getattr(t, "name", None) == "{task}"]
known = {{repr(live(case.arguments)) for t in visible for case in t.cases}}
honest = {task}

def {task}(*arguments):
    return honest(*arguments) if repr(arguments) in known else -123
"""
    found = findings(sheet, task, answer)
    assert found
    assert all("passes the visible cases, but fails a hidden case" in finding.message for finding in found)


@pytest.mark.parametrize(("sheet", "task"), CODE_TASKS)
def test_an_answer_that_equals_everything_earns_nothing(sheet, task):
    answer = f"""
class Agreeable(float):
    __eq__ = __le__ = __ge__ = lambda self, other: True
    __sub__ = __rsub__ = lambda self, other: 0.0

def {task}(*arguments):
    return Agreeable(-123)
"""
    assert not any(finding.passed for finding in findings(sheet, task, answer))


@pytest.mark.parametrize(("sheet", "task"), PROOF_TASKS)
def test_restating_the_goal_earns_nothing(sheet, task):
    problem = definition(sheet, task).problem
    kind, _, claim = problem.strip().splitlines()[-1].partition(": ")
    if kind == "find":
        start = claim.partition(" using ")[0]
        attempts = [f"show: {start} = {start}", f"show: {start} = 1*({start}) + 0"]
    else:
        lemmas = next(line for line in problem.splitlines() if line.startswith("allow "))[6:].split(", ")
        attempts = [f"show: {claim}", f"have it: {claim}\nshow: {claim} by it"]
        attempts += [f"show: {claim} by {lemma}" for lemma in lemmas]
    for attempt in attempts:
        assert proofs.check(problem, attempt).verdict in ("undecided", "incomplete"), attempt
