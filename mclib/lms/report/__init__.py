"""`report`: one page on how the class did. It has no script, and asks for nothing from anywhere."""

import os
import shlex
import statistics
from collections import Counter
from collections.abc import Sequence
from datetime import tzinfo
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from mclib.grading import late
from mclib.grading.course import Course
from mclib.grading.feedback.markup import sentence
from mclib.grading.results import Result
from mclib.grading.review import tasks_in_question
from mclib.grading.times import show_time
from mclib.lms.exporting import graded_results
from mclib.lms.names import printable
from mclib.lms.report import summary

_LONGEST = 1000  # characters of a student's text


def write_report(course: Course, sheet: str, out: Path | None = None) -> Path:
    """Write the page, by default as `reports/<sheet>.html` in the class folder, and return its path."""
    course.require_sheet(sheet)
    path = out or course.root / "reports"
    if out is None or out.is_dir():
        path /= f"{sheet}.html"
    page = render(sheet, graded_results(course, sheet), path.resolve().parent, late.course_zone(course))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page, encoding="utf-8", errors="replace")
    return path


def render(sheet: str, results: Sequence[Result], folder: Path, zone: tzinfo | None = None) -> str:
    """`folder` is where the page will lie, so that its links to the feedback can be relative."""
    environment = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "points": lambda value: f"{round(value, 2):g}",
        "prose": lambda text: sentence(_short(text)),
        "short": _short,
        "link": lambda page: _link(page, folder),
        "time": lambda time: show_time(time, zone),
        "shell": lambda text: shlex.quote(printable(text)),
    }
    scores = [result.score for result in results if result.score is not None]
    return environment.get_template("page.html").render(
        sheet=sheet,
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
        namesakes={name for name, count in Counter(r.name for r in results).items() if count > 1},
        tasks_in_question=tasks_in_question,
    )


def _short(text: str) -> str:
    lines = text[:_LONGEST].expandtabs().splitlines()
    return "\n".join(map(printable, lines)) + "…" * (len(text) > _LONGEST)


def _link(page: Path, folder: Path) -> str:
    try:
        return quote(Path(os.path.relpath(page.resolve(), folder)).as_posix())
    except ValueError:  # on another Windows drive
        return page.resolve().as_uri()
