"""Who gave each mark and comment, and when. The gradebook keeps only the latest."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo

from mclib.classroom.folder import Classroom
from mclib.classroom.groups import Groups
from mclib.classroom.records import Entered
from mclib.classroom.results import Result, Status
from mclib.classroom.times import show_time


@dataclass(frozen=True)
class Change:
    """What was entered, and what it replaced."""

    student: str
    now: Entered
    before: Entered | None


def note_changes(classroom: Classroom, sheet: str, result: Result, by: str = "") -> list[Change]:
    """Add to the history whatever differs from its end. With no `by`, it was not entered through us."""
    if result.status in (Status.MISSING, Status.UNGRADED):
        return []
    history = classroom.sidecar.history.get(sheet, result.work) or []
    if not (history or result.comments or any(mark.manual is not None for mark in result.marks.values())):
        return []
    last = {entry.task: entry for entry in history}
    changes = [
        Change(result.id, now, before)
        for now in _present(result, by)
        if (now.marks, now.comment)
        != ((before.marks, before.comment) if (before := last.get(now.task)) else ({}, ""))
    ]
    if changes:
        classroom.sidecar.history.put([*history, *(change.now for change in changes)], sheet, result.work)
    return changes


def history_of(classroom: Classroom, sheet: str, result: Result) -> Iterator[Change]:
    """Also what was entered on a notebook of their group that no longer counts."""
    for work in Groups(classroom, sheet).with_partners(result.work):
        last: dict[str, Entered] = {}
        for entry in classroom.sidecar.history.get(sheet, work) or []:
            yield Change(work, entry, last.get(entry.task))
            last[entry.task] = entry


def describe(change: Change, zone: tzinfo | None) -> str:
    now, before = change.now, change.before
    replaced = [f"the automatic {now.automatic:g}"] if now.marks and now.automatic is not None else []
    if before and (before.marks or before.comment):
        replaced = [_told(before, zone)]
    return ", in place of ".join([_told(now, zone), *replaced])


def _told(entry: Entered, zone: tzinfo | None) -> str:
    total = sum(entry.marks.values())
    points = f"{total:g} point{'s' * (total != 1)}" if entry.marks else ""
    what = " and ".join(filter(None, [points, entry.comment and f"“{entry.comment}”"])) or "withdrawn"
    who = entry.by or "entered outside mclib; noticed"
    return f"{what} ({who}, {show_time(entry.time, zone)})"


def _present(result: Result, by: str) -> Iterator[Entered]:
    time = datetime.now(UTC).replace(tzinfo=None, microsecond=0)

    def said(*keys: str) -> str:
        return "\n".join(result.comments[key].text for key in dict.fromkeys(keys) if key in result.comments)

    yield Entered("", {}, said(""), by, time)
    for task in result.tasks:
        marks = {key: result.marks[key] for key in task.keys if key in result.marks}
        given = {key: mark.score for key, mark in marks.items() if mark.manual is not None}
        scores = [mark.auto for mark in marks.values() if mark.auto is not None]
        yield Entered(task.key, given, said(task.key, *task.keys), by, time, sum(scores) if scores else None)
