"""A sheet's folder in `release/`, written whole."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode

from mclib.classroom.folder import Classroom
from mclib.files.trees import copy_files, remove_tree
from mclib.files.writing import write_whole
from mclib.grading.sheet import Sheet


def hand_out(classroom: Classroom, sheet: Sheet, files: dict[str, Path]) -> None:
    folder = classroom.release(sheet.name)
    draft = folder.with_name(f".{folder.name}.partial")
    remove_tree(draft)
    copy_files(files, draft)
    for notebook in sheet.notebooks:
        write_notebook(draft / f"{notebook.name}.ipynb", nbformat.from_dict(notebook.handout))
    remove_tree(folder)
    draft.rename(folder)
    classroom.share(folder)


def write_notebook(path: Path, notebook: NotebookNode) -> None:
    write_whole(path, nbformat.writes(notebook) + "\n")
