"""Read a notebook leniently: only its cells' text is needed, so little else can be wrong with it."""

import contextlib
import hashlib
import io
import json
import re
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mclib._errors import CourseError
from mclib.files.archives import MAX_FILE_MB, Unreadable, check_total, open_archive
from mclib.files.text import WESTERN_PAGES, decode
from mclib.files.trees import MB, Files, digest

if TYPE_CHECKING:
    from nbformat import NotebookNode

MAX_CELLS = 2_000
_MAX_SOURCE = 10_000_000  # characters in all cells together
_MAX_OPENED = 50  # of one student's files
_MAX_ZIPPED = 20  # notebooks read from one archive

_ZIP = b"PK\x03\x04"
_KINDS = {
    b"%PDF": "a PDF",
    _ZIP: "a zip archive or an Office document, with no notebook inside",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"{\\rtf": "rich text",
    b"\xd0\xcf\x11\xe0": "an Office document",
    b"Rar!": "a RAR archive",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b"\x1f\x8b": "a gzip archive",
    b"version https://git-lfs": "a Git LFS pointer",
}


class Damaged(Unreadable):
    """It starts as a notebook does, so there may be work in it."""


@dataclass(frozen=True)
class SavedRun:
    """How a cell ended when the notebook's author last ran it."""

    count: int
    failed: bool
    result: str | None  # its value, as plain text


@dataclass(frozen=True, eq=False)
class NotebookCell:
    type: str
    source: str
    grade_id: str | None = None
    uid: str | None = None
    tags: tuple[str, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)  # nbgrader's, unchecked
    intact: bool = False  # it still has the checksum that it was released with
    attachments: dict[str, Any] = field(default_factory=dict)
    saved: SavedRun | None = None


@dataclass(frozen=True, eq=False)
class Document:
    name: str
    cells: tuple[NotebookCell, ...]
    mended: str | None = None  # what was wrong with the file, in the words of `Unreadable`
    python: str | None = None  # the version that last ran it, such as 3.14


def read_documents(name: str, path: Path) -> list[Document]:
    """Read the notebook in a file, or those in a zip archive."""
    data = _bytes(path)
    zipped = _zipped(name, path) if data.startswith(_ZIP) else []
    return zipped or [read_document(name, data)]


def has_notebook(files: Files) -> bool:
    """By name, even if it is damaged; or else by content."""
    if any(".ipynb" in name.casefold() for name in files):
        return True
    for path in islice(files.values(), _MAX_OPENED):
        with contextlib.suppress(Unreadable):
            return bool(read_documents(path.name, path))
    return False


def read_cells(path: Path) -> tuple[NotebookCell, ...]:
    """Read a notebook file's cells; none if it cannot be read."""
    try:
        return read_document(path.name, _bytes(path)).cells
    except Unreadable:
        return ()


def read_json(path: Path) -> dict[str, Any]:
    """Read a notebook file with all that it holds, unchecked."""
    return _json(_bytes(path))[0]


def read_notebook(path: Path) -> "NotebookNode":
    """Read an instructor's notebook whole, as nbformat has it. Raises CourseError."""
    import nbformat  # slow to import, and not needed for students' notebooks

    try:
        fit_ids(notebook := read_json(path))
        return nbformat.reads(json.dumps(notebook), as_version=4)
    except Unreadable as error:
        raise CourseError(f"{path} {error}.") from error
    except Exception as error:
        raise CourseError(f"{path} cannot be read as a notebook: {error}") from error


def fit_ids(notebook: dict[str, Any]) -> None:
    """Give each cell an id of its own if the notebook's format has ids, and none if it has not.

    Cells come from other notebooks, such as a header. nbformat would warn, and make up ids at random.
    """
    seen = {None}
    for number, cell in enumerate(notebook.get("cells", ())):
        if notebook.get("nbformat_minor", 0) < 5:
            cell.pop("id", None)
        elif cell.get("id") in seen:
            cell["id"] = digest(number, cell.get("source"))[:8]
        seen.add(cell.get("id"))


def read_document(name: str, data: bytes) -> Document:
    notebook, mended = _json(data)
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
    version = re.match(r"\d\.\d\d?", _text(_mapping(notebook, "metadata", "language_info").get("version")))
    return Document(name, read, mended, version[0] if version else None)


def _bytes(path: Path) -> bytes:
    """Of a file that is plainly no notebook, only the start."""
    try:
        if path.stat().st_size > MAX_FILE_MB * MB:
            raise Unreadable(f"is larger than {MAX_FILE_MB} MB; clear its outputs and hand it in again")
        with path.open("rb") as file:
            data = file.read(4096)
            return data + file.read() if b"{" in data[:200] or path.suffix.lower() == ".ipynb" else data
    except OSError as error:
        raise Unreadable(f"cannot be opened ({error.strerror})") from error


