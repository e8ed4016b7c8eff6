"""The `mclib` command. Each command is thin: it parses, calls one function below it, and prints."""

import sys
from importlib import import_module
from importlib.util import find_spec

import typer

from mclib._errors import CourseError
from mclib.cli._shared import console

__all__ = ["main"]

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

for _name in ["demo", "build", "prove", "init", "collect", "deadline", "grade", "report", "review", "export"]:
    if find_spec(f"mclib.cli.{_name}"):
        app.command()(getattr(import_module(f"mclib.cli.{_name}"), _name))


@app.callback()
def _about() -> None:
    """A course on multiclass classification: build the book, check proofs, grade a class."""


def main() -> None:
    try:
        app(prog_name="mclib")
    except (CourseError, OSError) as error:
        console.print(f"Error: {error}", markup=False, emoji=False, soft_wrap=True)
        sys.exit(2)
