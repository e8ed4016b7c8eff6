"""One-way steps that bring a stored class to today's form. If one is killed, the next run finishes it."""

import json
import re
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from mclib.classroom import concerns, inputs, records
from mclib.classroom.folder import STUDENT_WHEEL, Classroom
from mclib.classroom.gradebook import SheetBook
from mclib.classroom.records import Concern, Doubt, Grading, Remark, TaskOutline
from mclib.files.archives import Unreadable
from mclib.files.labels import grade_id
from mclib.files.notebooks import read_json, read_notebook
from mclib.files.trees import digest, digest_files
from mclib.files.writing import write_whole

_FEEDBACK = b"""

# nbgrader's own feedback pages would show students the hidden tests, and their errors.
from mclib.authoring.release_steps import FEEDBACK_STEPS

c.GenerateFeedback.preprocessors = FEEDBACK_STEPS
"""
_RELEASE = b"""
# `nbgrader release_feedback` holds back the pages that are not settled.
c.ExchangeFactory.release_feedback = "mclib.reporting.exchange.ReleaseFeedback"
"""

_DOUBTS = {
    r"The proof `.*` is undecided": Doubt.UNDECIDED,
    r"The test `.*` evaluated|could not be judged": Doubt.TEST,
    r"(^|: )(Cell|Each of the cells) ": Doubt.ENVIRONMENT,
    "": Doubt.REPAIR,
}
_REMARKS = {
    "The worksheet calls this submission a draft": Remark.DRAFT,
    "A later attempt has no notebook": Remark.PASSED_OVER,
    "The files are newer than the worksheet": Remark.OUTDATED_TIME,
}

_BEFORE, _NOW = b"from mclib.tasks.sheets import", b"from sheet_tasks import"
_IN_THE_WHEEL = "mclib/tasks/sheets/"
_PROBLEM = re.compile(r"```text\n(.*?)```", re.DOTALL)
_MODEL = re.compile(r"### BEGIN SOLUTION\n(.*?)### END SOLUTION", re.DOTALL)
_MOVING = "moving"  # stands for the sheet's digest while its files change


def mend_settings(path: Path) -> None:
    """Mend the configuration from an earlier `mclib init`, before it is read. All else stays as it is."""
    text = path.read_bytes()
    mended = text.replace(b"mclib.grading.stubs", b"mclib.authoring.release_steps")
    if mended != text and not re.search(rb"(?:^|[\r\n])\s*c\.GenerateFeedback\.preprocessors", text):
        mended += _FEEDBACK
    if b"Settings of this class, read by both" in text and b"ExchangeFactory" not in text:
        mended += _RELEASE
    if mended != text:
        write_whole(path.resolve(), mended)


def convert_sidecar(classroom: Classroom) -> None:
    """Convert a sidecar of format 1, from release 1.0, in one transaction.

    Format 1 is a table `records` of JSON values under keys such as `graded/<sheet>/<student>`. It kept some
    kinds only as sentences, so this is the one place that reads them.
    """
    sidecar = classroom.sidecar
    if sidecar.version() != 1:
        return
    with classroom.lock():
        if sidecar.version() != 1:  # another command was quicker
            return
        with sidecar.transaction() as database:
            rows = database.execute("SELECT key, value FROM records")
            old = {key: json.loads(value) for key, value in rows}
            students = msgspec.convert(old.get("students", {}), dict[str, records.Enrolled])
            sidecar.zone.put(old.get("timezone"))
            sidecar.students.replace_all(students)
            for sheet in sorted({key.split("/")[1] for key in old if "/" in key}):
                with classroom.book(sheet) as book:
                    _sheet(classroom, book, old)
            database.execute("DROP TABLE records")


