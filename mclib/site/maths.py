"""Sphinx's maths renderer. A formula that cannot be typeset is a warning, and so fails the build."""

import html
import re

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.math import get_node_equation_number
from sphinx.writers.html5 import HTML5Translator

from mclib.site.parts import parts_of
from mclib.site.typeset import BadTeX

logger = logging.getLogger(__name__)

_SHORT = 16  # symbols; so many fit on any phone, inside a box


def typeset_at(app: Sphinx, node: nodes.Node | None, tex: str, display: bool = False) -> str:
    """Return `tex` as HTML, or as code if it has a fault. That is reported at `node`, if there is one."""
    try:
        return parts_of(app).typeset(tex, display)
    except BadTeX as error:
        if node is not None:
            logger.warning("cannot typeset `%s`: %s", tex, error, location=node)
        return f"<code>{html.escape(tex)}</code>"


def keep_short_formulas_whole(doctree: nodes.document) -> None:
    """Let no line end inside a short formula, or between it and the comma or full stop after it."""
    for formula in list(doctree.findall(nodes.math)):
        if len(re.findall(r"\\[a-zA-Z]+|[^\s{}_^]", formula.astext())) > _SHORT:
            continue
        parent, position = formula.parent, formula.parent.index(formula)
        whole = nodes.inline("", "", formula, classes=["unbroken"])
        parent[position] = whole
        following = parent.children[position + 1 : position + 2]
        if following and isinstance(following[0], nodes.Text):
            rest = following[0].lstrip(".,;:?!)")
            whole += nodes.Text(following[0][: len(following[0]) - len(rest)])
            parent[position + 1] = nodes.Text(rest)


def visit_inline(writer: HTML5Translator, node: nodes.math) -> None:
    writer.body.append(writer.starttag(node, "span", "", CLASS="math"))
    writer.body.append(typeset_at(writer.builder.app, node, node.astext()) + "</span>")
    raise nodes.SkipNode


def _roomy_matrix(tex: str) -> str:
    """Give the fractions in a SymPy matrix their full size; as it prints them they are tiny, and touch."""
    if r"\begin{matrix}" not in tex or r"\frac" not in tex:
        return tex
    tex = tex.replace(r"\\", r"\\[1em]\displaystyle ").replace(" & ", r" & \displaystyle ")
    return tex.replace(r"\begin{matrix}", r"\begin{matrix}\displaystyle ")


def visit_block(writer: HTML5Translator, node: nodes.math_block) -> None:
    tex = node.astext().strip()
    is_output = "output" in node["classes"]
    if is_output:
        tex = _roomy_matrix(tex)
    elif r"\\" in tex and r"\begin" not in tex and r"\substack" not in tex:
        tex = rf"\begin{{aligned}}{tex}\end{{aligned}}"  # as Sphinx's own renderers do
    # A cell's output is set like running text, so that a long SymPy expression can break across lines.
    markup = typeset_at(writer.builder.app, node, tex, display=not is_output)
    writer.body.append(writer.starttag(node, "div", CLASS="math"))
    writer.body.append(f'<div class="formula">{markup}</div>')
    if node.get("number"):
        writer.body.append(f'<span class="eqno">({get_node_equation_number(writer, node)})</span>')
    writer.body.append("</div>\n")
    raise nodes.SkipNode
