"""Moving a provisional student's work, marks and records to the id that a roster gives them."""

import contextlib
from dataclasses import replace

from nbgrader.api import Student, SubmittedAssignment

from mclib.grading import late
from mclib.grading.course import Course
from mclib.lms.ledger import attempts_folder


def rename_student(course: Course, old: str, new: str) -> list[str]:
    """Returns the sheets that stay under the old id, because both ids have work for them.

    Every step can be repeated, so a run that was killed is finished by the next.
    """
    clashes = [
        sheet
        for sheet in course.sheets()
        if course.submitted(old, sheet).is_dir() and course.submitted(new, sheet).is_dir()
    ]
    with course.gradebook() as gradebook:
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
    for sheet in course.sheets():
        if sheet not in clashes:
            _move_records(course, sheet, old, new)
            _move_folders(course, sheet, old, new)
    return clashes


def _move_records(course: Course, sheet: str, old: str, new: str) -> None:
    state = course.state
    for topic in ("graded", "settled", "collected", "notes"):
        if (value := state.get(f"{topic}/{sheet}/{old}")) is not None:
            state.put(f"{topic}/{sheet}/{new}", value)
            state.delete(f"{topic}/{sheet}/{old}")
    if old in (expected := state.get(f"class/{sheet}", [])):
        state.put(f"class/{sheet}", sorted({*expected, new} - {old}))
    policy = late.load_policy(course, sheet)
    if old in policy.extensions:
        extensions = {new if id == old else id: due for id, due in policy.extensions.items()}
        late.save_policy(course, sheet, replace(policy, extensions=extensions))


def _move_folders(course: Course, sheet: str, old: str, new: str) -> None:
    steps = ("autograded", "feedback", "submitted")
    pairs = [(attempts_folder(course, old, sheet), attempts_folder(course, new, sheet))]
    pairs += [(course.folder(step, old, sheet), course.folder(step, new, sheet)) for step in steps]
    for source, target in pairs:
        if source.is_dir() and not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            source.rename(target)
            with contextlib.suppress(OSError):  # it may hold other sheets still
                source.parent.rmdir()