def _sheet(classroom: Classroom, book: SheetBook, old: dict[str, Any]) -> None:
    sidecar, sheet = classroom.sidecar, book.sheet

    def by_student(topic: str) -> dict[str, Any]:
        start = f"{topic}/{sheet}/"
        return {key.removeprefix(start): value for key, value in old.items() if key.startswith(start)}

    policy = old.get(f"late/{sheet}", {})
    fields = {"tasks": old.get(f"tasks/{sheet}", []), "policy": policy, "column": old.get(f"column/{sheet}")}
    record = msgspec.convert(fields | {"collected": f"class/{sheet}" in old}, records.SheetRecord)
    sidecar.sheets.put(record, sheet)
    sidecar.rosters.put(msgspec.convert(old.get(f"roster/{sheet}"), records.RosterFile | None), sheet)
    sidecar.expected.replace_all(dict.fromkeys(old.get(f"class/{sheet}", []), True), sheet)
    extensions = {id: datetime.fromisoformat(time) for id, time in policy.get("extensions", {}).items()}
    sidecar.extensions.replace_all(extensions, sheet)
    sidecar.hand_ins.replace_all({id: _hand_in(each) for id, each in by_student("collected").items()}, sheet)

    present = inputs.SheetInputs(classroom, sheet)
    unchanged = old.get(f"source/{sheet}") == _source_digest(classroom, sheet)
    graded, settled = by_student("graded"), by_student("settled")
    for student in graded.keys() | settled.keys():
        marks, data = book.read(student).marks, graded.get(student, {"answers": {}, "submission": ""})
        grading = concerns.stock_grading(present.of(student), marks)
        if student in graded:
            grading = _grading(data, grading, record.tasks, present.sheet if unchanged else "")
            folder = classroom.autograded(student, sheet)
            if grading.failed or inputs.is_our_output(folder):
                grading = replace(grading, notebooks=inputs.notebooks_digest(folder))
            if grading.failed and not marks:
                grading = replace(grading, scores=dict.fromkeys(book.points), points=book.points)
            sidecar.gradings.put(grading, sheet, student)
        # Format 1 did not tell an accepted mark above the points from a later slip, so those are asked again.
        unmarked = [each for each in concerns.unsettled(grading, marks) if each.doubt is Doubt.UNMARKED]
        accepted = {
            identity
            for concern in (*grading.concerns, *unmarked)
            if digest({key: data["answers"].get(key) for key in concern.cells} or data["submission"])
            in settled.get(student, ())
            for identity in concerns.identities(concern, grading, marks).values()
        }
        sidecar.reviews.put(records.Review(frozenset(accepted)) if accepted else None, sheet, student)


def _grading(data: dict[str, Any], rows: Grading, tasks: Sequence[TaskOutline], sheet: str) -> Grading:
    """Convert one record of format 1. That format stored no scores, so they come from `rows`."""
    answers = {key: data["submission"] for task in tasks for key in task.keys} | data["answers"]
    answers |= {task.key: answers[task.keys[0]] for task in tasks}
    earlier = {
        key: records.Basis(basis.mark, data["marked_for"].get(key), rows.scores[key], rows.points[key])
        for key, basis in rows.marked_for.items()
    }
    return replace(
        rows,
        inputs=records.Inputs(data["submission"], sheet),
        checks=0,
        complete=data["complete"],
        failed=data["failed"],
        notes=tuple(data["notes"]),
        concerns=tuple(map(_concern, data["concerns"])),
        findings=msgspec.convert(data["findings"], tuple[records.CellFinding, ...]),
        answers=answers,
        marked_for=earlier,
    )


def _concern(data: dict[str, Any]) -> Concern:
    doubt = next(doubt for pattern, doubt in _DOUBTS.items() if re.search(pattern, data["text"]))
    return Concern(doubt, data["text"], tuple(data["cells"]))


def _hand_in(data: dict[str, Any]) -> records.HandIn:
    remarks = [kind for start, kind in _REMARKS.items() if any(n.startswith(start) for n in data["notes"])]
    notes = [note for note in data["notes"] if not note.startswith(tuple(_REMARKS))]
    return msgspec.convert(data | {"remarks": remarks, "notes": notes}, records.HandIn)


