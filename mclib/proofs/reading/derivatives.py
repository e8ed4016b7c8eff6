"""The grammar of derivatives, which completes the reader of expressions."""

from collections.abc import Sequence
from dataclasses import replace

from mclib.proofs.limits import Invalid
from mclib.proofs.reading import lifting
from mclib.proofs.reading.lexer import OPENING, Token, split_at
from mclib.proofs.reading.markup import FRACTION
from mclib.proofs.reading.names import within
from mclib.proofs.reading.primaries import Primaries
from mclib.proofs.syntax import COLUMN, ROW, Node, Symbol, axes_for, axis, named, substituted, symbols_in


class Reader(Primaries):
    """Reads one expression at a time."""

    def primary(self) -> Node:
        if self.sees(FRACTION, "{", "∂") and self.peek(3).text != "_":
            self.take()
            return self._leibniz(self.take_bracket(), self.take_bracket())
        is_operator = self.sees("(", "∂", "/")  # (∂/∂w) J
        if is_operator and not any(token.gap or token.text == "(" for token in self.bracketed()[4:]):
            sign, _, *below = self.take_bracket()
            return self._leibniz([sign], below)
        if self.sees("∇") or self.sees("∂", "_"):
            return self._nabla()
        if self.sees("∂"):
            above = split_at(self.tokens[self.position : -1], ("/",))[0]
            self.position += len(above)
            self.expect("/")
            return self._leibniz(above, None)
        if self.next.text in ("grad", "hess"):
            return self._by_keyword()
        return super().primary()

    def _by_keyword(self) -> Node:
        """`grad(f, x)` and `hess(f, x)`, or `grad J` for ∇J."""
        word = self.take().text
        parts = split_at(self.bracketed()) if self.sees("(") else []
        function = self.names.get(parts[0][0].text) if len(parts) > 1 and len(parts[0]) == 1 else None
        if len(parts) < 2 and not self.typed:
            return self._of([None] * (1 + (word == "hess")))
        if not function or function.kind != "function" or function.params[0].values:
            raise Invalid(
                f"`{word}` takes the name of a function, a real point, and any arguments held fixed: "
                f"for `f(w, i)` write `{word}(f, w, i)`."
            )
        call = self.applied(function, self.take_bracket()[2:])
        shape = function.params[0].shape * (1 + (word == "hess"))
        if not shape and self.sees("[") and not self.holds_relation() and not self.next.gap:
            raise Invalid(f"`{function.name}` has one real argument, so `{word}` takes no subscript.")
        at = self.subscripts(f"{word}({function.name}, ...)", shape)
        if call.axes and any(each.axes for each in at):
            raise Invalid(f"Give `{word}` all the arguments of `{function.name}`.")
        return Node("hess" if word == "hess" else "grad", (call, *at))

    def _leibniz(self, above: list[Token], below: list[Token] | None) -> Node:
        """`∂J/∂w_r`, `∂²J/∂w_m∂w_r` and `∂/∂w_r (...)`. What is below the bar may be still to come."""
        words = [token.text for token in above[1:]]
        square = next((s for s in (["^", "{", "2", "}"], ["^", "2"], ["2"]) if words[: len(s)] == s), [])
        order, top = 2 if square else 1, above[1 + len(square) :]
        by = self._differentials(order) if below is None else self.apart(below, self._differentials, order)
        node = self._of(by, top)
        call, variable = node.args[0], by[0].symbol
        is_named = len(top) == 1 and top[0].text == call.sym.name and self.peek(2).text == ")"
        is_at_point = is_named and not self.next.gap and self.accept("(")  # dR/dc(m)
        if variable and (is_at_point or self.accept("|", "_", "{", variable.name, "=")):
            point = self.expression()
            point = self.passed(point, variable.name, variable) if variable.shape else point
            self.expect(")" if is_at_point else "}")
            node = replace(node, args=(replace(call, args=(point, *call.args[1:])), *node.args[1:]))
        return node

    def _differentials(self, order: int) -> list[Node]:
        """What a derivative is taken by: `∂w_r`, `∂w²`, `∂w ∂wᵀ`."""
        if self.sees("(", "∂"):
            return self.apart(self.take_bracket(), self._differentials, order)
        entries: list[Node] = []
        while len(entries) < order:
            self.expect("∂")
            is_twice = order == 2 and self.squared()
            entries.append(self._variable())
            self.accept_transpose(entries[-1])
            if is_twice or (order == 2 and (self.squared() or (not entries[-1].args and self.accept("2")))):
                entries.append(entries[-1])
        return entries

    def _variable(self) -> Node:
        self.separate()
        symbol = self.names.get(self.next.text)
        if symbol and symbol.kind == "var" and not symbol.shape:
            return named(self.lookup(self.name()))
        return self.nested(self.primary).bare()

    def _nabla(self) -> Node:
        """`∇J(w)`, `∇²_w (...)`, `∇_{w_r} J`, and `∂_j ∂_l F(p)` with subscripts of F's first argument."""
        entries: list[Node | None] = []
        while len(entries) < 2 and self.next.text in ("∂", "∇") and (self.peek(1).text == "_" or not entries):
            self.take()
            is_twice, below = self.squared(), None
            if self.accept("_") and self.sees("{"):
                listed = [self.apart(part, self._variable) for part in split_at(self.take_bracket())]
                below = listed[0] if len(listed) == 1 else Node("array", tuple(listed))
            elif self.peek(-1).text == "_":
                below = self._variable()
            entries += [below] * (1 + (is_twice or self.squared()))
        return self._of(entries)

    def _operand(self) -> Node:
        """What ∂/∂w acts on: a bracket or a defined name, the whole product, or all that follows."""
        symbol = self.names.get(self.next.text)
        is_closed = self.next.text in OPENING or bool(symbol and symbol.body)
        ways = [self.signed, self.product][:: 1 if is_closed else -1]
        way = ways[0] if self.typed else self.choose(("operand", is_closed), [*ways, self.expression])
        return self.nested(way)

    def primed(self, node: Node) -> Node:
        """`(1 + e^x)'`, by the one real variable in it."""
        return self._by_its_argument(node, [None], is_prime=True)

    def _of(self, entries: Sequence[Node | None], above: list[Token] | None = None) -> Node:
        """Differentiate what is `above` the bar, or else what follows.

        An entry is what varies; or only its subscripts; or None, if nothing was said.
        """
        first, outer = entries[0], self.varied
        self.varied = variable = first.sym if first and first.op == "name" and not first.sym.values else None
        top = self.apart(above, self.expression) if above else self._operand()
        self.varied = outer
        if first is None or first.is_integer or first.op == "array":
            return self._by_its_argument(top, entries, is_prime=False)
        placed = self._placed(top, [*filter(None, entries)])
        if variable and len(placed) <= 2 and all(each.symbol is variable for each in placed):
            if variable.kind == "let":  # there may be other ways in which `top` depends on it
                self.guess(Invalid(f"`{variable.name}` is not a real variable of the problem."))
            if variable.kind != "let" or lifting.depends(variable, top):
                return lifting.by_name(top, placed)
        if len(placed) > 1:
            raise Invalid("A second derivative must be with respect to one variable, or two entries of one.")
        self.guess(Invalid("The checker had to guess what depends on what in this derivative."))
        return lifting.by_quantity(top, placed[0])

    def _placed(self, top: Node, entries: list[Node]) -> list[Node]:
        """Give each whole vector that a derivative is taken by an axis that the result does not have yet."""
        sides = [side for side in (ROW, COLUMN) if not top.along(side)]
        wanted = sum(len(each.axes) for each in entries)
        if wanted > len(sides):
            raise Invalid("This derivative has more than two indices. Write it with subscripts.")
        if wanted == 1 and len(sides) == 2 and self.perhaps("a gradient is a row"):
            sides.pop(0)
        moved = ({i: named(axis(sides.pop(0), i.values)) for i in each.axes if i.values} for each in entries)
        return [substituted(each, to) for each, to in zip(entries, moved, strict=True)]

    def _by_its_argument(self, top: Node, entries: Sequence[Node | None], is_prime: bool) -> Node:
        """A derivative whose variable is not named: that of a call, or one of those that `top` depends on."""
        call = top.bare()
        if call.op == "call" and not call.sym.params[0].values and not is_prime:
            variable = call.sym.params[0]
        else:
            variables = (each for each in symbols_in(top) if each.kind == "var" and not each.values)
            real = [each for each in variables if not (is_prime and each.shape)]
            if not real or self.typed:
                raise Invalid("Say what this derivative is taken by, as in `∂J/∂w_r`.")
            if len(real) > 1 or is_prime:
                self.guess(Invalid("It is not said what this derivative is taken by."))
            variable = self.choose("variable", real)
        placed = self._placed(top, [_entry(variable, each) for each in entries])
        return lifting.by_name(top, placed) if variable.kind == "var" else lifting.derivative(call, placed)


def _entry(variable: Symbol, below: Node | None) -> Node:
    """The entry of a variable at the subscripts below a ∂ or ∇. With none, it is the whole variable."""
    written = below and (below.args if below.op == "array" else (below,))
    at = written or axes_for(*variable.shape)
    if len(at) != len(variable.shape) or not all(node.is_integer for node in at):
        raise Invalid(f"This derivative needs {len(variable.shape)} subscripts.")
    return named(variable, *map(within, at, variable.shape, "∂" * len(at)))
