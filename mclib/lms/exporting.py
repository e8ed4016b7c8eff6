"""`export`: grades and feedback, in the form that a platform takes back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mclib._errors import CourseError
from mclib.classroom.folder import Classroom
from mclib.classroom.hand_ins import WORDING
from mclib.classroom.people import IdKind, Person
from mclib.classroom.records import HandIn, Remark
from mclib.classroom.results import Result, Status
from mclib.files.writing import replacing, write_zip
from mclib.lms.platforms import PLATFORMS
from mclib.lms.roster import EXCUSED, entries, roster_of
from mclib.lms.table import read_number, written
from mclib.reporting.publishing import publish, require_scores


@dataclass(frozen=True)
class Exported:
    grades: Path
    feedback: Path | None
    written: int  # how many students have a score in the file
    left_out: tuple[tuple[Result, str], ...]  # with the reason
    notes: tuple[str, ...]


def export(
    classroom: Classroom,
    sheet: str,
    to: str,
    out: Path,
    roster_file: Path | None = None,
    column: str | None = None,
    scale: bool = True,
    include_review: bool = False,
) -> Exported:
    """Write the grades and the feedback zip in `out`. `to` is a platform's name in lower case, or csv."""
    classroom.require_sheet(sheet)
    commas, tabs = out / f"{sheet}-{to}-grades.csv", out / f"{sheet}-{to}-grades.xls"
    feedback = out / f"{sheet}-{to}-feedback.zip"
    if out.exists() and not out.is_dir():
        raise CourseError(f"{out} is a file. --out names a folder, for the grades and the feedback.")
    earlier = filter(Path.exists, (commas, tabs))  # compared as files, since letter case may not count
    if roster_file and roster_file.exists() and any(map(roster_file.samefile, earlier)):
        raise CourseError(f"{roster_file} would be overwritten. Choose another folder for --out.")
    with classroom.lock():
        # Before the results, since a newer table may state an extension.
        upload = None if to == "csv" else _Upload(classroom, sheet, to, roster_file, column)
        results = publish(classroom, sheet)
        require_scores(sheet, results)
        held = {id: "Excused." for id, cell in entries(classroom, sheet).items() if cell == EXCUSED}
        settled = (Status.GRADED, Status.REVIEW) if include_review else (Status.GRADED,)
        final = [result for result in results if result.status in settled]
        scores = {result.id: result.score or 0.0 for result in final if result.id not in held}
        addressed = final + [r for r in results if r.status is Status.FAILED and r.is_settled]
        if upload:
            table, refused, notes = upload.fill(scores, results[0].max_score, scale)
            held |= refused
            pages = upload.pages(addressed, classroom.sidecar.hand_ins.by_student(sheet), notes)
        else:
            table, notes = _table(results, scores, set(held)), []
            pages = {f"{r.id}/{page.name}": page for r in addressed for page in r.feedback}
        has_tabs = upload and to == "blackboard" and upload.roster.columns.table.delimiter == "\t"
        grades, outdated = (tabs, commas) if has_tabs else (commas, tabs)
        # Both files are replaced, or neither: an earlier export's feedback must not go out with these grades.
        with replacing(grades) as draft:
            draft.write_bytes(table)
            if pages:
                write_zip(feedback, pages, level=1)
            else:
                feedback.unlink(missing_ok=True)
        outdated.unlink(missing_ok=True)

    given = scores.keys() - held.keys()
    left_out = [(r, _reason(r, held.get(r.id))) for r in results if r.id not in given]
    notes += _warnings([result for result in results if result.id in given])
    return Exported(grades, feedback if pages else None, len(given), tuple(left_out), tuple(notes))