def _source_digest(classroom: Classroom, sheet: str) -> str | None:
    """Return format 1's digest of a sheet, to tell whether it was edited after its last grading."""
    files = classroom.files(classroom.source(sheet), follow_links=True)
    scoring = []
    try:
        for name in [name for name in files if name.endswith(".ipynb")]:
            for cell in read_json(files.pop(name))["cells"]:
                label, is_code = cell["metadata"].get("nbgrader", {}), cell["cell_type"] == "code"
                if is_code or "points" in label:
                    code = "".join(cell["source"]) if is_code else ""
                    scoring.append((name, label.get("grade_id"), label.get("points"), code))
    except (Unreadable, LookupError, TypeError, AttributeError):
        return None
    return digest(scoring, digest_files(files))


def adopt_tasks(classroom: Classroom) -> None:
    """Give a sheet of release 1.0 its own copy of its tasks, which it imported from `mclib.tasks.sheets`.

    They come from the student wheel that was stored with it. Its scores stay current, and `release/` stays
    as students got it.
    """
    for sheet in classroom.sheets():
        folder = classroom.source(sheet) / "sheet_tasks"
        if _importing(classroom, sheet) and (modules := _modules(classroom, sheet)):
            with classroom.lock():
                _restamp(classroom, sheet, inputs.SheetInputs(classroom, sheet).sheet, _MOVING)
                notebooks = _importing(classroom, sheet)
                cells = {grade_id(c): c.source for path in notebooks for c in read_notebook(path).cells}
                for name, code in modules.items():
                    write_whole(folder / name, _with_schemes(code, cells))
                for path in notebooks:
                    write_whole(path, path.read_bytes().replace(_BEFORE, _NOW))
        if folder.is_dir() and _stamped(classroom, sheet, _MOVING):
            with classroom.lock():
                _restamp(classroom, sheet, _MOVING, inputs.SheetInputs(classroom, sheet).sheet)


def _importing(classroom: Classroom, sheet: str) -> list[Path]:
    return [path for path in classroom.source(sheet).glob("*.ipynb") if _BEFORE in path.read_bytes()]


def _modules(classroom: Classroom, sheet: str) -> dict[str, bytes]:
    """Read the tasks from the sheet's wheel, or else from that of another sheet. Empty if there is none."""
    names = [sheet, *classroom.sheets()]
    folders = [folder(name) for name in names for folder in (classroom.source, classroom.release)]
    wheels = (path for folder in folders for path in folder.glob(STUDENT_WHEEL))
    for path in filter(zipfile.is_zipfile, wheels):
        with zipfile.ZipFile(path) as wheel:
            if found := [name for name in wheel.namelist() if name.startswith(_IN_THE_WHEEL)]:
                return {Path(name).name: wheel.read(name) for name in found}
    return {}


def _with_schemes(module: bytes, cells: dict[str, str]) -> bytes:
    """Give each proof task in a module the even marking scheme of the sheet's model proof."""
    from mclib.proofs import make_scheme  # slow to load, and every command opens a class

    for name in re.findall(r"(?m)^(\w+) = ProofTask\(", module.decode()):
        problem = _PROBLEM.search(cells.get(f"{name}-statement", ""))
        model = _MODEL.search(cells.get(name, ""))
        if problem and model:
            with suppress(ValueError):  # an edited statement need not hold a problem
                scheme = make_scheme(problem[1], [model[1]]).to_json()
                module += f"\n{name} = ProofTask({name!r}, {name}.problem, {scheme!r})\n".encode()
    return module


def _stamped(classroom: Classroom, sheet: str, stamp: str) -> dict[str, Grading]:
    gradings = classroom.sidecar.gradings.by_student(sheet)
    return {student: grading for student, grading in gradings.items() if grading.inputs.sheet == stamp}


def _restamp(classroom: Classroom, sheet: str, before: str, now: str) -> None:
    for student, grading in _stamped(classroom, sheet, before).items():
        restamped = replace(grading, inputs=replace(grading.inputs, sheet=now))
        classroom.sidecar.gradings.put(restamped, sheet, student)
