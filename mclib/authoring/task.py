"""The one model of a task, and the one place that says which cells of a notebook form which tasks.

A release stores the tasks in the notebook's metadata. The grader, the feedback, the site and the lab read
them with `tasks_of`. What a task says stays in its cells, so that its author can edit it there. Its secret
part stands only inside nbgrader's hidden regions, which every way of releasing a sheet removes.
"""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any, Generic, TypeVar

import msgspec

from mclib.authoring.blocks import blocks
from mclib.files.labels import Cell, grade_id, points_of, role_of

Part = TypeVar("Part")
Other = TypeVar("Other")

POINTS = re.compile(r"\((?:(?P<points>\d+(?:\.\d+)?) (?P<unit>points?|pts?|marks?)|optional)\)\s*$")
NUMBERED = re.compile(r"Task (?P<number>\d+)(?:[:.] +|$| (?=\(\d))")
_LABELLED = re.compile(r"(?i)(task|question|problem|exercise|part|q)? ?\d")
_PARTS = ("cells", "answers", "tests", "scored")


class Kind(StrEnum):
    CODE = auto()
    PROOF = auto()
    QUESTION = auto()
    WRITTEN = auto()  # marked by hand


@dataclass(frozen=True)
class SampleAnswer:
    """A right or a wrong answer. `code` is a whole cell, a bare proof or what is typed for a question."""

    name: str  # its mistake, or its route
    advice: str
    code: str


@dataclass(frozen=True)
class Public:
    """What a task shows to students."""

    statement: str = ""
    hints: Sequence[str] = ()
    problem: str = ""
    start: str = ""  # what they find in the answer's cell, if not a stub
    rule: str = ""
    trial: tuple[str, str] | None = None  # text and code that put the answer to work


@dataclass(frozen=True)
class Secret:
    """What is never handed out. A task's checks are made from it."""

    solution: str = ""
    idea: str = ""
    right: Sequence[SampleAnswer] = ()
    wrong: Sequence[SampleAnswer] = ()
    cases: Sequence[str] = ()  # Python, for each test cell
    checks: Sequence[str] = ()  # test cells that are written by hand, in place of `cases`
    notes: str = ""  # the blocks that the author can edit in the first test cell

    @property
    def models(self) -> list[str]:
        """A proof task's solution and its other right answers: one for each route."""
        texts = [self.solution, *(answer.code for answer in self.right)]
        return [text.strip("\n") for text in texts if text.strip()]


@dataclass(frozen=True, eq=False)
class Task(Generic[Part]):
    """A task and its cells. A `Part` is a cell's id, or whatever `with_parts` put in its place."""

    name: str
    kind: Kind
    number: int
    title: str  # without number and points; empty if it has none
    heading: str = ""  # the title, after the number if its author wrote one
    cells: list[Part] = field(default_factory=list)  # all that have an id, the statement too
    answers: list[Part] = field(default_factory=list)
    tests: list[Part] = field(default_factory=list)
    scored: list[Part] = field(default_factory=list)
    points: list[float] = field(default_factory=list)  # one for each of `scored`
    public: Public = Public()  # these two are filled only while a task is being released
    secret: Secret = Secret()

    @property
    def total(self) -> float:
        return round(sum(self.points), 6)

    @property
    def answers_and_tests(self) -> list[Part]:
        return self.answers + self.tests

    def with_parts(self, part: Callable[[Part], Other]) -> "Task[Other]":
        """Return the same task with other parts: a cell in the place of each id, or the other way round."""
        fields: dict[str, Any] = {name: [*map(part, getattr(self, name))] for name in _PARTS}
        return Task(**vars(self) | fields)

    def cell(self, code: str) -> str:
        """Write an answer as it stands in a notebook."""
        if self.kind is Kind.PROOF:
            return f'{self.name} = r"""\n{code}\n"""'
        return f"{self.name} = {json.dumps(code, ensure_ascii=False)}" if self.kind is Kind.QUESTION else code


def statement_id(task: str) -> str:
    return f"{task}-statement"


def with_numbers(text: str, tasks: Sequence[Task]) -> str:
    """Replace each `Task {name}` by that task's number."""
    for task in tasks:
        text = text.replace(f"Task {{{task.name}}}", f"Task {task.number}")
    return text


def store_tasks(notebook: Any, tasks: Sequence[Task[Any]]) -> None:
    """Write the `tasks_in` a notebook into its metadata, without their public and secret parts."""
    whole = [vars(task.with_parts(grade_id)) for task in tasks]
    outlines = [{name: each[name] for name in each if name not in ("public", "secret")} for each in whole]
    notebook["metadata"]["mclib"] = {"tasks": msgspec.to_builtins(outlines)}


