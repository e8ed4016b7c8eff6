"""A question whose answer is a number, to within a tolerance."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from .._case import Mistake
from .._formula import Term, evaluate
from .question import Doubtful, KeyLine, NoReading, Question
from .spelling import read_typed

_PLUS_MINUS = re.compile(r"±|\+/-|\+-|\\pm")
_NO_VALUE = "That has no value. Look for a division by zero, or the logarithm of a negative number."
_ROUNDED = Mistake("rounded too far", "**Likely cause: rounded too far.** Keep more digits.")
_PERCENT = Doubtful("factor of 100", "**Likely cause: a factor of 100.** Is a sign % missing, or too many?")


@dataclass(frozen=True)
class NumberQuestion(Question):
    """If `in_percent`, the `tolerance` is a percentage of the answer."""

    tolerance: float = 0.0
    in_percent: bool = False

    @classmethod
    def from_entries(cls, name: str, entries: Sequence[KeyLine]) -> Self:
        right = next(entry for entry in entries if entry.sign == "+")
        number, *margin = map(str.strip, _PLUS_MINUS.split(right.text, maxsplit=1))
        question = cls(name, "", {})
        value = question.meaning(right._replace(text=number))
        if margin:
            in_percent = margin[0].endswith("%") and not number.endswith("%")  # 25% ± 1% ends at 26%
            tolerance = question.meaning(right._replace(text=margin[0])) * (100 if in_percent else 1)
            question = replace(question, tolerance=tolerance, in_percent=in_percent)
        if question.tolerance < 0 or not (margin or value.is_integer()):
            raise right.fault(f"say how near an answer must be, as in `{number} ± 0.005` or `{number} ± 1%`.")
        return question.with_answers([e._replace(text=number) if e is right else e for e in entries])

    @property
    def wanted(self) -> str:
        if not self.tolerance:
            return "the exact number"
        return f"a number, to within {self.tolerance:g}{'%' if self.in_percent else ''}"

    def readings(self, value: Any) -> dict[str, Any]:
        match value:
            case (int(whole), int(decimals)) if isinstance(value, tuple):  # 0,25 with no quotes
                terms = read_typed(f"{whole},{decimals}")
            case str():
                terms = read_typed(value)
            case _ if isinstance(value, Term) and not isinstance(value, bool):
                terms = [value]
            case _:
                raise NoReading("That is not one number.")
        numbers = [*filter(math.isfinite, (evaluate(term, lambda name: math.nan) for term in terms))]
        if not numbers:
            raise NoReading(_NO_VALUE)
        return {f"{number:z.10g}": number for number in numbers}

    def fits(self, reading: Any, answer: str) -> bool:
        (exact,) = self.readings(answer).values()
        margin = self.tolerance * (abs(exact) / 100 if self.in_percent else 1)
        return abs(reading - exact) <= margin + 1e-12 * max(abs(exact), margin or 1)  # floats are rounded too

    def mistake(self, reading: Any) -> Mistake | None:
        (exact,) = self.readings(self.right).values()
        if foreseen := super().mistake(reading):
            return foreseen
        if reading and any(math.isclose(reading, round(exact, digits)) for digits in range(10)):
            return _ROUNDED
        is_off_by_100 = self.fits(reading * 100, self.right) or self.fits(reading / 100, self.right)
        return _PERCENT if is_off_by_100 else None
