"""A page holds its pictures itself, as `data:` addresses. In an `<img>`, even SVG runs nothing."""

import base64
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from mclib.files.trees import MB

EMBEDDED = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml);base64,[A-Za-z0-9+/=]*")

# Not from `mimetypes`, which asks Windows's registry, and may not know WebP.
_TYPES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".jpe": "image/jpeg"}
_TYPES |= {".jfif": "image/jpeg", ".gif": "image/gif", ".webp": "image/webp", ".svg": "image/svg+xml"}
_MAX_MB = 20  # of the picture files that one cell shows


@dataclass
class Pictures:
    """What one cell's Markdown can show: its attachments, and the files in the notebook's folder."""

    attachments: Mapping[str, Any]
    folder: Path
    room: int = _MAX_MB * MB

    def address(self, source: str) -> str | None:
        name = unquote(source)
        if EMBEDDED.fullmatch(source):
            return source
        if name.startswith("attachment:"):
            address = from_bundle(self.attachments.get(name.removeprefix("attachment:"), {}))
        else:
            address = self._from_file(name)
        self.room -= len(address or "")
        return address if self.room >= 0 else None

    def _from_file(self, name: str) -> str | None:
        mime = _TYPES.get(Path(name).suffix.lower())
        if not mime or Path(name).drive:  # to resolve `//host/share`, Windows would log in there
            return None
        with suppress(OSError, ValueError):
            path = (self.folder / name).resolve()
            if path.is_relative_to(self.folder.resolve()) and path.stat().st_size <= self.room:
                return _address(mime, path.read_bytes())
        return None


def from_bundle(bundle: Mapping[str, Any]) -> str | None:
    """The picture in an output or an attachment. SVG may be kept as text, and the others are in Base64."""
    for mime in filter(bundle.__contains__, _TYPES.values()):
        content = "".join(bundle[mime])
        if "<" in content:
            return _address(mime, content.encode(errors="replace"))
        if EMBEDDED.fullmatch(address := f"data:{mime};base64,{''.join(content.split())}"):
            return address
    return None


def _address(mime: str, data: bytes) -> str:
    return f"data:{mime};base64,{base64.b64encode(data).decode()}"
