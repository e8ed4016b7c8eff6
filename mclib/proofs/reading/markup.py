"""LaTeX, Markdown and Unicode's small letters as plain signs. Every line keeps its number."""

import re
import unicodedata
from functools import partial
from itertools import groupby

from mclib.proofs.limits import MAX_CHARACTERS, Invalid

# Signs that only this module writes.
EDGE = "¦"  # where mathematics starts or ends
ROW = "¶"  # a new row, or a wide space
SUM, PRODUCT, FRACTION, OVER, ONE, TRANSPOSED = "⅀", "ℿ", "⅟", "⧸", "𝟙", "⊤"

_SIGNS = {
    "le leq leqslant leqq": "≤", "ge geq geqslant geqq": "≥", "ne neq": "≠", "lt": "<", "gt": ">",
    "cdot times ast": "·", "div": "/", "coloneqq equiv triangleq": "=", "partial part": "∂",
    "sum": SUM, "prod": PRODUCT, "frac dfrac tfrac cfrac nicefrac": FRACTION, "sqrt": "√", "ell": "ℓ",
    "top intercal": TRANSPOSED, "prime": "'", "lbrack": "[", "rbrack": "]", "{ lbrace": "{", "} rbrace": "}",
    "dots ldots cdots": "…", "mid vert lvert rvert": "|", "| Vert lVert rVert": "‖", "_": "_", "colon": ":",
    "langle": "⟨", "rangle": "⟩", "over": OVER, "odot circ": "⊙", "succeq succcurlyeq": "⪰", "succ": "≻",
    "sim": " ", "#": "#", "parallel": "‖", "nabla bigtriangledown triangledown": "∇",
    "( ) [ ]": EDGE, "\\ quad qquad newline par item hfill": ROW, ", ; : > enspace thinspace": " ",
    "log ln": " log ", "exp": " exp ", "max": " max", "min": " min", "arg": " arg", "argmax": " argmax",
    "argmin": " argmin", "in": " in ", "forall": " for all ", "because": " because ", "LaTeX": "",
    "implies Rightarrow Longrightarrow rightarrow to therefore": " ⇒ ", "checkmark": " qed ",
    "iff Leftrightarrow Longleftrightarrow leftrightarrow": " ⇔ ", "impliedby Leftarrow Longleftarrow": " ⇐ ",
    "qed qedhere square blacksquare Box": " qed ",
    "! left right middle big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr Biggl Biggr": "",
    "displaystyle textstyle limits nolimits nonumber notag noindent small large Large": "",
}  # fmt: skip
_COMMANDS = {name: sign for names, sign in _SIGNS.items() for name in names.split()} | {" ": " ", "\n": " \n"}
# What stands for the braces of a command's argument. None drops the argument too.
_WRAPPERS = {
    "mathop pmb mathrm mathit mathbf mathsf mathcal mathbb mathtt boldsymbol bm vec operatorname": ("", ""),
    "text textrm mbox textit textbf texttt emph": ("", ""), "boxed intertext shortintertext": (ROW, ROW),
    "underbrace overbrace": ("(", ")"), "begin end": None,
    "tag label ref eqref hspace vspace phantom color": None,
}  # fmt: skip
_WRAPPED = {name: ends for names, ends in _WRAPPERS.items() for name in names.split()}
_TYPOGRAPHY = str.maketrans("$`&~⟺⟸′’", f"{EDGE}{EDGE}  ⇔⇐''")
_ACCENTS = {"\u0302": "hat", "\u0304": "bar", "\u0303": "tilde"}
_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"  # braces, up to three deep
_COMMAND = re.compile(r"\\([A-Za-z]+)\*?[ \t]*(\{)?|\\(.)|[{}]", re.DOTALL)
_REWRITES = [
    (r"(?m)(?:^|(?<=\s))%.*", ""),
    (r"(?<!\S)\*\*(?=[A-Za-z])([^*\n]*[^*\s])\*\*(?![\w(])", r"\1"),
    (r"(?<![^\s(])\*([A-Za-z](?:[A-Za-z ]*[A-Za-z])?)\*(?![\w(])", r"\1"),
    (r"(?m)^[ \t]*(?:\d{1,2}[.)]|•|\(\d\)(?= +[A-Za-z$\\]))(?=\s)", " "),
    (r"(?s)\\begin\{([pbvB]|small)?matrix\}.{0,2000}?\\end\{\w*matrix\}",  # which is not read, nor dropped
     lambda found: "(\\matrix " + "\n" * found[0].count("\n") + ")"),
    (r"(?i)\bcase +\(?(?:\d|i{1,3}|[abc])\)? *(?:[:.,]|(?= \())", "case "),
    (r"(?<=[A-Za-z]{2})['’](?:s|t|ll|ve|re)\b", ""),
    (r"\\math(?:bb|bbm|bf|ds|cal)\s*(?:\{\s*[1I]\s*\}|[1I])|[𝟏𝕀]", ONE),
    (r"\\not\s*=|=/=", "≠"),
    (r"\\(?:left|right)\.|\\(?:rm|bf|it|cal)\b *|(?<=\\\\)\[-?[\d.]+ *[a-z]{2}\]", ""),
    (r"\\\\[\[(]((?:(?!\\\\[\[(]).)*?)\\\\[\])]", r"$\1$"),  # Markdown's way to write \[ and \]
    (r"\\(?:mathbf|boldsymbol|bm)\s*\{\s*(\\?[^\W_]+)\s*\}", "\u200b\\1\u200b"),
    (r"\\(?:wide|over)?(hat|bar|line|tilde)\s*(?:\{[\s\u200b]*(\\?[^\W_]+)\u200b?(_[^{}]+|_\{[^{}]*\})?\s*\}|(\\[A-Za-z]+|\w))",
     "\u200b\\2\\4_\\1\\3\u200b"),
    (r"(?<=\w)_line\b", "_bar"),
    (r"(?<=[^\W\d])\^(?:\{(?:\*|\\star|\\ast)\}|\*|\\star|\\ast)", "_star"),
    (r"(?<=[^\W\d])\*(?=\s*[=≥≤<>])", "_star"),
    (r"<su([bp])>(.*?)</su[bp]>", lambda found: f"{'_' if found[1] == 'b' else '^'}{{{found[2]}}}"),
    (r"<br ?/?>", ROW),
    (r"(?i)\bq\.e\.d\b", " qed "),
    (r"(?i)\b(?:i\.e|e\.g|s\.t|w\.r\.t)\.", " namely "),
    (r"(?<=[\w)])\.T\b", TRANSPOSED),
    (rf"\\(?:overset|stackrel|underset)({_GROUP})\s*\{{?(\\[a-z]+|[=<>])\}}?([^\n]*?)(?=\\\\|\$|\\\]|\n|$)",
     lambda found: f"{found[2]} {found[3]} {ROW}(by {found[1][1:-1]})"),
    (rf"\\(?:overset|stackrel|underset){_GROUP}\s*(?:\{{([=<>]|\\[lg]eq?)\}})?", r"\1"),
    (rf"(\\(?:under|over)brace{_GROUP})\s*[_^]\s*(?:{_GROUP}|\w)", r"\1"),
]  # fmt: skip


