"""What the commands have in common. Data goes to stdout; progress and errors go to `console`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

console = Console(stderr=True, highlight=False)

CourseOption = Annotated[Path, typer.Option("--course", metavar="DIR", help="The class folder.")]
