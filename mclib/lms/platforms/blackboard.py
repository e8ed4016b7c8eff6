"""Blackboard: the names in its Assignment File Download."""

import re
from collections import defaultdict
from dataclasses import replace

from mclib.classroom.names import squash
from mclib.classroom.people import IdKind, People
from mclib.classroom.times import parse_time
from mclib.files.text import decode
from mclib.lms.attempt import Attempt, Expected
from mclib.lms.download import Entry
from mclib.lms.platforms.platform import Platform, Sorted, matches

_NAME = re.compile(
    r"(?P<head>.+?)_attempt_(?P<stamp>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|(?P<receipt>\.txt))", re.DOTALL
)


class Blackboard(Platform):
    name, id_kind = "Blackboard", IdKind.LOGIN

    def sort(self, entries: list[Entry], people: People, expected: Expected) -> Sorted | None:
        found = matches(_NAME, entries)
        if not found:
            return None
        receipts = {match["head"]: _receipt(own) for match, own in found.values() if match["receipt"]}
        heads = {match["head"] for match, _ in found.values()}
        told = {head: username for head, (_, username) in receipts.items() if head.endswith(f"_{username}")}
        usernames, doubt = _usernames(heads, told, people, expected.sheet)
        groups = defaultdict(list)
        for match, own in found.values():
            groups[match["head"], match["stamp"]].append(
                replace(own, parts=("blackboard-receipt.txt",)) if match["receipt"] else own
            )
        attempts = []
        for (head, stamp), files in groups.items():
            time, notes = None, [doubt] if doubt and head not in told else []
            try:
                time = parse_time("{}-{}-{} {}:{}:{}".format(*stamp.split("-")))
            except ValueError:
                notes.append(f"The time {stamp} in the file's name is not a real one.")
            name = receipts.get(head, ("", ""))[0]
            attempts.append(
                Attempt(self.id_kind, usernames[head], name, tuple(files), time, notes=tuple(notes))
            )
        return self._sorted(attempts, entries, found)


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
