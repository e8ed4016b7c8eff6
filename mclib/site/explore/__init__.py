"""The `{explore}` directive: an interactive figure that needs no kernel. Its body is the caption.

The option `still` is the caption in print, where the figure shows the state that its script's `still` sets.
"""

import html
import json
import shutil
from pathlib import Path
from typing import Any, ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from mclib.site.explore.data import FIGURES

_STATIC = Path(__file__).parent / "static"


class Explore(SphinxDirective):
    required_arguments = 1
    has_content = True
    option_spec: ClassVar = {"name": directives.unchanged, "still": directives.unchanged}

    def run(self) -> list[nodes.Node]:
        name = self.arguments[0]
        if name not in FIGURES:
            raise self.error(f"There is no interactive figure {name!r}. Choose from {', '.join(FIGURES)}.")
        self.assert_has_content()
        data = html.escape(json.dumps(FIGURES[name](), separators=(",", ":")))
        element = (
            f'<mc-{name} class="mc-explore" data-given="{data}">This figure needs JavaScript.</mc-{name}>'
        )
        caption, messages = nodes.caption(), []
        for kind, words in (("live", " ".join(self.content)), ("still", self.options.get("still"))):
            if words:
                text, faults = self.parse_inline(words, lineno=self.lineno)
                caption += nodes.inline("", "", *text, nodes.Text(" "), classes=[f"mc-{kind}"])
                messages += faults
        figure = nodes.figure("", nodes.raw("", element, format="html"), caption, explore=name)
        self.set_source_info(figure)
        self.add_name(figure)
        self.state.document.note_implicit_target(figure)  # Sphinx numbers only figures that have an id
        return [figure, *messages]


def _link_files(app: Sphinx, page: str, template: str, context: Any, doctree: nodes.document | None) -> None:
    """Only a page with such a figure loads its files. They are not modules, which `file://` would refuse."""
    figures = doctree.findall(nodes.figure) if doctree else []
    if names := sorted({figure["explore"] for figure in figures if "explore" in figure}):
        app.add_css_file("explore/explore.css")
        for script in ("maths", "controls", "drawing", *names):
            app.add_js_file(f"explore/{script}.js", loading_method="defer")


def _copy_files(app: Sphinx) -> None:
    if app.builder.format == "html":
        target = Path(app.outdir) / "_static" / "explore"
        target.mkdir(parents=True, exist_ok=True)
        for file in _STATIC.iterdir():
            shutil.copyfile(file, target / file.name)


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_directive("explore", Explore)
    app.connect("builder-inited", _copy_files)
    app.connect("html-page-context", _link_files)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
