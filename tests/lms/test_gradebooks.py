import pytest

from mclib._errors import CourseError
from mclib.classroom.records import RosterFile
from mclib.lms.download import SheetNames
from mclib.lms.roster import read_roster
from tests.lms.samples import MOODLE


def grade_column(text, wanted=None):
    roster = read_roster(RosterFile("g.csv", text.encode()))
    expected = SheetNames("03-losses", (), ("02-one-hot",))
    return roster, roster.platform.grade_column(roster.columns, roster.rows, expected, wanted)


def locked(text):
    roster, column = grade_column(text)
    return [bool(roster.platform.refusal(roster.columns, column, row, 1)) for row in roster.rows]


def chosen(*titles, wanted=None):
    header = ",".join(f"{title} ({number})" for number, title in enumerate(titles, 70))
    text = f"Student,ID,SIS Login ID,Section,{header},Current Score (2026)\nAlpha,1,alpha,A\n"
    return titles[grade_column(text, wanted)[1].index - 4]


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


def in_another_language(yes, no, maximum, extra=""):
    head = "a,b,c,d,e,f," + "w," * bool(extra) + "g,h,i\n"
    row = 'Osaleja{0},Synthetic {0},s{0}@example.org,x,,{1},{2}{3},"2. november 2026, 10:00",-\n'
    return head + "".join(row.format(n, maximum, extra, word) for n, word in enumerate([no, yes, yes]))


@pytest.mark.parametrize(
    "words", [("Yes", "No"), ("Sim", "Não"), ("Ano", "Ne"), ("Да", "Нет"), ("Iya", "Hapana")]
)
@pytest.mark.parametrize(("maximum", "workflow"), [("100", ""), ('"100,00"', ""), ("100.00", "released,")])
def test_moodles_lock_and_maximum_are_found_in_any_language(words, maximum, workflow):
    text = in_another_language(*words, maximum, workflow)
    assert locked(text) == [True, False, False]
    assert grade_column(text)[1].maximum == 100


def test_a_scale_is_refused():
    text = MOODLE.replace('"Maximum grade"', "Scale").replace("10.00", '"Pass\nFail"')
    with pytest.raises(CourseError, match="on a scale"):
        grade_column(text)
