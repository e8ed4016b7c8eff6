"""Markdown, mathematics and code as HTML that can neither run nor fetch anything."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

from mclib.grading import mathml

IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif")

_MAX_TEX = 2_000
_MAX_TEXT = 30_000  # characters of one cell that are formatted; a longer one is shown plain, and cut
_PASTED_IMAGE = re.compile(r"data:image/(png|jpeg|gif);base64,[A-Za-z0-9+/=]*")
_MACRO = re.compile(r"\\(re)?new(command|environment)|\\[gex]?def|\\let|\\Declare")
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
_CLEANER = nh3.Cleaner(
    tags=_TEXT_TAGS | _MATH_TAGS,
    attributes={"img": {"src", "alt"}, "ol": {"start"}} | dict.fromkeys(_MATH_TAGS, _MATH_ATTRIBUTES),
    url_schemes={"data"},
    attribute_filter=lambda tag, name, value: None if name == "src" and not _is_image(value) else value,
)
_LEXER, _FORMATTER = PythonLexer(), HtmlFormatter(nowrap=True)


@lru_cache(maxsize=512)
def sheet_text(source: str) -> Markup:
    """The instructor's Markdown, in which simple HTML such as a folded hint is kept."""
    return Markup(_CLEANER.clean(_WITH_HTML.render(source, {})))


def student_text(source: str, attachments: Mapping[str, Any] | None = None) -> Markup:
    """Markdown in which HTML is only text."""
    if len(_PASTED_IMAGE.sub("", source)) > _MAX_TEXT:
        return Markup("<pre>{}</pre>").format(_cut(source))
    if not attachments and len(source) <= _MAX_TEXT:
        return _plain_markdown(source)
    return Markup(_CLEANER.clean(_WITHOUT_HTML.render(source, {"attachments": attachments or {}})))


@lru_cache(maxsize=512)
def inline(source: str) -> Markup:
    return Markup(_CLEANER.clean(_WITHOUT_HTML.renderInline(source, {})))


def sentence(text: str) -> Markup:
    """A note: plain text but for `code`."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


@lru_cache(maxsize=256)
def code(source: str) -> Markup:
    if len(source) > _MAX_TEXT:
        return escape(_cut(source))
    return Markup(highlight(source, _LEXER, _FORMATTER).rstrip("\n"))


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


def image_address(bundle: Mapping[str, Any]) -> str | None:
    for mime in IMAGE_TYPES:
        if mime in bundle and _is_image(
            address := f"data:{mime};base64,{''.join(''.join(bundle[mime]).split())}"
        ):
            return address
    return None


@lru_cache(maxsize=256)
def _plain_markdown(source: str) -> Markup:
    return Markup(_CLEANER.clean(_WITHOUT_HTML.render(source, {})))


def _cut(text: str) -> str:
    return text[:_MAX_TEXT] + "\n…"


def _is_image(address: str) -> bool:
    return bool(_PASTED_IMAGE.fullmatch(address))


def _image(renderer: Any, tokens: Any, index: int, options: Any, env: dict[str, Any]) -> str:
    token = tokens[index]
    source = token.attrGet("src")
    name = MarkdownIt().normalizeLinkText(source).removeprefix("attachment:")
    address = source if _is_image(source) else image_address(env.get("attachments", {}).get(name, {}))
    alt = escape(token.content or "image")
    return f'<img src="{address}" alt="{alt}">' if address else f"<em>[{alt}]</em>"


def _parser(*, with_html: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": with_html}).enable(["table", "strikethrough"])
    parser.use(dollarmath_plugin, double_inline=True, allow_labels=False).use(amsmath_plugin)
    for rule in ("math_inline", "math_inline_double", "math_block", "amsmath"):
        parser.add_render_rule(
            rule,
            lambda _, tokens, i, *__, block=rule != "math_inline": maths(tokens[i].content.strip(), block),
        )
    parser.add_render_rule("image", _image)
    # Whatever its level, a cell's heading sits below the page's own.
    parser.add_render_rule("heading_open", lambda *_: "<h4>")
    parser.add_render_rule("heading_close", lambda *_: "</h4>")
    return parser


_WITH_HTML, _WITHOUT_HTML = _parser(with_html=True), _parser(with_html=False)
