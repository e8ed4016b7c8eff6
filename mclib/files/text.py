"""Bytes as text, and users' text made harmless for a terminal or a spreadsheet."""

import json
import logging
import re
from dataclasses import dataclass

from bs4 import UnicodeDammit

logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # it warns about an empty file


@dataclass(frozen=True)
class Decoded:
    text: str
    encoding: str
    mark: bytes  # the byte-order mark, if there was one

    def encode(self, text: str) -> bytes:
        """Save a text as this one was saved. `encode(self.text)` gives the bytes back."""
        return self.mark + text.encode(self.encoding)


def decode(data: bytes, legacy: str = "cp1252") -> Decoded:
    """Read Unicode in any of its encodings, and anything else as the code page `legacy`."""
    unicode = json.detect_encoding(data).removesuffix("-sig")
    read = UnicodeDammit(data, user_encodings=[unicode, legacy, "latin-1"])
    return Decoded(
        read.unicode_markup or "", read.original_encoding or unicode, data.removesuffix(read.markup)
    )


def printable(text: str) -> str:
    """Replace the characters that could move a terminal's cursor or reverse its direction."""
    return re.sub("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]", "\ufffd", text)


def spreadsheet_text(value: str | None) -> str:
    """Make a spreadsheet show a cell as text, where it would otherwise run it as a formula."""
    value = value or ""
    return f"'{value}" if value.lstrip().startswith(tuple("=+-@＝＋－＠")) or value[:1].isspace() else value


def from_spreadsheet(text: str) -> str:
    """Take off the quote that `spreadsheet_text`, or a person, put before what looks like a formula."""
    return text[1:] if spreadsheet_text(text[1:]) == text else text
