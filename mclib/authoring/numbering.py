"""Write what follows from a sheet's cells into its text: numbers, points, version, and the last cell."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nbformat import NotebookNode

from mclib._errors import CourseError
from mclib.authoring.blocks import blocks
from mclib.authoring.cells import VERSION_CELL, below_title, code_cell, own, points_text, text_cell
from mclib.authoring.release_steps import with_points
from mclib.authoring.task import NUMBERED, POINTS, Kind, Task, statement_cell, tasks_in
from mclib.files.labels import grade_id, points_of, role_of
from mclib.files.notebooks import fit_ids
from mclib.files.trees import digest

STANDING = "standing"
GONE = "a task not set here"  # in place of the mention of a task that was dropped

_MENTION = re.compile(r"\b(Tasks?) (\d+\b(?:(?:, | and | to )\d+\b)*|\{\w+\})(?!\.\d| of [Ss]heet)")
_TOTALS = re.compile(r"\b\d+ tasks for \d+(?:\.\d+)? points")
_SECRET = re.compile(r"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME).*?END \1", re.DOTALL)
_MARK = re.compile(r'^mark\(\s*"([^"]*)"', re.MULTILINE)


@dataclass(frozen=True)
class Section:
    """A heading, the cell that holds it, and the tasks that are answered before the next of its rank."""

    heading: str
    cell: NotebookNode
    tasks: list[Task[NotebookNode]]
    number: str  # in a heading such as `## Task 2`; otherwise empty
    points: float


def total_points(cells: Sequence[NotebookNode]) -> float:
    return round(sum(points for points in map(points_of, cells) if points is not None), 6)


def version_in(text: str) -> int:
    found = re.search(r"Version (\d+)$", text.strip())
    return int(found[1]) if found else 0


def write_points(cells: Sequence[NotebookNode]) -> list[str]:
    """Take points that were changed in a task's heading to its tests, and all others to the headings."""
    notices = []
    for section in _numbered(cells):
        if grade_id(section.cell).endswith("-statement"):
            _take_points(section, [cell for task in section.tasks for cell in task.scored])
    for test in (cell for cell in cells if role_of(cell) == "test"):
        test.source = with_points(test.source, total_points([test]))
    for section in _sections(cells):
        stated = POINTS.search(section.heading)
        is_scored = any(task.scored for task in section.tasks)
        if stated and is_scored and float(stated["points"] or 0) != section.points:
            unit = (stated["unit"] or "point").removesuffix("s") + "s" * (section.points != 1)
            heading = f"{section.heading[: stated.start()]}({section.points:g} {unit})"
            section.cell.source = section.cell.source.replace(section.heading, heading, 1)
            notices.append(f"“{section.heading.lstrip('# ')}” now says {points_text(section.points)}.")
    return notices


def write_numbers(cells: Sequence[NotebookNode], before: int) -> list[str]:
    """Number the headings `Task N` in order. The text follows, whether it says `Task 3` or `Task {name}`.

    `before` is the number of tasks at the last release. A higher number in the text means some other task.
    """
    sections, notices = _numbered(cells), []
    numbers: dict[str, int] = {}
    # A notebook that was not made by us may go on from the numbers of another.
    ours = any(grade_id(section.cell).endswith("-statement") for section in sections)
    first = 1 if ours else min((int(section.number) for section in sections), default=1)
    for number, section in enumerate(sections, first):
        numbers.setdefault(section.number, number)
        numbers |= {f"{{{task.name}}}": number for task in section.tasks}

    def mention(found: re.Match[str]) -> str:
        listed = re.findall(r"\d+|\{\w+\}", found[2])
        names = listed if found[1] == "Tasks" else listed[:1]
        if gone := [name for name in names if name not in numbers]:
            if gone[0].startswith("{"):
                raise CourseError(f"The text mentions {found[0]}, but no task has that name.")
            if not first <= int(gone[0]) < first + before:
                return found[0]
            notices.append(f"The text mentioned {found[0]}, which is gone. Search for “{GONE}”.")
            return GONE
        return re.sub(r"\{\w+\}|\d+", lambda name: str(numbers[name[0]]), found[0], count=len(names))

    headings = {(id(each.cell), each.heading): str(number) for number, each in enumerate(sections, first)}
    totals = f"{len(sections)} tasks for {total_points(cells):g} points"
    for cell in filter(_is_prose, cells if sections else ()):
        lines = []
        for line in cell.source.split("\n"):
            own_number = headings.pop((id(cell), line), None)
            line = re.sub(r"\d+", own_number, line, count=1) if own_number else _MENTION.sub(mention, line)
            lines.append(_TOTALS.sub(totals, line))
        cell.source = "\n".join(lines)
    return notices


