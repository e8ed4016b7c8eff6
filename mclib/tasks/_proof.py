"""Proof tasks: hand the student's text to the proof checker, under the task's own problem."""

import json
from dataclasses import asdict, dataclass

from ._feedback import Feedback, feedback, labelled, not_attempted, not_defined
from .seam import Call, Finding, Send, worked_out

# An undecided proof may be right, so it is no mistake: it goes to the instructor.
_MISTAKES = {
    "refuted": "false step",
    "incomplete": "goal not reached",
    "invalid": "proof not well formed",
    "proved": "step left to the checker",
}
_GAP = "???"  # in a proof that a sheet has begun


@dataclass(frozen=True)
class ProofTask:
    """A proof, to be put in the string `name`. `problem` is everything above the line `proof`."""

    name: str
    problem: str

    def __post_init__(self) -> None:
        if not self.name.isidentifier():
            raise ValueError(f"A proof task is named after a Python variable, not {self.name!r}.")


def judge_proof(task: ProofTask, send: Send) -> Feedback:
    outcome = send(Call(task.name))
    if outcome.missing:
        return not_defined(task.name)
    if outcome.error is not None:
        return feedback(task.name, f"`{task.name}` could not be read.", evidence=outcome.error)
    if not isinstance(outcome.value, str):
        return feedback(
            task.name,
            f"`{task.name}` should be a string.",
            evidence=labelled(f"{task.name} =", outcome.value),
            advice="Write the proof between the triple quotes.",
        )
    lines = outcome.value.replace("\r\n", "\n").split("\n")
    if not lines[0].strip():  # line 1 is the first below the opening quotes
        del lines[0]
    if not any(line.partition("#")[0].strip() for line in lines):
        return not_attempted(task.name, "# YOUR PROOF HERE")
    if any(_GAP in line.partition("#")[0] for line in lines):
        return not_attempted(task.name, _GAP)
    text = "\n".join(lines)
    question = [task.name, task.problem, text]
    said = json.loads(worked_out(question, lambda: json.dumps(asdict(_checked(task, text)))))
    return Feedback(Finding(**said["finding"]), said["markdown"])


def _checked(task: ProofTask, text: str) -> Feedback:
    from mclib import proofs  # code tasks need not wait for it to load

    report = proofs.check(task.problem, text)
    if report.verdict == "invalid" and (alone := proofs.check(task.problem, "")).verdict == "invalid":
        raise ValueError(f"The problem of {task.name} is at fault, not the proof. {alone.message}")
    passed = report.credit == 1
    finding = Finding(
        task.name,
        passed,
        None if passed else _MISTAKES.get(report.verdict),
        f"{'✓' if passed else '✗'} `{task.name}`: {report.summary}",
        proof_line=None if passed else report.line_text,
        needs_review=report.needs_review,
        credit=0.0 if passed else report.credit,
    )
    return Feedback(finding, report.to_markdown(problem=False))
