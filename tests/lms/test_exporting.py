import csv
import io
import zipfile

import pytest
from traitlets.config import Configurable

from mclib import lms
from mclib._errors import CourseError
from mclib.classroom.results import class_results
from mclib.grading.export_plugin import GradeExport
from tests.grading.classes import grade
from tests.lms.samples import CANVAS, HANDED_IN, MOODLE, MOODLE_GERMAN, notebook, run
from tests.lms.term import mclib, rows

FILLED = (
    "Student,ID,SIS User ID,SIS Login ID,Section,ps1 (71)\r\n"
    "    Points Possible,,,,,10.00\r\n"
    '"Alpha, Synthétic",101,00731,alpha,A,10.00\r\n'
    '"Twin, Synthetic",102,00732,twin_a,A,4.00\r\n'
)


@pytest.fixture
def export(graded, save, tmp_path):
    def export(roster=None, to="canvas", **options):
        return lms.export(graded, "ps1", to, tmp_path / "out", roster_file=roster and save(roster), **options)

    return export


def column(exported, title):
    """For Canvas, the cells of the four students, with None for a row that is left out."""
    rows = [*csv.DictReader(io.StringIO(exported.grades.read_text(encoding="utf-8-sig")))]
    if "ID" not in rows[0]:
        return [row[title] for row in rows]
    return [*map({row["ID"]: row[title] for row in rows}.get, ("101", "102", "103", "104"))]


def names(exported):
    with zipfile.ZipFile(exported.feedback) as archive:
        return archive.namelist()


def test_canvas_gets_only_our_column_and_the_rows_that_have_a_score(export):
    exported = export()
    assert exported.grades.read_bytes() == FILLED.encode()
    assert [(result.id, result.status) for result, _ in exported.left_out] == [
        ("absent", "missing"),
        ("twin_b", "failed"),
    ]
    assert names(exported) == [name.replace(".ipynb", ".html") for name in HANDED_IN]


def in_germany(text):
    file = io.StringIO()
    rows = ([cell.replace(".", ",") for cell in row] for row in csv.reader(io.StringIO(text)))
    csv.writer(file, delimiter=";", quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(rows)
    return file.getvalue()


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: in_germany(text).encode("cp1252"),
        lambda text: text.encode("utf-16"),
    ],
)
def test_encoding_delimiter_quotes_line_ends_and_decimal_mark_are_kept(export, saved):
    assert export(saved(CANVAS)).grades.read_bytes() == saved(FILLED)


def test_a_title_and_blank_lines_stay_out_of_the_upload(export):
    assert (
        export("Winter term\r\n" + CANVAS.replace("\r\n", "\r\n\r\n")).grades.read_bytes() == FILLED.encode()
    )


def test_scores_are_scaled_to_points_possible_and_that_is_said(export):
    roster = CANVAS.replace("5.00,10.00", "5.00,25.00")
    exported = export(roster)
    assert column(exported, "ps1 (71)") == ["25.00", "10.00", None, None]
    assert "out of 10 and the column out of 25: scores were scaled by 2.5" in exported.notes[1]
    assert column(export(roster, scale=False), "ps1 (71)") == ["10.00", "4.00", None, None]


def test_what_is_already_in_the_column(export):
    exported = export(
        CANVAS.replace("4.50,,", "4.50,EX,").replace("EX,,", "EX,9,").replace("3.00,,", "3.00,2,")
    )
    assert column(exported, "ps1 (71)") == [None, "4.00", None, None]
    reasons = {result.id: reason for result, reason in exported.left_out}
    assert reasons["alpha"] == "Scored 10. Excused."
    assert "twin_a (9 becomes 4.00)" in exported.notes[1]


def test_a_student_who_is_not_in_the_file_is_listed_with_their_score(export):
    exported = export("\r\n".join(line for line in CANVAS.split("\r\n") if "alpha" not in line))
    assert [reason for result, reason in exported.left_out if result.id == "alpha"] == [
        "Scored 10. Not in roster-0.csv."
    ]
    assert names(exported) == ["twinsynthetic_LATE_102_501_ps1.html", "twinsynthetic_103_502_ps1.html"]


