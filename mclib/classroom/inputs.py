"""Whether the scores in the gradebook are still those of the present files."""

from enum import Enum
from pathlib import Path

from mclib._checks_version import CHECKS_VERSION
from mclib.classroom.folder import TIMESTAMP, Classroom
from mclib.classroom.gradebook import Rows
from mclib.classroom.records import Grading, Inputs
from mclib.files.notebooks import NotebookCell, read_cells
from mclib.files.trees import digest, digest_files, files_ending

JUDGED = "mclib-judged"  # the tag of a cell that runs in the judge
OWN_CELL_ID = "cell-{}"  # by its position, in the notebooks that we write to autograded/

SCORING_SETTINGS = (
    *("Autograde", "GenerateAssignment", "IgnorePattern", "IncludeHeaderFooter", "InstantiateTests"),
    *("ClearSolutions", "ClearHiddenTests", "LockCells"),
)


class Staleness(Enum):
    """Why a submission has to be graded before it has a score."""

    NEVER = "Not graded yet."
    SUBMISSION = "The submission has changed since it was graded."
    SHEET = "The sheet has changed since it was graded."
    OVERWRITTEN = (
        "Something else has changed its scores, such as formgrader's Autograde or a restored backup."
    )
    UNRECORDED = "mclib.db has no record of its grading, so that file was lost or replaced."


class SheetInputs:
    """The present digests of one sheet. Prose is left out: mending a typing error changes no score."""

    def __init__(self, classroom: Classroom, sheet: str) -> None:
        self._classroom, self._name = classroom, sheet
        source = classroom.source(sheet)
        support = classroom.files(source, follow_links=True)
        names = [name for name in support if name.endswith(".ipynb")]
        self._notebooks = {name: read_cells(support.pop(name)) for name in names}
        framing = classroom.config.IncludeHeaderFooter
        frames = [classroom.root / framing[name] for name in ("header", "footer") if framing.get(name)]
        related = [*frames, *sorted(source.parent.glob("*.ipynb")), *_notebooks_in(classroom.release(sheet))]
        notebooks = [*self._notebooks.items(), *((path.name, read_cells(path)) for path in related)]
        self._exists, self._support = source.is_dir(), set(support)
        self.sheet = digest(
            [(name, [_scoring_part(cell) for cell in cells if _counts(cell)]) for name, cells in notebooks],
            digest_files(support | {"/autotests": classroom.root / "autotests.yml"}),
            _scoring_settings(classroom),
        )

    def of(self, student: str) -> Inputs:
        return Inputs(submission_digest(self._classroom, student, self._name), self.sheet)

    def is_due(self, student: str, rows: Rows, machine: str) -> bool:
        """Whether `mclib grade` has to run a submission. `machine` is a digest of its limits and packages.

        A score from other checks or other limits is due, but it stays valid until then.
        """
        grading = self._classroom.sidecar.gradings.get(self._name, student)
        if grading is None or grading.try_again:
            return True
        is_outdated = grading.checks != CHECKS_VERSION or grading.machine not in ("", machine)
        return is_outdated or bool(self.staleness(student, self.of(student), grading, rows))

    def staleness(
        self, student: str, present: Inputs, grading: Grading | None, rows: Rows
    ) -> Staleness | None:
        """Say why a student has no valid score, if so. With no `grading`, `rows` may be nbgrader's own."""
        marks, stamp = rows.marks, rows.stamp
        autograded = self._classroom.autograded(student, self._name)
        handed_in = self._classroom.submitted(student, self._name).is_dir()
        if grading is None:
            return self._of_stock(student, stamp) if marks and autograded.is_dir() else Staleness.NEVER
        if not grading.complete:
            return Staleness.NEVER
        if handed_in and grading.inputs.submission != present.submission:
            return Staleness.SUBMISSION
        if self._exists and grading.inputs.sheet != present.sheet:
            return Staleness.SHEET
        if grading.failed and not marks:
            return None
        scores, points = ({key: getattr(m, part) for key, m in marks.items()} for part in ("auto", "points"))
        # Archiving a class may take its folders away. The gradebook is then all there is to check.
        has_files = not handed_in or grading.notebooks == notebooks_digest(autograded)
        has_rows = (grading.scores, grading.points, grading.stamp) == (scores, points, stamp)
        return None if has_files and has_rows else Staleness.OVERWRITTEN

    def _of_stock(self, student: str, stamp: str) -> Staleness | None:
        """Judge scores from `nbgrader autograde`. It leaves no digest, but keeps the work and the tests."""
        autograded = self._classroom.autograded(student, self._name)
        if stamp or is_our_output(autograded):
            return Staleness.UNRECORDED
        graded = {path.name: read_cells(path) for path in _notebooks_in(autograded)}
        submitted = self._classroom.submitted(student, self._name)
        own = self._classroom.files(submitted)
        for name, cells in graded.items():
            texts = {cell.source for cell in cells}
            tests = {cell.source.strip() for cell in self._notebooks.get(name, ()) if _is_fixed_test(cell)}
            if not tests <= {*map(str.strip, texts)}:
                return Staleness.SHEET
            work = _work(read_cells(own[name])) if name in own else None
            if submitted.is_dir() and (work is None or not _work(cells, answers_only=True) <= work <= texts):
                return Staleness.SUBMISSION
        replaced = self._support - {*self._classroom.editable(self._name)} | {TIMESTAMP}
        files = {n: path for n, path in own.items() if not n.endswith(".ipynb") and n not in replaced}
        ungraded = own.keys() & self._notebooks.keys() - graded.keys()
        same = digest_files(files) == digest_files({name: autograded / name for name in files})
        return None if same and not ungraded else Staleness.SUBMISSION


