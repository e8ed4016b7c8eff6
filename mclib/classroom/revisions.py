"""Noticing that one of the two databases was lost, or restored without the other.

Grading can be done again; a decision cannot. So both databases count the decisions on each sheet, and the
one that is behind has lost some.
"""

from dataclasses import replace

from mclib.classroom.folder import Classroom
from mclib.classroom.gradebook import SheetBook
from mclib.classroom.records import Concern, Doubt, SheetRecord


def lost_records(record: SheetRecord, book: SheetBook) -> Concern | None:
    """The doubt that hangs over every score of the sheet, if there is one."""
    theirs = book.revision()
    if theirs > record.revision:
        text = "mclib.db is lost or older than the gradebook: a late policy, extension or group may be gone."
    elif theirs < record.gradebook_revision:
        text = "The gradebook was lost, or is older than mclib.db: a mark or the deadline may be gone."
    else:
        return record.loss
    return Concern(Doubt.LOST_RECORDS, text, about=f"{record.revision}/{theirs}")


def count_decision(classroom: Classroom, sheet: str, *, in_gradebook: bool = False) -> None:
    """Call this before a decision is stored. In this order, being killed leaves no false alarm."""
    sidecar = classroom.sidecar
    with classroom.book(sheet) as book:
        record = sidecar.sheet(sheet)
        record = replace(
            record,
            revision=max(record.revision, book.revision()) + 1,
            loss=lost_records(record, book),
        )
        sidecar.sheets.put(record, sheet)
        book.set_revision(record.revision)
        book.db.commit()
    if in_gradebook:
        sidecar.sheets.put(replace(record, gradebook_revision=record.revision), sheet)
