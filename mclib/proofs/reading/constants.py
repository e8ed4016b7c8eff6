"""Arithmetic on plain numbers, so that a huge power is refused before anything computes it."""

from fractions import Fraction

from mclib.proofs.limits import MAX_BITS, MAX_EXPONENT
from mclib.proofs.syntax import Node


def constant(node: Node) -> Fraction | None:
    """The value of plain arithmetic on numbers. Raises OverflowError rather than compute a huge power."""
    if node.op == "num":
        return node.value
    if node.op not in ("group", "neg", "add", "mul", "div", "pow"):
        return None
    values = [constant(arg) for arg in node.args]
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
