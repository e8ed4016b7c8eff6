"""A check's cases as one line of text, so that a test cell carries all that it needs.

Packing only shortens. What must stay secret stands in the cell's hidden part.
"""

import base64
import contextlib
import json
import zlib
from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

import numpy as np

from ._case import Case, Mistake
from ._plain import decode, encode
from ._proof import ProofTask
from .code import CodeTask
from .questions.choice import ChoiceOfOne, ChoiceOfSeveral
from .questions.formula import FormulaQuestion
from .questions.number import NumberQuestion
from .questions.question import Question
from .symptoms import KnownAnswer, Symptom

FORMAT = 1
Checkable = CodeTask | ProofTask | Question
QUESTIONS: dict[str, type[Question]] = {  # by the word that marks an author's block
    "number": NumberQuestion,
    "formula": FormulaQuestion,
    "options": ChoiceOfOne,
    "several": ChoiceOfSeveral,
}
# These are packed field by field. A choice of one goes by the first of its two words.
_PLAIN_TASKS: dict[str, type] = {"proof": ProofTask, "question": ChoiceOfOne, **QUESTIONS}


def pack(value: Checkable | Sequence[Case], rule: str = "") -> str:
    """`rule` is the source of the function `rule(attempt)`, if that judges the cases."""
    body: list[Any]
    if isinstance(value, CodeTask):
        known = [[answer.mistake.name, answer.mistake.advice, answer.symptoms] for answer in value.known]
        options = {name: getattr(value, name) for name in ("forbidden", "allowed", "tolerance", "needed")}
        body = ["code", value.signature, _cases(value.cases), rule, known, options]
    elif isinstance(value, ProofTask | Question):
        body = [next(word for word, kind in _PLAIN_TASKS.items() if kind is type(value)), *astuple(value)]
    else:
        body = ["cases", _cases(value), rule]
    text = json.dumps([FORMAT, *body], separators=(",", ":"))
    return base64.b64encode(zlib.compress(text.encode(), 9)).decode()


def unpack(text: str) -> Any:
    """The task, or the list of hidden cases, that `mclib release` packed into a test cell."""
    match _body(text):
        case ["code", signature, cases, rule, known, options]:
            answers = [
                KnownAnswer(Mistake(name, advice), [each and Symptom(*each) for each in symptoms])
                for name, advice, symptoms in known
            ]
            return CodeTask(signature, _read_cases(cases, rule), known=answers, **options)
        case [word, *fields] if word in _PLAIN_TASKS:
            return _PLAIN_TASKS[word](*fields)
        case ["cases", cases, rule]:
            return _read_cases(cases, rule)
    raise ValueError("This sheet needs a newer mclib. Install the .whl file that came with it.")


def tells_its_answer(text: str) -> bool:
    """Whether a packed text is a question with its right answer."""
    with contextlib.suppress(ValueError, LookupError):
        word, _, right, *_ = _body(text)
        return issubclass(_PLAIN_TASKS[word], Question) and bool(right)
    return False


def unpacked_text(text: str) -> str:
    """Return all that a student can read in a packed text; nothing if it is none."""
    with contextlib.suppress(ValueError):
        return json.dumps(_body(text), ensure_ascii=False)
    return ""


def _body(text: str) -> list[Any]:
    """Empty, if the format is another."""
    try:
        version, *body = json.loads(zlib.decompress(base64.b64decode(text)))
    except (ValueError, zlib.error):
        raise ValueError("This check has been damaged. Copy its cell from a fresh sheet.") from None
    return body if version == FORMAT else []


def read_rule(source: str) -> Any:
    scope: dict[str, Any] = {"np": np, "Mistake": Mistake}
    exec(source, scope)
    return scope["rule"]


def _cases(cases: Sequence[Case]) -> list[Any]:
    return [
        encode([[*map(_listed, c.arguments)], None if callable(c.expect) else _rounded(c.expect), [*c.also]])
        for c in cases
    ]


def _read_cases(cases: list[Any], source: str) -> list[Case]:
    rule = source and read_rule(source)
    return [Case(*given, expect=rule or expect, also=also) for given, expect, also in map(decode, cases)]


def _listed(value: Any) -> Any:
    """Short decimals take less room as text than as bytes, and `Case` makes an array of them again."""
    short = isinstance(value, np.ndarray) and value.size and (value.dtype.kind != "U" or value.ndim == 1)
    return value.tolist() if short else value


def _rounded(value: Any) -> Any:
    value = _listed(value)
    if isinstance(value, list | tuple):
        return type(value)(map(_rounded, value))
    return float(f"{value:.10g}") if isinstance(value, float) else value
