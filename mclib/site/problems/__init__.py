"""The `{practice}` directive: a problem that is drawn with new values and marked in the reader's browser.

Its arguments are the name of a family in `static/families` and a title.
"""

import re
import shutil
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from mclib.site.parts import parts_of

STATIC = Path(__file__).parent / "static"
#: What a family needs in order to be drawn and marked, in the order of loading.
SCRIPTS = ("explore/maths.js", "problems/formula.js", "problems/families.js", "problems/marking.js")


def families() -> dict[str, str]:
    """Return the name of the script that defines each family."""
    return {
        name: script.name
        for script in sorted((STATIC / "families").glob("*.js"))
        for name in re.findall(r'\bfamily\("([^"]+)"', script.read_text(encoding="utf-8"))
    }


class Practice(SphinxDirective):
    required_arguments = 2
    final_argument_whitespace = True

    def run(self) -> list[nodes.Node]:
        name, title = self.arguments
        if name not in families():
            raise self.error(f"There is no family of problems {name!r}. Choose from {', '.join(families())}.")
        if not parts_of(self.env.app).node_modules:  # it is typeset in the browser, by KaTeX
            return []
        heading = nodes.paragraph("", title, classes=["admonition-title"])
        element = f'<mc-problem data-family="{name}">This problem needs JavaScript.</mc-problem>'
        box = nodes.container("", heading, nodes.raw("", element, format="html"), practice=title, family=name)
        box["classes"] += ["admonition", "problem"]
        box["names"].append(f"practice-{name}")
        self.set_source_info(box)
        self.state.document.note_explicit_target(box)
        return [box]


def _problems(doctree: nodes.document | None) -> list[nodes.container]:
    return [box for box in doctree.findall(nodes.container) if "family" in box] if doctree else []


def _number(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """The problems of section 3.2 are 3.2a, 3.2b and so on."""
    section = ".".join(map(str, app.env.toc_secnumbers.get(docname, {}).get("", ())))
    for box, letter in zip(_problems(doctree), ascii_lowercase, strict=False):
        heading = next(box.findall(nodes.paragraph))
        heading[:0] = [nodes.inline("", f"Problem {section}{letter} ", classes=["caption-number"])]


def _link_files(app: Sphinx, page: str, template: str, context: Any, doctree: nodes.document | None) -> None:
    if problems := _problems(doctree):
        script_of = families()
        own = sorted({f"problems/families/{script_of[box['family']]}" for box in problems})
        app.add_css_file("problems/problem.css")
        for script in ("vendor/katex.min.js", *SCRIPTS, *own, "problems/problem.js"):
            app.add_js_file(script, loading_method="defer")


def _copy_files(app: Sphinx) -> None:
    if app.builder.format == "html":
        target = Path(app.outdir) / "_static" / "problems"
        shutil.copytree(STATIC, target, copy_function=shutil.copyfile, dirs_exist_ok=True)


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_directive("practice", Practice)
    app.connect("builder-inited", _copy_files)
    app.connect("doctree-resolved", _number)
    app.connect("html-page-context", _link_files)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
