"""The grammar of what a product is made of: numbers, names, calls, fractions and derivatives."""

from dataclasses import replace
from fractions import Fraction

from mclib.proofs.printing import text
from mclib.proofs.reading.derivatives import derivative
from mclib.proofs.reading.expressions import Expressions, grouped
from mclib.proofs.reading.lexer import OPENING
from mclib.proofs.reading.markup import FRACTION, ONE
from mclib.proofs.syntax import ARITY, Function, Node, Symbol, is_function, reachable

_ONE = Node("num", value=Fraction(1), text="1")


class Reader(Expressions):
    """Reads one expression at a time."""

    def primary(self) -> Node:
        self.separate()
        token = self.next
        if token.text == ONE or (
            token.text in ("1", "I") and token.text not in self.names and self._indicates()
        ):
            self.take()
            return self.indicator()
        if token.kind == "number":
            self.take()
            if any(letter in token.text and letter in self.names for letter in "eE"):
                raise self.fail(f"`{token.text}` is ambiguous here. Write the `*`, or a power of 10.")
            return Node("num", value=Fraction(token.text), text=token.text)
        if self.sees_binder():
            return self.binder()
        if self.sees("[") and self.holds_relation():
            return self.indicator()
        if token.text in ("|", "‖", "⟨"):
            return self.inner_product() if token.text == "⟨" else self.between_bars()
        if self._sees_nabla():
            return self._nabla()
        is_fraction = self.sees(FRACTION, "{", "∂") and self.peek(3).text != "_"
        if token.text in ("∂", "∇") or is_fraction or self.sees("(", "∂", "/"):
            return self._leibniz()
        if token.text in OPENING:
            return self._bracket()
        if self.accept(FRACTION):
            return Node("group", (Node("div", (self._part_of_fraction(), self._part_of_fraction())),))
        if token.kind != "name":
            raise self.unexpected("an expression")
        name = self.name()
        return self._declared(self.names[name]) if name in self.names else self._built_in(name)

    def _indicates(self) -> bool:
        """Whether the `1` or `I` that comes next starts an indicator, as in `1(y = k)` or `1_{y=k}`."""
        return self.peek(1).text == "_" or self.holds_relation(1)

    def _bracket(self) -> Node:
        if self.sees("{") and self.peek(2).text == "}" and self.peek(1).text in self.names:
            del self.tokens[self.position + 2], self.tokens[self.position]  # TeX's {R}'(c) and {w0}_k
            return self.primary()
        is_brace = self.sees("{")
        node = self.enclosed()
        return grouped(node) if is_brace else Node("group", (node,))

    def _part_of_fraction(self) -> Node:
        self.descend()
        if self.sees("{"):
            node = grouped(self.enclosed())
        else:  # \frac12
            self.cut(1 if self.next.typed.isascii() else len(self.next.text))
            node = self.primary()
        self.nesting -= 1
        return node

    def _built_in(self, name: str) -> Node:
        if is_function(name):
            return self._function(name)
        if name in ("grad", "hess"):
            return self._derivative(name == "hess")
        if name == "e":
            return self._exponential()
        if name == "delta":
            if self.sees("_", "{") and self.holds_relation(1):
                return self.indicator()
            if self.sees("("):
                self.tokens.insert(self.position, self.next._replace(text="_"))
            return Node("eq", self.subscripts("delta", (None, None)))
        if name in ("argmax", "argmin"):
            raise self.fail(f"Give the `{name}` a name first, as in `let b = {name}_k(p[k])`.")
        return self._declared(self.lookup(name))

    def _function(self, name: Function) -> Node:
        if ARITY[name] == 1:
            if name == "sqrt" and self.sees("["):
                raise self.fail("Write a higher root as a power, such as `x^(1/3)`.")
            return Node(name, (self.argument(name),))
        self.expect("(")
        self.nesting += 1
        args = [self.expression()]
        while len(args) < ARITY[name]:
            self.expect(",")
            args.append(self.expression())
        self.nesting -= 1
        self.expect(")")
        return Node(name, tuple(args))

    def _exponential(self) -> Node:
        if not self.accept("^"):
            return Node("exp", (_ONE,))
        is_enclosed = self.next.text in OPENING
        node = Node("exp", (self.signed().bare(),))
        if not is_enclosed and not self.next.gap and self.starts_factor():
            self.note(node, "with no more in the exponent")
        return node

    def _declared(self, symbol: Symbol) -> Node:
        if symbol.kind == "function":
            primes = sum(self.accept("'") for _ in range(2))
            call = self._applied(symbol)
            if not primes:
                return call
            if symbol.params[0].shape or symbol.params[0].values:
                raise self.fail(
                    f"`{symbol.name}` is not a function of one real number, so it takes no prime."
                )
            return Node("grad" if primes == 1 else "hess", (call,))
        node = Node("name", self.subscripts(symbol.name, symbol.shape), symbol)
        vector = self.names.get(self.peek(1).text)
        is_called = vector and vector.shape and self.sees("(", vector.name, ")")
        if symbol.body and is_called and any(part.symbol is vector for part in reachable(symbol.body)):
            self.position += 3  # H(p), where H is defined in terms of p
        return node

    def _applied(self, function: Symbol) -> Node:
        """A call. With no arguments, it is the one that the goal is about."""
        if self.accept("("):
            return self._call(function)
        posed = {text(node): node for side in self.posed for node in side.walk() if node.symbol is function}
        if len(posed) != 1 or self.sees("_"):
            raise self.fail(f"`{function.name}` is a function: write `{function.name}(...)`.")
        return next(iter(posed.values()))

    def _call(self, function: Symbol) -> Node:
        """The arguments of `function`, up to the closing parenthesis."""
        count = len(function.params)
        wrong = f"`{function.name}` takes {count} argument{'s' * (count > 1)}."
        args = []
        self.nesting += 1
        for position, param in enumerate(function.params):
            if position and not self.accept(","):
                raise self.fail(wrong)
            if param.shape:
                args.append(self._array(function, param))
            else:
                args.append(self.integer(param.values, function.name) if param.values else self.expression())
        self.nesting -= 1
        if self.next.text == ",":
            raise self.fail(wrong)
        self.expect(")")
        return Node("call", tuple(args), function)

    def _array(self, function: Symbol, param: Symbol) -> Node:
        symbol = self.lookup(self.take().text) if self.next.kind == "name" else None
        if symbol is None or symbol.shape != param.shape or self.next.text not in (",", ")", "}"):
            raise self.fail(
                f"`{function.name}` takes the bare name of a vector over {', '.join(map(str, param.shape))}. "
                "To pass anything else, name it first with `let`."
            )
        return Node("array", symbol=symbol)

    def _differentiable(self, op: str) -> Symbol:
        self.separate()
        function = self.lookup(self.name())
        if function.kind != "function" or function.params[0].values:
            raise self._bad_derivative(op)
        return function

    def _bad_derivative(self, op: str) -> Exception:
        return self.fail(
            f"`{op}` takes the name of a function, a real point, and any arguments held fixed: "
            f"for `f(w, i)` write `{op}(f, w, i)`."
        )

    def _derivative(self, second: bool) -> Node:
        op = "hess" if second else "grad"
        self.expect("(")
        function = self._differentiable(op)
        if not self.accept(","):
            raise self._bad_derivative(op)
        call = self._call(function)
        shape = function.params[0].shape * (1 + second)
        if not shape and self.sees("[") and not self.holds_relation() and not self.next.gap:
            raise self.fail(f"`{function.name}` has one real argument, so `{op}` takes no subscript.")
        return Node(
            "hess" if second else "grad", (call, *self.subscripts(f"{op}({function.name}, ...)", shape))
        )

    def _leibniz(self) -> Node:
        """`∂J/∂w_r`, `∂²J/∂w_m∂w_r`, `∂/∂w_r (...)`, the same as fractions, and `∂_j F(p)`."""
        self.descend()
        if self.peek(1).text == "_":
            node = self._along()
        else:
            is_fraction, is_enclosed = self.accept(FRACTION, "{"), self.accept("(")
            self.expect("∂")
            order = 2 if self.squared() or self.accept("2") else 1
            self.separate()
            function = self.names.get(self.next.text)
            if function and function.kind == "function" and self.peek(1).text in ("/", "}"):
                top: Node | Symbol | None = self.lookup(self.name())
            else:
                top = None if self.next.text in ("/", "}") else self.product()
            if not (self.accept("}", "{") if is_fraction else self.accept("/")):
                raise self.unexpected("the rest of a derivative, as in `∂J/∂w_r`")
            closers = ["}"] if is_fraction else [")"] * (is_enclosed + self.accept("("))
            variable, directions = self._differentials(order)
            for closer in closers:
                self.expect(closer)
            node = self._of(top or self.product(), variable, directions)
        self.nesting -= 1
        return node

    def _nabla(self) -> Node:
        """`∇J(w)_r`, `(∇_w J)_r` and `∇²J(w)_{mr}`."""
        closer = self.closer()
        self.expect("∇")
        is_second = self.squared()
        variable = self._variable_below() if self.accept("_") else None
        is_second = is_second or self.squared()
        function = self._differentiable("grad")
        call = self._applied(function)
        if variable and call.args[0].symbol is not variable:
            raise self.fail(f"`{function.name}` is not taken at `{variable.name}` here.")
        if closer:
            self.expect(closer)
        at = self.subscripts(f"∇{function.name}", function.params[0].shape * (1 + is_second))
        return Node("hess" if is_second else "grad", (call, *at))

    def _variable_below(self) -> Symbol:
        closer = self.closer()
        self.separate()
        symbol = self.lookup(self.name())
        if closer:
            self.expect(closer)
        return symbol

    def _sees_nabla(self) -> bool:
        """Whether a whole gradient comes next, as opposed to one entry of it, `∇_j F` or `∇_{w_r} J`."""
        if self.next.text in OPENING and self.peek(1).text == "∇":
            return self.peek(len(self.bracketed()) + 2).text == "_"
        if not self.sees("∇", "_"):
            return self.sees("∇")
        below = 2 + (self.peek(2).text == "{")
        symbol = self.names.get(self.peek(below).text)
        return bool(symbol and symbol.shape and not symbol.values and self.peek(below + 1).text != "_")

    def _differentials(self, order: int) -> tuple[Symbol, list[tuple[Node, ...]]]:
        entries: list[Node] = []
        while len(entries) < order:
            self.expect("∂")
            entries.append(self._variable())
            if order == 2 and (self.squared() or (not entries[-1].args and self.accept("2"))):
                entries.append(entries[-1])
        if len(entries) > order or entries[0].symbol is not entries[-1].symbol:
            raise self.fail(
                "A second derivative must be with respect to one variable, or two entries of one."
            )
        return entries[0].sym, [entry.args for entry in entries]

    def _variable(self) -> Node:
        self.separate()
        symbol = self.lookup(self.name())
        if symbol.kind != "var" or symbol.values:
            raise self.fail(
                f"`{symbol.name}` is not a real variable of the problem, so nothing varies with it."
            )
        return Node("name", self.subscripts(symbol.name, symbol.shape), symbol)

    def _of(self, top: Node | Symbol, variable: Symbol, directions: list[tuple[Node, ...]]) -> Node:
        is_named = isinstance(top, Symbol)
        if isinstance(top, Symbol):
            if len(top.params) > 1 or top.params[0].shape != variable.shape or top.params[0].values:
                raise self.fail(f"Write the arguments of `{top.name}` in this derivative.")
            top = Node("call", (Node("array" if variable.shape else "name", symbol=variable),), top)
        node = derivative(top, variable, directions, self.peek(-1).line)
        call = node.args[0]
        if self.accept("|", "_", "{", variable.name, "=") or (
            is_named and self.peek(2).text == ")" and not self.next.gap and self.accept("(")
        ):
            point = self._array(call.sym, variable) if variable.shape else self.expression()
            if not (self.accept("}") or self.accept(")")):
                raise self.unexpected("the end of the point")
            call = replace(call, args=(point, *call.args[1:]))
        return replace(node, args=(call, *node.args[1:]))

    def _along(self) -> Node:
        """`∂_j ∂_l F(p)`, with subscripts of F's first argument, or `∂_{w_r} J`."""
        first = self.names.get(self.peek(2 + (self.peek(2).text == "{")).text.partition("_")[0])
        if first and first.kind == "var" and not first.values:
            self.position += 2
            closer = self.closer()
            entry = self._variable()
            self.position += bool(closer and self.sees(closer))
            bare = self.names.get(self.next.text)
            is_bare = bare and bare.kind == "function" and self.peek(1).text != "("
            return self._of(self.lookup(self.name()) if is_bare else self.product(), entry.sym, [entry.args])
        directions: list[list[Node]] = []
        while len(directions) < 2 and (self.accept("∂", "_") or self.accept("∇", "_")):
            directions.append(self.listed("∂", 2) if self.sees("{") else [self.integer()])
        function = self._differentiable("grad")
        call, shape = self._applied(function), function.params[0].shape
        if any(len(direction) != len(shape) for direction in directions):
            raise self.fail(f"A derivative of `{function.name}` needs {len(shape)} subscripts.")
        at = (
            self.within(n, r, "∂") for direction in directions for n, r in zip(direction, shape, strict=True)
        )
        return Node("grad" if len(directions) == 1 else "hess", (call, *at))
