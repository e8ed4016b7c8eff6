"""Listing, hashing, copying and removing a folder's files."""

import contextlib
import hashlib
import json
import os
import re
import shutil
import stat
import uuid
from collections.abc import Iterable, Mapping, Set
from fnmatch import translate
from functools import cache
from pathlib import Path
from typing import Any

MB = 2**20
MAX_DEPTH = 32  # folders within folders

# What editors, file managers and Python leave behind.
_LITTER = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", ".ipynb_checkpoints", "__pycache__", ".git"}

_LEFT_OVER = re.compile(r"\._|\..*\.partial$")  # by macOS, and by a write of ours that was killed

Files = Mapping[str, Path]  # by relative name, with forward slashes


def is_litter(parts: Iterable[str]) -> bool:
    return any(part in _LITTER or _LEFT_OVER.match(part) for part in parts)


def list_files(folder: Path, ignore: Iterable[str] = (), *, follow_links: bool = False) -> dict[str, Path]:
    """List the regular files, without litter. A student's link could point at the solutions."""
    unwanted = _any_of(*ignore)
    found, pending = {}, [(str(folder), "", 0)]
    while pending:
        parent, prefix, depth = pending.pop()
        with contextlib.suppress(OSError), os.scandir(parent) as entries:
            for entry in entries:
                is_closed = entry.is_symlink() and not follow_links
                if is_closed or is_litter([entry.name]) or unwanted.match(entry.name):
                    continue
                if _is_file(entry):
                    found[prefix + entry.name] = Path(entry.path)
                elif depth < MAX_DEPTH:
                    pending.append((entry.path, f"{prefix}{entry.name}/", depth + 1))
    return dict(sorted(found.items()))


@cache
def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, patterns)) or "(?!)")


def files_ending(folder: Path, ending: str) -> dict[str, Path]:
    """The files just inside a folder, in order; none if there is no such folder."""
    try:
        with os.scandir(folder) as entries:
            names = [entry.name for entry in entries if entry.name.endswith(ending) and _is_file(entry)]
    except OSError:
        return {}
    return {name: folder / name for name in sorted(names)}


def _is_file(entry: os.DirEntry[str]) -> bool:
    """The entry knows without a system call, but would raise for a link in a circle."""
    return Path(entry).is_file() if entry.is_symlink() else entry.is_file()


def is_inside(path: Path, folders: Iterable[Path]) -> bool:
    """Whether a path is one of the folders, or lies in one. Their text cannot tell where case is ignored."""
    place, wanted = path.resolve(), {_identity(folder.resolve()) for folder in folders}
    return any(_identity(each) in wanted for each in (place, *place.parents))


def _identity(path: Path) -> tuple[int, int] | Path:
    with contextlib.suppress(OSError):
        if (status := path.stat()).st_ino:  # some network drives give every file the number 0
            return status.st_dev, status.st_ino
    return path


def lifted(parts: tuple[str, ...], folder: tuple[str, ...]) -> tuple[str, ...]:
    """A file's path once a notebook's `folder` is the top, so that the paths in its code still hold."""
    return parts[len(folder) :] if parts[:-1][: len(folder)] == folder else parts


def digest(*parts: Any) -> str:
    return hashlib.sha256(_ENCODER.encode(parts).encode()).hexdigest()[:32]


def _lasting(value: object) -> str:
    """A function's own text holds its address, which differs from run to run."""
    ordered = sorted(map(str, value)) if isinstance(value, Set) else value
    return getattr(value, "__name__", None) or str(ordered)


_ENCODER = json.JSONEncoder(sort_keys=True, default=_lasting)


def digest_files(files: Files) -> str:
    hashes = {}
    for name, path in files.items():
        try:
            with path.open("rb", buffering=0) as file:
                hashes[name] = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            hashes[name] = type(error).__name__
    return digest(hashes)


def copy_files(files: Files, folder: Path) -> None:
    """Later names win, also where an earlier file is in the way of a folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, path in files.items():
        target = folder / name
        for parent in Path(name).parents[:-1]:
            if (folder / parent).is_file():
                (folder / parent).unlink()
        if target.is_dir():
            remove_tree(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)
        if os.access(path, os.X_OK):
            target.chmod(0o755)


def remove_tree(folder: Path) -> None:
    """Also where files are read-only, as nbgrader leaves them, or folders are locked or absurdly deep."""
    if folder.is_symlink():
        folder.unlink()
    with contextlib.suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
    pending = [folder] if folder.exists() else []
    while pending:
        current = pending.pop()
        current.chmod(stat.S_IRWXU)
        for path in list(current.iterdir()):
            if path.is_dir() and not path.is_symlink():
                path.chmod(stat.S_IRWXU)
                pending.append(path.rename(folder / uuid.uuid4().hex))  # so that no path grows long
                continue
            if os.name == "nt":
                path.chmod(stat.S_IRWXU)
            path.unlink()
        if current != folder:
            current.rmdir()
    with contextlib.suppress(FileNotFoundError):
        folder.rmdir()
