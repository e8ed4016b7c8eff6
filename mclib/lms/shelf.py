"""Storing attempts: the latest in `submitted/`, and every other one in `attempts/`."""

import shutil
from dataclasses import replace
from datetime import datetime
from enum import StrEnum, auto
from pathlib import Path

from mclib.classroom.folder import TIMESTAMP, Classroom
from mclib.classroom.hand_ins import ABOUT_TIME, Age, age_of
from mclib.classroom.people import IdKind
from mclib.classroom.records import HandIn, Remark
from mclib.files.notebooks import has_notebook
from mclib.files.trees import Files, copy_files, digest_files, list_files, remove_tree
from mclib.lms.download import SheetNames


class Arrival(StrEnum):
    NEW = auto()
    UPDATED = auto()
    UNCHANGED = auto()
    OLDER = auto()


class Shelf:
    """One student's folders for one sheet."""

    def __init__(self, classroom: Classroom, names: SheetNames, student: str) -> None:
        self.classroom, self.names, self.student = classroom, names, student
        self.submitted = classroom.submitted(student, names.sheet)
        self.attempts = classroom.attempts(student, names.sheet)

    def place(self, attempts: list[tuple[HandIn, Files]]) -> tuple[Arrival, HandIn]:
        """Shelve a download's attempts, which come oldest first. The latest that has a notebook counts."""
        sidecar, sheet = self.classroom.sidecar, self.names.sheet
        latest = max(range(len(attempts)), key=lambda index: (has_notebook(attempts[index][1]), index))
        record, files = attempts.pop(latest)
        for other in attempts:
            self._keep(*other)
        if latest < len(attempts):
            record = _passing_over(record, attempts[-1][0])
        record = replace(record, arrival=sidecar.sheet(sheet).revision)
        change, record = self._take(record, files, sidecar.hand_ins.get(sheet, self.student))
        return change, replace(record, notes=tuple(dict.fromkeys([*record.notes, *self._left_behind()])))

    def _take(self, new: HandIn, files: Files, old: HandIn | None) -> tuple[Arrival, HandIn]:
        """Returns what happened, and the record of what is now in `submitted/`."""
        present = self.submitted.is_dir()
        if old and old.content == new.content:
            if not present:
                self._write(files, self.submitted)
            # The folder is not compared with the download, so an instructor's repair in it stays.
            # The same files in an older download must not turn back the platform's clock.
            from_the_past = new.kind is not IdKind.LABEL and self._is_older(new, old)
            record = old if from_the_past else _same_again(new, old)
            return Arrival.UNCHANGED if present else Arrival.NEW, record
        brings, holds = has_notebook(files), has_notebook(_files(self.submitted))
        if old and present and self._is_older(new, old):
            if holds or not brings:
                self._keep(new, files)
                return Arrival.OLDER, old
            new = _passing_over(new, old)
        elif holds and not brings:
            self._keep(new, files)
            placed_by_hand = HandIn(new.kind, new.who, _content(self.submitted), new.reply)
            return Arrival.UNCHANGED, _passing_over(old or placed_by_hand, new)
        is_by_worksheet = new.time and new.kind in (IdKind.PARTICIPANT, IdKind.GROUP)
        if old and is_by_worksheet and new.time in (old.time, old.outdated_time):
            remarks = new.remarks | {Remark.OUTDATED_TIME}
            new = replace(new, time=None, outdated_time=new.time, remarks=remarks)
        if old and old.stated_time and not new.time:  # a later upload is at least as late
            new = replace(new, stated_time=old.stated_time, remarks=new.remarks | {Remark.EARLIER_TIME})
        new = replace(new, earlier=tuple(sorted({*old.earlier, old.content} - {new.content})) if old else ())
        if present and _content(self.submitted) == new.content:
            return Arrival.UNCHANGED, new
        if present:
            self._put_away(old)
        self._write(files, self.submitted)
        return Arrival.UPDATED if present else Arrival.NEW, new

    def _keep(self, record: HandIn, files: Files) -> None:
        """Keep an attempt that is not to be graded, once."""
        if not any(self.attempts.glob(f"*{record.content[:8]}")):
            self._write(files, self.attempts / _label(record, record.content))

    def _left_behind(self) -> list[str]:
        """Notes on the sheet's notebooks that only an earlier attempt has, as when they came one by one."""
        notebooks = self.names.notebooks
        present = [name for name in _files(self.submitted) if ".ipynb" in name.casefold()]
        lacking = [name for name in notebooks if name not in present] if len(present) < len(notebooks) else []
        kept = {name: path for f in sorted(self.attempts.glob("*")) for name, path in _files(f).items()}
        return [
            f"The latest attempt lacks {name}, but an earlier one has it. To have it graded, copy "
            f"{kept[name].relative_to(self.classroom.root).as_posix()} to the student's folder in submitted/."
            for name in lacking
            if name in kept
        ]

    def _is_older(self, new: HandIn, old: HandIn) -> bool:
        """Compare two attempts by what both state, or else by which was collected first."""
        (new_time, new_upload), (old_time, old_upload) = self._age(new), self._age(old)
        if new.time and old.time and new_time != old_time:
            return new_time < old_time
        if new.uploads and old.uploads and new_upload != old_upload:
            return new_upload < old_upload
        return new.content in old.earlier

    def _age(self, hand_in: HandIn) -> Age:
        time = datetime.fromisoformat(hand_in.time) if hand_in.time else None
        return age_of(time, hand_in.uploads, self.classroom.zone())

    def _put_away(self, old: HandIn | None) -> None:
        label = _label(old, _content(self.submitted))
        target, copy = self.attempts / label, 1
        while target.exists():
            copy += 1
            target = self.attempts / f"{label} ({copy})"
        self.attempts.mkdir(parents=True, exist_ok=True)
        shutil.move(self.submitted, target)

    def _write(self, files: Files, folder: Path) -> None:
        """The folder appears whole or not at all."""
        draft = self.classroom.root / ".mclib-collecting"
        remove_tree(draft)
        copy_files(files, draft)
        folder.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(draft, folder)


def _passing_over(record: HandIn, later: HandIn) -> HandIn:
    """A platform takes feedback only under the name of the latest upload, whichever was graded."""
    return replace(record, reply=later.reply, remarks=record.remarks | {Remark.PASSED_OVER})


def _same_again(new: HandIn, old: HandIn) -> HandIn:
    if new.time and new.time == old.outdated_time:
        return old
    if Remark.PASSED_OVER in old.remarks:
        new = _passing_over(new, old)
    if old.stated_time:  # what the instructor has settled stays so
        new = replace(new, remarks=new.remarks.difference(ABOUT_TIME) | (old.remarks & {Remark.EARLIER_TIME}))
    new = replace(new, time=new.time or old.time, stated_time=old.stated_time, stamp=old.stamp)
    return replace(new, earlier=old.earlier, arrival=old.arrival)


def _files(folder: Path) -> dict[str, Path]:
    """Without our own time stamp, a folder has the digest of the attempt that it came from."""
    return {name: path for name, path in list_files(folder).items() if name != TIMESTAMP}


def _content(folder: Path) -> str:
    return digest_files(_files(folder))


def _label(record: HandIn | None, content: str) -> str:
    time = f"{datetime.fromisoformat(record.time):%Y-%m-%d-%H%M%S}" if record and record.time else "undated"
    return f"{time}-{content[:8]}"
