"""Bring the gradebook's description of a sheet into line with its source.

`nbgrader generate_assignment` refuses to add or remove a cell once there are submissions. This does
both, in one transaction, and never at the cost of something that a person entered.
"""

import json
from typing import Any

from nbgrader import api
from sqlalchemy import func, or_, select

from mclib._errors import CourseError
from mclib.grading.sheet import Sheet, SheetCell


def register(gradebook: api.Gradebook, sheet: Sheet) -> list[str]:
    """Returns what changed, if the sheet had submissions already."""
    db = gradebook.db
    row = db.scalar(select(api.Assignment).filter_by(name=sheet.name))
    if row is None:
        row = api.Assignment(sheet.name, course_id=gradebook.course_id)
        db.add(row)
        db.flush()
    changes = []
    known = {notebook.name: notebook for notebook in row.notebooks}
    for source in sheet.notebooks:
        notebook = known.pop(source.name, None) or api.Notebook(name=source.name, assignment_id=row.id)
        notebook.kernelspec = notebook.kernelspec or json.dumps(source.metadata.get("kernelspec", {}))
        db.add(notebook)
        changes += _register_cells(db, notebook, source.by_id)
    for notebook in known.values():
        changes += _register_cells(db, notebook, {})
        for gone in (*notebook.submissions, notebook):
            db.delete(gone)
    db.commit()
    return changes if row.num_submissions else []


def _register_cells(db: Any, notebook: api.Notebook, cells: dict[str, SheetCell]) -> list[str]:
    rows = [*notebook.source_cells, *notebook.grade_cells, *notebook.solution_cells, *notebook.task_cells]
    existing = {(type(row), row.name): row for row in rows}
    changes = {}
    for cell in cells.values():
        for kind, values in _rows_for(cell).items():
            row = existing.pop((kind, cell.id), None)
            if row is None:
                db.add(kind(name=cell.id, notebook=notebook, **values))
                changes[cell.id] = "was added"
            elif cell.role == "answer" and getattr(row, "source", False) == cell.earlier != cell.source:
                continue  # the stub that students were given is how nbgrader knows a blank answer
            elif any(getattr(row, name) != value for name, value in values.items()):
                for name, value in values.items():
                    setattr(row, name, value)
                changes.setdefault(cell.id, "was changed")
    for (kind, name), row in existing.items():
        if kind is not api.SourceCell:
            _forget_marks(db, row, f"`{name}` of {notebook.name}")
        db.delete(row)
        changes[name] = "was changed" if name in cells else "was removed"
    db.flush()
    return [f"`{name}` of {notebook.name} {what}." for name, what in changes.items()]


def _rows_for(cell: SheetCell) -> dict[type, dict[str, Any]]:
    settings = cell.metadata["nbgrader"]
    locked = cell.role == "test" or (cell.role != "answer" and bool(settings.get("locked")))
    values = {"source": cell.source, "checksum": settings.get("checksum"), "locked": locked}
    rows: dict[type, dict[str, Any]] = {api.SourceCell: values | {"cell_type": cell.type}}
    if cell.role == "answer":
        rows[api.SolutionCell] = {}
    if cell.points is not None:
        kind = api.TaskCell if cell.role == "task" else api.GradeCell
        rows[kind] = {"max_score": cell.points, "cell_type": cell.type}
    return rows


def _forget_marks(db: Any, cell: Any, name: str) -> None:
    by_hand = {
        api.Grade: or_(api.Grade.manual_score.is_not(None), api.Grade.extra_credit.is_not(None)),
        api.Comment: api.Comment.manual_comment != "",
    }
    for table, entered in by_hand.items():
        if count := db.scalar(select(func.count(table.id)).where(table.cell_id == cell.id, entered)):
            db.rollback()
            raise CourseError(
                f"The cell {name} is no longer in the source, but {count} of its marks or comments were "
                "entered by hand. Nothing was changed. Put the cell back, or clear them in formgrader."
            )
        db.execute(table.__table__.delete().where(table.cell_id == cell.id))
