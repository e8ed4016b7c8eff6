"""Proof tasks: hand the student's text to the proof checker, under the task's own problem and scheme."""

import json
from dataclasses import asdict, astuple, dataclass, replace

from ._feedback import Feedback, feedback, labelled, not_attempted, not_defined
from .seam import Call, Finding, Once, Send

# An undecided proof may be right, so it is no mistake.
_MISTAKES = {"refuted": "false step", "incomplete": "goal not reached", "invalid": "proof not well formed"}
_STUB = "# YOUR PROOF HERE"


@dataclass(frozen=True)
class ProofTask:
    """A proof, to be put in the string `name`. `problem` is everything above the line `proof`.

    `scheme` is a marking scheme as JSON; without one, a proof earns all or nothing. `start` is the outline
    that students are given, if any.
    """

    name: str
    problem: str
    scheme: str = ""
    start: str = ""

    def __post_init__(self) -> None:
        if not self.name.isidentifier():
            raise ValueError(f"A proof task is named after a Python variable, not {self.name!r}.")


def judge_proof(task: ProofTask, send: Send, points: float | None, once: Once | None) -> Feedback:
    outcome = send(Call(task.name))
    if outcome.missing:
        return not_defined(task.name)
    if outcome.error is not None:
        return feedback(task.name, f"`{task.name}` could not be read.", evidence=outcome.error)
    if not isinstance(outcome.value, str):
        evidence = labelled(f"{task.name} =", outcome.value)
        advice = "Write the proof between the triple quotes."
        return feedback(task.name, f"`{task.name}` should be a string.", evidence, advice)
    if outcome.value.split() in ([], _STUB.split(), task.start.split()):
        return not_attempted(task.name, "???" if "???" in outcome.value else _STUB)
    lines = outcome.value.replace("\r\n", "\n").split("\n")
    text = "\n".join(lines if lines[0].strip() else lines[1:])  # line 1 is the first below the quotes
    if once is None:
        return _checked(task, text, points)
    question = [*astuple(task), text, points]
    said = json.loads(once(question, lambda: json.dumps(asdict(_checked(task, text, points)))))
    return Feedback(Finding(**said["finding"]), said["markdown"])


def _checked(task: ProofTask, text: str, points: float | None) -> Feedback:
    from mclib import proofs  # code tasks need not wait for it to load

    scheme = proofs.Scheme.from_json(task.scheme) if task.scheme else None
    report = replace(proofs.check(task.problem, text, scheme), points=points)
    if report.verdict == "invalid" and (alone := proofs.check(task.problem, "")).verdict == "invalid":
        raise ValueError(f"The problem of {task.name} is at fault, not the proof. {alone.message}")
    passed = report.credit == 1
    finding = Finding(
        task.name,
        passed,
        None if passed else _MISTAKES.get(report.verdict),
        f"{'✓' if passed else '✗'} `{task.name}`: {report.to_text()}",
        proof_line=None if passed else report.line_text,
        needs_review=report.needs_review,
        credit=0.0 if passed else report.credit,
        milestones=[(each.phrase, each.line is not None) for each in report.milestones],
        uncredited=replace(report, milestones=()).to_markdown(problem=False),
    )
    return Feedback(finding, report.to_markdown(problem=False))
