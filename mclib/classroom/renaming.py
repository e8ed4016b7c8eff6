"""Moving a provisional student's work, marks and records to the id that a roster gives them."""

import contextlib

from nbgrader.api import Student, SubmittedAssignment

from mclib.classroom.folder import Classroom


def rename_student(classroom: Classroom, old: str, new: str) -> list[str]:
    """Returns the sheets that stay under the old id, because both ids have work for them.

    Every step can be repeated, so a run that was killed is finished by the next.
    """
    clashes = [
        sheet
        for sheet in classroom.sheets()
        if classroom.submitted(old, sheet).is_dir() and classroom.submitted(new, sheet).is_dir()
    ]
    with classroom.gradebook() as gradebook:
        database = gradebook.db
        if database.get(Student, new) is None:
            database.add(Student(id=new))
            database.flush()
        rows = SubmittedAssignment.__table__
        theirs = {row.assignment_id for row in database.query(SubmittedAssignment).filter_by(student_id=new)}
        for row in database.query(SubmittedAssignment).filter_by(student_id=old).all():
            if row.assignment.name not in clashes and row.assignment_id not in theirs:
                database.execute(rows.update().where(rows.c.id == row.id).values(student_id=new))
        if not clashes and not database.query(SubmittedAssignment).filter_by(student_id=old).count():
            database.query(Student).filter_by(id=old).delete()
        database.commit()
    for sheet in classroom.sheets():
        if sheet not in clashes:
            classroom.sidecar.rename(sheet, old, new)
            _move_folders(classroom, sheet, old, new)
    return clashes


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
