"""The scripts that lie beside a book's pages, for its practice problems and its interactive figures."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from mclib._errors import CourseError
from mclib.files import tools
from mclib.files.trees import copy_files
from mclib.site.markup import marked

STATIC = Path(__file__).parent / "theme" / "static"
_TRY_OUT = Path(__file__).parent / "scripts" / "try-out.cjs"
# The first two draw the problems that other scripts define, and the rest work on the finished page.
_LAST = ("problems/problem.js", "problems/exam.js", "page.js", "highlights.js")


def beside_pages(app: Sphinx, *patterns: str) -> list[Path]:
    """Return the files that match these patterns in the folders of the pages in `_toc.yml`."""
    folders = sorted({Path(app.srcdir, page).parent for page in app.env.found_docs})
    return [path for folder in folders for pattern in patterns for path in sorted(folder.glob(pattern))]


def by_name(definitions: Iterable[tuple[str, Path]]) -> dict[str, Path]:
    """Return the script that defines each name. No name may have two."""
    scripts: dict[str, Path] = {}
    for name, script in definitions:
        if name in scripts:
            raise CourseError(f"`{name}` is defined twice: in {scripts[name]} and in {script}. Rename one.")
        scripts[name] = script
    return scripts


def try_out(
    script: Path, engine: Iterable[str], node_modules: Path, on_paper: bool = False
) -> dict[str, Any]:
    """Run a script under Node, after those in `engine`. Return its names, each family's with a problem."""
    paths = [node_modules / "katex", *(STATIC / name for name in engine), script]
    command = [tools.program("node"), _TRY_OUT, "paper" if on_paper else "page", *paths]
    try:
        printed = tools.run(str(script), command, script.parent, seconds=60)
    except tools.Unavailable as fault:
        raise CourseError(str(fault)) from fault
    return json.loads(printed.splitlines()[-1])


def link(app: Sphinx, doctree: nodes.document | None) -> None:
    """Make the current page load the `files` of its blocks: the theme's by name, and the book's by path.

    The scripts are not modules, which `file://` would refuse.
    """
    needed = (file for block in marked(doctree, "files") for file in block["files"])
    for file in dict.fromkeys(("dom.js", "practice.js", *needed, "page.js", "highlights.js")):
        name = file.relative_to(app.srcdir).as_posix() if isinstance(file, Path) else file
        if isinstance(file, Path):
            copy_files({name: file}, Path(app.outdir, "_static"))
        if name.endswith(".css"):
            app.add_css_file(name)
        else:
            app.add_js_file(name, priority=600 if name in _LAST else 500, loading_method="defer")