_DEFINITION = re.compile(
    rf"\\(?:(?:re)?newcommand|DeclareMathOperator|def)\*?\s*\{{?\\([A-Za-z]+)\}}?(?:\[(\d)\])?\s*({_GROUP})"
)
_ESCAPES = dict(zip("\a\f\v\b\r\t\n", "afvbrtn", strict=True))


def spellings(text: str) -> list[str]:
    """List what may have been typed, if a Python string with no `r` in front has taken some backslashes.

    A tab or a line's end may also be just that, so the text is also read with fewer of them put back.
    """

    def put_back(shortest: int, found: re.Match[str]) -> str:
        name = _ESCAPES[found[1]] + found[2]
        is_command = name in (*_WRAPPED, "tilde") or not _command(name).startswith("\\")
        return f"\\{name}" if found[1] not in "\r\t\n" or (is_command and len(name) >= shortest) else found[0]

    swallowed = re.compile(r"([\a\f\v\x08\r\t\n])([A-Za-z]+)")
    return list(dict.fromkeys(swallowed.sub(partial(put_back, length), text) for length in (2, 3, 99)))


def without_definitions(text: str) -> str:
    return _DEFINITION.sub(lambda found: "\n" * found[0].count("\n"), text)


def expanded(text: str) -> str:
    """`text` with the commands written out that it defines."""
    definitions, text = _DEFINITION.findall(text), without_definitions(text)
    for name, count, body in definitions[::-1]:  # a later one may use an earlier one
        use = re.compile(rf"\\{name}(?![A-Za-z])" + rf" *(\w|{_GROUP})" * int(count or 0))
        growth = sum(len(body) + len(each[0]) * body.count("#") for each in use.finditer(text))
        if len(text) + growth > MAX_CHARACTERS:
            raise Invalid(f"With `\\{name}` written out, the text passes the limit on its length.")
        template = " ".join(body[1:-1].split()).replace("\\", "\\\\")
        for number in range(1, 1 + int(count or 0)):
            template = template.replace(f"#{number}", rf"\g<{number}>")
        text = use.sub(f"\u200b{template}\u200b", text)
    return text


