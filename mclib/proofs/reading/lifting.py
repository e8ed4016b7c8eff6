"""The derivative of an expression, as that of a function which is made for the purpose."""

from dataclasses import replace
from functools import cache
from itertools import count

from mclib.proofs.limits import Invalid
from mclib.proofs.printing import text
from mclib.proofs.syntax import (
    BINDERS,
    MATRIX_OPS,
    Node,
    Symbol,
    axes_for,
    free_indices,
    named,
    ranges_of,
    substituted,
    symbols_in,
    whole,
)

_MAX_UNFOLDED = 3000  # nodes


def depends(variable: Symbol, *nodes: Node | None) -> bool:
    return variable in symbols_in(*filter(None, nodes))


def by_name(of: Node, entries: list[Node]) -> Node:
    """Differentiate by one or two entries of a variable, or of a name that `of` is defined by."""
    call, variable = of.bare(), entries[0].sym
    while call.op == "name" and call.sym.body and call.sym.body.op == "call":  # q[i] = model(w, i)
        call = substituted(call.sym.body, dict(zip(call.sym.params, call.args, strict=True)))
    is_call = call.op == "call" and call.args[0].symbol is variable and not call.args[0].args
    if not is_call or depends(variable, call.sym.body, *call.args[1:]):
        param = Symbol(variable.name, "param", variable.shape)
        call = _call(of, entries, param, _lifted(of, variable, param), whole(variable))
    return derivative(call, entries)


def derivative(call: Node, entries: list[Node]) -> Node:
    """Differentiate a call by one or two entries of its first argument."""
    subscripts = (at for each in entries for at in each.args)
    return Node("grad" if len(entries) == 1 else "hess", (call, *subscripts))


def by_quantity(of: Node, quantity: Node) -> Node:
    """Differentiate by an expression, as the chain rule does: wherever it occurs, it counts as a variable."""
    holes, counter = free_indices(quantity), count()
    shape = ranges_of(holes)
    param = Symbol("u", "param", shape)

    def unfolded(node: Node) -> Node:
        if next(counter) > _MAX_UNFOLDED or len(holes) > 2 or node.op in ("grad", "hess"):
            raise Invalid("The checker cannot follow this derivative.")
        if node.op in ("name", "call") and node.sym.body:
            return unfolded(substituted(node.sym.body, dict(zip(node.sym.params, node.args, strict=True))))
        if node.op in ("group", *MATRIX_OPS):
            return unfolded(node.args[0] if node.op == "group" else node.lowered)
        return replace(node, args=tuple(map(unfolded, node.args)), text=node.text if node.op == "num" else "")

    def lifted(node: Node) -> Node:
        found: dict[Symbol, Node | None] = dict.fromkeys(holes)
        if _matches(pattern, node, found) and all(at := [found[hole] for hole in holes]):
            return named(param, *filter(None, at))
        return replace(node, args=tuple(map(lifted, node.args)))

    pattern = unfolded(quantity)
    body = lifted(unfolded(of))
    if param not in body.free:
        raise Invalid(f"`{text(quantity)[:60]}` is not a variable here, so nothing varies with it.")
    vector = substituted(quantity, dict(zip(holes, axes_for(*shape), strict=True)))
    call = _call(of, [quantity], param, body, Node("array", (vector,)) if shape else quantity)
    return Node("grad", (call, *map(named, holes)))


def _matches(pattern: Node, node: Node, found: dict[Symbol, Node | None]) -> bool:
    """Whether `node` is `pattern` at some values of the indices in `found`, which are entered there."""
    if pattern.op == "name" and pattern.sym in found and pattern.sym.values:
        value = found[pattern.sym] = found[pattern.sym] or node
        return node.is_integer and node.fits(pattern.sym.values) and value.form == node.form
    if (pattern.op, pattern.value, len(pattern.args)) != (node.op, node.value, len(node.args)):
        return False
    is_alike = pattern.symbol is node.symbol
    if pattern.op in BINDERS:
        found[pattern.sym], is_alike = named(node.sym), pattern.sym.values == node.sym.values
    orders = [node.args, node.args[::-1]] if node.op == "mul" else [node.args]
    for args in orders if is_alike else ():
        tried = dict(found)
        if all(_matches(a, b, tried) for a, b in zip(pattern.args, args, strict=True)):
            found |= tried
            return True
    return False


def _call(of: Node, entries: list[Node], param: Symbol, body: Node, point: Node) -> Node:
    """Make `body` a function of `param` and of whatever else is free in it, and call that at `point`."""
    others = [symbol for symbol in body.free if symbol is not param]
    function = Symbol("f", "function", params=(param, *others), body=body, own=True, written=(of, *entries))
    return Node("call", (point, *map(whole, others)), function)


def _lifted(expression: Node, variable: Symbol, param: Symbol) -> Node:
    """Put `param` for `variable`. Each definition that depends on it becomes a function of `param`."""

    @cache
    def function(symbol: Symbol) -> Symbol:
        body = symbol.body and lifted(symbol.body)
        return replace(symbol, kind="function", shape=(), params=(param, *symbol.params), body=body)

    def lifted(node: Node) -> Node:
        symbol = node.symbol
        if symbol and symbol is not variable and depends(variable, symbol.body):
            if node.op == "array":
                return Node("array", (lifted(named(symbol, *axes_for(*symbol.shape))),))
            return Node("call", (whole(param), *map(lifted, node.args)), function(symbol))
        if node.op in ("grad", "hess") and depends(variable, node.args[0].sym.body):
            raise Invalid(f"The checker cannot differentiate `{text(node)[:60]}` again.")
        symbol = param if symbol is variable else symbol
        return replace(node, args=tuple(map(lifted, node.args)), symbol=symbol)

    return lifted(expression)
