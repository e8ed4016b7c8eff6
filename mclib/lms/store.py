"""Putting a student's latest attempt in `submitted/`, and every other one in `attempts/`."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from mclib.grading import late
from mclib.grading.course import Course
from mclib.grading.files import copy_files, digest_files, remove_tree
from mclib.grading.times import instants
from mclib.lms.contents import has_notebook
from mclib.lms.download import is_litter
from mclib.lms.ledger import PASSED_OVER, Collected, attempts_folder

Change = Literal["new", "updated", "unchanged", "older"]


@dataclass(frozen=True)
class Shelf:
    """One student's folders for one sheet."""

    course: Course
    sheet: str
    student: str

    @property
    def submitted(self) -> Path:
        return self.course.submitted(self.student, self.sheet)

    @property
    def attempts(self) -> Path:
        return attempts_folder(self.course, self.student, self.sheet)

    def take(
        self, new: Collected, files: Mapping[str, Path], old: Collected | None
    ) -> tuple[Change, Collected]:
        """Returns what happened, and the record of what is now in `submitted/`."""
        present = self.submitted.is_dir()
        if old and old.content == new.content:
            if not present:
                self._write(files, self.submitted)
            # The folder is not compared with the download, so an instructor's repair in it stays.
            # The same files in an older download must not turn back the platform's clock.
            from_the_past = new.kind != "label" and self._is_older(new, old)
            return "unchanged" if present else "new", old if from_the_past else _same_again(new, old)
        brings, holds = has_notebook(files), has_notebook(_files(self.submitted))
        if old and present and self._is_older(new, old):
            if holds or not brings:
                self.keep(new, files)
                return "older", old
            new = passing_over(new)
        elif holds and not brings:
            self.keep(new, files)
            placed_by_hand = Collected(new.kind, new.who, _content(self.submitted), new.reply)
            return "unchanged", passing_over(old or placed_by_hand)
        if old and new.time and new.time in (old.time, old.outdated_time) and new.kind == "participant":
            note = "The files are newer than the worksheet, so their time is unknown. Download it again."
            new = replace(new, time=None, outdated_time=new.time, notes=[*new.notes, note])
        new = replace(new, earlier=sorted({*old.earlier, old.content} - {new.content}) if old else [])
        if present and _content(self.submitted) == new.content:
            return "unchanged", new
        if present:
            self._put_away(old)
        self._write(files, self.submitted)
        return "updated" if present else "new", new

    def keep(self, record: Collected, files: Mapping[str, Path]) -> None:
        """Keep an attempt that is not to be graded, once."""
        if not any(self.attempts.glob(f"*{record.content[:8]}")):
            self._write(files, self.attempts / _label(record, record.content))

    def left_behind(self, notebooks: tuple[str, ...]) -> list[str]:
        """Notes on the sheet's notebooks that only an earlier attempt has, as when they came one by one."""
        present = [name for name in _files(self.submitted) if ".ipynb" in name.casefold()]
        lacking = [name for name in notebooks if name not in present] if len(present) < len(notebooks) else []
        kept = {name: path for f in sorted(self.attempts.glob("*")) for name, path in _files(f).items()}
        return [
            f"The latest attempt lacks {name}, but an earlier one has it. To have it graded, copy "
            f"{kept[name].relative_to(self.course.root).as_posix()} to the student's folder in submitted/."
            for name in lacking
            if name in kept
        ]

    def _is_older(self, new: Collected, old: Collected) -> bool:
        if new.time and old.time and new.time != old.time:
            zone = late.course_zone(self.course) or UTC
            first, second = (instants(datetime.fromisoformat(time), zone)[0] for time in (new.time, old.time))
            return first < second
        if new.uploads and old.uploads and max(new.uploads) != max(old.uploads):
            return max(new.uploads) < max(old.uploads)
        return new.content in old.earlier

    def _put_away(self, old: Collected | None) -> None:
        label = _label(old, _content(self.submitted))
        target, copy = self.attempts / label, 1
        while target.exists():
            copy += 1
            target = self.attempts / f"{label} ({copy})"
        self.attempts.mkdir(parents=True, exist_ok=True)
        shutil.move(self.submitted, target)

    def _write(self, files: Mapping[str, Path], folder: Path) -> None:
        """The folder appears whole or not at all."""
        draft = self.course.root / ".mclib-collecting"
        remove_tree(draft)
        copy_files(files, draft)
        folder.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(draft, folder)


def passing_over(record: Collected) -> Collected:
    note = f"{PASSED_OVER}, so it is kept in attempts/ and an earlier one counts."
    return record if note in record.notes else replace(record, notes=[*record.notes, note])


def _same_again(new: Collected, old: Collected) -> Collected:
    if new.time and new.time == old.outdated_time:
        return old
    if any(note.startswith(PASSED_OVER) for note in old.notes):
        new = passing_over(new)
    time = new.time or old.time
    return replace(new, time=time, stated_time=old.stated_time, stamp=old.stamp, earlier=old.earlier)


def _files(folder: Path) -> dict[str, Path]:
    """Filtered as a download is, so that a folder has the hash of the attempt that it came from."""
    paths = {path.relative_to(folder): path for path in sorted(folder.rglob("*")) if not path.is_symlink()}
    return {
        name.as_posix(): path
        for name, path in paths.items()
        if path.is_file() and not is_litter(name.parts) and name.parts != (late.TIMESTAMP,)
    }


def _content(folder: Path) -> str:
    return digest_files(_files(folder))


def _label(record: Collected | None, content: str) -> str:
    time = f"{datetime.fromisoformat(record.time):%Y-%m-%d-%H%M%S}" if record and record.time else "undated"
    return f"{time}-{content[:8]}"
