"""Brightspace: the folders in its download of submissions, and its export of grades."""

import re
from collections.abc import Mapping

from mclib.classroom.people import IdKind, People
from mclib.lms.columns import Columns
from mclib.lms.download import Delivery, Entry, SheetNames
from mclib.lms.platforms.platform import GradebookPlatform, Sorted, by_name

# `10001-500001 - Ada Example - Oct 10, 2025 1022 AM`, as a folder or before ` - <file>`.
_NAME = re.compile(
    r"(?P<reply>(?P<id>\d+)-\d+ ?- ?(?P<name>.+?) ?- (?P<date>(?:(?! - ).)*?\d{4}(?:(?! - ).)*?) "
    r"(?P<hour>\d\d??)[h_.:]?(?P<minute>\d\d)(?P<half> ?[AaPp]\.?\s?[Mm]\.?)?)(?: - (?P<file>.+))?",
    re.DOTALL,
)


class Brightspace(GradebookPlatform):
    name, id_kind = "Brightspace", IdKind.BRIGHTSPACE
    row_ids, id_mark = (IdKind.LOGIN, IdKind.ID), "#"
    own_table = "Brightspace's export of grades (Grades, Enter Grades, then Export, with the names)"
    telling_table = "a table with a Username and a Brightspace ID column (the first number of each folder)"
    above_maximum = "Brightspace lowers them to it, unless the grade item has Can Exceed."
    header = re.compile(r"(?i)(?P<title>.+) Points Grade(?: ?<.*?MaxPoints: ?(?P<maximum>[\d.,]+).*>)?")
    no_column = "Make a numeric grade item for it, and export the grades again with Points grade ticked"
    misfit = (
        "No name in {download} is plainly that of one student in {roster}. Export the grades with "
        "Last Name and First Name ticked; for a group assignment, pass --groups."
    )
    upload_roles, upload_headers = ("id", "login"), ("endoflineindicator",)

    def sort(self, entries: list[Entry], people: People, expected: SheetNames) -> Sorted:
        found, others = by_name(_NAME, entries, "reply")
        attempts = []
        for files in found:
            match, own = files[0][0], tuple(entry for _, entry in files)
            reply = match["reply"] + (" - " if match["file"] else "/")
            time = f"{match['date']} {match['hour']}:{match['minute']}{match['half'] or ''}"
            attempt = Delivery(self.id_kind, match["id"], match["name"], own, reply=reply)
            attempts.append(attempt.at(time, "in the folder's name"))
        # Its index is no work of anyone's.
        return self._sorted(attempts, (entry for entry in others if entry.parts[-1] != "index.html"))

    def recognise(self, columns: Columns) -> Mapping[str, int] | None:
        if "endoflineindicator" not in columns.labels and not self.assignments(columns):
            return None
        roles = dict(columns.roles)
        if "orgdefinedid" in columns.labels:
            roles["id"] = columns.labels.index("orgdefinedid")
        return roles if roles.keys() & {"id", "login"} else None