def test_an_unclear_column_is_asked_for_once(export):
    roster = CANVAS.replace("ps1 (71)", "Homework (71)")
    with pytest.raises(CourseError, match=r"--column.*\n  Quiz \(70\)\n  Homework \(71\)"):
        export(roster)
    assert column(export(roster, column="71"), "Homework (71)") == ["10.00", "4.00", None, None]
    assert column(export(), "Homework (71)") == ["10.00", "4.00", None, None]


def test_the_wrong_kind_of_file_or_nothing_to_export_is_an_error(export, course, collect, tmp_path):
    with pytest.raises(CourseError, match=r"grading worksheet.*gradebook\.csv is not one"):
        export(to="moodle")
    with pytest.raises(CourseError, match="Nothing has been collected"):
        lms.export(course, "ps1", "csv", tmp_path / "out")
    collect(HANDED_IN)
    with pytest.raises(CourseError, match="Run `mclib grade ps1`"):
        lms.export(course, "ps1", "csv", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_resubmission_is_not_given_its_predecessors_grade(graded, export, save):
    lms.collect(graded, "ps1", save({"alphasynthétic_101_600_ps1.ipynb": notebook(a="a = 0")}))
    assert column(export(), "ps1 (71)") == [None, "4.00", None, None]
    output = run("export", "ps1", "--to", "csv", "--out", graded.root / "out", "--course", graded.root)[1]
    assert "alpha Synthétic Alpha ungraded" in " ".join(output.split())


def test_no_grade_is_exported_after_a_test_has_changed(graded, export):
    source = graded.source("ps1") / "ps1.ipynb"
    source.write_bytes(source.read_bytes().replace(b"assert b == 2", b"assert b > 1"))
    with pytest.raises(CourseError, match=r"The sheet has changed.*mclib grade ps1"):
        export()


def test_a_later_upload_without_a_notebook_leaves_the_grade_and_is_named(graded, export, save):
    lms.collect(graded, "ps1", save({"alphasynthétic_101_600_notes.pdf": "%PDF"}))
    exported = export()
    assert exported.grades.read_bytes() == FILLED.encode()
    assert exported.notes[-1].startswith("A later upload has no notebook")
    assert exported.notes[-1].endswith("for: alpha.")


def test_the_only_column_is_not_overwritten_if_it_is_another_assignments(export):
    roster = CANVAS.replace("ps1 (71)", "Notes")
    with pytest.raises(CourseError, match=r"--column.*\n  Quiz \(70\)"):
        export(roster)
    assert column(export(roster, column="Quiz"), "Quiz (70)")[0] == "5.00"


def test_a_score_that_needs_review_is_held_back_unless_asked_for(graded, export):
    with graded.gradebook() as gradebook:
        mark = gradebook.find_grade("b-test", "ps1", "ps1", "twin_a")
        mark.manual_score, mark.needs_manual_grade = 1, True
        gradebook.db.commit()
    exported = export()
    assert column(exported, "ps1 (71)") == ["10.00", None, None, None]
    assert exported.left_out[1][1].startswith("Has 5 points so far")
    exported = export(include_review=True)
    assert column(exported, "ps1 (71)") == ["10.00", "5.00", None, None]
    assert "Written although they still need review: twin_a." in exported.notes


def test_the_plain_table_has_status_and_tasks_and_no_formula(graded, export):
    with graded.gradebook() as gradebook:
        gradebook.update_or_create_student("alpha", first_name='=HYPERLINK("x")', last_name="é")
    exported = export(to="csv")
    rows = [column(exported, title) for title in ("id", "name", "status", "score", "a", "b")]
    assert list(zip(*rows, strict=True)) == [
        ("absent", "Synthetic Absent", "missing", "", "", ""),
        ("alpha", '\'=HYPERLINK("x") é', "graded", "10", "4", "6"),
        ("twin_a", "Synthetic Twin", "graded", "4", "4", "0"),
        ("twin_b", "Synthetic Twin", "failed", "", "", ""),
    ]
    assert names(exported) == ["alpha/ps1.html", "twin_a/ps1.html", "twin_b/ps1.html"]


def test_moodle_gets_back_no_comment_of_its_own(course, collect, tmp_path):
    collect({"Synthetic Twin_12_assignsubmission_file/ps1.ipynb": notebook()}, MOODLE)
    grade(course, "ps1", jobs=1)
    exported = lms.export(course, "ps1", "moodle", tmp_path)
    header, row = csv.reader(exported.grades.read_text(encoding="utf-8-sig").splitlines())
    assert (header[-1], row[0], row[4]) == ("Last modified (grade)", "Participant 12", "10.00")


def test_nbgraders_export_has_no_number_for_work_that_is_held_or_excused(graded):
    mclib(graded, "deadline", "ps1", "2026-11-02 23:59 UTC", "--per-day", "10")
    mclib(graded, "excuse", "ps1", "alpha")
    application = Configurable()
    application.coursedir = graded.directory
    with graded.gradebook() as gradebook:
        GradeExport(parent=application, to=str(graded.root / "g.csv"), assignment=["ps1"]).export(gradebook)
    found = {
        row["student_id"]: (row["status"], row["raw_score"], row["score"])
        for row in rows(graded.root / "g.csv")
    }
    assert (found["alpha"], found["twin_a"]) == (("excused", "", ""), ("review", "", ""))


def test_moodle_from_download_to_upload_with_a_deadline(course, save, tmp_path):
    files = {
        "Synthétic Alpha_11_assignsubmission_file_/ps1.ipynb": notebook(),
        "Synthetic Twin_12_assignsubmission_file_ps1.ipynb": notebook(),
    }
    lms.collect(course, "ps1", save(files))
    grade(course, "ps1", jobs=1)
    with pytest.raises(CourseError, match="number 12 is Synthétic Alpha here, but Synthetic Twin in the"):
        shifted = MOODLE.replace("Participant 12", "Participant 15").replace(
            "Participant 11", "Participant 12"
        )
        lms.export(course, "ps1", "moodle", tmp_path / "out", roster_file=save(shifted))
    # The worksheet and the deadline both come after grading, and nothing is graded again.
    for command in [
        ["collect", "ps1", save(files), "--roster", save(MOODLE_GERMAN)],
        ["deadline", "ps1", "2026-11-02 23:59", "--timezone", "Europe/Berlin", "--per-day", "12.5"],
        ["export", "ps1", "--to", "moodle", "--out", tmp_path / "out"],
    ]:
        code, output = run(*command, "--course", course.root)
        assert code == 0, output
    assert "No grade written (1) twin.b@example.org Synthetic Twin missing" in " ".join(output.split())
    expected = MOODLE_GERMAN.replace("Abgegeben,,", 'Abgegeben,"10,00",', 1)
    expected = expected.replace("Abgegeben,,", 'Abgegeben,"8,75",', 1)
    expected = expected[: expected.index("Teilnehmer/in13")]
    assert (tmp_path / "out" / "ps1-moodle-grades.csv").read_bytes() == expected.encode()
    with zipfile.ZipFile(tmp_path / "out" / "ps1-moodle-feedback.zip") as archive:
        assert archive.namelist() == [name.replace(".ipynb", ".html") for name in files]
        assert "8.75" in archive.read(archive.namelist()[1]).decode()
    assert len(class_results(course, "ps1")) == 3

    lms.collect(course, "ps1", save(files), save(MOODLE_GERMAN.replace("Abgegeben", "Entwurf", 1)))
    notes = lms.export(course, "ps1", "moodle", tmp_path / "out").notes
    assert notes[-1].endswith("a draft. A grade was written all the same, for: alpha@example.org.")

    another_assignments = save(MOODLE.replace("Participant 1", "Participant 5"))
    with pytest.raises(CourseError, match="number 51 here, but 11 in the download"):
        lms.export(course, "ps1", "moodle", tmp_path / "out", roster_file=another_assignments)


def test_the_roster_is_not_overwritten_under_another_name(graded, save, tmp_path):
    roster = save(CANVAS)
    (tmp_path / "ps1-canvas-grades.csv").hardlink_to(roster)  # one file, as where letter case does not count
    with pytest.raises(CourseError, match="would be overwritten"):
        lms.export(graded, "ps1", "canvas", tmp_path, roster_file=roster)
