"""Tidy a cell's outputs as the course's settings ask, and score those that a student's notebook saved."""

import re

from mclib._scoring import score_result
from mclib.files.notebooks import SavedRun
from mclib.grading.sandbox.child.capture import CUT
from mclib.grading.sandbox.host.reports import Output


def score_saved(saved: SavedRun, points: float) -> float:
    """Return the points of a test as its author last ran it."""
    return 0.0 if saved.failed else score_result(saved.result or "", points).points


def tidy_outputs(outputs: list[Output], ignored: re.Pattern[str] | None) -> list[Output]:
    return [o for o in outputs if not (ignored and o.get("name") == "stderr" and ignored.search(o["text"]))]


def limit_lines(outputs: list[Output], max_lines: int) -> bool:
    """Cut the printed text as `LimitOutput.max_lines` asks, and say whether there was any to cut."""
    room, cut = max_lines, False
    for output in outputs if max_lines >= 0 else ():
        if output["output_type"] == "stream":
            lines = output["text"].splitlines(keepends=True)
            if len(lines) > room:
                output["text"], cut = "".join(lines[:room]) + ("" if cut else CUT), True
            room = max(0, room - len(lines))
    return cut
