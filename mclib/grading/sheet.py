"""A sheet as the grader sees it: its notebooks, each cell's role, and the tasks that the cells form."""

import ast
import warnings
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import Any, Literal

from mclib.authoring.notation import last_heading
from mclib.classroom.inputs import JUDGED
from mclib.classroom.records import TaskOutline
from mclib.files.trees import Files

SKIPPED = "skip-execution"

Role = Literal["answer", "test", "locked", "task", "plain"]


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

    @cached_property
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
        return self.fixed and JUDGED in self.tags

    @property
    def tags(self) -> tuple[str, ...]:
        return tuple(self.metadata.get("tags", ()))

    @property
    def runs(self) -> bool:
        return SKIPPED not in self.tags

    @cached_property
    def visible_lines(self) -> int:
        """Where the last statement above the hidden part ends. Later ones may use that part's values."""
        source = self.source.lstrip("\n")
        pairs = zip(source.split("\n"), self.released.lstrip("\n").split("\n"), strict=False)
        shown = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        try:
            with warnings.catch_warnings(action="ignore"):
                ends = [statement.end_lineno or 0 for statement in ast.parse(source).body]
        except SyntaxError:
            return 0
        return max((end for end in ends if end <= shown), default=0)


@dataclass(frozen=True, eq=False)
class SheetTask:
    """A task's cells: what it asks, where it is answered, and what checks the answer."""

    statement: tuple[SheetCell, ...]
    answers: list[SheetCell]
    tests: list[SheetCell]

    @property
    def cells(self) -> list[SheetCell]:
        return self.answers + self.tests

    @property
    def name(self) -> str:
        return self.cells[0].id

    @property
    def scored(self) -> list[SheetCell]:
        return [cell for cell in self.cells if cell.points is not None]

    @property
    def title(self) -> str:
        prose = [cell for cell in (*self.statement, *self.answers) if cell.role != "answer"]
        heading = last_heading("\n".join(cell.released for cell in prose))
        return heading.title if heading else self.name


@dataclass(frozen=True, eq=False)
class SheetNotebook:
    name: str
    cells: tuple[SheetCell, ...]
    metadata: dict[str, Any] = field(default_factory=dict)
    handout: dict[str, Any] = field(default_factory=dict)  # the whole notebook as students get it

    def key(self, cell: SheetCell) -> str:
        return f"{self.name}/{cell.id}"

    def task_key(self, task: SheetTask) -> str:
        return self.key(task.cells[0])

    @cached_property
    def texts(self) -> set[str]:
        """Each cell's, as students were given it."""
        return {text.strip() for cell in self.cells for text in cell.versions}

    @cached_property
    def by_id(self) -> dict[str, SheetCell]:
        return {cell.id: cell for cell in self.cells if cell.id}

    @cached_property
    def tasks(self) -> list[SheetTask]:
        """Tests belong to the code answers since the last test. What is marked by hand stands alone."""
        tasks: list[SheetTask] = []
        coding: SheetTask | None = None
        prose: list[SheetCell] = []
        for cell in self.cells:
            if cell.role == "test" and coding:
                coding.tests.append(cell)
            elif cell.role == "test":
                tasks.append(SheetTask(tuple(prose), [], [cell]))
            elif cell.role == "answer" and cell.points is None and coding and not coding.scored:
                coding.answers.append(cell)
            elif cell.role in ("answer", "task"):
                named = [other for other in prose if other.id == f"{cell.id}-statement"]
                tasks.append(SheetTask(tuple(named or prose), [cell], []))
                if cell.type == "code":
                    coding = tasks[-1]
            else:
                prose += [cell] if cell.type == "markdown" else []
                continue
            prose = []
        return tasks

    @cached_property
    def task_of(self) -> dict[SheetCell, SheetTask]:
        return {cell: task for task in self.tasks for cell in task.cells}

    @property
    def points(self) -> dict[str, float]:
        return {self.key(cell): cell.points or 0.0 for task in self.tasks for cell in task.scored}

    @property
    def outlines(self) -> list[TaskOutline]:
        return [
            TaskOutline(
                task.name,
                task.title,
                self.name,
                tuple(cell.id for cell in task.scored),
                sum(cell.points or 0.0 for cell in task.scored),
            )
            for task in self.tasks
            if task.scored
        ]


@dataclass(frozen=True, eq=False)
class Sheet:
    """`support` overwrites a student's files of the same name. Of `editable` files, only theirs are run."""

    name: str
    notebooks: tuple[SheetNotebook, ...]
    support: Files
    editable: Files
