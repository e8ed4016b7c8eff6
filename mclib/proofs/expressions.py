"""The grammar of expressions.

It is parsed by recursive descent because what `n (x)` and `n[y = k]` mean depends on how `n` was
declared, which a context-free grammar cannot see.
"""

import difflib
from collections.abc import Mapping
from fractions import Fraction

from mclib.proofs.lexer import KEYWORDS, Token
from mclib.proofs.limits import MAX_BITS, MAX_DEPTH, MAX_EXPONENT, MAX_NESTING, Invalid
from mclib.proofs.syntax import Node, Range, Symbol

FUNCTIONS = ("log", "exp", "sqrt")
RESERVED = (*FUNCTIONS, *KEYWORDS, "grad", "hess", "sum", "prod", "by", "in", "using")


class Reader:
    """A cursor over the tokens of one statement, and the names in scope."""

    def __init__(self, tokens: list[Token], names: Mapping[str, Symbol]) -> None:
        self.tokens = [*tokens, Token("end", "", tokens[-1].line)]
        self.position = 0
        self.names = dict(names)
        self._nesting = 0

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def take(self) -> Token:
        token = self.next
        self.position += token.kind != "end"
        return token

    def accept(self, text: str) -> bool:
        found = self.next.text == text
        self.position += found
        return found

    def fail(self, message: str) -> Invalid:
        """An error at the token read last."""
        return Invalid(message, self.tokens[max(self.position - 1, 0)].line)

    def unexpected(self, wanted: str) -> Invalid:
        found = "the line ends" if self.next.kind == "end" else f"found `{self.next.text}`"
        return Invalid(f"Expected {wanted}, but {found}.", self.next.line)

    def expect(self, text: str) -> None:
        if not self.accept(text):
            raise self.unexpected(f"`{text}`")

    def name(self) -> str:
        if self.next.kind != "name":
            raise self.unexpected("a name")
        return self.take().text

    def lookup(self, name: str) -> Symbol:
        if name in self.names:
            return self.names[name]
        stem, _, subscript = name.partition("_")
        if stem in self.names and self.names[stem].shape and subscript:
            hint = f"Write `{stem}[{subscript}]`."
        elif name in ("sum", "prod"):
            hint = f"Name the index: `{name}_k(...)`."
        elif name in ("diff", "Derivative") or name.rstrip("'") in self.names:
            hint = "A derivative is written `grad(f, x)`, and a second derivative `hess(f, x)`."
        elif name == "delta":
            hint = "An indicator is written `[k = j]`."
        elif name == "e":
            hint = "For the exponential function write `exp(x)`."
        elif close := difflib.get_close_matches(name, [*self.names, *FUNCTIONS], 1, 0.7):
            hint = f"Did you mean `{close[0]}`?"
        else:
            hint = "Define it first, with `let` or `index`."
        raise self.fail(f"The name `{name}` is not known. {hint}")

    def index(self, name: str) -> Symbol:
        symbol = self.lookup(name)
        if symbol.kind != "index":
            raise self.fail(f"`{name}` is not an index.")
        return symbol

    def expression(self) -> Node:
        terms = [self._product()]
        while self.next.text in ("+", "-"):
            terms.append(self._product() if self.take().text == "+" else Node("neg", (self._product(),)))
        node = terms[0] if len(terms) == 1 else Node("add", tuple(terms))
        return self._shallow(node)

    def _shallow(self, node: Node) -> Node:
        if node.depth > MAX_DEPTH:
            raise self.fail(f"With its definitions unfolded, this passes the limit of {MAX_DEPTH} levels.")
        return node

    def _product(self) -> Node:
        factors = [self._signed()]
        divided = False
        while True:
            if self.accept("/"):
                factors = [self._shallow(Node("div", (_times(factors), self._signed())))]
                divided = True
                continue
            if self.accept("*"):
                factors.append(self._signed())
            elif self._starts_factor():
                if divided and self.next.kind != "big":
                    raise self.fail(
                        "A product without `*` after `/` is ambiguous, as in `1/2x`. "
                        "Write `(1/2)*x` or `1/(2*x)`."
                    )
                factors.append(self._power())
            else:
                return _times(factors)
            divided = False

    def _starts_factor(self) -> bool:
        token = self.next
        if token.kind == "number":
            return self.tokens[self.position - 1].text in (")", "]")
        return token.text in ("(", "[") or (token.kind in ("name", "big") and token.text != "using")

    def _signed(self) -> Node:
        self._nesting += 1
        if self._nesting > MAX_NESTING:
            raise self.fail(f"This is nested more than {MAX_NESTING} deep, which is the limit.")
        if self.accept("-"):
            node = Node("neg", (self._signed(),))
        else:
            node = self._signed() if self.accept("+") else self._power()
        self._nesting -= 1
        return node

    def _power(self) -> Node:
        base = self._primary()
        if not self.accept("^"):
            return base
        node = Node("pow", (base, self._signed()))
        try:
            _constant(node)
        except OverflowError:
            raise self.fail(
                f"This power is too large: the limits are {MAX_EXPONENT:,} for an exponent "
                f"and {MAX_BITS:,} bits for a number."
            ) from None
        return node

    def _enclosed(self, after: str) -> Node:
        if not self.accept("("):
            raise self.fail(f"Put what `{after}` applies to in parentheses: `{after}(...)`.")
        return self._until_close()

    def _until_close(self) -> Node:
        self._nesting += 1
        node = self.expression()
        self._nesting -= 1
        self.expect(")")
        return node

    def _primary(self) -> Node:
        token = self.next
        if token.kind == "number":
            self.take()
            if any(letter in token.text and letter in self.names for letter in "eE"):
                raise self.fail(f"`{token.text}` is ambiguous here. Write the `*`, or a power of 10.")
            return Node("num", value=Fraction(token.text), text=token.text)
        if token.kind == "big":
            operator, _, name = self.take().text.partition("_")
            index = self.index(name)
            return Node(operator, (self._enclosed(token.text),), index)
        if self.accept("("):
            return Node("group", (self._until_close(),))
        if self.accept("["):
            return self._indicator()
        if token.kind != "name":
            raise self.unexpected("an expression")
        self._split_product()
        name = self.name()
        if name in FUNCTIONS:
            return Node(name, (self._enclosed(name),))
        if name in ("grad", "hess"):
            return self._derivative(name)
        symbol = self.lookup(name)
        if symbol.kind == "function":
            if not self.accept("("):
                raise self.fail(f"`{name}` is a function: write `{name}(...)`.")
            return self._call(symbol)
        return Node("name", self._subscripts(name, symbol.shape), symbol)

    def _split_product(self) -> None:
        """Read `np[k]` as `n p[k]`, when `np` is unknown and can be split in only one way."""
        text, line = self.next.text, self.next.line
        if text in self.names or text in RESERVED:
            return
        cuts = [
            cut
            for cut in range(1, len(text))
            if (head := self.names.get(text[:cut]))
            and not head.shape
            and head.kind in ("size", "var", "param")
            if text[cut:] != head.name and (text[cut:] in self.names or text[cut:] in FUNCTIONS)
        ]
        # Next to `/` or `^` it is not plain whether the two names belong together.
        if len(cuts) == 1 and self.tokens[self.position - 1].text not in ("/", "^"):
            parts = [Token("name", part, line) for part in (text[: cuts[0]], text[cuts[0] :])]
            self.tokens[self.position : self.position + 1] = parts

    def _indicator(self) -> Node:
        left = self._integer()
        if self.next.text not in ("=", "!="):
            raise self.unexpected("`=` or `!=`, as in the indicator `[y = k]`")
        op = "eq" if self.take().text == "=" else "ne"
        node = Node(op, (left, self._integer()))
        self.expect("]")
        return node

    def _integer(self, allowed: Range | None = None, owner: str = "") -> Node:
        """An index, an integer variable, a size or a whole number."""
        start = self.position
        node = self._signed().bare()
        text = "".join(token.text for token in self.tokens[start : self.position])
        if node.op == "neg" and node.args[0].op == "num":
            node = Node("num", value=-node.args[0].value, text=text)
        if node.op == "num" and node.value.denominator == 1:
            values: Range | None = Range(int(node.value), int(node.value))
        else:
            values = node.sym.values if node.op == "name" else None
        if values is None or self.next.text in ("+", "-", "*", "/"):
            raise self.fail(
                "A subscript, and each side of an indicator, must be an index, an integer variable "
                "or a whole number, with no arithmetic. To group terms, use round brackets."
            )
        if allowed and not values.within(allowed):
            raise self.fail(f"`{owner}` needs a value in {allowed}, and `{text}` may lie outside that.")
        return node

    def _subscripts(self, name: str, shape: tuple[Range, ...]) -> tuple[Node, ...]:
        if not shape:
            return ()
        wrong = f"`{name}` needs {len(shape)} subscript{'s' * (len(shape) > 1)}, in square brackets."
        found = []
        for position, allowed in enumerate(shape):
            if not (self.accept(",") if position else self.accept("[")) and not (
                position and self.accept("]") and self.accept("[")
            ):
                raise self.fail(wrong)
            found.append(self._integer(allowed, name))
        if not self.accept("]"):
            raise self.fail(wrong)
        return tuple(found)

    def _call(self, function: Symbol) -> Node:
        """The arguments of `function`, up to the closing parenthesis."""
        count = len(function.params)
        wrong = f"`{function.name}` takes {count} argument{'s' * (count > 1)}."
        args = []
        self._nesting += 1
        for position, param in enumerate(function.params):
            if position and not self.accept(","):
                raise self.fail(wrong)
            if param.shape:
                args.append(self._array(function, param))
            else:
                args.append(self._integer(param.values, function.name) if param.values else self.expression())
        self._nesting -= 1
        if self.next.text == ",":
            raise self.fail(wrong)
        self.expect(")")
        return Node("call", tuple(args), function)

    def _array(self, function: Symbol, param: Symbol) -> Node:
        symbol = self.lookup(self.take().text) if self.next.kind == "name" else None
        if symbol is None or symbol.shape != param.shape or self.next.text not in (",", ")"):
            raise self.fail(
                f"`{function.name}` takes the bare name of a vector over {', '.join(map(str, param.shape))}. "
                "To pass anything else, name it first with `let`."
            )
        return Node("array", symbol=symbol)

    def _derivative(self, op: str) -> Node:
        self.expect("(")
        function = self.lookup(self.name())
        if function.kind != "function" or function.params[0].values or not self.accept(","):
            raise self.fail(
                f"`{op}` takes the name of a function, a real point, and any arguments held fixed: "
                f"for `f(w, i)` write `{op}(f, w, i)`."
            )
        call = self._call(function)
        shape = function.params[0].shape * (1 if op == "grad" else 2)
        return Node(op, (call, *self._subscripts(f"{op}({function.name}, ...)", shape)))


def _times(factors: list[Node]) -> Node:
    return factors[0] if len(factors) == 1 else Node("mul", tuple(factors))


def _constant(node: Node) -> Fraction | None:
    """The value of plain arithmetic on numbers. Raises OverflowError rather than compute a huge power."""
    if node.op == "num":
        return node.value
    if node.op not in ("group", "neg", "add", "mul", "div", "pow"):
        return None
    values = [_constant(arg) for arg in node.args]
    if node.op == "pow" and values[1] is not None and abs(values[1]) > MAX_EXPONENT:
        raise OverflowError
    known = [value for value in values if value is not None]
    if len(known) < len(values):
        return None
    result = -known[0] if node.op == "neg" else known[0]
    for value in known[1:]:
        size = max(result.numerator.bit_length(), result.denominator.bit_length()) - 1
        if size * (abs(value) if node.op == "pow" else 1) > MAX_BITS:
            raise OverflowError
        if node.op in ("add", "mul"):
            result = result + value if node.op == "add" else result * value
        elif node.op == "div" and value:
            result /= value
        elif node.op == "pow" and result and value.denominator == 1:
            result **= int(value)
        else:
            return None
    return result
