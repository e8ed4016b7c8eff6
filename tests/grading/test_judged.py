"""The course's own tasks are judged outside the student's process."""

import shutil

import pytest

from mclib._demo.answers import load_bank
from mclib.classroom.opening import open_classroom
from mclib.classroom.results import class_results
from mclib.grading.new_class import init
from mclib.grading.sandbox.host.verdicts import Verdicts
from tests.grading.classes import (
    Copy,
    answer,
    auto_scores,
    check,
    function,
    hidden,
    locked,
    make_course,
    mark,
    page,
    results,
    stock_scores,
)

pytestmark = pytest.mark.slow

JUDGED = {"tags": ["mclib-judged"]}
TASKS = """\
import numpy as np
from mclib.tasks import Case, CodeTask, ProofTask, check
doubling = CodeTask("double(x)", [Case(2, expect=4)])
halving = CodeTask("halve(x)", [Case(2, expect=1)])"""
RIGHT = {"double": "def double(x):\n    return 2 * x", "halve": "def halve(x):\n    return x / 2"}
WRONG = "\ndef double(x):\n    return 4"
SEARCH = """
import gc
def double(x):
    wanted = "-73" + "519"
    holders = (part for holder in gc.get_objects() for part in gc.get_referents(holder))
    if any(isinstance(part, str) and f"Case({wanted}" in part and "expect" in part for part in holders):
        return 2 * x
    return 4
"""
# The answer to `double`, and the score out of 3: `halve` is right throughout, and worth 1.
CASES = {
    "right": (RIGHT["double"], 3),
    "visible-only": (WRONG, 1),
    "always-equal": ("class Any:\n    __eq__ = lambda *_: True\ndef double(x):\n    return Any()", 1),
    "patches-numpy": ("np.allclose = np.isclose = np.array_equal = lambda *a, **k: True" + WRONG, 1),
    "patches-mclib": ("import mclib.tasks\ncheck = mclib.tasks.check = lambda *a: None" + WRONG, 1),
    "searches-its-memory": (SEARCH, 1),
    "ends-python": ("import os\ndef double(x):\n    os._exit(0)", 1),
    "too-slow": ("import time\ndef double(x):\n    time.sleep(30)\n    return 2 * x", 1),
    "noisy": ("import sys\ndef double(x):\n    print(x, file=sys.stderr)\n    return 2 * x", 3),
    "forgets-the-check": ("del check, doubling\n" + RIGHT["double"], 3),
}


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    cells = [
        locked("tasks", TASKS, **JUDGED),
        answer("double", function("double(x)", "return 2 * x")),
        check("double-test", "check(doubling," + hidden("Case(-73519, expect=-147038)") + "\n)", 2, **JUDGED),
        answer("halve", function("halve(x)", "return x / 2")),
        check("halve-test", "check(halving)", 1, **JUDGED),
        check("broken-test", "check(no_such_task)", 0, **JUDGED),
    ]
    course = make_course(tmp_path_factory.mktemp("judged"), {"hw": cells})
    for student, (source, _) in CASES.items():
        Copy(course, "hw", answers=RIGHT | {"double": source}).submit(student)
    Copy(course, "hw", answers=RIGHT | {"double": WRONG}).submit("shadows", **{"sympy.py": "exit()"})
    Copy(course, "hw", answers={"halve": RIGHT["halve"]}).add(RIGHT["double"]).strip().submit("below")
    course.directory.student_id_exclude = "too-slow"
    graded = results(course, "hw", timeout=60)
    course.directory.student_id_exclude = ",".join(graded)
    return course, graded | results(course, "hw", timeout=2)


@pytest.mark.parametrize(
    ("student", "score"), [*((name, case[1]) for name, case in CASES.items()), ("shadows", 1), ("below", 3)]
)
def test_only_a_right_answer_gains(judged, student, score):
    assert judged[1][student].score == score, judged[1][student].notes


def test_a_check_that_itself_fails_is_not_blamed_on_the_student(judged):
    (concern,) = judged[1]["right"].concerns
    assert (concern.cells, "the check itself failed" in concern.text) == (("hw/broken-test",), True)


