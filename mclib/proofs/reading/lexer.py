"""Text to tokens, a list for each line. Loose typing is made regular here."""

import re
import unicodedata
from collections.abc import Collection
from typing import NamedTuple

from mclib.proofs.limits import MAX_CHARACTERS, MAX_DIGITS, Invalid
from mclib.proofs.reading import markup

KEYWORDS = ("index", "var", "let", "given", "allow", "goal", "find", "proof", "have", "show", "qed")
RELATIONS = ("=", "<=", "<", ">=", ">", "!=")
OPERATORS = ("+", "-", "*", "/", "^")
ARROWS = {"⇔": "=", "⇒": "<=", "⇐": ">="}  # with the relation that each states between two indicators
DEFINITENESS = ("⪰", "≽", "≻")  # as typed; between numbers and vectors they are plain inequalities
OPENING, CLOSING = ("(", "[", "{"), (")", "]", "}")

_DEPTHS = dict.fromkeys((*OPENING, "⟨"), 1) | dict.fromkeys((*CLOSING, "⟩"), -1)
_SPELLINGS = {
    "**": "^", "==": "=", "≤": "<=", "⩽": "<=", "≦": "<=", "≥": ">=", "⩾": ">=", "≧": ">=", "≠": "!=",
    "−": "-", "–": "-", "—": "-", "‐": "-", "·": "*", "⋅": "*", "×": "*", "∗": "*", "∙": "*", "÷": "/",
    "∕": "/", ":=": "=", "≔": "=", "≡": "=", "…": "..", "...": "..", "ln": "log", "√": "sqrt", "∈": "in",
    "∎": "qed", "□": "qed", "■": "qed", "✓": "qed", "QED": "qed", "∀": "all", "∑": "sum", "∏": "prod",
    "=<": "<=", "⪰": ">=", "≽": ">=", "≻": ">", "∘": "⊙", ".*": "⊙", "。": ".", "、": ",",
    markup.SUM: "sum", markup.PRODUCT: "prod",
}  # fmt: skip
_TOKEN = re.compile(
    rf"""(?P<space>[\s\u200b\ufeff]+)
    | (?P<big>(?:sum|prod|[Σ∑Π∏])_(?:\{{[A-Za-z0-9]+\}}|[A-Za-z0-9_]+'*|[α-ω]))
    | (?P<number>(?:[0-9]+(?:\.[0-9]+)?|(?<![A-Za-z])\.[0-9]+)(?:[eE][-+]?[0-9]{{1,2}}(?![0-9]))?)
    | (?P<name>[A-Za-z](?:[A-Za-z0-9]|_(?![{{(\[α-ω]))*'*|[Α-Ωα-ωϑϕϵµℓ][0-9]*(?:_[A-Za-z0-9]+)*'*
        |[√∈∎□■✓∀∑∏{markup.SUM}{markup.PRODUCT}])
    | (?P<sign>\*\*|(?<=[\w)] )\.\*|=<|[=<>!:]=|\.\.\.?
        |[-+*/^=<>()\[\]{{}},:≤⩽≦≥⩾≧≠≔≡−–—‐·⋅×∗∙÷∕…_'|‖⟨⟩∂∇⪰≽≻⊙∘@\#、]
        |[{markup.FRACTION}{markup.ONE}{markup.TRANSPOSED}{markup.OVER}])
    | (?P<mark>[.。;?!"“”⇒⇔⇐{markup.EDGE}{markup.ROW}])
    | (?P<unknown>\\[A-Za-z]+|.)""",
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    kind: str  # number, name, sign, big (sum_k, prod_i), mark (of punctuation), unknown, or end
    text: str
    line: int
    gap: int = 0  # the spaces before it
    typed: str = ""

    @property
    def depth(self) -> int:
        """1 if it opens a bracket, and -1 if it closes one."""
        return _DEPTHS.get(self.text, 0)

    @property
    def stem(self) -> str:
        """Its text before any `_`."""
        return self.text.partition("_")[0]

    @property
    def quoted(self) -> str:
        """Its text for a message. It may be any character at all."""
        text = {markup.EDGE: "$", markup.ROW: "\\\\", markup.FRACTION: "\\frac"}.get(self.text, self.text)
        return f"`{text[:30]}`" if text.isprintable() else f"U+{ord(text[0]):04X}"


Lines = list[list[Token]]


def split_lines(text: str) -> list[str]:
    """Lines as an editor counts them; `str.splitlines` also breaks at form feeds and the like."""
    return re.split(r"\r\n|\r|\n", text)


def _apart_from_remark(line: str) -> tuple[str, str]:
    """Split a line at its `#`. In `#{i : ...}` that sign counts a set, and starts no remark."""
    code, *remark = re.split(r"(?<!\\)#(?!\\?\{)", line, maxsplit=1)
    return code, "".join(remark)


def remarks(text: str) -> dict[int, str]:
    """The comment at the end of each line that has mathematics before it."""
    parts = map(_apart_from_remark, split_lines(markup.without_definitions(text)))
    return {n: remark.strip() for n, (code, remark) in enumerate(parts, 1) if code.strip() and remark.strip()}


def token_lines(text: str) -> Lines:
    """The tokens of each line that has any."""
    if len(text) > MAX_CHARACTERS:
        raise Invalid(f"The text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}.")
    code = markup.plain("\n".join(_apart_from_remark(line)[0] for line in split_lines(markup.expanded(text))))
    return [found for number, line in enumerate(code.split("\n"), 1) if (found := tokens(line, number, 1))]


def tokens(line: str, number: int, gap: int = 0) -> list[Token]:
    found: list[Token] = []
    for match in _TOKEN.finditer(line):
        kind, typed = str(match.lastgroup), match.group()
        if kind == "space":
            gap += len(typed.expandtabs(4).replace("\u200b", ""))
            continue
        if len(typed) > MAX_DIGITS:
            raise Invalid(f"A number or a name may have at most {MAX_DIGITS} characters.", number)
        if kind == "big":
            operator, _, index = typed.partition("_")
            text = f"{'sum' if operator in ('sum', 'Σ', '∑') else 'prod'}_{_latin(index.strip('{}'))}"
        else:
            text = _SPELLINGS.get(typed) or (_latin(typed) if kind == "name" else typed)
        found.append(Token(kind, text, number, gap, typed))
        gap = 0
    return found


def blocks(lines: Lines) -> Lines:
    """Join the lines of each statement that starts with a keyword, and of each passage between them."""
    found: Lines = []
    for line in lines:
        if found and _continues(found[-1], line):
            found[-1].extend(line)
        else:
            found.append(list(line))
    return found


def statements(lines: Lines) -> Lines:
    """The tokens of each statement of a problem."""
    found = blocks(lines)
    for first in (block[0] for block in found if block[0].text not in KEYWORDS):
        if first.text.lower() in KEYWORDS:
            raise Invalid(f"Write `{first.text.lower()}` in lower case.", first.line)
        raise Invalid(
            f"A line of a problem cannot start with {first.quoted}. Start it with a keyword such as "
            "`var`, `given` or `goal`, or with `#` for a comment. The proof follows a line `proof`.",
            first.line,
        )
    return found


def _continues(block: list[Token], line: list[Token]) -> bool:
    if line[0].text in KEYWORDS or block[0].text == "proof":
        return False
    starts_open = line[0].text in (*RELATIONS, *OPERATORS, *ARROWS, "by", "using")
    ends_open = block[-1].text in (*RELATIONS, *OPERATORS, ":", ",", "using", "have", "show")
    return block[0].text not in KEYWORDS or starts_open or ends_open or sum(each.depth for each in block) > 0


def split_at(some: list[Token], signs: Collection[str] = (",",)) -> Lines:
    """Split tokens at each of `signs` that is in no bracket, and leave those signs out."""
    parts: Lines = [[]]
    depth = 0
    for token in some:
        depth += token.depth
        if token.text in signs and depth <= 0:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def spelt(some: list[Token]) -> str:
    return "".join(token.text for token in some)


def _latin(name: str) -> str:
    """`θ_hat` as `theta_hat`."""
    if name[0] == "ℓ":
        return "ell" + name[1:]
    words = unicodedata.name(unicodedata.normalize("NFKC", name[0])[0], "").split()
    if words[:1] != ["GREEK"]:
        return name
    letter = words[-1].lower().replace("lamda", "lambda")
    return (letter.title() if "CAPITAL" in words else letter) + name[1:]
