"""`mclib prove`: check proof files."""

import json
from pathlib import Path
from typing import Annotated

import typer

_BYTES_PER_CHARACTER = 4


def prove(
    files: Annotated[
        list[Path], typer.Argument(help="Text files: a problem, the line `proof`, the proof.", readable=False)
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a file.")] = False,
) -> None:
    """Check proofs step by step. Exits 0 only if all of them are proved."""
    from mclib.proofs import Report, check

    all_proved = True
    for file in files:
        try:
            report = check(_read(file))
        except OSError as error:
            report = Report("invalid", None, f"The file cannot be read: {error.strerror}.")
        all_proved &= report.verdict == "proved"
        if as_json:
            fields = {
                "file": str(file),
                "verdict": report.verdict,
                "line": report.line,
                "message": report.message,
                "credit": report.credit,
                "advice": report.advice,
            }
            typer.echo(json.dumps(fields))
        else:
            typer.echo(f"{typer.format_filename(file)}: {report.summary}")
    if not all_proved:
        raise typer.Exit(1)


def _read(file: Path) -> str:
    from mclib.files.text import WESTERN_PAGES, decode
    from mclib.proofs.limits import MAX_CHARACTERS

    limit = _BYTES_PER_CHARACTER * MAX_CHARACTERS
    with file.open("rb") as stream:
        data = stream.read(limit + 1)
    if len(data) > limit:
        raise OSError(0, f"it passes the limit of {MAX_CHARACTERS:,} characters")
    return decode(data, WESTERN_PAGES).text
