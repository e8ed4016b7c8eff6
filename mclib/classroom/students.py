"""Who is who in a class folder, from one sheet to the next.

A student whom no roster has named yet is provisional: known only by what a download calls them.
When a roster does name them, their work and marks move to the lasting id.
"""

import contextlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from nbgrader.api import Student, SubmittedAssignment

from mclib.classroom.folder import Classroom
from mclib.classroom.people import LASTING, IdKind, People, Person, as_id, fold, loose, may_be_one_name, words
from mclib.classroom.records import Enrolled

_UNIQUE = (IdKind.CANVAS, IdKind.LOGIN, IdKind.EMAIL)  # these need no name to confirm them


class Register:
    """Changes stay in memory until `save`, so a refused download leaves no trace."""

    def __init__(self, classroom: Classroom, sheet: str = "", *others: str) -> None:
        """Whoever has a folder for `sheet`, or for one of the `others`, is known too."""
        self.classroom, self.sheet = classroom, sheet
        self.students = classroom.sidecar.students.by_student()
        self.renamed: dict[str, str] = {}
        self._details: dict[str, Person] = {}
        with classroom.gradebook() as gradebook:
            columns = (Student.id, Student.first_name, Student.last_name, Student.email, Student.lms_user_id)
            for id, first, last, email, lms_id in gradebook.db.query(*columns):
                stated = {IdKind.EMAIL.value: email, IdKind.CANVAS.value: lms_id}
                ids = {kind: value for kind, value in stated.items() if value}
                self.students.setdefault(id, Enrolled(f"{first or ''} {last or ''}".strip(), ids))
        for id in (id for each in filter(None, (sheet, *others)) for id in classroom.submitters(each)):
            self.students.setdefault(id, Enrolled())
        self._taken = {fold(id): id for id in self.students}
        self._holders: dict[tuple[str, str], list[str]] = defaultdict(list)
        for id, known in self.students.items():
            for kind, value in known.ids.items():
                self._holders[self._key(kind, value)].append(id)

    def everyone(self) -> list[Person]:
        """The students whom earlier rosters, or nbgrader's own gradebook, have named."""
        return [self._person(id) for id, known in self.students.items() if not known.provisional]

    def people(self) -> People:
        """All who are known, provisional students too."""
        ids = (id for id, known in self.students.items() if not known.is_stand_in and id not in self.renamed)
        return People(map(self._person, ids))

    def find(self, text: str) -> str:
        """The one student whom an instructor means by an id, an address or a name."""
        return text if text in self.students else self.people().one(text).student

    def expected(self) -> list[str]:
        """Who should hand in this sheet, for want of its roster.

        Those who only handed in another sheet count until there is a roster. Its participants never do.
        """
        had_roster = any(map(self.classroom.sidecar.rosters.get, self.classroom.sheets()))
        return [
            id
            for id, known in self.students.items()
            if not known.provisional or (not had_roster and any("/" not in kind for kind in known.ids))
            if not known.is_stand_in
        ]

    def enrol(self, people: Iterable[Person]) -> dict[Person, Person]:
        """Each person of a roster, with their student id and whatever else is known of them."""
        people = list(people)
        chosen: dict[Person, str] = {}
        claimed: set[str] = set()
        # All the sure matches are made first, so that a weak one cannot take a classmate's place.
        for kind in (*LASTING, IdKind.STUDENT, IdKind.PARTICIPANT):
            for person in people:
                if person not in chosen and (id := self._match(person, kind, claimed)):
                    chosen[person] = id
                    claimed.add(id)
        for person in people:
            wanted = _wanted_id(person)
            if wanted is None:
                number = person.ids[IdKind.PARTICIPANT]
                chosen[person] = chosen.get(person) or self.admit(IdKind.PARTICIPANT, number, "")
                continue
            id = chosen.get(person) or self.new_id(wanted)
            chosen[person], self._details[id], self.students[id].provisional = id, person, False
            self.students[id].name = person.name or self.students[id].name
            for kind, value in person.ids.items():
                self.identify(id, kind, value)
        return {person: self._person(chosen[person], person) for person in people}

    def admit(self, kind: IdKind, value: str, name: str) -> str:
        """The student whom a download calls so; a new, provisional one if there is none."""
        for id in self._holders[self._key(kind, value)]:
            # A file's name that meant one student last week may fit two by now.
            if kind != IdKind.LABEL or self.students[id].provisional:
                return self.renamed.get(id, id)
        wanted = {
            IdKind.ANONYMOUS: f"anon-{value}",
            IdKind.PARTICIPANT: f"{name or 'participant'}-{value}".casefold(),
            IdKind.BRIGHTSPACE: f"{name}-{value}".casefold(),
            IdKind.GROUP: value.casefold(),
        }
        id = self.new_id(as_id(wanted.get(kind, value)))
        self.students[id] = Enrolled(name, provisional=True)
        self.identify(id, kind, value)
        return id

    def adopt(self, groups: Iterable[str]) -> None:
        """Make stand-ins of the provisional students whose work came earlier, under these groups' names."""
        waiting = {
            tuple(words(known.name or id)): id
            for id, known in reversed(self.students.items())
            if known.provisional and self.classroom.submitted(id, self.sheet).is_dir()
        }
        for group in set(groups):
            if words(group) and (id := waiting.get(tuple(words(group)))):
                self.renamed.pop(id, None)  # a participant may have had the group's number
                self.students[id].ids.pop(IdKind.PARTICIPANT.on(self.sheet), None)
                self.identify(id, IdKind.GROUP, group)

    def identify(self, id: str, kind: IdKind, value: str) -> None:
        """Record one of a student's ids. A provisional student who had it was this one all along."""
        holders = self._holders[self._key(kind, value)]
        self.renamed |= {other: id for other in holders if other != id and self.students[other].provisional}
        self.students[id].ids[kind.on(self.sheet)] = value
        holders.append(id)

    def save(self, groups: Mapping[str, str]) -> list[str]:
        """Store who is who and the sheet's groups, and move work to the lasting ids. Return notes on that."""
        notes = [note for old, new in self.renamed.items() for note in self._move(old, new)]
        if pairs := ", ".join(f"{old} is now {new}" for old, new in self.renamed.items()):
            notes.append(f"Earlier work and marks have moved to the students' lasting ids: {pairs}.")
        with self.classroom.gradebook() as gradebook:
            rows = {student.id: student for student in gradebook.db.query(Student)}
            students = {id: known for id, known in self.students.items() if id not in self.renamed}
            for id, known in students.items():
                row = rows.get(id) or Student(id=id, last_name=known.name or None)
                if person := self._details.get(id):
                    if person.name:
                        row.first_name, row.last_name = person.first or None, person.last
                    row.email = person.ids.get(IdKind.EMAIL, row.email)
                row.lms_user_id = row.lms_user_id or known.ids.get(IdKind.CANVAS)
                gradebook.db.add(row)
            gradebook.db.commit()
        self.classroom.sidecar.students.replace_all(students)
        members = {self.renamed.get(id, id): name for id, name in groups.items()}
        self.classroom.sidecar.groups.replace_all(members, self.sheet)
        return notes

    def _move(self, old: str, new: str) -> list[str]:
        """Move a student's work, and tell of what stays. A run that was killed is finished by the next."""
        classroom, notes = self.classroom, []
        for sheet in classroom.sheets():
            if classroom.submitted(old, sheet).is_dir() and classroom.submitted(new, sheet).is_dir():
                both = f"both have work for {sheet}"
                notes.append(f"{old} is {new}, but {both}, so it was left under both ids.")
            else:
                move_work(classroom, sheet, old, new)
        with classroom.gradebook() as gradebook:
            if not notes and not gradebook.db.query(SubmittedAssignment).filter_by(student_id=old).count():
                gradebook.db.query(Student).filter_by(id=old).delete()
                gradebook.db.commit()
        return notes

    def _match(self, person: Person, kind: IdKind, claimed: set[str]) -> str | None:
        """The student who is this person, going by one kind of id."""
        wanted = _wanted_id(person)
        if kind == IdKind.STUDENT:
            names = [wanted or "", *(as_id(person.ids[k]) for k in LASTING[1:] if k in person.ids)]
            found = [self._taken[fold(name)] for name in names if fold(name) in self._taken]
        else:
            found = self._holders[self._key(kind, person.ids[kind])] if kind in person.ids else []
        surer = LASTING[: LASTING.index(kind)] if kind in LASTING else LASTING
        for id in found:
            known = self.students[id]
            shared = (k for k in surer if k in known.ids and k in person.ids)
            if id in claimed or any(loose(known.ids[k]) != loose(person.ids[k]) for k in shared):
                continue
            if known.provisional:  # kept only under the id that the roster would give anyway
                agrees = kind != IdKind.STUDENT or not known.name or person.is_called(known.name)
                if wanted is None or (agrees and fold(id) == fold(wanted)):
                    return id
            elif kind in _UNIQUE or may_be_one_name(person.name, known.name):
                return id
        return None

    def _person(self, id: str, listed: Person | None = None) -> Person:
        """A student as a roster has `listed` them, if one has, with all their known ids."""
        known, kinds = self.students[id], (*LASTING, IdKind.PARTICIPANT, IdKind.BRIGHTSPACE)
        ids = {kind: known.ids[kind.on(self.sheet)] for kind in kinds if kind.on(self.sheet) in known.ids}
        person = listed or Person(known.name, {})
        return replace(person, ids=ids | person.ids | {IdKind.STUDENT: id})

    def new_id(self, wanted: str) -> str:
        """Ids differ in more than letter case, since folder names on Windows and macOS must."""
        id, copy = wanted, 1
        while fold(id) in self._taken:
            copy += 1
            id = f"{wanted}-{copy}"
        self._taken[fold(id)], self.students[id] = id, Enrolled()
        return id

    def _key(self, kind: str, value: str) -> tuple[str, str]:
        stored = kind.on(self.sheet) if isinstance(kind, IdKind) else kind
        exact = kind.startswith((IdKind.LABEL, IdKind.ANONYMOUS, IdKind.GROUP))
        return stored, value if exact else loose(value)


