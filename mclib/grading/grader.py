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

import mclib
from mclib._errors import CourseError

from .assessment import assess
from .assignment import Assignment, load_assignment
from .course import Course
from .execution import Execution, execute
from .files import digest, digest_files, list_files
from .marks import SheetBook
from .options import Options, private_paths, read_options
from .recording import Change, Recorder
from .records import Record, load_record, save_tasks
from .register import register
from .repair.code import imported_modules
from .repair.finding import Finder
from .results import Result, class_results
from .running.confine import available_protection
from .running.launcher import Launcher, Sandbox
from .running.libraries import worth_loading
from .staleness import source_digest, submission_digest
from .submission import Submission, prepare

__all__ = ["Change", "Run", "grade"]

_SAMPLED = 10  # submissions searched for libraries that are worth loading ahead


@dataclass
class Run:
    """`results` cover the whole class; `graded` are the students whom this run had to grade."""

    results: list[Result] = field(default_factory=list)
    graded: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    sheet_changes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Job:
    student: str
    record: Record
    before: Record
    submission: Submission


def grade(
    course: Course,
    sheet: str,
    *,
    jobs: int | None = None,
    timeout: float | None = None,
    force: bool = False,
    progress: Callable[[int, int], object] | None = None,
    say: Callable[[str], object] | None = None,
) -> Run:
    """Grade what has changed, or with `force` everything, and bring the feedback up to date.

    `timeout` is in seconds a cell. `progress` gets the number done and the total; `say` gets warnings.
    """
    say = say or (lambda text: None)
    course.require_sheet(sheet)
    with course.lock(say):
        options = read_options(course, timeout)
        for name in options.unused:
            say(f"`Autograde.{name}` is set, but only `nbgrader autograde` runs it.")
        source = source_digest(course, sheet)
        assignment = load_assignment(course, sheet)
        with course.gradebook() as gradebook:
            run = Run(sheet_changes=register(gradebook, assignment))
            save_tasks(course.state, sheet, tuple(task for t in assignment.templates for task in t.tasks))
            grader = _Grader(course, assignment, SheetBook(gradebook, sheet), options, run)
            run.graded = [student for student in course.submitters(sheet) if force or grader.is_due(student)]
            if run.graded:
                sandbox = _sandbox(course, assignment, options, run.graded)
                if warning := sandbox.protection.warning():
                    say(warning)
                grader.grade(sandbox, jobs or _cores(), progress or (lambda done, total: None))
            grader.recorder.feedback.refresh(skip=set(run.graded))
        course.state.put(f"source/{sheet}", source)
        run.results = class_results(course, sheet)
    return run


