"""The jobs of `mclib review`: show who is waiting, enter a decision, write a table and take it back."""

import shlex
from collections.abc import Sequence
from datetime import tzinfo
from pathlib import Path

import typer

from mclib.classroom.folder import Classroom
from mclib.classroom.history import Change, describe, history_of
from mclib.classroom.results import Result, Status, class_results
from mclib.classroom.review import Decision, decide_each, decide_for_all
from mclib.cli._listing import how_to_settle, notes, say, section
from mclib.grading.answers import Answer
from mclib.grading.queue import for_equal_answers, waiting_answers
from mclib.lms.mark_table import read_marks, write_marks
from mclib.reporting.publishing import publish

_LINES = 40  # of one answer

Section = set[str] | None  # its students; None is the whole class


def show(classroom: Classroom, sheet: str, student: str | None, part: Section, task: str | None) -> None:
    """List who is waiting, or all about one student."""
    results, answers = _queue(classroom, sheet, student, part, task)
    if student:
        _show_scores(results)
    elif task:
        results = [result for answer in answers for result in answer.results]
    if not student and all(result.status is not Status.REVIEW for result in results):
        say("Nobody is waiting for review.")
    _show_waiting(sheet, results, answers)
    if student and results:
        _show_changes("Entered so far", [*history_of(classroom, sheet, results[0])], classroom.zone())


def enter(
    classroom: Classroom, sheet: str, decision: Decision, student: str | None, part: Section, *, same: bool
) -> None:
    """Record a decision on a student, or with none on all who are held for a cause that the class shares."""
    kept: list[str] = []
    if student is None:
        decided, changes = decide_for_all(classroom, sheet, decision)
    else:
        decisions = [(student, decision)]
        peers = _results(classroom, sheet, None if part is None else {*part, student}) if same else []
        if own := next((result for result in peers if result.id == student), None):
            decisions, kept = for_equal_answers(classroom, sheet, peers, own, decision)
        decided, changes = [id for id, _ in decisions], decide_each(classroom, sheet, decisions)
    publish(classroom, sheet, decided)
    results = class_results(classroom, sheet, decided)
    _show_scores(results)
    _show_replaced(changes, classroom.zone())
    notes([f"The same answer has another mark, which stays, for: {', '.join(kept)}."] if kept else [])
    _show_waiting(sheet, results, waiting_answers(classroom, sheet, results))


def write_table(
    classroom: Classroom, sheet: str, out: Path, student: str | None, part: Section, task: str | None
) -> None:
    classroom.check_output(out, ".csv")
    _, answers = _queue(classroom, sheet, student, part, task)
    write_marks(out, sheet, answers)
    say(f"{out} has a row for each answer ({len(answers)}). Fill in `points`, and read it with --from.")


def enter_table(classroom: Classroom, sheet: str, table: Path, by: str) -> None:
    returned = read_marks(classroom, sheet, table, by)
    publish(classroom, sheet)
    say(f"Entered {len(returned.changes)}; rows left blank: {returned.blank}.")
    _show_replaced(returned.changes, classroom.zone())
    section("Refused: write a new table for these", [[text] for text in returned.refused])
    notes(returned.notes)
    raise typer.Exit(1 if returned.refused else 0)


def _queue(
    classroom: Classroom, sheet: str, student: str | None, part: Section, task: str | None
) -> tuple[list[Result], list[Answer]]:
    results = class_results(classroom, sheet, [student]) if student else _results(classroom, sheet, part)
    return results, waiting_answers(classroom, sheet, results, task, settled=bool(student))


def _results(classroom: Classroom, sheet: str, part: Section) -> list[Result]:
    return [result for result in class_results(classroom, sheet) if part is None or result.id in part]


def _show_scores(results: Sequence[Result]) -> None:
    for result in results:
        say(f"{result.id}: {result.status}, {_score(result)}")


def _score(result: Result) -> str:
    return "no score" if result.score is None else f"{result.score:g} of {result.max_score:g}"


def _show_waiting(sheet: str, results: Sequence[Result], answers: Sequence[Answer]) -> None:
    waiting = [result for result in results if result.status is Status.REVIEW]
    failed = [result for result in results if result.status is Status.FAILED]
    details = [[*(concern.text for concern in r.concerns), *map(str, r.feedback)] for r in waiting]
    section("Waiting for review", [[r.id, r.name, _score(r), r.group] for r in waiting], details)
    section("Could not be graded", [[r.id, r.name] for r in failed], [r.notes for r in failed])
    for answer in answers:
        task, lines = answer.task, answer.text.expandtabs().splitlines() or ["(no answer)"]
        who = ", ".join(result.id for result in answer.results)
        print()
        say(f"--task {shlex.quote(task.name)} has {task.score:g} of {task.max_score:g}: {who}", "bold")
        for line in lines[:_LINES]:
            say(f"| {line}", indent=2)
        if lines[_LINES:]:
            say(f"… and {len(lines) - _LINES} more lines, on the feedback page", "dim", 2)
    if waiting or failed:
        advice = [f"Settle one with `mclib review {sheet} STUDENT --points N`; --accept changes no score."]
        if any(len({result.work for result in answer.results}) > 1 for answer in answers):
            advice.append("--same gives the mark to all who wrote the same.")
        notes([*advice, *how_to_settle(sheet, waiting)])


def _show_changes(title: str, changes: Sequence[Change], zone: tzinfo | None) -> None:
    rows = [[each.student, each.now.task.partition("/")[2], describe(each, zone)] for each in changes]
    section(title, rows)


def _show_replaced(changes: Sequence[Change], zone: tzinfo | None) -> None:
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
    _show_changes("Replaced", replaced, zone)
