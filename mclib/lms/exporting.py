"""`export`: grades and feedback, in the form that a platform takes back."""

import csv
import io
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from mclib._errors import CourseError
from mclib.grading.course import Course
from mclib.grading.export_plugin import as_text
from mclib.grading.feedback import refresh_feedback
from mclib.grading.results import Result, class_results
from mclib.lms import ledger
from mclib.lms.gradebooks import GradeColumn, fill, find_grade_column, why_locked
from mclib.lms.join import contradicts
from mclib.lms.ledger import Collected
from mclib.lms.names import as_file_name
from mclib.lms.people import People
from mclib.lms.register import Register
from mclib.lms.roster import Roster, load_roster
from mclib.lms.table import Row, read_number

_OWN_FILE = {
    "canvas": "Canvas's gradebook export (Grades, then Export)",
    "moodle": "this assignment's grading worksheet (Submissions, then Download grading worksheet)",
}
_ID_KIND = {"canvas": "canvas", "moodle": "participant"}


@dataclass(frozen=True)
class Exported:
    grades: Path
    feedback: Path | None
    written: int  # how many students have a score in the file
    left_out: tuple[tuple[Result, str], ...]  # with the reason
    notes: tuple[str, ...]


@dataclass(frozen=True)
class _Filled:
    data: bytes
    students: frozenset[str]  # who got a score
    remarks: dict[str, str]  # on those who did not
    notes: tuple[str, ...] = ()


def export(
    course: Course,
    sheet: str,
    to: str,
    out: Path,
    *,
    roster_file: Path | None = None,
    column: str | None = None,
    scale: bool = True,
    include_review: bool = False,
) -> Exported:
    """Write the grades and the feedback zip in `out`. `to` is canvas, moodle or csv."""
    course.require_sheet(sheet)
    grades, feedback = out / f"{sheet}-{to}-grades.csv", out / f"{sheet}-{to}-feedback.zip"
    if out.exists() and not out.is_dir():
        raise CourseError(f"{out} is a file. --out names a folder, for the grades and the feedback.")
    if roster_file and roster_file.resolve() == grades.resolve():
        raise CourseError(f"{roster_file} would be overwritten. Choose another folder for --out.")
    with course.lock():
        results = graded_results(course, sheet)
        final = [r for r in results if r.status == "graded" or (r.status == "review" and include_review)]
        records = ledger.load_collected(course, sheet)
        addressed = final
        if to == "csv":
            filled = _Filled(_table(results, final), frozenset(result.id for result in final), {})
        else:
            roster = _own_file(course, sheet, to, roster_file)
            others = [other for other in course.sheets() if other != sheet]
            chosen = column or _remembered_column(course, sheet, roster)
            target = find_grade_column(roster, sheet, others, chosen)
            rows = _rows(course, sheet, roster, records)
            filled = _fill(roster, target, rows, results, final, scale)
            anonymous = [id for id, record in records.items() if record.kind == "anonymous"]
            in_course = {*rows.values(), *anonymous}
            addressed = [result for result in final if result.id in in_course]
            ledger.remember_roster(course, sheet, roster)
            if column:
                course.state.put(f"column/{sheet}", target.title)
        pages, unaddressed = _feedback_pages(addressed, records, to)
        out.mkdir(parents=True, exist_ok=True)
        grades.write_bytes(filled.data)
        _write_zip(feedback, pages)
    left_out = [(r, _reason(r, filled.remarks.get(r.id))) for r in results if r.id not in filled.students]
    notes = [*filled.notes, *_warnings([r for r in final if r.id in filled.students], records)]
    if to == "canvas" and any(record.kind == "anonymous" for record in records.values()):
        notes.append(
            "Canvas imports no grades while an assignment is anonymous. Enter them in SpeedGrader, or "
            "collect a new download once the names are shown, and export again."
        )
    if unaddressed:
        notes.append(
            f"{to.capitalize()} takes feedback only for a file that it delivered, so the zip has none for "
            f"{', '.join(unaddressed)}. Their pages are in the class's feedback folder."
        )
    return Exported(grades, feedback if pages else None, len(filled.students), tuple(left_out), tuple(notes))


def graded_results(course: Course, sheet: str) -> list[Result]:
    """The class's results, with feedback pages that show the present marks."""
    results = class_results(course, sheet)
    if not any(result.status != "missing" for result in results):
        raise CourseError(f"Nothing has been collected for {sheet}. Run `mclib collect {sheet} DOWNLOAD`.")
    if any(r.stale for r in results) and all(r.score is None for r in results):
        why = next(result.notes[0] for result in results if result.stale)
        raise CourseError(f"No submission for {sheet} has a current score. {why}")
    refresh_feedback(course, sheet)
    return results


def _own_file(course: Course, sheet: str, to: str, path: Path | None) -> Roster:
    roster = load_roster(path) if path else ledger.remembered_roster(course, sheet)
    if roster is None or roster.kind != to:
        have = f"{roster.file_name} is not one" if roster else "none was given to `collect`"
        raise CourseError(
            f"--to {to} fills in {_OWN_FILE[to]}, and {have}. Pass it with --roster, or use --to csv."
        )
    return roster


def _remembered_column(course: Course, sheet: str, roster: Roster) -> str | None:
    title = course.state.get(f"column/{sheet}")
    return title if title in roster.columns.header.texts else None