class _Grader:
    def __init__(
        self, course: Course, assignment: Assignment, book: SheetBook, options: Options, run: Run
    ) -> None:
        self.course, self.assignment, self.book, self.options, self.run = (
            course,
            assignment,
            book,
            options,
            run,
        )
        self.sheet = assignment.name
        self.recorder = Recorder(course, assignment, book, options)
        self.sheet_hash = digest(
            assignment.digest, mclib.__version__, _checks(assignment), options.ignored_stderr
        )
        # The limits are part of a result only for those who ran into one.
        self.strict_hash = digest(self.sheet_hash, options.digest)

    def is_due(self, student: str) -> bool:
        record = load_record(self.course.state, self.sheet, student)
        if not (record and record.complete and record.sheet in (self.sheet_hash, self.strict_hash)):
            return True
        if record.submission != submission_digest(self.course, self.sheet, student):
            return True
        kept = any(self.course.autograded(student, self.sheet).glob("*.ipynb")) and self.book.find(student)
        return not (record.failed or kept)

    def grade(self, sandbox: Sandbox, jobs: int, progress: Callable[[int, int], object]) -> None:
        done, total = 0, len(self.run.graded)
        progress(done, total)
        waiting = self._jobs()
        running: dict[Future[Execution], _Job] = {}
        with Launcher(sandbox) as launcher, ThreadPoolExecutor(jobs) as pool:
            try:
                while done < total:
                    # Only a few are prepared ahead, so memory does not grow with the class.
                    for job in islice(waiting, 2 * jobs - len(running)):
                        running[pool.submit(self._execute, job.submission, launcher)] = job
                    for future in wait(running, return_when=FIRST_COMPLETED).done:
                        self._record(running.pop(future), future)
                        done += 1
                        progress(done, total)
            finally:
                launcher.stop()

    def _jobs(self) -> Iterator[_Job]:
        course = self.course
        others = {name: _as_released(course, name) for name in course.sheets() if name != self.sheet}
        finder = Finder(self.assignment.templates, others)
        setting = (self.assignment, finder, course.directory.ignore, self.options.sandbox)
        for student in self.run.graded:
            record = Record(submission_digest(course, self.sheet, student), self.sheet_hash)
            before = load_record(course.state, self.sheet, student)
            try:
                if before is None:  # stock nbgrader may have graded it, and a person marked that
                    answers = prepare(course.autograded(student, self.sheet), *setting).answers
                    before = Record(complete=True, answers=answers)
                if self.options.create_students or self.book.knows(student):
                    submission = prepare(course.submitted(student, self.sheet), *setting)
                else:
                    note = "The student is not in the gradebook, and `Autograde.create_student` is off."
                    record, submission = replace(record, sheet=""), Submission(notes=[note])
            except Exception as error:
                record, submission = replace(record, sheet=""), Submission(notes=[_unexpected(error)])
            yield _Job(student, record, before or Record(), submission)

    def _execute(self, submission: Submission, launcher: Launcher) -> Execution:
        return (
            execute(submission, self.assignment, launcher, self.options) if submission.plans else Execution()
        )

    def _record(self, job: _Job, future: Future[Execution]) -> None:
        if not job.submission.plans:
            self.recorder.store_failure(job.student, job.record, job.before, job.submission.notes)
            return
        try:
            graded = assess(job.submission, future.result(), self.options)
            record = replace(job.record, sheet=self.strict_hash) if graded.circumstantial else job.record
            self.run.changes += self.recorder.store(job.student, record, job.before, job.submission, graded)
        except (CourseError, DatabaseError):
            raise
        except Exception as error:  # one submission never stops the class; the next run tries it again
            if isinstance(error, OSError) and error.errno == errno.ENOSPC:
                raise
            self.book.db.rollback()
            again = replace(job.record, sheet="")
            self.recorder.store_failure(job.student, again, job.before, [_unexpected(error)])


def _checks(assignment: Assignment) -> str:
    """A judged test is only a call. Its visible cases and its rules are in this package."""
    if not any(cell.judged for template in assignment.templates for cell in template.cells):
        return ""
    package = Path(mclib.__file__).parent
    return digest([digest_files(list_files(package / part, ["__pycache__"])) for part in ("tasks", "proofs")])


def _as_released(course: Course, sheet: str) -> list[Path]:
    return sorted(course.release(sheet).glob("*.ipynb")) or sorted(course.source(sheet).glob("*.ipynb"))


def _unexpected(error: Exception) -> str:
    return f"The grader could not handle this submission ({type(error).__name__}: {str(error)[:200]})."


def _cores() -> int:
    """A container may see many more cores than it is allowed to keep busy."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with contextlib.suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_bytes().split())
        cores = min(cores, math.ceil(quota / period))
    return cores


def _sandbox(course: Course, assignment: Assignment, options: Options, students: list[str]) -> Sandbox:
    code = [cell for template in assignment.templates for cell in template.cells if cell.type == "code"]
    modules = {module for cell in code for module in imported_modules(cell.source)}
    for student in students[:_SAMPLED]:
        for name, path in list_files(course.submitted(student, assignment.name)).items():
            if name.endswith((".ipynb", ".py")) and os.access(path, os.R_OK):
                with path.open(encoding="utf-8", errors="replace") as file:
                    modules |= set(re.findall(r"(?:import|from) (\w+)", file.read(1 << 20)))
    return Sandbox(
        options.sandbox,
        available_protection(),
        private_paths(course, assignment.name),
        [course.root],
        worth_loading(modules, forking=options.sandbox.fork),
        # Their locks live in /dev/shm, which is shared with the rest of the machine.
        any(re.search(r"multiprocessing|ProcessPool", cell.source + cell.solution) for cell in code),
    )
