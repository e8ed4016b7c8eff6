"""`mclib grade`."""

import json
import sys
from collections import Counter
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mclib.cli._shared import CourseOption, console

if TYPE_CHECKING:
    from mclib.grading.grader import Run
    from mclib.grading.results import Result

_COLOURS = {"graded": "green", "review": "yellow", "failed": "red", "missing": "bright_black"}


def grade(
    sheet: Annotated[str, typer.Argument(help="The sheet, or any nbgrader assignment.", metavar="SHEET")],
    course: CourseOption = Path(),
    jobs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Submissions at a time. By default, one a core.")
    ] = None,
    timeout: Annotated[
        float | None,
        typer.Option(min=0.01, metavar="S", help="Seconds a cell may run. By default, the course's, or 30."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Also grade what has not changed.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole class as JSON.")] = False,
) -> None:
    """Grade a sheet and write the feedback. Safe to interrupt; a second run grades only what changed."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    from mclib.grading import grader
    from mclib.grading.course import open_course

    columns = ("Grading", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(elapsed_when_finished=True))
    with Progress(*columns, console=console, refresh_per_second=4, redirect_stdout=False) as bar:
        task = bar.add_task("", visible=False)
        # A course's configuration and plugins may print, and stdout is for the results.
        with redirect_stdout(sys.stderr):
            run = grader.grade(
                open_course(course),
                sheet,
                jobs=jobs,
                timeout=timeout,
                force=force,
                progress=lambda done, total: bar.update(task, completed=done, total=total, visible=True),
                say=_say,
            )
    if as_json:
        fields = ("id", "status", "score", "max_score", "notes")
        students = [{name: getattr(result, name) for name in fields} for result in run.results]
        typer.echo(json.dumps({"students": students}, indent=2))
    else:
        _list(run.results)
    _summarise(run)


def _say(text: str) -> None:
    console.print(_printable(text), markup=False, emoji=False, soft_wrap=True)


def _printable(text: str) -> str:
    """A file name or a note can hold a student's text, which must not steer the terminal."""
    from mclib.lms.names import printable

    return printable(text)


def _list(results: "list[Result]") -> None:
    width = max((len(result.id) for result in results), default=0)
    for result in results:
        score = "" if result.score is None else f"{result.score:>6g} / {result.max_score:g}"
        status = typer.style(f"{result.status:7}", fg=_COLOURS[result.status])
        typer.echo(f"{_printable(result.id):{width}}  {status}  {score}".rstrip())
        for note in result.notes if result.status != "missing" else ():
            typer.echo(f"    {_printable(note)}")


def _summarise(run: "Run") -> None:
    for text in run.sheet_changes:
        _say(f"The sheet has changed: {text}")
    changes: dict[str, list[str]] = {}
    for change in run.changes:
        before, after = ("none" if score is None else f"{score:g}" for score in (change.before, change.after))
        changes.setdefault(change.student, []).append(f"{change.cell} {before} -> {after}")
    for student, cells in sorted(changes.items()):
        _say(f"Changed for {student}: {', '.join(cells)}")
    counts = Counter[str](result.status for result in run.results)
    unchanged = len(run.results) - counts["missing"] - len(run.graded)
    tally = ", ".join(f"{counts[status]} {status}" for status in _COLOURS if status in counts)
    _say(f"{tally or 'No submissions'}. Ran {len(run.graded)}; {unchanged} had not changed.")
