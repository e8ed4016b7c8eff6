"""`mclib deadline`, and the penalties that follow from it."""

from datetime import datetime, timedelta

import pytest

from mclib import lms
from mclib._errors import CourseError
from mclib.classroom.deadlines import Deadline
from mclib.classroom.hand_ins import read_timestamp
from mclib.classroom.opening import open_classroom
from mclib.classroom.records import LatePolicy
from mclib.classroom.results import class_results
from mclib.classroom.review import Decision, decide_each
from tests.lms.samples import HANDED_IN, run


@pytest.fixture
def deadline(graded):
    def deadline(*arguments, code=0):
        result = run("deadline", "ps1", *arguments, "--course", graded.root)
        assert result[0] == code, result[1]
        return result[1]

    return deadline


def alpha(course):
    return next(result for result in class_results(course, "ps1") if result.id == "alpha")


def test_each_started_day_costs_its_share_once_the_grace_time_is_over():
    due = datetime(2026, 1, 1)
    rule = Deadline(due, None, LatePolicy(grace=900, per_day=30), {}, frozenset(), None)
    times = [due + timedelta(seconds=each) for each in (0, 900, 901, 86_400, 86_401, 10 * 86_400)]
    assert [rule.lateness("a", time, {"hw": 100}).penalty for time in times] == [0, 0, 30, 30, 60, 100]


def test_the_penalty_follows_the_time_the_extension_and_the_marks(graded, deadline):
    output = deadline("2026-11-02 23:59", "--timezone", "Europe/Berlin", "--grace", "15m", "--per-day", "10")
    assert "due 2026-11-02 23:59 CET" in output
    assert alpha(graded).score == 10  # Canvas gave no time

    deadline("--student", "alpha", "--handed-in", "2026-11-03 00:14")
    assert (alpha(graded).score, alpha(graded).notes) == (
        10,
        ("Handed in 15 min late, within the grace time.",),
    )
    deadline("--student", "alpha", "--handed-in", "2026-11-04 08:00")
    assert (alpha(graded).raw_score, alpha(graded).score) == (10, 8)
    deadline("1d", "--student", "Synthétic Alpha")
    assert alpha(graded).score == 9
    decide_each(graded, "ps1", [("alpha", Decision("b", 1))])
    assert alpha(graded).score == 4.5
    deadline("2026-11-04 12:00", "--student", "alpha")
    assert alpha(graded).score == 5
    deadline("none", "--student", "alpha")
    assert alpha(graded).score == 4
    deadline("none")
    assert alpha(graded).score == 5


def test_lateness_is_real_time_across_a_change_of_the_clocks(graded, deadline):
    deadline("2026-03-08 01:55", "--timezone", "America/New_York", "--grace", "10m", "--per-day", "50")
    deadline("--student", "alpha", "--handed-in", "2026-03-08 03:01")
    assert (alpha(graded).lateness.seconds, alpha(graded).score) == (360, 10)


def test_without_a_policy_the_courses_own_plugin_decides(graded):
    with (graded.root / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write('c.LateSubmissionPlugin.penalty_method = "zero"\n')
    course = open_classroom(graded.root)
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("ps1", duedate=datetime(2026, 7, 1, 15))
    stamp = course.submitted("alpha", "ps1") / "timestamp.txt"
    stamp.write_text("2026-07-01 12:00:00 EDT")
    assert (alpha(course).lateness.seconds, alpha(course).score) == (3600, 0)
    stamp.write_text("last night")
    assert (alpha(course).status, alpha(course).score) == ("review", 10)
    assert "cannot be read" in alpha(course).notes[0]
    with pytest.raises(CourseError, match="last night"):
        read_timestamp(stamp.parent)


def test_the_penalty_that_holds_is_shown_and_none_gives_it_back_to_the_course(graded, deadline):
    assert "Late work loses nothing." in deadline()
    with (graded.root / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write('c.LateSubmissionPlugin.penalty_method = "zero"\n')
    assert "After 15 min of grace, each started day" in deadline("--grace", "15m", "--per-day", "10")
    assert "Late work scores 0" in deadline("none")


def test_collect_honours_an_extension_given_in_nbgrader(graded, deadline, save):
    deadline("2026-11-02 12:00", "--timezone", "UTC")
    deadline("--student", "alpha", "--handed-in", "2026-11-03 13:00")
    with graded.gradebook() as gradebook:
        gradebook.grant_extension("ps1", "alpha", days=1)
    found = lms.collect(graded, "ps1", save(HANDED_IN)).found[0]
    assert found.seconds_late == alpha(graded).lateness.seconds == 3600
    assert "alpha 2026-11-03 12:00" in " ".join(deadline().split())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["2026-11-02 23:59"], "In which time zone"),
        (["2026-11-01 01:30", "--timezone", "America/New_York"], "Add an offset: -0400 or -0500"),
        (["02/11/2026 23:59 UTC"], "either way round"),
        (["--grace", "15"], "with a unit"),
        (["--per-day", "150"], "from 0 to 100"),
        (["2d", "--student", "alpha"], "no deadline to extend"),
        (["2d", "--student", "Synthetic Twin"], "could be twin_a or twin_b"),
    ],
)
def test_an_unclear_deadline_is_refused(deadline, arguments, cause):
    assert cause in deadline(*arguments, code=2)
