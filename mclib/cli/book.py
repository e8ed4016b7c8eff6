"""The commands on the book, which need no class: `demo`, `build`, `prove` and `exam`."""

import json
import re
import secrets
import sys
from functools import cache
from pathlib import Path

import typer

from mclib._errors import CourseError
from mclib.cli._printing import console, fields_of, notes, say, score_rows, section, tell
from mclib.cli._shared import argument, flag, option, tune_python
from mclib.files.text import WESTERN_PAGES, decode

_BYTES_PER_CHARACTER = 4
_RANGE = re.compile(r"(\d{1,2})(?:[-–](\d{1,2}))?")


def demo(folder: Path = argument("[DIR]", "Where to put it all.", Path("_demo"))) -> None:
    """Build the site with its worked solutions, grade a synthetic class, and say what to open."""
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    from mclib import _demo, site

    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file. Name a folder for the demo.")
    # Not a fork, which would copy the threads that run the pages in mid-step.
    with ProcessPoolExecutor(1, get_context("spawn"), tune_python) as beside:
        grading = cache(lambda: beside.submit(_demo.run_week, folder, tell))

        def progress(step: str) -> None:
            tell(step)
            if step.startswith("Building"):  # the pages have mostly run, and the rest needs only one core
                grading()

        left_out = site.build(folder / "site", solutions=["all"], progress=progress)
        week = grading().result()
    title = f"Scores of the synthetic class on {_demo.SHEET}"
    section(title, score_rows(week.results), [result.notes[:1] for result in week.results])
    written, blank = week.exported.written, len(week.exported.left_out)
    notes([f"Grades in the file for Canvas: {written}. Left out (missing, failed or to review): {blank}."])
    notes([f"The site is without {part}." for part in left_out])
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    print()
    say("Open these", "bold")
    for label, text in [
        ("The class folder", week.folder.resolve()),
        ("The class report", week.report.resolve()),
        ("Grades to upload", week.exported.grades.resolve()),
        ("Feedback to upload", week.exported.feedback and week.exported.feedback.resolve()),
        ("The book", (folder / "site" / "index.html").resolve()),
    ]:
        say(f"  {label + ':':<20}{text}")
    notes(["The lab and the proofs in the page need a server. Run this, and open http://127.0.0.1:8000/"])
    say(f'  {python} -m http.server --bind 127.0.0.1 --directory "{folder / "site"}"')


def build(
    out: Path = option("DIR", "The folder for the site.", Path("_build/html")),
    url: str | None = option(
        "", "Where the site will be served, so that downloaded sheets can link to the book."
    ),
    course: Path | None = option("DIR", "A class folder. Its released sheets replace the book's own."),
    solutions: list[str] | None = option(
        "SHEET|all", "Also publish this sheet's worked solutions. May be repeated."
    ),
) -> None:
    """Build the static site: the book, the sheets, the browser lab and the PDF."""
    from mclib import site

    for part in site.build(out, url=url, course=course, solutions=solutions or (), progress=tell):
        tell(f"Left out {part}.")
    tell(f'To read it, run: python -m http.server --bind 127.0.0.1 --directory "{out}"')
    print(out / "index.html")


def prove(
    files: list[Path] = argument("", "Text files: a problem, the line `proof`, the proof.", readable=False),
    as_json: bool = flag("--json", "Print one JSON object a file."),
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
            fields = fields_of(report, "verdict", "line", "message", "credit", "advice")
            typer.echo(json.dumps({"file": str(file)} | fields))
        else:
            typer.echo(f"{typer.format_filename(file)}: {report.summary}")
    if not all_proved:
        raise typer.Exit(1)


def _read(file: Path) -> str:
    from mclib.proofs.limits import MAX_CHARACTERS

    limit = _BYTES_PER_CHARACTER * MAX_CHARACTERS
    with file.open("rb") as stream:
        data = stream.read(limit + 1)
    if len(data) > limit:
        raise OSError(0, f"it passes the limit of {MAX_CHARACTERS:,} characters")
    return decode(data, WESTERN_PAGES).text


def _numbers(text: str) -> list[int]:
    numbers: list[int] = []
    for item in re.sub(r"\s*([-–])\s*", r"\1", text).replace(",", " ").split():
        match = _RANGE.fullmatch(item)
        if not (match and (span := range(int(match[1]), int(match[2] or match[1]) + 1))):
            raise CourseError(f"Cannot read the chapters {text!r}. Give their numbers, as in 1-3,5.")
        numbers += span
    return numbers


def exam(
    out: Path = option("DIR", "The folder for the papers.", Path("exam")),
    versions: int = option("", "How many versions.", 1, min=1, max=500),
    seed: int | None = option("", "The same seed gives the same papers."),
    chapters: list[str] | None = option("", "As in 1-3,5. By default all."),
    minutes: int = option("", "How long the exam lasts.", 90, min=5, max=300),
    title: str = option("", "On the cover and every page.", "Multiclass classification"),
    problems: list[Path] | None = option(
        "FILE", "Your own problems. May be repeated.", exists=True, dir_okay=False
    ),
) -> None:
    """Print versions of a supervised exam, each with its key. They differ only in their numbers."""
    from mclib.files.tools import Unavailable
    from mclib.site.exam import print_exam

    numbers, own = _numbers(",".join(chapters or [])), [path.resolve() for path in problems or []]
    if seed is None:
        seed = secrets.randbelow(10**9)
        console.print(f"The seed is {seed}. Add --seed {seed} to print these papers again.")
    try:
        for path in print_exam(out, versions, seed, title, minutes, numbers, own):
            print(path, flush=True)
    except Unavailable as reason:
        raise CourseError(f"The exam cannot be printed: {reason}.") from reason
