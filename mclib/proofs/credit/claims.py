"""What a chain of steps claims, and the pattern by which the same claim is known in other words."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from mclib.proofs.credit.fingerprints import NO_VALUE, ZERO, Fingerprints, gap, summands_of
from mclib.proofs.refuter.worlds import is_number
from mclib.proofs.syntax import Node, Problem, Statement, Step, free_indices, reachable


def _spans(chain: Statement) -> Iterator[Step]:
    """Yield each step of a chain, and what the chain says between each term and its two ends."""
    end = len(chain.steps)
    pairs = (pair for n in range(end) for pair in ((n, n + 1), (0, n + 1), (n, end)))
    return (chain.span(*pair) for pair in sorted(set(pairs), key=lambda pair: pair[::-1]))


@dataclass(frozen=True)
class Claim:
    step: Step
    prints: Fingerprints

    @cached_property
    def kind(self) -> str:
        """`inequality` or `equation`; or `grad` or `hess`, for an equation that works a derivative out."""
        if self.step.relation != "=":
            return "inequality"
        left, right = map(_derivatives, self.step.sides)
        return max(left | right) if bool(left) != bool(right) else "equation"

    @property
    def is_derivative(self) -> bool:
        return self.kind in ("grad", "hess")

    @cached_property
    def value(self) -> str:
        """The fingerprint of a derivative's formula, or else of the difference of the two sides."""
        formula = min(self.step.sides, key=_derivatives) if self.is_derivative else gap(*self.step.sides)
        return self.prints.of(formula, with_zeros=False)

    @cached_property
    def subjects(self) -> set[str]:
        """What the claim is about. All identities have one value, so an equation is about its sides."""
        found = {self.value} if self.kind == "inequality" else {*map(self.prints.of, self.step.sides)}
        return found - {NO_VALUE}

    @cached_property
    def parts(self) -> set[str]:
        return self.prints.parts(*self.step.sides)


def _derivatives(node: Node) -> set[str]:
    """Find the kinds of derivative in a formula, also behind the student's own names."""
    return {part.op for part in reachable(node, only_own=True) if part.op in ("grad", "hess")}


def _defined_names(nodes: Iterable[Node]) -> set[str]:
    return {part.symbol.name for node in nodes for part in node.walk() if part.symbol and part.symbol.body}


@dataclass(frozen=True)
class Pattern:
    """A line of a model proof, as fingerprints.

    A claim of the same kind matches by one of the `values`. A value that the problem already has tells
    nothing, and then the form decides: the claim is about one of the `subjects`, shows one of the parts that
    are `new` in the model's line, and has a side that needs no more than that line's `pieces`.
    """

    kind: str
    values: list[str] = field(default_factory=list)
    termwise: list[str] = field(default_factory=list)  # the values of the same claim about one term
    subjects: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)

    def matches(self, claim: Claim) -> bool:
        if claim.kind != self.kind:
            return False
        if self.values and claim.value in self.values:
            return True
        shows_new = self.new and claim.subjects & set(self.subjects) and claim.parts & set(self.new)
        return bool(shows_new) and any(self._is_as_simple(side, claim.prints) for side in claim.step.sides)

    def _is_as_simple(self, side: Node, prints: Fingerprints) -> bool:
        """Whether a side needs only the pieces, apart from terms of the goal that were moved across."""
        rest = [term for term in summands_of(side) if not prints.is_built_from(term, self.pieces)]
        is_moved = len(rest) < len([*summands_of(side)]) and all(prints.of(t) in self.subjects for t in rest)
        return is_moved or prints.is_built_from(side, self.pieces)

    def matches_termwise(self, claim: Claim) -> bool:
        return claim.kind == self.kind and bool(self.termwise) and claim.value in self.termwise

    def leads_to(self, later: "Pattern") -> bool:
        """Whether a later line rewrites the same quantity further, and so is worth this one too."""
        return self.kind == later.kind == "equation" and not set(self.subjects).isdisjoint(later.subjects)


