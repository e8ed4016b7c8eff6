"""Downloads that no platform made: one folder or one notebook per student, and any table as the roster."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from itertools import product

from mclib._errors import CourseError
from mclib.classroom.folder import TIMESTAMP
from mclib.classroom.hand_ins import read_time_file
from mclib.classroom.people import IdKind, People, squash
from mclib.lms.download import Delivery, Entry, SheetNames
from mclib.lms.platforms.platform import Platform, Sorted

_GAPS = " _-.,"


class Plain(Platform):
    name, id_kind = "plain", IdKind.LABEL

    def sort(self, entries: list[Entry], people: People, expected: SheetNames) -> Sorted:
        sorter = _Sorter(people, expected)
        sorter.level(entries, 0)
        return Sorted(self, tuple(sorter.attempts), tuple(sorter.unplaced))


@dataclass
class _Sorter:
    people: People
    expected: SheetNames
    attempts: list[Delivery] = field(default_factory=list)
    unplaced: list[tuple[str, str]] = field(default_factory=list)

    def level(self, entries: list[Entry], depth: int) -> None:
        """Sort the files under one folder, which is not itself a student's."""
        loose = [entry for entry in entries if len(entry.parts) == depth + 1]
        folders = defaultdict(list)
        for entry in (entry for entry in entries if len(entry.parts) > depth + 1):
            folders[entry.parts[depth]].append(entry)
        by_file = self._loose(loose)
        with_work = [name for name, inside in folders.items() if any(e.is_work for e in inside)]
        for name, inside in folders.items():
            if self._on_roster(name):
                self._folder(name, inside, depth + 1)
            elif name not in with_work and (by_file or len(with_work) == 1):
                self.unplaced += [(entry.name, "its folder holds no notebook") for entry in inside]
            elif self._holds_a_class(inside, depth + 1, alone=with_work == [name] and not by_file):
                self.level(inside, depth + 1)
            else:
                self._folder(name, inside, depth + 1)

    def _holds_a_class(self, inside: list[Entry], depth: int, alone: bool) -> bool:
        """Whether a folder wraps the whole download, or a section of the class."""
        sheets = (self.expected.sheet, *self.expected.other_sheets)
        work = [entry for entry in inside if entry.is_work]
        owners = {
            self._label(entry.parts[-1]) if len(entry.parts) == depth + 1 else entry.parts[depth]
            for entry in work
        }
        if owners and owners <= set(sheets):
            own = [entry for entry in work if len(entry.parts) == depth + 2]
            return alone and all(self._label(entry.parts[-1]) for entry in own) and len(own) != 1
        if any(map(self._on_roster, owners)):
            return True
        return alone and ("" not in owners or len(owners) > 2)

    def _folder(self, name: str, inside: list[Entry], depth: int) -> None:
        """A student's folder, perhaps in nbgrader's own form, `<student>/<sheet>/`."""
        files, attempt = [], Delivery(IdKind.LABEL, name, "", ())
        for entry in inside:
            parts = entry.parts[depth:]
            if len(parts) > 1 and parts[0] in self.expected.other_sheets:
                continue
            if len(parts) > 1 and parts[0] == self.expected.sheet:
                parts = parts[1:]
            if parts == (TIMESTAMP,) and entry.file:
                try:
                    attempt = replace(attempt, time=read_time_file(entry.file, entry.name))
                except CourseError as error:
                    attempt = attempt.untimed(str(error))
            else:
                files.append(replace(entry, parts=parts))
        if files:
            self.attempts.append(replace(attempt, files=tuple(files)))

    def _loose(self, entries: list[Entry]) -> bool:
        """Sort files that are named after their students. Says whether there were any."""
        labels = {entry: self._label(entry.parts[-1]) for entry in entries}
        counts = Counter(word for label in labels.values() for word in set(re.split(r"[ _]+", label)))
        common = {word for word, count in counts.items() if count > max(1, len(labels) / 2)}
        labels = {entry: self._without_words(label, common) for entry, label in labels.items()}
        owners = {label for e, label in labels.items() if label and (e.is_work or self._on_roster(label))}
        files = defaultdict(list)
        for entry, label in labels.items():
            name = entry.parts[-1]
            if label in owners:
                files[label].append(replace(entry, parts=(name,)))
            elif len(starts := [owner for owner in owners if name.startswith(f"{owner}_")]) == 1:
                # `ada_helper.py` beside `ada.ipynb`
                files[starts[0]].append(replace(entry, parts=(name.removeprefix(f"{starts[0]}_"),)))
            else:
                self.unplaced.append((entry.name, entry.refusal or "its name does not say whose it is"))
        self.attempts += [Delivery(IdKind.LABEL, label, "", tuple(own)) for label, own in files.items()]
        return bool(files)

    def _without_words(self, label: str, common: set[str]) -> str:
        """Drop the `hw3` of `ada_hw3`, where most files have it and the roster confirms what is left."""
        parts = re.split(r"[ _]+", label)
        # As few words as possible are dropped, and only from the ends.
        for start, end in sorted(product(range(3), repeat=2), key=sum):
            kept = "_".join(parts[start : max(start, len(parts) - end)]) if start or end else label
            if {*parts[:start], *parts[len(parts) - end :]} <= common and self._on_roster(kept):
                return kept
        return label

    def _label(self, file_name: str) -> str:
        """What is left of a file's name without its extension and the sheet's name."""
        stem = re.sub(r"(?i)^copy of |\.ipynb.*$|\.\w{1,5}$", "", file_name)
        names = {self.expected.sheet, *(name.removesuffix(".ipynb") for name in self.expected.notebooks)}
        for name in sorted(names, key=len, reverse=True):
            pattern = "[ _-]?".join(map(re.escape, re.split("[ _-]", name)))
            stem = re.sub(rf"(?i)(?<![^\W_]){pattern}(?![^\W_])", "", stem)
        stem = stem.strip(_GAPS)
        return "" if not squash(stem) or re.fullmatch(r"\(\d+\)", stem) else stem

    def _on_roster(self, label: str) -> bool:
        return bool(label and self.people.called(label))
