"""Every reading of a formula.

The grammar asks a question wherever paper leaves a choice, and is run again for each other answer.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from mclib.proofs.limits import MAX_READINGS, Invalid, Misfit
from mclib.proofs.printing import text
from mclib.proofs.reading.cursor import Choices, Context
from mclib.proofs.reading.derivatives import Reader
from mclib.proofs.reading.lexer import Token
from mclib.proofs.reading.shorthand import with_partial_signs, without_dots
from mclib.proofs.syntax import Node, Symbol

_MAX_COMPARED = 8  # readings of one side


@dataclass(frozen=True, eq=False)
class Reading:
    """One with a `doubt` rests on a guess. If it is false, the formula counts as unread."""

    value: Node
    doubt: str = ""
    defines: Symbol | None = None  # the new name, if `value` is the body of a definition


Readings = list[Reading]


def readings(tokens: list[Token], context: Context, typed: bool, by: Callable[[Reader], Reading]) -> Readings:
    """Read tokens by a rule in every way, the usual one first. If there is none, raise that one's fault."""
    tokens = with_partial_signs(without_dots(tokens, context.names), context.names)
    waiting: list[Choices] = [{}]
    found: dict[str, Reading] = {}
    faults: list[Invalid] = []
    for _ in range(MAX_READINGS):
        if not waiting:
            break
        reader = Reader(tokens, context, typed, waiting.pop(0))
        try:
            reading = replace(reader.whole(by, reader), doubt=reader.doubt)
        except Invalid as fault:
            if not (faults and reader.doubt):
                faults.append(Invalid(reader.doubt, fault.line) if reader.doubt else fault)
            waiting[:0] = [*_other_choices(reader)][::-1]  # the last choice is the likeliest cause
        else:
            key = text(reading.value)
            found[key] = min(found.get(key, reading), reading, key=lambda each: bool(each.doubt))
            waiting += _other_choices(reader)
    if not found:  # shapes surely do not fit only if nothing else is wrong, in any reading
        raise next((fault for fault in faults if not isinstance(fault, Misfit)), faults[0])
    crowded = "This has too many readings. Put in brackets." if waiting or len(found) > _MAX_COMPARED else ""
    kept = sorted(found.values(), key=lambda each: bool(each.doubt))[:_MAX_COMPARED]
    return [replace(each, doubt=each.doubt or crowded) for each in kept]


def _other_choices(reader: Reader) -> Iterator[Choices]:
    settled = dict(reader.choices)
    for question, count in reader.offered.items():
        if question not in settled:
            yield from (settled | {question: answer} for answer in range(1, count))
            settled[question] = 0
