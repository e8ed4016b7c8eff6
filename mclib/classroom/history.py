"""Who gave each mark and comment, and when. The gradebook keeps only the latest."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo

from mclib.classroom.folder import Classroom
from mclib.classroom.groups import Groups
from mclib.classroom.records import Entered, Ticks
from mclib.classroom.results import Result, ResultReader, Status
from mclib.classroom.times import show_time


@dataclass(frozen=True)
class Change:
    """What was entered, and what it replaced."""

    student: str
    now: Entered
    before: Entered | None


def note_changes(
    reader: ResultReader, result: Result, by: str = "", decided: Collection[str] = (), ticks: Ticks = ()
) -> list[Change]:
    """Add to the history the tasks that were `decided`, and whatever else differs from its end.

    With no `by`, it was not entered through us.
    """
    last = {entry.task: entry for entry in result.history}
    if new := _unnoted(result, by, decided, ticks):
        reader.classroom.sidecar.history.put([*result.history, *new], reader.sheet, result.work)
    return [Change(result.id, now, last.get(now.task)) for now in new]


def latest_entries(result: Result) -> dict[str, Entered]:
    """Return what now stands on each task, with who entered it."""
    return {entry.task: entry for entry in [*result.history, *_unnoted(result)]}


def ticks_of(result: Result) -> dict[str, Ticks]:
    """Return by task the rubric's items, where its present mark was given by ticking them."""
    return {task: entry.ticks for task, entry in latest_entries(result).items() if entry.ticks}


def history_of(classroom: Classroom, sheet: str, result: Result) -> Iterator[Change]:
    """List all that was ever entered, also on a notebook of their group that no longer counts."""
    for work in Groups(classroom, sheet).with_partners(result.work):
        last: dict[str, Entered] = {}
        entries = classroom.sidecar.history.get(sheet, work) or []
        for entry in entries + (_unnoted(result) if work == result.work else []):
            yield Change(work, entry, last.get(entry.task))
            last[entry.task] = entry


def describe(now: Entered, before: Entered | None, zone: tzinfo | None) -> str:
    replaced = [f"the automatic {now.automatic:g}"] if now.marks and now.automatic is not None else []
    if before and (before.marks or before.comment):
        is_confirmed = (before.marks, before.comment) == (now.marks, now.comment)
        replaced = [] if is_confirmed else [_told(before, zone, "")]
    return ", in place of ".join([_told(now, zone, "withdrawn" if replaced else "accepted"), *replaced])


def _told(entry: Entered, zone: tzinfo | None, if_empty: str) -> str:
    total = sum(entry.marks.values())
    points = f"{total:g} point{'s' * (total != 1)}" if entry.marks else ""
    comment = entry.comment and f"“{' '.join(entry.comment.split())}”"
    who = entry.by or "entered outside mclib; noticed"
    what = " and ".join(filter(None, [points, comment])) or if_empty
    return f"{what} ({who}, {show_time(entry.time, zone)})"


def _unnoted(result: Result, by: str = "", decided: Collection[str] = (), ticks: Ticks = ()) -> list[Entered]:
    is_marked = result.comments or any(mark.manual is not None for mark in result.marks.values())
    if result.status in (Status.MISSING, Status.UNGRADED) or not (is_marked or result.history or decided):
        return []
    last, new = {entry.task: entry for entry in result.history}, []
    for now in _present(result, by):
        before = last.get(now.task, replace(now, marks={}, comment=""))
        if now.task in decided or (now.marks, now.comment) != (before.marks, before.comment):
            kept = before.ticks if now.marks == before.marks else ()
            new.append(replace(now, ticks=ticks if ticks and now.task in decided else kept))
    return new


def _present(result: Result, by: str) -> Iterator[Entered]:
    time = datetime.now(UTC).replace(tzinfo=None, microsecond=0)
    yield Entered("", {}, result.comments[""].text if "" in result.comments else "", by, time)
    for task in result.tasks:
        marks = {key: result.marks[key] for key in task.keys if key in result.marks}
        given = {key: mark.score for key, mark in marks.items() if mark.manual is not None}
        scores = [mark.auto for mark in marks.values() if mark.auto is not None]
        yield Entered(task.key, given, result.comment_on(task), by, time, sum(scores) if scores else None)
