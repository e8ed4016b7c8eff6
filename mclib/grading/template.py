"""One notebook of a sheet, as the grader sees it: each cell's role, and the tasks that they form."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from .records import Task

JUDGED = "mclib-judged"
SKIPPED = "skip-execution"

Role = Literal["answer", "test", "locked", "task", "plain"]

_HEADING = re.compile(r"^#{2,6}\s+(.+?)\s*(?:\([\d.]+ (?:points?|pts?|marks?)\))?\s*$", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class SheetCell:
    """`source` has the hidden tests but no solution. `released` is what students were given."""

    index: int
    role: Role
    type: str
    source: str
    released: str
    solution: str = ""
    earlier: str | None = None  # its text in the release folder, which may be older than the source
    uid: str | None = None  # the notebook format's own id
    metadata: dict[str, Any] = field(default_factory=dict)
    attachments: dict[str, Any] = field(default_factory=dict)

    @property
    def id(self) -> str:
        return self.metadata["nbgrader"]["grade_id"] if self.role != "plain" else ""

    @property
    def points(self) -> float | None:
        settings = self.metadata.get("nbgrader", {})
        return float(settings["points"]) if settings.get("grade") or settings.get("task") else None

    @property
    def versions(self) -> tuple[str, ...]:
        return (
            (self.released,) if self.earlier in (None, self.released) else (self.released, self.earlier or "")
        )

    @property
    def fixed(self) -> bool:
        """It always comes from the source, whatever the student made of it."""
        return self.role in ("test", "locked", "task")

    @property
    def judged(self) -> bool:
        return self.fixed and self.tagged(JUDGED)

    def tagged(self, tag: str) -> bool:
        return tag in self.metadata.get("tags", ())


@dataclass(frozen=True, eq=False)
class Group:
    """A task's cells: what it asks, where it is answered, and what checks the answer."""

    statement: tuple[SheetCell, ...]
    answers: list[SheetCell]
    tests: list[SheetCell]

    @property
    def name(self) -> str:
        return (self.answers or self.tests)[0].id

    @property
    def scored(self) -> list[SheetCell]:
        return [cell for cell in self.answers + self.tests if cell.points is not None]

    @property
    def title(self) -> str:
        prose = [cell for cell in (*self.statement, *self.answers) if cell.role != "answer"]
        headings = [found for cell in prose for found in _HEADING.findall(cell.released)]
        return headings[-1] if headings else self.name


@dataclass(frozen=True, eq=False)
class Template:
    name: str
    cells: tuple[SheetCell, ...]
    metadata: dict[str, Any] = field(default_factory=dict)

    def key(self, cell: SheetCell) -> str:
        return f"{self.name}/{cell.id}"

    @cached_property
    def by_id(self) -> dict[str, SheetCell]:
        return {cell.id: cell for cell in self.cells if cell.id}

    @cached_property
    def groups(self) -> list[Group]:
        """Tests belong to the code answers since the last test. What is marked by hand stands alone."""
        groups: list[Group] = []
        coding: Group | None = None
        prose: list[SheetCell] = []
        for cell in self.cells:
            if cell.role == "test" and coding:
                coding.tests.append(cell)
            elif cell.role == "test":
                groups.append(Group(tuple(prose), [], [cell]))
            elif cell.role == "answer" and cell.points is None and coding and not coding.scored:
                coding.answers.append(cell)
            elif cell.role in ("answer", "task"):
                named = [other for other in prose if other.id == f"{cell.id}-statement"]
                groups.append(Group(tuple(named or prose), [cell], []))
                if cell.type == "code":
                    coding = groups[-1]
            else:
                prose += [cell] if cell.type == "markdown" else []
                continue
            prose = []
        return groups

    @cached_property
    def group_of(self) -> dict[SheetCell, Group]:
        return {cell: group for group in self.groups for cell in group.answers + group.tests}

    @property
    def tasks(self) -> list[Task]:
        return [
            Task(
                group.name,
                group.title,
                self.name,
                tuple(cell.id for cell in group.scored),
                sum(cell.points or 0.0 for cell in group.scored),
            )
            for group in self.groups
            if group.scored
        ]
