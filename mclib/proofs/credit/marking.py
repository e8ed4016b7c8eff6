"""A scheme's milestones, those that a proof reaches, and whether a person should look at it."""

import json
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import combinations, starmap

from mclib.proofs.conclusion import is_result
from mclib.proofs.credit.claims import Claim, Pattern, Posed
from mclib.proofs.judging import Judge
from mclib.proofs.syntax import Statement

_ASSERTED = ("claim", "have", "show")  # not what is only supposed, or announced
Reached = dict[int, int]  # for a milestone's place in its route, the line that reached it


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


@dataclass(frozen=True)
class Progress:
    """A milestone, with its share of the credit, and the line that reached it if one did."""

    phrase: str
    share: float
    line: int | None


class Marking:
    """The marking of one judged proof. `concluded` is the judge's word that its steps answer the problem."""

    def __init__(self, scheme: Scheme, judge: Judge, concluded: bool) -> None:
        self._judge, self._posed, self.concluded = judge, Posed(judge.problem), concluded
        self._is_find = judge.problem.target.expression is not None
        self._false = [*judge.steps("refuted"), *judge.misread]
        self._asserted = self._posed.claims(self._proved(_ASSERTED))
        self._claims = [claim for claim in self._asserted if not self._is_guess(claim)]
        self._routes = [(route, self._reached(route)) for route in scheme.routes]
        self.has_key = any(self._key(route) in reached for route, reached in self._routes)
        complete = [pair for pair in self._routes if self._is_complete(*pair)]
        if complete and not judge.may_be_wrong and (concluded or judge.close()):
            self.concluded, self.credit = True, 1.0
            route, reached = max(complete, key=lambda pair: _share(*pair))
            reached = dict.fromkeys(range(len(route)), self._last_line) | reached  # easy steps may be skipped
        else:
            route, reached = max(starmap(_short_of_all, self._routes), key=lambda pair: _share(*pair))
            self.credit = round(_share(route, reached), 4)
        self.milestones = [
            Progress(m.phrase, _share(route, [n]), reached.get(n)) for n, m in enumerate(route)
        ]

    @property
    def _last_line(self) -> int:
        return max(step.line for step in self._judge.steps("proved"))

    def _proved(self, keywords: Collection[str]) -> list[Statement]:
        chains = (chain for chain in self._judge.chains if chain.keyword in keywords)
        return [run for chain in chains for run in self._judge.session.runs(chain)]

    @cached_property
    def _has_rival_results(self) -> bool:
        false_chains = [chain for chain in self._judge.chains if set(chain.steps) & set(self._false)]
        return self._is_find and len(false_chains) > 1

    def _is_guess(self, claim: Claim) -> bool:
        is_one_of_several = self._has_rival_results and is_result(self._judge.session, claim.step.right)
        return is_one_of_several or self._posed.is_by_chance(claim, self._asserted)

    def _reached(self, route: Route) -> Reached:
        reached: Reached = {}
        patterns = {place: each.pattern for place, each in enumerate(route) if each.pattern}
        for place, pattern in patterns.items():
            # A line about one term could be about anything, until the proof has shown its sum.
            is_tied = bool(reached) or place == 0
            for claim in self._claims:
                if pattern.matches(claim) or (is_tied and pattern.matches_termwise(claim)):
                    reached[place] = claim.step.line
                    break
        for earlier, later in combinations(patterns, 2):
            if later in reached and patterns[earlier].leads_to(patterns[later]):
                reached.setdefault(earlier, reached[later])
        if self._is_find and self.concluded and not self._has_rival_results:
            reached[len(route) - 1] = self._last_line
        return reached

    def _key(self, route: Route) -> int | None:
        """Find the milestone with the most points. Among equals, prefer the goal's kind, then a later one."""
        is_equation = all(goal.relation == "=" for goal in self._judge.problem.target.steps)
        kind = "equation" if is_equation else "inequality"
        ranked = [(m.points, m.pattern.kind == kind, place) for place, m in enumerate(route) if m.pattern]
        return max(ranked)[-1] if ranked else None

    def _is_complete(self, route: Route, reached: Reached) -> bool:
        """Whether the proof has a route's key milestone and is finished. A `find` needs only its result."""
        if self._is_find:
            return self.concluded
        has_key = self._key(route) is None or self._key(route) in reached
        return has_key and (len(route) - 1 in reached or self._posed.is_stated(self._asserted))

    @property
    def is_doubtful(self) -> bool:
        """Whether the proof does real work that the scheme may not know."""
        proof = self._judge.proof
        perhaps_asserted = (run for run in self._proved(["condition"]) if run.line in proof.unsure)
        proved = self._posed.claims([*self._proved((*_ASSERTED, "aim")), *perhaps_asserted])
        work = [claim for claim in proved if self._posed.is_work(claim)]
        undecided = (Claim(step, self._posed.prints) for step in self._judge.steps("undecided"))
        if any(map(self._posed.is_work, undecided)) or self._posed.prints.is_exhausted:
            return True
        if proof.gives_up and self.credit:
            return False
        is_about_goal = any(map(self._posed.is_about_goal, work))
        if self._false:  # a slip that is carried through leaves no line for a milestone to match
            return not self.credit and (is_about_goal or (bool(work) and self._judge.has_slip))
        if self._is_find and self.credit:
            return False
        claims = self._posed.claims(self._judge.chains)
        if self.has_key:  # words may finish it, or the goal in a form that the scheme does not know
            return proof.ends_in_words or any(map(self._posed.has_goal_value, claims))
        if self.concluded:
            return bool(work)
        patterns = [each.pattern for route, _ in self._routes for each in route if each.pattern]
        is_near = any(pattern.matches_termwise(claim) for pattern in patterns for claim in work)
        return (is_near or is_about_goal) and (not self.credit or self._posed.is_stated(claims))


def _short_of_all(route: Route, reached: Reached) -> tuple[Route, Reached]:
    """Leave out the smallest milestone if all are reached: a false step or an open end has a cost."""
    smallest = min(range(len(route)), key=lambda place: route[place].points)
    is_all = len(reached) == len(route)
    return route, {place: line for place, line in reached.items() if not (is_all and place == smallest)}


def _share(route: Route, places: Iterable[int]) -> float:
    return sum(route[place].points for place in places) / sum(each.points for each in route)
