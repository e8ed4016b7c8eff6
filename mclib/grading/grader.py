"""Grade a class on one sheet.

This thread reads, repairs, scores and records, so the gradebook has one writer. A pool of threads only waits
on the processes that run the notebooks.
"""

import contextlib
import errno
import math
import os
import re
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from sqlalchemy.exc import DatabaseError

from mclib._checks_version import CHECKS_VERSION
from mclib._errors import CourseError
from mclib.classroom.concerns import stock_grading
from mclib.classroom.folder import Classroom
from mclib.classroom.gradebook import Rows, SheetBook
from mclib.classroom.groups import Groups
from mclib.classroom.inputs import SheetInputs, notebooks_digest
from mclib.classroom.records import Grading
from mclib.files.trees import MB
from mclib.grading.assessment import Assessment, assess
from mclib.grading.controls import SolutionRun, check_solution, solution_submission
from mclib.grading.execution import Execution, execute, execute_twice
from mclib.grading.options import Options, private_paths
from mclib.grading.recorder import Recorder, ScoreChange
from mclib.grading.repair.code import imported_modules
from mclib.grading.sandbox.child.confine import available_protection
from mclib.grading.sandbox.host import walls
from mclib.grading.sandbox.host.launcher import Launcher, Sandbox
from mclib.grading.sandbox.incidents import Cause
from mclib.grading.sandbox.libraries import worth_loading
from mclib.grading.sheet import Sheet
from mclib.grading.sheet_rows import register
from mclib.grading.sheet_source import finder_for, load_sheet, require_runnable
from mclib.grading.submission import Submission, prepare

_SAMPLED = 10  # submissions searched for libraries that are worth loading ahead
_IMPORTED = re.compile(rb"(?:import|from) (\w+)")


@dataclass
class Run:
    """`graded` are the ids whose work this run had to grade."""

    graded: list[str] = field(default_factory=list)
    changes: list[ScoreChange] = field(default_factory=list)
    sheet_changes: list[str] = field(default_factory=list)
    solution: SolutionRun = field(default_factory=SolutionRun)


@dataclass(frozen=True)
class _Job:
    student: str
    grading: Grading
    before: Grading
    submission: Submission


def grade(
    classroom: Classroom,
    name: str,
    *,
    jobs: int | None = None,
    timeout: float | None = None,
    force: bool = False,
    unconfined: bool = False,
    progress: Callable[[int, int], object] = lambda done, total: None,
    say: Callable[[str], object] | None = None,
) -> Run:
    """Grade what has changed on the sheet `name`, or with `force` everything. It writes no pages.

    `timeout` is in seconds a cell. `progress` gets the number done and the total; `say` gets warnings.
    With `unconfined`, the submissions run in this computer's Python even if nothing can confine them there.
    """
    say = say or (lambda text: None)
    classroom.require_sheet(name)
    with classroom.lock(say):
        options = Options(classroom, timeout, unconfined)
        for setting in options.unused:
            say(f"`Autograde.{setting}` is set, but only `nbgrader autograde` runs it.")
        inputs = SheetInputs(classroom, name)  # first, so that an edit during this run shows afterwards
        sheet = load_sheet(classroom, name)
        require_runnable(sheet)
        with classroom.gradebook() as gradebook:
            run = Run(sheet_changes=register(gradebook, sheet))
            tasks = tuple(outline for notebook in sheet.notebooks for outline in notebook.outlines)
            classroom.sidecar.sheets.put(replace(classroom.sidecar.sheet(name), tasks=tasks), name)
            grader = _Grader(classroom, sheet, inputs, SheetBook(gradebook, name), options, run)
            groups, stored = Groups(classroom, name), grader.book.read_all()
            counting = [id for id in classroom.submitters(name) if groups.work_of(id) == id]
            run.graded = [
                id for id in counting if force or inputs.is_due(id, stored.get(id, Rows()), grader.machine)
            ]
            if run.graded:
                sandbox = sandbox_for(classroom, sheet, options, run.graded)
                with Launcher(sandbox) if unconfined else walls.confined(sandbox, say) as launcher:
                    grader.grade(launcher, jobs or cores(), progress)
    return run


