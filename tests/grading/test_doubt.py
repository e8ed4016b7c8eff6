"""A lost point stands only where its cause is in the student's answer."""

import errno
import sys

import pytest
from nbgrader.converters import GenerateAssignment

from mclib.classroom.records import Doubt
from mclib.grading import grader
from tests.grading.classes import (
    RIGHT,
    SQUARE,
    Copy,
    answer,
    check,
    function,
    grade,
    locked,
    make_course,
    page,
    ps1,
    results,
    stock,
    write_source,
)
from tests.lms.samples import run

INSIDE = "def square(x):\n    {}\n    return x * x"
HARMLESS = {
    "display": INSIDE.format("display(x)"),
    "clear": INSIDE.format("from IPython.display import clear_output; clear_output()"),
    "stderr": INSIDE.format("import sys; print('so far', file=sys.stderr)"),
    "logging": INSIDE.format("import logging; logging.warning('x is %s', x)"),
    "time": INSIDE.format("%time y = x"),
    "timeit": f"%%timeit\n{SQUARE}",
    "timed-cell": f"%%time\nname = input()\n{SQUARE}",
    "profiler": f"%%memit\n{SQUARE}",
    "extension": f"%load_ext line_profiler_of_mine\n{SQUARE}",
    "kernel": f"assert get_ipython().kernel and 'ZMQ' in type(get_ipython()).__name__\n{SQUARE}",
}
IN_DOUBT = {
    "module": INSIDE.format("import a_package_of_their_own"),
    "network": INSIDE.format("raise ConnectionError('no route')"),
    "feature": INSIDE.format("get_ipython().kernel.comm_manager"),
}


def ran(copy, *names):
    """The notebook was saved after these cells ran without an error, in this order."""
    for count, name in enumerate(names, 1):
        copy.cell(name).update(execution_count=count, outputs=[])
    return copy


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("doubt"), {"ps1": ps1()})

    def copy(square):
        return Copy(course, "ps1", answers=RIGHT | {"square": square})

    for student, source in (HARMLESS | IN_DOUBT).items():
        copy(source).submit(student)
    newer = copy("def square(x):\n    return np.a_function_to_come(x)")
    newer.data["metadata"]["language_info"] = {"name": "python", "version": "3.99.0"}
    newer.submit("newer-python")
    unlisted = "def square(x):\n    return x * x if __import__('os').environ.get('AT_HOME') else 0"
    ran(copy(unlisted), "square", "square-test").submit("passed-at-home")
    ran(copy(unlisted), "square-test", "square").submit("edited-afterwards")
    ran(copy("def square(x):\n    return 9"), "square", "square-test").submit("fails-hidden")
    return results(course, "ps1")


@pytest.mark.parametrize("student", HARMLESS)
def test_code_that_only_shows_logs_or_times_costs_nothing(graded, student):
    assert (graded[student].status, graded[student].score) == ("graded", 10), graded[student].notes


@pytest.mark.parametrize("student", [*IN_DOUBT, "newer-python"])
def test_what_our_environment_lacks_goes_to_a_person(graded, student):
    assert [concern.doubt for concern in graded[student].concerns] == [Doubt.ENVIRONMENT]


def test_a_test_that_passed_for_its_author_goes_to_a_person(graded):
    (concern,) = graded["passed-at-home"].concerns
    assert (concern.doubt, concern.cells) == (Doubt.SAVED_RUN, ("ps1/square-test",))


@pytest.mark.parametrize("student", ["edited-afterwards", "fails-hidden"])
def test_a_saved_run_of_something_else_is_no_evidence(graded, student):
    assert (graded[student].status, graded[student].tasks[0].score) == ("graded", 0)


def small(test="assert square(3) == 9", *more):
    return [answer("square", function("square(x)", "return x * x")), check("square-test", test, 2), *more]


@pytest.mark.parametrize(
    ("decision", "score"), [(["--accept"], 0), (["--task", "square-test", "--points", "2"], 2)]
)
def test_a_test_that_the_solution_fails_is_told_once_and_settled_at_once(tmp_path, decision, score):
    course = make_course(tmp_path, {"hw": small("assert square(3) == 10")})
    for student, source in {"a": SQUARE, "b": SQUARE, "fits": "def square(x):\n    return 10"}.items():
        Copy(course, "hw", answers={"square": source}).submit(student)
    output = run("grade", "hw", "--course", tmp_path)[1]
    assert output.count("Your own solution fails with AssertionError") == 1
    assert [result.status for result in grade(course, "hw").results] == ["review", "review", "graded"]
    assert run("review", "hw", "--all", *decision, "--course", tmp_path)[0] == 0
    assert [(r.status, r.score) for r in grade(course, "hw").results] == [
        *[("graded", score)] * 2,
        ("graded", 2),
    ]


def test_a_failure_of_our_machine_is_never_kept(tmp_path, monkeypatch):
    course = make_course(tmp_path, {"hw": small()})
    full = f"raise OSError({errno.ENOSPC}, 'No space left on device')"
    Copy(course, "hw", answers={"square": INSIDE.format(full)}).submit("full-disk")
    Copy(course, "hw", answers={"square": SQUARE}).submit("right")
    assert results(course, "hw")["full-disk"].status == "review"
    assert grade(course, "hw").graded == ["full-disk"]

    with monkeypatch.context() as patch:
        patch.setattr(grader, "assess", lambda *_: sys.no_such_thing)
        assert results(course, "hw", force=True)["right"].status == "failed"
    assert results(course, "hw")["right"].score == 2


def test_work_on_an_older_sheet_is_held_and_not_called_deleted(tmp_path):
    course = make_course(tmp_path, {"hw": small()})
    Copy(course, "hw", answers={"square": SQUARE}).submit("early")
    cube = [answer("cube", function("cube(x)", "return x**3")), check("cube-test", "assert cube(2) == 8", 1)]
    write_source(course, "hw", "hw", small("assert square(3) == 9", *cube))
    stock(GenerateAssignment, course, "hw", force=True)
    result = results(course, "hw")["early"]
    assert ([concern.doubt for concern in result.concerns], result.score) == ([Doubt.OLDER_SHEET], 2)
    assert "deleted" not in page(course, "hw", "early")


def test_the_solution_never_stands_in_for_a_file_that_was_not_handed_in(tmp_path):
    config = "c.Autograde.exclude_overwriting = {'hw': ['work.py']}"
    cells = [locked("load", "import work"), check("value", "assert work.x == 1", 2)]
    course = make_course(tmp_path, {"hw": cells}, config)
    (course.source("hw") / "work.py").write_text("x = 1")
    Copy(course, "hw").submit("forgot")
    Copy(course, "hw").submit("right", **{"work.py": "x = 1"})
    graded = results(course, "hw")
    assert (graded["forgot"].score, graded["right"].score) == (0, 2)
    assert "`work.py` was to be handed in" in " ".join(graded["forgot"].notes)
