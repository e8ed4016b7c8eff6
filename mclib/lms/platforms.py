"""How Canvas, Moodle and Blackboard name the files in a download."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from mclib.grading.times import parse_time
from mclib.lms.attempt import Attempt, Sorted
from mclib.lms.download import Entry
from mclib.lms.names import spellings, squash
from mclib.lms.people import People

_MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?", re.DOTALL)
_BLACKBOARD = re.compile(
    r"(?P<head>.+?)_attempt_(?P<stamp>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|(?P<receipt>\.txt))", re.DOTALL
)
_CANVAS_ANONYMOUS = re.compile(r"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]+)_")
_CANVAS_USER = re.compile(r"(?=(?:^|_)(?P<late>LATE_)?(?P<id>\d+)_)")
_CANVAS_FILE = re.compile(r"(?P<upload>\d{1,20})_(?P<file>.+)|(?:text|link)\.html", re.DOTALL)


def sort_by_platform(entries: list[Entry], people: People, sheet: str) -> Sorted | None:
    """The attempts in a platform's download; None when the files are not named by one.

    Most of the work must fit, since one student may give their own file any name at all.
    """
    work = {entry.name for entry in entries if entry.is_notebook or entry.is_zip}
    work = work or {entry.name for entry in entries}
    readings = [_moodle(entries), _blackboard(entries, people, sheet), _canvas(entries, people)]
    best = min(filter(None, readings), key=lambda reading: len(reading.unplaced), default=None)
    return best if best and 2 * sum(name in work for name, _ in best.unplaced) <= len(work) else None


def _matches(pattern: re.Pattern[str], entries: list[Entry]) -> dict[Entry, tuple[re.Match[str], Entry]]:
    """The entries with a matching part, under any wrapping folders, each with what follows that part."""
    found = {}
    for entry in entries:
        for depth, part in enumerate(entry.parts):
            if match := pattern.fullmatch(part):
                own = (*([match["file"]] if match["file"] else []), *entry.parts[depth + 1 :])
                found[entry] = match, replace(entry, parts=own or (part,))
                break
    return found


def _sorted(layout: str, attempts: list[Attempt], left: list[Entry]) -> Sorted:
    why = f"it is not named as {layout} names a submission"
    return Sorted(layout, tuple(attempts), tuple((entry.name, entry.refusal or why) for entry in left))


def _moodle(entries: list[Entry]) -> Sorted | None:
    found = _matches(_MOODLE, entries)
    by_participant = defaultdict(list)
    for match, own in found.values():
        by_participant[match["id"], match["name"]].append((match, own))
    attempts = []
    for (participant, name), files in by_participant.items():
        match = max((match for match, _ in files), key=lambda match: "_assignsubmission_file" in match[0])
        reply = match[0][: match.start("file")] if match["file"] else match[0] + "/"
        attempts.append(
            Attempt("participant", participant, name, tuple(own for _, own in files), reply=reply)
        )
    return _sorted("Moodle", attempts, [e for e in entries if e not in found]) if found else None


def _blackboard(entries: list[Entry], people: People, sheet: str) -> Sorted | None:
    found = _matches(_BLACKBOARD, entries)
    if not found:
        return None
    receipts = {match["head"]: _receipt(own) for match, own in found.values() if match["receipt"]}
    heads = {match["head"] for match, _ in found.values()}
    told = {head: username for head, (_, username) in receipts.items() if head.endswith(f"_{username}")}
    usernames, doubt = _usernames(heads, told, people, sheet)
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
        attempts.append(Attempt("login", usernames[head], name, tuple(files), time, notes=tuple(notes)))
    return _sorted("Blackboard", attempts, [e for e in entries if e not in found])


def _receipt(entry: Entry) -> tuple[str, str]:
    """The name and username in a receipt's first line, `Name: Full Name (username)`."""
    if entry.file is None:
        return "", ""
    with entry.file.open(encoding="utf-8-sig", errors="replace") as file:
        match = re.fullmatch(r"[^:]*:(.*)\((.+)\)", file.readline(500).strip())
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


@dataclass(frozen=True)
class _CanvasFile:
    kind: str
    who: str
    name: str
    late: bool
    upload: int | None  # a text entry or a link has no attachment
    reply: str
    own: Entry


def _canvas(entries: list[Entry], people: People) -> Sorted | None:
    found = {entry: file for entry in entries if (file := _canvas_file(entry, people))}
    by_user = defaultdict(list)
    for file in found.values():
        by_user[file.kind, file.who].append(file)
    # `ada_2026_11_02.ipynb` and `ada/ps_1_2_final.ipynb` fit the pattern too. But in Canvas's own zip
    # an id has one name, and the files of different folders are not all one student's.
    renamed = sum(len({file.name for file in files}) > 1 for files in by_user.values())
    scattered = len({entry.parts[:-1] for entry in found}) > len(by_user)
    if not found or 2 * renamed > len(by_user) or (scattered and len(by_user) == 1):
        return None
    attempts = [attempt for files in by_user.values() for attempt in _canvas_attempts(files)]
    return _sorted("Canvas", attempts, [e for e in entries if e not in found])


def _canvas_attempts(files: list[_CanvasFile]) -> Iterator[Attempt]:
    """One download has one attempt a student. A file name that comes twice is from merged downloads."""
    files = sorted(files, key=lambda file: file.upload or 0, reverse=True)
    while files:
        newest = list({file.own.parts: file for file in reversed(files)}.values())
        files = [file for file in files if file not in newest]
        main = max(newest, key=lambda file: (file.own.is_notebook, file.upload or 0))
        yield Attempt(
            main.kind,
            main.who,
            main.name,
            tuple(file.own for file in newest),
            uploads=tuple(sorted(file.upload for file in newest if file.upload is not None)),
            marked_late=main.late,
            reply=main.reply,
        )


def _canvas_file(entry: Entry, people: People) -> _CanvasFile | None:
    readings = list(_canvas_readings(entry))

    def evidence(file: _CanvasFile) -> tuple[bool, bool]:
        if file.kind == "anonymous":  # its id may be all digits, and by chance a student's
            return True, False
        # A name may end in `_2`, and a file's own name may begin with `03_`.
        known = people.with_id(file.who, ["canvas", "id"])
        named = any(squash(file.name) in spellings(person.name) for person in known)
        return named, any(person.ids.get("canvas") == file.who for person in known)

    return max(readings, key=evidence, default=None)


def _canvas_readings(entry: Entry) -> Iterator[_CanvasFile]:
    text = entry.parts[-1]
    users = [("canvas", match) for match in _CANVAS_USER.finditer(text)]
    if anonymous := _CANVAS_ANONYMOUS.match(text):
        users.insert(0, ("anonymous", anonymous))
    for kind, user in users:
        if rest := _CANVAS_FILE.fullmatch(text, user.end("id") + 1):
            upload = int(rest["upload"]) if rest["upload"] else None
            reply = text[: rest.start("file")] if rest["file"] else ""
            own = replace(entry, parts=(rest["file"] or rest[0],))
            yield _CanvasFile(kind, user["id"], text[: user.start()], bool(user["late"]), upload, reply, own)
