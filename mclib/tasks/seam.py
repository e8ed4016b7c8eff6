"""The seam between an answer and its check.

A check never touches an answer. It sends a `Call` and reads an `Outcome`, both plain data. In a
notebook the call is performed on the spot. Inside `judging` it goes to another process, so that
nothing a submission does can reach the code that judges it.
"""

import dis
import io
import json
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from contextvars import ContextVar
from dataclasses import dataclass, fields
from functools import lru_cache
from itertools import pairwise
from types import CodeType, FunctionType
from typing import Any, Self, get_args, get_origin

from ._forbidden import watching
from ._plain import decode, encode, live, plain

MAX_MESSAGE = 8_000_000  # characters of JSON
_MAX_TEXT = 2_000  # characters kept of printed text, and of an error's message
_MAX_NOTES = 10  # warnings, and forbidden functions


@dataclass(frozen=True, eq=False)
class _Crossing:
    """What crosses the seam. Each of its fields is plain data."""

    def to_json(self) -> str:
        return json.dumps({name: encode(value) for name, value in vars(self).items()})

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Read what `to_json` wrote, or raise ValueError. Safe for text that a submission wrote."""
        if len(text) > MAX_MESSAGE:
            raise ValueError(f"a message may have {MAX_MESSAGE:,} characters")
        try:
            data = json.loads(text)
        except RecursionError:
            raise ValueError("a message is nested too deeply") from None
        values = {name: decode(value) for name, value in data.items()} if isinstance(data, dict) else {}
        kinds = {field.name: field.type for field in fields(cls)}
        if values.keys() != kinds.keys() or not all(_is_of(kinds[name], values[name]) for name in kinds):
            raise ValueError(f"not a whole {cls.__name__.lower()}")
        return cls(**values)


@dataclass(frozen=True, eq=False)
class Call(_Crossing):
    """Call the variable `name` with `arguments`; when they are None, only read it.

    `forbidden` and `allowed` hold packages (`"scipy"`) or their functions (`"mclib.softmax"`).
    """

    name: str
    arguments: tuple | None = None
    forbidden: tuple[str, ...] = ()
    allowed: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Outcome(_Crossing):
    """What a call did. `error` reads `"TypeName: message"`; `missing` says the name is not defined."""

    value: Any = None
    arguments: tuple = ()  # as they were afterwards
    printed: str = ""
    warnings: tuple[str, ...] = ()
    error: str | None = None
    forbidden: tuple[str, ...] = ()
    missing: bool = False
    unread: tuple[int, ...] = ()  # the positions of the arguments that the function never mentions
    one_pass: bool = False  # it has a loop that cannot come round a second time

    def __post_init__(self) -> None:
        """Keep only the start of whatever feedback may quote."""
        vars(self).update(printed=self.printed[:_MAX_TEXT], error=self.error and self.error[:_MAX_TEXT])
        for name in ("warnings", "forbidden"):
            vars(self)[name] = tuple(note[:_MAX_TEXT] for note in getattr(self, name)[:_MAX_NOTES])


@dataclass(frozen=True)
class Finding:
    """What one check concluded. Nothing in it gives a hidden case away."""

    task: str
    passed: bool = False
    mistake: str | None = None  # a short, stable phrase, for counting over a class
    message: str = ""  # plain text
    proof_line: str | None = None
    needs_review: bool = False
    credit: float = 0.0  # the share of the points that an answer earns though it did not pass
    milestones: Sequence[tuple[str, bool]] = ()  # of a proof's route: each phrase, and whether it is reached
    quotes: bool = True  # the feedback repeats something that the answer returned, printed or raised
    uncredited: str = ""  # a proof's feedback without its points, for when a person has given others
    recorded: bool = False  # the answer was read, by a check that does not know the right one


def perform(
    call: Call, namespace: dict[str, Any], on_error: Callable[[BaseException], object] = lambda error: None
) -> Outcome:
    """Run a call where the answer lives. Only an interrupt gets out: no output, warning or error."""
    if call.name not in namespace:
        return Outcome(error=f"NameError: name {call.name!r} is not defined", missing=True)
    answer = namespace[call.name]
    arguments = live(plain(call.arguments or ()))
    found: dict[str, Any]
    printed, warned, used = _ShortText(), dict[str, None](), set[str]()

    def keep(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
        if len(warned) < _MAX_NOTES:
            warned[f"{category.__name__}: {message}"[:_MAX_TEXT]] = None

    with redirect_stdout(printed), redirect_stderr(_ShortText()), warnings.catch_warnings():
        warnings.simplefilter("always")
        warnings.showwarning = keep
        try:
            if call.arguments is not None:
                with watching(answer, namespace, call.forbidden, call.allowed) as used:
                    answer = answer(*arguments)
            found = {"value": plain(answer), "arguments": plain(arguments)}
        except (Exception, SystemExit) as error:
            on_error(error)
            found = {"error": _describe(error, namespace)}
    if isinstance(function := namespace.get(call.name), FunctionType):
        found |= _faults_in(function.__code__)
    return Outcome(printed=printed.text, warnings=tuple(warned), forbidden=tuple(sorted(used)), **found)


Send = Callable[[Call], Outcome]
Record = Callable[[Finding], object]
Once = Callable[[object, Callable[[], str]], str]  # takes a question as JSON data, and the way to its answer

_judge: ContextVar[tuple[Send, Record, Once | None] | None] = ContextVar("judge", default=None)


@contextmanager
def judging(send: Send, record: Record, once: Once | None = None) -> Iterator[None]:
    """Make every check in the block ask `send` for its outcomes, and give `record` its finding.

    `once` may remember slow work that depends on nothing but its question.
    """
    token = _judge.set((send, record, once))
    try:
        yield
    finally:
        _judge.reset(token)


def is_judging() -> bool:
    return _judge.get() is not None


def channel(namespace: dict[str, Any]) -> tuple[Send, Record, Once | None]:
    """Return what `judging` was given. Outside it, calls go to `namespace`, and findings nowhere."""
    return _judge.get() or (lambda call: perform(call, namespace), lambda finding: None, None)


class _ShortText(io.TextIOBase):
    """A stream that keeps only its beginning, so that printing in a loop fills no memory."""

    text = ""

    def write(self, text: str) -> int:
        self.text += text[: _MAX_TEXT - len(self.text)]
        return len(text)


def _describe(error: BaseException, namespace: dict[str, Any]) -> str:
    """The error, and below it the last line of the student's own code that it passed through."""
    try:
        text = f"{type(error).__name__}: {error}"[: _MAX_TEXT // 2]
    except Exception:
        text = f"{type(error).__name__}: "
    own = [step for step in traceback.walk_tb(error.__traceback__) if step[0].f_globals is namespace]
    for place in traceback.StackSummary.extract(iter(own[-1:])):
        text += f"\n  in {place.name}: {place.line or f'line {place.lineno}'}"
    return text


@lru_cache(maxsize=64)
def _faults_in(code: CodeType) -> dict[str, Any]:
    """Return the two fields of an `Outcome` that show in a function's compiled code, whatever it is asked."""
    steps, mentioned = [*dis.get_instructions(code)], {*code.co_cellvars}
    for step in steps:
        if "FAST" in step.opname:
            mentioned.update(step.argval if isinstance(step.argval, tuple) else [step.argval])
    parameters = code.co_varnames[: code.co_argcount]
    after_prefix = {a.offset: b.offset for a, b in pairwise(steps) if a.opname == "EXTENDED_ARG"}
    returns_to = {after_prefix.get(s.argval, s.argval) for s in steps if "JUMP_BACKWARD" in s.opname}
    return {
        "unread": tuple(place for place, name in enumerate(parameters) if name not in mentioned),
        "one_pass": any(step.opname == "FOR_ITER" and step.offset not in returns_to for step in steps),
    }


def _is_of(kind: Any, value: Any) -> bool:
    if get_origin(kind) is tuple:
        return isinstance(value, tuple) and all(isinstance(item, get_args(kind)[0]) for item in value)
    return kind is Any or isinstance(value, kind)
