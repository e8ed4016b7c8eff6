"""The pages' HTML, in which Markdown, mathematics, code and pictures can neither run nor fetch anything."""

import re
import shlex
from functools import lru_cache
from typing import Any

import nh3
from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

from mclib.classroom.times import show_time
from mclib.files.text import printable, printable_lines
from mclib.reporting import mathml
from mclib.reporting.pictures import EMBEDDED, Pictures

_MAX_TEX = 2_000
_MAX_TEXT = 30_000  # characters of one cell that are formatted; a longer one is shown plain, and cut
_MACRO = re.compile(r"\\(re)?new(command|environment)|\\[gex]?def|\\let|\\Declare")
_PICTURE_TAG = re.compile(r"""<img\b[^<>]{0,200}?\ssrc=["'](?!http)([^"'<>\n]+)["'][^<>]*>""")
_MATH_TAGS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mstyle", "mpadded", "mphantom", "menclose"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mfrac", "msqrt", "mroot"),
    *("mtable", "mtr", "mtd"),
}
_MATH_ATTRIBUTES = {
    *("display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "accent", "linethickness"),
    *("columnalign", "movablelimits", "lspace", "rspace", "width", "minsize", "maxsize", "scriptlevel"),
}
_TEXT_TAGS = {
    *("p", "br", "hr", "em", "strong", "b", "i", "s", "sub", "sup", "code", "pre", "blockquote", "img"),
    *("ul", "ol", "li", "table", "thead", "tbody", "tr", "th", "td", "details", "summary", "h4"),
}
_ALLOWED: dict[str, Any] = {
    "tags": _TEXT_TAGS | _MATH_TAGS,
    "attributes": {"img": {"src", "alt"}, "ol": {"start"}} | dict.fromkeys(_MATH_TAGS, _MATH_ATTRIBUTES),
    "url_schemes": {"data", "attachment"},
}
_LEXER, _FORMATTER = PythonLexer(), HtmlFormatter(nowrap=True)

_LONGEST = 1000  # characters of a student's text


def sheet_text(source: str, pictures: Pictures) -> Markup:
    """The instructor's Markdown, in which simple HTML such as a folded hint is kept."""
    return _clean(_WITH_HTML.render(source), pictures)


def student_text(source: str, pictures: Pictures | None = None) -> Markup:
    """Markdown in which HTML is only text, but for the tag of a picture that came with it."""
    source = _PICTURE_TAG.sub(r"![](<\1>)", source)
    if len(EMBEDDED.sub("", source)) > _MAX_TEXT:
        return Markup("<pre>{}</pre>").format(_cut(source))
    return _clean(_WITHOUT_HTML.render(source), pictures) if "![" in source else _without_pictures(source)


def comment(text: str) -> Markup:
    """A person's comment as it was typed, but for `code` and $mathematics$. Show it with its line breaks."""
    return _clean(_AS_TYPED.renderInline(text))


@lru_cache(maxsize=512)
def inline(source: str) -> Markup:
    return _clean(_WITHOUT_HTML.renderInline(source))


def _prose(text: str) -> Markup:
    """A note: plain text but for `code`."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(_short(text)))))


@lru_cache(maxsize=256)
def code(source: str, marked_line: str = "") -> Markup:
    if len(source) > _MAX_TEXT:
        return escape(_cut(source))
    coloured = highlight(source, _LEXER, _FORMATTER).rstrip("\n").split("\n")
    for number, line in enumerate(source.strip("\n").split("\n")[: len(coloured)]):
        if marked_line and marked_line in line:
            coloured[number] = f"<mark>{coloured[number]}</mark>"
    return Markup("\n".join(coloured))


@lru_cache(maxsize=2048)
def maths(tex: str, display: bool) -> str:
    """MathML, which browsers typeset by themselves. What cannot be converted is shown as it was typed."""
    try:
        if len(tex) > _MAX_TEX or _MACRO.search(tex):  # a macro can expand without bound
            raise ValueError(tex)
        root = mathml.convert(tex, display)
    except Exception:
        return f"<code>{escape(tex)}</code>"
    for element in root.iter():
        element.attrib = {name: value for name, value in element.items() if name in _MATH_ATTRIBUTES}
    return mathml.to_html(root)


@lru_cache(maxsize=256)
def _without_pictures(source: str) -> Markup:
    return _clean(_WITHOUT_HTML.render(source))


def _clean(html: str, pictures: Pictures | None = None) -> Markup:
    def embedded(tag: str, name: str, value: str) -> str | None:
        return value if name != "src" else pictures.address(value) if pictures else None

    return Markup(nh3.clean(html, attribute_filter=embedded, **_ALLOWED))


def _cut(text: str) -> str:
    return text[:_MAX_TEXT] + "\n…"


def _link_target(renderer: Any, tokens: Any, index: int, *_: Any) -> str:
    """A page has no links that lead away, so a link's address follows its text."""
    opening = next(token for token in reversed(tokens[:index]) if token.type == "link_open")
    return "" if opening.markup == "autolink" else f" ({escape(opening.attrGet('href'))})"


def _with_maths(parser: MarkdownIt, **options: bool) -> MarkdownIt:
    parser.use(dollarmath_plugin, double_inline=True, allow_labels=False, **options).use(amsmath_plugin)
    for rule in ("math_inline", "math_inline_double", "math_block", "amsmath"):
        parser.add_render_rule(
            rule,
            lambda _, tokens, i, *__, block=rule != "math_inline": maths(tokens[i].content.strip(), block),
        )
    return parser


def _parser(*, with_html: bool) -> MarkdownIt:
    parser = _with_maths(MarkdownIt("commonmark", {"html": with_html}).enable(["table", "strikethrough"]))
    parser.add_render_rule("link_close", _link_target)
    # Whatever its level, a cell's heading sits below the page's own.
    parser.add_render_rule("heading_open", lambda *_: "<h4>")
    parser.add_render_rule("heading_close", lambda *_: "</h4>")
    return parser


def render(template: str, **values: object) -> str:
    """Fill in one of the templates. They escape all text."""
    return _ENVIRONMENT.get_template(template).render(values)


def _short(text: str, longest: int = _LONGEST) -> str:
    return printable_lines(text[:longest]) + "…" * (len(text) > longest)


_WITH_HTML, _WITHOUT_HTML = _parser(with_html=True), _parser(with_html=False)
_AS_TYPED = _with_maths(MarkdownIt("zero").enable("backticks"), allow_space=False, allow_digits=False)
_LOADER = PackageLoader("mclib.reporting")
_ENVIRONMENT = Environment(
    loader=_LOADER, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_ENVIRONMENT.filters |= {
    "points": lambda value: f"{round(value, 2) + 0.0:g}",
    "prose": _prose,
    "short": _short,
    "typed": comment,
    "markdown": student_text,
    "time": show_time,
    "shell": lambda text: shlex.quote(printable(text)),
}
