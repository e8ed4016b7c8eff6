"""A question's check. One that lacks the right answer can only say how it read the student's."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from .._case import Mistake
from .._feedback import Feedback, feedback, not_attempted, not_defined, recorded
from ..seam import Call, Send

BLANK = "?"


class NoReading(ValueError):
    """Why a text is no answer, in words for the person who typed it."""


class Doubtful(Mistake):
    """A mistake that may lie in the notation alone, so that a person should see it."""


class KeyLine(NamedTuple):
    """An author's line `+ right answer => reason`, `- wrong answer => reason` or `var names`."""

    line: int
    sign: str
    text: str
    reason: str = ""

    def fault(self, why: str) -> ValueError:
        return ValueError(f"line {self.line}, “{self.sign} {self.text[:40]}”: {why}")


@dataclass(frozen=True)
class Question(ABC):
    """The variable `name` should hold `right`. `reasons` says of each foreseen answer why, or why not."""

    name: str
    right: str
    reasons: Mapping[str, str]

    @classmethod
    @abstractmethod
    def from_entries(cls, name: str, entries: Sequence[KeyLine]) -> Self:
        """Make the question from its author's lines, of which at least one has a `+`."""

    @property
    @abstractmethod
    def wanted(self) -> str:
        """What students are asked to type."""

    @abstractmethod
    def readings(self, value: Any) -> dict[str, Any]:
        """Return all that an answer may mean, each by how it is shown. Raises NoReading."""

    def fits(self, reading: Any, answer: str) -> bool:
        return reading == answer

    def label(self, answer: str) -> str:
        return f"`{answer}`"

    def meaning(self, entry: KeyLine) -> Any:
        """Return the one reading of what an author wrote."""
        try:
            readings = self.readings(entry.text)
        except NoReading as error:
            raise entry.fault(str(error)) from None
        if len(readings) > 1:
            raise entry.fault(f"this may mean {' or '.join(readings)}. Write it without a comma.")
        return next(iter(readings.values()))

    def with_answers(self, entries: Sequence[KeyLine]) -> Self:
        """Add one right answer, and wrong ones that can be told from it."""
        right, *more = (entry for entry in entries if entry.sign == "+")
        if more:
            raise more[0].fault("only one answer may have a `+`. Its other spellings count too.")
        if not self.fits(self.meaning(right), right.text):
            raise right.fault("this has a value at too few of the points at which formulas are compared.")
        for entry in entries:
            if entry is not right and self.fits(self.meaning(entry), right.text):
                raise entry.fault("this would pass for the right answer.")
        return replace(self, right=right.text, reasons={entry.text: entry.reason for entry in entries})

    def without_answer(self) -> Self:
        return replace(self, right="", reasons={})

    @property
    def explanation(self) -> str:
        return self.reasons[self.right]

    @property
    def wrong(self) -> dict[str, Mistake]:
        others = (answer for answer in self.reasons if answer != self.right)
        return {answer: self.foreseen(answer, f"answered {answer}") for answer in others}

    def mistake(self, reading: Any) -> Mistake | None:
        return next((mistake for answer, mistake in self.wrong.items() if self.fits(reading, answer)), None)

    def foreseen(self, answer: str, name: str) -> Mistake:
        """Return the mistake of giving `answer`. If its reason starts in bold, those words name it."""
        if lead := re.match(r"\*\*([^*]+?)[.:]\*\* *", reason := self.reasons[answer]):
            return Mistake(lead[1], f"**Likely cause: {lead[1]}.** {reason[lead.end() :]}")
        return Mistake(name, reason)


def judge_question(task: Question, send: Send, *, is_final: bool) -> Feedback:
    """Judge an answer. The `is_final` feedback gives the right one, and quotes nothing of the student's."""
    name, outcome = task.name, send(Call(task.name))
    value = outcome.value.tolist() if isinstance(outcome.value, np.ndarray) else outcome.value
    value = value.strip(f"{BLANK} \n") if isinstance(value, str) else value

    def refused(said: Feedback, *, in_doubt: bool) -> Feedback:
        if not is_final:
            return said
        solution = f"\n\nThe answer is {task.label(task.right)}. {task.explanation}"
        finding = replace(said.finding, message=said.finding.message + solution, needs_review=in_doubt)
        return replace(said, finding=finding, markdown=said.markdown + solution)

    if outcome.missing:
        return refused(not_defined(name), in_doubt=True)
    if value in (None, ""):
        return refused(not_attempted(name, BLANK), in_doubt=False)
    try:
        readings = task.readings(value)
    except NoReading as error:
        why = "" if is_final else str(error)
        said = feedback(name, f"`{name}` could not be read.", evidence=why, advice=f"Give {task.wanted}.")
        return refused(said, in_doubt=True)
    read_as = "" if is_final else f"read as {' or '.join(readings)}"
    if not task.right:
        return recorded(name, read_as)
    if any(task.fits(reading, task.right) for reading in readings.values()):
        return feedback(name, f"Yes, {task.label(task.right)}.", advice=task.explanation, passed=True)
    mistake = next(filter(None, map(task.mistake, readings.values())), Mistake("", ""))
    said = feedback(name, f"`{name}` is not right.", read_as, mistake.advice, mistake=mistake.name or None)
    return refused(said, in_doubt=isinstance(mistake, Doubtful))
