"""The derivative of an expression with respect to a variable, as that of a function made for the purpose."""

from dataclasses import replace

from mclib.proofs.limits import Invalid
from mclib.proofs.reading.lexer import Token, tokens
from mclib.proofs.syntax import Node, Symbol, free_indices, reachable, substituted


def with_partial_signs(line: list[Token], names: dict[str, Symbol]) -> list[Token]:
    """`dR/dc` as `∂R/∂c`. A `d` counts only above and below a fraction bar, and before a real variable."""
    line = [
        t._replace(kind="sign", text="∂") if t.text == "partial" and t.text not in names else t for t in line
    ]

    if not any(token.text.startswith("d") for token in line):
        return line

    def starts_with_d(position: int) -> bool:
        word = line[position].text
        is_own = word != "d" and (word in names or word.partition("_")[0] in (*names, "delta"))
        return line[position].kind == "name" and word[0] == "d" and not is_own

    def is_differential(position: int) -> bool:
        rest = line[position].text[1:] or "".join(token.text for token in line[position + 1 : position + 2])
        real = (name for name, symbol in names.items() if symbol.kind == "var" and not symbol.values)
        return starts_with_d(position) and any(rest.startswith(name) for name in real)

    marked, numerator, below = set(), None, False
    for position, token in enumerate(line):
        before = [other.text for other in line[max(0, position - 2) : position]]
        is_under_bar = before[-1:] == ["/"] or before in (["}", "{"], ["/", "("])
        if numerator is not None and is_differential(position) and (is_under_bar or below):
            marked |= {numerator, position}
            below = line[numerator].text in ("d", "d2")  # only d^2 has a second differential
        elif starts_with_d(position):
            numerator, below = position, False
        elif token.text in ("=", "+", "-", "/"):
            below = False
    result = []
    for position, token in enumerate(line):
        if position in marked:
            result += [token._replace(kind="sign", text="∂"), *tokens(token.text[1:], token.line)]
        else:
            result.append(token)
    return result


def derivative(of: Node, variable: Symbol, directions: list[tuple[Node, ...]], line: int) -> Node:
    """The first or second derivative of `of`. `directions` holds the subscripts of `variable` for each."""
    call = of.bare()
    while call.op == "name" and call.sym.body and call.sym.body.op == "call":  # q[i] = model(w, i)
        call = substituted(call.sym.body, dict(zip(call.sym.params, call.args, strict=True)))
    is_call = call.op == "call" and call.args[0].symbol is variable and not call.args[0].args
    if not is_call or _depends(variable, call.sym.body, *call.args[1:]):
        lifting, indices = _Lifting(variable, line), free_indices(of)
        function = Symbol("f", "function", params=(lifting.param, *indices), body=lifting.of(of), own=True)
        arguments = (_whole(variable), *(Node("name", symbol=index) for index in indices))
        call = Node("call", arguments, replace(function, written=(of, variable)))
    subscripts = (subscript for direction in directions for subscript in direction)
    return Node("grad" if len(directions) == 1 else "hess", (call, *subscripts))


def _whole(symbol: Symbol) -> Node:
    return Node("array" if symbol.shape else "name", symbol=symbol)


def _depends(variable: Symbol, *nodes: Node | None) -> bool:
    return any(node.symbol is variable for node in reachable(*filter(None, nodes)))


class _Lifting:
    """Rewrites expressions as functions of a parameter that takes the place of `variable`."""

    def __init__(self, variable: Symbol, line: int) -> None:
        self.variable, self.line = variable, line
        self.param = replace(variable, kind="param")
        self._lifted: dict[Symbol, Symbol] = {}

    def of(self, node: Node) -> Node:
        symbol = node.symbol
        if symbol and symbol.body and _depends(self.variable, symbol.body):
            if node.op == "array":
                raise Invalid(self._too_deep(symbol), self.line)
            return Node("call", (_whole(self.param), *map(self.of, node.args)), self._function(symbol))
        if node.op in ("grad", "hess") and _depends(self.variable, node.args[0].sym.body):
            raise Invalid(self._too_deep(node.args[0].sym), self.line)
        symbol = self.param if symbol is self.variable else symbol
        return replace(node, args=tuple(map(self.of, node.args)), symbol=symbol)

    def _function(self, symbol: Symbol) -> Symbol:
        if symbol not in self._lifted:
            assert symbol.body is not None
            params = (self.param, *symbol.params)
            self._lifted[symbol] = replace(
                symbol, kind="function", shape=(), params=params, body=self.of(symbol.body)
            )
        return self._lifted[symbol]

    def _too_deep(self, symbol: Symbol) -> str:
        return f"The checker cannot differentiate `{symbol.name}` here. Define a function, and use `grad`."
