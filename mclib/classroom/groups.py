"""Who works together on a sheet, and whose folder holds the work that counts for them.

Work stays with whoever handed it in, and is shared out when results are read, so changing a group moves
nothing. What a platform delivers in a group's own name is kept under a stand-in: an id that is no student.
"""

from collections import defaultdict
from contextlib import suppress
from functools import cache

from mclib._errors import CourseError
from mclib.classroom.folder import Classroom
from mclib.classroom.hand_ins import Age, age_of, read_timestamp
from mclib.classroom.inputs import submission_digest
from mclib.classroom.people import IdKind
from mclib.classroom.records import Concern, Doubt
from mclib.files.notebooks import has_notebook
from mclib.files.trees import digest


class Groups:
    def __init__(self, classroom: Classroom, sheet: str) -> None:
        self._classroom, self._sheet = classroom, sheet
        self.members = classroom.sidecar.groups.by_student(sheet)  # each one's group
        self._group_of, names = dict(self.members), set(self.members.values())
        self.stand_ins: set[str] = set()  # one whose work reaches nobody is shown as a student
        for id, known in classroom.sidecar.students.by_student().items():
            if (name := known.ids.get(IdKind.GROUP.on(sheet))) in names:
                self._group_of[id] = name
            if known.is_stand_in and (id in self._group_of or not classroom.submitted(id, sheet).is_dir()):
                self.stand_ins.add(id)
        self._ids: dict[str | None, list[str]] = defaultdict(list)  # a stand-in first, so that it wins a tie
        for id, name in sorted(self._group_of.items(), key=lambda each: each[0] in self.members):
            self._ids[name].append(id)
        self._choice = cache(self._choose)

    def with_partners(self, id: str) -> list[str]:
        """Every id of this one's group, its stand-in's too."""
        return self._ids[self._group_of[id]] if id in self._group_of else [id]

    def work_of(self, id: str) -> str:
        """The id under which this one's work is kept, graded and marked."""
        return self._choice(self._group_of.get(id))[0] or id

    def doubt(self, id: str) -> Concern | None:
        return self._choice(self._group_of.get(id))[1]

    def _choose(self, group: str | None) -> tuple[str, Concern | None]:
        """The latest notebook counts. Of equal ones, a marked one does, and else the earliest."""
        classroom, sheet, ids = self._classroom, self._sheet, self._ids[group]
        found = [id for id in ids if classroom.submitted(id, sheet).is_dir()]
        if len(found) < 2:
            archived = (id for id in ids if classroom.sidecar.gradings.get(sheet, id))
            return found[0] if found else next(archived, ""), None
        found = [id for id in found if has_notebook(classroom.files(classroom.submitted(id, sheet)))] or found
        contents = {id: submission_digest(classroom, id, sheet) for id in found}
        marked = [id for id in found if classroom.sidecar.history.get(sheet, id)]
        latest = contents[max(found, key=self._age)]
        equal = [id for id in found if contents[id] == latest]
        work = min(equal, key=lambda id: (id not in marked, self._age(id)))
        if len(set(contents.values())) == 1 and marked in ([], [work]):
            return work, None
        tied = any(contents[id] != latest and self._age(id) >= self._age(work) for id in found)
        why = "nothing tells which is the latest" if tied else "it is the latest"
        text = f"The group handed in several notebooks ({', '.join(found)}). That of {work} counts; {why}."
        if set(marked) - {work}:
            text += " The marks given to another one were not carried over."
        return work, Concern(Doubt.GROUP, text, about=digest(set(contents.values())))

    def _age(self, id: str) -> tuple[Age, int]:
        time, hand_in = None, self._classroom.sidecar.hand_ins.get(self._sheet, id)
        with suppress(CourseError):
            time = read_timestamp(self._classroom.submitted(id, self._sheet))
        uploads, arrival = (hand_in.uploads, hand_in.arrival) if hand_in else ((), 0)
        return age_of(time, uploads), arrival
