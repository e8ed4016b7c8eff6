"""Blackboard: the names in its Assignment File Download, and the download of its Grade Center."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import chain

from mclib._errors import CourseError
from mclib.classroom.people import IdKind, People, Person, squash
from mclib.classroom.records import HandIn
from mclib.files.text import decode
from mclib.lms.columns import Columns
from mclib.lms.download import Delivery, Entry, SheetNames
from mclib.lms.platforms.platform import GradebookPlatform, Sorted, by_name
from mclib.lms.table import TableRow

RECEIPT = "blackboard-receipt.txt"

_NAME = re.compile(
    r"(?P<head>.+?)_attempt_(?P<stamp>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|(?P<receipt>\.txt))", re.DOTALL
)
_ANY_ITEM = re.compile(r".+\[[^\[]+:[^\[]+\] ?\|\d+|.+\[Total Pts:.+")
_NOT_POINTS = re.compile(r"(?i)percent|prozent|pourcent|porcent|letter|buchstabe|lettre|letra|text|complet")


class Blackboard(GradebookPlatform):
    name, id_kind = "Blackboard", IdKind.LOGIN
    row_ids = (IdKind.LOGIN,)
    own_table = "Blackboard's download of grades (Gradebook, then Download grades)"
    # `Title [Total Pts: 100 Score] |1344236`; a total has `up to 100`. The words are translated.
    header = re.compile(
        r"(?P<title>.+?) ?\[[^\[:]+: ?(?P<maximum>\d[\d.,]*) ?(?P<display>[^\[\]]*)\] ?\|(?P<id>\d+)"
    )
    no_column = "Blackboard needs the number after `|` in its header. Download the grades again"
    upload_note = "Blackboard takes no feedback files in bulk, so the zip has a folder for each student."
    upload_roles = ("last", "first", "login")

    def sort(self, entries: list[Entry], people: People, expected: SheetNames) -> Sorted:
        found, others = by_name(_NAME, entries, "head", "stamp")
        receipts = {match["head"]: _receipt(own) for match, own in chain(*found) if match["receipt"]}
        told = {head: username for head, (_, username) in receipts.items() if head.endswith(f"_{username}")}
        usernames, doubt = _usernames({files[0][0]["head"] for files in found}, told, people, expected.sheet)
        attempts = []
        for files in found:
            head, stamp = files[0][0].group("head", "stamp")
            own = tuple(replace(e, parts=(RECEIPT,)) if match["receipt"] else e for match, e in files)
            name, notes = receipts.get(head, ("", ""))[0], (doubt,) if doubt and head not in told else ()
            attempt = Delivery(self.id_kind, usernames[head], name, own, notes=notes)
            attempts.append(attempt.at("{}-{}-{} {}:{}:{}".format(*stamp.split("-")), "in the file's name"))
        return self._sorted(attempts, others)

    def recognise(self, columns: Columns) -> Mapping[str, int] | None:
        """In any language it starts with the family name, the given name and the username."""
        items = [index for index, text in enumerate(columns.header.texts) if _ANY_ITEM.fullmatch(text)]
        if items and "login" not in columns.roles and items[0] > 2 and "|" in columns.header.text(items[0]):
            return {"last": 0, "first": 1, "login": 2}
        return columns.roles if items and "login" in columns.roles else None

    def is_test_student(self, person: Person) -> bool:
        return person.ids.get(IdKind.LOGIN, "").endswith("_previewuser")

    def feedback_name(self, person: Person, hand_in: HandIn | None, page: str) -> str | None:
        return f"{person.student}/{page}"

    def maxima(self, columns: Columns, students: Collection[TableRow], index: int) -> list[str]:
        header = self.assignments(columns)[index]
        if _NOT_POINTS.search(header["display"]):
            raise CourseError(
                f"Blackboard would read {header['title']!r} as {header['display']}, not as points. Set that "
                "column's display to Score, download again, and pass the file with --roster."
            )
        return [header["maximum"]]


def _receipt(entry: Entry) -> tuple[str, str]:
    """The name and username in a receipt's first line, `Name: Full Name (username)`."""
    if entry.file is None:
        return "", ""
    with entry.file.open("rb") as file:
        match = re.fullmatch(r"[^:]*:(.*)\((.+)\)", decode(file.readline(500)).text.strip())
    return (match[1].strip(), match[2]) if match else ("", "")


def _usernames(
    heads: set[str], told: dict[str, str], people: People, sheet: str
) -> tuple[dict[str, str], str]:
    """Split each `<assignment>_<username>`, though both may hold underscores. Also gives any doubt.

    The assignment's title is settled once for all. Asking the roster name by name would give
    `hw_ann_lee` to the student `lee`.
    """
    titles = {head.removesuffix(username) for head, username in told.items()}
    rest = [head for head in heads if not head.startswith(tuple(titles))]
    doubt = ""
    if rest:
        prefixes = [rest[0][: gap.end()] for gap in re.finditer("_(?=.)", rest[0])]
        common = [prefix for prefix in prefixes if all(head.startswith(prefix) for head in rest)]

        def evidence(title: str) -> tuple[int, bool]:
            known = sum(bool(people.with_id(head.removeprefix(title))) for head in rest)
            return known, squash(title) == squash(sheet)

        if common:
            # Several students seldom begin their usernames alike; one student's may well hold underscores.
            title = max(reversed(common) if len(rest) > 1 else common, key=evidence)
            titles.add(title)
            if len(common) > 1 and not any(evidence(title)):
                doubt = f"With no receipt or roster to confirm it, the title was taken to be {title[:-1]!r}."
    usernames = {}
    for head in heads:
        title = max((title for title in titles if head.startswith(title)), key=len, default="")
        usernames[head] = told.get(head, head.removeprefix(title))
    return usernames, doubt
