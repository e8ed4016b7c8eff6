"""A release may be killed at any point: students never find half a sheet, and a second run finishes it."""

import itertools
import os
import shutil
import sys

import pytest

from mclib.classroom.opening import open_classroom
from mclib.grading import release as releasing
from tests.grading.classes import make_course, ps1, write_source
from tests.lms.samples import tree

_WRITES = ("os.rename", "os.remove", "os.rmdir", "os.mkdir", "shutil.copyfile")


def release_killed_at(root, writes):
    """Release in a process that ends without any cleaning up at one of its writes. False if it finished."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9
    count = itertools.count()

    def end_at_a_write(event, arguments):
        if event in _WRITES and str(root) in str(arguments) and next(count) == writes:
            os._exit(9)

    try:
        sys.addaudithook(end_at_a_write)
        releasing.release(open_classroom(root), "ps1", instructor="A. N. Instructor")
    finally:
        os._exit(0)


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_release_that_is_killed_at_any_write_is_finished_by_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr(releasing, "_faults", lambda *arguments: [])  # it writes nothing, and takes seconds
    course = make_course(tmp_path / "class", {"ps1": ps1()})
    write_source(course, "ps1", "ps1", ps1()[:-3])
    (course.source("ps1") / "data.csv").write_text("1,2", encoding="utf-8")
    old = tree(course.release("ps1"))
    clean = open_classroom(shutil.copytree(course.root, tmp_path / "clean"))
    releasing.release(clean, "ps1", instructor="A. N. Instructor")

    for writes in itertools.count():
        killed = open_classroom(shutil.copytree(course.root, tmp_path / str(writes)))
        if not release_killed_at(killed.root, writes):
            break
        assert tree(killed.release("ps1")) in (old, {}, tree(clean.release("ps1")))
        releasing.release(killed, "ps1", instructor="A. N. Instructor")
        for step in ("source", "release"):
            assert tree(killed.root / step) == tree(clean.root / step)
    assert writes > 8