def _rows(course: Course, sheet: str, roster: Roster, records: Mapping[str, Collected]) -> dict[Row, str]:
    """Whose each row is. The id that came with the files is believed before anything else."""
    kind = _ID_KIND[roster.kind]
    delivered = {record.who: student for student, record in records.items() if record.kind == kind}
    register, people = Register(course, sheet), People(roster.people)
    unconfirmed = {id: known.name for id, known in register.students.items() if known.provisional}
    enrolled = register.enrol(roster.people)
    rows = {}
    for row, person in roster.rows.items():
        number = person.ids[kind]
        student = delivered.get(number, enrolled[person].ids["student"])
        if student in records and records[student].kind == kind and records[student].who != number:
            clash = f"{student} is number {number} here, but {records[student].who} in the download"
        elif kind == "participant" and contradicts(unconfirmed.get(student, ""), person, people):
            clash = f"number {number} is {person.name} here, but {unconfirmed[student]} in the download"
        else:
            rows[row] = student
            continue
        raise CourseError(f"{roster.file_name}, line {row.line}: {clash}. Pass {_OWN_FILE[roster.kind]}.")
    return rows


def _fill(
    roster: Roster,
    column: GradeColumn,
    rows: Mapping[Row, str],
    results: Sequence[Result],
    final: Sequence[Result],
    scale: bool,
) -> _Filled:
    out_of = results[0].max_score
    factor = column.maximum / out_of if scale and column.maximum and out_of else 1.0
    scores = {result.id: (result.score or 0.0) * factor for result in final}
    remarks = {result.id: f"Not in {roster.file_name}." for result in results}
    points, replaced = {}, []
    for row, student in rows.items():
        entry = row.text(column.index)
        locked = why_locked(roster, column, row)
        if student in scores and not locked:
            points[row] = scores[student]
            if entry not in ("", "-") and read_number(entry) != read_number(column.show(points[row])):
                replaced.append(f"{student} ({entry} becomes {column.show(points[row])})")
        else:
            remarks[student] = locked or (f"The file's {entry} was left as it is." if entry else "")
    notes = [f"Filled in the column {column.title!r} of {roster.file_name}."]
    if column.maximum and abs(column.maximum - out_of) > 1e-9:
        done = f"scaled by {factor:.4g}; --no-scale keeps the points" if scale else "not scaled"
        notes.append(
            f"The sheet is out of {out_of:g} and the column out of {column.maximum:g}: scores were {done}."
        )
    if replaced:
        notes.append(f"Replaced grades that were in the file: {', '.join(replaced)}.")
    if roster.kind == "canvas":
        notes.append(
            "Canvas imports every column. If grades have changed since, pass a new export as --roster."
        )
    if roster.columns.header.line > 1:
        notes.append("The file has lines above its header. Remove them before you upload it.")
    return _Filled(
        fill(roster, column, points), frozenset(rows[row] for row in points), remarks, tuple(notes)
    )


def _reason(result: Result, remark: str | None) -> str:
    if result.status == "review":
        why = [f"Has {result.score:g} points so far.", *(concern.text for concern in result.concerns)]
    elif result.status == "graded":
        why = [f"Scored {result.score:g}."]
    else:
        why = list(result.notes)
    return " ".join(filter(None, [*why, remark]))


def _warnings(written: Sequence[Result], records: Mapping[str, Collected]) -> list[str]:
    notes = []
    if unsettled := [result.id for result in written if result.status == "review"]:
        notes.append(f"Written although they still need review: {', '.join(unsettled)}.")
    untimed = [r.id for r in written if r.id in records and records[r.id].marked_late and not r.timestamp]
    if untimed:
        notes.append(f"Late in Canvas, with no time and so no penalty from mclib: {', '.join(untimed)}.")
    for start in (ledger.DRAFT, ledger.PASSED_OVER):
        if ids := [r.id for r in written if any(note.startswith(start) for note in r.notes)]:
            notes.append(f"{start}, yet a grade was written, for: {', '.join(ids)}.")
    return notes


def _table(results: Sequence[Result], final: Sequence[Result]) -> bytes:
    """`points` is what the tasks add up to; `score` is the grade, after the late penalty."""
    tasks = results[0].tasks
    several = len({task.notebook for task in tasks}) > 1
    header = ["id", "name", "status", "score", "max_score", "points", "late_penalty", "submitted_utc"]
    for task in tasks:
        header.append(
            f"{task.notebook}/{task.name}" if several or task.name in (*header, "notes") else task.name
        )
    scores = {result.id: result.score for result in final}
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow([*map(as_text, header), "notes"])
    for result in results:
        penalty = None if result.score is None else result.penalty
        numbers = (scores.get(result.id), result.max_score, result.raw_score, penalty)
        time = result.timestamp.isoformat(" ", "seconds") if result.timestamp else ""
        by_task = [_number(task.score) for task in result.tasks]
        who, notes = (as_text(result.id), as_text(result.name)), as_text(" ".join(result.notes))
        writer.writerow([*who, result.status, *map(_number, numbers), time, *by_task, notes])
    return file.getvalue().encode("utf-8-sig", "replace")  # without the mark, Excel garbles accents


def _number(points: float | None) -> str:
    return "" if points is None else f"{points:.10g}"


def _feedback_pages(
    results: Sequence[Result], records: Mapping[str, Collected], to: str
) -> tuple[dict[str, Path], list[str]]:
    """The pages by their names in the zip, and the students for whom the platform has no address."""
    kinds = {"canvas": ("canvas", "anonymous"), "moodle": ("participant",)}
    pages: dict[str, Path] = {}
    unaddressed = []
    for result in results:
        record = records.get(result.id)
        if to == "csv":
            start = f"{as_file_name(result.id)}/"
        elif record and record.kind in kinds[to] and record.reply:
            start = record.reply
        else:
            unaddressed.append(result.id)
            continue
        pages |= {start + page.name: page for page in result.feedback}
    return pages, unaddressed


def _write_zip(path: Path, pages: Mapping[str, Path]) -> None:
    path.unlink(missing_ok=True)  # an earlier export's must not be uploaded with these grades
    if pages:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for name, page in pages.items():
                archive.write(page, name)
