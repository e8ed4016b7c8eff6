"""Text to tokens, grouped into statements. Loose typing is made regular here."""

import re
import unicodedata
from typing import NamedTuple

from mclib.proofs.limits import MAX_CHARACTERS, MAX_DIGITS, Invalid

KEYWORDS = ("index", "var", "let", "given", "allow", "goal", "find", "proof", "have", "show", "qed")
RELATIONS = ("=", "<=", "<", ">=", ">", "!=")
_OPERATORS = ("+", "-", "*", "/", "^")

_SPELLINGS = {
    "**": "^", "==": "=", "≤": "<=", "⩽": "<=", "≦": "<=", "≥": ">=", "⩾": ">=", "≧": ">=", "≠": "!=",
    "−": "-", "–": "-", "—": "-", "‐": "-", "·": "*", "⋅": "*", "×": "*", "∗": "*", "∙": "*", "÷": "/",
    "∕": "/", "{": "(", "}": ")", ":=": "=", "…": "..", "...": "..", "ln": "log", "√": "sqrt", "∈": "in",
    "∎": "qed", "□": "qed", "QED": "qed",
}  # fmt: skip
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_TOKEN = re.compile(
    rf"""(?P<space>[\s\u200b\ufeff]+)
    | (?P<big>(?:sum|prod|[Σ∑Π∏])_(?:\{{\w+\}}|[A-Za-z0-9_]+|[α-ω]))
    | (?P<number>(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]{{1,2}}(?![0-9]))?)
    | (?P<name>[A-Za-z][A-Za-z0-9_]*'*|[Α-Ωα-ωϑϕϵµℓ][0-9]*(?:_[A-Za-z0-9_]+)?'*|[√∈∎□])
    | (?P<power>⁻?[{_SUPERSCRIPTS}]+)
    | (?P<sign>\*\*|[=<>!:]=|\.\.\.?|[-+*/^=<>()\[\]{{}},:≤⩽≦≥⩾≧≠−–—‐·⋅×∗∙÷∕…])""",
    re.VERBOSE,
)


class Token(NamedTuple):
    kind: str  # number, name, sign, big (sum_k, prod_i), or end
    text: str
    line: int


def split_lines(text: str) -> list[str]:
    """Lines as an editor counts them; `str.splitlines` also breaks at form feeds and the like."""
    return re.split(r"\r\n|\r|\n", text)


def remarks(text: str) -> dict[int, str]:
    """The comment at the end of each line that has mathematics before it."""
    parts = (line.partition("#") for line in split_lines(text))
    return {
        n: remark.strip() for n, (code, _, remark) in enumerate(parts, 1) if code.strip() and remark.strip()
    }


def statements(text: str) -> list[list[Token]]:
    """The tokens of each statement, with its continuation lines."""
    if len(text) > MAX_CHARACTERS:
        raise Invalid(f"The text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}.")
    found: list[list[Token]] = []
    for number, line in enumerate(split_lines(text), 1):
        tokens = _tokens(line.partition("#")[0], number)
        if not tokens:
            continue
        first = tokens[0].text
        if first in KEYWORDS:
            found.append(tokens)
        elif found and (first in (*RELATIONS, *_OPERATORS, "by", "using") or _unfinished(found[-1])):
            found[-1].extend(tokens)
        elif first.lower() in KEYWORDS:
            raise Invalid(f"Write `{first.lower()}` in lower case.", number)
        elif found and any(token.text in RELATIONS for token in tokens):
            raise Invalid(
                "A new equation or inequality starts with `have`, or with `show` if it is the last.", number
            )
        else:
            raise Invalid(
                f"A line cannot start with `{first[:30]}`. Start it with a keyword such as `have`, `show` or "
                "`let`, with a relation or operator to continue the line above, or with `#` for a comment.",
                number,
            )
    return found


def _unfinished(tokens: list[Token]) -> bool:
    if tokens[0].text == "proof":
        return False
    if tokens[-1].text in (*RELATIONS, *_OPERATORS, ":", ",", "using", "have", "show"):
        return True
    return sum((t.text in ("(", "[")) - (t.text in (")", "]")) for t in tokens) > 0


def _tokens(line: str, number: int) -> list[Token]:
    tokens: list[Token] = []
    position = 0
    while position < len(line):
        match = _TOKEN.match(line, position)
        if match is None:
            raise Invalid(_strange(line[position]), number)
        position = match.end()
        kind, text = str(match.lastgroup), match.group()
        if len(text) > MAX_DIGITS and kind != "space":
            raise Invalid(f"A number or a name may have at most {MAX_DIGITS} characters.", number)
        if kind == "power":
            signs = ["^", "-"] if text[0] == "⁻" else ["^"]
            digits = "".join(str(_SUPERSCRIPTS.index(c)) for c in text.lstrip("⁻"))
            tokens += [*(Token("sign", sign, number) for sign in signs), Token("number", digits, number)]
        elif kind == "big":
            operator, _, index = text.partition("_")
            operator = "sum" if operator in ("sum", "Σ", "∑") else "prod"
            tokens.append(Token(kind, f"{operator}_{_latin(index.strip('{}'))}", number))
        elif kind != "space":
            tokens.append(Token(kind, _SPELLINGS.get(text) or _latin(text), number))
    return tokens


def _latin(name: str) -> str:
    """`θ_hat` as `theta_hat`."""
    if name[0] == "ℓ":
        return "ell" + name[1:]
    words = unicodedata.name(unicodedata.normalize("NFKC", name[0])[0], "").split()
    if words[:1] != ["GREEK"]:
        return name
    letter = words[-1].lower().replace("lamda", "lambda")
    return (letter.title() if "CAPITAL" in words else letter) + name[1:]


def _strange(character: str) -> str:
    hints = {
        "|": " There is no absolute value; `sqrt(x^2)` means the same.",
        "\\": " Write plain text, not LaTeX: `theta`, `a/b`, `sum_k(...)`.",
        ".": " A line needs no full stop.",
        "_": " Write a subscript as `p[k]` and a sum as `sum_k(...)`.",
    }
    shown = f"`{character}`" if character.isprintable() and character != "`" else f"U+{ord(character):04X}"
    return f"The character {shown} has no meaning in a proof.{hints.get(character, '')}"
