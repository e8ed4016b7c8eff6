"""Comparing names that different systems spell differently, and making names safe to store."""

import re
import unicodedata

from pathvalidate import sanitize_filename


def words(text: str) -> list[str]:
    """The runs of letters and of digits, without case or accents."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return re.findall(r"[^\W\d_]+|\d+", plain)


def squash(text: str) -> str:
    """`Müller-Lee, Zoë` gives `mullerleezoe`, much as Canvas writes it in a file name."""
    return "".join(words(text))


def spellings(name: str) -> set[str]:
    """The squashed name with the family name first or last, wherever that begins."""
    parts = words(name)
    return {"".join(parts[start:] + parts[:start]) for start in range(len(parts))}


def may_be_one_name(full_name: str, spelled: str) -> bool:
    """False only on evidence: both are known, and no word of the first is in the second."""
    parts = [word for word in words(full_name) if len(word) > 1]
    return not parts or not squash(spelled) or any(word in squash(spelled) for word in parts)


def as_id(text: str) -> str:
    """A student id that is one folder name on every system, and no pattern to nbgrader's globs."""
    safe = re.sub(r"[^\w.@-]+", "-", unicodedata.normalize("NFC", text)).strip(".-@")
    return as_file_name(safe[:80] or "student")


def as_file_name(text: str) -> str:
    """One part of a path that every system accepts. A long name keeps its extension."""
    stem, dot, extension = text.rpartition(".")
    if len(text.encode()) > 200 and dot and len(extension) < 10:
        text = stem.encode()[:180].decode(errors="ignore") + dot + extension
    return sanitize_filename(text, replacement_text="_", platform="universal", max_len=220) or "_"
