"""Read the blocks that say, line by line, what earns points: a question's key, or a written task's rubric.

A written answer's cell holds the model answer and the rubric, and a release empties it.
"""

import math
import re

from mclib._errors import CourseError
from mclib.authoring.blocks import Block, blocks
from mclib.tasks.packing import QUESTIONS
from mclib.tasks.questions.question import KeyLine, Question

Items = list[tuple[str, float]]  # of a rubric: each a phrase and its points

_ITEM = re.compile(r"(?:[-*] +)?\[(\d+(?:[.,]\d+)?)\]\s+(\S.*)")
_ARROW = re.compile(r"(?:^|\s)=>(?:\s|$)")
_ITEM_FORM = "write `[1.5] what earns these points`. Indent a line that goes on."
_FORM = "write `+ right answer => why` or `- wrong answer => why not`, each from the left margin."


def question_block(text: str) -> Block | None:
    return next((block for block in blocks(text) if block.role in QUESTIONS), None)


def read_question(block: Block) -> Question:
    """Raises ValueError, with the line, if the block is malformed."""
    entries = _entries(block)
    if not any(entry.sign == "+" for entry in entries):
        raise block.fault("no line below this starts with `+`, which marks the right answer.")
    return QUESTIONS[block.role].from_entries(block.name, entries)


def option_lines(block: Block) -> list[str]:
    """Return the options as a Markdown list; nothing for a question that has none."""
    entries = _entries(block) if block.role in ("options", "several") else []
    return [f"- **({chr(ord('a') + place)})** {entry.text}" for place, entry in enumerate(entries)]


def require_same_options(statement: str, options: list[str]) -> None:
    """Refuse options that were added or moved in only one of their two places. Rewording is harmless."""
    shown = re.findall(r"(?m)^- \*\*\(\w\)\*\* .*", statement)
    texts = {line.partition(")** ")[2] for line in options}
    is_moved = any(line not in options and line.partition(")** ")[2] in texts for line in shown)
    if shown and (len(shown) != len(options) or is_moved):
        raise ValueError("its notes and the statement must list the same options, in the same order.")


def read_rubric(text: str, total: float) -> Items:
    """Read the rubric in some Markdown. Raises ValueError if it is malformed, or does not give `total`."""
    items: Items = []
    rubrics = [block for block in blocks(text) if block.role == "rubric"]
    for block in rubrics:
        for number, line in block.lines:
            if item := _ITEM.fullmatch(line.strip()):
                items.append((item[2], float(item[1].replace(",", "."))))
            elif items and line[0].isspace() and not line.lstrip().startswith("["):
                items[-1] = (f"{items[-1][0]} {line.strip()}", items[-1][1])
            else:
                raise block.fault(_ITEM_FORM, number)
    given = sum(points for _, points in items)
    if rubrics and not math.isclose(given, total):
        raise rubrics[0].fault(f"its items add up to {given:g}, but the task has {total:g}.")
    return items


def rubric_of(name: str, cell: str, total: float) -> Items:
    """Read the rubric in the answer's cell `name`, where its author may have edited it."""
    try:
        return read_rubric(cell, total)
    except ValueError as error:
        raise CourseError(f"The rubric in the cell `{name}` cannot be used: {error}") from None


def model_answer(text: str) -> str:
    """Return an answer's cell without its rubric."""
    return "\n\n".join(block.source for block in blocks(text) if block.role != "rubric")


def _entries(block: Block) -> list[KeyLine]:
    entries: list[KeyLine] = []
    for number, line in block.lines:
        sign, _, text = line.replace("\t", " ").replace("\xa0", " ").partition(" ")
        # With a second arrow, a line is a new entry whose sign is mistyped.
        goes_on = entries and not (_ARROW.search(entries[-1].text) and _ARROW.search(line))
        if sign in ("+", "-") or (sign == "var" and block.role == "formula"):
            entries.append(KeyLine(number, sign, text.strip()))
        elif goes_on and entries[-1].sign != "var":
            entries[-1] = entries[-1]._replace(text=f"{entries[-1].text} {line}")
        else:
            raise block.fault(_FORM, number)
    return [entry if entry.sign == "var" else _with_reason(entry) for entry in entries]


def _with_reason(entry: KeyLine) -> KeyLine:
    text, *reason = _ARROW.split(" ".join(entry.text.split()), maxsplit=1)
    if not (text and any(reason)):
        raise entry.fault(_FORM)
    return entry._replace(text=text, reason=reason[0])
