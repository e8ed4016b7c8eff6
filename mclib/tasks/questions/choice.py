"""A choice of one option, or of all that are right. An answer is a string of letters."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

from .._case import Mistake
from .question import KeyLine, NoReading, Question

_LETTERS = "abcdefgh"
_INCOMPLETE = Mistake("right option left out", "Each option that you chose is right, but there are more.")


class ChoiceOfSeveral(Question):
    """It is right only if it has every right option, and no other."""

    wanted = "the letters of all the right options"

    @classmethod
    def from_entries(cls, name: str, entries: Sequence[KeyLine]) -> Self:
        if not 2 <= len(entries) <= len(_LETTERS):
            raise entries[-1].fault("write two to eight options.")
        for place, entry in enumerate(entries):
            if entry.text in (other.text for other in entries[:place]):
                raise entry.fault("this option is there twice.")
        lettered = dict(zip(_LETTERS, entries, strict=False))
        right = "".join(letter for letter, entry in lettered.items() if entry.sign == "+")
        return cls(name, right, {letter: entry.reason for letter, entry in lettered.items()})

    def readings(self, value: Any) -> dict[str, Any]:
        parts = value if isinstance(value, list | tuple) else [value]
        if not all(isinstance(part, str) for part in parts):
            raise NoReading("Put the letters between quotes.")
        letters = re.sub(r"\b(and|options?)\b|[\W_]", "", " ".join(parts).lower())
        if not letters or not set(letters) <= set(self.reasons):
            raise NoReading(f"The options are {', '.join(self.reasons)}.")
        chosen = "".join(sorted(set(letters)))
        return {self.label(chosen): chosen}

    def label(self, answer: str) -> str:
        return " and ".join(f"({letter})" for letter in answer)

    def without_answer(self) -> Self:
        return replace(self, right="", reasons=dict.fromkeys(self.reasons, ""))

    @property
    def explanation(self) -> str:
        return "".join(f"\n\n**({letter})** {self.reasons[letter]}" for letter in self.right)

    @property
    def wrong(self) -> dict[str, Mistake]:
        others = (letter for letter in self.reasons if letter not in self.right)
        return {letter: self.foreseen(letter, f"option {letter}") for letter in others}

    def mistake(self, reading: Any) -> Mistake:
        wrong = {letter: mistake for letter, mistake in self.wrong.items() if letter in reading}
        if not wrong:
            return _INCOMPLETE
        advice = (f"Not ({letter}). {mistake.advice}" for letter, mistake in wrong.items())
        return Mistake(next(iter(wrong.values())).name, "\n\n".join(advice))


class ChoiceOfOne(ChoiceOfSeveral):
    wanted = "the letter of your choice"

    @classmethod
    def from_entries(cls, name: str, entries: Sequence[KeyLine]) -> Self:
        if more := [entry for entry in entries if entry.sign == "+"][1:]:
            advice = "For more, write `several` in place of `options`."
            raise more[0].fault(f"only one option may have a `+`. {advice}")
        return super().from_entries(name, entries)

    def readings(self, value: Any) -> dict[str, Any]:
        readings = super().readings(value)
        if any(len(chosen) > 1 for chosen in readings.values()):
            raise NoReading("Choose only one.")
        return readings

    @property
    def explanation(self) -> str:
        return self.reasons[self.right]
