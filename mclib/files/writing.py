"""Writing a file whole or not at all."""

import contextlib
import os
import shutil
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path

_UNIX = 3


@contextlib.contextmanager
def replacing(path: Path, mode: int | None = None) -> Iterator[Path]:
    """Yield a path to write to. It takes the place of `path` only if the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.partial")
    draft.unlink(missing_ok=True)
    try:
        yield draft
        if mode is not None:
            draft.chmod(mode)
        elif path.exists():
            shutil.copymode(path, draft)
        if os.name == "nt" and path.is_file():  # Windows replaces no read-only file
            path.chmod(0o600)
        draft.replace(path)
    except OSError as error:
        error.filename = error.filename or str(path)  # a full disk names no file
        raise
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, content: str | bytes, mode: int | None = None) -> None:
    with replacing(path, mode) as draft:
        draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)


def write_zip(path: Path, files: Mapping[str, bytes | Path], level: int | None = None) -> None:
    """Write a zip without dates, so that the same files give the same bytes. A program stays one."""
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, source in files.items():
            content = source.read_bytes() if isinstance(source, Path) else source
            has_mode = isinstance(source, Path) and os.name != "nt"  # Windows calls every file executable
            is_program = os.access(source, os.X_OK) if has_mode else content.startswith(b"#!")
            member = zipfile.ZipInfo(name)
            member.create_system, member.external_attr = _UNIX, (0o100755 if is_program else 0o100644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED, level)
