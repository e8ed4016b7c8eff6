"""The jobs of `mclib review`: show who is waiting, enter a decision, hand out the queue and take it back."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import typer

from mclib.classroom.folder import Classroom
from mclib.classroom.history import Change, describe, history_of
from mclib.classroom.results import Result, Status, class_results
from mclib.classroom.review import Decision, decide_each, decide_for_all, waives_lateness
from mclib.cli._printing import how_to_settle, notes, out_of, say, section
from mclib.grading.answers import Answer
from mclib.grading.briefing import briefings
from mclib.grading.queue import for_equal_answers, waiting_answers, why_stale
from mclib.lms.mark_table import read_marks, write_marks
from mclib.reporting.marking import write_page
from mclib.reporting.publishing import publish

_LINES = 40  # of one answer


@dataclass(frozen=True)
class Reviewing:
    """A sheet's queue, narrowed to a `student`, the students of a section (`part`) or a `task`, if any."""

    classroom: Classroom
    sheet: str
    student: str | None
    part: set[str] | None
    task: str | None

    def show(self) -> None:
        """List who is waiting, or all about one student."""
        results, answers = self._queue(settled=False)
        if self.student:
            _show_scores(results)
        elif self.task:
            results = [result for answer in answers for result in answer.results]
        if not self.student and all(result.status is not Status.REVIEW for result in results):
            say("Nobody is waiting for review.")
        self._show_waiting(results, answers)
        if self.student and results:
            self._show_changes("Entered so far", history_of(self.classroom, self.sheet, results[0]))

    def enter(self, decision: Decision, *, same: bool) -> None:
        """Record a decision on the student, or else on all who are held for a cause that the class shares."""
        classroom, sheet, student = self.classroom, self.sheet, self.student
        said: list[str] = []
        if student is None:
            decided, changes = decide_for_all(classroom, sheet, decision)
        else:
            decisions = [(student, decision)]
            if own := next((r for r in class_results(classroom, sheet, [student]) if r.id == student), None):
                (reason,) = why_stale(classroom, sheet, [(own, decision)])
                _refuse([reason] if reason else [], "look again, and add --saw CODE")
                if same:
                    decisions, said = for_equal_answers(classroom, sheet, self._in_part(), own, decision)
                elif waives_lateness(own, decision):
                    said = ["Any late penalty is waived. To apply it, give the time to `mclib deadline`."]
            decided, changes = [id for id, _ in decisions], decide_each(classroom, sheet, decisions)
        publish(classroom, sheet, decided)
        results = class_results(classroom, sheet, decided)
        _show_scores(results)
        self._show_changes("Entered", changes)
        notes(said)
        self._show_waiting(results, waiting_answers(classroom, sheet, results))

    def write_out(self, out: Path) -> None:
        """Write the queue as a page or a table. The page of one task also has its settled answers."""
        is_page = out.suffix.casefold() in (".html", ".htm")
        self.classroom.check_output(out, ".csv", ".html", ".htm")
        _, answers = self._queue(settled=is_page)
        told, count = briefings(self.classroom, self.sheet, answers), len(answers)
        if is_page:
            write_page(out, self.classroom, self.sheet, answers, told)
            say(f"{out} has each answer ({count}). Mark in a browser, and give its table to --from.")
        else:
            write_marks(out, self.sheet, answers, told)
            say(f"{out} has a row for each answer ({count}). Fill in `points`, and read it with --from.")

    def enter_table(self, table: Path, by: str) -> None:
        returned = read_marks(self.classroom, self.sheet, table, by)
        publish(self.classroom, self.sheet)
        say(f"Entered {len(returned.changes)}; rows left blank: {returned.blank}.")
        self._show_changes("Entered", returned.changes)
        notes(returned.notes)
        _refuse(returned.refused, "write a new page or table for these")

    def _queue(self, *, settled: bool) -> tuple[list[Result], list[Answer]]:
        classroom, sheet, student = self.classroom, self.sheet, self.student
        results = class_results(classroom, sheet, [student]) if student else self._in_part()
        settled = settled or bool(student)
        return results, waiting_answers(classroom, sheet, results, self.task, settled=settled)

    def _in_part(self) -> list[Result]:
        results = class_results(self.classroom, self.sheet)
        return [r for r in results if self.part is None or r.id in self.part or r.id == self.student]

    def _show_waiting(self, results: Sequence[Result], answers: Sequence[Answer]) -> None:
        waiting = [result for result in results if result.status is Status.REVIEW]
        failed = [result for result in results if result.status is Status.FAILED]
        details = [[*(concern.text for concern in r.concerns), *map(str, r.feedback)] for r in waiting]
        section("Waiting for review", [[r.id, r.name, out_of(r), r.group] for r in waiting], details)
        section("Could not be graded", [[r.id, r.name] for r in failed], [r.notes for r in failed])
        unasked = briefings(self.classroom, self.sheet, answers)
        for answer in answers:
            task, who = answer.task, ", ".join(result.id for result in answer.results)
            if told := unasked.pop(task.key, None):
                _quote(f"The question of {task.name}", ">", told.question or "(none was found)")
            title = f"--task {shlex.quote(task.name)} has {task.score:g} of {task.max_score:g}: {who}"
            _quote(title, "|", answer.transcript or "(no answer)")
            for line in (*answer.remarks, f"--saw {answer.code}"):
                say(" ".join(line.split()), "dim", 2)
        if waiting or failed:
            notes([f"Settle one with `mclib review {self.sheet} STUDENT --task NAME --points N --saw CODE`."])
            say("--accept changes no score. --out FILE.html writes a page to mark on.")
            if any(len({result.work for result in answer.results}) > 1 for answer in answers):
                say("--same gives the mark to all who wrote the same.")
            for line in how_to_settle(self.sheet, waiting):
                say(line)

    def _show_changes(self, title: str, changes: Iterable[Change]) -> None:
        zone, rows = self.classroom.zone(), []
        for each in changes:
            task = each.now.task.partition("/")[2] or "the sheet"
            rows.append([each.student, task, describe(each.now, each.before, zone)])
        section(title, rows)


def _refuse(reasons: Sequence[str], advice: str) -> None:
    if reasons:
        section(f"Refused: {advice}", [[text] for text in reasons])
        raise typer.Exit(1)


def _show_scores(results: Sequence[Result]) -> None:
    for result in results:
        say(f"{result.id}: {result.status}, {out_of(result)}")


def _quote(title: str, sign: str, text: str) -> None:
    lines = text.expandtabs().splitlines()
    print()
    say(title, "bold")
    for line in lines[:_LINES]:
        say(f"{sign} {line}", indent=2)
    if lines[_LINES:]:
        say(f"… and {len(lines) - _LINES} more lines, on the marking page", "dim", 2)
