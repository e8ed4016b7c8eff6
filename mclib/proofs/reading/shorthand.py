"""What paper abbreviates, written out: `N_1 + ... + N_g`, the d of `dR/dc`, and `0 log 0`."""

import re
from dataclasses import replace
from itertools import accumulate

from mclib.proofs.reading.build import minus, times
from mclib.proofs.reading.cursor import is_letter
from mclib.proofs.reading.lexer import OPENING, Token, spelt, split_at, tokens
from mclib.proofs.reading.markup import PRODUCT, SUM
from mclib.proofs.syntax import Node, Symbol

_FORMS = {
    "+": SUM + "_{{ι={low}}}^{{{size}}} {{{term}}}",
    "*": PRODUCT + "_{{ι={low}}}^{{{size}}} {{{term}}}",
    ",": SUM + "_{{ι={low}}}^{{{size}}} {{e_ι ({term})}}",
}


def without_dots(line: list[Token], names: dict[str, Symbol]) -> list[Token]:
    """Write a list with dots by an index, if its first members are its last one at the first subscripts."""
    for place in (n for n in range(2, len(line) - 2) if line[n].text == ".."):
        sign = line[place - 1].text
        if sign not in _FORMS or line[place + 1].text != sign:
            continue
        last = _member(line[place + 2 :], sign)
        ranges = [s.values for s in names.values() if s.kind == "index" and s.values]
        for low, size in sorted(ranges, key=lambda values: str(values.high) not in spelt(last)):
            subscript = re.compile(rf"(_ ?|_ \{{ |\[ |\^ \{{ \( ){size}\b")
            term = " ".join(token.text for token in last)
            for count in (3, 2, 1):
                members = (subscript.sub(rf"\g<1>{low + n}", term) + sign for n in range(count))
                head = "".join(members).replace(" ", "")
                start = next((n for n in range(place) if spelt(line[n:place]) == head), None)
                is_whole = start is not None and (not start or line[start - 1].text in (sign, "=", *OPENING))
                if is_whole and (sign == "," or subscript.search(term)):
                    form = _FORMS[sign].format(low=low, size=size, term=subscript.sub(r"\1ι", term))
                    written = tokens(f"({form})", line[place].line)
                    return without_dots(line[:start] + written + line[place + 2 + len(last) :], names)
    return line


def _member(rest: list[Token], sign: str) -> list[Token]:
    """The tokens up to the end of the list."""
    member = split_at(rest, (",",) if sign == "," else ("+", "-", ","))[0]
    depths = list(accumulate(token.depth for token in member))
    return member[: depths.index(-1)] if -1 in depths else member


def with_partial_signs(line: list[Token], names: dict[str, Symbol]) -> list[Token]:
    """`dR/dc` as `∂R/∂c`. A `d` counts only above and below a fraction bar, and before a real variable."""
    if "partial" not in names:
        line = [each._replace(kind="sign", text="∂") if each.text == "partial" else each for each in line]
    if not any(token.text.startswith("d") for token in line):
        return line

    def starts_with_d(token: Token) -> bool:
        is_own = token.text != "d" and (token.text in names or token.stem in (*names, "delta"))
        return token.kind == "name" and token.text[0] == "d" and not is_own

    def is_differential(position: int) -> bool:
        rest = line[position].text[1:] or spelt(line[position + 1 : position + 2])
        real = (name for name, symbol in names.items() if symbol.kind in ("var", "let") and not symbol.values)
        is_new = is_letter(stem := rest.partition("_")[0]) and stem not in names
        return starts_with_d(line[position]) and (is_new or rest.startswith(tuple(real)))

    marked, numerator, below = set(), None, False
    for position, token in enumerate(line):
        before = [other.text for other in line[max(0, position - 2) : position]]
        is_under_bar = before[-1:] == ["/"] or before in (["}", "{"], ["/", "("])
        if numerator is not None and is_differential(position) and (is_under_bar or below):
            marked |= {numerator, position}
            below = line[numerator].text in ("d", "d2")  # only d^2 has a second differential
        elif starts_with_d(token):
            numerator, below = position, False
        elif token.text in ("=", "+", "-", "/"):
            below = False
    for position in sorted(marked, reverse=True):
        word = line[position]
        written = [word._replace(kind="sign", text="∂"), *tokens(word.text[1:], word.line)]
        line = line[:position] + written + line[position + 1 :]
    return line


def with_zero_logs(node: Node) -> Node:
    """`node`, with xlogy(a, b) for each product of some factors a and then log(b).

    In a problem about `xlogy`, a student's `p log q` has the same meaning: 0 where p is 0. The logarithm
    of a quotient is split, so that p log(q/p) is 0 there too.
    """
    if node.text and node.op != "num":  # a notation, whose parts have their places
        return node
    if node.op == "mul" and node.args[0].op == "neg":
        return Node("neg", (with_zero_logs(times(*node.args[0].args, *node.args[1:])),))
    args = tuple(map(with_zero_logs, node.args))
    logs = [position for position, arg in enumerate(args) if arg.op == "log"]
    if node.op == "mul" and len(logs) == 1:
        weight = times(*(arg for arg in args if arg.op != "log"))
        inside = args[logs[0]].args[0].bare()
        if inside.op != "div" or inside.args[1].op == "num":
            return Node("xlogy", (weight, inside))
        return minus(*(Node("xlogy", (weight, part.bare())) for part in inside.args))
    return replace(node, args=args)
