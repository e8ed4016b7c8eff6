"""Whatever happens to groups, tables, excuses and students, the upload and the totals are right.

Seeded walks through a term on Canvas, beside a model that knows the truth. Any command may be killed and run
again. `test_any_history` walks through sheets, marks and backups.
"""

import itertools
import random
import shutil
from dataclasses import dataclass

import pytest

from mclib.classroom.opening import open_classroom
from tests.grading.classes import grade
from tests.lms.killing import killed
from tests.lms.samples import notebook, zipped
from tests.lms.term import mclib, rows
from tests.sampling import sampled

IDS = {"ann": 101, "bo": 102, "cy": 103, "di": 104, "ed": 105}
SEEDS = range(3)


@dataclass
class Work:
    score: int
    day: int | None  # of November; None while it may be late by an unknown time
    is_stated: bool = False
    is_marked: bool = False
    is_outdated: bool = False


class Term:
    def __init__(self, course, chance):
        self.course, self.chance, self.numbers = course, chance, itertools.count(500)
        self.students, self.work, self.groups = [*IDS], {}, {}
        self.due, self.extensions, self.excused, self.excused_in_canvas = 2, {}, set(), set()
        self.steps = []

    def run(self, *arguments):
        is_killable = self.chance.random() < 0.5
        if not is_killable or killed(self.chance.randint(1, 25), lambda: mclib(self.course, *arguments)):
            mclib(self.course, *arguments)

    def save(self, content, ending=".csv"):
        path = self.course.root.parent / f"{next(self.numbers)}{ending}"
        path.write_bytes(content if isinstance(content, bytes) else "\n".join(content).encode())
        return path

    def cell(self, student):
        return self.chance.choice([student, str(IDS[student]), f"Synthetic {student.title()}"])

    def gradebook(self):
        lines = ["Student,ID,SIS Login ID,Section,Quiz (70),ps1 (71)", "Points Possible,,,,5,10"]
        lines += [
            f"Synthetic {id.title()},{IDS[id]},{id},A,3,{'EX' * (id in self.excused_in_canvas)}"
            for id in self.students
        ]
        return self.save(lines)

    def together(self, student):
        """Also those who were forgotten, whose work and extension their partners keep."""
        return [id for id in IDS if self.groups.get(id, id) == self.groups.get(student, student)]

    def works(self, student):
        return [self.work[id] for id in self.together(student) if id in self.work]

    def with_one_work(self):
        return [id for id in self.students if len(self.works(id)) == 1]

    def hand_in(self, student=None):
        student, number = student or self.chance.choice(self.students), next(self.numbers)
        is_right, is_late = self.chance.random() < 0.5, self.chance.random() < 0.5
        name = f"{student}_{'LATE_' * is_late}{IDS[student]}_{number}_ps1.ipynb"
        download = self.save(zipped({name: notebook(b=f"b = {2 if is_right else 3}\nn = {number}")}), ".zip")
        self.run("collect", "ps1", download, "--roster", self.gradebook())
        grade(self.course, "ps1", jobs=1)
        old = self.work.get(student, Work(0, 0))
        day = None if is_late or old.is_stated else 0
        self.work[student] = Work(10 if is_right else 4, day, old.is_stated, old.is_marked, old.is_marked)

    def regroup(self):
        if len(self.students) < len(IDS):  # work that a group has inherited needs that group
            return
        first, second, third, fourth = chosen = self.chance.sample(self.students, 4)
        pairs = [(first, second), (third, fourth)]
        per_group = ["Email,Partner", *(f"{self.cell(a)},{self.cell(b)}" for a, b in pairs)]
        per_student = ["Student,Group", *(f"{self.cell(id)},G{k // 2}" for k, id in enumerate(chosen))]
        self.run("groups", "ps1", self.save(self.chance.choice([per_group, per_student])))
        self.groups = {id: k // 2 for k, id in enumerate(chosen)}

    def mark(self):
        for student in self.with_one_work()[:1]:
            (work,), points = self.works(student), self.chance.choice([1, 5])
            self.run("review", "ps1", student, "--task", "b", "--points", points)
            work.score, work.is_marked, work.is_outdated = 4 + points, True, False

    def give_times(self):
        day, students = self.chance.randint(3, 6), self.with_one_work()
        lines = [f"{self.cell(id)},2020-11-0{day} 08:00" for id in students]
        self.run("deadline", "ps1", "--times", self.save(["Student,Submitted at", *lines]))
        for (work,) in map(self.works, students):
            work.day, work.is_stated = day, True

    def extend(self):
        student = self.chance.choice(self.students)
        self.run("deadline", "ps1", "2d", "--student", self.cell(student))
        self.extensions[student] = 2

    def move_the_deadline(self):
        self.due = self.chance.randint(1, 3)
        self.run("deadline", "ps1", f"2020-11-0{self.due} 23:59")

    def excuse(self):
        student = self.chance.choice(self.students)
        if student not in self.excused & self.excused_in_canvas:
            self.run("excuse", "ps1", self.cell(student), *["--withdraw"] * (student in self.excused))
            self.excused ^= {student}

    def excuse_in_canvas(self):
        """The class hears of it only with the next sheet."""
        self.excused_in_canvas ^= {student := self.chance.choice(self.students)}
        download = self.save(zipped({f"x_{IDS[student]}_1_ps2.ipynb": notebook()}), ".zip")
        self.run("collect", "ps2", download, "--roster", self.gradebook())

    def forget(self):
        student = self.chance.choice([id for id in self.students if id in self.work] or self.students)
        if any(self.works(id) for id in self.students if id != student) and len(self.students) > 2:
            self.run("forget", student, "--yes")
            self.students.remove(student)

    def deserved(self, student):
        """The score, or why there is none."""
        if student in self.excused | self.excused_in_canvas:
            return "excused"
        if not (works := self.works(student)):
            return "missing"
        if len(works) > 1 or works[0].day is None or works[0].is_outdated:
            return "review"
        due = self.due + max(self.extensions.get(id, 0) for id in self.together(student))
        return round(works[0].score * (1 - 0.1 * max(0, works[0].day - due)), 2)

    def step(self):
        usual = ["hand_in", "regroup", "give_times", "forget"]
        rare = ["mark", "extend", "move_the_deadline", "excuse", "excuse_in_canvas"]
        self.steps.append(self.chance.choice(usual * 2 + rare))
        getattr(self, self.steps[-1])()
        deserved, out = {id: self.deserved(id) for id in self.students}, self.course.root / "out"
        mclib(self.course, "totals", "--out", out / "totals.csv", "--weight", "ps2=0")
        mclib(self.course, "export", "ps1", "--to", "canvas", "--out", out)
        totals = {row["id"]: row["ps1"] for row in rows(out / "totals.csv")}
        upload = {
            row["SIS Login ID"]: float(row["ps1 (71)"]) for row in rows(out / "ps1-canvas-grades.csv")[1:]
        }
        assert totals == {id: x if isinstance(x, str) else f"{x:g}" for id, x in deserved.items()}, (
            "wrong totals"
        )
        assert upload == {id: x for id, x in deserved.items() if not isinstance(x, str)}, "wrong upload"


def live_a_term(empty_class, folder, seed):
    term = Term(open_classroom(shutil.copytree(empty_class, folder / "class")), random.Random(seed))
    mclib(term.course, "deadline", "ps1", "2020-11-02 23:59", "--timezone", "UTC", "--per-day", "10")
    try:
        for student in term.students[:2]:
            term.hand_in(student)
        term.regroup()
        for _ in range(14):
            term.step()
    finally:
        print(term.steps)


@pytest.mark.parametrize("seed", sampled(SEEDS, lambda seed: seed == 0))
def test_the_upload_and_the_totals_are_what_each_student_deserves(empty_class, tmp_path, seed):
    live_a_term(empty_class, tmp_path, seed)


FAULTS = {
    "a group's work goes with the member who is forgotten": (
        "mclib.lms.forgetting.move_work",
        lambda *_: None,
    ),
    "an unknown lateness is free": ("mclib.classroom.hand_ins.why_untimed", lambda _: None),
    "an excused student's score is uploaded": ("mclib.lms.exporting.entries", lambda *_: {}),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_terms_find_a_planted_fault(empty_class, tmp_path, monkeypatch, fault):
    monkeypatch.setattr(*FAULTS[fault])
    with pytest.raises(AssertionError, match=r"wrong totals|wrong upload"):
        for seed in SEEDS:
            live_a_term(empty_class, tmp_path / str(seed), seed)
