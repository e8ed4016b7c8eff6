"""The `mclib` command. Each command is thin: it parses, calls one function below it, and prints."""

import io
import sys

import typer

import mclib
from mclib._checks_version import CHECKS_VERSION
from mclib._errors import CourseError
from mclib.cli._printing import console
from mclib.cli._shared import check_solutions_are_private, option, tune_python
from mclib.cli.book import build, demo, exam, prove
from mclib.cli.grades import export, grade, report, review, totals
from mclib.cli.sheets import gradescope, init, release, score, update
from mclib.cli.students import collect, deadline, excuse, forget, groups
from mclib.files.text import printable_lines

__all__ = ["main"]

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

# The help lists them in this order.
for _command in (
    *(demo, build, prove),
    *(init, deadline, release, update, collect, groups, grade, report, review, export),
    *(excuse, totals, exam, forget, gradescope, score),
):
    app.command()(_command)


def _version(asked: bool) -> None:
    if asked:
        print(f"mclib {mclib.__version__} (checks: version {CHECKS_VERSION})")
        raise typer.Exit


@app.callback()
def _about(
    context: typer.Context,
    version: bool = option("", "Print the version.", False, "--version", callback=_version, is_eager=True),
) -> None:
    """A course on multiclass classification: build the book, check proofs, grade a class."""
    if context.invoked_subcommand in ("init", "release", "update"):
        check_solutions_are_private()


def main() -> None:
    tune_python()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a pipe on Windows cannot hold every name
    try:
        app(prog_name="mclib")
    except (CourseError, OSError) as error:
        console.print(printable_lines(f"Error: {error}"), markup=False, emoji=False, soft_wrap=True)
        sys.exit(2)
