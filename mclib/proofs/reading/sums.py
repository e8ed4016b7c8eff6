"""The grammar of what runs over an index: sums, products, maxima and expectations."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from mclib.proofs.limits import Invalid
from mclib.proofs.reading import build
from mclib.proofs.reading.build import grouped, times
from mclib.proofs.reading.cursor import is_letter
from mclib.proofs.reading.expressions import Expressions
from mclib.proofs.reading.lexer import OPENING, Token, spelt, split_at, tokens
from mclib.proofs.syntax import BINDERS, Binder, Node, Range, Symbol, axes_for, free_indices, named, numeral


@dataclass
class _Limits:
    """What stands below and above a summation sign."""

    names: list[str] = field(default_factory=list)
    low: str = ""
    high: str = ""
    conditions: list[list[Token]] = field(default_factory=list)


def extreme(op: Binder, values: list[Node]) -> Node:
    """max(a, b), as the maximum over an index that picks a or b."""
    index = Symbol("k", "index", values=Range(1, len(values)))
    terms = (times(Node("eq", (named(index), numeral(n))), grouped(v)) for n, v in enumerate(values, 1))
    return Node(op, (build.operation("add", *terms),), index, text="list")


class Sums(Expressions):
    _bound: tuple[Symbol, ...] = ()

    def binder(self) -> Node:
        """A sum, a product, a maximum or a minimum."""
        sign, is_below_bar = self.next, self.peek(-1).text == "/"
        self.cut(len(sign.stem))
        self.take()
        op = next(op for op in BINDERS if op == {"Sigma": "sum", "Pi": "prod"}.get(sign.stem, sign.stem))
        if op in ("max", "min") and len(split_at(self.bracketed())) > 1:
            return extreme(op, [self.apart(part, self.expression) for part in split_at(self.take_bracket())])
        limits = self._limits()
        if not limits.names:
            return self._over_whatever_is_free(op)
        outer = self.names, self._bound
        indices = tuple(self._index(name, limits) for name in limits.names)
        self.names, self._bound = self.names | {i.name: i for i in indices}, self._bound + indices
        conditions = [self.apart(each, self.condition) for each in limits.conditions]
        if conditions and op != "sum":
            raise Invalid("Only a sum can have a condition below it.")
        if (sign.kind == "big" or op in ("max", "min")) and self._ends_at_bracket(sign):
            node = self.enclosed()
        elif is_below_bar and self._has_more_factors() and self.either("one factor below the bar", False):
            node = self.signed()
        else:
            node = self._reaching(indices)
        self.names, self._bound = outer
        node = times(*conditions, grouped(node)) if conditions else node
        for index in indices[::-1]:
            node = Node(op, (node,), index)
        return node

    def _has_more_factors(self) -> bool:
        before = list(self.tokens), self.position
        self.signed()
        found = self.starts_factor() or self.next.text in ("*", "/")
        self.tokens, self.position = before
        return found

    def _limits(self) -> _Limits:
        limits = _Limits()
        for _ in range(2):
            if self.accept("^"):
                limits.high = spelt(self._script())
            elif self.accept("_"):
                below = self._script()
                if self.sees("=") and self.peek(1).text.isdigit() and self.peek(2).text == "^":  # sum_k=1^g
                    below += [self.take(), self.take()]
                for part in split_at(below, (",", ":", "|")):
                    self._read_limit(part, limits)
        return limits

    def _script(self) -> list[Token]:
        if self.next.text in OPENING:
            return self.take_bracket()
        if self.next.text not in self.names and not is_letter(self.next.text):
            self.separate(lambda symbol: symbol.values)
            self.cut(len(self.next.text) if self.next.text in self.names or self.next.kind != "name" else 1)
        return [self.take()]

    def _read_limit(self, part: list[Token], limits: _Limits) -> None:
        """Take in one of `k`, `k = 1`, `1 <= k <= g`, `k in ...` and a condition."""
        taken = {*limits.names, *(name for name, symbol in self.names.items() if symbol.shape)}
        is_new = bool(part) and part[0].stem not in taken
        match [token.text for token in part]:
            case [*words] if words and all(token.kind == "name" and token.text != "in" for token in part):
                limits.names += [n for w in words for n in ([w] if w in self.names or is_letter(w) else w)]
            case [name, "=", low, *rest] if low.isdigit() and rest[:1] in ([], [".."]) and is_new:
                limits.names.append(name)
                limits.low, limits.high = low, "".join(rest[1:]) or limits.high
            case (
                [low, "<=", name, "<=", high]
                | [name, "in", low, "..", high]
                | [name, "in", "{", low, ",", "..", ",", high, "}"]
            ):
                limits.names.append(name)
                limits.low, limits.high = low, high
            case [name, "in", *members]:
                limits.names.append(name)
                if (symbol := self.names.get("".join(members))) and symbol.own and symbol.shape:
                    limits.conditions.append(tokens(f"{symbol.name}[{name}] > 0", part[0].line))
                else:
                    self.guess(Invalid(f"The set `{''.join(members)[:30]}` is not known."))
            case [*words]:
                limits.conditions.append(part)
                if not limits.names:
                    limits.names += self._restricted([piece for word in words for piece in word.split("_")])

    def _restricted(self, words: list[str]) -> list[str]:
        """Find the index that a condition alone restricts. `j != k` may be about both."""
        indices = [w for w in words if (self.names[w].kind == "index" if w in self.names else is_letter(w))]
        if not indices:
            raise Invalid("Name the index of this sum.")
        is_pair = len(words) == 3 and len(indices) == 2 and all(i.name != indices[1] for i in self._bound)
        return indices if is_pair and self.perhaps("double sum") else indices[:1]

    def _index(self, name: str, limits: _Limits) -> Symbol:
        """Find the index of a sum. One that nobody declared is tried with every range that fits."""
        known, high = self.names.get(name), limits.high
        if (known and known.kind != "index" and self.typed) or not name[0].isalpha():
            raise Invalid(f"`{name}` is not an index.")
        if high and not high.isdigit() and high not in self.names:
            self.guess(Invalid(f"The upper limit `{high}` is not known."))
            high = ""
        ranges = [r for r in self.ranges if limits.low in ("", str(r.low)) and high in ("", str(r.high))]
        if known and known.kind == "index" and known.values in ranges:
            return known
        if not ranges:
            raise Invalid(f"The problem has no range {limits.low or 1}..{high}.")
        return self.context.letter(name, self.choose(("range", name), ranges))

    def _ends_at_bracket(self, sign: Token) -> bool:
        """`sum_k(p[k])^2` is the square of a sum, but `Σ_k (y_k - c)^2` is a sum of squares."""
        if not (self.sees("(") or (self.typed and self.sees("{"))):
            return False
        inside = self.bracketed()
        words = (token.text for token in inside if token.kind != "big")
        on_paper = any("_" in word and word not in self.names and word[:3] not in BINDERS for word in words)
        usually = not on_paper and (self.typed or (sign.typed.isascii() and not self.next.gap))
        after = self.peek(len(inside) + 2)
        goes_on = after.text in ("^", "*", *OPENING) or after.kind == "name"
        is_open = not self.typed and (goes_on if usually else after.text == "^" and sign.typed.isascii())
        return self.either("ends at the bracket", usually) if is_open else usually

    def _reaching(self, indices: tuple[Symbol, ...]) -> Node:
        """The term of a sum with no brackets: one product, and usually any more that hold its index."""
        terms = [self.product()]
        while self.next.text in ("+", "-") and not self._sum_follows():
            before = list(self.tokens), self.position
            term = self.term()
            usually = any(i in term.free and i not in free_indices(*self.context.posed) for i in indices)
            if not self.either("the sum reaches on", usually):
                self.tokens, self.position = before
                break
            terms.append(term)
        return terms[0].bare() if len(terms) == 1 else build.operation("add", *terms)

    def _sum_follows(self) -> bool:
        """Whether the next term holds a sum of its own, and so is plainly not part of this one."""
        depth = 0
        for token in self.tokens[self.position + 1 :]:
            depth += token.depth
            if depth < 0 or (not depth and token.kind == "sign" and token.text[0] in "+-=<>"):
                return False
            if token.kind == "big" or token.text in (*BINDERS, "Sigma"):
                return True
        return False

    def _over_whatever_is_free(self, op: Binder) -> Node:
        was_entrywise, self.is_entrywise = self.is_entrywise, True
        is_tight = self.sees("(") and not self.next.gap and self.perhaps("is a call")
        body = self.enclosed() if is_tight else self.product()
        self.is_entrywise = was_entrywise
        free = [index for index in free_indices(body) if index not in self._bound]
        free.sort(key=lambda index: (index.is_axis, index in free_indices(*self.context.posed)))
        if self.typed and len(free) > 1:
            free = [index for index in free if index not in free_indices(*self.context.posed)]
        options = free or [self.context.letter("k", values) for values in self.ranges]
        if not options:
            raise Invalid(f"There is no index for this {op} to run over.")
        return Node(op, (body.bare(),), self.choose(("runs over", *options), options))

    def moment(self, name: str) -> Node:
        """`E_p[...]`, `E_{k ~ p}[...]`, `E[...]`, and likewise a variance or a covariance."""
        below = [token for token in self._script() if token.kind == "name"] if self.accept("_") else []
        vectors = [s for token in below if (s := self.names.get(token.text)) and len(s.shape) == 1]
        options: Sequence[Symbol | Range] = vectors[-1:] or self._distributions() or self.ranges
        if not (vectors or self.typed):  # one that is defined may sum to 1 too
            options = [*options, *(s for s in self.names.values() if s.body and len(s.shape) == 1)]
        if not options:
            raise Invalid(f"The problem has no distribution for `{name}` to be about.")
        over = self.choose(("distribution", spelt(below)), options)
        values = over if isinstance(over, Range) else over.shape[0]
        drawn = [t.text for t in below if t.text not in self.names or self.names[t.text].kind == "index"]
        outer, index = self.names, self.context.letter(drawn[0], values) if drawn else None
        self.names = self.names | ({index.name: index} if index else {})
        parts = split_at(self.take_bracket())
        if len(parts) != 1 + (name == "Cov"):
            raise Invalid(f"`{name}` cannot take {len(parts)} arguments.")
        variables = [build.as_vector(self.apart(part, self.expression), values, index) for part in parts]
        self.names = outer
        if any(len(each.axes) > 1 for each in variables):
            raise Invalid(f"`{name}` takes a vector of values, and no matrix.")
        (row,) = axes_for(values)
        count = Node("sum", (numeral(1),), row.sym)
        weight = build.fraction(numeral(1), count) if isinstance(over, Range) else named(over, row)

        def mean(node: Node) -> Node:
            return Node("sum", (build.operation("mul", weight, grouped(node)),), row.sym, text="E")

        if name == "E":
            return mean(variables[0])
        centred = [build.minus(each, mean(each)) for each in variables]
        return mean(times(*centred) if centred[1:] else Node("pow", (centred[0], numeral(2))))

    def _distributions(self) -> list[Symbol]:
        """The vectors that are given to sum to 1."""
        sums = (g.left for g in self.context.givens if g.relation == "=" and g.right.form == numeral(1).form)
        terms = (total.args[0].bare() for total in sums if total.op == "sum")
        return [term.sym for term in terms if term.op == "name" and len(term.sym.shape) == 1]

    def members(self) -> Node:
        """`{k : p_k > 0}`, as the vector that is 1 for each member."""
        head, *conditions = split_at(self.take_bracket(), (":", "|"))
        if not head or len(conditions) != 1:
            raise Invalid("Write a set as in `{k : p_k > 0}`.")
        outer, index = self.names, self._index(head[0].text, _Limits())
        self.names = self.names | {index.name: index}
        node = self.apart(conditions[0], self.condition)
        self.names = outer
        assert index.values is not None
        return build.as_vector(node, index.values, index)
