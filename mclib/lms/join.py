"""Joining each attempt to a student or a group of the roster. In doubt, it is nobody's."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from mclib._errors import CourseError
from mclib.classroom.people import IdKind, People, Person, may_be_one_name, squash, words
from mclib.lms.download import Delivery
from mclib.lms.platforms import PLATFORMS
from mclib.lms.platforms.platform import Sorted

_MAY_BE_LISTED_AS = {IdKind.CANVAS: [IdKind.ID], IdKind.LOGIN: [IdKind.ID, IdKind.EMAIL, IdKind.STUDENT]}


@dataclass(frozen=True)
class Joined:
    person: Person | None = None
    by_name: bool = False
    doubt: str = ""
    wrong_number: bool = False  # the attempt's number is someone else's on the roster


def join(attempts: Sequence[Delivery], people: People) -> dict[Delivery, Joined]:
    joined = {attempt: _join(attempt, people) for attempt in attempts}
    claims = defaultdict(set)
    for attempt, found in joined.items():
        claims[found.person].add(attempt.who)
    # Two of a platform's users are two people, even where the roster has only one of that name.
    for attempt, found in joined.items():
        if found.by_name and attempt.kind != IdKind.LABEL and len(claims[found.person]) > 1:
            joined[attempt] = Joined(doubt=_namesakes(attempt, "in the download"))
    return joined


def _join(attempt: Delivery, people: People) -> Joined:
    if attempt.kind in (IdKind.ANONYMOUS, IdKind.GROUP):
        return Joined()
    if attempt.kind == IdKind.LABEL:
        found = people.called(attempt.who)
        if len(found) > 1:
            ids = " or ".join(person.student for person in found)
            return Joined(doubt=f"{attempt.who!r} could be {ids}. Name the file or folder by the id.")
        return Joined(found[0] if found else None)
    if found := people.with_id(attempt.who, [attempt.kind]):
        if attempt.kind == IdKind.PARTICIPANT and contradicts(attempt.name, found[0], people):
            return Joined(
                doubt=f"The download calls participant {attempt.who} {attempt.name!r}, but the worksheet "
                f"says {found[0].name!r}. Is it another assignment's worksheet, or a group's submission?",
                wrong_number=True,
            )
        if len(found) == 1:
            return Joined(found[0])
    # Whoever has another id of this kind is someone else, whatever their name.
    kinds = _MAY_BE_LISTED_AS.get(attempt.kind, [])
    by_id = [person for person in people.with_id(attempt.who, kinds) if attempt.kind not in person.ids]
    by_name = [person for person in people.with_name(attempt.name) if attempt.kind not in person.ids]
    # A roster's `id` may be the university's, and equal a classmate's Canvas id by chance.
    if len(by_id) == 1:
        agrees = by_id[0] in by_name or (not by_name and may_be_one_name(by_id[0].name, attempt.name))
        if agrees or attempt.kind == IdKind.LOGIN:
            return Joined(by_id[0])
    if len(by_name) > 1:
        return Joined(doubt=_namesakes(attempt, "on the roster"))
    return Joined(by_name[0], by_name=True) if by_name else Joined()


def contradicts(name: str, person: Person, people: People) -> bool:
    """Whether a Moodle folder's name shows that its number is not this person's.

    Moodle numbers groups and participants alike, and each assignment's participants anew.
    """
    if not squash(name) or person.is_called(name):
        return False
    if people.with_name(name) or squash(name) in people.groups:
        return True
    readable = name.isascii() and squash(person.name).isascii()
    blind = " " not in name.strip()  # the word for Participant
    return readable and not blind and not may_be_one_name(person.name, name)


def _namesakes(attempt: Delivery, where: str) -> str:
    telling = next(platform.telling_table for platform in PLATFORMS if platform.id_kind is attempt.kind)
    return (
        f"Several students {where} are called {attempt.name!r}, so this one was not joined to the roster. "
        f"Pass {telling} with --roster to tell them apart."
    )


def groups_named(attempts: Iterable[Delivery], names: Iterable[str]) -> dict[Delivery, str]:
    """The attempts that bear a group's name. Platforms drop a name's punctuation, and some its spaces."""

    def forms(name: str) -> list[object]:
        """The most exact first."""
        return [("exact", name), tuple(words(name)), squash(name)] if squash(name) else [name]

    index = defaultdict(list)
    for name in sorted(set(names)):
        for form in forms(name):
            index[form].append(name)
    named = {}
    for each in attempts:
        labels = (each.name, each.who) if each.kind in (IdKind.LOGIN, IdKind.LABEL) else (each.name,)
        found = next((index[form] for label in labels for form in forms(label) if form in index), [])
        if len(found) > 1:
            raise CourseError(f"The download's {labels[-1]!r} could be the group {' or '.join(found)}.")
        if found:
            named[each] = found[0]
    return named


def as_group_work(download: Sorted, groups: Mapping[str, str], people: People) -> Sorted:
    """Give each attempt that is named after a group to that group. One from Canvas stays its member's."""
    named = groups_named((each for each in download.attempts if not each.uploads), groups.values())
    if len(named) < len(download.attempts):  # then a name that is also a student's is the student's
        named = {each: name for each, name in named.items() if not people.called(name)}
    numbers: dict[str, str] = {}
    for attempt, name in named.items():
        if attempt.kind is not IdKind.LABEL and numbers.setdefault(name, attempt.who) != attempt.who:
            advice = "Rename one, and download again."
            raise CourseError(f"Two groups in the download are called {name!r}. {advice}")
    attempts = (replace(a, kind=IdKind.GROUP, who=named[a]) if a in named else a for a in download.attempts)
    return replace(download, attempts=tuple(attempts))
