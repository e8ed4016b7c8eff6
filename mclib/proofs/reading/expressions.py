"""The grammar of sums, products and powers, and of what reaches to the right: `Σ` and `log` without brackets.

It is parsed by recursive descent because what `n (x)` and `n[y = k]` mean depends on how `n` was
declared, which a context-free grammar cannot see. Where paper leaves two readings, the usual one is taken and
noted in `readings`; where neither is usual, the text is refused.
"""

from collections.abc import Mapping
from fractions import Fraction

from mclib.proofs.limits import MAX_BITS, MAX_DEPTH, MAX_EXPONENT, Invalid
from mclib.proofs.printing import text
from mclib.proofs.reading.constants import constant
from mclib.proofs.reading.lexer import CLOSING, OPENING, Token
from mclib.proofs.reading.markup import FRACTION, ONE, TRANSPOSED
from mclib.proofs.reading.subscripts import Subscripts
from mclib.proofs.syntax import ARITY, BINDERS, Binder, Node, Range, Symbol, free_indices

_MAX_GUESSED = 3  # sums inside one another whose index is not declared


class Expressions(Subscripts):
    """With `typed`, the text follows a keyword, where `sum_k (...)` has always ended at its bracket."""

    def __init__(self, tokens: list[Token], names: Mapping[str, Symbol], typed: bool = True) -> None:
        super().__init__(tokens, names)
        self.typed = typed
        self.posed: tuple[Node, ...] = ()  # the sides of the goal, which settle what is left out
        self._bound: list[Symbol] = []
        self.open_bars: list[str] = []
        self._guessed = 0
        self._unindexed = 0

    def primary(self) -> Node:
        raise NotImplementedError

    def side(self) -> Node:
        """A whole expression, in which every vector has its subscripts or is summed over."""
        node = self.expression()
        for index in free_indices(node):
            if index in self.bare:
                raise self.bare[index]
        return node

    def expression(self) -> Node:
        terms = [self.product()]
        while self.next.text in ("+", "-"):
            terms.append(self.product() if self.take().text == "+" else Node("neg", (self.product(),)))
        return self._shallow(terms[0] if len(terms) == 1 else Node("add", tuple(terms)))

    def note(self, node: Node, other: str) -> None:
        shown = text(node) if len(text(node)) < 90 else text(node)[:90] + " ..."
        self.readings.append((self.peek(-1).line, f"`{shown}`, {other}"))

    def _shallow(self, node: Node) -> Node:
        if node.depth > MAX_DEPTH:
            raise self.fail(f"With its definitions unfolded, this passes the limit of {MAX_DEPTH} levels.")
        return node

    def product(self) -> Node:
        factors = [self.signed()]
        divided = False
        while True:
            if self.sees("/") and not (self.sees("/", "∂") or self.sees("/", "(", "∂")):
                self.take()
                factors = [self._shallow(Node("div", (times(factors), self.signed())))]
                divided = True
                continue
            if self.accept("*"):
                factors.append(self.signed())
                if not self._unindexed and all(f.bare().op in ("name", "add") for f in factors[-2:]):
                    factors[-2:] = [dot] if (dot := self._contracted(*factors[-2:])) else factors[-2:]
            elif not self.starts_factor():
                return times(factors)
            elif divided and not self.sees_binder():
                if not self.next.gap:
                    raise self.fail(
                        "A product without `*` after `/` is ambiguous, as in `1/2x`. "
                        "Write `(1/2)*x` or `1/(2*x)`."
                    )
                factors.append(self.power())
                self.note(
                    times([grouped(factors[0]), factors[1]]), "with the last factor not in the denominator"
                )
            else:
                factors.append(self.power())
            divided = False

    def starts_factor(self) -> bool:
        token = self.next
        if token.kind == "number":
            is_indicator = token.text == "1" and self.holds_relation(1 + (self.peek(1).text == "_"))
            return self.peek(-1).text in CLOSING or is_indicator
        if token.text in ("|", "‖"):
            return token.text not in self.open_bars and self.peek(1).text != "_"
        return token.text in (*OPENING, FRACTION, ONE, "∂", "∇", "⟨") or (
            token.kind in ("name", "big") and token.text != "using"
        )

    def sees_binder(self) -> bool:
        word = self.next.text
        is_word = word.partition("_")[0] in (*BINDERS, "Sigma", "Pi") and word not in self.names
        return self.next.kind == "big" or is_word

    def signed(self) -> Node:
        self.descend()
        if self.accept("-"):
            node = Node("neg", (self.signed(),))
        else:
            node = self.signed() if self.accept("+") else self.power()
        self.nesting -= 1
        return node

    def power(self) -> Node:
        base = self.primary()
        if self._is_transposed(base):
            self.descend()
            self.accept("*")
            dot = self._contracted(base, self.power())
            self.nesting -= 1
            if dot is None:
                raise self.fail("A transpose needs a vector on each side, over the same range, as in `w'x`.")
            return dot
        return self.raised(base, self.signed()) if self.accept("^") else base

    def raised(self, base: Node, exponent: Node) -> Node:
        node = Node("pow", (base, exponent))
        try:
            constant(node)
        except OverflowError:
            raise self.fail(
                f"This power is too large: the limits are {MAX_EXPONENT:,} for an exponent "
                f"and {MAX_BITS:,} bits for a number."
            ) from None
        return node

    def _open(self, node: Node) -> list[Symbol]:
        return [index for index in free_indices(node) if index in self.bare] if self.bare else []

    def _is_transposed(self, base: Node) -> bool:
        if not self._open(base):
            return False
        if self.sees("^") and self.peek(1).text.startswith("T"):
            self.take()
            self.cut(1)
            return self.accept("T")
        return self.accept(TRANSPOSED) or self.accept("'") or self.accept("^", "{", "T", "}")

    def _contracted(self, left: Node, right: Node) -> Node | None:
        """The inner product of two vectors over one range."""
        indices = self._open(left)
        if len(indices) != 1 or self._open(right) != indices:
            return None
        return Node("sum", (Node("mul", (left, right)),), indices[0])

    def inner_product(self) -> Node:
        self.expect("⟨")
        left = self.expression()
        self.expect(",")
        dot = self._contracted(grouped(left), grouped(self.expression()))
        self.expect("⟩")
        if dot is None:
            raise self.fail("An inner product needs two vectors over the same range.")
        return dot

    def between_bars(self) -> Node:
        """The absolute value of a number, or the Euclidean length of a vector."""
        self.open_bars.append(self.take().text)
        inside = self.expression()
        self.expect(self.open_bars.pop())
        two = Node("num", value=Fraction(2), text="2")
        square, indices = Node("pow", (grouped(inside), two)), self._open(inside)
        if not indices:
            return Node("sqrt", (square,))
        if self.sees("_") and not (self.accept("_", "2") or self.accept("_", "{", "2", "}")):
            raise self.fail("The only norm that can be read is the Euclidean one.")
        for index in indices:
            square = Node("sum", (square,), index)
        return square if self.squared() else Node("sqrt", (square,))

    def squared(self) -> bool:
        return self.accept("^", "2") or self.accept("^", "{", "2", "}")

    def enclosed(self) -> Node:
        closer = self.closer()
        if closer is None:
            raise self.unexpected("`(`")
        self.nesting += 1
        node = self.expression()
        self.nesting -= 1
        self.expect(closer)
        return node

    def argument(self, function: str) -> Node:
        """What a function applies to: a bracket, or else the factors that follow, up to the next function."""
        if self.next.text in OPENING:
            return self.enclosed()
        if self.sees("_") or (function == "log" and self.next.text in ("2", "10") and not self.next.gap):
            raise self.fail(
                "`log` is the natural logarithm. For another base, divide by the `log` of the base."
            )
        self.descend()
        factors = [self.power()]
        while function != "sqrt" and self.starts_factor() and self.next.kind == "name":
            if self.sees_binder() or any(self.next.text.startswith(name) for name in ARITY):
                break
            factors.append(self.power())
        node = times(factors)
        divides = self.sees("/") and self.peek(1).text != "∂"
        if function != "sqrt" and divides and not self.next.gap and self.peek(1).text not in ARITY:
            self.take()
            node = Node("div", (node, self.power()))
        if divides or len(factors) > 1:
            self.readings.append(
                (self.peek(-1).line, f"`{function}({text(node)[:90]})`, with just that inside")
            )
        self.nesting -= 1
        return node

    def binder(self) -> Node:
        """A sum, a product, a maximum or a minimum."""
        sign, is_below_bar = self.next, self.peek(-1).text == "/"
        word = sign.text.partition("_")[0]
        self.cut(len(word))
        self.take()
        op = next(op for op in BINDERS if op == {"Sigma": "sum", "Pi": "prod"}.get(word, word))
        names, values, condition = self.limits()
        is_tight = (sign.kind == "big" or op in ("max", "min")) and self._ends_at_bracket(sign)
        node = (
            self._over(op, names, values, condition, is_tight) if names else self._over_whatever_is_free(op)
        )
        if is_below_bar and not is_tight and node.args[0].op in ("mul", "div"):
            self.note(node, "all of it in the denominator")
        return node

    def _ends_at_bracket(self, sign: Token) -> bool:
        """`sum_k(p[k])^2` is the square of a sum, but `Σ_k (y_k - c)^2` is a sum of squares."""
        if not (self.sees("(") or (self.typed and self.sees("{"))):
            return False
        words = (token.text for _, token in self.bracketed() if token.kind != "big")
        on_paper = any("_" in word and word not in self.names and word[:3] not in BINDERS for word in words)
        return not on_paper and (self.typed or (sign.typed.isascii() and not self.next.gap))

    def _over(
        self, op: Binder, names: list[str], values: Range | None, condition: int | None, tight: bool
    ) -> Node:
        if not names:
            return self._body(op, condition, tight)
        known = self.names.get(name := names[0])
        if known and (known.kind != "index" or values in (None, known.values)):
            ranges = [self.index(name).values]
        else:
            indices = (symbol for symbol in self.names.values() if symbol.kind == "index")
            ranges = [r for r in dict.fromkeys(index.values for index in indices) if values in (None, r)]
        if not ranges or (len(ranges) > 1 and self._guessed >= _MAX_GUESSED):
            raise self.fail(f"The problem has no range {values}." if values else f"`{name}` is not an index.")
        start, found, faults = (list(self.tokens), self.position, self.nesting, len(self._bound)), [], []
        self._guessed += len(ranges) > 1
        for (
            each
        ) in ranges:  # an index that nobody declared takes the one range with which its term makes sense
            self.tokens, self.position, self.nesting = list(start[0]), start[1], start[2]
            index = known if known and known.values == each else Symbol(name, "index", values=each, own=True)
            self.names[name], self._bound[start[3] :] = index, [index]
            try:
                body = self._over(op, names[1:], values, condition, tight)
                found.append((Node(op, (body,), index), self.tokens, self.position))
            except Invalid as fault:
                faults.append(fault)
        self._guessed -= len(ranges) > 1
        del self.names[name], self._bound[start[3] :]
        self.names |= {name: known} if known else {}
        if len(found) != 1:
            raise (
                self.fail(f"Give the range of `{name}`, as in `sum_{{{name}=1}}^n`.") if found else faults[0]
            )
        node, self.tokens, self.position = found[0]
        self.nesting = start[2]
        return node

    def _body(self, op: Binder, condition: int | None, tight: bool) -> Node:
        indicator = None
        if condition is not None:
            if op != "sum":
                raise self.fail("Only a sum can have a condition below it.")
            inner = Subscripts(self.tokens[condition : self.position], self.names)
            if any(token.text in ("<", "<=", ">", ">=") for token in inner.tokens):
                raise self.fail(
                    "A sum can be restricted only by `=` or `!=` between integers. Sum over the whole range, "
                    "with terms that are 0 where they are to be left out."
                )
            indicator = inner.condition()
            if inner.next.text not in CLOSING:
                raise inner.unexpected("the end of the condition")
        if tight:
            body = self.enclosed()
            if self.sees("^") and not self.typed:
                self.note(Node(op, (body,), self._bound[-1]), "with the power outside it")
        else:
            body = self._reaching(op, self._bound[-1])
        return times([indicator, grouped(body)]) if indicator else body

    def _reaching(self, op: Binder, index: Symbol) -> Node:
        """The term of a sum with no brackets: one product, and any more that hold its index."""
        terms = [self.product()]
        while self.next.text in ("+", "-") and not self._sum_follows():
            before = list(self.tokens), self.position, len(self.readings)
            term = self.product() if self.take().text == "+" else Node("neg", (self.product(),))
            if index not in free_indices(term) or index in free_indices(*self.posed):
                self.tokens, self.position = before[:2]
                del self.readings[before[2] :]
                self.note(Node(op, (_total(terms),), index), f"with the next term outside the {op}")
                return _total(terms)
            terms.append(term)
        if len(terms) > 1:
            self.note(Node(op, (_total(terms),), index), f"with all those terms inside the {op}")
        return _total(terms)

    def _sum_follows(self) -> bool:
        """Whether the next term holds a sum of its own, and so is plainly not part of this one."""
        depth = 0
        for token in self.tokens[self.position + 1 :]:
            depth += (token.text in OPENING) - (token.text in CLOSING)
            if depth < 0 or (not depth and token.kind == "sign" and token.text[0] in "+-=<>"):
                return False
            if token.kind == "big" or token.text in (*BINDERS, "Sigma"):
                return True
        return False

    def _over_whatever_is_free(self, op: Binder) -> Node:
        self._unindexed += 1
        body = self.product()
        self._unindexed -= 1
        free = [index for index in free_indices(body) if index not in self._bound]
        if len(free) > 1:
            free = [index for index in free if index not in free_indices(*self.posed)]
        indices = [symbol for symbol in self.names.values() if symbol.kind == "index"]
        if not free and len({index.values for index in indices}) == 1:
            free = [index for index in indices if index not in (*self._bound, *free_indices(body))][:1]
        if len(free) != 1:
            raise self.fail(f"It is ambiguous what this {op} runs over. Name the index: `{op}_k`.")
        return Node(op, (body.bare(),), free[0])


def times(factors: list[Node]) -> Node:
    return factors[0] if len(factors) == 1 else Node("mul", tuple(factors))


def grouped(node: Node) -> Node:
    """In parentheses, unless it can do without them anywhere."""
    return Node("group", (node,)) if node.op in ("add", "mul", "div", "neg", "pow") else node


def _total(terms: list[Node]) -> Node:
    return terms[0].bare() if len(terms) == 1 else Node("add", tuple(terms))
