"""The term's table: one row per student, over all sheets."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum, auto
from math import isfinite
from pathlib import Path

from mclib._errors import CourseError
from mclib.classroom.folder import Classroom
from mclib.classroom.people import IdKind, may_be_one_name
from mclib.classroom.records import Enrolled
from mclib.classroom.results import Result, ResultReader, Status
from mclib.files.writing import write_whole
from mclib.lms.roster import EXCUSED, UNCLEAR, entries
from mclib.lms.table import read_number, written


class NoWork(StrEnum):
    MISSING = auto()  # counts as 0
    EXCUSED = auto()  # does not count
    NOT_DUE = "not due"
    UNKNOWN = "not on this sheet's roster: collect it with a newer one, or excuse them"
    COLLECTED_EARLY = "missing, but last collected before it was due"
    ON_PLATFORM = "missing, but the platform's table has an entry"
    PERHAPS_EXCUSED = "perhaps excused: give export its --column"
    PERHAPS_UNJOINED = "missing, but work that has no owner may be theirs"
    PERHAPS_LOST = "missing, but records were lost"


Entry = float | Status | NoWork  # a score, or why there is none
_BySheet = Mapping[str, float]
_SETTLED = (NoWork.MISSING, NoWork.EXCUSED)


@dataclass(frozen=True)
class TermTotals:
    sheets: list[str]  # those that count
    left_out: list[str]  # those for which nobody has handed in anything
    unsettled: dict[str, str]  # for each student, why they have no total yet, or nothing


def write_totals(classroom: Classroom, path: Path, weights: _BySheet, drop: int, equal: bool) -> TermTotals:
    """Write the table. A sheet's points are multiplied by its weight; if `equal`, after scaling it to 100."""
    classroom.check_output(path, ".csv")
    for sheet, weight in weights.items():
        classroom.require_sheet(sheet)
        if not (isfinite(weight) and weight >= 0):
            raise CourseError(f"A weight is a number from 0 up, not {weight:g}.")
    names: dict[str, str] = {}
    by_sheet: dict[str, dict[str, Entry]] = {}
    maxima, left_out = {}, []
    with classroom.lock():
        for sheet in (sheet for sheet in classroom.sheets() if weights.get(sheet) != 0):
            with classroom.book(sheet) as book:
                reader = ResultReader(classroom, book)
                results = reader.everyone()
                if all(result.status is Status.MISSING for result in results):
                    left_out.append(sheet)
                    continue
                maxima[sheet], by_sheet[sheet] = results[0].max_score, _entries(reader, results)
            names |= {result.id: result.name for result in results}
    if not maxima:
        raise CourseError("No sheet has any submissions yet.")
    if drop >= len(maxima):
        counting = f"{len(maxima)} sheets count ({', '.join(maxima)})"
        raise CourseError(f"--drop {drop} would leave nothing: {counting}.")
    factors = {s: weights.get(s, 1.0) * (100 / top if equal and top else 1.0) for s, top in maxima.items()}
    header = ["id", "name", "status", "total", "max_total", "percent", *maxima, "dropped", "notes"]
    rows, unsettled = [], {}
    for id in sorted(filter(classroom.includes, set().union(*by_sheet.values()))):
        own = {sheet: by_sheet[sheet].get(id, NoWork.UNKNOWN) for sheet in maxima}
        waiting = {sheet: why for sheet, why in own.items() if isinstance(why, str) and why not in _SETTLED}
        unsettled[id] = "; ".join(f"{sheet}: {why}" for sheet, why in waiting.items())
        total, dropped = ([None] * 3, []) if waiting else _total(own, maxima, factors, drop)
        student = [id, names.get(id, id), "unsettled" if waiting else "final"]
        rows.append([*student, *total, *own.values(), ", ".join(dropped), unsettled[id]])
    write_whole(path, written([header, *rows]))
    return TermTotals([*maxima], left_out, unsettled)


def _entries(reader: ResultReader, results: list[Result]) -> dict[str, Entry]:
    """Missing work is a 0 only if nothing else can explain it."""
    record, deadline = reader.record, reader.deadline
    cells, known = entries(reader.classroom, reader.sheet), reader.classroom.sidecar.students.by_student()
    handed_in = (result.id for result in results if result.status is not Status.MISSING)
    unjoined = {id: known[id] for id in handed_in if id in known and known[id].provisional}

    def may_be_theirs(result: Result) -> bool:
        nameless = (IdKind.ANONYMOUS, IdKind.GROUP)
        return not known.get(result.id, Enrolled()).provisional and any(
            may_be_one_name(result.name, each.name or id)
            or any(kind.startswith(nameless) for kind in each.ids)
            for id, each in unjoined.items()
        )

    def entry(result: Result) -> Entry:
        if result.status is Status.GRADED and result.score is not None:
            return result.score
        if result.status is not Status.MISSING:
            return result.status
        due, cell = deadline.extensions.get(result.id, deadline.due), cells.get(result.id, "")
        if due and due.replace(tzinfo=UTC) > (record.collected_at or datetime.now(UTC)):
            return NoWork.NOT_DUE if due.replace(tzinfo=UTC) > datetime.now(UTC) else NoWork.COLLECTED_EARLY
        if cell.strip("-") and read_number(cell) != 0:
            return NoWork.ON_PLATFORM
        if reader.loss:
            return NoWork.PERHAPS_LOST
        return NoWork.PERHAPS_UNJOINED if may_be_theirs(result) else NoWork.MISSING

    excuses = {EXCUSED: NoWork.EXCUSED, UNCLEAR: NoWork.PERHAPS_EXCUSED}
    found: dict[str, Entry] = dict.fromkeys(cells, NoWork.UNKNOWN)
    found |= {result.id: entry(result) for result in results}
    return found | {id: excuses[cell] for id, cell in cells.items() if cell in excuses}


def _total(own: Mapping[str, Entry], maxima: _BySheet, factors: _BySheet, drop: int) -> tuple[list, list]:
    """Return a student's points, their maximum and the percentage; and the sheets that were dropped."""
    shares = {
        sheet: (factors[sheet] * (0.0 if isinstance(entry, str) else entry), factors[sheet] * maxima[sheet])
        for sheet, entry in own.items()
        if entry is not NoWork.EXCUSED
    }
    kept = _best(shares, max(1, len(shares) - drop))
    points, out_of = (round(sum(shares[sheet][part] for sheet in kept), 6) for part in (0, 1))
    percent = round(100 * points / out_of, 2) if out_of else None
    return [points, out_of, percent], [sheet for sheet in shares if sheet not in kept]


def _best(shares: Mapping[str, tuple[float, float]], count: int) -> list[str]:
    """The sheets with the highest percentage together. With unequal points, not always the best ones alone.

    Keeping those that lie furthest above a percentage raises it, until it is the highest (Dinkelbach, 1967).
    """
    ratio = -1.0
    while True:
        kept = sorted(shares, key=lambda sheet: ratio * shares[sheet][1] - shares[sheet][0])[:count]
        reached = sum(shares[sheet][0] for sheet in kept) / (sum(shares[sheet][1] for sheet in kept) or 1)
        if reached <= ratio + 1e-12:
            return kept
        ratio = reached
