"""Tell the secret lines of a source cell from the public ones, and refuse a cell where that is in doubt."""

import ast
import contextlib
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nbformat import NotebookNode
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, ClearSolutions
from rapidfuzz.distance import OSA
from traitlets.config import Config

from mclib._errors import CourseError
from mclib.authoring.blocks import LIKE_AN_IDEA, blocks, holds_a_task, is_like_notation
from mclib.authoring.task import POINTS
from mclib.files.labels import grade_id, points_of, role_of

SOLUTION, HIDDEN_TEST, MARK_SCHEME = "solution", "hidden test", "mark scheme"
PUBLIC = "mclib-public"  # the tag of a cell that only looks like a secret, or shows one on purpose

_PAIRS = {  # each secret's step in nbgrader, its word in the settings, and the roles that may hold it
    SOLUTION: (ClearSolutions, "solution", ("answer",)),
    HIDDEN_TEST: (ClearHiddenTests, "test", ("test", "answer")),
    MARK_SCHEME: (ClearMarkScheme, "mark_scheme", ("task",)),
}
_VERBS = ("begin", "start", "end", "stop")
_NOUNS = ("solution", "hidden", "hiddentest", "hiddentests", "markscheme")
_SPELLINGS = [order for verb in _VERBS for noun in _NOUNS for order in (verb + noun, noun + verb)]
_SECRET_WORDS = {"hidden", "secret", "private", "rubric", "scheme", "marking"}
_NOT_A_TASK = (
    "looks like a part of a task, but was not read as one. A task stands in a Markdown cell of its own. "
    "Each of its blocks starts at the left margin with three backticks, a language and a word in small "
    "letters, as in ```python solution. Then `mclib release` turns it into cells."
)
_NO_ANSWER = (
    "promises points, but nothing below it can earn them. Add the task's answer, such as a block "
    f"```text written my_answer with a model answer. If the work is done elsewhere, tag the cell `{PUBLIC}`."
)


class Line(NamedTuple):
    what: str  # the secret that it is a part of, such as SOLUTION; empty if students see it
    text: str
    number: int = 0


class _Misplaced(Exception):
    """The number of a line in its cell, and the end of a sentence that begins with that line."""


class MarkerPair(NamedTuple):
    """One of nbgrader's pairs of markers, as the course has set it."""

    what: str
    begin: str
    end: str
    roles: tuple[str, ...]  # of the cells that may hold it; empty if any may


def markers_of(config: Config) -> Iterator[MarkerPair]:
    for what, (kind, word, roles) in _PAIRS.items():
        step = kind(config=config)
        begin, end = (getattr(step, f"{side}_{word}_delimeter") for side in ("begin", "end"))
        yield MarkerPair(what, begin, end, roles if step.enforce_metadata else ())


def is_like_a_marker(line: str) -> bool:
    """Whether a line, or the comment that ends it, is one of nbgrader's markers but for a slip."""
    text = re.sub(r"\(.*\)", "", line[-200:].strip("# \t\r").rpartition("#")[2])
    words = [word for word in re.findall(r"[^\W_]+", text.lower()) if word not in ("of", "the", "here")]
    is_loud = text.isupper()
    is_set_off = line.lstrip().startswith(("#", "=", "<", "%", "\\", "**")) or "##" in line
    # After code, `# start solution` may be a remark on that code. `# begin hidden tests` is not.
    is_secret_remark = "#" in line and not _SECRET_WORDS.isdisjoint(words)
    if not (is_loud or is_set_off or is_secret_remark) or not 0 < len(words) <= 4:
        return False
    has_a_verb = any(word.removesuffix("s") in _VERBS for word in (words[0], words[-1]))
    if has_a_verb and (not _SECRET_WORDS.isdisjoint(words) or (is_loud and words[1:] == ["tests"])):
        return True
    # In capitals it is hardly anything else. In small letters it may be prose, such as `and solution`.
    letters = "".join(words)
    near = [known for known in _SPELLINGS if letters.isalpha() and (is_loud or known[0] == letters[0])]
    return any(OSA.distance(letters, known) <= (2 if is_loud else 1) for known in near)


def is_public(cell: NotebookNode) -> bool:
    return PUBLIC in cell.metadata.get("tags", ())


def place_of(name: str, cell: NotebookNode) -> str:
    """Name a cell of the notebook `name` for its author."""
    which = f"`{grade_id(cell)}`" if grade_id(cell) else f"that starts “{' '.join(cell.source.split())[:40]}”"
    return f"{name}, in the cell {which}"


