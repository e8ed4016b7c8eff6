"""One page on how the class did. Students with no score count in none of its averages."""

import math
import os
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from urllib.parse import quote

import mclib
from mclib.classroom.folder import Classroom
from mclib.classroom.results import Result, TaskScore
from mclib.files.trees import digest
from mclib.files.writing import write_whole
from mclib.grading.answers import distinct_answers
from mclib.grading.sheet_source import load_sheet
from mclib.reporting.markup import render
from mclib.reporting.shared_answers import Pair, shared_answers

BINS = 10


def report_path(classroom: Classroom, sheet: str) -> Path:
    return classroom.root / "reports" / f"{sheet}.html"


def write_report(classroom: Classroom, sheet: str, results: list[Result], out: Path | None = None) -> Path:
    """Write the page and return its path. An `out` with no ending is a folder."""
    path = out or report_path(classroom, sheet)
    if path.is_dir() or not (path.suffix or path.exists()):
        path /= f"{sheet}.html"
    classroom.check_output(path, ".html", ".htm")
    # The page carries a digest of what it shows, as comparing every answer takes long in a large class.
    rows = [(r.id, r.name, r.group, r.status, r.notes, r.timestamp, r.feedback) for r in results]
    scores = [(r.grading.inputs, r.score, [task.score for task in r.tasks]) for r in results]
    stamp = f"<!-- {digest(mclib.__version__, classroom.zone(), rows, scores, results[0].tasks)} -->"
    if not (path.is_file() and path.read_bytes().endswith(stamp.encode())):
        pairs = _pairs(classroom, sheet, results)
        page = render_report(sheet, results, path.resolve().parent, classroom.zone(), pairs)
        write_whole(path, page + stamp)
    return path


def render_report(
    sheet: str, results: list[Result], folder: Path, zone: tzinfo | None = None, pairs: Sequence[Pair] = ()
) -> str:
    """`folder` is where the page will lie, so that its links to the feedback can be relative."""
    scores = [result.score for result in results if result.score is not None]
    return render(
        "report.html",
        sheet=sheet,
        now=datetime.now(UTC).replace(tzinfo=None),
        zone=zone,
        link=lambda page: _link(page, folder),
        results=results,
        counts=Counter(result.status for result in results),
        out_of=results[0].max_score,
        scores=scores,
        median=statistics.median(scores) if scores else None,
        mean=statistics.fmean(scores) if scores else None,
        bins=histogram(results),
        rates=task_rates(results),
        mistakes=most_common(results, proofs=False),
        stuck=most_common(results, proofs=True),
        milestones=milestone_counts(results),
        pairs=pairs,
        authors=lambda work: [result for result in results if result.work == work],
        namesakes={name for name, count in Counter(r.name for r in results).items() if count > 1},
    )


def _pairs(classroom: Classroom, name: str, results: Sequence[Result]) -> list[Pair]:
    sheet = load_sheet(classroom, name)
    given = {}
    for notebook in sheet.notebooks:
        for task in notebook.tasks:
            cells = (*notebook.statement_of(task), *task.answers_and_tests)
            given[notebook.task_key(task)] = "\n".join(text for cell in cells for text in cell.versions)
    answers = distinct_answers(classroom, sheet, results, lambda result: result.tasks, only_text=True)
    return shared_answers(answers, given)


def _link(page: Path, folder: Path) -> str:
    try:
        return quote(Path(os.path.relpath(page.resolve(), folder)).as_posix())
    except ValueError:  # on another Windows drive
        return page.resolve().as_uri()


@dataclass(frozen=True)
class TaskRate:
    task: TaskScore
    full: int
    partial: int
    wrong: int
    blank: int
    mean: float
    students: int


@dataclass(frozen=True)
class Shared:
    """A named mistake or a failing proof line, and who had it."""

    task: TaskScore
    text: str
    message: str  # what the first of these students was told
    students: list[Result]
    verdict: str  # on a proof line: what kind of fault it has


def histogram(results: Sequence[Result]) -> list[int]:
    """How many scores lie in each tenth of the maximum. Full marks count in the last."""
    counts = [0] * BINS
    for result in results:
        if result.score is not None:
            share = result.score / result.max_score if result.max_score else 1.0
            counts[max(0, min(BINS - 1, math.floor(share * BINS + 1e-9)))] += 1
    return counts


def task_rates(results: Sequence[Result]) -> list[TaskRate]:
    scored = [result for result in results if result.score is not None and not result.is_marked_as_a_whole]
    rates = []
    for tasks in zip(*(result.tasks for result in scored), strict=True):
        scores = [task.score or 0.0 for task in tasks]
        full = sum(task.share >= 1 - 1e-6 for task in tasks)
        partial = sum(0 < task.share < 1 - 1e-6 for task in tasks)
        blank = sum(not task.answered and task.share <= 0 for task in tasks)
        wrong = len(scores) - full - partial - blank
        rates.append(TaskRate(tasks[0], full, partial, wrong, blank, sum(scores) / len(scores), len(scores)))
    return rates


def milestone_counts(results: Sequence[Result]) -> list[tuple[TaskScore, Counter[str]]]:
    """For each proof, how many students reached each milestone of the routes that they took."""
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for finding in (finding for result in results for finding in result.findings):
        for phrase, is_reached in finding.milestones:
            counts[finding.notebook, finding.task][phrase] += is_reached
    tasks = {(task.notebook, task.name): task for task in results[0].tasks}
    return [(task, counts[key]) for key, task in tasks.items() if key in counts]


def most_common(results: Sequence[Result], *, proofs: bool) -> list[Shared]:
    """Rank the named mistakes, or else the lines at which `proofs` stopped. A student counts once in each."""
    groups: dict[tuple[str, ...], Shared] = {}
    for result in results:
        tasks = {(task.notebook, task.name): task for task in result.tasks}
        for finding in result.findings:
            task = tasks.get((finding.notebook, finding.task))
            text = (finding.proof_line if proofs else finding.mistake) or ""
            is_verdict = bool(finding.milestones) and not proofs  # it says little, and has its own section
            if finding.passed or task is None or not text.strip() or is_verdict:
                continue
            # Spacing and comments do not make two proof lines differ.
            same = "".join(text.partition("#")[0].split()) if proofs else text
            verdict = finding.mistake or ("undecided" if finding.needs_review else "")
            first = Shared(task, text.strip(), finding.message, [result], verdict)
            group = groups.setdefault((task.key, same, verdict), first)
            if group.students[-1] is not result:
                group.students.append(result)
    return sorted(groups.values(), key=lambda group: -len(group.students))
