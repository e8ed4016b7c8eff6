import pytest

from mclib._errors import CourseError
from mclib.lms.gradebooks import find_grade_column, why_locked
from mclib.lms.roster import read_roster
from tests.lms.samples import MOODLE


def chosen(*titles, wanted=None):
    header = ",".join(f"{title} ({number})" for number, title in enumerate(titles, 70))
    text = f"Student,ID,SIS Login ID,Section,{header},Current Score (2026)\nAlpha,1,alpha,A\n"
    column = find_grade_column(read_roster(text.encode(), "g.csv"), "03-losses", ["02-one-hot"], wanted)
    return titles[column.index - 4]


@pytest.mark.parametrize(
    "titles",
    [
        ["03-losses", "03-losses resubmission"],
        ["Sheet 3: Losses", "Sheet 2: One-hot", "Quiz 2: Losses"],
        ["Losses", "Homework 3"],
        ["Homework"],
    ],
)
def test_the_column_is_found_where_it_is_clear(titles):
    assert chosen(*reversed(titles)) == titles[0]


@pytest.mark.parametrize(
    "titles", [["Homework 2", "Homework 3"], ["Sheet 3: Losses", "Quiz 3: Losses"], ["02-one-hot"]]
)
def test_otherwise_the_choices_are_named(titles):
    with pytest.raises(CourseError, match=f"(?s)--column.*{titles[-1]}"):
        chosen(*titles)
    assert chosen(*titles, wanted=titles[-1].upper()) == titles[-1]


def test_a_grade_that_moodle_has_locked_stands():
    roster = read_roster(MOODLE.replace("Yes", "No", 1).encode(), "w.csv")
    column = find_grade_column(roster, "ps1", [], None)
    assert [bool(why_locked(roster, column, row)) for row in roster.rows] == [True, False, False, False]


def test_a_scale_is_refused():
    text = MOODLE.replace('"Maximum grade"', "Scale").replace("10.00", '"Pass\nFail"')
    with pytest.raises(CourseError, match="on a scale"):
        find_grade_column(read_roster(text.encode(), "w.csv"), "ps1", [], None)
