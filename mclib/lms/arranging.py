"""Arranging an attempt's files: zips opened, the notebook on top, and safe names."""

import re
from dataclasses import replace
from pathlib import Path

from mclib.classroom.folder import TIMESTAMP
from mclib.classroom.people import IdKind, as_file_name, squash
from mclib.classroom.records import HandIn
from mclib.files.archives import Unreadable
from mclib.files.notebooks import has_notebook
from mclib.files.trees import Files, digest_files, lifted
from mclib.lms.download import MAX_NESTING, Delivery, Entry, SheetNames, Unpacker


def arrange(student: str, attempt: Delivery, names: SheetNames, unpacker: Unpacker) -> tuple[HandIn, Files]:
    """Return an attempt's record, and its files with zips opened, the notebook on top, and safe names."""
    notes: list[str] = []
    unpacker.next_student()
    entries = [own for entry in attempt.files for own in _opened(entry, unpacker, notes, MAX_NESTING)]
    for entry in (entry for entry in entries if entry.file is None):
        notes.append(f"{entry.name} was not collected: {entry.refusal}.")
        unpacker.refused.append((f"{entry.name} (from {student})", entry.refusal))
    entries = _notebook_on_top([entry for entry in entries if entry.file], names)
    if attempt.uploads:
        entries = _without_canvas_suffixes(entries, names, notes)
    notebooks = [entry for entry in entries if entry.parts[-1].endswith(".ipynb")]
    if attempt.kind is IdKind.LABEL and len(notebooks) == len(names.notebooks) == 1:
        # `ada.ipynb` was named after its student only to tell it from the others.
        named = notebooks[0]
        if squash(attempt.who) in squash(named.name):
            entries = [replace(e, parts=names.notebooks) if e is named else e for e in entries]
    files = _with_distinct_names(entries, notes)
    if not has_notebook(files):
        notes.append(f"No file is named as a notebook: {', '.join(list(files)[:5]) or 'none'}.")
    return attempt.record(digest_files(files), notes), files


def _opened(entry: Entry, unpacker: Unpacker, notes: list[str], depth: int) -> list[Entry]:
    """A zip with a notebook in it is the submission; any other zip is data that the notebook may read."""
    if not (entry.file and entry.is_zip and depth):
        return [entry]
    folder = (*entry.parts[:-1], entry.parts[-1][:-4] or "zip")
    try:
        inside = unpacker.unpack(entry.file, folder, is_students=True)
    except Unreadable as error:
        return [entry, Entry(entry.parts, None, f"it {error}, so it was kept as a zip but not opened")]
    inner_notes: list[str] = []
    inside = [own for member in inside for own in _opened(member, unpacker, inner_notes, depth - 1)]
    if not any(own.is_notebook or own.refusal for own in inside):
        return [entry]
    notes += [f"{entry.name} was unpacked.", *inner_notes]
    # What could not be taken out is still in the zip, so the zip stays.
    return [*inside, entry] if any(own.refusal for own in inside) else inside


def _notebook_on_top(entries: list[Entry], expected: SheetNames) -> list[Entry]:
    notebooks = [entry for entry in entries if entry.is_notebook]
    named = [entry for entry in notebooks if entry.parts[-1] in expected.notebooks] or notebooks
    if not named:
        return entries
    top = min((entry.parts[:-1] for entry in named), key=len)
    inside_first = sorted(entries, key=lambda entry: lifted(entry.parts, top) == entry.parts)
    return [replace(entry, parts=lifted(entry.parts, top)) for entry in inside_first]


def _without_canvas_suffixes(entries: list[Entry], expected: SheetNames, notes: list[str]) -> list[Entry]:
    """Canvas adds `-1` to a name that the student has uploaded before, which would break `import helper`."""
    plain = {entry: re.sub(r"-\d\d?(?=\.\w+$)", "", entry.name) for entry in entries}
    result = []
    for entry, name in plain.items():
        if name == entry.name or list(plain.values()).count(name) > 1 or len(entry.parts) > 1:
            result.append(entry)
        elif entry.is_notebook:
            restore = name in expected.notebooks and entry.name not in expected.notebooks
            result.append(replace(entry, parts=(name,)) if restore else entry)
        else:  # `data-1.csv` may be the real name, so both stay
            result += [entry, replace(entry, parts=(name,))]
            notes.append(f"{entry.name} was also copied to {name}, since Canvas numbers repeated uploads.")
    return result


def _with_distinct_names(entries: list[Entry], notes: list[str]) -> dict[str, Path]:
    """No file overwrites another, even where letter case does not count. Nor does one set its own time."""
    paths = [[as_file_name(part) for part in entry.parts] for entry in entries]
    for path in paths:
        if len(path) > 1 and path[0].casefold() == TIMESTAMP:
            path[0] += "_"
    folders = {"/".join(path[:end]).casefold() for path in paths for end in range(1, len(path))}
    taken = folders | {TIMESTAMP}
    files = {}
    for entry, path in zip(entries, paths, strict=True):
        stem, dot, extension = path[-1].partition(".")
        copy = 1
        while (name := "/".join(path)).casefold() in taken:
            copy += 1
            path[-1] = f"{stem} ({copy}){dot}{extension}"
        if name != entry.name:
            notes.append(f"{entry.name} was stored as {name}.")
        taken.add(name.casefold())
        assert entry.file is not None
        files[name] = entry.file
    return files
