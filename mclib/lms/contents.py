"""What the files of an attempt hold, as far as collecting must know."""

from pathlib import Path

from mclib._errors import CourseError
from mclib.classroom.folder import Classroom
from mclib.files.notebooks import has_notebook
from mclib.grading.sheet_source import finder_for, load_sheet
from mclib.lms.platforms import PLAIN
from mclib.lms.platforms.platform import Sorted

_FEWEST_WRONG = 3  # fewer may be the students' own accidents
_HANDED_IN = (".zip", ".pdf", ".html", ".py")  # what students send in place of a notebook


def check_is_work_on_sheet(path: Path, download: Sorted, classroom: Classroom, sheet: str) -> None:
    """Refuse the wrong download, but never one in which some students sent the wrong file."""
    files = {entry.name: entry for attempt in download.attempts for entry in attempt.files}
    named_as_work = any(e.is_notebook or name.casefold().endswith(_HANDED_IN) for name, e in files.items())
    if download.platform is PLAIN and files and not named_as_work:
        on_disk = (
            {entry.name: entry.file for entry in attempt.files if entry.file} for attempt in download.attempts
        )
        if not any(map(has_notebook, on_disk)):
            raise CourseError(
                f"There is no notebook in {path.name}, so nothing was collected. Name the download of the "
                "submissions; a roster goes after --roster."
            )
    if len(download.attempts) < _FEWEST_WRONG:
        return
    finder = finder_for(classroom, load_sheet(classroom, sheet))
    own = other = 0
    for attempt in download.attempts:
        found = finder.find({entry.name: entry.file for entry in attempt.files if entry.file})
        own, other = own + bool(found.documents), other + (found.foreign and not found.documents)
        if 10 * own > len(download.attempts):
            return
    if other >= _FEWEST_WRONG and 2 * other > len(download.attempts):
        raise CourseError(
            f"{path.name} looks like another assignment's download: in {other} of its "
            f"{len(download.attempts)} submissions, the notebook is not that of "
            f"{sheet}. Nothing was collected. Check the sheet and the download; if both are right, "
            "unpack it and collect the files one at a time."
        )
