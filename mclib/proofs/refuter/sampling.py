"""Small worlds in which the givens hold: start from simple values, then repair what is violated."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import cycle, islice, product
from random import Random
from typing import TypeVar

from mclib.proofs.limits import Budget
from mclib.proofs.refuter import numbers
from mclib.proofs.refuter.numbers import Exact, Interval, Real, Undefined, Unknown, approximately
from mclib.proofs.refuter.worlds import Cell, Locals, Sizes, World, is_number
from mclib.proofs.syntax import Problem, Step, Symbol, has_derivative, reachable

T = TypeVar("T")
Pool = list[Exact]  # of values to draw from
_POOLS = [
    [numbers.simplest(Fraction(value)) for value in pool.split()]
    for pool in (
        "1 2 3",
        "0 1",
        "1 2 -1 0 3 -2 1/2",
        "1/2 1/3 1/4 2/3 3/4 1/5",
        "0",
        "1",
        "-1 -2 -1/2 -3 1",
        "1 2 5 10 1/10 1/100 100 7/3",
        "-20 -5 -7/5 -1/10 1/20 9/10 11/10 4 20",
    )
]
LITERAL_STYLE = len(_POOLS)  # draws values around the numbers that the text mentions
_MAX_FAILURES = 2  # to solve an equation, after which other sizes are likelier to do
_SECANT_STARTS = [(start, 2 * start) for start in (Fraction(1), Fraction(1, 4), Fraction(-3))]
_NEARNESS = [1, 10, 10, 1000, 10**6, 10**9]
_NEARLY_ZERO = Fraction(1, 10**30)
_LARGEST_SIZE = 200
_LARGEST_SIMPLIFIED = 24


class Sampler:
    def __init__(self, problem: Problem, givens: list[Step], budget: Budget) -> None:
        self.budget = budget
        symbols = list(problem.names.values())
        self.size_names = [symbol.name for symbol in symbols if symbol.kind == "size"]
        self.variables = [symbol for symbol in symbols if symbol.kind == "var"]
        self.named = [symbol for symbol in symbols if symbol.kind in ("var", "let")]
        # Equations last, as rescaling a vector to sum to 1 keeps its signs. The hardest come at the end.
        self.givens = sorted(givens, key=lambda g: (g.relation == "=", has_derivative(g.left, g.right)))
        self._random = Random(0)

    def _pick(self, options: list[T]) -> T:
        # Only `random()` is promised to give the same numbers in every version of Python.
        return options[int(self._random.random() * len(options))]

    def sizes(self, mentioned: Pool) -> list[Sizes]:
        """Sizes to try, smallest first, among them some around the numbers that the text mentions."""
        count = len(self.size_names)
        small = sorted(islice(product((1, 2, 3), repeat=count), 81), key=sum)
        near = [int(v) + d for v in mentioned if 3 <= v < _LARGEST_SIZE for d in (0, 1)]
        # All sizes are raised together, or one of them while the others stay small.
        raises = [(range(count), 0), *(([n], other) for n in range(count) for other in (1, 2, 3))]
        larger = [
            tuple(size if n in raised else other for n in range(count))
            for size in sorted({4, 5, 7, *near[:8]})
            for raised, other in raises
        ]
        chosen = [dict(zip(self.size_names, sizes, strict=True)) for sizes in dict.fromkeys(small + larger)]
        # An example with a single class convinces nobody, so it is used only if there is no other.
        chosen.sort(key=lambda sizes: (max(sizes.values(), default=1) > 3, sizes.get("g") == 1))
        about_sizes = [given for given in self.givens if is_number(given.left) and is_number(given.right)]
        return [sizes for sizes in chosen if all(self._allows(sizes, given) for given in about_sizes)]

    def _allows(self, sizes: Sizes, given: Step) -> bool:
        with suppress(Unknown, Undefined):
            return World(sizes, self.budget).satisfies(given, {})
        return True

    def world(self, sizes: Sizes, style: int, mentioned: Pool, *also: Step) -> World | None:
        """A world of these sizes where the givens hold, and `also` does; None if none turns up."""
        world = World(sizes, self.budget)
        pools = [*_POOLS, _around(*mentioned[:12]) or _POOLS[2]]
        for variable in self.variables:
            pool = pools[style] if style < len(pools) else self._pick(pools)
            cells = [(variable, at) for at in world.subscripts(variable.shape)]
            world.assign({cell: self._draw(world, variable, pool) for cell in cells})
            if variable.values and style % 4 == 1:  # every class as often as can be
                world.assign(dict(zip(cells, cycle(world.members(variable.values)), strict=False)))
        if style % 4 == 3 and style > 4:
            self._copy_a_vector(world)
        constraints = [*self.givens, *also]
        frozen, pinned, failures = set[Cell](), set[Cell](), 0
        settled = 0  # the constraints before this one hold, and have no variable that was changed since
        for _ in range(12 + 3 * len(world.values)):
            if not (violated := self._violation(world, constraints[settled:])):
                return world
            step, local = violated
            world.assign({})
            world.grants(step, local)  # afresh, to see which cells it reads
            read = list(world.read)
            cells = [cell for cell in read if cell not in frozen]
            if not cells:
                return None
            # What a simpler equation has settled, such as x[i, 0] = 1, is better left alone.
            outcome = self._repair(world, step, local, [c for c in cells if c not in pinned] or cells, pools)
            pinned |= set(read) if step.relation == "=" and len(read) == 1 else set()
            failures += outcome == "unsolved"
            if failures > _MAX_FAILURES:
                return None
            if outcome == "enclosed":
                world.enclosed.append(violated)
                frozen.update(read, world.read)
            changed = {variable for variable, _ in cells}
            settled = next(n for n, each in enumerate(constraints) if changed & symbols_of(each).keys())
        return None

    def simplified(self, world: World, fails: Callable[[World], bool]) -> World:
        """A copy in which as many values as possible are 0 or 1, and which still `fails`."""
        if world.enclosed or len(world.values) > _LARGEST_SIMPLIFIED:
            return world
        copy = World(world.sizes, self.budget)
        copy.assign(world.values)
        for cell, value in world.values.items():
            for simple in () if cell[0].values or value in (0, 1) else (1, 0):
                copy.assign({cell: simple})
                if not self._violation(copy, self.givens) and fails(copy):
                    break
                copy.assign({cell: value})
        return copy

    def _draw(self, world: World, variable: Symbol, pool: Pool) -> Exact:
        if variable.values is None:
            return self._pick(pool)
        members = world.members(variable.values)
        return members.start + int(self._random.random() * min(members.stop - members.start, 10**6))

    def _copy_a_vector(self, world: World) -> None:
        """A strict inequality tends to fail where two things coincide, as at theta = p."""
        real = (variable for variable in self.variables if not variable.values)
        if pairs := [(v, o) for v in real for o in self.named if o is not v and o.shape == v.shape]:
            variable, other = self._pick(pairs)
            with suppress(Undefined, Unknown):
                cells = world.subscripts(variable.shape)
                world.assign({(variable, at): approximately(world.entry((other, at))) for at in cells})

    def _violation(self, world: World, constraints: list[Step]) -> tuple[Step, Locals] | None:
        for step in constraints:
            for local in world.cases(step.left, step.right):
                if (step, local) not in world.enclosed and not world.grants(step, local):
                    return step, local
        return None

    def _repair(self, world: World, step: Step, local: Locals, cells: list[Cell], pools: list[Pool]) -> str:
        cell = self._pick(cells)
        variable = cell[0]
        to_boundary = variable.values is None and (step.relation == "=" or self._random.random() < 0.25)
        if to_boundary:
            own = [c for c in cells if c[0] is variable]
            start = {c: world.values[c] for c in own}
            moves: list[Callable[[Real], dict[Cell, Real]]] = [
                lambda t: {c: numbers.real(numbers.multiply(value, t)) for c, value in start.items()},
                lambda t: {**start, cell: t},
            ]
            for move in moves if len(own) > 1 and self._random.random() < 0.8 else moves[1:]:
                if outcome := _solve(world, step, local, move):
                    if step.relation in ("<", ">", "!="):
                        break
                    return outcome
            if step.relation == "=":
                world.assign(start)
        before, failed = world.values[cell], set()
        for attempt in range(10):
            candidate = self._draw(world, variable, self._pick(pools))
            if variable.values is None and (attempt % 3 == 2 or (to_boundary and step.relation != "=")):
                # Just past the boundary, since another given may be close on that side.
                candidate = approximately(before) + Fraction(candidate, self._pick(_NEARNESS))
            world.assign({cell: candidate})
            if step.relation == "=" and variable.values is None:
                return "unsolved"
            if candidate not in failed and world.grants(step, local):
                break
            failed.add(candidate)
        return "moved"


@lru_cache(maxsize=16)
def _around(*values: Exact) -> Pool:
    return [numbers.simplest(sign * v + d) for v in values for sign in (1, -1) for d in (0, 0, 1, -1)]


@lru_cache(maxsize=64)
def symbols_of(step: Step) -> dict[Symbol, None]:
    return dict.fromkeys(node.sym for node in reachable(step.left, step.right) if node.symbol)


def _solve(world: World, step: Step, local: Locals, move: Callable[[Real], dict[Cell, Real]]) -> str | None:
    """Move along a line until the two sides are equal: at an exact point, or within a tiny interval."""

    def gap(t: Real) -> numbers.Number:
        world.assign(move(t))
        return world.gap(step, local)

    for a, b in _SECANT_STARTS:
        with suppress(Undefined, Unknown, ZeroDivisionError):
            at_a = approximately(gap(a))
            for _ in range(14):  # the secant method
                at_b = approximately(gap(b))
                if abs(at_b) < _NEARLY_ZERO:
                    break
                a, at_a, b = b, at_b, ((a * at_b - b * at_a) / (at_b - at_a)).limit_denominator(10**36)
            else:
                continue
            for simple in (b.limit_denominator(1000), b):
                if gap(simple) == 0:
                    return "exact"
            # Wider for each root enclosed before, on whose interval this one may depend.
            width = Fraction(1000) ** min(len(world.enclosed), 5) / 10**24
            ends = b - width, b + width
            if step.relation == "=" and numbers.sign(gap(ends[0])) * numbers.sign(gap(ends[1])) < 0:
                # Defined on the whole interval and changing sign, the gap has a root inside.
                gap(Interval([numbers.enclosure(ends[0])[0], numbers.enclosure(ends[1])[1]]))
                return "enclosed"
    return None
