"""Build a few pages quickly while writing them: `python -m mclib.site.preview PAGE... --out DIR`."""

import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from sphinx.application import Sphinx

from mclib import _sources
from mclib._errors import CourseError
from mclib.site.book import Book, build_book

_MARKER = ".mclib-preview"
# What a page says about the pages that a preview leaves empty.
_MISSING_TARGET = re.compile(
    r"undefined label|term not in glossary|equation not found|could not find bibtex key|unknown document"
    r"|label '.*' not found|myst\.xref_missing|reference target not found|local id not found"
    r"|toctree contains reference"
)


def build_preview(source: Path, pages: list[Path], out: Path, lab: bool = False) -> Book:
    """Build `pages` (files or folders) in full, and every other page as its title alone."""
    chosen = [page.resolve() for page in pages]
    for page in chosen:
        if not (page.exists() and page.is_relative_to(source.resolve())):
            raise CourseError(f"{page} is not a page or folder of the book in {source}.")
    if (site := out / "html").exists() and not (out / _MARKER).exists():
        raise CourseError(f"{site} is not from a preview, and would be replaced. Choose another --out.")
    out.mkdir(parents=True, exist_ok=True)
    (out / _MARKER).touch()

    def keep_chosen(app: Sphinx, name: str, text: list[str]) -> None:
        path = Path(app.env.doc2path(name)).resolve()
        if not any(path.is_relative_to(page) for page in chosen):
            title = re.search(r"^# .*", text[0], re.MULTILINE)
            text[0] = title[0] if title else f"# {name}"

    book = build_book(source, out, {"mclib_handouts": lab}, keep_chosen)
    return replace(book, warnings=[w for w in book.warnings if not _MISSING_TARGET.search(w)])


def main(
    pages: Annotated[list[Path], typer.Argument(help="Pages, or folders of pages.")],
    out: Annotated[Path, typer.Option(help="A scratch folder.")] = Path("_build/preview"),
    lab: Annotated[
        bool, typer.Option(help="Include the downloads and the lab, which proofs in the page need.")
    ] = False,
) -> None:
    """Build some pages of the book. References to the other pages are not checked."""
    try:
        book = build_preview(_sources.root(), pages, out.resolve(), lab)
    except CourseError as error:
        print(error, file=sys.stderr)
        raise typer.Exit(2) from None
    for line in [*book.warnings, *(f"Left out {part}" for part in book.left_out)]:
        print(line, file=sys.stderr)
    print(book.html)
    raise typer.Exit(1 if book.warnings else 0)


if __name__ == "__main__":
    typer.run(main)