def _zipped(name: str, path: Path) -> list[Document]:
    documents, trouble = [], None
    with open_archive(path) as members:
        notebooks = [member for member in members if member.name.lower().endswith(".ipynb")][:_MAX_ZIPPED]
        check_total([(each.info.file_size, each.name) for each in notebooks], MAX_FILE_MB, _MAX_ZIPPED)
        for member in notebooks:
            try:
                member.copy_to(content := io.BytesIO())
                documents.append(read_document(f"{name}/{member.name}", content.getvalue()))
            except Unreadable as error:
                trouble = type(error)(f"holds `{member.name}`, which {error}")
    if trouble and not documents:
        raise trouble
    return documents


def _json(data: bytes) -> tuple[dict[str, Any], str | None]:
    for magic, kind in _KINDS.items():
        if data.startswith(magic):
            raise Unreadable(f"is {kind}, not a notebook")
    read = decode(data, WESTERN_PAGES)
    mended = None if read.encoding == "utf-8" else f"was saved as {read.encoding.upper()}, not as UTF-8"
    if read.encoding == "utf-8-sig":
        mended = "starts with a byte-order mark"
    return _parse(read.text.strip("\0 \t\r\n")), mended


def _parse(text: str) -> dict[str, Any]:
    if not text:
        raise Unreadable("is empty")
    if text.startswith("<"):
        raise Unreadable("is a web page, not a notebook")
    if not text.startswith("{"):
        raise Unreadable("is not a notebook: it may be a script or plain text")
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        if "\n<<<<<<< " in text:
            raise Damaged("is not valid JSON: it holds the marks of a Git merge conflict") from None
        if "}" not in text[error.pos :] or error.msg.startswith("Unterminated"):
            raise Damaged("is cut off: its JSON ends early, so the upload was probably incomplete") from None
        raise Damaged(f"is not valid JSON at line {error.lineno}: {error.msg}") from None
    except (RecursionError, ValueError):
        raise Damaged("is not valid JSON") from None


def _cell(cell: dict[str, Any]) -> NotebookCell:
    source = _text(cell.get("source", cell.get("input")))
    kind = cell.get("cell_type")
    kind = "markdown" if kind == "heading" else kind if kind in ("markdown", "raw") else "code"
    metadata = _mapping(cell.get("metadata"))
    # VS Code has at times kept a cell's metadata one level down.
    settings = _mapping(metadata, "nbgrader") or _mapping(metadata, "custom", "metadata", "nbgrader")
    tags = metadata.get("tags")
    return NotebookCell(
        kind,
        source,
        _text(settings.get("grade_id")) or None,
        _text(cell.get("id")) or None,
        tuple(map(_text, tags)) if isinstance(tags, list) else (),
        settings,
        settings.get("checksum") == _checksum(source, kind, settings),
        {
            _text(name): {mime: _text(data) for mime, data in _mapping(bundle).items() if mime.isascii()}
            for name, bundle in _mapping(cell.get("attachments")).items()
        },
        _saved_run(cell),
    )


def _saved_run(cell: dict[str, Any]) -> SavedRun | None:
    count, outputs = cell.get("execution_count"), cell.get("outputs")
    if type(count) is not int or not isinstance(outputs, list):
        return None
    by_kind = {_text(output.get("output_type")): output for output in map(_mapping, outputs)}
    result = _mapping(by_kind, "execute_result", "data").get("text/plain")
    return SavedRun(count, "error" in by_kind, None if result is None else _text(result)[:100])


def _checksum(source: str, kind: str, settings: dict[str, Any]) -> str:
    """`nbgrader.utils.compute_checksum`, for metadata that may lack anything."""
    grade, solution = (bool(settings.get(flag)) for flag in ("grade", "solution"))
    points = settings.get("points")
    locked = not solution and (grade or bool(settings.get("locked")))
    worth = float(points) if grade and isinstance(points, int | float) and abs(points) < 1e9 else ""
    text = f"{source}{kind}{grade}{solution}{locked}{_text(settings.get('grade_id'))}{worth}"
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()


def _mapping(value: Any, *keys: str) -> dict[str, Any]:
    """Return the mapping that lies under some keys, one inside the other; an empty one if there is none."""
    if not isinstance(value, dict):
        return {}
    return _mapping(value.get(keys[0]), *keys[1:]) if keys else value


def _text(value: Any) -> str:
    if isinstance(value, list):
        value = "".join(part for part in value if isinstance(part, str))
    if not isinstance(value, str):
        return ""
    return value.replace("\r\n", "\n").removeprefix("\ufeff").encode(errors="replace").decode()
