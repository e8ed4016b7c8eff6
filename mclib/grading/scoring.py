"""A test cell's points, read from its outputs by nbgrader's rules."""

import re
from dataclasses import dataclass

from mclib.files.notebooks import SavedRun
from mclib.grading.sandbox.child.capture import CUT
from mclib.grading.sandbox.host.reports import Output

_NUMPY_SCALAR = re.compile(r"(?:np|numpy)\.(?:float|u?int|longdouble)\d*\('?([^']*)'?\)|array\(([^,\[]*)\)")
_FALSE = {"False", "np.False_", "array(False)"}


@dataclass(frozen=True)
class Score:
    """`remark` completes a sentence that starts with the test's name."""

    points: float
    remark: str | None = None
    doubtful: bool = False


def score_test(outputs: list[Output], points: float) -> Score:
    """An error or anything on stderr gives 0, a number as the result gives that, and the rest full marks."""
    if any(output["output_type"] == "error" for output in outputs):
        return Score(0.0)
    for output in outputs:
        if output.get("name") == "stderr":
            return Score(0.0, "raised no error but wrote to stderr, which nbgrader counts as a failure")
        if output["output_type"] == "execute_result":
            return _from_result(output["data"].get("text/plain", ""), points)
    return Score(points)


def score_saved(saved: SavedRun, points: float) -> float:
    """The points of a test as its author last ran it."""
    return (
        0.0 if saved.failed else points if saved.result is None else _from_result(saved.result, points).points
    )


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


def _from_result(text: str, points: float) -> Score:
    """Stock nbgrader takes `False` and NumPy's numbers for "not a number", and gives full marks."""
    if text in _FALSE:
        return Score(0.0, "evaluated to False, and scores 0")
    scalar = _NUMPY_SCALAR.fullmatch(text)
    try:
        value = float(scalar[1] or scalar[2] if scalar else text)
    except (TypeError, ValueError):
        return Score(points)
    if 0 <= value <= points:
        return Score(
            value, f"evaluated to {text}, and scores {value:g}" if scalar and value < points else None
        )
    if value > points and not scalar:
        return Score(points, f"evaluated to {text[:20]}, which is more than its {points:g} points", True)
    return Score(points)
