"""The grammar of what a product is made of: numbers, fractions, brackets and the built-in functions."""

import re
from fractions import Fraction

from mclib.proofs.limits import Invalid
from mclib.proofs.printing import text
from mclib.proofs.reading import build
from mclib.proofs.reading.build import grouped, times
from mclib.proofs.reading.cursor import MOMENTS
from mclib.proofs.reading.lexer import OPENING, spelt, split_at
from mclib.proofs.reading.markup import FRACTION, ONE, TRANSPOSED
from mclib.proofs.reading.sums import Sums, extreme
from mclib.proofs.syntax import ARITY, Function, Node, axes_for, free_indices, numeral, ranges_of


class Primaries(Sums):
    def primary(self) -> Node:
        if self.sees("{") and self.peek(2).text == "}" and self.peek(1).kind == "name":
            del self.tokens[self.position + 2], self.tokens[self.position]  # TeX's {R}'(c) and {w0}_k
        if self._sees_braced_sum() and self.either("the braces are TeX's, and not seen", False):
            del self.tokens[self.position + len(self.bracketed()) + 1], self.tokens[self.position]
            return self.nested(self.signed)
        self.separate()
        token = self.next
        is_one = token.text == ONE or (token.text in ("1", "I") and token.text not in self.names)
        if is_one and self.holds_relation(1 + (self.peek(1).text == "_")):
            self.take()
            return self.indicator()
        if is_one and (token.text != "1" or self.sees("1", TRANSPOSED) or self.sees("1", "^", "T")):
            return self._unit()
        if token.kind == "number":
            return self._number()
        if self.sees_binder():
            return self.binder()
        if self.sees("{") and len(split_at(self.bracketed(), (":", "|"))) == 2:
            return self.members()
        if self.accept("#") or (self.sees("|", "{") and self.holds_relation(1) and self.accept("|")):
            size = build.summed(self.members())
            self.accept("|")
            return size
        if self.sees("[") and self.holds_relation():
            return self.indicator()
        if token.text in ("|", "‖", "⟨"):
            return self.between_angles() if token.text == "⟨" else self.between_bars()
        if token.text in OPENING:
            node = self.enclosed()
            if self.accept_script("_", "+"):  # the positive part
                return extreme("max", [numeral(0), node])
            return grouped(node) if token.text == "{" else Node("group", (node,))
        if self.accept(FRACTION):
            return build.fraction(self.nested(self._part_of_fraction), self.nested(self._part_of_fraction))
        if token.kind != "name":
            raise self.unexpected("an expression")
        name = self.name()
        return self.declared(self.lookup(name)) if name in self.names else self._built_in(name)

    def _sees_braced_sum(self) -> bool:
        if self.typed or not self.sees("{") or self.peek(-1).text in ("^", "_"):
            return False
        inside = self.bracketed()
        return len(split_at(inside[1:], ("+", "-"))) > 1 and self.peek(len(inside) + 1).text == "}"

    def _number(self) -> Node:
        token = self.take()
        if any(letter in token.text and letter in self.names for letter in "eE"):
            raise Invalid(f"`{token.text}` is ambiguous here. Write the `*`, or a power of 10.")
        node = Node("num", value=Fraction(token.text), text=token.text)
        is_mixed = re.match(rf"{FRACTION}(\d\d|\{{\d+\}}\{{\d+\}})", spelt(self.tokens[self.position :][:7]))
        if is_mixed and self.peek(-2).text != "^" and self.either("mixed number", True):
            return Node("group", (Node("add", (node, self.primary())),))
        return node

    def _unit(self) -> Node:
        """The identity matrix, or a vector of ones. Its size is the one that fits."""
        sign = self.take().text
        if self.accept("_"):
            self.integer()
        kinds = {"1": [build.ones], "I": [build.identity]}.get(sign, [build.ones, build.identity])
        if not self.ranges:
            raise Invalid(f"The problem has no vectors, so `{sign}` has no meaning.")
        return self.choose(sign, [kind(values) for kind in kinds for values in self.ranges])

    def _part_of_fraction(self) -> Node:
        if self.sees("{"):
            return self.enclosed()
        self.cut(1 if self.next.typed.isascii() else len(self.next.text))  # \frac12
        return self.primary()

    def _built_in(self, name: str) -> Node:
        if name in ARITY:
            return self._function(name)
        if name == "e":
            return self._exponential()
        if name == "delta" and self.next.text in ("_", *OPENING):
            return self._delta()
        if name in MOMENTS and self.next.text in ("_", *OPENING):
            return self.moment(name)
        if name in ("diag", "Diag", "tr", "Tr", "trace"):
            return self._diagonal(self.enclosed(), is_trace=name.lower() != "diag")
        if name in ("argmax", "argmin"):
            raise Invalid(f"Give the `{name}` a name first, as in `let b = {name}_k(p[k])`.")
        return self.declared(self.lookup(name))

    def _delta(self) -> Node:
        if self.sees("_", "{") and self.holds_relation(1):
            return self.indicator()
        if self.next.text in OPENING:
            self.tokens.insert(self.position, self.next._replace(text="_"))
        at = self.written_subscripts("delta", (self.ranges[0],) * 2) if self.ranges else []
        if len(at) != 2:
            raise Invalid("`delta` needs 2 subscripts.")
        return build.operation("eq", *at)

    def _diagonal(self, inside: Node, is_trace: bool) -> Node:
        """The matrix with a vector on its diagonal, or the trace of a matrix."""
        shape = inside.shape or ranges_of(free_indices(inside)[:1])
        if is_trace and not inside.axes:
            return grouped(inside)
        if not shape or shape != (shape[0],) * (1 + is_trace):
            raise Invalid("`tr` needs a square matrix." if is_trace else "`diag` needs a vector.")
        entries = inside if is_trace else build.as_vector(inside, shape[0])
        node = Node("mul", (build.identity(shape[0]), grouped(entries)))
        return build.summed(node, "tr") if is_trace else Node("group", (node,), text="diag")

    def _function(self, name: Function) -> Node:
        if ARITY[name] > 1:
            parts = split_at(self.take_bracket())
            if len(parts) != ARITY[name]:
                raise Invalid(f"`{name}` takes {ARITY[name]} arguments.")
            return build.operation(name, *(self.apart(part, self.expression) for part in parts))
        if name == "sqrt" and self.sees("["):
            raise Invalid("Write a higher root as a power, such as `x^(1/3)`.")
        is_run_on = self.next.text in ("2", "10") and not self.next.gap
        is_base = name == "log" and (self.accept("_") or is_run_on)
        if is_base and self.next.kind == "name":
            self.cut(1)
        base = self.nested(self.primary).bare() if is_base else None
        node = Node(name, (self.nested(self.argument, name),))
        return node if base is None or text(base) == "exp(1)" else build.fraction(node, Node("log", (base,)))

    def _exponential(self) -> Node:
        if self.accept("_"):  # a unit vector
            at = self.integer()
            if not (ranges := [values for values in self.ranges if at.fits(values)]) or at.axes:
                raise Invalid(f"`e_{text(at)}` is not a unit vector over a range of the problem.")
            return Node("eq", (*axes_for(self.choose("unit vector", ranges)), at))
        if not self.accept("^"):
            return Node("exp", (numeral(1),))
        is_enclosed, factors = self.next.text in OPENING, [self.signed().bare()]
        if not is_enclosed and not self.next.gap and self.starts_factor() and self.either("exponent", False):
            factors = [grouped(factors[0]), self.power()]
        return Node("exp", (build.entrywise(times(*factors)),))
