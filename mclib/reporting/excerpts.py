"""The pieces of a notebook that the feedback and the marking page show: question, answer and checks."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from markupsafe import Markup

from mclib.files.labels import Cell
from mclib.grading.autograded import as_typed
from mclib.grading.sheet import SheetNotebook, SheetTask
from mclib.reporting import markup
from mclib.reporting.pictures import Pictures, from_bundle

_MAX_PRINTED = 4_000  # characters of one output
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x08\x0b-\x1f]")


@dataclass(frozen=True)
class Excerpt:
    kind: str  # code, text, image, printed or error
    content: str
    plain: str | None = None  # where `content` is no plain text


@lru_cache(maxsize=512)
def of_question(notebook: SheetNotebook, task: SheetTask, folder: Path, for_marker: bool = False) -> Markup:
    parts = notebook.question(task, for_marker=for_marker)
    texts = (markup.sheet_text(text, Pictures(cell.attachments, folder)) for cell, text in parts)
    return Markup().join(texts).strip()


def of_answer(cells: Sequence[Cell], folder: Path, line_in_doubt: str = "") -> Iterator[Excerpt]:
    for cell in cells:
        if cell["cell_type"] == "code":
            yield Excerpt("code", markup.code(as_typed(cell), line_in_doubt))
            yield from of_outputs(cell["outputs"])
        else:
            pictures = Pictures(cell.get("attachments", {}), folder)
            yield Excerpt("text", markup.student_text(as_typed(cell), pictures))


def of_check(outputs: Sequence[dict[str, Any]]) -> list[Excerpt]:
    """Return what a judged test said. It words its own feedback, and keeps its cases to itself."""
    said = [o for o in outputs if o["output_type"] == "display_data" and "text/markdown" in o["data"]]
    failed = any(output["output_type"] == "error" for output in outputs)
    return [*of_outputs(said)] or [Excerpt("error", "The check could not be completed.")] * failed


def of_outputs(outputs: Iterable[dict[str, Any]]) -> Iterator[Excerpt]:
    """An output's own HTML and scripts are never shown; its plain text stands in."""
    for output in outputs:
        data = output.get("data", {})
        if output["output_type"] == "error":
            yield Excerpt("error", _printed("\n".join(output["traceback"]) or output["ename"]))
        elif output["output_type"] == "stream":
            yield Excerpt("printed", _printed(output["text"]))
        elif text := "".join(data.get("text/markdown") or data.get("text/latex") or ""):
            yield Excerpt("text", markup.student_text(text), _printed(data.get("text/plain", text)))
        elif address := from_bundle(data):
            yield Excerpt("image", address, "")
        elif "text/plain" in data:
            yield Excerpt("printed", _printed(data["text/plain"]))


def _printed(text: str | list[str]) -> str:
    shown = _TERMINAL_CODE.sub("", "".join(text)).rstrip()
    return shown if len(shown) <= _MAX_PRINTED else shown[:_MAX_PRINTED] + "\n… cut here"
