"""A sheet as the grader sees it: its notebooks, each cell's role, and the tasks that the cells form."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import nbformat

from mclib.authoring.task import Task, statement_places, tasks_of, title_line
from mclib.classroom.inputs import JUDGED
from mclib.classroom.records import TaskOutline
from mclib.files.labels import CellRole
from mclib.files.trees import Files

SKIPPED = "skip-execution"


@dataclass(frozen=True, eq=False)
class SheetCell:
    """A sheet's cell. `source` has the hidden tests but no solution. `released` is what students got."""

    index: int
    id: str  # empty if it is plain
    role: CellRole
    points: float | None
    type: str
    source: str
    released: str
    solution: str
    earlier: str | None  # its text in the release folder, which may be older than the source
    uid: str | None  # the notebook format's own id
    metadata: dict[str, Any]
    attachments: dict[str, Any]

    @cached_property
    def versions(self) -> tuple[str, ...]:
        return tuple(text for text in dict.fromkeys([self.released, self.earlier]) if text is not None)

    @property
    def fixed(self) -> bool:
        """It always comes from the source, whatever the student made of it."""
        return self.role in ("test", "locked", "task")

    @property
    def judged(self) -> bool:
        return self.fixed and JUDGED in self.tags

    @property
    def is_trial(self) -> bool:
        """It tries out an answer. Of its outputs, only what it draws is shown with that answer."""
        return self.id.endswith("-try")

    @property
    def tags(self) -> tuple[str, ...]:
        return tuple(self.metadata.get("tags", ()))

    @property
    def runs(self) -> bool:
        return SKIPPED not in self.tags

    @property
    def has_hidden_part(self) -> bool:
        return self.type == "code" and self.fixed and self.source != self.released


SheetTask = Task[SheetCell]


@dataclass(frozen=True, eq=False)
class SheetNotebook:
    name: str
    cells: tuple[SheetCell, ...]
    metadata: dict[str, Any]
    handout: dict[str, Any]  # the whole notebook as students get it

    def key(self, cell: SheetCell) -> str:
        return f"{self.name}/{cell.id}"

    def task_key(self, task: SheetTask) -> str:
        return f"{self.name}/{task.name}"

    @cached_property
    def texts(self) -> set[str]:
        """Each cell's, as students were given it."""
        return {text.strip() for cell in self.cells for text in cell.versions}

    @cached_property
    def by_id(self) -> dict[str, SheetCell]:
        return {cell.id: cell for cell in self.cells if cell.id}

    @cached_property
    def tasks(self) -> list[SheetTask]:
        return [task.with_parts(self.by_id.__getitem__) for task in tasks_of(self.handout)]

    def statement_of(self, task: SheetTask) -> list[SheetCell]:
        places = statement_places(self.handout["cells"], task.answers_and_tests[0].index)
        return [self.cells[place] for place in places]

    def question(self, task: SheetTask, *, for_marker: bool = False) -> list[tuple[SheetCell, str]]:
        """Return what stands below the task's heading, by cell. A marker also gets a mark scheme in it."""
        parts: list[tuple[SheetCell, str]] = []
        for cell in self.statement_of(task):
            text = cell.source if for_marker else cell.released
            heading = title_line(text)
            parts = [(cell, text.rpartition(heading)[2])] if heading else [*parts, (cell, text)]
        return parts

    @cached_property
    def task_of(self) -> dict[SheetCell, SheetTask]:
        return {cell: task for task in self.tasks for cell in task.answers_and_tests}

    @property
    def points(self) -> dict[str, float]:
        return {self.key(cell): cell.points or 0.0 for task in self.tasks for cell in task.scored}

    @cached_property
    def outlines(self) -> list[TaskOutline]:
        scored = (task for task in tasks_of(self.handout) if task.scored)
        return [TaskOutline(t.name, t.heading or t.name, self.name, tuple(t.scored), t.total) for t in scored]


@dataclass(frozen=True, eq=False)
class Sheet:
    """A sheet's notebooks and files. `support` overwrites a student's files, and `editable` does not."""

    name: str
    notebooks: tuple[SheetNotebook, ...]
    support: Files
    editable: Files

    @property
    def handouts(self) -> dict[str, nbformat.NotebookNode]:
        """The notebooks as students get them, by file name."""
        return {f"{each.name}.ipynb": nbformat.from_dict(each.handout) for each in self.notebooks}
