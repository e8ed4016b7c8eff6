"""Nodes as the grammar builds them: from operands whose shapes fit, and within the limits on size."""

from fractions import Fraction

from mclib.proofs.limits import MAX_BITS, MAX_DEPTH, MAX_EXPONENT, Invalid, Misfit
from mclib.proofs.printing import text
from mclib.proofs.syntax import COLUMN, ROW, Node, Op, Range, Symbol, axes_for, free_indices, substituted

_TOO_LARGE = (
    f"This power is too large: the limits are {MAX_EXPONENT:,} for an exponent "
    f"and {MAX_BITS:,} bits for a number."
)


def times(*factors: Node) -> Node:
    return factors[0] if len(factors) == 1 else Node("mul", factors)


def minus(a: Node, b: Node) -> Node:
    return Node("group", (Node("add", (a, Node("neg", (b,)))),))


def grouped(node: Node) -> Node:
    """In parentheses, unless it can do without them anywhere."""
    return Node("group", (node,)) if node.op in ("add", "mul", "div", "neg", "pow", "matmul") else node


def limited(node: Node) -> Node:
    if node.depth > MAX_DEPTH:
        raise Invalid(f"With its definitions unfolded, this passes the limit of {MAX_DEPTH} levels.")
    return node


def misfit(a: Node, b: Node) -> Misfit:
    """Make the error that gives the shapes of two operands."""

    def described(node: Node) -> str:
        ranges = [index.values if index else None for index in (node.along(ROW), node.along(COLUMN))]
        sizes = ("1" if not r else str(r.high) if r.low == 1 else f"({r})" for r in ranges)
        return f"`{text(node)[:60]}` is {' × '.join(sizes) if node.axes else 'a number'}"

    return Misfit(f"The shapes do not fit: {described(a)}, and {described(b)}.")


def entrywise(node: Node) -> Node:
    """Return an operation on entries, if all its operands that are not numbers have one shape."""
    shaped = [arg for arg in limited(node).args if arg.axes]
    if others := [arg for arg in shaped if arg.axes != shaped[0].axes]:
        raise misfit(shaped[0], others[0])
    return node


def operation(op: Op, *operands: Node) -> Node:
    return entrywise(Node(op, operands))


def fraction(top: Node, bottom: Node) -> Node:
    return Node("group", (operation("div", grouped(top), grouped(bottom)),))


def raised(base: Node, exponent: Node) -> Node:
    if len(base.axes) > 1:
        raise Invalid("A matrix has no inverse and no powers here. Write a product.")
    _constant(Node("pow", (base, exponent)))
    return operation("pow", base, exponent)


def _constant(node: Node) -> Fraction | None:
    """The value of plain arithmetic on numbers. A huge power is refused before anything computes it."""
    if node.op == "num":
        return node.value
    if node.op not in ("group", "neg", "add", "mul", "div", "pow"):
        return None
    values = [_constant(arg) for arg in node.args]
    if node.op == "pow" and values[1] is not None and abs(values[1]) > MAX_EXPONENT:
        raise Invalid(_TOO_LARGE)
    known = [value for value in values if value is not None]
    if len(known) < len(values):
        return None
    result = -known[0] if node.op == "neg" else known[0]
    for value in known[1:]:
        size = max(result.numerator.bit_length(), result.denominator.bit_length()) - 1
        if size * (abs(value) if node.op == "pow" else 1) > MAX_BITS:
            raise Invalid(_TOO_LARGE)
        if node.op in ("add", "mul"):
            result = result + value if node.op == "add" else result * value
        elif node.op == "div" and value:
            result /= value
        elif node.op == "pow" and result and value.denominator == 1:
            result **= int(value)
        else:
            return None
    return result


def matrix_product(a: Node, b: Node) -> Node:
    across, down = a.along(COLUMN), b.along(ROW)
    if (across and across.values) != (down and down.values):
        raise misfit(a, b)
    return Node("matmul", (a, b))


def transposed(node: Node) -> Node:
    return Node("transpose", (grouped(node),)) if node.axes else node


def upright(node: Node) -> Node:
    """Turn a row into a column, for a place where either will do."""
    is_row = len(node.axes) == 1 and node.along(COLUMN)
    return Node("transpose", (node,), text="unwritten") if is_row else node


def inner_product(a: Node, b: Node) -> Node:
    if len(a.axes) != 1 or a.shape != b.shape:
        raise misfit(a, b)
    return Node("matmul", (transposed(upright(a)), grouped(upright(b))))


def entry(node: Node, *subscripts: Node) -> Node:
    """Return one entry of a vector or matrix. That of a plain name or call is written as usual."""
    found = Node("entry", (grouped(node), *subscripts))
    return found.lowered.bare() if node.bare().op in ("name", "call", "grad", "hess") else found


def ones(values: Range) -> Node:
    return Node("eq", axes_for(values) * 2)


def identity(values: Range) -> Node:
    return Node("eq", axes_for(values, values))


def as_vector(node: Node, values: Range, index: Symbol | None = None) -> Node:
    """Return a column over `values`: the node itself, its value for each free index, or else a constant."""
    node = upright(node)
    free = (each for each in free_indices(node) if each.values == values and not node.axes)
    if index := index or next(free, None):
        node = substituted(node, {index: axes_for(values)[0]})
    return node if node.axes else Node("mul", (grouped(node), ones(values)))


def summed(node: Node, notation: str = "") -> Node:
    """Add up all the entries."""
    for index in node.axes[::-1]:
        node = Node("sum", (node,), index, text=notation)
    return node
