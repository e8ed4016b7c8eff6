"""How the commands print.

Data goes to stdout; progress and errors go to `console`. Nothing is cut off, and no text is taken for markup.
"""

import shlex
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from mclib.files.text import printable

if TYPE_CHECKING:
    from mclib.classroom.results import Result

console = Console(stderr=True, highlight=False)

_OUT = Console(highlight=False)
_STYLES = {"graded": "green", "review": "yellow", "failed": "red", "missing": "dim", "unchanged": "dim"}


def say(text: str, style: str = "", indent: int = 0) -> None:
    _print(Text(printable(text), style), indent)


def tell(text: str) -> None:
    """Progress and warnings, on stderr."""
    console.print(printable(text), markup=False, emoji=False, soft_wrap=True)


def fields_of(record: object, *names: str) -> dict[str, object]:
    return {name: getattr(record, name) for name in names}


def who(id: str, name: str) -> list[str]:
    return [id, "" if name == id else name]


def out_of(result: "Result") -> str:
    return "no score" if result.score is None else f"{result.score:g} of {result.max_score:g}"


def score_rows(results: "Sequence[Result]") -> list[list[str]]:
    return [[r.id, r.status, "" if r.score is None else f"{r.score:g} / {r.max_score:g}"] for r in results]


def how_to_settle(sheet: str, results: "Sequence[Result]") -> list[str]:
    """One line for each cause that holds students whose own work may be blameless."""
    from mclib.classroom.records import Doubt

    held: dict[tuple[Doubt, str], set[str]] = {}
    for result in results:
        for concern in (each for each in result.concerns if each.doubt.is_class_wide):
            test = concern.cells[0] if concern.doubt is Doubt.SOLUTION_FAILS else ""
            held.setdefault((concern.doubt, test), set()).add(result.id)
    command, lines = f"mclib review {shlex.quote(sheet)} --all", []
    for (doubt, test), students in held.items():
        advice = {
            Doubt.SOLUTION_FAILS: f"your own solution does not pass `{test}`. Mend the sheet and grade "
            f"again, or run `{command} --task {shlex.quote(test)}` with --points N or --accept",
            Doubt.OLDER_SHEET: f"an older version of the sheet. `{command} --accept` lets their scores stand",
            Doubt.NEW_CHECKS: "newer checks give them less than they had. Give back the points with --task "
            f"and --points, or run `{command} --accept` to let the new scores stand",
            Doubt.LOST_RECORDS: "mclib.db and the gradebook are from different moments. Restore both from "
            f"one backup, or check the deadline, groups and marks and run `{command} --accept`",
        }
        lines.append(f"{len(students)} held for review: {advice[doubt]}.")
    if late := [r.id for r in results if any(each.doubt is Doubt.LATENESS for each in r.concerns)]:
        lines.append(f"{len(late)} held for their time: `mclib deadline {shlex.quote(sheet)} --times FILE`.")
    return lines


def section(title: str, rows: Sequence[Sequence[str]], details: Sequence[Iterable[str]] = ()) -> None:
    """A heading and aligned rows, each with its details beneath it. Nothing, if there are no rows."""
    if not rows:
        return
    if title:
        print()
        say(f"{title} ({len(rows)})", "bold")
    indent = 2 if title else 0
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [min(36, max(map(cell_len, column))) for column in zip(*rows, strict=True)]
    for row, lines in zip(rows, details or [()] * len(rows), strict=True):
        line = Text()
        for cell, width in zip(row, widths, strict=True):
            if width:
                line.append(cell, _STYLES.get(cell, "")).append(" " * (max(0, width - cell_len(cell)) + 2))
        line.rstrip()
        _print(line, indent)
        for detail in lines:
            say(detail, "dim", indent + 4)


def notes(lines: Sequence[str]) -> None:
    if lines:
        print()
    for line in lines:
        say(line)


def _print(text: Text, indent: int) -> None:
    """Wrapped for a person; one line an item for a file or a pipe."""
    if not _OUT.is_terminal:
        print(" " * indent + text.plain)
    elif indent:
        _OUT.print(Padding(text, (0, 0, 0, indent), expand=False))
    else:
        _OUT.print(text, soft_wrap=True)