class _Upload:
    """A platform's own table, with the column to fill in and whose each row is."""

    def __init__(self, classroom: Classroom, sheet: str, to: str, path: Path | None, title: str | None):
        """Read the table in `path`, or else the one that is remembered. If it fits, remember it."""
        (platform,) = (each for each in PLATFORMS if each.name.lower() == to)
        roster = roster_of(classroom, sheet, path)
        if roster is None or roster.platform is not platform:
            have = f"{roster.file.name} is not one" if roster else "none was given to `collect`"
            advice = "Pass it with --roster, or use --to csv."
            raise CourseError(f"--to {to} fills in {platform.own_table}, and {have}. {advice}")
        column, rows = roster.grade_column(classroom, sheet, title), roster.students_by_row(classroom, sheet)
        groups = classroom.sidecar.groups.by_student(sheet)
        names = set(groups.values())
        for row, student in rows.items() if path else ():
            if (listed := roster.rows[row].group) in names and listed != groups.get(student):
                raise CourseError(
                    f"{roster.file.name}, line {row.line}: {student} is now in {listed}. Collect again "
                    "with this file, so that the right work counts for them."
                )
        roster.remember(classroom, sheet, rows)
        if title:
            classroom.sidecar.amend_sheet(sheet, column=column.title)
        self.platform, self.roster, self.column, self.rows = platform, roster, column, rows

    def fill(
        self, scores: Mapping[str, float], out_of: float, scale: bool
    ) -> tuple[bytes, dict[str, str], list[str]]:
        """The upload, why it lacks some scores, and notes. It has no blank: that would clear a grade."""
        platform, columns, column = self.platform, self.roster.columns, self.column
        factor = column.maximum / out_of if scale and column.maximum and out_of else 1.0
        top = [columns.header, *(row for row in columns.body if row.text(0) == "Points Possible")]
        values = {row: row.text(column.index) for row in top}
        refused = dict.fromkeys(scores.keys() - self.rows.values(), f"Not in {columns.file_name}.")
        above, replaced = [], []
        for row, id in ((row, id) for row, id in self.rows.items() if id in scores):
            points, entry = factor * scores[id], row.text(column.index)
            if reason := platform.refusal(columns, column, row, points):
                refused[id] = reason
                continue
            values[row] = column.show(points)
            if column.maximum and round(points, 2) > column.maximum:
                above.append(id)
            if read_number(entry) not in (None, read_number(values[row])):
                replaced.append(f"{id} ({entry} becomes {values[row]})")

        notes = [f"Filled in the column {column.title!r} of {columns.file_name}."]
        if not column.maximum:
            notes.append(f"The file states no maximum, so the scores are out of {out_of:g}.")
        elif abs(column.maximum - out_of) > 1e-9:
            done = f"scaled by {factor:.4g}; --no-scale keeps the points" if scale else "not scaled"
            both = f"The sheet is out of {out_of:g} and the column out of {column.maximum:g}"
            notes.append(f"{both}: scores were {done}.")
        if above:
            notes.append(f"Above the column's maximum: {', '.join(above)}. {platform.above_maximum}".strip())
        if replaced:
            notes.append(f"Replaced grades that were in the file: {', '.join(replaced)}.")
        notes += filter(None, [platform.upload_note])
        return columns.table.excerpt(platform.upload_columns(columns), column.index, values), refused, notes

    def pages(self, results: list[Result], hand_ins: dict[str, HandIn], notes: list[str]) -> dict[str, Path]:
        """The feedback by its names in the zip. Adds `notes` on whom it may not reach."""
        anonymous = {id: Person("", {}) for id, each in hand_ins.items() if each.kind is IdKind.ANONYMOUS}
        people = anonymous | {id: self.roster.rows[row] for row, id in self.rows.items()}
        pages, without = {}, set()
        for result in (result for result in results if result.id in people):
            person = replace(people[result.id], ids=people[result.id].ids | {IdKind.STUDENT: result.id})
            hand_in = hand_ins.get(result.id) or hand_ins.get(result.work)
            for page in result.feedback:
                if (name := self.platform.feedback_name(person, hand_in, page.name)) and name not in pages:
                    pages[name] = page
                else:
                    without.add(result.id)
        if without:
            notes.append(
                f"{self.platform.name} takes one page for each file that it delivered, and shares it in a "
                f"group assignment. Else send these their pages from feedback/: {', '.join(sorted(without))}."
            )
        if anonymous:
            notes.append(
                "Canvas imports no grades while an assignment is anonymous. Enter them in SpeedGrader, or "
                "collect a new download once the names are shown, and export again."
            )
        return pages


def _reason(result: Result, remark: str | None) -> str:
    if result.status is Status.REVIEW:
        why = [f"Has {result.score:g} points so far.", *(concern.text for concern in result.concerns)]
    elif result.status is Status.GRADED:
        why = [f"Scored {result.score:g}."]
    else:
        why = list(result.notes)
    return " ".join(filter(None, [*why, remark]))


def _warnings(given: Sequence[Result]) -> list[str]:
    notes = []
    if unsettled := [result.id for result in given if result.status is Status.REVIEW]:
        notes.append(f"Written although they still need review: {', '.join(unsettled)}.")
    for remark in (Remark.DRAFT, Remark.PASSED_OVER):
        if ids := [result.id for result in given if remark in result.remarks]:
            notes.append(f"{WORDING[remark]} A grade was written all the same, for: {', '.join(ids)}.")
    return notes


def _table(results: Sequence[Result], scores: Mapping[str, float], excused: set[str]) -> bytes:
    """`points` is what the tasks add up to; `score` is the grade, after the late penalty."""
    tasks = results[0].tasks
    several = len({task.notebook for task in tasks}) > 1
    header = ["id", "name", "status", "score", "max_score", "points", "late_penalty", "submitted_utc"]
    for task in tasks:
        header.append(task.key if several or task.name in (*header, "notes") else task.name)
    rows: list[Sequence[object]] = [[*header, "notes"]]
    for result in results:
        penalty = None if result.score is None else result.penalty
        numbers = (scores.get(result.id), result.max_score, result.raw_score, penalty)
        time = result.timestamp.isoformat(" ", "seconds") if result.timestamp else ""
        by_task = [task.score for task in result.tasks]
        status = "excused" if result.id in excused else result.status
        rows.append([result.id, result.name, status, *numbers, time, *by_task, " ".join(result.notes)])
    return written(rows)
