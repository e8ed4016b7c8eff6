"""The `mclib` command. Each command is thin: it parses, calls one function below it, and prints."""

import typer

__all__ = ["main"]

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def _about() -> None:
    """A course on multiclass classification: build the book, check proofs, grade a class."""


def main() -> None:
    app()
