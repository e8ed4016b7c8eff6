"""The `{practice}` directive: a problem that is drawn with new values and marked in the reader's browser.

Its arguments are the name of a family and a title, but a problem in parts brings its own title.
Families are defined beside the pages, in `practice.js` or `problems.js`.
"""

from collections.abc import Iterable
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase
from typing import Any

from docutils import nodes
from docutils.statemachine import StringList
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from mclib.site import page_scripts
from mclib.site.markup import marked, page_number, raw
from mclib.site.parts import Problems, parts_of

#: What a family needs in order to be drawn and marked, in the order of loading.
ENGINE = ("explore/maths.js", "problems/formula.js", "problems/families.js", "problems/marking.js")
IN_A_PAGE = ("vendor/katex.min.js", *ENGINE, "problems/problem.js", "problems/problem.css")
FILES = ("practice.js", "problems.js")
_NO_SCRIPT = "This problem needs JavaScript."


def try_families(scripts: Iterable[Path], node_modules: Path, on_paper: bool = False) -> dict[Path, Problems]:
    """Return the first problem of each family in each script. No two families may share a name."""
    found = {script: page_scripts.try_out(script, ENGINE, node_modules, on_paper) for script in scripts}
    page_scripts.by_name((name, script) for script in found for name in found[script])
    return found


def find_families(app: Sphinx) -> None:
    if node_modules := parts_of(app).node_modules:
        parts_of(app).problems = try_families(page_scripts.beside_pages(app, *FILES), node_modules)


class Practice(SphinxDirective):
    required_arguments = 1
    optional_arguments = 1
    final_argument_whitespace = True

    def run(self) -> list[nodes.Node]:
        name, *titles = self.arguments
        parts = parts_of(self.env.app)
        box = nodes.container(names=[f"practice-{name}"])
        self.set_source_info(box)
        self.state.document.note_explicit_target(box)
        if not parts.node_modules:  # there is no KaTeX to typeset it, but other pages may link here
            return [box]
        script = next((script for script in parts.problems if name in parts.problems[script]), None)
        if script is None:
            script = Path(self.env.docname).with_name(FILES[0])
            raise self.error(f"There is no family of problems {name!r}. Define it in {script}.")
        problem = parts.problems[script][name]
        if "parts" in problem:
            title = f"{problem['title']} ({problem['points']} points, {problem['minutes']} minutes)"
            lettered = zip(ascii_lowercase, problem["parts"], strict=False)
            body = [self._part(name, problem["title"], letter, part) for letter, part in lettered]
            box += [raw(f'<mc-parts data-family="{name}">'), *body, raw("</mc-parts>")]
        elif titles:
            box["practice"] = title = titles[0]
            box += raw(f'<mc-problem data-family="{name}">{_NO_SCRIPT}</mc-problem>')
        else:
            raise self.error(f"The problem needs a title, after {name!r}.")
        box.insert(0, nodes.paragraph("", title, classes=["admonition-title"]))
        box.attributes.update(family=name, classes=["admonition", "problem"], files=[*IN_A_PAGE, script])
        return [box]

    def _part(self, name: str, title: str, letter: str, part: dict[str, Any]) -> nodes.container:
        """Return the place of one part, which the browser fills. Only a proof box is made here."""
        box = nodes.container(ids=[f"practice-{name}-{letter}"])
        box += raw(f'<mc-problem data-part="{letter}">')
        if "proof" in part:
            lines = StringList(["```{try-proof}", *part["proof"].splitlines(), "```"])
            self.state.nested_parse(lines, self.lineno, box)
            box[-1]["called"] = f"{title}, part ({letter})"
        else:
            box["practice"] = f"{title}, part ({letter})"
            box += raw(_NO_SCRIPT)
        box += raw("</mc-problem>")
        return box


def numbered(app: Sphinx, doctree: nodes.document, docname: str) -> dict[nodes.Element, str]:
    """Return what each of a page's problems is called: Problem 3.2a in section 3.2, or 3A if it has parts."""
    section = page_number(app, docname)
    short = (f"{section}{letter}" for letter in ascii_lowercase)
    long = (f"{section.partition('.')[0]}{letter}" for letter in ascii_uppercase)
    return {box: f"Problem {next(short if 'practice' in box else long)}" for box in marked(doctree, "family")}


def number_problems(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    for box, name in numbered(app, doctree, docname).items():
        next(box.findall(nodes.paragraph))[:0] = [nodes.inline("", f"{name} ", classes=["caption-number"])]