class Posed:
    """What a problem says by itself. Writing that out again is no work."""

    def __init__(self, problem: Problem) -> None:
        self.prints = Fingerprints(problem)
        self._goals = [Claim(step, self.prints) for step in problem.target.steps]
        self._givens = [Claim(step, self.prints) for step in problem.givens]
        self._sides = problem.target.terms
        self._quantities = [*self._sides, *(gap(*goal.step.sides) for goal in self._goals)]

    @cached_property
    def _values(self) -> set[str]:
        return {ZERO, NO_VALUE, *(claim.value for claim in (*self._goals, *self._givens))}

    @cached_property
    def _parts(self) -> set[str]:
        given = (side for claim in self._givens for side in claim.step.sides)
        # One side of the goal is the other side plus their difference, whatever name that is given.
        goals = (goal.step.sides for goal in self._goals)
        with_gap = (self.prints.of_sum(side, gap(*sides)) for sides in goals for side in sides)
        return {*self.prints.parts(*self._quantities, *given, unfold=True), *with_gap}

    @cached_property
    def _subjects(self) -> set[str]:
        return {self.prints.of(node) for node in self._quantities if not is_number(node)}

    def claims(self, chains: Iterable[Statement]) -> list[Claim]:
        steps = (step for chain in chains for step in _spans(chain))
        return [Claim(step, self.prints) for step in steps if step.left.form != step.right.form]

    def is_work(self, claim: Claim) -> bool:
        """Whether a claim holds anything that the problem does not."""
        return claim.is_derivative or not claim.parts <= self._parts

    def is_about_goal(self, claim: Claim) -> bool:
        return claim.is_derivative or bool(claim.subjects & self._subjects)

    def has_goal_value(self, claim: Claim) -> bool:
        return any((claim.kind, claim.value) == (goal.kind, goal.value) for goal in self._goals)

    def is_stated(self, claims: list[Claim]) -> bool:
        """Whether the goal is among some claims, true or not."""
        return bool(self._goals) and all(any(self._states(c, goal) for c in claims) for goal in self._goals)

    def is_by_chance(self, claim: Claim, claims: Iterable[Claim]) -> bool:
        """Whether an inequality has the goal's value, though no equation ties it to the goal's names.

        One among many uses of a lemma will be the goal in other words, without the student seeing it.
        """
        if claim.kind != "inequality" or not self.has_goal_value(claim):
            return False
        ties = [claim.step, *(other.step for other in claims if other.kind != "inequality")]
        return not _defined_names(self._sides) <= _defined_names(side for tie in ties for side in tie.sides)

    def _states(self, claim: Claim, goal: Claim) -> bool:
        """Whether a claim has the goal's value, and ends as the goal is written or on a number."""
        if claim.kind != goal.kind or claim.value != goal.value:
            return False
        written = self.prints.parts(gap(*goal.step.sides))
        # Any identity has the value 0, so there both sides count.
        return (claim.parts if goal.value == ZERO else self.prints.parts(claim.step.right)) <= written

    def pattern(self, step: Step, between: Sequence[Node]) -> Pattern | None:
        """Make the pattern of a model's line. There is none if the line only repeats the problem.

        `between` are the earlier forms of a quantity. An inequality may start from any of them. An equation
        went through them on its way, so they must not match it.
        """
        prints, claim = self.prints, Claim(step, self.prints)
        if claim.is_derivative:
            return Pattern(claim.kind, [claim.value]) if claim.value != NO_VALUE else None
        starts, between = (between, ()) if claim.kind == "inequality" else ((), between)
        gaps = [_total(step), *(gap(left, step.right) for left in (step.left, *starts))]
        values = set() if claim.value in self._values else self._new_values(gaps)
        termwise = self._new_values(_termwise(*claim.step.sides)) if claim.kind == "inequality" else set()
        subjects = claim.subjects - {ZERO} or claim.subjects
        if claim.kind == "equation" and subjects & self._subjects:  # terms may move across
            subjects = subjects | self._subjects
        new = claim.parts - self._parts
        new = new - prints.parts(step.left) or new
        pieces = prints.parts(step.right)
        if step.right.bare().op != "name":
            pieces -= {prints.of(step.right)}
        pattern = Pattern(claim.kind, *map(sorted, (values, termwise, subjects, new, pieces)))
        for form in between:
            # A line that only drops terms has one part of its own, its sum, so it keeps the earlier ones.
            newer = sorted(set(pattern.new) - prints.parts(form))
            if len(newer) > 1 or pattern.matches(Claim(replace(step, right=form), prints)):
                pattern = replace(pattern, new=newer)
        return pattern if pattern.values or pattern.new else None

    def _new_values(self, nodes: Iterable[Node]) -> set[str]:
        return {self.prints.of(node, with_zeros=False) for node in nodes} - self._values


def _total(step: Step) -> Node:
    """Sum the difference of two sides over its free indices."""
    total = gap(*step.sides)
    for index in free_indices(total):
        total = Node("sum", (total,), index)
    return total


def _termwise(left: Node, right: Node) -> Iterator[Node]:
    """Yield the differences of the parts in which two sides differ, as far as they are built alike."""
    left, right = left.bare(), right.bare()
    is_alike = (left.op, left.symbol, len(left.args)) == (right.op, right.symbol, len(right.args))
    if is_alike and left.op in ("sum", "add", "mul", "div", "neg"):
        for a, b in zip(left.args, right.args, strict=True):
            if a.form != b.form:
                yield gap(a, b)
                yield from _termwise(a, b)