def marked_cells(name: str, cells: Sequence[NotebookNode], markers: list[MarkerPair]) -> Iterator[list[Line]]:
    """Yield the lines of each source cell. Raises CourseError at a line that would fail to hide a secret."""
    is_foreign = any(map(points_of, cells)) and not any(grade_id(c).endswith("-statement") for c in cells)
    for position, cell in enumerate(cells):
        if holds_a_task(cell):
            yield []  # a new task, which no step hands out before a release has read it
            continue
        try:
            lines = [*_marked_lines(cell, markers)]
            if not is_public(cell):
                _refuse_near_misses(cell, [line for line in lines if not line.what], markers)
                _refuse_unanswerable(cell, cells[position + 1 :], is_foreign)
        except _Misplaced as fault:
            number, why = fault.args
            line = cell.source.split("\n")[number - 1].strip()[-60:]
            raise CourseError(f"{place_of(name, cell)}, line {number}: “{line}” {why}") from None
        yield lines


def _marked_lines(cell: NotebookNode, markers: list[MarkerPair]) -> Iterator[Line]:
    role, opened = role_of(cell), dict[MarkerPair, int]()  # with the number of its line
    if role != "plain" and (cell.cell_type == "raw" or (role == "test" and cell.cell_type != "code")):
        raise _Misplaced(1, f"is in a {cell.cell_type} cell, which nbgrader cannot use for this purpose.")
    is_all_solution = role == "answer" and markers[0].begin not in cell.source
    for number, line in enumerate(cell.source.split("\n"), 1):
        marker = next((each for each in markers if each.begin in line or each.end in line), None)
        if marker is None:
            if is_like_a_marker(line) and not is_public(cell):
                raise _Misplaced(number, _not_a_marker(markers))
            yield Line(next((each.what for each in opened), SOLUTION * is_all_solution), line, number)
        elif marker.begin in line and marker in opened:
            raise _Misplaced(number, f"comes before the {marker.end} that belongs to line {opened[marker]}.")
        elif marker.begin in line:
            if marker.roles and role not in marker.roles:
                raise _Misplaced(number, f"needs a cell of nbgrader's type “{marker.roles[0]}”.")
            opened[marker] = number
        elif marker not in opened:
            raise _Misplaced(number, f"has no {marker.begin} above it, so nothing would be hidden.")
        elif opened.pop(marker) == number - 1 and points_of(cell) is None:
            raise _Misplaced(number, "ends an empty solution. Put it below the last line of the solution.")
    for marker, number in opened.items():
        raise _Misplaced(number, f"has no {marker.end} below it.")


def _not_a_marker(markers: list[MarkerPair]) -> str:
    exact = "; ".join(f"{each.begin} and {each.end}" for each in markers)
    return f"looks like a marker, but would hide nothing. The markers are {exact}."


def _refuse_near_misses(cell: NotebookNode, shown: list[Line], markers: list[MarkerPair]) -> None:
    """Refuse a line that students would see, if it was probably meant to be secret or to hide something."""
    for line, below in zip(shown, [*shown[1:], Line("", "")], strict=False):
        announces_hidden = re.fullmatch(r"(?i)[#\s]+hidden( tests?)?\W*", line.text)
        code_follows = below.number == line.number + 1 and below.text.partition("#")[0].strip()
        if role_of(cell) == "test" and announces_hidden and code_follows:
            raise _Misplaced(line.number, _not_a_marker(markers))
        if is_like_notation(line.text):
            raise _Misplaced(line.number, _NOT_A_TASK)
        if grade_id(cell).endswith("-statement") and LIKE_AN_IDEA.match(line.text):
            raise _Misplaced(line.number, "would be shown to students.")
    if role_of(cell) == "test" and (place := _first_hidden_case("\n".join(line.text for line in shown))):
        raise _Misplaced(shown[place - 1].number, f"has a hidden case, but no {markers[1].begin} above it.")


def _first_hidden_case(code: str) -> int | None:
    """Return the line of the first hidden case that a test gives to mclib's `check` or `mark`."""
    with contextlib.suppress(SyntaxError):
        for node in ast.walk(ast.parse(code)) if "mclib.tasks" in code else ():
            match node:
                case ast.Call(ast.Name("check" | "mark" as called), arguments):
                    if hidden := arguments[1 if called == "check" else 2 :]:
                        return hidden[0].lineno
    return None


def _refuse_unanswerable(cell: NotebookNode, following: Sequence[NotebookNode], is_foreign: bool) -> None:
    """Refuse a heading with points that no answer follows: a task whose blocks are missing, or lack a word.

    A notebook that was made by hand may give points for work on paper, so there only code is suspect.
    """
    parts = blocks(cell.source) if role_of(cell) == "plain" else ()
    heading = next((block for block in reversed(parts) if block.level and POINTS.search(block.source)), None)
    if heading is None or heading.source.rstrip().endswith(("(optional)", "(0 points)")):
        return
    for other in following:
        start = blocks(other.source)[:1] if other.cell_type == "markdown" else ()
        if any(0 < block.level <= heading.level for block in start):
            break
        if role_of(other) not in ("plain", "locked") or holds_a_task(other):
            return
    if fences := [block for block in parts if block.info is not None and block.line > heading.line]:
        raise _Misplaced(fences[0].line, _NOT_A_TASK)
    if not is_foreign and cell.cell_type != "code":
        raise _Misplaced(heading.line, _NO_ANSWER)
