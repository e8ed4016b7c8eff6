"""What `collect` remembers in the sidecar: each student's attempt, and the sheet's roster."""

import base64
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime, tzinfo
from pathlib import Path

from mclib.grading import late
from mclib.grading.course import Course
from mclib.grading.times import instants
from mclib.lms.roster import Roster, read_roster

# How the notes begin that `export` repeats, because the grade may be of the wrong work.
DRAFT = "The worksheet calls this submission a draft"
PASSED_OVER = "A later attempt has no notebook"


@dataclass(frozen=True)
class Collected:
    """The attempt that is in `submitted/`. `kind`, `who`, `uploads` and `reply` are as in `Attempt`."""

    kind: str
    who: str
    content: str  # a hash of the files as they were downloaded
    reply: str = ""
    uploads: list[int] = field(default_factory=list)
    marked_late: bool = False
    time: str | None = None  # as it was given; with no offset, it is in the course's zone
    stated_time: str | None = None  # from the instructor, who is believed over the download
    outdated_time: str | None = None  # what a worksheet says that is older than this attempt
    stamp: str | None = None  # what we last wrote in timestamp.txt
    earlier: list[str] = field(default_factory=list)  # the contents that this one replaced
    notes: list[str] = field(default_factory=list)

    def utc(self, zone: tzinfo | None) -> list[datetime]:
        """When it was handed in: two readings while the clocks change, and none if that is not known."""
        text = self.stated_time or self.time
        time = datetime.fromisoformat(text) if text else None
        zone = time.tzinfo or zone if time else None
        return instants(time, zone) if time and zone else []

    def all_notes(self, zone: tzinfo | None) -> list[str]:
        if len(self.utc(zone)) > 1:
            wall = datetime.fromisoformat(self.stated_time or self.time or "")
            return [
                *self.notes,
                f"The clocks change at {wall:%H:%M} that day; the earlier reading was taken.",
            ]
        if self.marked_late and not self.utc(zone):
            return [*self.notes, "Canvas marks this as late but gives no time, so no penalty was applied."]
        return self.notes


def load_collected(course: Course, sheet: str) -> dict[str, Collected]:
    prefix = f"collected/{sheet}/"
    return {id: Collected(**course.state.get(prefix + id)) for id in course.state.names(prefix)}


def save_collected(course: Course, sheet: str, student: str, record: Collected, zone: tzinfo | None) -> None:
    """Also hands nbgrader the time, in UTC. A timestamp.txt that was edited stays until the time changes."""
    path = course.submitted(student, sheet) / late.TIMESTAMP
    stamp = next((f"{time.isoformat(' ')} UTC" for time in record.utc(zone)), None)
    if stamp and path.parent.is_dir() and (stamp != record.stamp or not path.exists()):
        path.unlink(missing_ok=True)
        path.write_text(stamp, encoding="utf-8")
    elif record.stamp and not stamp:
        path.unlink(missing_ok=True)
    records = {"collected": asdict(replace(record, stamp=stamp)), "notes": record.all_notes(zone)}
    for topic, value in records.items():
        if course.state.get(f"{topic}/{sheet}/{student}", []) != value:
            course.state.put(f"{topic}/{sheet}/{student}", value)


def change_zone(course: Course, name: str) -> None:
    """State the course's zone, and read every time that has none in it."""
    late.set_zone(course, name)
    zone = late.course_zone(course)
    for sheet in course.sheets():
        for student, record in load_collected(course, sheet).items():
            save_collected(course, sheet, student, record, zone)


def remembered_roster(course: Course, sheet: str) -> Roster | None:
    saved = course.state.get(f"roster/{sheet}")
    return read_roster(base64.b64decode(saved["data"]), saved["name"]) if saved else None


def remember_roster(course: Course, sheet: str, roster: Roster) -> None:
    """Every byte is kept, since `export` fills in this very file."""
    data = base64.b64encode(roster.data).decode()
    course.state.put(f"roster/{sheet}", {"name": roster.file_name, "data": data})


def attempts_folder(course: Course, student: str, sheet: str) -> Path:
    return course.root / "attempts" / student / sheet
