"""`export`: grades and feedback, in the form that a platform takes back."""

import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mclib._errors import CourseError
from mclib.classroom.folder import Classroom
from mclib.classroom.hand_ins import WORDING
from mclib.classroom.people import NUMBERS, IdKind, People, Person, loose
from mclib.classroom.records import HandIn, Remark
from mclib.classroom.results import Result, Status
from mclib.classroom.students import Register
from mclib.files.writing import replacing
from mclib.lms.delivery import SheetNames
from mclib.lms.join import contradicts
from mclib.lms.platforms import PLAIN, PLATFORMS
from mclib.lms.platforms.platform import GradeColumn, GradePlatform, Platform
from mclib.lms.roster import Roster, load_roster, remember_roster, remembered_roster
from mclib.lms.table import TableRow, read_number, written
from mclib.reporting.publishing import publish, require_scores

_TARGETS = {each.name.lower(): each for each in PLATFORMS if isinstance(each, GradePlatform)}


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
    classroom: Classroom,
    sheet: str,
    to: str,
    out: Path,
    *,
    roster_file: Path | None = None,
    column: str | None = None,
    scale: bool = True,
    include_review: bool = False,
) -> Exported:
    """Write the grades and the feedback zip in `out`. `to` is a platform's name in lower case, or csv."""
    classroom.require_sheet(sheet)
    grades, feedback = out / f"{sheet}-{to}-grades.csv", out / f"{sheet}-{to}-feedback.zip"
    if out.exists() and not out.is_dir():
        raise CourseError(f"{out} is a file. --out names a folder, for the grades and the feedback.")
    if roster_file and roster_file.resolve() == grades.resolve():
        raise CourseError(f"{roster_file} would be overwritten. Choose another folder for --out.")
    platform = None if to == "csv" else _TARGETS[to]
    with classroom.lock():
        hand_ins = classroom.sidecar.hand_ins.by_student(sheet)
        upload = platform and _Upload.read(classroom, sheet, platform, roster_file, column)
        if upload:  # before the results, since a newer table may state an extension
            remember_roster(classroom, sheet, upload.roster, upload.rows)
            if column:
                chosen = replace(classroom.sidecar.sheet(sheet), column=upload.column.title)
                classroom.sidecar.sheets.put(chosen, sheet)
        results = publish(classroom, sheet)
        require_scores(sheet, results)
        settled = (Status.GRADED, Status.REVIEW) if include_review else (Status.GRADED,)
        final = [result for result in results if result.status in settled]
        # A failure of our own is tried again, so only the student's is worth a page.
        addressed = final + [r for r in results if r.status is Status.FAILED and not r.grading.try_again]
        people = {result.id: Person(result.name, {IdKind.STUDENT: result.id}) for result in results}
        if upload:
            for row, id in upload.rows.items():
                people[id] = replace(
                    upload.roster.rows[row], ids=upload.roster.rows[row].ids | {IdKind.STUDENT: id}
                )
            filled = upload.fill(results, final, scale)
            anonymous = [id for id, hand_in in hand_ins.items() if hand_in.kind is IdKind.ANONYMOUS]
            in_course = {*upload.rows.values(), *anonymous}
            addressed = [result for result in addressed if result.id in in_course]
        else:
            filled = _Filled(_table(results, final), frozenset(result.id for result in final), {})
        pages, unaddressed = _feedback_pages(addressed, people, hand_ins, platform or PLAIN)
        _write(grades, filled.data, feedback, pages)

    left_out = [(r, _reason(r, filled.remarks.get(r.id))) for r in results if r.id not in filled.students]
    notes = [*filled.notes, *(platform.upload_notes(hand_ins.values()) if platform else ())]
    notes += _warnings([result for result in final if result.id in filled.students], hand_ins)
    if platform and pages and len(pages) < sum(len(r.feedback) for r in addressed if r.id not in unaddressed):
        notes.append(
            f"The zip has one page for each group. {platform.name} passes it on to all members only in a "
            "group assignment; otherwise their pages are in the class's feedback folder."
        )
    if platform and unaddressed:
        notes.append(
            f"{platform.name} takes feedback only for a file that it delivered, so the zip has none for "
            f"{', '.join(unaddressed)}. Their pages are in the class's feedback folder."
        )
    return Exported(grades, feedback if pages else None, len(filled.students), tuple(left_out), tuple(notes))


