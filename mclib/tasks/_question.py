"""Questions of understanding, whose options each explain themselves."""

from collections.abc import Mapping
from dataclasses import dataclass

from ._feedback import Feedback, feedback, not_attempted, not_defined
from .seam import Call, Send


@dataclass(frozen=True)
class Question:
    """The string `name` should hold the letter `right`. `reasons` says of each letter why, or why not."""

    name: str
    right: str
    reasons: Mapping[str, str]


def judge_question(task: Question, send: Send) -> Feedback:
    outcome = send(Call(task.name))
    if outcome.missing:
        return not_defined(task.name)
    letter = outcome.value.strip(" .()").lower() if isinstance(outcome.value, str) else None
    if letter in ("", "?"):
        return not_attempted(task.name, "?")
    if letter is None or letter not in task.reasons:
        choices = ", ".join(f'`"{option}"`' for option in task.reasons)
        return feedback(task.name, f"`{task.name}` should be one of {choices}.")
    if letter == task.right:
        return feedback(task.name, f"Yes, ({letter}).", advice=task.reasons[letter], passed=True)
    return feedback(task.name, f"Not ({letter}).", advice=task.reasons[letter], mistake=f"option {letter}")
