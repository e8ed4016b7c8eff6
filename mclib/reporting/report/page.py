"""The class report as one file. It asks for nothing from anywhere."""

import os
import statistics
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from urllib.parse import quote

import mclib
from mclib.classroom.folder import Classroom
from mclib.classroom.results import Result
from mclib.files.trees import digest
from mclib.files.writing import write_whole
from mclib.grading.answers import distinct_answers
from mclib.grading.sheet_source import load_sheet
from mclib.reporting.environment import render
from mclib.reporting.report import summary
from mclib.reporting.report.shared_answers import Pair, shared_answers


def report_path(classroom: Classroom, sheet: str) -> Path:
    return classroom.root / "reports" / f"{sheet}.html"


def write_report(
    classroom: Classroom, sheet: str, results: Sequence[Result], out: Path | None = None
) -> Path:
    """Write the page and return its path. An `out` with no ending is a folder."""
    path = out or report_path(classroom, sheet)
    if path.is_dir() or not (path.suffix or path.exists()):
        path /= f"{sheet}.html"
    classroom.check_output(path, ".html", ".htm")
    # The page carries a digest of what it shows, as comparing every answer takes long in a large class.
    shown = [
        (r.id, r.name, r.group, r.status, r.notes, r.timestamp, r.grading.inputs, r.feedback) for r in results
    ]
    scores = [(result.score, [task.score for task in result.tasks]) for result in results]
    stamp = f"<!-- {digest(mclib.__version__, classroom.zone(), shown, scores, results[0].tasks)} -->"
    if not (path.is_file() and path.read_bytes().endswith(stamp.encode())):
        page = render_report(
            sheet, results, path.resolve().parent, classroom.zone(), _pairs(classroom, sheet, results)
        )
        write_whole(path, page + stamp)
    return path


def render_report(
    sheet: str,
    results: Sequence[Result],
    folder: Path,
    zone: tzinfo | None = None,
    pairs: Sequence[Pair] = (),
) -> str:
    """`folder` is where the page will lie, so that its links to the feedback can be relative."""
    scores = [result.score for result in results if result.score is not None]
    return render(
        "report/page.html",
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
        bins=summary.histogram(results),
        rates=summary.task_rates(results),
        mistakes=summary.common_mistakes(results),
        stuck=summary.stuck_lines(results),
        milestones=summary.milestone_counts(results),
        pairs=pairs,
        authors=lambda work: [result for result in results if result.work == work],
        namesakes={name for name, count in Counter(r.name for r in results).items() if count > 1},
    )


def _pairs(classroom: Classroom, name: str, results: Sequence[Result]) -> list[Pair]:
    sheet = load_sheet(classroom, name)
    given = {
        notebook.task_key(task): "\n".join(
            text for cell in (*notebook.statement_of(task), *task.answers_and_tests) for text in cell.versions
        )
        for notebook in sheet.notebooks
        for task in notebook.tasks
    }
    return shared_answers(distinct_answers(classroom, sheet, results, lambda result: result.tasks), given)


def _link(page: Path, folder: Path) -> str:
    try:
        return quote(Path(os.path.relpath(page.resolve(), folder)).as_posix())
    except ValueError:  # on another Windows drive
        return page.resolve().as_uri()
