"""Read a notebook leniently: only its cells' text is needed, so little else can be wrong with it."""

import hashlib
import io
import json
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from mclib.grading.template import SKIPPED

MAX_BYTES = 100_000_000
MAX_CELLS = 2_000
_MAX_SOURCE = 10_000_000  # characters in all cells together
_MAX_ZIPPED = 20  # notebooks read from one archive

_KINDS = {
    b"%PDF": "a PDF",
    b"PK\x03\x04": "a zip archive or an Office document, with no notebook inside",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"{\\rtf": "rich text",
    b"<": "a web page",
    b"\xd0\xcf\x11\xe0": "an Office document",
    b"Rar!": "a RAR archive",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b"\x1f\x8b": "a gzip archive",
    b"version https://git-lfs": "a Git LFS pointer",
}


class Unreadable(Exception):
    """The message completes a sentence that starts with the file's name."""


@dataclass(frozen=True, eq=False)
class StudentCell:
    type: str
    source: str
    grade_id: str | None = None
    uid: str | None = None
    skip: bool = False
    intact: bool = False  # it still has the checksum that it was released with
    attachments: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Document:
    name: str
    cells: tuple[StudentCell, ...]
    mended: str | None = None  # what was wrong with the file, in the words of `Unreadable`


def read_documents(name: str, path: Path) -> list[Document]:
    """The notebook in a file, or those in a zip archive."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise Unreadable(
                f"is larger than {MAX_BYTES // 10**6} MB; clear its outputs and hand it in again"
            )
        with path.open("rb") as file:
            data = file.read(4096)
            if data.startswith(b"PK\x03\x04") or b"{" in data[:200] or name.lower().endswith(".ipynb"):
                data += file.read()
    except OSError as error:
        raise Unreadable(f"cannot be opened ({error.strerror})") from error
    zipped, trouble = [], None
    for inner, content in _unzipped(data):
        try:
            zipped.append(read_document(f"{name}/{inner}", content))
        except Unreadable as error:
            trouble = Unreadable(f"holds `{inner}`, which {error}")
    if trouble and not zipped:
        raise trouble
    return zipped or [read_document(name, data)]


def read_document(name: str, data: bytes) -> Document:
    for magic, kind in _KINDS.items():
        if data.startswith(magic) or (
            magic == b"<" and data.lstrip(b"\xef\xbb\xbf \r\n\t").startswith(magic)
        ):
            raise Unreadable(f"is {kind}, not a notebook")
    text, mended = _decode(data)
    notebook = _parse(text.strip("\0 \t\r\n"))
    cells = notebook.get("cells")
    if isinstance(sheets := notebook.get("worksheets"), list) and sheets and isinstance(sheets[0], dict):
        cells, mended = sheets[0].get("cells"), "is in an old notebook format"
    if not isinstance(cells, list):
        raise Unreadable("is JSON, but not a notebook: it has no cells")
    if len(cells) > MAX_CELLS:
        raise Unreadable(f"has {len(cells):,} cells, and the limit is {MAX_CELLS:,}")
    read = tuple(_cell(cell) for cell in cells if isinstance(cell, dict))
    if sum(len(cell.source) for cell in read) > _MAX_SOURCE:
        raise Unreadable(f"has more than {_MAX_SOURCE:,} characters in its cells")
    return Document(name, read, mended)


def _decode(data: bytes) -> tuple[str, str | None]:
    encoding = json.detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace"), "is not in UTF-8, and was read as Windows-1252"
    faults = {"utf-8": None, "utf-8-sig": "starts with a byte-order mark"}
    return text, faults.get(encoding, f"is in {encoding.upper()}")


def _parse(text: str) -> dict[str, Any]:
    if not text:
        raise Unreadable("is empty")
    if not text.startswith("{"):
        raise Unreadable("is not a notebook: it may be a script or plain text")
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        if "\n<<<<<<< " in text:
            raise Unreadable("is not valid JSON: it holds the marks of a Git merge conflict") from None
        if "}" not in text[error.pos :] or error.msg.startswith("Unterminated"):
            raise Unreadable(
                "is cut off: its JSON ends early, so the upload was probably incomplete"
            ) from None
        raise Unreadable(f"is not valid JSON at line {error.lineno}: {error.msg}") from None
    except (RecursionError, ValueError):
        raise Unreadable("is not valid JSON") from None


def _unzipped(data: bytes) -> Iterator[tuple[str, bytes]]:
    """Read in memory and within the size limit. Nothing is unpacked to disk."""
    if not data.startswith(b"PK\x03\x04"):
        return
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            room = MAX_BYTES
            for name in [name for name in archive.namelist() if _is_notebook(name)][:_MAX_ZIPPED]:
                # The other methods cannot be unpacked in bounded pieces.
                if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise Unreadable("is a zip archive with an unusual kind of compression")
                with archive.open(name) as file:
                    content = file.read(room + 1)
                room -= len(content)
                if room < 0:
                    raise Unreadable(f"unpacks to more than {MAX_BYTES // 10**6} MB")
                yield name, content
    except Unreadable:
        raise
    except Exception as error:  # each decompressor has errors of its own
        raise Unreadable("is a zip archive that cannot be opened") from error


def _is_notebook(name: str) -> bool:
    hidden = any(part.startswith((".", "__MACOSX")) for part in PurePosixPath(name).parts)
    return name.lower().endswith(".ipynb") and not hidden


def _cell(cell: dict[str, Any]) -> StudentCell:
    source = _text(cell.get("source", cell.get("input")))
    kind = cell.get("cell_type")
    kind = "markdown" if kind == "heading" else kind if kind in ("markdown", "raw") else "code"
    metadata = _mapping(cell.get("metadata"))
    # VS Code has at times kept a cell's metadata one level down.
    settings = _mapping(metadata.get("nbgrader")) or _mapping(
        _mapping(_mapping(metadata.get("custom")).get("metadata")).get("nbgrader")
    )
    tags = metadata.get("tags")
    return StudentCell(
        kind,
        source,
        _text(settings.get("grade_id")) or None,
        _text(cell.get("id")) or None,
        isinstance(tags, list) and SKIPPED in tags,
        settings.get("checksum") == _checksum(source, kind, settings),
        {
            _text(name): {mime: _text(data) for mime, data in _mapping(bundle).items() if mime.isascii()}
            for name, bundle in _mapping(cell.get("attachments")).items()
        },
    )


def _checksum(source: str, kind: str, settings: dict[str, Any]) -> str:
    """`nbgrader.utils.compute_checksum`, for metadata that may lack anything."""
    grade, solution, points = (
        bool(settings.get("grade")),
        bool(settings.get("solution")),
        settings.get("points"),
    )
    locked = not solution and (grade or bool(settings.get("locked")))
    worth = float(points) if grade and isinstance(points, int | float) and abs(points) < 1e9 else ""
    text = f"{source}{kind}{grade}{solution}{locked}{_text(settings.get('grade_id'))}{worth}"
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: Any) -> str:
    if isinstance(value, list):
        value = "".join(part for part in value if isinstance(part, str))
    if not isinstance(value, str):
        return ""
    return value.replace("\r\n", "\n").removeprefix("\ufeff").encode(errors="replace").decode()
