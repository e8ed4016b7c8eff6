"""A marking scheme, and how it is made from model proofs."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

from mclib.proofs.credit.claims import Pattern, Posed
from mclib.proofs.limits import Invalid
from mclib.proofs.reading.lexer import remarks, token_lines
from mclib.proofs.reading.proof import read_proof
from mclib.proofs.syntax import Problem, Statement, Step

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


def routes_of(problem: Problem, models: Sequence[str]) -> Iterator[Route]:
    """Make each model proof's route from its marks. Without marks, each step that does work counts alike."""
    posed = Posed(problem)
    for model in models:
        proof = read_proof(token_lines(model), problem)
        posed.prints.include(proof.problem)
        chains = [chain for chain in proof.statements if chain.steps and chain.keyword != "condition"]
        marks = {line: found for line, remark in remarks(model).items() if (found := _MARK.match(remark))}
        last = max((step.line for chain in chains for step in chain.steps), default=0)
        if marks:
            yield [_marked(posed, chains, line, mark, line >= last) for line, mark in marks.items()]
        else:
            yield [
                *_even(posed, chains),
                Milestone(1, "the result" if proof.result else "the conclusion", None),
            ]


def _marked(
    posed: Posed, chains: list[Statement], line: int, mark: re.Match[str], is_last: bool
) -> Milestone:
    points, phrase = float(mark[1]), mark[2]
    if not (points and phrase):
        raise Invalid("A mark needs points and a phrase, as in `# [2] the difference as one sum`.", line)
    if is_last:
        return Milestone(points, phrase, None)
    for chain in reversed(chains):
        if places := [n for n, step in enumerate(chain.steps) if step.line == line]:
            if pattern := posed.pattern(_claimed(chain, places[0], places[-1] + 1)):
                return Milestone(points, phrase, pattern)
            raise Invalid("This line has points, but says nothing that the problem does not.", line)
    raise Invalid("This line has points, but no step. Put them on the line of the relation sign.", line)


def _even(posed: Posed, chains: list[Statement]) -> Iterator[Milestone]:
    steps = [_claimed(chain, n, n + 1) for chain in chains for n in range(len(chain.steps))]
    for number, step in enumerate(steps[:-1], 1):
        if pattern := posed.pattern(step):
            yield Milestone(1, f"{_EVEN_PHRASES[pattern.kind]} (step {number} of the model proof)", pattern)


def _claimed(chain: Statement, start: int, stop: int) -> Step:
    """Return what some steps say. Equations speak of the term with which their run of equations began."""
    while start and chain.span(start - 1, stop).relation == "=":
        start -= 1
    return chain.span(start, stop)
