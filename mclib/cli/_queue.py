"""What `mclib review` prints: who is waiting, what they wrote, and what was entered."""

import shlex
from collections.abc import Sequence
from datetime import tzinfo

from mclib.classroom.history import Change, describe
from mclib.classroom.results import Result, Status
from mclib.cli._listing import how_to_settle, notes, say, section
from mclib.grading.answers import Answer

_LINES = 40  # of one answer


def score(result: Result) -> str:
    return "no score" if result.score is None else f"{result.score:g} of {result.max_score:g}"


def show_waiting(sheet: str, results: Sequence[Result], answers: Sequence[Answer]) -> None:
    waiting = [result for result in results if result.status is Status.REVIEW]
    failed = [result for result in results if result.status is Status.FAILED]
    details = [[*(concern.text for concern in r.concerns), *map(str, r.feedback)] for r in waiting]
    section("Waiting for review", [[r.id, r.name, score(r), r.group] for r in waiting], details)
    section("Could not be graded", [[r.id, r.name] for r in failed], [r.notes for r in failed])
    for answer in answers:
        task, lines = answer.task, answer.text.expandtabs().splitlines() or ["(no answer)"]
        who = ", ".join(result.id for result in answer.results)
        print()
        say(
            f"--task {shlex.quote(task.name)} has {task.score:g} of {task.max_score:g}: {who}",
            "bold",
        )
        for line in lines[:_LINES]:
            say(f"| {line}", indent=2)
        if lines[_LINES:]:
            say(f"… and {len(lines) - _LINES} more lines, on the feedback page", "dim", 2)
    if waiting or failed:
        one = f"Settle one with `mclib review {sheet} STUDENT --points N`; --accept changes no score."
        same = ["--same gives the mark to all who wrote the same."] * any(
            len({r.work for r in a.results}) > 1 for a in answers
        )
        notes([one, *same, *how_to_settle(sheet, waiting)])


def show_changes(title: str, changes: Sequence[Change], zone: tzinfo | None) -> None:
    rows = [[each.student, each.now.task.partition("/")[2], describe(each, zone)] for each in changes]
    section(title, rows)


def show_replaced(changes: Sequence[Change], zone: tzinfo | None) -> None:
    """Adding a comment to a mark, or a mark to a comment, replaces nothing."""
    replaced = [
        change
        for change in changes
        if (before := change.before)
        and (
            (before.marks and before.marks != change.now.marks)
            or before.comment not in ("", change.now.comment)
        )
    ]
    show_changes("Replaced", replaced, zone)
