"""What the grader keeps in the sidecar about a sheet, and about each student's submission.

A cell is named by its key, `<notebook>/<grade_id>`.
"""

from dataclasses import asdict, dataclass, field

from .state import State


@dataclass(frozen=True)
class Task:
    """An answer together with the cells that score it."""

    name: str
    title: str
    notebook: str
    grade_ids: tuple[str, ...]
    max_score: float


@dataclass(frozen=True)
class Concern:
    """Why a person should look. A manual mark on one of `cells` settles it."""

    text: str
    cells: tuple[str, ...] = ()


@dataclass(frozen=True)
class CellFinding:
    """What the judge concluded in one test cell. `task` is the name of a `Task`."""

    notebook: str
    grade_id: str
    task: str
    passed: bool
    mistake: str | None = None
    message: str = ""
    proof_line: str | None = None
    needs_review: bool = False


@dataclass(frozen=True)
class Record:
    """One student's last grading. It is `complete` once the gradebook and every file are written."""

    submission: str = ""  # a hash of the submitted files
    sheet: str = ""  # a hash of the tests, support files and limits
    complete: bool = False
    failed: bool = False
    notes: tuple[str, ...] = ()
    concerns: tuple[Concern, ...] = ()
    findings: tuple[CellFinding, ...] = ()
    answers: dict[str, str] = field(default_factory=dict)  # cell -> a hash of the answer that it scores
    marked_for: dict[str, str] = field(default_factory=dict)  # cell -> the earlier answer its mark is for
    feedback: str = ""  # a hash of the marks that the feedback shows


def load_record(state: State, sheet: str, student: str) -> Record | None:
    data = state.get(f"graded/{sheet}/{student}")
    if data is None:
        return None
    data["notes"] = tuple(data["notes"])
    data["concerns"] = tuple(Concern(item["text"], tuple(item["cells"])) for item in data["concerns"])
    data["findings"] = tuple(CellFinding(**item) for item in data["findings"])
    return Record(**data)


def save_record(state: State, sheet: str, student: str, record: Record) -> None:
    state.put(f"graded/{sheet}/{student}", asdict(record))


def recorded_students(state: State, sheet: str) -> list[str]:
    return state.names(f"graded/{sheet}/")


def load_tasks(state: State, sheet: str) -> tuple[Task, ...] | None:
    data = state.get(f"tasks/{sheet}")
    if data is None:
        return None
    return tuple(Task(**item | {"grade_ids": tuple(item["grade_ids"])}) for item in data)


def save_tasks(state: State, sheet: str, tasks: tuple[Task, ...]) -> None:
    state.put(f"tasks/{sheet}", [asdict(task) for task in tasks])
