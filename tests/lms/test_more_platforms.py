"""Blackboard and Brightspace, from the download to the upload."""

import pytest

from mclib import lms
from mclib._errors import CourseError
from tests.grading.classes import grade, mark
from tests.lms.samples import notebook, tree
from tests.lms.term import mclib, standing, zipped_names

GRADE_CENTER = (
    '"Last Name","First Name","Username","Student ID","Last Access","Availability",'
    '"Total [Total Pts: up to 25 Score] |70","ps1 [Total Pts: 20 Score] |71",'
    '"Quiz [Total Pts: 5 Score] |72"\n'
    '"Alpha","Synthétic","alpha","00731","","Yes","4.00","Needs Grading","4.00"\n'
    '"Beta","Synthetic","Beta_b","00732","","Yes","","",""\n'
    '"Gamma","Synthetic","gamma","","","Yes","","",""\n'
    '"User","Preview","teacher_previewuser","","","Yes","","",""\n'
)
ATTEMPTS = {
    "ps1_alpha_attempt_2026-11-02-20-00-00_ps1.ipynb": notebook(),
    "ps1_beta_b_attempt_2026-11-02-20-00-00_ps1.ipynb": notebook(b="b = 3"),
}
GRADES = (
    "OrgDefinedId,Username,Last Name,First Name,Quiz Points Grade <Numeric MaxPoints:5>,"
    "ps1 Points Grade <Numeric MaxPoints:20 Weight:10 Category:Sheets CategoryWeight:40>,"
    "End-of-Line Indicator\r\n"
    "#00731,#alpha,Alpha,Synthétic,4,,#\r\n#00732,#twin_a,Twin,Synthetic,,,#\r\n#00733,#twin_b,Twin,Synthetic,,,#\r\n"
)
FOLDERS = {
    "20001-555 - Synthétic Alpha - Nov 2, 2026 1158 PM/ps1.ipynb": notebook(),
    "20001-555 - Synthétic Alpha - Nov 2, 2026 900 AM/ps1.ipynb": notebook(a="a = 0"),
    "20002-555 - Synthetic Twin- 3 November 2026 0030/ps1.ipynb": notebook(b="b = 3"),
    "index.html": "<html></html>",
}


def test_blackboard_gets_its_own_file_back_however_it_was_saved(course, collect, save, tmp_path):
    collect(ATTEMPTS, GRADE_CENTER)
    grade(course, "ps1")
    assert standing(course) == {"Beta_b": ("graded", 4), "alpha": ("graded", 10), "gamma": ("missing", None)}
    filled = GRADE_CENTER.replace("Needs Grading", "20.00").replace(
        '32","","Yes","",""', '32","","Yes","","8.00"'
    )
    in_dutch = {
        "Last Name": "Achter",
        "First Name": "Voor",
        "Username": "Inlognaam",
        "Total Pts": "Totaal punten",
    }

    def translated(text):
        for english, dutch in in_dutch.items():
            text = text.replace(english, dutch)
        return text.encode()

    for saved in (str.encode, lambda text: text.replace('","', '"\t"').encode("utf-16"), translated):
        exported = lms.export(
            course, "ps1", "blackboard", tmp_path / "out", roster_file=save(saved(GRADE_CENTER))
        )
        assert exported.grades.read_bytes() == saved(filled)
    assert sorted(zipped_names(exported.feedback)) == ["Beta_b/ps1.html", "alpha/ps1.html"]

    for change, cause in [("20 Percentage] |71", "as Percentage"), ("20 Score]", "--column")]:
        with pytest.raises(CourseError, match=cause):
            roster = save(GRADE_CENTER.replace("20 Score] |71", change).replace('"Quiz [', '"ps2 ['))
            lms.export(course, "ps1", "blackboard", tmp_path / "out", roster_file=roster)


def test_brightspace_joins_by_name_and_never_guesses_between_namesakes(course, collect, save, tmp_path):
    collection = collect(FOLDERS, GRADES, timezone="Europe/Berlin")
    assert [(each.id, f"{each.time:%d %H:%M}") for each in collection.found] == [
        ("alpha", "02 22:58"),
        ("synthetic-twin-20002", "02 23:30"),
    ]
    assert collection.unplaced == ()
    assert "Brightspace ID" in collection.found[1].record.notes[0]
    collect(FOLDERS, "Username,Brightspace ID\nalpha,20001\ntwin_a,20003\ntwin_b,20002\n")
    grade(course, "ps1")
    mark(course, "ps1", "alpha", "a-test", 5)
    output = mclib(
        course,
        "export",
        "ps1",
        "--to",
        "brightspace",
        "--out",
        tmp_path,
        "--roster",
        save(GRADES),
        "--include-review",
    )
    filled = GRADES.replace("4,,#", "4,22.00,#").replace(
        "twin_b,Twin,Synthetic,,", "twin_b,Twin,Synthetic,,8.00"
    )
    assert (tmp_path / "ps1-brightspace-grades.csv").read_bytes() == filled.encode()
    assert "Above the column's maximum: alpha. Brightspace lowers them" in output
    assert zipped_names(tmp_path / "ps1-brightspace-feedback.zip") == [
        name.replace(".ipynb", ".html") for name in [*FOLDERS][::2]
    ]


@pytest.mark.parametrize(
    ("files", "roster", "cause"),
    [
        (FOLDERS, "Username,ps1 Points Grade,End-of-Line Indicator\n#alpha,,#\n", "Last Name and First Name"),
        (
            {f"s_{n}_2026-11-02_{n}/ps1.ipynb".replace("_", "~"): notebook() for n in range(3)},
            None,
            "not one that mclib knows",
        ),
    ],
)
def test_a_download_that_cannot_be_placed_leaves_nothing_behind(course, collect, files, roster, cause):
    before = tree(course.root)
    with pytest.raises(CourseError, match=cause):
        collect(files, roster)
    assert {name: data for name, data in tree(course.root).items() if name != ".mclib.lock"} == before
