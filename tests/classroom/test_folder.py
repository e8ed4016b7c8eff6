import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from mclib._errors import CourseError
from mclib.classroom.opening import open_classroom
from mclib.grading.options import Options
from mclib.lms import collect
from tests.grading.classes import hand_in, make_course, ps1, write_source


def test_a_folder_that_is_no_class_is_refused(tmp_path):
    with pytest.raises(CourseError, match="not a class folder"):
        open_classroom(tmp_path)
    with pytest.raises(CourseError, match="no class folder"):
        open_classroom(tmp_path / "nowhere")


def test_a_broken_configuration_is_named(tmp_path):
    with pytest.raises(CourseError, match=r"nbgrader_config\.py fails: NameError"):
        make_course(tmp_path, {}, "oops")
    with pytest.raises(CourseError, match="memory_mb"):
        Options(make_course(tmp_path, {}, "c.MclibSandbox.memory_mb = 'lots'"))


def test_an_unknown_sheet_lists_the_known_ones(tmp_path):
    course = make_course(tmp_path, {})
    write_source(course, "ps1", "ps1", ps1())
    with pytest.raises(CourseError, match="The sheets are: ps1"):
        course.require_sheet("ps2")


def test_students_are_found_under_any_names(tmp_path):
    course = make_course(tmp_path / "Fall [2026]", {}, "c.CourseDirectory.root = 'inner'")
    for student in ("007", "zoë b", "a[1]"):
        hand_in(course, "ps1", student, {})
    assert course.root.name == "inner"
    assert course.submitters("ps1") == ["007", "a[1]", "zoë b"]


def test_the_classs_own_files_are_known_in_any_letter_case(tmp_path, monkeypatch):
    course = make_course(tmp_path, {})
    write_source(course, "ps1", "ps1", ps1())
    hand_in(course, "ps1", "ada", {})
    for folder in (course.submitted("ada", "ps1"), course.root):
        (folder / "data.csv").touch()
    capitals = course.root / "SUBMITTED"
    if not capitals.exists():  # as on macOS: both spellings lead there, and resolving changes neither
        capitals.symlink_to("submitted")
        monkeypatch.setattr(Path, "resolve", lambda path, strict=False: path.absolute())
    course.check_output(course.root / "data.csv", ".csv")
    with pytest.raises(CourseError, match="would be overwritten"):
        course.check_output(capitals / "ada" / "ps1" / "data.csv", ".csv")
    for download in (capitals, capitals / "ada" / "ps1" / "data.csv"):
        with pytest.raises(CourseError, match="this class's own submissions"):
            collect(course, "ps1", download)


def test_a_sidecar_from_a_newer_version_is_refused(tmp_path):
    sidecar = make_course(tmp_path, {}).sidecar
    sidecar.zone.put("UTC")
    with closing(sqlite3.connect(sidecar.path)) as database:
        database.execute("PRAGMA user_version = 3")
    with pytest.raises(CourseError, match="format 3"):
        open_classroom(tmp_path)
