"""A question whose answer is a formula. Any form of it is right."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from .._compare import matches
from .._formula import Term, Variable, variable_names, write
from .question import KeyLine, NoReading, Question
from .spelling import read_typed

_TOLERANCE = 1e-6


@dataclass(frozen=True)
class FormulaQuestion(Question):
    """`variables` says of each name that may be used whether it is positive."""

    variables: Mapping[str, bool] = field(default_factory=dict)

    @classmethod
    def from_entries(cls, name: str, entries: Sequence[KeyLine]) -> Self:
        variables = {}
        for entry in (entry for entry in entries if entry.sign == "var"):
            for part in entry.text.split(","):
                if not (declared := re.fullmatch(r" *([^\W\d]\w*) *(> *0 *)?", part)):
                    raise entry.fault("write the names with commas, as in `var x, y, T > 0`.")
                variables[declared[1]] = bool(declared[2])
        if not variables:
            raise entries[0].fault("name the variables in a line above, as in `var x, y`.")
        answers = [entry for entry in entries if entry.sign != "var"]
        return cls(name, "", {}, variables).with_answers(answers)

    @property
    def wanted(self) -> str:
        return f"a formula in {', '.join(self.variables)}"

    def readings(self, value: Any) -> dict[str, Any]:
        if isinstance(value, str):
            terms = read_typed(value, [Variable(*each) for each in self.variables.items()])
            return {write(term): term for term in terms}
        if not isinstance(value, Term):
            raise NoReading("Put the formula between quotes.")
        if strange := variable_names(value) - {*self.variables}:
            raise NoReading(f"“{min(strange)}” has no meaning here.")
        return {write(value): value}

    def fits(self, reading: Any, answer: str) -> bool:
        return any(matches(reading, term, _TOLERANCE) for term in self.readings(answer).values())
