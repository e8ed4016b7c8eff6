"""Recognise a known wrong answer by what it does on the visible cases.

A release runs each wrong answer that the author wrote and keeps only its symptoms, a few checksums for
each case. So students are handed nothing that computes a result, right or wrong.
"""

import math
import random
import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from ._case import Attempt, Mistake
from ._compare import matches, number_for, unwrapped

_EXACT = 1e-4  # up to this tolerance, one result with many digits identifies its cause


class Symptom(NamedTuple):
    """A failure on one case. Checksums stand for all but `value`."""

    form: int  # the kind of error; or the shape, and where the result is not finite
    pattern: int  # the error's message; or which entries are too high and which too low
    value: float | None  # a weighted mean of the entries; None for an error


Symptoms = Sequence[Symptom | None]  # one for each case, and None where it passes


class KnownAnswer(NamedTuple):
    mistake: Mistake
    symptoms: Symptoms


def symptom_of(attempt: Attempt) -> Symptom:
    if attempt.error:
        message = attempt.error.partition("\n")[0]
        return Symptom(_checksum(message.partition(":")[0]), _checksum(message), None)
    got, wanted = [*_entries(attempt.got)], [*_entries(attempt.expected)]
    shape = _shape(attempt.got)
    sides = []
    if shape == _shape(attempt.expected):
        sides = [_side(a, b, attempt.tolerance) for a, b in zip(got, wanted, strict=True)]
    weights = random.Random(0)
    terms = [weights.uniform(0.5, 1.5) * (math.asinh(x) if math.isfinite(x) else 0) for x in got]
    form = _checksum((shape, [math.isfinite(x) for x in got]))
    return Symptom(form, _checksum(sides), round(math.fsum(terms) / max(1, len(terms)), 7))


def same_results(known: Sequence[KnownAnswer], seen: Symptoms, first: Attempt) -> Mistake | None:
    """The mistake that gives these very results. `first` is the attempt at the first case that failed.

    An answer may hold a second mistake that only later cases bring out, so agreement on most is enough.
    """
    failed = [place for place, symptom in enumerate(seen) if symptom]
    telling = first.tolerance <= _EXACT and not first.error and _has_many_digits(first)

    def agreement(answer: KnownAnswer) -> float:
        agree = [_same(a, b, first.tolerance) for a, b in zip(seen, answer.symptoms, strict=True)]
        shared = sum(agree[place] for place in failed)
        mostly = not first.error and shared >= 3 and sum(agree) >= 0.8 * len(agree)
        return sum(agree) if all(agree) or (agree[failed[0]] and (telling or mostly)) else 0

    return _best(known, agreement)


def same_places(known: Sequence[KnownAnswer], seen: Symptoms, attempts: Sequence[Attempt]) -> Mistake | None:
    """The mistake that goes wrong in the same entries and the same direction, as any way of clipping does.

    That says something only of a result that is often right, or that has the wrong shape.
    """
    failed = [attempt for attempt, symptom in zip(attempts, seen, strict=True) if symptom]
    misshapen = any(not a.error and _shape(a.got) != _shape(a.expected) for a in failed)
    if not misshapen and len(failed) > 0.75 * len(seen):
        return None

    def places(symptoms: Symptoms) -> list[object]:
        return [s and (s.form, None if s.value is None else s.pattern) for s in symptoms]

    return _best(known, lambda answer: places(answer.symptoms) == places(seen))


def _best(known: Sequence[KnownAnswer], fit: Callable[[KnownAnswer], float]) -> Mistake | None:
    """None if two causes fit alike: a wrong diagnosis is worse than none."""
    fits = [fit(answer) for answer in known]
    best = [answer.mistake for answer, own in zip(known, fits, strict=True) if own == max(fits) > 0]
    return best[0] if len({mistake.name for mistake in best}) == 1 else None


def _same(a: Symptom | None, b: Symptom | None, tolerance: float) -> bool:
    if a is None or b is None or a.value is None or b.value is None:
        return a == b
    return a.form == b.form and abs(a.value - b.value) <= tolerance + 2e-7


def _has_many_digits(attempt: Attempt) -> bool:
    """Whether a wrong entry is unlike any that another mistake would hit on by chance."""
    wanted = {round(x, 4) for x in _entries(attempt.expected)}
    odd = {round(x, 4) for x in _entries(attempt.got) if math.isfinite(x)} - wanted
    return len(odd) >= 3 or any(600 * abs(math.remainder(x, 1 / 600)) > 0.05 for x in odd)


def _side(got: float, wanted: float, tolerance: float) -> int:
    if matches(got, wanted, tolerance):
        return 0
    return 2 if not math.isfinite(got) else 1 if got > wanted else -1


def _entries(value: Any) -> Iterator[float]:
    if isinstance(value := unwrapped(value), list):
        for item in value:
            yield from _entries(item)
    elif (number := number_for(value)) is not None:
        yield number
    else:
        yield _checksum(value if isinstance(value, str) else type(value).__name__)


def _shape(value: Any) -> object:
    return [*map(_shape, value)] if isinstance(value := unwrapped(value), list) else 0


def _checksum(value: object) -> int:
    return zlib.crc32(repr(value).encode(errors="replace")) % 10_000
