"""Bring the packed lines of a notebook's test cells up to date with the solutions and notes beside them."""

import contextlib
import io
import os
import re
from collections.abc import Sequence
from unittest.mock import patch

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution

from mclib._errors import CourseError
from mclib.authoring import cases
from mclib.authoring.cells import NOTES, PACKED, grade_id, own, test_id
from mclib.authoring.notation import Role, contents, read_options, without_markers
from mclib.files.trees import digest
from mclib.tasks import ProofTask
from mclib.tasks._packing import FORMAT, pack, tools_of
from mclib.tasks._question import Question

Stored = dict[str, list[tuple[str, str]]]  # the packed checks of a code task, by the digest of their source
_TEST = re.compile(r"-test(-\d+)?$")


def update_checks(cells: Sequence[NotebookNode], stored: Stored) -> list[str]:
    """Returns notices. Cases are made anew only if their source has changed and is not in `stored`."""
    by_id = {grade_id(cell): cell for cell in cells}
    graded, notices = [(grade_id(cell), cell) for cell in cells if is_grade(cell)], []
    for place, answer in enumerate(cells):
        name = grade_id(answer)
        tests = [cell for id, cell in graded if _TEST.sub("", id) == name != id]
        if not (is_solution(answer) and tests and PACKED.search(tests[0].source)):
            continue
        statement = by_id.get(f"{name}-statement")
        notes = "\n".join(NOTES.findall(tests[0].source))
        problem = contents(statement.source, Role.PROBLEM) if statement else []
        start = contents(notes, Role.START)
        try:
            if options := contents(notes, Role.OPTIONS):
                right, reasons = read_options(options[0])
                _fill(tests[0], pack(Question(name, right, {k: why for k, (_, why) in reasons.items()})))
                start = [f'{name} = "?"  # the letter of your choice']
            elif problem:
                _fill(tests[0], pack(ProofTask(name, problem[0])))
                start = [f'{name} = r"""\n{text}\n"""' for text in start]
            elif contents(notes, Role.CASES):
                found = _update_code(answer, tests, statement, notes, cells[:place], stored)
                notices += [f"In `{name}`, {notice}." for notice in found]
        except (cases.Fault, ValueError) as error:
            test = test_id(name, getattr(error, "test", 0))
            raise CourseError(f"The test `{test}` cannot be made: {error}") from error
        if start:
            own(answer)["start"] = start[0]
        else:
            answer.metadata.get("mclib", {}).pop("start", None)
    return notices


def scope_after(cells: Sequence[NotebookNode]) -> cases.Scope:
    """What a solution finds defined. A cell that needs a notebook around it is passed over."""
    scope: cases.Scope = {"__name__": "__main__"}
    with contextlib.redirect_stdout(io.StringIO()), patch.dict(os.environ, MPLBACKEND="agg"):
        for cell in filter(_defines, cells):
            with contextlib.suppress(Exception):
                exec(re.sub(r"(?m)^[%!].*", "", cell.source), scope)
    return scope


def _defines(cell: NotebookNode) -> bool:
    name = grade_id(cell)
    return cell.cell_type == "code" and not (is_grade(cell) or name == "install" or name.endswith("-try"))


def _update_code(
    answer: NotebookNode,
    tests: list[NotebookNode],
    statement: NotebookNode | None,
    notes: str,
    above: Sequence[NotebookNode],
    stored: Stored,
) -> list[str]:
    solution = without_markers(answer.source)
    # Of the cells above, those count that define a name which this task mentions.
    words = set(re.findall(r"\w+", solution + notes))
    used = [
        cell.source
        for cell in filter(_defines, above)
        if words.intersection(re.findall(r"(?m)^(?:def |class )?(\w+)(?:\(| =|,|:)", cell.source))
    ]
    key = digest(FORMAT, solution, notes, used)
    if own(tests[0]).get("made_from") == key:
        return []
    notices: list[str] = []
    if key not in stored:
        built = cases.build(grade_id(answer), solution, notes, scope_after(above))
        stored[key], notices = built.packed, built.notices
    if len(stored[key]) != len(tests):
        raise cases.Fault(
            f"its notes have {len(stored[key])} block(s) of cases for {len(tests)} test cell(s)"
        )
    for test, packed in zip(tests, stored[key], strict=True):
        _fill(test, *packed)
    own(tests[0])["made_from"] = key
    if statement is not None:
        statement.source = _with_tools(statement.source, *tools_of(stored[key][0][0]))
    return notices


def _fill(test: NotebookNode, *packed: str) -> None:
    """Whatever else the cell holds is the author's."""
    texts = iter(packed)
    test.source = PACKED.sub(lambda old: f'unpack("{next(texts, old[1])}")', test.source)


def _with_tools(statement: str, forbidden: Sequence[str], allowed: Sequence[str]) -> str:
    """The line on tools goes above the hints."""

    def listed(entries: Sequence[str]) -> str:
        *some, last = [f"`{e.removeprefix('mclib.')}`" for e in entries if e.startswith("mclib.")] or [""]
        return f"{', '.join(some)} and {last}" if some else last

    if "mclib" in forbidden:
        tools = f"from `mclib`, only {listed(allowed)}" if allowed else "nothing from `mclib`"
    else:
        tools = listed(forbidden) and f"from `mclib`, anything but {listed(forbidden)}"
    text, details, hints = re.sub(r"\n\n\*\*Tools:\*\* .*`mclib`.*", "", statement).partition("\n\n<details>")
    return text + f"\n\n**Tools:** {tools}." * bool(tools) + details + hints
