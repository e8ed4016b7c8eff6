"""What the commands on a class share. In their lists nothing is cut off, and no text is taken for markup."""

from collections.abc import Iterable, Sequence
from typing import Annotated

import typer
from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.text import Text

SheetArgument = Annotated[str, typer.Argument(metavar="SHEET", help="The sheet, such as 03-losses.")]
ZoneOption = Annotated[
    str | None,
    typer.Option("--timezone", metavar="ZONE", help="The course's time zone, such as Europe/Berlin."),
]

_STYLES = {"graded": "green", "review": "yellow", "failed": "red", "missing": "dim", "unchanged": "dim"}


def say(text: str, style: str = "", indent: int = 0) -> None:
    from mclib.lms.names import printable

    _print(Text(printable(text), style), indent)


def section(title: str, rows: Sequence[Sequence[str]], details: Sequence[Iterable[str]] = ()) -> None:
    """A heading and aligned rows, each with its details beneath it. Nothing, if there are no rows."""
    from mclib.lms.names import printable

    if not rows:
        return
    print()
    say(f"{title} ({len(rows)})", "bold")
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [min(36, max(map(cell_len, column))) for column in zip(*rows, strict=True)]
    for row, lines in zip(rows, details or [()] * len(rows), strict=True):
        line = Text()
        for cell, width in zip(row, widths, strict=True):
            if width:
                line.append(cell, _STYLES.get(cell, "")).append(" " * (max(0, width - cell_len(cell)) + 2))
        line.rstrip()
        _print(line, 2)
        for detail in lines:
            say(detail, "dim", indent=6)


def notes(lines: Sequence[str]) -> None:
    if lines:
        print()
    for line in lines:
        say(line)


def _print(text: Text, indent: int) -> None:
    """Wrapped for a person; one line an item for a file or a pipe."""
    out = Console(highlight=False)
    if out.is_terminal and indent:
        out.print(Padding(text, (0, 0, 0, indent), expand=False))
    else:
        out.print(Text(" " * indent) + text, soft_wrap=True)
