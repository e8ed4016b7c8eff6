"""The class that `mclib demo` grades. Its students are synthetic; everything done to their work is real."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from mclib import lms
from mclib._demo.canvas import CLASS, write_download
from mclib.classroom.deadlines import set_deadline
from mclib.classroom.hand_ins import change_zone
from mclib.classroom.opening import open_classroom
from mclib.classroom.results import Result
from mclib.files.trees import digest_files, remove_tree
from mclib.grading import grader, new_class
from mclib.lms.exporting import Exported
from mclib.reporting.publishing import publish
from mclib.reporting.report import write_report

SHEET = "03-losses"
_SEAL = ".mclib-demo"  # a hash of the class as the demo left it
_PASSING = (_SEAL, ".mclib.lock", ".DS_Store")


@dataclass(frozen=True)
class Week:
    folder: Path
    results: list[Result]
    report: Path
    exported: Exported


def run_week(parent: Path, say: Callable[[str], object]) -> Week:
    """Make a class in `parent`, and take it from a Canvas download to the files to upload."""
    folder = _free_folder(parent)
    folder.mkdir(parents=True)
    try:
        say(f"Making a class of {len(CLASS)} synthetic students")
        new_class.init(folder)
        classroom = open_classroom(folder)
        change_zone(classroom, "Europe/Berlin")
        set_deadline(classroom, SHEET, "2026-11-02 23:59", grace="15m", per_day=10)
        release = classroom.release(SHEET) / f"{SHEET}.ipynb"
        submissions, gradebook = write_download(release, folder / "downloads", CLASS)
        say(f"mclib collect {SHEET} downloads/{submissions.name} --roster downloads/{gradebook.name}")
        lms.collect(classroom, SHEET, submissions, gradebook)
        say(f"mclib grade {SHEET}")
        grader.grade(classroom, SHEET, unconfined=True, say=say)  # the answers are our own
        results = publish(classroom, SHEET)
        say(f"mclib report {SHEET}")
        report = write_report(classroom, SHEET, results)
        say(f"mclib export {SHEET} --to canvas --out upload")
        exported = lms.export(classroom, SHEET, "canvas", folder / "upload")
    finally:
        (folder / _SEAL).write_text(_contents(folder), encoding="utf-8")
    return Week(folder, results, report, exported)


def _free_folder(parent: Path) -> Path:
    """An earlier demo's class makes way only if nobody has touched it since."""
    names = itertools.chain(["class"], (f"class-{number}" for number in itertools.count(2)))
    while True:
        folder = parent / next(names)
        seal = folder / _SEAL
        if folder.is_symlink():
            continue
        if seal.is_file() and seal.read_text(encoding="utf-8") == _contents(folder):
            remove_tree(folder)
        if not folder.exists():
            return folder


def _contents(folder: Path) -> str:
    paths = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    made = {path.relative_to(folder).as_posix(): path for path in paths if path.name not in _PASSING}
    return digest_files(made)
