"""Canvas: the names in its Download Submissions, and its gradebook export."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from mclib.classroom.people import IdKind, People, Person
from mclib.classroom.records import HandIn
from mclib.lms.columns import Columns
from mclib.lms.download import Delivery, Entry, SheetNames
from mclib.lms.platforms.platform import GradebookPlatform, GradeColumn, Headers, Sorted
from mclib.lms.table import TableRow

_CANVAS_ANONYMOUS = re.compile(r"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]+)_")
_CANVAS_USER = re.compile(r"(?=(?:^|_)(?P<late>LATE_)?(?P<id>\d+)_)")
_CANVAS_FILE = re.compile(r"(?P<upload>\d{1,20})_(?P<file>.+)|(?:text|link)\.html", re.DOTALL)
_NAMES = ("name", "first", "last", "section")
_TOTAL = re.compile(r"(Current|Final) (Score|Points|Grade)$")  # with grading periods: `Current Score (2026)`


class Canvas(GradebookPlatform):
    name, id_kind = "Canvas", IdKind.CANVAS
    row_ids = (IdKind.CANVAS,)
    own_table = telling_table = "Canvas's gradebook export (Grades, then Export)"
    header = re.compile(r"(?P<title>.+) \((?P<id>\d+)\)")
    no_column = "Publish the assignment in Canvas, export the gradebook again"
    upload_roles = (*_NAMES, "canvas", "id", "login")
    upload_headers = ("integrationid", "rootaccount")

    def sort(self, entries: list[Entry], people: People, expected: SheetNames) -> Sorted:
        found = {entry: file for entry in entries if (file := _canvas_file(entry, people))}
        by_user = defaultdict(list)
        for file in found.values():
            by_user[file.kind, file.who].append(file)
        # `ada_2026_11_02.ipynb` and `ada/ps_1_2_final.ipynb` fit the pattern too. But in Canvas's own zip
        # an id has one name, and the files of different folders are not all one student's.
        renamed = sum(len({file.name for file in files}) > 1 for files in by_user.values())
        scattered = len({entry.parts[:-1] for entry in found}) > len(by_user)
        if 2 * renamed > len(by_user) or (scattered and len(by_user) == 1):
            return self._sorted((), entries)
        attempts = [attempt for files in by_user.values() for attempt in _canvas_attempts(files)]
        return self._sorted(attempts, (entry for entry in entries if entry not in found))

    def recognise(self, columns: Columns) -> Mapping[str, int] | None:
        labels, has_assignment = columns.labels, bool(super().assignments(columns))
        signs = {"sisloginid", "sisuserid", *(("student", "lastname") if has_assignment else ())}
        if "id" not in labels or signs.isdisjoint(labels):
            return None
        names = {role: i for role, i in columns.roles.items() if role in _NAMES}
        ids = {"canvas": "id", "id": "sisuserid", "login": "sisloginid", "email": "email"}
        return names | {role: labels.index(label) for role, label in ids.items() if label in labels}

    def is_test_student(self, person: Person) -> bool:
        """Student View. Any one sign may be absent (the name is translated), or a real student's."""
        signs = (
            person.is_called("Test Student"),
            re.fullmatch(r"[0-9a-f]{40}", person.ids.get(IdKind.LOGIN, "")) is not None,
            IdKind.ID not in person.ids,
        )
        return IdKind.CANVAS in person.ids and sum(signs) >= 2

    def feedback_name(self, person: Person, hand_in: HandIn | None, page: str) -> str | None:
        if not (hand_in and hand_in.reply and hand_in.kind in (IdKind.CANVAS, IdKind.ANONYMOUS)):
            return None
        # Canvas drops a file whose last part starts with `link`, taking it for a submitted address.
        return hand_in.reply + re.sub(r"(^|_)(link[^_]*)$", r"\1feedback-\2", page)

    def assignments(self, columns: Columns) -> Headers:
        found = super().assignments(columns)
        return {index: header for index, header in found.items() if not _TOTAL.search(header["title"])}

    def maxima(self, columns: Columns, students: Collection[TableRow], index: int) -> list[str]:
        others = (row for row in columns.body if row not in students)
        return [row.text(index) for row in others if not columns.get(row, "canvas")]

    def refusal(self, columns: Columns, column: GradeColumn, row: TableRow, points: float) -> str | None:
        is_closed = row.text(column.index).upper() == "N/A"
        return "Not assigned in Canvas, or anonymous (N/A)." if is_closed else None


def _canvas_attempts(files: list[Delivery]) -> Iterator[Delivery]:
    """Join one student's single files into an attempt. A name that comes twice is from merged downloads."""
    files = sorted(files, key=lambda file: file.uploads, reverse=True)
    while files:
        newest = list({file.files[0].parts: file for file in reversed(files)}.values())
        files = [file for file in files if file not in newest]
        main = max(newest, key=lambda file: (file.files[0].is_notebook, file.uploads))
        uploads = sorted(upload for file in newest for upload in file.uploads)
        yield replace(main, files=tuple(file.files[0] for file in newest), uploads=tuple(uploads))


def _canvas_file(entry: Entry, people: People) -> Delivery | None:
    """Read one file as a delivery of its own, in the way that the roster supports best."""

    def evidence(file: Delivery) -> tuple[bool, bool]:
        if file.kind is IdKind.ANONYMOUS:  # its id may be all digits, and by chance a student's
            return True, False
        # A name may end in `_2`, and a file's own name may begin with `03_`.
        known = people.with_id(file.who, [IdKind.CANVAS, IdKind.ID])
        named = any(person.is_called(file.name) for person in known)
        return named, any(person.ids.get(IdKind.CANVAS) == file.who for person in known)

    return max(_canvas_readings(entry), key=evidence, default=None)


def _canvas_readings(entry: Entry) -> Iterator[Delivery]:
    text = entry.parts[-1]
    users = [(IdKind.CANVAS, match) for match in _CANVAS_USER.finditer(text)]
    if anonymous := _CANVAS_ANONYMOUS.match(text):
        users.insert(0, (IdKind.ANONYMOUS, anonymous))
    for kind, user in users:
        if rest := _CANVAS_FILE.fullmatch(text, user.end("id") + 1):
            uploads = (int(rest["upload"]),) if rest["upload"] else ()  # a text entry or a link has none
            reply = text[: rest.start("file")] if rest["file"] else ""
            own = replace(entry, parts=(rest["file"] or rest[0],))
            name, late = text[: user.start()], bool(user["late"])
            yield Delivery(kind, user["id"], name, (own,), uploads=uploads, marked_late=late, reply=reply)
