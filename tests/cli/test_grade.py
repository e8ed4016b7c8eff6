"""`mclib grade` as a process: its output, being killed, and being run twice at once."""

import json
import os
import shutil
import subprocess
import sys
import time

import psutil
import pytest

from mclib.classroom.opening import open_classroom
from tests.grading.classes import SQUARE, Copy, auto_scores, hand_in, make_course, page, ps1

pytestmark = pytest.mark.slow

STUDENTS = [f"s{number}" for number in range(8)]


def start(course, *options, **more):
    command = [
        sys.executable,
        "-m",
        "mclib.cli",
        "grade",
        "hw",
        "--course",
        course.root,
        "--jobs",
        "2",
        *options,
    ]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8", **more)


def outcome(course, process):
    out, err = process.communicate()
    assert process.returncode == 0, err
    return json.loads(out), auto_scores(course, "hw"), [page(course, "hw", student) for student in STUDENTS]


@pytest.fixture(scope="module")
def ungraded(tmp_path_factory):
    course = make_course(
        tmp_path_factory.mktemp("cli"), {"hw": ps1()[2:5]}, "print('from the configuration')"
    )
    for number, student in enumerate(STUDENTS):
        source = f"import time\ntime.sleep(0.3)\n{SQUARE if number % 2 else ''}"
        Copy(course, "hw", answers={"square": source}).submit(student)
    hand_in(course, "hw", "unreadable", {"\x1b[2J.pdf" if os.name == "posix" else "a.pdf": "%PDF"})
    with course.gradebook() as gradebook:
        gradebook.add_student("absent")
    return course


@pytest.fixture(scope="module")
def clean(ungraded, tmp_path_factory):
    course = open_classroom(shutil.copytree(ungraded.root, tmp_path_factory.mktemp("clean") / "class"))
    return course, outcome(course, start(course, "--json"))


@pytest.fixture
def course(ungraded, tmp_path):
    return open_classroom(shutil.copytree(ungraded.root, tmp_path / "class"))


def test_json_describes_the_whole_class(clean):
    absent, wrong, right, *_, unreadable = clean[1][0]["students"]
    assert right == {"id": "s1", "status": "graded", "score": 2, "max_score": 2, "notes": []}
    assert (wrong["status"], wrong["score"]) == ("graded", 0)
    assert (absent["status"], absent["score"]) == ("missing", None)
    assert (unreadable["status"], unreadable["score"]) == ("failed", None)


def test_a_second_run_lists_the_class_and_runs_nothing(clean):
    out, err = start(clean[0]).communicate()
    assert ["s1", "graded", "2", "/", "2"] in [line.split() for line in out.splitlines()]
    assert "is a PDF" in out
    assert "\x1b" not in out
    assert "8 graded, 1 failed, 1 missing. Ran 0; 9 had not changed." in err


def test_killed_and_run_again_equals_one_clean_run(course, clean, tmp_path):
    (tmp_path / "temp").mkdir()
    with start(course, env=os.environ | {"TMPDIR": str(tmp_path / "temp")}) as victim:
        while len(course.sidecar.gradings.by_student("hw")) < 2 and victim.poll() is None:
            time.sleep(0.02)
        started = psutil.Process(victim.pid).children(recursive=True)
        victim.kill()
    assert outcome(course, start(course, "--json")) == clean[1]
    assert not [p for p in started if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]
    if sys.platform == "linux":
        assert not list((tmp_path / "temp").glob("mclib-grade-*"))


@pytest.mark.exhaustive
def test_two_runs_at_once_equal_one_clean_run(course, clean):
    both = [start(course, "--json") for _ in range(2)]
    assert [outcome(course, process) for process in both] == [clean[1]] * 2
