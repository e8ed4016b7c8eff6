"""Listing, hashing and writing the files of a submission."""

import contextlib
import hashlib
import json
import os
import shutil
import stat
import uuid
from collections.abc import Iterable, Mapping
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

# The student wheel travels with every sheet, but the grader already has the package.
# The rest is what editors and file managers leave behind.
_NEVER = (
    "multiclass_course_student-*.whl",
    ".ipynb_checkpoints",
    "__MACOSX",
    ".DS_Store",
    "._*",
    "Thumbs.db",
)

MAX_DEPTH = 32  # folders within folders

Files = Mapping[str, Path]  # by relative name, with forward slashes


def list_files(folder: Path, ignore: Iterable[str] = (), *, follow_links: bool = False) -> dict[str, Path]:
    """Regular files only: a student's link could point at the solutions."""
    patterns = [*ignore, *_NEVER]
    found = {}
    for parent, folders, names in os.walk(folder, followlinks=follow_links):
        folders[:] = [name for name in folders if not any(fnmatch(name, glob) for glob in patterns)]
        if len(Path(parent).relative_to(folder).parts) >= MAX_DEPTH:
            folders.clear()
        for name in names:
            path = Path(parent, name)
            if any(fnmatch(name, glob) for glob in patterns) or (path.is_symlink() and not follow_links):
                continue
            if path.is_file():
                found[path.relative_to(folder).as_posix()] = path
    return dict(sorted(found.items()))


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:32]


def digest_files(files: Files) -> str:
    hashes = {}
    for name, path in files.items():
        try:
            with path.open("rb") as file:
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


def write_text(path: Path, text: str, mode: int) -> None:
    """Replace a file in one step, so that no reader sees half of it."""
    partial = path.with_name(f".{path.name}.partial")
    partial.unlink(missing_ok=True)
    partial.write_text(text, encoding="utf-8", errors="replace", newline="\n")
    partial.chmod(mode)
    partial.replace(path)
