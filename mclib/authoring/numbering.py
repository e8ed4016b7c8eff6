"""Write what follows from a sheet's cells into its text: numbers, points, totals, and the last cell."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution, is_task

from mclib._errors import CourseError
from mclib.authoring.cells import code_cell, grade_id, own, points_text
from mclib.authoring.notation import blocks
from mclib.authoring.release_steps import with_points

STANDING = "standing"

_POINTS = re.compile(r"\((?:(?P<points>\d+(?:\.\d+)?) (?P<unit>points?|pts?|marks?)|optional)\)\s*$")
_NUMBERED = re.compile(r"#+ +Task (\d+)(?=:|\. |$| \(\d)")
_MENTION = re.compile(r"\b(Tasks?) (\d+\b(?:(?:, | and | to )\d+\b)*|\{\w+\})(?!\.\d| of [Ss]heet)")
_TOTALS = re.compile(r"\b\d+ tasks for \d+(?:\.\d+)? points")
_MARK = re.compile(r'^mark\(\s*"([^"]*)"', re.MULTILINE)


@dataclass(frozen=True)
class Section:
    """A heading, the cell that holds it, and the cells down to the next heading of its rank."""

    heading: str
    cell: NotebookNode
    cells: Sequence[NotebookNode]

    @property
    def graded(self) -> list[NotebookNode]:
        return [cell for cell in self.cells if is_grade(cell) or is_task(cell)]

    @property
    def points(self) -> float:
        return total_points(self.cells)

    @property
    def answer(self) -> str:
        return next((grade_id(cell) for cell in self.cells if is_solution(cell)), "")


def total_points(cells: Sequence[NotebookNode]) -> float:
    return round(sum(float(c.metadata.nbgrader.points) for c in cells if is_grade(c) or is_task(c)), 6)


def task_sections(cells: Sequence[NotebookNode]) -> list[Section]:
    return [section for section in _sections(cells) if _NUMBERED.match(section.heading)]


def write_points(cells: Sequence[NotebookNode]) -> list[str]:
    """Points changed in a task's heading go to its tests. Otherwise the tests' points go to the headings."""
    notices = []
    for section in task_sections(cells):
        if grade_id(section.cell).endswith("-statement"):
            _take_points(section)
    for test in filter(is_grade, cells):
        test.source = with_points(test.source, total_points([test]))
    for section in _sections(cells):
        stated = _POINTS.search(section.heading)
        if stated and section.graded and float(stated["points"] or 0) != section.points:
            unit = (stated["unit"] or "point").removesuffix("s") + "s" * (section.points != 1)
            heading = f"{section.heading[: stated.start()]}({section.points:g} {unit})"
            section.cell.source = section.cell.source.replace(section.heading, heading, 1)
            notices.append(f"“{section.heading.lstrip('# ')}” now says {points_text(section.points)}.")
    return notices


def write_numbers(cells: Sequence[NotebookNode], before: int) -> list[str]:
    """Number the headings `Task N` in order. The text follows, whether it says `Task 3` or `Task {name}`.

    `before` is the number of tasks at the last release. A higher number in the text means some other task.
    """
    sections, notices = task_sections(cells), []
    numbers: dict[str, int] = {}
    # A notebook that was not made by us may go on from the numbers of another.
    ours = not sections or any(grade_id(section.cell).endswith("-statement") for section in sections)
    first = 1 if ours else min(int(_NUMBERED.findall(section.heading)[0]) for section in sections)
    for number, section in enumerate(sections, first):
        numbers.setdefault(_NUMBERED.findall(section.heading)[0], number)
        numbers[f"{{{section.answer}}}"] = number

    def mention(found: re.Match[str]) -> str:
        names = (
            re.findall(r"\d+|\{\w+\}", found[2]) if found[1] == "Tasks" else [re.split(r"[, ]", found[2])[0]]
        )
        if gone := [name for name in names if name not in numbers]:
            if gone[0].startswith("{"):
                raise CourseError(f"The text mentions {found[0]}, but no task has that name.")
            if not first <= int(gone[0]) < first + before:
                return found[0]
            notices.append(f"The text mentioned {found[0]}, which is gone. Search for “a task not set here”.")
            return "a task not set here"
        return re.sub(r"\{\w+\}|\d+", lambda name: str(numbers[name[0]]), found[0], count=len(names))

    headings = {
        (id(section.cell), section.heading): str(number) for number, section in enumerate(sections, first)
    }
    totals = f"{len(sections)} tasks for {total_points(cells):g} points"
    for cell in filter(_is_prose, cells if sections else ()):
        lines = []
        for line in cell.source.split("\n"):
            own_number = headings.pop((id(cell), line), None)
            line = re.sub(r"\d+", own_number, line, count=1) if own_number else _MENTION.sub(mention, line)
            lines.append(_TOTALS.sub(totals, line))
        cell.source = "\n".join(lines)
    return notices


def write_standing(cells: list[NotebookNode]) -> None:
    """The last cell lists the tasks whose tests call `mark`."""
    cells[:] = [cell for cell in cells if grade_id(cell) != STANDING]
    rows = []
    for section in task_sections(cells):
        tests = [cell for cell in section.graded if _MARK.search(cell.source)]
        for test in tests:
            test.source = test.source.replace(f'"{_MARK.findall(test.source)[0]}"', f'"{grade_id(test)}"', 1)
        if tests:
            title = _POINTS.sub("", section.heading).lstrip("# ").strip()
            points = {grade_id(test): total_points([test]) for test in tests}
            rows.append(f"    ({json.dumps([title, section.answer, points], ensure_ascii=False)[1:-1]}),")
    if rows:
        lines = [
            "# Run this cell to see where you stand.",
            "from mclib.tasks import standing",
            "",
            "standing(",
        ]
        cells.append(code_cell(STANDING, "\n".join([*lines, *rows, ")"])))
        cells[-1].metadata["jupyter"] = {"source_hidden": True}


def _take_points(section: Section) -> None:
    name = grade_id(section.cell)
    if not section.graded:
        raise CourseError(
            f"The statement `{name}` has no test below it. To drop a task, delete all its cells."
        )
    stated, before = _POINTS.search(section.heading), own(section.cell).get("points")
    wanted = float(stated["points"] or 0) if stated else None
    if wanted is not None and before is not None and wanted not in (before, section.points):
        if section.points != before:
            raise CourseError(
                f"The heading of `{name}` was changed to {points_text(wanted)}, and its tests to "
                f"{section.points:g}. Make the two agree."
            )
        *some, last = section.graded
        for test in some:
            share = total_points([test]) / before if before else 1 / len(section.graded)
            test.metadata.nbgrader.points = round(wanted * share, 2)
        last.metadata.nbgrader.points = round(wanted - total_points(some), 6)
    own(section.cell)["points"] = section.points


def _is_prose(cell: NotebookNode) -> bool:
    return cell.cell_type == "markdown" and not is_solution(cell)


def _sections(cells: Sequence[NotebookNode]) -> Iterator[Section]:
    headings = [
        (place, block)
        for place, cell in enumerate(cells)
        if _is_prose(cell)
        for block in blocks(cell.source)
        if block.level
    ]
    for number, (place, block) in enumerate(headings):
        ends = (end for end, other in headings[number + 1 :] if other.level <= block.level)
        yield Section(block.source, cells[place], cells[place : next(ends, len(cells))])
