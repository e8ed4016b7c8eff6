"""`mclib init`."""

from pathlib import Path
from typing import Annotated

import typer


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to make the class folder.")],
    book_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Where you publish the site, so that sheets link to it.")
    ] = None,
) -> None:
    """Make a class folder: an nbgrader course with the sheets."""
    from mclib.grading import new_class

    names = new_class.init(folder, book_url)
    print(f"Made the class folder {folder}, with the sheets {', '.join(names)}.")
    print(
        f"Hand out {folder / 'release' / names[0]}. Keep {folder / 'source'} private: it has the solutions."
    )
