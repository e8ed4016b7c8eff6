"""The grammar of terms, products and powers, and of `log` without brackets.

It is parsed by recursive descent because what `n (x)` and `n[y = k]` mean depends on how `n` was
declared, which a context-free grammar cannot see. Where paper leaves a choice, the usual way comes first.
"""

from dataclasses import replace

from mclib.proofs.limits import Invalid
from mclib.proofs.reading import build
from mclib.proofs.reading.build import grouped, times
from mclib.proofs.reading.lexer import CLOSING, OPENING, RELATIONS
from mclib.proofs.reading.markup import FRACTION, ONE, OVER, TRANSPOSED
from mclib.proofs.reading.names import Names
from mclib.proofs.syntax import ARITY, BINDERS, Node, indicator, numeral


class Expressions(Names):
    open_bars: tuple[str, ...] = ()
    is_entrywise = False  # below a sum with no index, where p*q is no inner product

    def expression(self) -> Node:
        terms = [self.product()]
        while self.next.text in ("+", "-"):
            terms.append(self.term())
        node = build.operation("add", *terms) if len(terms) > 1 else build.limited(terms[0])
        return build.fraction(node, self.nested(self.expression)) if self.accept(OVER) else node

    def term(self) -> Node:
        """A product with the `+` or `-` before it."""
        return self.product() if self.take().text == "+" else Node("neg", (self.product(),))

    def product(self) -> Node:
        factors = [self.signed()]
        while True:
            if self.sees("/") and not (self.sees("/", "∂") or self.sees("/", "(", "∂")):
                self.take()
                below = [self.signed()]
                while self._sees_factor_of_denominator():
                    below = self._multiplied(below, "", self.power())
                bottom = grouped(times(*below)) if len(below) > 1 else below[0]
                factors = [build.operation("div", times(*factors), bottom)]
            elif self.next.text in ("*", "⊙", "@"):
                factors = self._multiplied(factors, self.take().text, self.signed())
            elif self.starts_factor():
                factors = self._multiplied(factors, "", self.power())
            else:
                return times(*factors)

    def _sees_factor_of_denominator(self) -> bool:
        """Whether the x of `1/2x` comes next, and is taken to be below the bar."""
        is_open = self.starts_factor() and not self.sees_binder()
        return is_open and self.either("below the bar", not self.next.gap and self.next.kind == "name")

    def _multiplied(self, factors: list[Node], sign: str, factor: Node) -> list[Node]:
        """Add a factor. A vector or matrix is joined to the one before it, so that only one is left."""
        last = next((each for each in factors if each.axes), None)
        if last is None or not factor.axes:
            return [*factors, factor]
        is_dot = sign == "@" or (sign == "*" and all(f.bare().op in ("name", "add") for f in (last, factor)))
        is_dot = is_dot and not self.is_entrywise
        are_alike = len(last.axes) == 1 and last.axes == factor.axes
        if last.axes == factor.axes and len(set(last.shape)) == 2 and sign != "⊙":
            self.guess(build.misfit(last, factor))
            sign = "⊙"
        if are_alike and sign != "⊙" and (is_dot if self.typed else self.either("inner product", is_dot)):
            joined = build.inner_product(last, factor)
        elif are_alike or sign == "⊙":
            joined = build.operation("mul", grouped(last) if last.op == "matmul" else last, factor)
        else:
            joined = build.matrix_product(last if last.op == "matmul" else grouped(last), factor)
        return [*(each for each in factors if each is not last), build.limited(joined)]

    def starts_factor(self) -> bool:
        token = self.next
        if token.kind == "number":
            is_indicator = token.text == "1" and self.holds_relation(1 + (self.peek(1).text == "_"))
            return self.peek(-1).text in CLOSING or is_indicator
        if token.text in ("|", "‖"):
            return token.text not in self.open_bars and self.peek(1).text != "_"
        is_word = token.kind in ("name", "big") and token.text != "using"
        return is_word or token.text in (*OPENING, FRACTION, ONE, "∂", "∇", "⟨")

    def sees_binder(self) -> bool:
        is_word = self.next.stem in (*BINDERS, "Sigma", "Pi") and self.next.text not in self.names
        return self.next.kind == "big" or is_word

    def signed(self) -> Node:
        if self.accept("-"):
            return Node("neg", (self.nested(self.signed),))
        return self.nested(self.signed if self.accept("+") else self.power)

    def power(self) -> Node:
        """A primary, with the subscripts, transposes and power that follow it."""
        base = self.primary()
        while build.limited(base):
            if self.accept_transpose(base) or (base.axes and self.peek(1).text != "_" and self.accept("'")):
                base = build.transposed(base)
            elif not base.axes and self.accept("'"):
                base = self.primed(base)
            elif base.axes and self._sees_subscripts():
                base = build.entry(base, *self.subscripts("this", base.shape))
            else:
                break
        return build.raised(base, self.signed()) if self.accept("^") else base

    def _sees_subscripts(self) -> bool:
        has_sign = self.sees("_")
        return (has_sign or (self.typed and self.sees("["))) and not self.holds_relation(has_sign)

    def accept_transpose(self, base: Node) -> bool:
        """Take a transpose sign. On a number, `^T` is a power if T is a name."""
        if self.accept(TRANSPOSED):
            return True
        if not (self.sees("^") and (base.axes or not (self.typed or "T" in self.names))):
            return False
        if self.peek(1).text.startswith("T"):
            self.cut(1, ahead=1)
        return self.accept_script("^", "T") or ("t" not in self.names and self.accept("^", "t"))

    def between_angles(self) -> Node:
        self.expect("⟨")
        left = self.expression()
        self.expect(",")
        right = self.expression()
        self.expect("⟩")
        return build.inner_product(left, right)

    def between_bars(self) -> Node:
        """An absolute value, or the Euclidean length of a vector or matrix."""
        outer, bar = self.open_bars, self.take().text
        self.open_bars += (bar,)
        inside = self.expression()
        self.open_bars = outer
        self.expect(bar)
        square = Node("pow", (grouped(inside), numeral(2)))
        is_entrywise = bar == "|" and (self.typed or self.is_entrywise)
        if not inside.axes or is_entrywise or (bar == "|" and self.either("absolute entries", False)):
            return Node("sqrt", (square,), text="abs")
        is_squared = self.squared()
        if self.sees("_") and not self.accept_script("_", "F" if len(inside.axes) > 1 else "2"):
            raise Invalid("The only norm that can be read is the Euclidean one.")
        total = build.summed(square, "norm")
        return total if is_squared or self.squared() else Node("sqrt", (total,), text="norm")

    def squared(self) -> bool:
        return self.accept_script("^", "2")

    def enclosed(self) -> Node:
        closer = self.closer()
        if closer is None:
            raise self.unexpected("`(`")
        node = self.nested(self.expression)
        self.expect(closer)
        return node

    def condition(self) -> Node:
        """A relation, or a chain such as `0 < m <= 1`, as an indicator."""
        left, links = self.expression().bare(), list[Node]()
        while self.next.text in RELATIONS:
            links.append(build.entrywise(indicator(left, self.take().text, left := self.expression().bare())))
        if not links:
            raise self.unexpected("a relation, as in the indicator `[y = k]`")
        return build.entrywise(times(*links))

    def indicator(self) -> Node:
        self.accept("_")
        is_written = bool(self.next.typed)  # the two sides of `<=>` are put in brackets that nobody typed
        node = self.apart(self.take_bracket(), self._inside_indicator)
        return node if is_written else replace(node, text="statement")

    def _inside_indicator(self) -> Node:
        is_one_bracket = self.next.text in OPENING and len(self.bracketed()) + 3 == len(self.tokens)
        return self.indicator() if is_one_bracket else self.condition()

    def argument(self, function: str) -> Node:
        """What a function applies to: a bracket, or else the factors that follow, up to the next function."""
        if self.next.text in OPENING:
            inside = self.enclosed()
            if function == "log" and self.sees("^") and self.perhaps("log holds the power"):
                self.take()
                return build.raised(grouped(inside), self.signed())
            return inside
        factors = [self.signed()]
        while function != "sqrt" and self._sees_plain_name() and self.either("argument goes on", True):
            factors = self._multiplied(factors, "", self.power())
        node = times(*factors)
        divides = function != "sqrt" and self.sees("/") and self.peek(1).text not in ("∂", *ARITY)
        if divides and self.either("argument has the bar", not self.next.gap):
            self.take()
            node = build.operation("div", node, self.nested(self.power))
        return node

    def _sees_plain_name(self) -> bool:
        is_function = self.sees_binder() or self.next.text.startswith(tuple(ARITY))
        return self.next.kind == "name" and self.starts_factor() and not is_function