def plain(text: str) -> str:
    """`text` with one sign for each command, `_{…}` and `^{…}` for small letters, and no typography."""
    if "\n>" in text.strip() and all(line.startswith(">") for line in text.split("\n") if line.strip()):
        text = re.sub(r"(?m)^>", " ", text)  # a quotation in Markdown
    text = re.sub(r"(?s)\\begin\{d?cases\}(.{0,2000}?)\\end\{d?cases\}", _piecewise, text)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)  # type: ignore[call-overload]
    text = _commands(text)
    text = text if text.isascii() else _small_letters(text)
    text = re.sub(r"\^\{\s*(\(\w\))\s*\^?\{?[T⊤]\}?\s*\}", r"^{\1}⊤", re.sub(r"\|\||//", "‖", text))
    text = re.sub(r"\^\s*(?:\{\s*(⊤|'+)\s*\}|(⊤|'))", r"\1\2", text)
    text = re.sub(r"\barg\s*(max|min)", r"arg\1", text)
    text = re.sub(r"<==?>|<->|[⟷↔]", " ⇔ ", text)
    text = re.sub(r"==>|=>|-->|->|[⟹→∴⟶]", " ⇒ ", text)
    return text.replace("&&", ROW).replace("″", "''").translate(_TYPOGRAPHY)


def _piecewise(found: re.Match[str]) -> str:
    """A `cases` environment as a sum of values, each times the indicator of its condition."""
    terms, seen = list[str](), list[str]()
    for row in filter(str.strip, found[1].split("\\\\")):
        value, _, words = row.partition("&")
        condition = re.sub(r"\\(?:text|mbox|mathrm)\s*\{([^{}]*)\}", r" \1 ", words)
        condition = re.sub(r"\b(?:if|for|when|otherwise|else)\b|[$.,;]", " ", condition).strip()
        seen.append(f"[{condition}]" if condition else f"({' - '.join(['1', *seen])})")
        terms.append(f"{seen[-1]}*({value.strip().rstrip(',')})")
    joined = " ".join(" + ".join(terms).split())
    return f"({joined}" + "\n" * found[0].count("\n") + ")"


def _commands(text: str) -> str:
    closing: list[str | None] = []  # for each open brace, what its partner becomes; None inside a dropped one
    parts, position = [], 0
    for found in _COMMAND.finditer(text):
        between, position = text[position : found.start()], found.end()
        dropping = bool(closing) and closing[-1] is None
        name, opens = found[1] or found[3], found[2] or found[0] == "{"
        close: str | None = "}"
        if found[0] == "}":
            sign = (closing.pop() if closing else "}") or ""
        elif name in _WRAPPED:
            sign, close = _WRAPPED[name] or (EDGE if name in ("begin", "end") else "", None)
        else:
            space = " " if name and found[0][-1] in " \t" else ""
            sign = (_command(name) + space if name else "") + ("{" if opens else "")
        if opens:
            closing.append(None if dropping else close)
        parts.append("\n" * between.count("\n") if dropping else between + sign)
    return "".join(parts) + text[position:]


def _command(name: str) -> str:
    if name in _COMMANDS:
        return _COMMANDS[name]
    letter = name.removeprefix("var").upper().replace("LAMBDA", "LAMDA")
    try:
        return unicodedata.lookup(f"GREEK {'CAPITAL' if name[0].isupper() else 'SMALL'} LETTER {letter}")
    except (KeyError, UnicodeError):
        return f"\\{name} "


def _small_letters(text: str) -> str:
    def style(character: str) -> str:
        tag = unicodedata.decomposition(character).partition(" ")[0]
        return "" if character in (SUM, PRODUCT, FRACTION, ONE, "ℓ") else tag

    parts = []
    for tag, run in groupby(text.replace("ᵀ", TRANSPOSED).replace("ŷ", "y_hat"), key=style):
        typed = "".join(run)
        usual = unicodedata.normalize("NFKC", typed)
        if tag == "<super>" and re.fullmatch(r"−?\d+", usual):
            parts.append(f"^{usual}\u200b")  # the zero-width space keeps x²3 from becoming x^23
        else:
            forms = {"<sub>": f"_{{{usual}}}", "<super>": f"^{{{usual}}}", "<font>": usual, "<wide>": usual}
            forms["<fraction>"] = f"{FRACTION}{{{usual.replace('⁄', '}{')}}}"
            parts.append(forms.get(tag, typed))
    return re.sub("[\u0302-\u0304]", lambda found: f"_{_ACCENTS[found[0]]}", "".join(parts))