def write_standing(cells: list[NotebookNode], tasks: Sequence[Task[NotebookNode]]) -> None:
    """Write the last cell, which lists the tasks whose tests call `mark`, and our written ones."""
    cells[:] = [cell for cell in cells if grade_id(cell) != STANDING]
    rows = []
    for task in tasks:
        tests = [cell for cell in task.tests if _MARK.search(cell.source)]
        for test in tests:
            test.source = test.source.replace(f'"{_MARK.findall(test.source)[0]}"', f'"{grade_id(test)}"', 1)
        is_written = task.kind is Kind.WRITTEN and statement_cell(task)
        if scored := task.scored if is_written else tests:
            row = [task.heading or task.name, task.name, {grade_id(cell): points_of(cell) for cell in scored}]
            rows.append(f"    ({json.dumps(row, ensure_ascii=False)[1:-1]}),")
    if rows:
        head = "# Run this cell to see where you stand.\nfrom mclib.tasks import standing\n\nstanding("
        cells.append(code_cell(STANDING, "\n".join([head, *rows, ")"])))
        cells[-1].metadata["jupyter"] = {"source_hidden": True}


def stamp(notebooks: Sequence[NotebookNode], instructor: str = "", due: str = "", files: str = "") -> int:
    """Write the line below each title, and return the version: one more whenever students' copies change.

    `files` is a digest of whatever else they get.
    """
    old = [cell for notebook in notebooks for cell in notebook.cells if grade_id(cell) == VERSION_CELL]
    version = max((version_in(cell.source) for cell in old), default=0)
    shown = [[_handed_out(c) for c in each.cells if grade_id(c) != VERSION_CELL] for each in notebooks]
    content = digest(files, shown)
    if not version or any(own(cell).get("of") != content for cell in old):
        version += 1
    instructor = re.sub(r"[\\`*_\[\]<>$&]", lambda sign: f"&#{ord(sign[0])};", instructor)
    for notebook in notebooks:
        cells = notebook.cells
        tasks = len(_numbered(cells))
        parts = [
            f"{tasks} tasks for " * (tasks > 1) + points_text(total_points(cells)),
            instructor and f"Set by {instructor}",
            due and f"Due {due}",
            f"Version {version}",
        ]
        line = text_cell(VERSION_CELL, " · ".join(filter(None, parts)))
        own(line)["of"] = content
        ids = [*map(grade_id, cells)]
        place = ids.index(VERSION_CELL) if VERSION_CELL in ids else below_title(cells)
        cells[place : place + (VERSION_CELL in ids)] = [line]
        fit_ids(notebook)
    return version


def _handed_out(cell: NotebookNode) -> tuple[str, float, str | None]:
    """Return what students get of a cell: its text, its points and its start."""
    is_all_solution = role_of(cell) == "answer" and not _SECRET.search(cell.source)
    text = "" if is_all_solution else _SECRET.sub("", cell.source)
    return text, total_points([cell]), cell.metadata.get("mclib", {}).get("start")


def _take_points(section: Section, tests: list[NotebookNode]) -> None:
    name = grade_id(section.cell)
    if not tests:
        advice = "To drop a task, delete all its cells."
        raise CourseError(f"The statement `{name}` has no test below it. {advice}")
    stated, before = POINTS.search(section.heading), own(section.cell).get("points")
    wanted = float(stated["points"] or 0) if stated else section.points
    if before is not None and wanted not in (before, section.points):
        if section.points != before:
            both = f"was changed to {points_text(wanted)}, and its tests to {section.points:g}"
            raise CourseError(f"The heading of `{name}` {both}. Make the two agree.")
        *some, last = tests
        for test in some:
            share = total_points([test]) / before if before else 1 / len(tests)
            test.metadata.nbgrader.points = round(wanted * share, 2)
        last.metadata.nbgrader.points = round(wanted - total_points(some), 6)
    own(section.cell)["points"] = total_points(tests)


def _is_prose(cell: NotebookNode) -> bool:
    return cell.cell_type == "markdown" and role_of(cell) != "answer"


def _numbered(cells: Sequence[NotebookNode]) -> list[Section]:
    return [section for section in _sections(cells) if section.number]


def _sections(cells: Sequence[NotebookNode]) -> Iterator[Section]:
    texts = {place: cell.source for place, cell in enumerate(cells) if _is_prose(cell)}
    headings = [(place, block) for place, text in texts.items() for block in blocks(text) if block.level]
    tasks = [(task, {*map(grade_id, task.answers or task.tests)}) for task in tasks_in(cells)]
    for number, (place, block) in enumerate(headings):
        ends = (end for end, other in headings[number + 1 :] if other.level <= block.level)
        inside = {*map(grade_id, cells[place : next(ends, len(cells))])}
        answered = [task for task, ids in tasks if ids <= inside]
        numbered = NUMBERED.match(block.source.lstrip("# "))
        points = round(sum(task.total for task in answered), 6)
        yield Section(block.source, cells[place], answered, numbered["number"] if numbered else "", points)
