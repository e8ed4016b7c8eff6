"""Fixtures for a small class that is collected from a platform."""

import itertools
import shutil

import pytest

from mclib import lms
from mclib.classroom.opening import open_classroom
from tests.grading.classes import grade
from tests.lms.samples import CANVAS, HANDED_IN, make_class, zipped


@pytest.fixture(scope="session")
def empty_class(tmp_path_factory):
    return make_class(tmp_path_factory.mktemp("class"))


@pytest.fixture
def course(empty_class, tmp_path):
    return open_classroom(shutil.copytree(empty_class, tmp_path / "class"))


@pytest.fixture
def save(tmp_path):
    """Write text, bytes, or a dict of files as a zip, and return the path."""
    numbers = itertools.count()

    def save(content, name=None):
        if isinstance(content, dict):
            content, name = zipped(content), name or f"download-{next(numbers)}.zip"
        path = tmp_path / (name or f"roster-{next(numbers)}.csv")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def collect(course, save):
    def collect(files, roster=None, sheet="ps1", timezone=None):
        download = save(files) if isinstance(files, dict) else files
        return lms.collect(course, sheet, download, roster and save(roster), timezone)

    return collect


@pytest.fixture(scope="session")
def graded_class(empty_class, tmp_path_factory):
    """From Canvas, and graded: alpha has 10 points, twin_a 4, twin_b failed and absent is missing."""
    folder = tmp_path_factory.mktemp("graded")
    course = open_classroom(shutil.copytree(empty_class, folder / "class"))
    (folder / "download.zip").write_bytes(zipped(HANDED_IN))
    (folder / "gradebook.csv").write_bytes(CANVAS.encode())
    lms.collect(course, "ps1", folder / "download.zip", folder / "gradebook.csv")
    grade(course, "ps1", jobs=1)
    return course.root


@pytest.fixture
def graded(graded_class, tmp_path):
    return open_classroom(shutil.copytree(graded_class, tmp_path / "graded"))
