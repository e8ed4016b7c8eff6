"""What the files of an attempt hold, as far as collecting must know. The grader looks more closely."""

from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path

from mclib._errors import CourseError
from mclib.grading.repair.reading import Document, Unreadable, read_documents
from mclib.lms.attempt import Attempt, Expected, Sorted

_MAX_OPENED = 50  # of one student's files
_HANDED_IN = (".zip", ".pdf", ".html", ".py")  # what students send in place of a notebook


def has_notebook(files: Mapping[str, Path]) -> bool:
    """By name, even if it is damaged; or else by content."""
    return any(".ipynb" in name.casefold() for name in files) or any(
        _documents(path) for path in islice(files.values(), _MAX_OPENED)
    )


def check_is_work_on_sheet(path: Path, download: Sorted, expected: Expected, source: Path) -> None:
    """Refuse the wrong download, but never one in which some students sent the wrong file."""
    files = {entry.name: entry for attempt in download.attempts for entry in attempt.files}
    named_as_work = any(e.is_notebook or name.casefold().endswith(_HANDED_IN) for name, e in files.items())
    if download.layout == "plain" and files and not named_as_work:
        on_disk = (
            {entry.name: entry.file for entry in attempt.files if entry.file} for attempt in download.attempts
        )
        if not any(map(has_notebook, on_disk)):
            raise CourseError(
                f"There is no notebook in {path.name}, so nothing was collected. Name the download of the "
                "submissions; a roster goes after --roster."
            )
    own_ids = _cell_ids(doc for name in expected.notebooks for doc in _documents(source / name))
    own = other = 0
    for attempt in download.attempts:
        verdict = _is_this_sheet(attempt, expected, own_ids)
        own, other = own + (verdict is True), other + (verdict is False)
        if 10 * own > len(download.attempts):
            return
    if other >= 3 and 2 * other > len(download.attempts):
        raise CourseError(
            f"{path.name} looks like another assignment's download: in {other} of its "
            f"{len(download.attempts)} submissions, the notebook has neither the name nor the cells of "
            f"{expected.sheet}. Nothing was collected. Check the sheet and the download; if both are right, "
            "unpack it and collect the files one at a time."
        )


def _is_this_sheet(attempt: Attempt, expected: Expected, own_ids: set[str]) -> bool | None:
    """None where nothing tells, as with a PDF or a notebook that has lost its metadata."""
    stems = [name.removesuffix(".ipynb").casefold() for name in expected.notebooks]
    work = [entry for entry in attempt.files if entry.is_notebook or entry.is_zip][:_MAX_OPENED]
    if any(stem in entry.parts[-1].casefold() for entry in work for stem in stems):
        return True
    ids = [_cell_ids([doc]) for entry in work if entry.file for doc in _documents(entry.file)]
    if not own_ids or not any(ids):
        return None
    return any(2 * len(each & own_ids) >= min(len(each), len(own_ids)) for each in ids if each)


def _documents(path: Path) -> list[Document]:
    try:
        return read_documents(path.name, path)
    except Unreadable:
        return []


def _cell_ids(documents: Iterable[Document]) -> set[str]:
    return {cell.grade_id for document in documents for cell in document.cells if cell.grade_id}