def excused_students(classroom: Classroom, sheet: str) -> dict[str, bool]:
    """Whom the platform's table excuses from the sheet: surely, or perhaps if its column is unclear."""
    roster = remembered_roster(classroom, sheet)
    if roster is None or not isinstance(platform := roster.platform, GradePlatform):
        return {}
    if not (some := {row for row in roster.rows if any(map(platform.is_excused, row.texts))}):
        return {}
    rows = _rows(classroom, sheet, roster)
    try:
        index = _column(classroom, sheet, platform, roster, None).index
    except CourseError:
        return {rows[row]: False for row in some}
    return {rows[row]: True for row in some if platform.is_excused(row.text(index))}


def _column(
    classroom: Classroom, sheet: str, platform: GradePlatform, roster: Roster, title: str | None
) -> GradeColumn:
    remembered = classroom.sidecar.sheet(sheet).column
    wanted = title or (remembered if remembered in roster.columns.header.texts else None)
    return platform.grade_column(roster.columns, roster.rows, SheetNames.of(classroom, sheet), wanted)


@dataclass(frozen=True)
class _Upload:
    """A platform's own table, with the column to fill in and whose each row is."""

    platform: GradePlatform
    roster: Roster
    column: GradeColumn
    rows: dict[TableRow, str]

    @classmethod
    def read(
        cls, classroom: Classroom, sheet: str, platform: GradePlatform, path: Path | None, title: str | None
    ) -> "_Upload":
        """Read the table in `path`, or else the one that is remembered, and check that it fits."""
        roster = load_roster(path) if path else remembered_roster(classroom, sheet)
        if roster is None or roster.platform is not platform:
            have = f"{roster.file_name} is not one" if roster else "none was given to `collect`"
            raise CourseError(
                f"--to {platform.name.lower()} fills in {platform.own_table}, and {have}. Pass it with "
                "--roster, or use --to csv."
            )
        column = _column(classroom, sheet, platform, roster, title)
        rows = _rows(classroom, sheet, roster)
        groups = classroom.sidecar.groups.by_student(sheet)
        names = set(groups.values())
        for row, student in rows.items() if path else ():
            if (listed := roster.rows[row].group) in names and listed != groups.get(student):
                raise CourseError(
                    f"{roster.file_name}, line {row.line}: {student} is now in {listed}. Collect again "
                    "with this file, so that the right work counts for them."
                )
        return cls(platform, roster, column, rows)

    def fill(self, results: Sequence[Result], final: Sequence[Result], scale: bool) -> _Filled:
        roster, column, out_of = self.roster, self.column, results[0].max_score
        factor = column.maximum / out_of if scale and column.maximum and out_of else 1.0
        scores = {result.id: (result.score or 0.0) * factor for result in final}
        remarks = {result.id: f"Not in {roster.file_name}." for result in results}
        given, changed, replaced = set(), {}, []
        for row, student in self.rows.items():
            entry = row.text(column.index)
            refusal = self.platform.refusal(roster.columns, column, row, scores.get(student, 0.0))
            if student not in scores or refusal:
                remarks[student] = refusal or (f"The file's {entry} was left as it is." if entry else "")
                continue
            given.add(student)
            if read_number(entry) != read_number(shown := column.show(scores[student])):
                changed[row] = shown
                replaced += [f"{student} ({entry} becomes {shown})"] if entry not in ("", "-") else []

        notes = [f"Filled in the column {column.title!r} of {roster.file_name}."]
        if not column.maximum:
            notes.append(
                f"The file states no maximum, so scores were not scaled. They are out of {out_of:g}."
            )
        elif abs(column.maximum - out_of) > 1e-9:
            done = f"scaled by {factor:.4g}; --no-scale keeps the points" if scale else "not scaled"
            notes.append(
                f"The sheet is out of {out_of:g} and the column out of {column.maximum:g}: "
                f"scores were {done}."
            )
        above = sorted(id for id in given if column.maximum and round(scores[id], 2) > column.maximum)
        if above:
            notes.append(
                f"Above the column's maximum: {', '.join(above)}. {self.platform.above_maximum}".strip()
            )
        if replaced:
            notes.append(f"Replaced grades that were in the file: {', '.join(replaced)}.")
        if roster.columns.header.line > 1:
            notes.append("The file has lines above its header. Remove them before you upload it.")
        return _Filled(
            roster.columns.table.filled(column.index, changed), frozenset(given), remarks, tuple(notes)
        )