@dataclass
class _Grader:
    classroom: Classroom
    sheet: Sheet
    inputs: SheetInputs
    book: SheetBook
    options: Options
    run: Run

    def __post_init__(self) -> None:
        self.recorder = Recorder(self.classroom, self.book, self.options.autograded_mode)
        self.finder = finder_for(self.classroom, self.sheet)
        self.machine = self.options.digest

    def grade(self, launcher: Launcher, jobs: int, progress: Callable[[int, int], object]) -> None:
        done, total = 0, len(self.run.graded)
        progress(done, total)
        setting = self.sheet, launcher, self.options
        self.run.solution = solution = check_solution(execute(solution_submission(self.sheet), *setting))
        if solution.failures and not launcher.is_native:
            raise walls.refusal_of_sheet(solution.failures)
        waiting = self._jobs()
        running: dict[Future[Execution], _Job] = {}
        with ThreadPoolExecutor(jobs) as pool:
            try:
                while done < total:
                    # Only a few are prepared ahead, so memory does not grow with the class.
                    for job in islice(waiting, 2 * jobs - len(running)):
                        running[pool.submit(execute_twice, job.submission, *setting, solution.quiet)] = job
                    for future in wait(running, return_when=FIRST_COMPLETED).done:
                        self._record(running.pop(future), future)
                        done += 1
                        progress(done, total)
            finally:
                launcher.stop()

    def _jobs(self) -> Iterator[_Job]:
        for student in self.run.graded:
            grading, before = Grading(self.inputs.of(student), CHECKS_VERSION), Grading()
            try:
                before = self._before(student)
                if self.options.create_students or self.book.knows(student):
                    submission = self._prepare(self.classroom.submitted(student, self.sheet.name))
                else:
                    note = "The student is not in the gradebook, and `Autograde.create_student` is off."
                    grading, submission = replace(grading, try_again=True), Submission(notes=[note])
            except CourseError:
                raise
            except Exception as error:
                grading, submission = replace(grading, try_again=True), Submission(notes=[_unexpected(error)])
            yield _Job(student, replace(grading, answers=submission.answers), before, submission)

    def _before(self, student: str) -> Grading:
        """The grading that a person's marks and comments were given under, as far as that can be told."""
        before, rows = self.classroom.sidecar.gradings.get(self.sheet.name, student), self.book.read(student)
        folder = self.classroom.autograded(student, self.sheet.name)
        if before and not before.complete:
            return before
        if before and before.stamp != rows.stamp:  # one of the databases was restored
            return Grading()
        if before and before.notebooks == notebooks_digest(folder):
            return before
        # Stock nbgrader may have graded since, and a person may have marked that.
        answers = self._prepare(folder).answers
        if before is None:
            return stock_grading(Grading().inputs, rows.marks, answers)
        agreed = {key: answer for key, answer in before.answers.items() if answers.get(key, answer) == answer}
        return replace(before, answers=agreed)

    def _prepare(self, folder: Path) -> Submission:
        return prepare(folder, self.classroom.files(folder), self.sheet, self.finder, self.options.sandbox)

    def _record(self, job: _Job, future: Future[Execution]) -> None:
        if not job.submission.plans:
            self._record_failure(job, job.grading, job.submission.notes)
            return
        try:
            found = assess(job.submission, future.result(), self.run.solution, self.options)
            machine = self.machine if found.causes - {Cause.CODE} else ""
            grading = replace(job.grading, machine=machine, try_again=Cause.MACHINE in found.causes)
            files = job.submission.files
            self.run.changes += self.recorder.store(job.student, grading, job.before, files, found)
        except (CourseError, DatabaseError):
            raise
        except Exception as error:  # one submission never stops the class; the next run tries it again
            if isinstance(error, OSError) and error.errno == errno.ENOSPC:
                raise
            self.book.db.rollback()
            self._record_failure(job, replace(job.grading, try_again=True), [_unexpected(error)])

    def _record_failure(self, job: _Job, grading: Grading, notes: list[str]) -> None:
        """No score of an earlier attempt may pass for this one's. A person can still mark the file."""
        answers = dict.fromkeys(self.book.points, grading.inputs.submission)
        grading = replace(grading, failed=True, answers=answers)
        self.recorder.store(job.student, grading, job.before, {}, Assessment(notes=notes))


def _unexpected(error: Exception) -> str:
    return (
        f"The grader could not handle this submission ({type(error).__name__}: {str(error)[:200]}). "
        "That is not the student's fault, and the next run tries it again."
    )


def cores() -> int:
    """A container may see many more cores than it is allowed to keep busy."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with contextlib.suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_bytes().split())
        cores = min(cores, math.ceil(quota / period))
    return cores


def sandbox_for(classroom: Classroom, sheet: Sheet, options: Options, students: list[str]) -> Sandbox:
    code = [cell for notebook in sheet.notebooks for cell in notebook.cells if cell.type == "code"]
    modules = {module for cell in code for module in imported_modules(cell.source)}
    for student in students[:_SAMPLED]:
        for name, path in classroom.files(classroom.submitted(student, sheet.name)).items():
            if name.endswith((".ipynb", ".py")) and os.access(path, os.R_OK):
                with path.open("rb") as file:
                    modules.update(map(bytes.decode, _IMPORTED.findall(file.read(MB))))
    return Sandbox(
        options.sandbox,
        available_protection(),
        private_paths(classroom, sheet.name),
        [classroom.root],
        worth_loading(modules, forking=options.sandbox.fork),
        # Their locks live in /dev/shm, which is shared with the rest of the machine.
        any(re.search(r"multiprocessing|ProcessPool", cell.source + cell.solution) for cell in code),
        [name for name in sheet.support if name.endswith(".py")],
    )
