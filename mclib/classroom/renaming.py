"""Moving a provisional student's work, marks and records to the id that a roster gives them."""

import contextlib

from nbgrader.api import Student, SubmittedAssignment

from mclib.classroom.folder import Classroom


def rename_student(classroom: Classroom, old: str, new: str) -> list[str]:
    """Returns the sheets that stay under the old id, because both ids have work for them.

    Every step can be repeated, so a run that was killed is finished by the next.
    """
    clashes = []
    for sheet in classroom.sheets():
        if classroom.submitted(old, sheet).is_dir() and classroom.submitted(new, sheet).is_dir():
            clashes.append(sheet)
        else:
            move_work(classroom, sheet, old, new)
    with classroom.gradebook() as gradebook:
        if not clashes and not gradebook.db.query(SubmittedAssignment).filter_by(student_id=old).count():
            gradebook.db.query(Student).filter_by(id=old).delete()
            gradebook.db.commit()
    return clashes


def move_work(classroom: Classroom, sheet: str, old: str, new: str) -> None:
    """Move one sheet's marks, records and folders."""
    with classroom.book(sheet) as book:
        if not book.knows(new):
            book.db.add(Student(id=new))
            book.db.flush()
        if (row := book.find(old)) and not book.find(new):
            rows = SubmittedAssignment.__table__
            book.db.execute(rows.update().where(rows.c.id == row.id).values(student_id=new))
        book.db.commit()
    classroom.sidecar.rename(sheet, old, new)
    _move_folders(classroom, sheet, old, new)


def _move_folders(classroom: Classroom, sheet: str, old: str, new: str) -> None:
    steps = ("autograded", "feedback", "submitted")
    pairs = [(classroom.attempts(old, sheet), classroom.attempts(new, sheet))]
    pairs += [(classroom.folder(step, old, sheet), classroom.folder(step, new, sheet)) for step in steps]
    for source, target in pairs:
        if source.is_dir() and not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            source.rename(target)
            with contextlib.suppress(OSError):  # it may hold other sheets still
                source.parent.rmdir()
