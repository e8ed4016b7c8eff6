"""Get all the text out of a file of any kind, to search it."""

import bz2
import gzip
import html
import io
import lzma
import re
import zipfile
from collections.abc import Iterator

from mclib.files.trees import MAX_DEPTH

_COMPRESSED = {b"\x1f\x8b\x08": gzip.decompress, b"BZh9": bz2.decompress, b"\xfd7zXZ": lzma.decompress}


def texts_in(name: str, data: bytes, depth: int = 0) -> Iterator[tuple[str, str]]:
    """Yield each text in a file after its place: also from a web page, a PDF, a document or an archive.

    Raises ValueError, naming the place, if a part cannot be opened.
    """
    try:
        parts = [*_parts(name, data)] if depth < MAX_DEPTH else []
    except Exception as error:  # each library has its own
        raise ValueError(f"{name} cannot be opened ({error})") from error
    for place, part in parts:
        yield from texts_in(place, part, depth + 1)
    if not parts:
        # The text may be a part of binary data, such as an editor's swap file, so no one encoding fits.
        text = data.replace(b"\0", b"").decode(errors="replace")
        yield name, text
        if "</" in text:
            yield name, html.unescape(re.sub(r"</?[a-zA-Z][^<>]*>", "", text))


def _parts(name: str, data: bytes) -> Iterator[tuple[str, bytes]]:
    if data.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            yield from ((f"{name}/{member}", archive.read(member)) for member in archive.namelist())
    elif data.startswith(b"%PDF"):
        from pypdf import PdfReader  # slow to import, and seldom needed

        yield name, "\n".join(page.extract_text() for page in PdfReader(io.BytesIO(data)).pages).encode()
    else:
        yield from ((name, unpack(data)) for start, unpack in _COMPRESSED.items() if data.startswith(start))
