"""Code that has seen a hidden case has no way to show it, and a wildcard gains nothing in silence."""

import nbformat
import pytest

from mclib.files.labels import grade_id
from tests.grading.classes import Copy, answer, check, function, hidden, locked, make_course, page, results
from tests.lms.samples import run

pytestmark = pytest.mark.slow

JUDGED = {"tags": ["mclib-judged"]}
TASKS = """\
from mclib.tasks import Case, CodeTask, ProofTask, check
doubling, halving = CodeTask("double(x)", [Case(2, expect=4)]), CodeTask("halve(x)", [Case(2, expect=1)])"""
KEEPS = "seen = [2]\ndef double(x):\n    seen.extend({x} - {2})\n    return 2 * x"
HALVES = "\ndef halve(x):\n    return x / 2"
# The answer to the second task, and what the student must still be shown of it.
WAYS = {
    "prints": ("print('seen', seen)" + HALVES, "seen [2]"),
    "returns": ("def halve(x):\n    return str(seen)", "not right|AssertionError"),
    "raises": ("def halve(x):\n    raise ValueError(seen)", "ValueError: [2]"),
    "warns": ("import warnings\ndef halve(x):\n    warnings.warn(str(seen))\n    return 1", "Warning: [2]"),
    "only-afterwards": ("def halve(x):\n    assert not seen[1:], seen\n    return 1", ""),
    "names-a-file": ("open(str(seen))", "[2]"),
    "names-a-helper": (
        "exec(f'def f{seen[-1]}(): raise NotImplementedError')\nhalve = lambda x: eval(f'f{seen[-1]}()')",
        "f2",
    ),
    "writes-a-picture": ("open('a.svg', 'w').write(str(seen))" + HALVES, "base64,WzJd"),
    "ends": ("import os\nos._exit(seen[-1] % 100)", "exit status 2"),
}
CHECKS = {
    "plain": ("assert double(2) == 4" + hidden("assert double(735191) == 1470382"), "assert halve(2) == 1"),
    "judged": ("check(doubling," + hidden("Case(735191, expect=1470382)") + "\n)", "check(halving)"),
}


@pytest.mark.parametrize("kind", CHECKS)
def test_what_a_student_reads_comes_from_a_run_without_the_hidden_cases(tmp_path, kind):
    tags = JUDGED if kind == "judged" else {}
    cells = [
        locked("tasks", TASKS, **tags),
        answer("double", function("double(x)", "return 2 * x")),
        check("double-test", CHECKS[kind][0], 2, **tags),
        answer("halve", function("halve(x)", "return x / 2")),
        check("halve-test", CHECKS[kind][1], 1, **tags),
    ]
    course = make_course(tmp_path, {"hw": cells})
    for student, (source, _) in WAYS.items():
        copy = Copy(course, "hw", answers={"double": KEEPS, "halve": source})
        copy.add("![](a.svg)", after="halve", kind="markdown").submit(student)
    for student, result in results(course, "hw").items():
        text = page(course, "hw", student) + str(result.notes)
        assert result.tasks[0].score == 2
        assert not any(secret in text for secret in ("735191", "status 91")), student
        assert any(words in text for words in WAYS[student][1].split("|")), student


def test_a_trial_cell_runs_a_second_time_only_if_it_draws_or_is_needed(tmp_path):
    trials = {
        "idle": "print(double(1))",
        "needed": "base = 20",
        "double": "from IPython.display import Markdown\ndouble(base)\ndisplay(Markdown(f'drew {seen}'))",
    }
    cells = [
        answer("double", function("double(x)", "return 2 * x")),
        check("double-test", CHECKS["plain"][0], 2),
        *(locked(f"{name}-try", source) for name, source in trials.items()),
    ]
    course = make_course(tmp_path, {"hw": cells})
    Copy(course, "hw", answers={"double": KEEPS}).submit("a")
    assert results(course, "hw")["a"].score == 2
    assert "drew [2, 20]" in page(course, "hw", "a")


def test_a_trial_cell_is_left_out_unless_it_draws_or_defines_what_any_cell_uses(tmp_path):
    trials = {"idle": "print(double(5))", "needed": "two = 2", "double": "display(double(7))"}
    cells = [
        answer("double", function("double(x)", "return 2 * x")),
        *(locked(f"{name}-try", source) for name, source in trials.items()),
        check("double-test", "assert double(2) == 4" + hidden("assert double(3) == 6"), 2),
    ]
    course = make_course(tmp_path, {"hw": cells})
    refuses_five = "def double(x):\n    while x == 5: pass\n    return two * x"
    Copy(course, "hw", answers={"double": refuses_five}).submit("a")
    result = results(course, "hw")["a"]
    assert (result.score, result.notes) == (2, ())
    graded = nbformat.read(course.autograded("a", "hw") / "hw.ipynb", 4)
    ran = {grade_id(cell): cell.outputs for cell in graded.cells if cell.get("execution_count")}
    assert [*ran] == ["double", "needed-try", "double-try", "double-test"]
    assert ran["double-try"][0].data["text/plain"] == "14"


def test_code_below_the_last_test_runs_only_without_the_hidden_cases_and_reaches_the_marker(tmp_path):
    cells = [
        answer("double", function("double(x)", "return 2 * x")),
        check("double-test", CHECKS["plain"][0], 2),
        answer("show", "### BEGIN SOLUTION\nprint(1)\n### END SOLUTION", points=1),
    ]
    course = make_course(tmp_path, {"hw": cells})
    Copy(course, "hw", answers={"double": KEEPS, "show": "print('seen', seen)\ninput()"}).submit("a")
    result = results(course, "hw")["a"]
    assert result.score == 2 and any("`show` called `input()`" in note for note in result.notes)
    assert "seen [2]" in page(course, "hw", "a")
    assert "Output: seen [2]" in run("review", "hw", "--course", course.root)[1]


WILD = "class Any:\n    def __eq__(self, other):\n        return {}\n"
FORGERIES = {
    "always": WILD.format(True) + "double = lambda x: Any()",
    "numbers-only": WILD.format("isinstance(other, int)") + "double = lambda x: Any()",
    "borrowed": "from unittest.mock import ANY\ndouble = lambda x: ANY",
}
HONEST = {
    "plain": "double = lambda x: 2 * x",
    "sympy": "import sympy\ndouble = lambda x: sympy.Integer(2 * x)",
    "own-class": WILD.format("other == 4") + "double = lambda x: Any()",
}


def test_an_object_that_equals_everything_sends_a_plain_test_to_review(tmp_path):
    tests = {
        "equal": "assert double(2) == 4",
        "inside": "got = {'a': [double(2)]}\nassert got == {'a': [4]}",
        "handed-on": "import unittest\nunittest.TestCase().assertEqual(*[double(2)], 4)",
        "its-own": "from unittest.mock import ANY\nassert [1, 2] == [1, ANY]",
    }
    cells = [answer("double", function("double(x)", "return 2 * x"))]
    course = make_course(tmp_path, {"hw": cells + [check(name, test, 1) for name, test in tests.items()]})
    for student, source in (FORGERIES | HONEST).items():
        Copy(course, "hw", answers={"double": source}).submit(student)
    for student, result in results(course, "hw").items():
        doubted = [cell for concern in result.concerns for cell in concern.cells]
        assert result.score == 4
        assert doubted == ["hw/equal", "hw/inside", "hw/handed-on"] * (student in FORGERIES), student