def _rows(classroom: Classroom, sheet: str, roster: Roster) -> dict[TableRow, str]:
    """Whose each row is. The id that came with the files is believed before anything else."""
    kind, records = roster.platform.id_kind, classroom.sidecar.hand_ins.by_student(sheet)
    delivered = {loose(record.who): student for student, record in records.items() if record.kind == kind}
    register, people = Register(classroom, sheet), People(roster.people)
    unconfirmed = {id: known.name for id, known in register.students.items() if known.provisional}
    enrolled = register.enrol(roster.people)
    rows = {}
    for row, person in roster.rows.items():
        number = person.ids.get(kind, "")
        student = delivered.get(loose(number), enrolled[person].student)
        own = records.get(student)
        if own and own.kind == kind and kind in NUMBERS and own.who != number:
            clash = f"{student} is number {number} here, but {records[student].who} in the download"
        elif kind is IdKind.PARTICIPANT and contradicts(unconfirmed.get(student, ""), person, people):
            clash = f"number {number} is {person.name} here, but {unconfirmed[student]} in the download"
        else:
            rows[row] = student
            continue
        raise CourseError(
            f"{roster.file_name}, line {row.line}: {clash}. Pass {roster.platform.telling_table}."
        )
    return rows


def _reason(result: Result, remark: str | None) -> str:
    if result.status is Status.REVIEW:
        why = [f"Has {result.score:g} points so far.", *(concern.text for concern in result.concerns)]
    elif result.status is Status.GRADED:
        why = [f"Scored {result.score:g}."]
    else:
        why = list(result.notes)
    return " ".join(filter(None, [*why, remark]))


def _warnings(given: Sequence[Result], records: Mapping[str, HandIn]) -> list[str]:
    notes = []
    if unsettled := [result.id for result in given if result.status is Status.REVIEW]:
        notes.append(f"Written although they still need review: {', '.join(unsettled)}.")
    untimed = [r.id for r in given if r.work in records and records[r.work].marked_late and not r.timestamp]
    if untimed:
        notes.append(f"Late in Canvas, with no time and so no penalty from mclib: {', '.join(untimed)}.")
    for remark in (Remark.DRAFT, Remark.PASSED_OVER):
        if ids := [result.id for result in given if remark in result.remarks]:
            notes.append(f"{WORDING[remark]} A grade was written all the same, for: {', '.join(ids)}.")
    return notes


def _table(results: Sequence[Result], final: Sequence[Result]) -> bytes:
    """`points` is what the tasks add up to; `score` is the grade, after the late penalty."""
    tasks = results[0].tasks
    several = len({task.notebook for task in tasks}) > 1
    header = ["id", "name", "status", "score", "max_score", "points", "late_penalty", "submitted_utc"]
    for task in tasks:
        header.append(task.key if several or task.name in (*header, "notes") else task.name)
    scores = {result.id: result.score for result in final}
    rows: list[Sequence[object]] = [[*header, "notes"]]
    for result in results:
        penalty = None if result.score is None else result.penalty
        numbers = (scores.get(result.id), result.max_score, result.raw_score, penalty)
        time = result.timestamp.isoformat(" ", "seconds") if result.timestamp else ""
        by_task = [task.score for task in result.tasks]
        rows.append([result.id, result.name, result.status, *numbers, time, *by_task, " ".join(result.notes)])
    return written(rows)


def _feedback_pages(
    results: Sequence[Result],
    people: Mapping[str, Person],
    hand_ins: Mapping[str, HandIn],
    platform: Platform,
) -> tuple[dict[str, Path], list[str]]:
    """The pages by their names in the zip, and the students for whom the platform has no address."""
    pages, unaddressed = {}, {}
    for result in results:
        for page in result.feedback:
            hand_in = hand_ins.get(result.id) or hand_ins.get(result.work)
            if name := platform.feedback_name(people[result.id], hand_in, page.name):
                pages[name] = page
            else:
                unaddressed[result.id] = page
    return pages, list(unaddressed)


def _write(grades: Path, table: bytes, feedback: Path, pages: Mapping[str, Path]) -> None:
    """Both files are replaced, or neither: an earlier export's feedback must not go out with these grades."""
    with replacing(grades) as draft:
        draft.write_bytes(table)
        if not pages:
            feedback.unlink(missing_ok=True)
            return
        with (
            replacing(feedback) as zipped,
            zipfile.ZipFile(
                zipped, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
            ) as archive,
        ):
            for name, page in pages.items():
                archive.write(page, name)
