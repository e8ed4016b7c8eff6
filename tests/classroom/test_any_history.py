"""Whatever has happened to a class, an exported score is right, and no open concern is hidden.

Seeded walks through what students, instructors, nbgrader and backups do, beside a model that knows the truth.
"""

import copy
import csv
import random
import shutil
from dataclasses import dataclass, field

import pytest
from nbconvert.preprocessors import Preprocessor
from nbformat.v4 import new_output
from nbgrader.converters import Autograde, GenerateFeedback
from nbgrader.preprocessors import CheckCellMetadata, SaveAutoGrades

from mclib import lms
from mclib._errors import CourseError
from mclib.classroom import deadlines
from mclib.classroom.opening import open_classroom
from mclib.classroom.results import class_results
from mclib.classroom.review import Decision, decide_each
from tests.grading.classes import (
    Copy,
    answer,
    check,
    function,
    grade,
    hand_in,
    make_course,
    mark,
    stock,
    write_source,
)

STUDENTS = ("a", "late")
SQUARES = {"right": "return x * x", "nine": "return 9", "absent-module": "import a_package_of_their_own"}
TESTS = {"weak": "square(3) == 9", "strong": "square(4) == 16", "wrong": "square(3) == 10"}
PASSES = {("right", "weak"), ("right", "strong"), ("nine", "weak")}
SEEDS = range(3)
DATABASES = ("gradebook.db", "mclib.db")


def cells(test, points):
    return [
        answer("square", function("square(x)", "return x * x")),
        check("square-test", f"assert {TESTS[test]}", points),
        answer("why", "Signs.", points=3, kind="markdown"),
    ]


class RunHere(Preprocessor):
    """Stands in for stock nbgrader's kernel, which takes seconds to start."""

    def preprocess(self, notebook, resources):
        names = {}
        for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
            try:
                exec(cell.source, names)
            except Exception as error:
                cell.outputs = [new_output("error", ename=type(error).__name__, evalue="", traceback=[])]
        return notebook, resources


@dataclass
class Decided:
    """What people have decided. A mark is its points, and what its giver saw."""

    marks: dict = field(default_factory=dict)
    per_day: float = 0.0


