"""Pictures as `data:` addresses, so that a page holds them itself. In an `<img>`, even SVG runs nothing."""

import base64
import mimetypes
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from mclib.files.trees import MB

EMBEDDED = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml);base64,[A-Za-z0-9+/=]*")

_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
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
        try:
            path, mime = (self.folder / name).resolve(), mimetypes.guess_type(name)[0]
            if (
                mime in _TYPES
                and path.is_relative_to(self.folder.resolve())
                and path.stat().st_size <= self.room
            ):
                return _address(mime, path.read_bytes())
        except (OSError, ValueError):
            pass
        return None


def from_bundle(bundle: Mapping[str, Any]) -> str | None:
    """The picture in an output or an attachment. SVG may be kept as text, and the others are in Base64."""
    for mime in filter(bundle.__contains__, _TYPES):
        content = "".join(bundle[mime])
        if "<" in content:
            return _address(mime, content.encode(errors="replace"))
        if EMBEDDED.fullmatch(address := f"data:{mime};base64,{''.join(content.split())}"):
            return address
    return None


def _address(mime: str, data: bytes) -> str:
    return f"data:{mime};base64,{base64.b64encode(data).decode()}"
