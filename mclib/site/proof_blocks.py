"""The directives `checked-proof`, which the build checks, and `try-proof`, which the reader types."""

import functools
import hashlib
import re
from collections.abc import Callable
from typing import Any, ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from jinja2 import Environment, PackageLoader
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective

from mclib import proofs
from mclib.site.markup import raw
from mclib.site.maths import typeset_at
from mclib.site.parts import parts_of

logger = logging.getLogger(__name__)

_VERDICTS = ("proved", "refuted", "undecided", "incomplete", "invalid")
_PROOF_LINE = re.compile(r"^[ \t]*proof[ \t]*(?:#.*)?$\n?", re.MULTILINE)
_MODEL_LINE = re.compile(r"^[ \t]*model[ \t]*$\n?", re.MULTILINE)
_TEMPLATES = Environment(loader=PackageLoader("mclib.site", "theme"), autoescape=True)
_HTML: Any = _TEMPLATES.get_template("proofs.html").module


def _stored_id(problem: str, starter: str) -> str:
    """Return the id of a proof box. Readers' browsers keep their progress under it, so it must not change."""
    hashes = b"".join(hashlib.sha256(text.encode()).digest() for text in (problem, starter))
    return f"proof-{hashlib.sha256(hashes).hexdigest()[:8]}"


class _ProofDirective(SphinxDirective):
    has_content = True

    def block(self) -> tuple[nodes.container, Callable[[str], str]]:
        """Return the empty block, and a function that typesets its formulas."""
        self.assert_has_content()
        node = nodes.container(classes=["proof-block"])
        self.set_source_info(node)
        return node, functools.partial(typeset_at, self.env.app, node)


class CheckedProof(_ProofDirective):
    """A whole proof file, typeset with its declarations folded. An unexpected verdict fails the build."""

    option_spec: ClassVar = {
        "expect": lambda verdict: directives.choice(verdict, _VERDICTS),
        "name": directives.unchanged,
        "open": directives.flag,
    }

    def run(self) -> list[nodes.Node]:
        node, typeset = self.block()
        source = "\n".join(self.content)
        report = proofs.check(source)
        expected = self.options.get("expect", "proved")
        if report.verdict != expected:
            found = f"{report.verdict} at its line {report.line}" if report.line else report.verdict
            logger.warning("this proof is %s, not %s: %s", found, expected, report.message, location=node)
        node += raw(_HTML.checked(report, source, "open" in self.options, typeset))
        self.add_name(node)
        return [node]


class TryProof(_ProofDirective):
    """A problem, the line `proof`, the starting text, and model proofs, each after a line `model`."""

    def run(self) -> list[nodes.Node]:
        node, typeset = self.block()
        posed, *models = (part.rstrip("\n") for part in _MODEL_LINE.split("\n".join(self.content)))
        problem, *rest = _PROOF_LINE.split(posed, maxsplit=1)
        problem, starter = problem.strip(), "".join(rest)
        alone = proofs.check(problem, "")
        if alone.verdict == "invalid":
            logger.warning("this problem is invalid: %s", alone.message, location=node)
            return []
        try:
            scheme = proofs.tested_scheme(problem, models).to_json() if models else ""
        except ValueError as error:
            logger.warning("this marking scheme cannot be used: %s", error, location=node)
            return []
        node["ids"].append(_stored_id(problem, starter))
        statement = proofs.typeset_problem(problem).to_html(typeset)
        if parts_of(self.env.app).lab:
            node.attributes.update(problem=problem, files=["try-proof.js"])
            node += raw(_HTML.editor(statement, problem, starter, scheme))
        else:
            node += raw(_HTML.on_paper(statement, f"{problem}\n\nproof\n{starter}"))
        return [node]