class Walk:
    def __init__(self, course, chance):
        self.course, self.chance = course, chance
        self.test, self.points, self.work = "weak", 2, {}
        self.decided, self.accepted = Decided(), set()
        self.stored = dict.fromkeys(DATABASES, self.decided)  # what each database holds of that
        self.backup, self.steps = None, []

    def seen(self, student, task):
        """The answer, its automatic score and its points."""
        if self.work[student] is None:
            return None, None, self.points if task == "square" else 3
        square, why = self.work[student]
        return (
            (square, self.points * ((square, self.test) in PASSES), self.points)
            if task == "square"
            else (why, None, 3)
        )

    def record(self, database, **changes):
        self.decided = Decided(**vars(self.decided) | changes)
        self.stored[database] = Decided(**vars(self.stored[database]) | changes)

    def give(self, student, task, points):
        given = {(student, task): (points, self.seen(student, task))}
        held = self.stored["gradebook.db"].marks | given
        self.record("gradebook.db", marks=self.decided.marks | given)
        self.stored["gradebook.db"].marks = held

    def pick(self):
        return self.chance.choice(STUDENTS), self.chance.choice(["square", "why"])

    def resubmit(self, student=None):
        student = student or self.chance.choice(STUDENTS)
        square, why = self.work[student] = (
            self.chance.choice([*SQUARES]),
            self.chance.choice(["One.", "Two."]),
        )
        answers = {"square": f"def square(x):\n    {SQUARES[square]}", "why": why}
        time = f"2026-11-0{3 if student == 'late' else 1} 08:00:00 UTC"
        Copy(self.course, "hw", answers=answers).submit(student, **{"timestamp.txt": time})

    def upload_a_pdf(self):
        self.work["a"] = None
        hand_in(self.course, "hw", "a", {"hw.ipynb": "%PDF"})

    def edit_the_sheet(self):
        self.test, self.points = self.chance.choice([*TESTS]), self.chance.choice([2, 2, 4])
        write_source(self.course, "hw", "hw", cells(self.test, self.points))

    def grade(self):
        grade(self.course, "hw", jobs=1)

    def mark(self):
        (student, task), points = self.pick(), self.chance.choice([0, 1, 2])
        decide_each(self.course, "hw", [(student, Decision(task, points))])
        self.give(student, task, points)

    def mark_in_formgrader(self):
        (student, task), points = self.pick(), self.chance.choice([1, 2, 300])
        if any(r.id == student and r.score is not None for r in class_results(self.course, "hw")):
            mark(self.course, "hw", student, task.replace("square", "square-test"), points)
            self.give(student, task, points)

    def accept(self):
        student = self.chance.choice(STUDENTS)
        decide_each(self.course, "hw", [(student, Decision(accept=True))])
        self.accepted.add((student, "the loss", self.losses))
        for task in ("square", "why"):
            points, _ = self.stored["gradebook.db"].marks.get((student, task), (None, None))
            self.accepted.add((student, task, points, self.seen(student, task)))

    def set_a_penalty(self):
        per_day = self.chance.choice([10.0, 50.0])
        deadlines.set_deadline(self.course, "hw", None, per_day=per_day)
        self.record("mclib.db", per_day=per_day)

    def stock_autograde(self):
        if self.work["a"]:
            steps = [RunHere, SaveAutoGrades, CheckCellMetadata]
            stock(Autograde, self.course, "hw", force=True, autograde_preprocessors=steps)

    def stock_feedback(self):
        if all(
            result.score is not None and not result.grading.failed
            for result in class_results(self.course, "hw")
        ):
            stock(GenerateFeedback, self.course, "hw", force=True)

    def back_up(self):
        files = {name: (self.course.root / name).read_bytes() for name in DATABASES}
        self.backup = files, copy.deepcopy(self.stored)

    def restore_one_database(self):
        name, (files, stored) = self.chance.choice(DATABASES), self.backup
        (self.course.root / name).write_bytes(files[name])
        self.stored[name] = copy.deepcopy(stored[name])
        self.losses += 1

    losses = 0

    def exported(self):
        try:
            path = lms.export(self.course, "hw", "csv", self.course.root / "out").grades
        except CourseError:
            return {}
        with path.open(encoding="utf-8-sig", newline="") as file:
            return {row["id"]: float(row["score"]) for row in csv.DictReader(file) if row["score"]}

    def deserved(self, student):
        """The score, which may be asked for only if nothing about it is in doubt."""
        marks, per_day = self.stored["gradebook.db"].marks, self.stored["mclib.db"].per_day
        if not any(key[:2] == (student, "the loss") for key in self.accepted):
            mine = [(student, "square"), (student, "why")]
            assert [*map(marks.get, mine)] == [*map(self.decided.marks.get, mine)], "a mark was lost"
            assert student != "late" or per_day == self.decided.per_day, "the penalty was lost"
        total = 0
        for task in ("square", "why"):
            now = text, score, worth = self.seen(student, task)
            points, then = marks.get((student, task), (None, None))
            if points is None:
                doubt = score is None or text == "absent-module" or self.test == "wrong"
            else:
                mended = (score or 0) > max(points, then[1] or 0)
                doubt = (then[0], then[2]) != (text, worth) or mended or points > worth
            accepted = [key[3] for key in self.accepted if key[:3] == (student, task, points)]
            assert not doubt or any(seen[::2] == now[::2] for seen in accepted), (
                f"a doubt on {task} is hidden"
            )
            total += (score or 0) if points is None else points
        return total * (1 - per_day / 100 * (student == "late"))

    def step(self):
        rare = ["upload_a_pdf", "stock_autograde", "stock_feedback", "back_up", "restore_one_database"]
        usual = ["resubmit", "edit_the_sheet", "mark_in_formgrader", "accept", "set_a_penalty"]
        self.steps.append(self.chance.choice(rare + usual + ["mark"] * 3 + ["grade"] * 4))
        try:
            getattr(self, self.steps[-1])()
        except CourseError:
            self.steps[-1] += " (refused)"
        exported = self.exported()
        deserved = {student: self.deserved(student) for student in exported}
        assert exported == pytest.approx(deserved), "a wrong score was exported"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("history"), {"hw": cells("weak", 2)})
    deadlines.set_deadline(course, "hw", "2026-11-02 23:59 UTC")
    return course.root


def take_a_walk(original, folder, seed):
    walk = Walk(open_classroom(shutil.copytree(original, folder / "class")), random.Random(seed))
    for student in STUDENTS:
        walk.resubmit(student)
    walk.grade()
    walk.back_up()
    try:
        for _ in range(25):
            walk.step()
    finally:
        print(walk.steps)
    return walk


@pytest.mark.parametrize("seed", SEEDS)
def test_an_exported_score_is_a_fresh_grading_plus_the_marks_that_apply(original, tmp_path, seed):
    walk = take_a_walk(original, tmp_path, seed)

    # Whatever the state, a person can settle it, and grading afresh then changes nothing.
    walk.grade()
    for student in STUDENTS:
        decide_each(walk.course, "hw", [(student, Decision("why", 1))])
        decide_each(walk.course, "hw", [(student, Decision(accept=True))])
    settled = walk.exported()
    assert settled.keys() == set(STUDENTS)
    grade(walk.course, "hw", force=True)
    assert walk.exported() == settled


FAULTS = {
    "a changed submission keeps its score": ("mclib.classroom.inputs.submission_digest", lambda *_: "same"),
    "a mark is lost": ("mclib.classroom.review._mark", lambda *_: None),
    "lateness costs nothing": ("mclib.classroom.deadlines.Deadline.percent", lambda *_: 0.0),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_walks_find_a_planted_fault(original, tmp_path, monkeypatch, fault):
    monkeypatch.setattr(*FAULTS[fault])
    with pytest.raises(AssertionError, match=r"a wrong score was exported|is hidden"):
        for seed in SEEDS:
            take_a_walk(original, tmp_path / str(seed), seed)
