"""Formgrader, stock nbgrader and restored backups change a class too. That is noticed, never exported."""

import json
import shutil
import zipfile

import pytest
from nbgrader.converters import Autograde, GenerateFeedback

from mclib import lms
from mclib.classroom.opening import open_classroom
from mclib.classroom.results import class_results
from tests.grading.classes import RIGHT, SQUARE, Copy, grade, make_course, mark, ps1, stock
from tests.lms.samples import run


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """One student, whose answer stands below its test: we find it, and stock nbgrader does not."""
    course = make_course(tmp_path_factory.mktemp("original"), {"ps1": ps1()})
    answers = {name: source for name, source in RIGHT.items() if name != "square"}
    copy = Copy(course, "ps1", answers=answers).add(SQUARE)
    copy.submit("moved", **{"timestamp.txt": "2026-11-03 08:00:00 UTC"})
    grade(course, "ps1")
    return course.root


@pytest.fixture
def course(original, tmp_path):
    return open_classroom(shutil.copytree(original, tmp_path / "Fall %20 [2026]?"))


def standing(course):
    (result,) = class_results(course, "ps1")
    return result.status, result.score


def mclib(course, *arguments):
    code, output = run(*arguments, "--course", course.root)
    assert code == 0, output
    return output


@pytest.mark.slow
def test_what_stock_autograde_wrote_is_no_score_and_is_graded_again(original, tmp_path):
    course = open_classroom(shutil.copytree(original, tmp_path / "class"))
    stock(Autograde, course, "ps1", force=True)
    assert standing(course) == ("ungraded", None)
    grade(course, "ps1")
    assert standing(course) == ("graded", 10)


def test_stock_feedback_is_never_handed_out(original, tmp_path):
    course = open_classroom(shutil.copytree(original, tmp_path / "class"))
    stock(GenerateFeedback, course, "ps1", force=True)
    assert b"1522756" in (course.feedback("moved", "ps1") / "ps1.html").read_bytes()
    with zipfile.ZipFile(lms.export(course, "ps1", "csv", tmp_path / "out").feedback) as archive:
        assert b"1522756" not in archive.read("moved/ps1.html")


@pytest.mark.parametrize("database", ["mclib.db", "gradebook.db"])
@pytest.mark.parametrize("restored", [False, True], ids=["lost", "restored"])
def test_a_database_that_fell_behind_holds_the_class_until_a_person_has_looked(course, database, restored):
    backup = (course.root / database).read_bytes()
    mclib(course, "deadline", "ps1", "2026-11-02 23:59 UTC", "--per-day", "50")
    assert standing(course) == ("graded", 5)
    (course.root / database).unlink()
    if restored:
        (course.root / database).write_bytes(backup)
    assert standing(course)[0] != "graded"
    assert "Restore both from one backup" in mclib(course, "grade", "ps1")
    assert standing(course) == ("review", 10)
    mclib(course, "review", "ps1", "--all", "--accept")
    assert standing(course) == ("graded", 10)


def test_both_databases_from_one_backup_raise_no_doubt(course):
    backup = {name: (course.root / name).read_bytes() for name in ("mclib.db", "gradebook.db")}
    mclib(course, "review", "ps1", "moved", "--task", "square", "--points", "0")
    for name, content in backup.items():
        (course.root / name).write_bytes(content)
    assert standing(course) == ("graded", 10)


def test_formgrader_shows_who_waits_and_accepting_hides_no_later_slip(course):
    def flagged():
        with course.gradebook() as gradebook:
            return gradebook.find_submission("ps1", "moved").needs_manual_grade

    mark(course, "ps1", "moved", "square-test", 3)
    mclib(course, "review", "ps1", "moved", "--accept")
    assert (standing(course), flagged()) == (("graded", 11), False)
    mark(course, "ps1", "moved", "square-test", 300)
    mclib(course, "grade", "ps1")
    assert (standing(course), flagged()) == (("review", 308), True)


def test_reading_the_results_writes_nothing(course):
    def stored():
        return [(course.root / name).read_bytes() for name in ("mclib.db", "gradebook.db")]

    mark(course, "ps1", "moved", "square-test", 1)
    before = stored()
    assert standing(course) == ("graded", 9)
    assert stored() == before


def test_a_configuration_in_json_is_read(course):
    settings = {"CourseDirectory": {"student_id_exclude": "moved"}}
    (course.root / "nbgrader_config.json").write_text(json.dumps(settings))
    assert class_results(open_classroom(course.root), "ps1") == []
