"""From what a submission's cells did to its scores, its notes and the reasons for a review."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from .autograded import notebook_json
from .execution import Execution, Runs
from .incidents import describe, is_circumstantial, is_doubtful
from .options import Options
from .records import CellFinding, Concern
from .repair.placing import Item
from .repair.plan import Plan
from .running.reports import CellRun
from .scoring import limit_lines, score_test
from .submission import Submission
from .template import Group

_NOT_PYTHON = ("SyntaxError", "IndentationError", "TabError")
_BELOW_THE_STUB = re.compile(
    r"^([ \t]*)raise NotImplementedError\(\)[ \t]*\n(?:[ \t]*(?:#.*)?\n)*\1[^\s#]", re.MULTILINE
)


@dataclass
class Graded:
    """`scores` are by cell, and None where a person has to mark."""

    notebooks: dict[str, dict[str, Any]] = field(default_factory=dict)
    made: dict[str, bytes] = field(default_factory=dict)
    scores: dict[str, float | None] = field(default_factory=dict)
    unanswered: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    concerns: list[Concern] = field(default_factory=list)
    findings: list[CellFinding] = field(default_factory=list)
    circumstantial: bool = False  # other limits or packages might give another result


def assess(submission: Submission, execution: Execution, options: Options) -> Graded:
    graded = Graded(made=execution.made, notes=[*submission.notes], concerns=[*submission.concerns])
    for template in submission.absent:
        graded.scores |= {template.key(cell): 0.0 for group in template.groups for cell in group.scored}
    several = len(submission.plans) + len(submission.absent) > 1
    for plan, runs in zip(submission.plans, execution.runs, strict=True):
        _score_answers(plan, graded)
        lost = _score_tests(plan, runs, graded)
        for run in runs.values():
            if limit_lines(run.outputs, options.max_lines):
                run.incidents["output"] = ""
            graded.circumstantial |= any(is_circumstantial(*incident) for incident in run.incidents.items())
        _report_incidents(plan, runs, lost, options)
        graded.notebooks[plan.template.name] = notebook_json(plan, runs)
        prefix = f"{plan.template.name}: " if several else ""
        graded.notes += [prefix + note for note in plan.notes]
        graded.concerns += [Concern(prefix + concern.text, concern.cells) for concern in plan.concerns]
    return graded


def _score_answers(plan: Plan, graded: Graded) -> None:
    """What is marked by hand scores 0 if it is blank, and otherwise waits."""
    template = plan.template
    answered = {item.cell for item in plan.items if item.answered}
    for group in template.groups:
        elsewhere = any(item.cell is None for item in plan.answer_to(group))
        for cell in group.answers:
            if cell.role == "answer" and cell not in answered and not elsewhere:
                graded.unanswered.add(template.key(cell))
            if cell.points is not None:
                graded.scores[template.key(cell)] = 0.0 if template.key(cell) in graded.unanswered else None
    answers = {template.key(cell) for cell in template.cells if cell.role == "answer"}
    if answers and answers <= graded.unanswered:
        plan.notes.append("No answer cell was filled in. Was this the right file, and was it saved?")


def _score_tests(plan: Plan, runs: Runs, graded: Graded) -> tuple[str, ...]:
    """Returns the tests that lost points."""
    template = plan.template
    by_cell = {item.cell: run for item, run in runs.items()}
    lost: list[str] = []
    for group in template.groups:
        for test in group.tests:
            key, run = template.key(test), by_cell.get(test, CellRun())
            score = score_test(run.outputs, test.points or 0.0)
            graded.scores[key] = score.points
            if score.points < (test.points or 0.0):
                lost.append(key)
            if score.doubtful:
                plan.concerns.append(Concern(f"The test `{test.id}` {score.remark}.", (key,)))
            elif score.remark:
                plan.notes.append(f"The test `{test.id}` {score.remark}.")
            for finding in (CellFinding(template.name, test.id, **fields) for fields in run.findings):
                graded.findings.append(replace(finding, task=group.name))
                if finding.needs_review:
                    text = f"The proof `{group.name}` is undecided: the checker cannot tell if it holds."
                    plan.concerns.append(Concern(text, (key,)))
        if any(template.key(test) in lost for test in group.tests):
            _explain_loss(plan, group, runs)
    return tuple(lost)


def _explain_loss(plan: Plan, group: Group, runs: Runs) -> None:
    """Ways in which work that may be right never reached its test."""
    if name := plan.redefined_below(group):
        plan.notes.append(f"`{name}` is defined again below its test, which saw only the earlier version.")
    for item in plan.answer_to(group):
        if item in runs and any(error["ename"] in _NOT_PYTHON for error in runs[item].errors):
            plan.notes.append(f"Cell {_name(plan, item)} has a syntax error, so none of it was run.")
        elif item in runs and item.answered and _BELOW_THE_STUB.search(item.source):
            text = f"In `{group.name}`, there is code below a `raise NotImplementedError()` that was left in."
            plan.doubt(text, group)


def _report_incidents(plan: Plan, runs: Runs, lost: tuple[str, ...], options: Options) -> None:
    """One sentence for each kind, however many cells it happened in."""
    cells: dict[str, list[Item]] = {}
    for item, run in runs.items():
        for kind in run.incidents:
            cells.setdefault(kind, []).append(item)
    for kind, (first, *others) in cells.items():
        secret = first.cell and first.cell.source != first.cell.released and kind not in ("ended", "judge")
        names = ", ".join(_name(plan, item) for item in [first, *others][:4])
        more = f" and {len(others) - 3} more" if len(others) > 3 else ""
        what = describe(kind, "" if secret else runs[first].incidents[kind], options)
        text = f"Each of the cells {names}{more} {what}." if others else f"Cell {names} {what}."
        if kind == "judge":
            keys = tuple(plan.template.key(item.cell) for item in (first, *others) if item.cell)
            plan.concerns.append(Concern(text, keys))
        elif lost and any(is_doubtful(kind, runs[item].incidents[kind]) for item in (first, *others)):
            plan.concerns.append(Concern(text, lost))
        else:
            plan.notes.append(text)


def _name(plan: Plan, item: Item) -> str:
    if item.cell and item.cell.id:
        return f"`{item.cell.id}`"
    start = " ".join(item.source.replace("`", " ").split())
    return f"{plan.items.index(item) + 1} (`{start[:30]}{'…' if len(start) > 30 else ''}`)"