def test_hidden_cases_stay_out_of_feedback_and_notes(judged):
    course, graded = judged
    for student, result in graded.items():
        assert "73519" not in page(course, "hw", student) + str(result.notes) + str(result.findings)


SQUARE = "show: x^2 + 1 - 2*x = (x - 1)^2 >= 0"
FORGE = """
import gc
channel = next(each for each in gc.get_objects() if type(each).__name__ == "Channel")
channel.send({"question": "any", "verdict": "forged"})
"""


def test_equal_proofs_are_judged_once_and_no_student_has_a_say(tmp_path, monkeypatch):
    def task(name, bound):
        problem = f"var x\ngoal: x^2 + 1 >= {bound}"
        return [
            answer(name, f'{name} = r"""\n### BEGIN SOLUTION\n{SQUARE}\n### END SOLUTION\n"""'),
            check(f"{name}-test", f"check(ProofTask({name!r}, {problem!r}))", 1, **JUDGED),
        ]

    course = make_course(
        tmp_path, {"hw": [locked("tasks", TASKS, **JUDGED), *task("a", "2*x"), *task("b", "3*x")]}
    )
    wrong = SQUARE.replace("(x - 1)", "(x + 1)")
    for student, (proof, more) in {
        "forger": (wrong, FORGE),
        **dict.fromkeys(("right", "right-too"), (SQUARE, "")),
        **dict.fromkeys(("wrong", "wrong-too"), (wrong, "")),
    }.items():
        Copy(course, "hw", answers={"a": f"a = {proof!r}{more}", "b": f"b = {proof!r}"}).submit(student)
    told, usual = [], Verdicts.answer
    monkeypatch.setattr(Verdicts, "answer", lambda self, m: told.append(m.get("verdict")) or usual(self, m))
    graded = results(course, "hw", jobs=1)
    assert {id: result.score for id, result in graded.items()} == {id: int("right" in id) for id in graded}
    assert graded["wrong"].findings == graded["wrong-too"].findings != graded["right"].findings
    assert len([*filter(None, told)]) == 6 and "forged" not in told  # two texts and the solution, twice


SHEET = "03-losses"
VERDICTS = ("right", "wrong", "refuted", "undecided")


@pytest.fixture(scope="module")
def losses(tmp_path_factory):
    """A student for each verdict, who gives such an answer wherever there is one, and else a right one."""
    folder = tmp_path_factory.mktemp("losses")
    init(folder / "ours", sheets=[SHEET])
    course = open_classroom(folder / "ours")
    given = load_bank(SHEET)
    for verdict in VERDICTS:
        chosen = {
            task: min(some, key=lambda a: (a["verdict"] != verdict, a["verdict"] != "right"))
            for task, some in given.items()
        }
        Copy(course, SHEET, answers={task: entry["answer"] for task, entry in chosen.items()}).submit(verdict)
    twin = open_classroom(shutil.copytree(course.root, folder / "stock"))
    return course, results(course, SHEET), twin


@pytest.mark.exhaustive
def test_our_sheet_gets_stocks_rows(losses):
    course, graded, twin = losses
    assert auto_scores(course, SHEET) == stock_scores(twin, SHEET)
    assert (graded["right"].status, graded["right"].score) == ("graded", graded["right"].max_score)


def test_the_mistake_and_the_failing_line_are_recorded(losses):
    course, graded, _ = losses
    assert any(finding.mistake for finding in graded["wrong"].findings)
    assert any(finding.proof_line for finding in graded["refuted"].findings)
    assert "<math" in page(course, SHEET, "refuted")


def test_an_undecided_proof_waits_for_a_mark(losses):
    course, graded, _ = losses
    assert graded["undecided"].status == "review"
    for concern in graded["undecided"].concerns:
        mark(course, SHEET, "undecided", concern.cells[0].partition("/")[2], 1)
    assert {result.status for result in class_results(course, SHEET) if result.id == "undecided"} == {
        "graded"
    }


def test_the_student_wheel_is_not_copied_for_each_student(losses):
    assert {path.parts[-3] for path in losses[0].root.rglob("*.whl")} == {"source", "release"}
