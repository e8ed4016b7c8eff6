"""The integers of an expression: subscripts, indicators, and the range of a sum."""

from collections.abc import Mapping
from fractions import Fraction

from mclib.proofs.limits import MAX_NESTING, Invalid
from mclib.proofs.printing import text
from mclib.proofs.reading.cursor import Cursor
from mclib.proofs.reading.lexer import CLOSING, OPENING, RELATIONS, Token
from mclib.proofs.syntax import Node, Range, Symbol

_NO_INTEGER = (
    "A subscript, and each side of an indicator, must be an index, an integer variable or a whole number, "
    "with no arithmetic."
)


class Subscripts(Cursor):
    def __init__(self, tokens: list[Token], names: Mapping[str, Symbol]) -> None:
        super().__init__(tokens, names)
        self.nesting = 0
        # An index for each range, which stands for a last subscript that is left out, as in w'x.
        self.implicit: dict[Range, Symbol] = {}
        self.bare: dict[Symbol, Invalid] = {}  # the fault, should nothing sum over that index

    def descend(self) -> None:
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            raise self.fail(f"This is nested more than {MAX_NESTING} deep, which is the limit.")

    def closer(self) -> str | None:
        """Take an opening bracket, if there is one, and return its partner."""
        return CLOSING[OPENING.index(self.take().text)] if self.next.text in OPENING else None

    def bracketed(self, ahead: int = 0) -> list[tuple[int, Token]]:
        """The tokens in the bracket that opens `ahead`, each with its depth from 1."""
        depth, inside = 0, []
        for position in range(self.position + ahead, len(self.tokens)):
            token = self.tokens[position]
            depth += (token.text in OPENING) - (token.text in CLOSING)
            if depth <= 0:
                break
            inside.append((depth, token))
        return inside[1:]

    def holds_relation(self, ahead: int = 0) -> bool:
        return any(depth == 1 and token.text in RELATIONS for depth, token in self.bracketed(ahead))

    def integer(self, allowed: Range | None = None, owner: str = "", one_digit: bool = False) -> Node:
        """An index, an integer variable, a size or a whole number."""
        self.descend()
        if self.next.text in ("(", "{"):
            closer = self.closer()
            node = self.integer()
            if not self.accept(str(closer)):
                raise self.fail(_NO_INTEGER)
        else:
            node = self._bare_integer(one_digit)
        self.nesting -= 1
        return self.within(node, allowed, owner)

    def _bare_integer(self, one_digit: bool) -> Node:
        sign = "-" if self.accept("-") else ""
        if self.next.kind == "number":
            self.cut(1 if one_digit and self.next.text.isdigit() else len(self.next.text))
            typed = sign + self.take().text
            if Fraction(typed).denominator == 1:
                return Node("num", value=Fraction(typed), text=typed)
        elif self.next.kind == "name" and not sign:
            self.separate(lambda symbol: symbol.values)
            symbol = self.lookup(self.name())
            if symbol.values:
                return Node("name", self.subscripts(symbol.name, symbol.shape), symbol)
        raise self.fail(_NO_INTEGER)

    def condition(self) -> Node:
        """`a = b` or `a != b`, as an indicator."""
        left = self.integer()
        if self.next.text in ("+", "-", "*", "/"):
            raise self.fail(_NO_INTEGER)
        if self.next.text not in ("=", "!="):
            raise self.unexpected("`=` or `!=`, as in the indicator `[y = k]`")
        is_equal = self.take().text == "="
        return Node("eq" if is_equal else "ne", (left, self.integer()))

    def indicator(self) -> Node:
        self.accept("_")
        closers = [self.closer()]
        if self.next.text in OPENING and self.holds_relation():
            closers.append(self.closer())
        node = self.condition()
        for closer in filter(None, closers[::-1]):
            if not self.accept(closer):
                raise self.fail(_NO_INTEGER)
        return node

    def subscripts(self, name: str, shape: tuple[Range | None, ...]) -> tuple[Node, ...]:
        """`[i, m]`, `[i][m]`, `_{i,m}`, `_im`, or `^{(i)}_m`."""
        found: list[Node] = []
        power: list[Token] = []
        while len(found) < len(shape):
            rest = shape[len(found) :]
            if self.sees("[") and not self.holds_relation():
                found += self.listed(name, len(rest))
            elif self.sees("_", "{") and self.holds_relation(1):
                break
            elif self.accept("_"):
                found += self.listed(name, len(rest)) if self.next.text in OPENING else self._run(len(rest))
            elif self.sees("^", "{", "(") and self.peek(4).text == ")" and self.peek(3).text in self.names:
                self.take()
                found.insert(0, self.integer())
            elif not found and self.sees("^") and self.peek(1).kind == "number" and self.peek(2).text == "_":
                power = [self.take(), self.take()]  # s^2_i
            elif not found and not self.next.gap and self._sees_integer():
                found += self._run(len(rest))
            else:
                break
        self.tokens[self.position : self.position] = power
        wrong = self.fail(f"`{name}` needs {len(shape)} subscript{'s' * (len(shape) > 1)}.")
        if len(found) == len(shape) - 1 and (last := shape[-1]):
            index = self.implicit.setdefault(last, Symbol(self._spare_name(last), "index", values=last))
            self.bare[index] = wrong
            found.append(Node("name", symbol=index))
        if len(found) != len(shape):
            raise wrong
        return tuple(self.within(node, values, name) for node, values in zip(found, shape, strict=True))

    def within(self, node: Node, allowed: Range | None, owner: str) -> Node:
        values = node.sym.values if node.symbol else Range(int(node.value), int(node.value))
        if allowed and values and not values.within(allowed):
            raise self.fail(f"`{owner}` needs a value in {allowed}, and `{text(node)}` may lie outside that.")
        return node

    def _spare_name(self, values: Range) -> str:
        """A name for an index over `values` that the formula does not use, if the problem has one."""
        typed = "".join(token.text.partition("_")[2] or token.text for token in self.tokens)
        names = [s.name for s in self.names.values() if s.kind == "index" and s.values == values]
        return next((name for name in names if name not in typed), names[-1] + "'")

    def _sees_integer(self) -> bool:
        self.separate(lambda symbol: symbol.values)
        symbol = self.names.get(self.next.text)
        return self.next.text.isdigit() or bool(symbol and symbol.values and symbol.kind != "size")

    def _run(self, count: int) -> list[Node]:
        """Subscripts with no brackets. They end at a space."""
        found = [self.integer(one_digit=count > 1)]
        while len(found) < count and not self.next.gap:
            if self.sees(",") and not self.peek(1).gap:
                self.take()
            elif not self._sees_integer():
                break
            found.append(self.integer())
        return found

    def listed(self, name: str, count: int) -> list[Node]:
        commas = self.sees("[") or any(token.text == "," for _, token in self.bracketed())
        closer, found = str(self.closer()), list[Node]()
        while not (found and self.accept(closer)):
            if self.next.text in ("+", "*", "/") or (found and self.sees("-")):
                raise self.fail(_NO_INTEGER)
            if len(found) == count or self.next.kind == "end":
                raise self.fail(f"`{name}` needs {count} subscript{'s' * (count > 1)} here.")
            self.accept(",")
            found.append(self.integer(one_digit=not commas and count - len(found) > 1))
        return found

    def limits(self) -> tuple[list[str], Range | None, int | None]:
        """What follows a summation sign: its indices, its range if written, and where a condition starts.

        A condition, as in `k != y` or `i: y_i = k`, is left to be read once the indices are in scope.
        """
        if not self.accept("_"):
            return [], None, None
        closer, names, low, start = self.closer(), list[str](), None, None
        while not names or (closer and (self.accept(",") or self.next.kind == "name")):
            if self.next.kind == "name" and self.next.text not in self.names:
                self.cut(1)
            names.append(self.name())
        if self.sees("=") and self.peek(1).text.isdigit() and (closer or self.peek(2).text == "^"):
            self.take()
            low = int(self.take().text)
        elif closer and self.next.text in ("!=", ":", "|"):
            start = self.position + (-1 if self.sees("!=") else 1)
            while self.next.kind != "end" and not (self.sees(closer) and self._is_balanced(start)):
                self.take()
        high = self._upper_limit() if low is not None and self.accept("..") else None
        if closer:
            self.expect(closer)
        if self.accept("^"):
            high = self._upper_limit()
        if low is not None and high is None:
            raise self.fail("A sum with a lower limit needs an upper limit too.")
        return names, Range(low, high) if low is not None and high is not None else None, start

    def _is_balanced(self, start: int) -> bool:
        return not sum((t.text in OPENING) - (t.text in CLOSING) for t in self.tokens[start : self.position])

    def _upper_limit(self) -> int | str:
        node = self.integer()
        return node.sym.name if node.symbol else int(node.value)
