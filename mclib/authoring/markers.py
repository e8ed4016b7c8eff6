"""Find the markers that keep a part of a cell from students, and those that were meant to and would not."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from nbformat import NotebookNode
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, ClearSolutions
from rapidfuzz.distance import OSA
from traitlets.config import Config

from mclib._errors import CourseError
from mclib.authoring.blocks import Role, blocks, holds_a_task
from mclib.authoring.task import POINTS
from mclib.files.labels import grade_id, role_of

SOLUTION, HIDDEN_TEST, MARK_SCHEME = "solution", "hidden test", "mark scheme"

_LIKE_A_MARKER = [
    order
    for verb in ("begin", "start", "end", "stop")
    for noun in ("solution", "hidden", "hiddentest", "hiddentests", "markscheme", "markingscheme")
    for order in (verb + noun, noun + verb)
]
# Also a fence with too few signs or the wrong ones, or inside a list or a quotation.
_LIKE_A_FENCE = re.compile(
    r"[\s>*+#-]*(?:(?P<ticks>[`´]{2,}|~{3,})|['‘’\"]{3}|`)\s*(?P<words>[\w{][\w{}., :=-]*)"
)
_LIKE_A_CASE = re.compile(r"\s*(?:(?:case|hidden)\(.*\bexpect=|def draw\(r\):)")
SECRET_ROLES = [role.value for role in Role if not role.is_public]
_NOT_A_TASK = (
    "looks like a part of a task, but was not read as one. A task stands in a Markdown cell of its own. "
    "Each of its blocks starts at the left margin with three backticks, a language and a word in small "
    "letters, as in ```python solution. Then `mclib release` turns it into cells."
)


class Line(NamedTuple):
    what: str  # the secret that it is a part of, such as SOLUTION; empty if students see it
    text: str


class _Misplaced(Exception):
    """The number of a line in its cell, and the end of a sentence that begins with that line."""


@dataclass(frozen=True)
class Marker:
    """One of nbgrader's pairs of markers, as the course has set it."""

    what: str
    begin: str
    end: str

    def stands_in(self, line: str) -> bool:
        return self.begin in line or self.end in line


def markers_of(config: Config) -> list[Marker]:
    solutions, tests = ClearSolutions(config=config), ClearHiddenTests(config=config)
    schemes = ClearMarkScheme(config=config)
    return [
        Marker(SOLUTION, solutions.begin_solution_delimeter, solutions.end_solution_delimeter),
        Marker(HIDDEN_TEST, tests.begin_test_delimeter, tests.end_test_delimeter),
        Marker(MARK_SCHEME, schemes.begin_mark_scheme_delimeter, schemes.end_mark_scheme_delimeter),
    ]


def place_of(name: str, cell: NotebookNode) -> str:
    """Name a cell of the notebook `name` for its author."""
    start = cell.source.strip().partition("\n")[0][:40]
    return (
        f"{name}, in the cell `{grade_id(cell)}`"
        if grade_id(cell)
        else f"{name}, in the cell that starts “{start}”"
    )


def marked_cells(name: str, cells: Sequence[NotebookNode], markers: list[Marker]) -> Iterator[list[Line]]:
    """Yield the lines of each source cell. Raises CourseError at a line that would fail to hide a secret."""
    for position, cell in enumerate(cells):
        is_new_task = cell.cell_type != "code" and holds_a_task(cell.source)  # only a release reads it
        try:
            lines = [] if is_new_task else [*_marked_lines(cell, markers)]
            if lines:
                _refuse_unanswerable(cell, cells[position + 1 : position + 2])
        except _Misplaced as fault:
            number, why = fault.args
            line = cell.source.split("\n")[number - 1].strip()[:60]
            raise CourseError(f"{place_of(name, cell)}, line {number}: “{line}” {why}") from None
        yield lines


def is_like_a_marker(line: str) -> bool:
    """Whether a line, or the comment that ends it, is a marker but for a slip."""
    words = re.findall(r"[^\W_]+", re.sub(r"\(.*\)", "", line[-200:].strip("# \t\r").rpartition("#")[2]))
    letters = "".join(word for word in words if word.lower() not in ("of", "the"))
    # In capitals it is hardly anything else. In small letters it may be prose, such as `and solution`.
    is_loud = letters.isupper()
    if not letters.isalpha() or not (is_loud or line.lstrip().startswith(("=", "<", "%")) or "#" in line):
        return False
    near = [known for known in _LIKE_A_MARKER if is_loud or known[0] == letters[0].lower()]
    return any(OSA.distance(letters.lower(), known) <= (2 if is_loud else 1) for known in near)


def is_like_notation(line: str) -> bool:
    """Whether a line lists a case, or opens a block such as `python solution`, exactly or but for a slip."""
    if not (fence := _LIKE_A_FENCE.fullmatch(line.rstrip())):
        return bool(_LIKE_A_CASE.match(line))
    words = re.findall(r"[^\W_]+", fence["words"].lower())
    if not (fence["ticks"] or words[:1] in (["python"], ["text"])):
        return False  # a docstring
    return any(OSA.distance(word, role) <= len(role) // 4 for word in words for role in SECRET_ROLES)


def _marked_lines(cell: NotebookNode, markers: list[Marker]) -> Iterator[Line]:
    opened: dict[Marker, int] = {}  # with the number of its line
    is_all_solution = role_of(cell) == "answer" and markers[0].begin not in cell.source
    for number, line in enumerate(cell.source.split("\n"), 1):
        marker = next((each for each in markers if each.stands_in(line)), None)
        if marker is None and is_like_a_marker(line):
            exact = "; ".join(f"{each.begin} and {each.end}" for each in markers)
            raise _Misplaced(number, f"looks like a marker, but would hide nothing. The markers are {exact}.")
        if marker is None:
            what = next((each.what for each in opened), SOLUTION if is_all_solution else "")
            if not what and is_like_notation(line):
                raise _Misplaced(number, _NOT_A_TASK)
            yield Line(what, line)
        elif marker.begin in line and marker not in opened:
            opened[marker] = number
        elif marker.begin in line:
            raise _Misplaced(number, f"comes before the {marker.end} that belongs to line {opened[marker]}.")
        elif not opened.pop(marker, None):
            raise _Misplaced(number, f"has no {marker.begin} above it, so nothing would be hidden.")
    for marker, number in opened.items():
        raise _Misplaced(number, f"has no {marker.end} below it.")


def _refuse_unanswerable(cell: NotebookNode, following: Sequence[NotebookNode]) -> None:
    """Refuse a heading with points and code that no answer follows: a task whose blocks lack their words."""
    heading, *body = blocks(cell.source) or [None]
    stated = heading and heading.level and POINTS.search(heading.source)
    fences = [block for block in body if block and block.info is not None]
    if heading and stated and stated["points"] and fences and role_of(cell) == "plain":
        starts = [block for other in following for block in blocks(other.source)[:1]]
        if all(0 < block.level <= heading.level for block in starts):
            raise _Misplaced(fences[0].line, _NOT_A_TASK)
