"""The student wheel: the library, plots, proofs and tasks, and nothing that knows an answer."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from hatchling.builders.wheel import WheelBuilder

import mclib
from mclib.files.trees import digest_files, list_files

_STUDENT_SIDE = ["data", "plots", "proofs", "tasks"]

_PROJECT = """\
[project]
name = "multiclass-course-student"
version = "{version}"
description = "What a student needs to solve the sheets of the course on multiclass classification"
requires-python = ">=3.11"
dependencies = ["numpy>=1.26", "sympy>=1.13", "mpmath"]

[project.optional-dependencies]
plots = ["matplotlib>=3.8"]

[tool.hatch.build.targets.wheel]
packages = ["mclib"]
"""


def build_student_wheel(folder: Path) -> Path:
    """Write the wheel into `folder`. It needs no network, and the same source gives the same bytes."""
    package = Path(mclib.__file__).parent
    with TemporaryDirectory() as scratch:
        project = Path(scratch)
        for part in _STUDENT_SIDE:
            shutil.copytree(
                package / part,
                project / "mclib" / part,
                ignore=shutil.ignore_patterns("__pycache__"),
                copy_function=shutil.copyfile,
            )
        for module in package.glob("*.py"):
            shutil.copyfile(module, project / "mclib" / module.name)
        # pip does nothing if the version is the installed one, so a corrected wheel must have another.
        version = f"{mclib.__version__}.{int(digest_files(list_files(project))[:6], 16)}"
        (project / "pyproject.toml").write_text(_PROJECT.format(version=version), encoding="utf-8")
        folder.mkdir(parents=True, exist_ok=True)
        (wheel,) = WheelBuilder(scratch).build(directory=str(folder.resolve()), versions=["standard"])
    return Path(wheel)
