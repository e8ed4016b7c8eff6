"""The `{explore}` directive: an interactive figure that needs no kernel. Its body is the caption.

A figure is the script `explore/NAME.js` beside the pages. Its data, if it has any, is what `given()` in
`explore/NAME.py` returns. The option `still` is its caption in print.
"""

import html
import json
import runpy
import traceback
from pathlib import Path
from typing import ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from mclib._errors import CourseError
from mclib.site import page_scripts
from mclib.site.markup import raw
from mclib.site.parts import parts_of

_ENGINE = ("explore/maths.js", "explore/controls.js", "explore/drawing.js")
_NO_SCRIPT = "This figure needs JavaScript."


def find_figures(app: Sphinx) -> None:
    parts = parts_of(app)
    scripts = page_scripts.beside_pages(app, "explore/[!.]*.js")
    parts.figures = page_scripts.by_name((script.stem, script) for script in scripts)
    if not parts.node_modules:
        return
    for name, script in parts.figures.items():
        if f"mc-{name}" not in page_scripts.try_out(script, _ENGINE, parts.node_modules):
            raise CourseError(f"{script} must define the element `mc-{name}`, after the name of the file.")


def _given(program: Path) -> str:
    """Return a figure's data as JSON."""
    if not program.exists():
        return "{}"
    try:
        return json.dumps(runpy.run_path(str(program))["given"](), separators=(",", ":"), allow_nan=False)
    except Exception as error:
        fault = "".join(traceback.format_exception(error, limit=-2))
        raise CourseError(f"{program} must define `given()`, which returns plain data:\n{fault}") from error


class Explore(SphinxDirective):
    required_arguments = 1
    has_content = True
    option_spec: ClassVar = {"name": directives.unchanged, "still": directives.unchanged}

    def run(self) -> list[nodes.Node]:
        name = self.arguments[0]
        scripts = parts_of(self.env.app).figures
        if name not in scripts:
            script = Path(self.env.docname).with_name("explore") / f"{name}.js"
            raise self.error(f"There is no interactive figure {name!r}. Write it in {script}.")
        self.assert_has_content()
        data = html.escape(_given(scripts[name].with_suffix(".py")))
        element = f'<mc-{name} class="mc-explore" data-given="{data}">{_NO_SCRIPT}</mc-{name}>'
        caption, messages = nodes.caption(), []
        for kind, words in (("live", " ".join(self.content)), ("still", self.options.get("still"))):
            if words:
                text, faults = self.parse_inline(words, lineno=self.lineno)
                caption += nodes.inline("", "", *text, nodes.Text(" "), classes=[f"mc-{kind}"])
                messages += faults
        files = ["explore/explore.css", *_ENGINE, scripts[name]]
        figure = nodes.figure("", raw(element), caption, files=files)
        self.set_source_info(figure)
        self.add_name(figure)
        self.state.document.note_implicit_target(figure)  # Sphinx numbers only figures that have an id
        return [figure, *messages]
