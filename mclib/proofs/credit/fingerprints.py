"""Fingerprints: digests of an expression's values, which tell it from others and give no formula away.

Released sheets hold them, so a change to the points or to the digest needs a new format of packed checks.
"""

from collections.abc import Collection, Iterator
from contextlib import suppress
from fractions import Fraction
from hashlib import blake2b
from random import Random

from mclib.proofs.limits import FINGERPRINT_WORK, Budget, Invalid, OutOfWork
from mclib.proofs.refuter.numbers import Exact, Undefined, Unknown, approximately
from mclib.proofs.refuter.worlds import World, is_number
from mclib.proofs.syntax import MATRIX_OPS, Node, Problem, reachable, substituted

ZERO, NO_VALUE = "0", ""
_WORLDS = 3
_RANGES = [(0, 1), (1, 5), (-5, 0), (0, 100), (-100, 100)]  # to draw from, until the problem is defined
_DRAWS = 100
_NEGLIGIBLE = Fraction(1, 10**30)
_ORDERS = ("le", "lt", "ge", "gt")
_NAMES = ("name", "call", "grad", "hess", "eq", "ne", "num", "array")  # what is not taken apart


def gap(left: Node, right: Node) -> Node:
    return Node("add", (left, Node("neg", (right,))))


class Fingerprints:
    """Expressions have one fingerprint if they take the same values, up to sign and a constant factor.

    The values over all free indices count as a set, so the names and the order of indices do not matter. The
    points ignore the givens: under those, the key step of most proofs has the very value of the bare goal.
    """

    def __init__(self, problem: Problem) -> None:
        self._budget = Budget(FINGERPRINT_WORK, FINGERPRINT_WORK)
        self._worlds = [_world(problem, number, self._budget) for number in range(_WORLDS)]
        self._known: dict[tuple[str, bool], str] = {}

    @property
    def is_exhausted(self) -> bool:
        return self._budget.used > self._budget.total

    def of(self, node: Node, with_zeros: bool = True) -> str:
        """Take a fingerprint. Without its zeros, a diagonal matrix has that of its diagonal."""
        key = node.form, with_zeros
        if key not in self._known:
            self._known[key] = NO_VALUE
            with suppress(Undefined, Unknown, OutOfWork):
                self._known[key] = _digest([_values(world, node) for world in self._worlds], with_zeros)
        return self._known[key]

    def of_sum(self, *summands: Node) -> str:
        """Fingerprint the adding up of some expressions, as `parts` does."""
        return _hash("add", sorted(map(self.of, summands)))

    def parts(self, *nodes: Node, unfold: bool = False) -> set[str]:
        """Fingerprint all that is written in some expressions: each value, and each way in which one is made.

        A student's own definitions are looked into, and with `unfold` those of the problem too.
        """
        found, waiting, seen = set(), list(nodes), set()
        while waiting and not self.is_exhausted:
            node = waiting.pop()
            node = node.lowered if node.op in MATRIX_OPS else node
            if node.form in seen or is_number(node):
                continue
            seen.add(node.form)
            operands = _operands(node, unfold)
            found.add(value := self.of(node))
            made_of = list(summands_of(node)) if node.op == "add" else operands
            only_scales = any(self.of(each) == value for each in made_of if not is_number(each))
            if node.op not in _NAMES and not only_scales:
                found.add(_hash(node.op, sorted(map(self.of, made_of))))
            waiting += operands
        return found - {NO_VALUE, ZERO}

    def is_built_from(self, node: Node, pieces: Collection[str]) -> bool:
        """Whether an expression is put together from numbers and `pieces` alone."""
        if is_number(node) or self.of(node) in pieces:
            return True
        operands = _operands(node, unfold=False)
        return bool(operands) and all(self.is_built_from(operand, pieces) for operand in operands)


def _operands(node: Node, unfold: bool) -> list[Node]:
    if node.op in ("grad", "hess"):
        return [node.args[0]] if unfold else []
    if node.op not in _NAMES:
        return [node.lowered] if node.op in MATRIX_OPS else list(node.args)
    if node.op in ("name", "call") and node.sym.body and (unfold or node.sym.own):
        with suppress(Invalid):
            return [substituted(node.sym.body, dict(zip(node.sym.params, node.args, strict=True)))]
    return []


def summands_of(node: Node) -> Iterator[Node]:
    if node.op in ("add", "neg", "group"):
        for arg in node.args:
            yield from summands_of(arg)
    else:
        yield node


def _values(world: World, node: Node) -> list[Fraction]:
    values = (abs(approximately(world.value(node, local))) for local in world.cases(node))
    return [value if value > _NEGLIGIBLE else Fraction(0) for value in values]


def _digest(values: list[list[Fraction]], with_zeros: bool) -> str:
    scale = max(map(max, values))
    if not scale:
        return ZERO
    return _hash([sorted({f"{float(v / scale):.8g}" for v in some if v or with_zeros}) for some in values])


def _hash(*contents: object) -> str:
    return blake2b(repr(contents).encode(), digest_size=4).hexdigest()


def _world(problem: Problem, number: int, budget: Budget) -> World:
    """Draw a point at which the problem's expressions are defined, whether or not its givens hold."""
    variables = [symbol for symbol in problem.names.values() if symbol.kind == "var" and not symbol.own]
    labelled = {values.high for symbol in variables if symbol.values for values in symbol.shape}
    sizes = {name: 4 if name in labelled else 3 for name, s in problem.names.items() if s.kind == "size"}
    posed = [side for each in problem.all("given", "goal", "find") for side in each.terms]
    random, world = Random(number), World(sizes, budget)
    # Where the problem has a kink or a jump, the points must lie on both sides of it.
    first = number if any(n.op in _ORDERS or n.text in ("list", "abs") for n in reachable(*posed)) else 0
    for attempt in range(_DRAWS):
        for place, symbol in enumerate(variables):
            low, high = _RANGES[int(random.random() * len(_RANGES)) if attempt else first]
            for n, at in enumerate(world.subscripts(symbol.shape)):
                if symbol.values:  # every class occurs, and two labels agree in the first world only
                    members = world.members(symbol.values)
                    value: Exact = members[(n + number * (place + 1)) % len(members)]
                else:
                    value = low + (high - low) * Fraction(1 + int(random.random() * 996), 997)
                world.assign({(symbol, at): value})
        with suppress(Undefined, Unknown, OutOfWork):
            for side in posed:
                _values(world, side)
            break
    for own in (symbol for symbol in problem.names.values() if symbol.kind == "var" and symbol.own):
        # A variable that the proof brings in takes the values of one like it, so that R'(u) is R'(c).
        like = next((s for s in variables if (s.shape, s.values) == (own.shape, own.values)), own)
        default = own.values.low if own.values else Fraction(1, 3)
        world.assign({(own, at): world.values.get((like, at), default) for at in world.subscripts(own.shape)})
    return world