def tasks_of(notebook: Cell) -> list[Task[str]]:
    """Return the tasks that a release stored. If there are none, or the cells have changed, infer them."""
    cells = [cell for cell in notebook["cells"] if role_of(cell) != "plain"]
    try:
        stored = msgspec.convert(notebook["metadata"].get("mclib", {}).get("tasks", []), list[Task[str]])
    except msgspec.ValidationError:
        stored = []
    points = {name: worth for task in stored for name, worth in zip(task.scored, task.points, strict=True)}
    answers = {grade_id(cell) for cell in cells if role_of(cell) in ("answer", "task")}
    still_fit = (
        {name for task in stored for name in task.cells} <= {*map(grade_id, cells)}
        and {name for task in stored for name in task.answers} == answers
        and points == {grade_id(cell): points_of(cell) for cell in cells if points_of(cell) is not None}
    )
    return stored if still_fit else infer_tasks(notebook["cells"])


def infer_tasks(cells: Sequence[Cell]) -> list[Task[str]]:
    """Work out the tasks of any nbgrader notebook.

    A test whose id names an answer, as `mean-test` or `test_mean` does, belongs to that answer. Any other
    belongs to the code answers since the last test. What is marked by hand stands alone.
    """
    named = {_answer_named_by(grade_id(cell)) for cell in cells if role_of(cell) == "test"}
    tasks: list[Task[str]] = []
    by_answer: dict[str, Task[str]] = {}
    coding: Task[str] | None = None  # the last task with a code answer
    for place, cell in enumerate(cells):
        name, role, points = grade_id(cell), role_of(cell), points_of(cell)
        if role in ("locked", "plain"):
            continue
        task = None
        if role == "test":
            task = by_answer.get(_answer_named_by(name)) or coding
        elif coding and not coding.scored and points is None:
            has_tests_of_its_own = name in named and not named.isdisjoint(coding.answers)
            task = None if has_tests_of_its_own else coding
        if task is None:
            tasks.append(task := _begin(cells, place, len(tasks) + 1))
            coding = task if role != "test" and cell["cell_type"] == "code" else coding
        (task.tests if role == "test" else task.answers).append(name)
        by_answer.update({name: task} if role == "answer" else {})
        if points is not None:
            task.scored.append(name)
            task.points.append(points)
    ids = [grade_id(cell) for cell in cells if role_of(cell) != "plain"]
    for task in tasks:
        own = [*task.answers_and_tests, *(f"{task.name}-{part}" for part in ("statement", "look", "try"))]
        task.cells.extend(name for name in ids if name in own)
    return tasks


def tasks_in(cells: Sequence[Any]) -> list[Task[Any]]:
    """Infer the tasks of a source notebook, each with its cells in place of their ids."""
    by_id = {grade_id(cell): cell for cell in cells}
    return [task.with_parts(by_id.__getitem__) for task in infer_tasks(cells)]


def statement_cell(task: Task[Any]) -> Any:
    """Return the cell that a release wrote for one of the `tasks_in` a notebook, or else None."""
    return next((cell for cell in task.cells if grade_id(cell) == statement_id(task.name)), None)


def statement_places(cells: Sequence[Cell], place: int) -> list[int]:
    """Return the positions of the text cells that pose the task whose first answer or test is at `place`."""
    name, above = grade_id(cells[place]), []
    for earlier in reversed(range(place)):
        if grade_id(cells[earlier]) == statement_id(name):
            return [earlier]
        if role_of(cells[earlier]) not in ("locked", "plain"):
            break
        above += [earlier] if cells[earlier]["cell_type"] == "markdown" else []
    return [*reversed(above), *([place] if role_of(cells[place]) == "task" else [])]


def title_line(text: str) -> str:
    """Return the last heading in some Markdown that could be a task's. A notice to the class could not."""
    for block in reversed(blocks(text)):
        words = block.source.strip("#* ")
        is_title = POINTS.search(words) or _LABELLED.match(words) or not words.endswith((".", "!"))
        if block.level > 1 and block.source.startswith("#") and is_title:
            return block.source
    return ""


def _begin(cells: Sequence[Cell], place: int, number: int) -> Task[str]:
    texts = [cells[each]["source"] for each in statement_places(cells, place)]
    if texts[1:] and any(block.level == 1 for block in blocks(texts[0])) and not POINTS.search(texts[0]):
        del texts[0]  # the notebook's title cell speaks of the whole sheet
    line = next(filter(None, map(title_line, reversed(texts))), "")
    title = heading = POINTS.sub("", line).strip("# ")
    if numbered := NUMBERED.match(heading):
        number, title = int(numbered["number"]), heading[numbered.end() :]
    by_hand = role_of(cells[place]) != "test" and points_of(cells[place]) is not None
    return Task(grade_id(cells[place]), Kind.WRITTEN if by_hand else Kind.CODE, number, title, heading)


def _answer_named_by(test: str) -> str:
    return re.sub(r"^tests?[-_]|[-_]tests?([-_]?\d+)?$", "", test)
