"""Wheels of parts of mclib, for students and for a grader elsewhere. Neither knows an answer."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.wheel import WheelBuilder

import mclib
from mclib.files.trees import digest_files, list_files
from mclib.files.writing import write_whole

STUDENT_SIDE = ["data", "plots", "proofs", "tasks"]
GRADER_SIDE = [*STUDENT_SIDE, "files", "classroom", "authoring", "grading", "reporting", "lms"]

_STUDENT_PROJECT = {
    "name": "multiclass-course-student",
    "description": "What a student needs to solve the sheets of the course on multiclass classification",
    "license": "MIT",
    "requires-python": ">=3.11",
    "dependencies": ["numpy>=1.26", "sympy>=1.13", "mpmath"],
    "optional-dependencies": {"plots": ["matplotlib>=3.8"]},
}
_TOOL = {"hatch": {"build": {"targets": {"wheel": {"packages": ["mclib"]}}}}}


def build_student_wheel(folder: Path) -> Path:
    """Write the wheel into `folder`. It needs no network, and the same source gives the same bytes."""
    return _build(folder, STUDENT_SIDE, _STUDENT_PROJECT)


def build_grader_wheel(folder: Path) -> Path:
    """It names no dependencies. Its copy of the course is empty, where a full install has the solutions."""
    return _build(folder, GRADER_SIDE, {"name": "multiclass-course"}, "_course/empty")


def modules_of(parts: list[str]) -> list[Path]:
    return [path for path in _files_of(parts).values() if path.suffix == ".py"]


def _files_of(parts: list[str]) -> dict[str, Path]:
    """List the package's own modules, and all in the folders `parts`."""
    files = list_files(Path(mclib.__file__).parent, ignore=["_course"], follow_links=True)
    tops = {*parts, *(name for name in files if "/" not in name and name.endswith(".py"))}
    return {name: path for name, path in files.items() if name.partition("/")[0] in tops}


def _build(folder: Path, parts: list[str], project: dict[str, Any], *empty: str) -> Path:
    contents = {name: path.read_bytes() for name, path in _files_of(parts).items()}
    with TemporaryDirectory() as scratch:
        for name, content in (contents | dict.fromkeys(empty, b"")).items():
            write_whole(Path(scratch, "mclib", name), content)
        # pip does nothing if the version is the installed one, so a corrected wheel must have another.
        version = f"{mclib.__version__}.{int(digest_files(list_files(Path(scratch)))[:6], 16)}"
        folder.mkdir(parents=True, exist_ok=True)
        builder = WheelBuilder(scratch, config={"project": project | {"version": version}, "tool": _TOOL})
        (wheel,) = builder.build(directory=str(folder.resolve()), versions=["standard"])
    return Path(wheel)