def find_student(classroom: Classroom, sheet: str, text: str) -> str:
    """As `Register.find`. For an id, the class need not be read."""
    is_id = classroom.sidecar.students.get("", text) or classroom.sidecar.gradings.get(sheet, text)
    return text if is_id else Register(classroom, sheet).find(text)


def _wanted_id(person: Person) -> str | None:
    """What to call a student in the class folder. Blind marking leaves nothing that lasts."""
    for kind in (IdKind.LOGIN, IdKind.ID, IdKind.EMAIL, IdKind.CANVAS):
        if kind in person.ids:
            return as_id(person.ids[kind])
    return None if IdKind.PARTICIPANT in person.ids else as_id(person.name.casefold())


def move_work(classroom: Classroom, sheet: str, old: str, new: str) -> None:
    """Move one sheet's marks, records and folders."""
    with classroom.book(sheet) as book:
        if not book.knows(new):
            book.db.add(Student(id=new))
            book.db.flush()
        if (row := book.find(old)) and not book.find(new):
            rows = SubmittedAssignment.__table__
            book.db.execute(rows.update().where(rows.c.id == row.id).values(student_id=new))
        book.db.commit()
    classroom.sidecar.rename(sheet, old, new)
    for source, target in ((place(old, sheet), place(new, sheet)) for place in classroom.places()):
        if source.is_dir() and not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            source.rename(target)
            with contextlib.suppress(OSError):  # it may hold other sheets still
                source.parent.rmdir()
