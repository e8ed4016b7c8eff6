"""Copy a built site into the user's folder, and touch nothing there that an earlier build did not make."""

import contextlib
import filecmp
import json
import os
import shutil
from pathlib import Path

from mclib._errors import CourseError
from mclib.files.trees import list_files

MANIFEST = ".mclib-site.json"
_FORMAT = 1


def write_manifest(out: Path, files: set[str]) -> None:
    (out / MANIFEST).write_text(json.dumps({"format": _FORMAT, "files": sorted(files)}), encoding="utf-8")


def read_manifest(out: Path) -> set[str]:
    """Return the files in `out` that a build made."""
    path = out / MANIFEST
    if out.exists() and not out.is_dir():
        raise CourseError(f"{out} is a file. Give a folder for the site.")
    if not path.exists():
        return set()
    try:
        manifest = json.loads(path.read_text(encoding="utf-8"))
        if manifest["format"] > _FORMAT:
            raise CourseError(f"{out} was built by a newer mclib. Upgrade, or build into another folder.")
        return {name for name in manifest["files"] if (out / name).resolve().is_relative_to(out.resolve())}
    except (ValueError, KeyError, TypeError) as error:
        raise CourseError(f"{path} is damaged. Build into another folder, or empty this one.") from error


def files_of(site: Path) -> set[str]:
    return set(list_files(site)) - {MANIFEST}


def publish(site: Path, out: Path) -> None:
    """Make `out` hold `site`. Files of earlier builds are replaced or removed, and all others are kept."""
    ours, new = read_manifest(out), files_of(site)
    # These go first: on Windows and macOS, a new name that differs only in case leads to the same file.
    stale = [out / name for name in ours - new if (out / name).exists()]
    same, _, _ = filecmp.cmpfiles(site, out, new)
    in_the_way = [name for name in sorted(new.difference(same, ours)) if (out / name).exists()]
    if foreign := [name for name in in_the_way if not any(map((out / name).samefile, stale))]:
        raise CourseError(
            f"{out / foreign[0]} was not made by `mclib build`, and the site would replace it. "
            "Move it away, or build into another folder."
        )
    try:
        out.mkdir(parents=True, exist_ok=True)
        write_manifest(out, ours | new)  # first, so that an interrupted copy can be run again
        for path in stale:
            path.unlink(missing_ok=True)
            with contextlib.suppress(OSError):  # its folder goes too, unless that still holds something
                os.removedirs(path.parent)
        for name in sorted(new):
            if name not in same or not (out / name).exists():
                (out / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(site / name, out / name)
        write_manifest(out, new)
    except OSError as error:
        raise CourseError(f"Cannot write {error.filename or out}: {error.strerror}.") from error
