"""The marking scheme: what each lack leaves of the credit, and what unfinished work earns."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from math import prod


class Lack(Enum):
    """A flaw in an argument that is otherwise there. `advice` follows the words "Line 3"."""

    NAME = 0.8, "uses a lemma without naming it."
    END = 0.8, "is the last. One step is missing after it: state the goal, and say why it now follows."
    SLIP = 0.8, "has a slip. Mend it, and whatever rests on it."
    RESULT = 0.6, "skips a step. Write out what the lemma gives, before you simplify it."
    SQUARE = 0.6, "skips a step. Write the expression as a square, or a sum of squares."
    DERIVATIVE = 0.6, "rests on a derivative that is not worked out. Give a formula for each of the two."
    LINK = 0.6, "is not tied to the goal. Add equations that lead from the goal's own terms to it."
    REST = 0.5, "is the last. Carry the argument on from there, until it arrives at the goal."
    FACTOR = 0.4, "is wrong by a sign or a factor."
    DERIVATIVES = 0.2, "rests on two derivatives, and neither is worked out. Give a formula for each."

    def __init__(self, keeps: float, advice: str) -> None:
        self.keeps, self.advice = keeps, advice


class Progress(Enum):
    """How far right work has come, where the argument is not there yet."""

    NONE = 0.0
    RELATED = 0.1  # a true step about the problem's quantities
    REWRITTEN = 0.25  # the goal, or the expression to find, is in a new form
    PREPARED = 0.4  # one application of a lemma would finish; or a `find` is partly worked out
    NEARLY = 0.7  # a `find` has its result, but for a definition that is still to be put in


@dataclass(frozen=True)
class Credit:
    """`advice` says where the first thing is missing, and what kind of step belongs there."""

    value: float
    advice: str = ""


def worth(lacks: Iterable[Lack]) -> float:
    return prod(lack.keeps for lack in set(lacks))
