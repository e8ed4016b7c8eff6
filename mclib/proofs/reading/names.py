"""The grammar of a declared name, with its subscripts or its arguments.

Subscripts that are left out make it a vector or a matrix.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction

from mclib.proofs.limits import Invalid
from mclib.proofs.printing import text
from mclib.proofs.reading import build
from mclib.proofs.reading.cursor import Cursor, is_letter
from mclib.proofs.reading.lexer import OPENING, Token, split_at
from mclib.proofs.reading.markup import TRANSPOSED
from mclib.proofs.syntax import Node, Range, Symbol, axes_for, free_indices, named, symbols_in, whole

_SEPARATORS = (",", ";", "|", "‖")
_NO_INTEGER = "A subscript must be an index, an integer variable or a whole number, with no arithmetic."


def within(node: Node, allowed: Range, owner: str) -> Node:
    if not node.fits(allowed):
        raise Invalid(f"`{owner}` needs a value in {allowed}, and `{text(node)}` may lie outside that.")
    return node


class Names(Cursor):
    # The grammar is recursive, so these rules come from the classes that build on this one.
    expression: Callable[[], Node]
    primary: Callable[[], Node]
    primed: Callable[[Node], Node]

    varied: Symbol | None = None  # the variable of the derivative that is being read
    _spread: Symbol | None = None  # the index of an entry that was passed in place of its vector

    def declared(self, symbol: Symbol) -> Node:
        if symbol.kind == "function":
            return self._called(symbol)
        values = self.names.get(symbol.name.upper()) if symbol.kind == "index" else None
        if values and values.shape == (symbol.values,) and self.perhaps("a value of its vector"):
            return named(values, named(symbol))  # the x of a sum over the values of X
        if not symbol.shape and not self.typed and self.sees("_"):
            self._label(symbol)
        self._skip_arguments(symbol)
        is_abbreviation = symbol.own and symbol.params and not any(index.is_axis for index in symbol.params)
        is_bare = self.next.text not in ("_", "[", "(") and not self.sees("^", "{", "(")
        if is_abbreviation and is_bare and self.perhaps("at its own indices"):
            return named(symbol, *map(named, symbol.params))
        node = named(symbol, *self.subscripts(symbol.name, symbol.shape))
        self._skip_arguments(symbol)
        if len({index.name for index in node.axes}) < len(node.axes):
            raise Invalid(f"`{symbol.name}` needs more subscripts.")
        return node

    def _skip_arguments(self, symbol: Symbol) -> None:
        """Pass over the `(p)` of H(p), where H is defined in terms of p."""
        while symbol.body and self.sees("(") and (names := self._bare_names()):
            used = {each.name for each in symbols_in(symbol.body) if not each.values}
            is_unknown = not (symbol.shape or self.typed) and self.names.keys().isdisjoint(names)
            is_vector = any(self.names[name].shape for name in names if name in self.names)
            is_call = is_unknown or (not used.isdisjoint(names) and (is_vector or not self.typed))
            may_be_call = not (self.typed or self._lists_integers())
            if not (self.either("has arguments", is_call) if may_be_call else is_call):
                return
            self.take_bracket()

    def _bare_names(self) -> list[str]:
        """The names in the bracket that comes next, if it lists nothing else."""
        parts = split_at([token for token in self.bracketed() if token.text not in "{}"], _SEPARATORS)
        is_list = all(len(part) == 1 and part[0].kind == "name" for part in parts)
        return [part[0].text for part in parts] if is_list else []

    def _label(self, symbol: Symbol) -> Node | None:
        """Read the subscript of a name that takes none: an argument as in h_θ(x), or a tag as in L_CE."""
        self.expect("_")
        label = self.take_bracket() if self.next.text in OPENING else [self.take()]
        known = self.names.get(label[0].text) if len(label) == 1 else None
        if known and symbol.kind == "function":
            return whole(known)
        self.guess(Invalid(f"`{symbol.name}` takes no subscript."))
        return None

    def _called(self, function: Symbol) -> Node:
        """A call, with the primes, the label or the power that stand before its bracket."""
        primes, label, exponent = 0, None, None
        while self.next.text in ("'", "_", "^"):
            if self.accept("'"):
                primes += 1
            elif self.sees("_"):
                label = self._label(function)
            elif self.accept("^"):
                exponent = self.nested(self.primary)
        if exponent and text(exponent).strip("()") == "-1":
            raise Invalid(f"`{function.name}^-1` may be an inverse function, which cannot be read.")
        is_repeated = any(token.text == function.name for token in self.bracketed())
        is_factor = self.next.text in OPENING and is_repeated and self.perhaps("is a factor")  # σ(1 - σ)
        has_bracket = self.next.text in OPENING and not is_factor
        if label and label.sym.values and not has_bracket:  # L_n may be one term of L
            self.guess(Invalid(f"`{function.name}` takes no subscript."))
        call = self.call(function, label) if has_bracket else self.implied_call(function)
        if primes > 2 or (primes and (function.params[0].shape or function.params[0].values)):
            raise Invalid(f"`{function.name}` is not a function of one real number, so it takes no prime.")
        node = Node("grad" if primes == 1 else "hess", (call,)) if primes else call
        return build.raised(node, exponent) if exponent else node

    def implied_call(self, function: Symbol, among: Sequence[Symbol] = ()) -> Node:
        """A function with no arguments stands for its call in the goal, or is taken at its variable."""
        posed = self.context.calls_of(function)
        if len(posed) != 1 and not (self.varied and (posed or function.own)):
            self.guess(Invalid(f"`{function.name}` is a function: write `{function.name}(...)`."))
        args, variables = [], [s for s in (*among, self.varied) if s and s.kind == "var" and not s.values]
        for place, param in enumerate(function.params):
            fitting = [s for s in variables if s.shape == param.shape and (s in among or not place)]
            if fitting and not param.values:
                args.append(whole(fitting[0]))
            elif len(posed) == 1:
                args.append(posed[0].args[place])
            else:
                name = Token("name", param.name, self.next.line)
                args.append(self.apart([name], self._argument, function, param))
        return Node("call", tuple(args), function)

    def call(self, function: Symbol, label: Node | None = None) -> Node:
        """The arguments in a bracket. Where they do not fit, as in J(θ; x, y), the usual ones are guessed."""
        names, inside = self._bare_names(), self.take_bracket()
        try:
            return self.applied(function, inside, label)
        except Invalid as fault:
            if not names:
                raise
            self.guess(fault)
        return self.implied_call(function, [self.names[name] for name in names if name in self.names])

    def applied(self, function: Symbol, inside: list[Token], label: Node | None = None) -> Node:
        """A call. Integer arguments that it leaves out follow as subscripts, or make it a vector."""
        count, parts = len(function.params), split_at(inside)
        if len(parts) < count and inside and inside[0].text not in _SEPARATORS:
            parts = split_at(inside, _SEPARATORS)
        given: dict[Symbol, Node] = {}
        if label and len(parts) < count:
            form = label.sym.shape, label.sym.values
            takers = [param for param in function.params if (param.shape, param.values) == form]
            given = dict.fromkeys(takers[:1], label)
        elif label and label.sym.values:
            raise Invalid(f"`{function.name}` takes no subscript.")
        rest = [param for param in function.params if param not in given]
        missing = tuple(param.values for param in rest[len(parts) :] if param.values)
        if len(parts) + len(missing) != len(rest):
            raise Invalid(f"`{function.name}` takes {count} argument{'s' * (count > 1)}.")
        self._spread = None
        for param, part in zip(rest, parts, strict=False):
            given[param] = self.apart(part, self._argument, function, param)
        at = self.subscripts(function.name, missing)
        if len(at) == 1 and at[0].axes and self._spread and self._spread.values == missing[0]:
            at = (named(self._spread),)  # softmax(z_j) for softmax(z)_j
        given |= zip(rest[len(parts) :], at, strict=True)
        node = Node("call", tuple(given[param] for param in function.params), function)
        return node if len(missing) > 1 else build.entrywise(node)

    def _argument(self, function: Symbol, param: Symbol) -> Node:
        if param.values:
            return within(self.integer(param.values), param.values, function.name)
        node = self.expression()
        return self.passed(node, function.name, param) if param.shape else node

    def passed(self, node: Node, function: str, param: Symbol) -> Node:
        """A vector or matrix as an argument."""
        node = build.upright(node.bare())
        wrong = Invalid(f"`{function}` takes a vector over {', '.join(map(str, param.shape))} here.")
        if not node.axes and len(param.shape) == 1:
            self.guess(wrong)
            self._spread = next((i for i in free_indices(node) if i.values == param.shape[0]), None)
            node = build.as_vector(node, param.shape[0], self._spread)
        if node.shape != param.shape:
            raise wrong
        is_name = node.op == "name" and tuple(arg.symbol for arg in node.args) == node.axes
        return whole(node.sym) if is_name else Node("array", (node,))

    def integer(self, allowed: Range | None = None, one_digit: bool = False) -> Node:
        """An index, an integer variable, a size or a whole number. A new letter runs over `allowed`."""
        if self.next.text in ("(", "{"):
            closer, node = str(self.closer()), self.nested(self.integer, allowed)
            if self.accept(closer):
                return node
        elif self.peek(self.sees("-")).kind == "number":
            sign = "-" if self.accept("-") else ""
            self.cut(1 if one_digit and self.next.text.isdigit() else len(self.next.text))
            typed = sign + self.take().text
            if Fraction(typed).denominator == 1:
                return Node("num", value=Fraction(typed), text=typed)
        elif self.next.kind == "name":
            self.separate(lambda symbol: symbol.values)
            symbol = self.lookup(self.name(), allowed)
            if symbol.values:
                return named(symbol, *self.nested(self.subscripts, symbol.name, symbol.shape))
        raise Invalid(_NO_INTEGER)

    def subscripts(self, name: str, shape: tuple[Range, ...]) -> tuple[Node, ...]:
        """Read the subscripts of a name, and put an axis for each that is left out."""
        found = self.written_subscripts(name, shape)
        missing = shape[len(found) :]
        if len(missing) > 2:
            raise Invalid(f"`{name}` needs {len(shape)} subscripts.")
        if len(found) == len(missing) == 1 and not found[0].fits(shape[0]) and found[0].fits(shape[1]):
            return *axes_for(shape[0]), found[0]  # a column of a matrix
        lies_flat = found and len(missing) == 1 and self.perhaps("rows lie flat")
        axes = axes_for(*missing, *missing)[1:] if lies_flat else axes_for(*missing)  # a row: no first axis
        return *(within(node, values, name) for node, values in zip(found, shape, strict=False)), *axes

    def written_subscripts(self, name: str, shape: tuple[Range, ...]) -> list[Node]:
        """`[i, m]`, `[i][m]`, `_{i,m}`, `_im`, `^{(i)}_m`, or `(k)` as after a distribution."""
        found: list[Node] = []
        power: list[Token] = []
        while rest := shape[len(found) :]:
            is_beside = self.typed or not (found or self.next.gap)
            if self.sees("[") and not self.holds_relation() and (is_beside or self._lists_integers()):
                found += self._in_brackets(name, rest)
            elif self.sees("_", "{") and self.holds_relation(1):
                break
            elif self.accept("_"):
                found += self._in_brackets(name, rest) if self.next.text in OPENING else self._run(rest)
            elif (self.sees("^", "{", "(") and self.peek(4).text == ")") or self._sees_plain_example():
                self.take()
                found.insert(0, self.integer(shape[0]))
            elif self.sees("(") and self._lists_integers() and not (found or self.holds_relation()):
                found += self._in_brackets(name, rest)
            elif not power and (length := self._power_before_subscript()):  # s^2_i
                power = [self.take() for _ in range(length)]
            elif not found and not self.next.gap and self._sees_integer():
                found += self._run(rest)
            else:
                break
        self.tokens[self.position : self.position] = power
        return found

    def _sees_plain_example(self) -> bool:
        """Whether `^(i)` comes next, which without TeX's braces is a power unless `i` is an index."""
        index = self.names.get(self.peek(2).text)
        return self.sees("^", "(") and self.peek(3).text == ")" and bool(index and index.kind == "index")

    def _power_before_subscript(self) -> int:
        """Count the tokens of the power or transpose that comes next, if a subscript follows it."""
        if self.sees(TRANSPOSED):
            return int(self.peek(1).text == "_")
        if not self.sees("^"):
            return 0
        if self.peek(1).text.startswith("T_"):
            self.cut(1, ahead=1)
        length = 2 + len(self.bracketed(1)) + (self.peek(1).text == "{")
        return length if self.peek(length).text == "_" else 0

    def _lists_integers(self) -> bool:
        """Whether the bracket that comes next holds only subscripts, and so is no factor."""
        stems = [part[0].stem for part in split_at(self.bracketed()) if part]
        has_arithmetic = any(token.text in ("+", "-", "*", "/") for token in self.bracketed())
        integers = (self.names[s].values if s in self.names else is_letter(s) or s.isdigit() for s in stems)
        return not has_arithmetic and all(integers)

    def _sees_integer(self) -> bool:
        """Whether a subscript comes next with no sign before it, as in `xi`. A vector of labels is none."""
        self.separate(lambda symbol: symbol.values)
        symbol = self.names.get(self.next.text)
        is_whole_vector = symbol and symbol.shape and self.peek(1).text not in ("_", "[")
        is_name = symbol and symbol.values and symbol.kind != "size" and not is_whole_vector
        return self.next.text.isdigit() or bool(is_name)

    def _run(self, shape: tuple[Range, ...]) -> list[Node]:
        """Subscripts with no brackets. They end at a space."""
        found = [self.integer(shape[0], one_digit=len(shape) > 1)]
        while len(found) < len(shape) and not self.next.gap:
            if self.sees(",") and not self.peek(1).gap:
                self.take()
            elif not self._sees_integer():
                break
            found.append(self.integer(shape[len(found)]))
        return found

    def _in_brackets(self, name: str, shape: tuple[Range, ...]) -> list[Node]:
        commas = self.sees("[") or any(token.text == "," for token in self.bracketed())
        closer, found, count = str(self.closer()), list[Node](), len(shape)
        while not (found and self.accept(closer)):
            if self.next.text in ("+", "*", "/") or (found and self.sees("-")):
                raise Invalid(_NO_INTEGER)
            if len(found) == count or self.next.kind == "end":
                raise Invalid(f"`{name}` needs {count} subscript{'s' * (count > 1)} here.")
            self.accept(",")
            values, is_run = shape[len(found)], not commas and count - len(found) > 1
            is_whole = count == 2 and self.accept(":")  # a whole column or row
            found += axes_for(values) if is_whole else [self.integer(values, one_digit=is_run)]
        return found
