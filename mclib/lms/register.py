"""Who is who in a class folder, from one sheet to the next.

A student whom no roster has named yet is provisional: known only by what a download calls them.
When a roster does name them, their work and marks move to the lasting id.
"""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace

from nbgrader.api import Student

from mclib.grading.course import Course
from mclib.lms.names import as_id, may_be_one_name, spellings, squash
from mclib.lms.people import Person, fold, loose

_KEY = "students"
_LASTING = ("canvas", "login", "id", "email")  # the most telling first
_ONE_SHEET = ("participant", "anonymous")


@dataclass
class Known:
    name: str = ""
    ids: dict[str, str] = field(default_factory=dict)
    provisional: bool = False


class Register:
    """Changes stay in memory until `save`, so a refused download leaves no trace."""

    def __init__(self, course: Course, sheet: str) -> None:
        self.course, self.sheet = course, sheet
        self.students = {id: Known(**known) for id, known in course.state.get(_KEY, {}).items()}
        self.renamed: dict[str, str] = {}
        self._details: dict[str, Person] = {}
        with course.gradebook() as gradebook:
            columns = (Student.id, Student.first_name, Student.last_name, Student.email, Student.lms_user_id)
            for id, first, last, email, lms_id in gradebook.db.query(*columns):
                ids = {kind: value for kind, value in (("email", email), ("canvas", lms_id)) if value}
                self.students.setdefault(id, Known(f"{first or ''} {last or ''}".strip(), ids))
        for id in course.submitters(sheet):
            self.students.setdefault(id, Known())
        self._taken = {fold(id): id for id in self.students}
        self._holders: dict[tuple[str, str], list[str]] = {}
        for id, known in self.students.items():
            self._index(id, known.ids)

    def everyone(self) -> list[Person]:
        """The students whom earlier rosters, or nbgrader's own gradebook, have named."""
        lasting = [id for id, known in self.students.items() if not known.provisional]
        return [self._with_known_ids(Person(self.students[id].name, {}), id) for id in lasting]

    def expected(self) -> list[str]:
        """Who should hand in this sheet, for want of its roster.

        Those who only handed in another sheet count until there is a roster. Its participants never do.
        """
        had_roster = bool(self.course.state.names("roster/"))
        return [
            id
            for id, known in self.students.items()
            if not known.provisional or (not had_roster and any("/" not in kind for kind in known.ids))
        ]

    def enrol(self, people: Iterable[Person]) -> dict[Person, Person]:
        """Each person of a roster, with their student id and whatever else is known of them."""
        people = list(people)
        chosen: dict[Person, str] = {}
        claimed: set[str] = set()
        # All the sure matches are made first, so that a weak one cannot take a classmate's place.
        for kind in (*_LASTING, "student", "participant"):
            for person in people:
                if person not in chosen and (id := self._match(person, kind, claimed)):
                    chosen[person] = id
                    claimed.add(id)
        for person in people:
            wanted = _wanted_id(person)
            if wanted is None:
                chosen[person] = chosen.get(person) or self.admit(
                    "participant", person.ids["participant"], ""
                )
                continue
            id = chosen.get(person) or self._new(wanted)
            chosen[person], self._details[id], self.students[id].provisional = id, person, False
            self.students[id].name = person.name or self.students[id].name
            for kind, value in person.ids.items():
                self.identify(id, kind, value)
        return {person: self._with_known_ids(person, chosen[person]) for person in people}

    def admit(self, kind: str, value: str, name: str) -> str:
        """The student whom a download calls so; a new, provisional one if there is none."""
        for id in self._holders.get(self._key(kind, value), []):
            # A file's name that meant one student last week may fit two by now.
            if kind != "label" or self.students[id].provisional:
                return self.renamed.get(id, id)
        wanted = {"anonymous": f"anon-{value}", "participant": f"{name or 'participant'}-{value}".casefold()}
        id = self._new(as_id(wanted.get(kind, value)))
        self.students[id] = Known(name, provisional=True)
        self.identify(id, kind, value)
        return id

    def identify(self, id: str, kind: str, value: str) -> None:
        """Record one of a student's ids. A provisional student who had it was this one all along."""
        for other in self._holders.get(self._key(kind, value), []):
            if other != id and self.students[other].provisional:
                self.renamed[other] = id
        self.students[id].ids[self._scoped(kind)] = value
        self._index(id, {self._scoped(kind): value})

    def save(self) -> None:
        with self.course.gradebook() as gradebook:
            rows = {student.id: student for student in gradebook.db.query(Student)}
            students = {id: known for id, known in self.students.items() if id not in self.renamed}
            for id, known in students.items():
                row = rows.get(id) or Student(id=id, last_name=known.name or None)
                if person := self._details.get(id):
                    if person.name:
                        row.first_name, row.last_name = person.first or None, person.last
                    row.email = person.ids.get("email", row.email)
                row.lms_user_id = row.lms_user_id or known.ids.get("canvas")
                gradebook.db.add(row)
            gradebook.db.commit()
        self.course.state.put(_KEY, {id: asdict(known) for id, known in students.items()})

    def _match(self, person: Person, kind: str, claimed: set[str]) -> str | None:
        """The student who is this person, going by one kind of id."""
        wanted = _wanted_id(person)
        if kind == "student":
            names = [wanted or "", *(as_id(person.ids[k]) for k in _LASTING[1:] if k in person.ids)]
            found = [self._taken[fold(name)] for name in names if fold(name) in self._taken]
        else:
            found = self._holders.get(self._key(kind, person.ids[kind]), []) if kind in person.ids else []
        surer = _LASTING[: _LASTING.index(kind)] if kind in _LASTING else _LASTING
        for id in found:
            known = self.students[id]
            differs = any(
                loose(known.ids[k]) != loose(person.ids[k])
                for k in surer
                if k in known.ids.keys() & person.ids
            )
            if id in claimed or differs:
                continue
            if known.provisional:  # kept only under the id that the roster would give anyway
                agrees = kind != "student" or not known.name or squash(known.name) in spellings(person.name)
                if wanted is None or (agrees and fold(id) == fold(wanted)):
                    return id
            elif kind in ("canvas", "login", "email") or may_be_one_name(person.name, known.name):
                return id
        return None

    def _with_known_ids(self, person: Person, id: str) -> Person:
        known = self.students[id].ids
        ids = {
            kind: known[self._scoped(kind)]
            for kind in (*_LASTING, "participant")
            if self._scoped(kind) in known
        }
        return replace(person, ids=ids | person.ids | {"student": id})

    def _new(self, wanted: str) -> str:
        """Ids differ in more than letter case, since folder names on Windows and macOS must."""
        id, copy = wanted, 1
        while fold(id) in self._taken:
            copy += 1
            id = f"{wanted}-{copy}"
        self._taken[fold(id)], self.students[id] = id, Known()
        return id

    def _index(self, id: str, ids: dict[str, str]) -> None:
        for kind, value in ids.items():
            self._holders.setdefault(self._key(kind, value), []).append(id)

    def _scoped(self, kind: str) -> str:
        return f"{kind}/{self.sheet}" if kind in _ONE_SHEET else kind

    def _key(self, kind: str, value: str) -> tuple[str, str]:
        exact = kind == "label" or kind.startswith("anonymous")
        return self._scoped(kind), value if exact else loose(value)


def _wanted_id(person: Person) -> str | None:
    """What to call a student in the class folder. Blind marking leaves nothing that lasts."""
    for kind in ("login", "id", "email", "canvas"):
        if kind in person.ids:
            return as_id(person.ids[kind])
    return None if "participant" in person.ids else as_id(person.name.casefold())