def submission_digest(classroom: Classroom, student: str, sheet: str) -> str:
    """Hash a student's files, without the time. That changes only the penalty, which is worked out afresh."""
    files = classroom.files(classroom.submitted(student, sheet))
    files.pop(TIMESTAMP, None)
    return digest_files(files)


def notebooks_digest(folder: Path) -> str:
    return digest_files(files_ending(folder, ".ipynb"))


def is_our_output(folder: Path) -> bool:
    """Whether `mclib grade` wrote the notebooks in a student's `autograded/` folder."""
    cells = [numbered for path in _notebooks_in(folder) for numbered in enumerate(read_cells(path))]
    return bool(cells) and all(cell.uid == OWN_CELL_ID.format(number) for number, cell in cells)


def _notebooks_in(folder: Path) -> list[Path]:
    return [*files_ending(folder, ".ipynb").values()]


def _counts(cell: NotebookCell) -> bool:
    return cell.type == "code" or any(cell.settings.get(flag) for flag in ("solution", "grade", "task"))


def _scoring_part(cell: NotebookCell) -> object:
    flags = [bool(cell.settings.get(flag)) for flag in ("solution", "grade", "task", "locked")]
    code = cell.source if cell.type == "code" else ""
    return cell.type, cell.grade_id, flags, cell.settings.get("points"), sorted(cell.tags), code


def _is_fixed_test(cell: NotebookCell) -> bool:
    is_test = cell.type == "code" and cell.settings.get("grade") and not cell.settings.get("solution")
    return bool(is_test) and "AUTOTEST" not in cell.source


def _work(cells: tuple[NotebookCell, ...], *, answers_only: bool = False) -> set[str]:
    """The text that stock nbgrader keeps as it was handed in."""
    kept = (c for c in cells if c.settings.get("solution") or not (answers_only or c.grade_id))
    return {cell.source for cell in kept if not cell.intact}


def _scoring_settings(classroom: Classroom) -> dict[str, dict[str, object]]:
    """Return the settings that bear on a score. A release step that only examines does not."""
    settings = {name: dict(section) for name in SCORING_SETTINGS if (section := classroom.config.get(name))}
    releasing = settings.get("GenerateAssignment", {})
    if isinstance(steps := releasing.get("preprocessors"), list):
        releasing["preprocessors"] = [step for step in steps if getattr(step, "changes_scores", True)]
    return settings
