"""Examine what a sheet hands out, and write its folder in `release/`."""

from collections.abc import Mapping
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from mclib.authoring.examining import Examiner
from mclib.classroom.folder import Classroom
from mclib.files.trees import Files, copy_files, remove_tree
from mclib.files.writing import write_whole
from mclib.grading.sheet import Sheet


def examiner_for(classroom: Classroom, sources: Mapping[Path, NotebookNode]) -> Examiner:
    return Examiner({path.name: notebook for path, notebook in sources.items()}, classroom.config)


def handouts(sheet: Sheet) -> dict[str, NotebookNode]:
    """Return the notebooks as students get them, by file name."""
    return {f"{notebook.name}.ipynb": nbformat.from_dict(notebook.handout) for notebook in sheet.notebooks}


def hand_out(classroom: Classroom, sheet: Sheet, files: Files) -> None:
    """Replace the sheet's folder in `release/` by its notebooks and `files`. It is never half made."""
    folder = classroom.release(sheet.name)
    draft = folder.with_name(f".{folder.name}.partial")
    remove_tree(draft)
    copy_files(files, draft)
    for name, notebook in handouts(sheet).items():
        write_notebook(draft / name, notebook)
    if folder.exists():
        folder.rename(_set_aside(folder))
    draft.rename(folder)
    classroom.share(folder)
    finish_handing_out(classroom, sheet.name)


def finish_handing_out(classroom: Classroom, sheet: str) -> None:
    """Remove the folder that `hand_out` set aside, or put it back if that was killed too early."""
    folder = classroom.release(sheet)
    if _set_aside(folder).exists() and not folder.exists():
        _set_aside(folder).rename(folder)
    remove_tree(_set_aside(folder))


def write_notebook(path: Path, notebook: NotebookNode) -> None:
    write_whole(path, nbformat.writes(notebook) + "\n")


def _set_aside(folder: Path) -> Path:
    return folder.with_name(f".{folder.name}.earlier")
