"""A marking scheme, and how it is made from model proofs."""

import json
import re
from dataclasses import asdict, dataclass

from mclib.proofs.credit.claims import Pattern, Posed
from mclib.proofs.limits import Invalid
from mclib.proofs.reading.lexer import remarks, token_lines
from mclib.proofs.reading.proof import read_proof
from mclib.proofs.refuter.counterexamples import Samples
from mclib.proofs.syntax import Problem, Statement

_MARK = re.compile(r"\[(\d+(?:\.\d+)?)\] *(.*)")
_EVEN_PHRASES = {
    "equation": "a rewriting",
    "inequality": "an inequality",
    "grad": "a first derivative",
    "hess": "a second derivative",
}


@dataclass(frozen=True)
class Milestone:
    """A marked line of a model proof. That of its last step has no pattern: finishing reaches it."""

    points: float
    phrase: str
    pattern: Pattern | None


Route = list[Milestone]


@dataclass(frozen=True)
class Scheme:
    """The milestones of each known route. It holds no formula, so it may be handed to students."""

    routes: list[Route]

    def to_json(self) -> str:
        return json.dumps([[asdict(each) for each in route] for route in self.routes], separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> "Scheme":
        def milestone(points: float, phrase: str, pattern: dict | None) -> Milestone:
            return Milestone(points, phrase, Pattern(**pattern) if pattern else None)

        return cls([[milestone(**fields) for fields in route] for route in json.loads(text)])


def route_of(problem: Problem, model: str) -> Route:
    """Make a model proof's route from its marks. Without marks, each step that does work counts alike."""
    proof = read_proof(token_lines(model), problem, Samples().passes)
    posed = Posed(proof.problem)
    chains = [chain for chain in proof.statements if chain.steps and chain.keyword != "condition"]
    is_find = problem.target.expression is not None
    has_ending = is_find or posed.is_stated(posed.claims(chains[-1:]))
    marks = {line: found for line, remark in remarks(model).items() if (found := _MARK.match(remark))}
    if marks:
        last = max((step.line for chain in chains for step in chain.steps), default=0)
        return [_marked(posed, chains, n, mark, has_ending and n >= last) for n, mark in marks.items()]
    steps = [(chain, place) for chain in chains for place in range(len(chain.steps))]
    patterns = [_pattern(posed, chain, n, n + 1) for chain, n in (steps[:-1] if has_ending else steps)]
    route = [
        Milestone(1, f"{_EVEN_PHRASES[pattern.kind]}, as in step {number} of the model proof", pattern)
        for number, pattern in enumerate(patterns, 1)
        if pattern
    ]
    if has_ending or not route:
        route.append(Milestone(1, "the result" if is_find else "the conclusion", None))
    return route


def _marked(posed: Posed, chains: list[Statement], line: int, mark: re.Match, is_ending: bool) -> Milestone:
    points, phrase = float(mark[1]), mark[2]
    if not (points and phrase):
        raise Invalid("A mark needs points and a phrase, as in `# [2] the difference as one sum`.", line)
    if is_ending:
        return Milestone(points, phrase, None)
    for chain in reversed(chains):
        if places := [n for n, step in enumerate(chain.steps) if step.line == line]:
            if pattern := _pattern(posed, chain, places[0], places[-1] + 1):
                return Milestone(points, phrase, pattern)
            raise Invalid("This line has points, but says nothing that the problem does not.", line)
    raise Invalid("This line has points, but no step. Put them on the line of the relation sign.", line)


def _pattern(posed: Posed, chain: Statement, start: int, stop: int) -> Pattern | None:
    """Make the pattern of some steps. Equations speak of the term with which their run of equations began."""
    first = start
    while first and chain.steps[first - 1].relation == "=":
        first -= 1
    if chain.span(start, stop).relation != "=":
        return posed.pattern(chain.span(start, stop), chain.terms[first:start])
    return posed.pattern(chain.span(first, stop), chain.terms[first + 1 : start + 1])
