"""The smallest world found in which a step fails, its description, and the likely cause."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, cycle, islice

from mclib.proofs.limits import REFUTER_STEP_WORK, REFUTER_WORK, SAMPLE_WORK, Budget
from mclib.proofs.printing import text
from mclib.proofs.refuter.numbers import Undefined, Unknown, show, sign, simplest
from mclib.proofs.refuter.sampling import LITERAL_STYLE, Pool, Sampler, symbols_of
from mclib.proofs.refuter.worlds import Locals, Sizes, World
from mclib.proofs.syntax import OPPOSITE, Node, Problem, Step, Symbol, named, numeral, reachable

_WORLDS = 160
_MAX_STYLES = 60
_EXAMPLE_ROUNDS = 4
_AIMED_WORLDS = 8
_MAX_CHANGES = 40
_Plan = list[tuple[Sizes, int]]  # the sizes and the style of each world


class Refuter:
    quick_worlds = 12

    def __init__(self, problem: Problem, givens: list[Step], budget: Budget | None = None) -> None:
        self.found: Callable[[World], object] = lambda world: None  # is shown each of the shared worlds
        self.budget = budget or Budget(REFUTER_WORK, REFUTER_STEP_WORK)
        self.sampler = Sampler(problem, givens, self.budget)
        self._numbers = _numbers(*(side for given in givens for side in given.sides))
        self._worlds: list[World] = []
        self._plan: _Plan | None = None

    def has_example(self) -> bool:
        """Whether some world satisfies the givens. If none does, anything would follow from them."""
        for _ in range(_EXAMPLE_ROUNDS if self.sampler.givens else 0):
            with self.budget.attempt():
                return next(self._examples(), None) is not None
        return not self.sampler.givens

    def _sampled(self, step: Step) -> World | None:
        """One of a few small worlds in which the step fails. Every step has work of its own for this."""
        # A false equation is false nearly everywhere, so fewer worlds will do.
        count = self.quick_worlds * 2 // 3 if step.relation == "=" else self.quick_worlds
        before = self.budget.used
        self.budget.total += SAMPLE_WORK
        found = None
        with self.budget.attempt(), self.budget.portion(SAMPLE_WORK):
            found = next((w for w in islice(self._examples(), count) if _failure(w, step)), None)
        self.budget.total -= max(0, SAMPLE_WORK - (self.budget.used - before))
        return found

    def _searched(self, step: Step) -> World | None:
        with self.budget.attempt():
            return next((w for w in chain(self._examples(), self._aimed(step)) if _failure(w, step)), None)
        return None

    def passes(self, step: Step) -> bool:
        """Whether the step holds in a few small worlds, which proves nothing."""
        return self._sampled(step) is None

    def counterexample(self, step: Step, quick: bool = False) -> str | None:
        """How the step fails, as the end of a sentence about it; None if no failure turns up."""
        found = self._sampled(step) if quick else self._searched(step)
        if found is None:
            return None
        with self.budget.attempt():
            found = self.sampler.simplified(found, lambda world: _failure(world, step) is not None)
        with self.budget.attempt():
            return _description(found, step, self.sampler.givens)
        return "is false. A counterexample was found, but it is too large to show."

    def likely_cause(self, step: Step, problem: Problem) -> str | None:
        """Name the first small change to a false step after which no counterexample turns up."""
        if step.relation != "=":
            is_reversed = self.passes(replace(step, left=step.right, right=step.left))
            return "the inequality points the wrong way" if is_reversed else None
        changes = () if step.right.op == "num" else islice(_changes(step.right, problem), _MAX_CHANGES)
        return next((cause for right, cause in changes if self.passes(replace(step, right=right))), None)

    def _planned(self, sizes: list[Sizes]) -> _Plan:
        """Plan a few worlds of each size, smallest first, and then more of each."""
        styles = min(_MAX_STYLES, max(8, _WORLDS // max(len(sizes), 1))) if self.sampler.variables else 1
        rounds = [range(start, min(start + 4, styles)) for start in range(0, styles, 4)]
        return [(size, style) for batch in rounds for size in sizes for style in batch]

    def _examples(self) -> Iterator[World]:
        """Worlds made once for all the steps."""
        if self._plan is None:
            self._plan = self._planned(self.sampler.sizes(self._numbers))[::-1]
        yield from list(self._worlds)
        while self._plan:
            if world := self.sampler.world(*self._plan.pop(), self._numbers):
                self._worlds.append(world)
                self.found(world)
                yield world

    def _aimed(self, step: Step) -> Iterator[World]:
        """Worlds steered to where a denominator vanishes, the sides meet, or the step fails."""
        mentioned = [*_numbers(*step.sides), *self._numbers]
        aims = list(islice(_hazards(step), 8))
        if step.relation in ("<", ">"):
            aims.append(replace(step, relation="="))
        if step.relation != "=":
            aims.append(replace(step, relation=OPPOSITE[step.relation]))
        sizes = self.sampler.sizes(mentioned)
        attempts = range(_AIMED_WORLDS if sizes and self.sampler.variables else 0)
        plan = [(sizes[attempt % len(sizes)], attempt, [aim]) for attempt in attempts for aim in aims]
        for size, style, also in [*plan, *((size, LITERAL_STYLE, []) for size in sizes)]:
            if world := self.sampler.world(size, style, mentioned, *also):
                yield world


class _Typical(Refuter):
    """In the smallest worlds a matrix is a number, and most readings agree. These start with larger ones."""

    def _planned(self, sizes: list[Sizes]) -> _Plan:
        self.quick_worlds = 6 if self.sampler.size_names else 12
        typical = sorted(sizes, key=lambda each: (1 in each.values(), sum(each.values())))[:2]
        return [*zip(cycle(typical), (2, 3, 6, 0, 7, 4), strict=False), *super()._planned(sizes)]


class Samples:
    """Tries steps in a few worlds, for a reader that may bring in variables as it goes."""

    def __init__(self) -> None:
        self._refuters: dict[tuple[str, ...], Refuter] = {}
        self._budget = Budget(REFUTER_WORK, REFUTER_STEP_WORK)

    def passes(self, step: Step, problem: Problem) -> bool:
        if (key := (*problem.names, *(given.left.form for given in problem.givens))) not in self._refuters:
            self._refuters[key] = _Typical(problem, problem.givens, self._budget)
            self._refuters[key].has_example()
        return self._budget.used < REFUTER_WORK and self._refuters[key].passes(step)


def _numbers(*nodes: Node) -> Pool:
    return list(dict.fromkeys(simplest(node.value) for node in reachable(*nodes) if node.op == "num"))


def _hazards(step: Step) -> Iterator[Step]:
    """The conditions under which a part of a step is undefined."""
    for node in reachable(*step.sides):
        if node.op in ("div", "log", "sqrt", "pow"):
            part = node.args[node.op == "div"]
            symbols = [inner.sym for inner in part.walk() if inner.symbol]
            is_safe = node.op == "pow" and node.args[1].op == "num"
            if symbols and not is_safe and all(symbol.kind != "param" for symbol in symbols):
                yield Step(part, {"div": "=", "sqrt": "<"}.get(node.op, "<="), numeral(0), step.line)


def _failure(world: World, step: Step) -> tuple[Locals, Undefined | None] | None:
    """Values of the free indices at which the step is false, or undefined."""
    for local in world.cases(step.left, step.right):
        try:
            if not world.satisfies(step, local):
                return local, None
        except Unknown:
            continue
        except Undefined as error:
            return local, error
    return None


def _description(world: World, step: Step, givens: list[Step]) -> str:
    failure = _failure(world, step)
    assert failure is not None
    local, error = failure
    if error:
        finding = _within(world, step, givens, local, f"it needs {error}{_culprit(world, step)}.")
        return f"is undefined. {finding}"
    left, right = world.value(step.left, local), world.value(step.right, local)
    digits = next((n for n in (4, 8, 16) if show(left, n) != show(right, n)), 4)
    sides = f"the left side is {show(left, digits)} and the right side is {show(right, digits)}"
    if show(left, digits) == show(right, digits) and sign(gap := world.gap(step, local)):
        sides += f", but they differ by {show(gap).lstrip('-')}"
    finding = _within(world, step, givens, local, f"{sides}, so `{step.relation}` fails.")
    lonely = [i.name for i in local if (i in step.left.free) != (i in step.right.free) and not i.is_axis]
    if lonely and step.relation == "=" and "num" not in (step.left.op, step.right.op):
        finding += f" Note that `{lonely[0]}` is free on one side only."
    return f"is false. {finding}"


def _culprit(world: World, step: Step) -> str:
    """The smallest written part that is undefined."""
    found = []
    for node in (*step.left.walk(), *step.right.walk()):
        if node.op in ("div", "log", "sqrt", "pow", "xlogy", "call", "name"):
            try:
                for inner in world.cases(node):
                    world.value(node, inner)
            except Undefined:
                found.append(text(node))
            except Unknown:
                continue
    shortest = min(found, key=len, default="")
    return f", in `{shortest}`" if 0 < len(shortest) <= 80 else ""


def _within(world: World, step: Step, givens: list[Step], local: Locals, finding: str) -> str:
    """`finding` as a sentence, after the sizes, variables and indices on which the step depends."""
    used = symbols_of(step).copy()
    for tied in map(symbols_of, givens):  # with what they are tied to, so that one can check the givens
        if any(symbol.kind == "var" and symbol in used for symbol in tied):
            used |= tied
    ranges = [values for symbol in used for values in (*symbol.shape, symbol.values) if values]
    parts = [f"{name} = {size}" for name, size in world.sizes.items() if any(r.high == name for r in ranges)]
    written = {node.symbol for side in step.sides for node in side.walk()}
    shown = [symbol for symbol in dict.fromkeys(cell[0] for cell in world.values) if symbol in used]
    shown += [symbol for symbol in used if symbol.kind == "let" and symbol in written][:3]
    for symbol in shown:
        with suppress(Undefined, Unknown):
            parts.append(f"{symbol.name} = {_table(world, symbol, ())}")
    parts += [f"{index.name} = {value}" for index, value in local.items()]
    return f"With {', '.join(parts)} {finding}" if parts else finding[0].upper() + finding[1:]


def _table(world: World, symbol: Symbol, at: tuple[int, ...]) -> str:
    if len(at) < len(symbol.shape):
        rows = (_table(world, symbol, (*at, n)) for n in world.members(symbol.shape[len(at)]))
        return f"({', '.join(rows)})"
    value = world.entry((symbol, at))
    is_as_drawn = not isinstance(value, tuple) and symbol.kind == "var" and len(str(value)) < 40
    return str(value) if is_as_drawn else show(value)


def _changes(right: Node, problem: Problem) -> Iterator[tuple[Node, str]]:
    scalars = (symbol for symbol in problem.names.values() if not symbol.shape)
    factors = [named(s) for s in scalars if s.kind == "size" or (s.kind == "var" and not s.values)]

    def rescaled(node: Node) -> Iterator[tuple[Node, str]]:
        grouped = Node("group", (node,))
        yield Node("neg", (grouped,)), "has the wrong sign"
        yield Node("mul", (numeral(2), grouped)), "is half what it should be"
        yield Node("div", (grouped, numeral(2))), "is twice what it should be"
        for factor in factors:
            yield Node("mul", (factor, grouped)), f"lacks a factor `{factor.sym.name}`"
            yield Node("div", (grouped, factor)), f"is `{factor.sym.name}` times what it should be"

    yield from ((node, f"the right side {cause}") for node, cause in rescaled(right))
    for position, term in enumerate(right.args if right.op == "add" else ()):
        for node, cause in rescaled(term):
            terms = (*right.args[:position], node, *right.args[position + 1 :])
            yield Node("add", terms), f"one term on the right {cause}"
