"""The autograder zip: two scripts, one sheet with its solutions, and the grader as it is installed here."""

import sys
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory

from mclib.authoring.wheel import GRADER_SIDE, build_grader_wheel, modules_of
from mclib.classroom.folder import Classroom
from mclib.files.trees import list_files
from mclib.files.writing import write_zip
from mclib.grading.repair.code import imported_modules
from mclib.grading.sandbox.libraries import LIBRARIES
from mclib.grading.sheet_source import examiner_for, load_sheet, read_sources, require_runnable
from mclib.lms.alone import copy_sheet

_SCRIPTS = ("setup.sh", "run_autograder")
_UNSEEN = {"landlock", "pyseccomp", "tzdata"}  # never imported by name, or not installed on every system


def write_autograder(classroom: Classroom, sheet: str, out: Path) -> None:
    classroom.check_output(out, ".zip")
    notebooks = read_sources(classroom, sheet)
    examiner = examiner_for(classroom, notebooks)
    loaded = load_sheet(classroom, sheet, notebooks)
    # Gradescope shows students what their tests say, and their code can read the sheet's files.
    examiner.examine(loaded.handouts, {**loaded.support, **loaded.editable})
    require_runnable(loaded)
    code = [cell for notebook in loaded.notebooks for cell in notebook.cells if cell.type == "code"]
    own = [path for name, path in loaded.support.items() if name.endswith(".py")]
    sources = [text for cell in code for text in (cell.source, cell.solution)]
    sources += [path.read_text(encoding="utf-8", errors="replace") for path in modules_of(GRADER_SIDE) + own]
    with TemporaryDirectory() as scratch:
        draft = Path(scratch)
        with classroom.lock():
            copy_sheet(classroom, sheet, draft / "class")
        build_grader_wheel(draft)
        texts = {name: Path(__file__).with_name(name).read_text(encoding="utf-8") for name in _SCRIPTS}
        texts |= {
            "python-version": "{}.{}\n".format(*sys.version_info),
            "requirements.txt": "\n".join(sorted(_UNSEEN | _packages(sources))) + "\n",
            "constraints.txt": "\n".join(sorted(_installed())) + "\n",
        }
        write_zip(out, {**{name: text.encode() for name, text in texts.items()}, **list_files(draft)})


def _packages(sources: list[str]) -> set[str]:
    """The installed packages that some code imports, and those that students are likely to."""
    owners = metadata.packages_distributions()
    imported = {module.partition(".")[0] for source in sources for module in imported_modules(source)}
    wanted = (imported | LIBRARIES.keys()) - {"mclib", "pip", "deno"}
    return {package for module in wanted for package in owners.get(module, ())}


def _installed() -> set[str]:
    versions = {each.name: each.version.partition("+")[0] for each in [*metadata.distributions()][::-1]}
    return {f"{name}=={version}" for name, version in versions.items() if not name.startswith("multiclass")}
