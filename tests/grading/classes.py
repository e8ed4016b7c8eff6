"""Small synthetic nbgrader courses, released by stock nbgrader, and students' copies to damage."""

import copy
import json
import logging
from contextlib import chdir
from types import SimpleNamespace

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.converters import Autograde, GenerateAssignment

from mclib.classroom.opening import open_classroom
from mclib.grading import grader
from mclib.reporting.publishing import publish

QUIET = logging.getLogger("stock")
QUIET.addHandler(logging.NullHandler())
QUIET.propagate = False


def sheet_cell(name, source, kind="code", tags=(), **settings):
    cell = (new_code_cell if kind == "code" else new_markdown_cell)(source)
    flags = {"grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3}
    cell.metadata = nbformat.from_dict(
        {"nbgrader": flags | settings | {"grade_id": name}, "tags": list(tags)}
    )
    return cell


def locked(name, source, **more):
    return sheet_cell(name, source, locked=True, **more)


def answer(name, source, points=None, **more):
    marked = {} if points is None else {"grade": True, "points": points}
    return sheet_cell(name, source, solution=True, **marked, **more)


def check(name, source, points, **more):
    return sheet_cell(name, source, grade=True, locked=True, points=points, **more)


def function(head, body):
    return f"def {head}:\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION"


def hidden(source):
    return f"\n### BEGIN HIDDEN TESTS\n{source}\n### END HIDDEN TESTS"


def ps1():
    """Ten points, all automatic."""
    return [
        new_markdown_cell("# Problem set 1\n\nThree small exercises on lists of numbers."),
        locked("setup", "import numpy as np\n\nDATA = [3, 1, 2]"),
        new_markdown_cell("## Squares\n\nWrite `square(x)`, which returns $x^2$."),
        answer("square", function("square(x)", "return x * x")),
        check("square-test", "assert square(3) == 9" + hidden("assert square(-1234) == 1522756"), 2),
        new_markdown_cell("## Sums\n\nWrite `total(xs)`, the sum of the squares."),
        answer("total", function("total(xs)", "return sum(square(x) for x in xs)")),
        check("total-test", "assert total(DATA) == 14", 3),
        check("total-empty", "assert total([]) == 0", 1),
        new_markdown_cell("## The largest\n\nPut the largest number of `DATA` in `largest`."),
        answer("largest", "### BEGIN SOLUTION\nlargest = max(DATA)\n### END SOLUTION"),
        check("largest-test", "assert largest == 3", 4),
    ]


SQUARE = "def square(x):\n    return x ** 2"
TOTAL = "def total(xs):\n    return sum(map(square, xs))"
LARGEST = "largest = sorted(DATA)[-1]"
RIGHT = {"square": SQUARE, "total": TOTAL, "largest": LARGEST}


def write_source(course, sheet, name, cells, language="python"):
    kernel = {"name": "python3", "display_name": "Python 3", "language": language}
    course.source(sheet).mkdir(parents=True, exist_ok=True)
    notebook = new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(notebook, course.source(sheet) / f"{name}.ipynb")


def make_course(folder, sheets, config=""):
    """`sheets` maps each name to its cells, or to several notebooks' cells by name."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "nbgrader_config.py").write_text(f"c = get_config()\n{config}\n", encoding="utf-8")
    course = open_classroom(folder)
    for sheet, notebooks in sheets.items():
        for name, cells in (notebooks if isinstance(notebooks, dict) else {sheet: notebooks}).items():
            write_source(course, sheet, name, cells)
        stock(GenerateAssignment, course, sheet)
    return course


def stock(converter, course, sheet, **options):
    """Run one of nbgrader's own commands."""
    directory = open_classroom(course.root).directory
    directory.assignment_id = sheet
    with chdir(course.root), course.gradebook():
        converter(directory, config=course.config, log=QUIET, **options).start()


def auto_scores(course, sheet):
    """Every score and comment that grading writes, by student and cell."""
    with course.gradebook() as gradebook:
        rows = {}
        for submission in gradebook.assignment_submissions(sheet):
            for notebook in submission.notebooks:
                where = (submission.student_id, notebook.name)
                rows[*where] = notebook.late_submission_penalty or 0
                rows |= {(*where, g.name): g.auto_score for g in notebook.grades}
                rows |= {(*where, c.name, "comment"): c.auto_comment for c in notebook.comments}
        return rows


def stock_scores(course, sheet):
    stock(Autograde, course, sheet, force=True)
    return auto_scores(course, sheet)


def grade(course, sheet, **options):
    """What `mclib grade` does. The run that it returns also has the class's `results`."""
    run = grader.grade(course, sheet, **options)
    return SimpleNamespace(**vars(run), results=publish(course, sheet))


def results(course, sheet, **options):
    return {result.id: result for result in grade(course, sheet, **{"jobs": 2} | options).results}


def mark(course, sheet, student, name, score, comment=None, notebook=None):
    """What formgrader does."""
    with course.gradebook() as gradebook:
        given = gradebook.find_grade(name, notebook or sheet, sheet, student)
        given.manual_score, given.needs_manual_grade = score, False
        if comment:
            gradebook.find_comment(name, notebook or sheet, sheet, student).manual_comment = comment
        gradebook.db.commit()


def page(course, sheet, student, notebook=None):
    return (course.feedback(student, sheet) / f"{notebook or sheet}.html").read_text(encoding="utf-8")


class Copy:
    """A student's copy of a released notebook. Each change returns the copy, so changes chain."""

    def __init__(self, course, sheet, notebook=None, answers=()):
        self.course, self.sheet, self.name = course, sheet, f"{notebook or sheet}.ipynb"
        self.data = json.loads((course.release(sheet) / self.name).read_text(encoding="utf-8"))
        self.cells = self.data["cells"]
        for name, source in dict(answers).items():
            self.write(name, source)

    def index(self, name):
        return next(
            i for i, c in enumerate(self.cells) if c["metadata"].get("nbgrader", {}).get("grade_id") == name
        )

    def cell(self, name):
        return self.cells[self.index(name)]

    def text(self, name):
        return "".join(self.cell(name)["source"])

    def write(self, name, source, **fields):
        self.cell(name).update(source=source, **fields)
        return self

    def add(self, source, after=None, before=None, kind="code"):
        position = self.index(after) + 1 if after else self.index(before) if before else len(self.cells)
        self.cells.insert(position, (new_code_cell if kind == "code" else new_markdown_cell)(source))
        return self

    def duplicate(self, name, source=None):
        twin = copy.deepcopy(self.cell(name))
        self.cells.insert(self.index(name) + 1, twin | ({} if source is None else {"source": source}))
        return self

    def delete(self, *names):
        for name in names:
            del self.cells[self.index(name)]
        return self

    def move(self, name, position):
        self.cells.insert(position, self.cells.pop(self.index(name)))
        return self

    def strip(self):
        for cell in self.cells:
            cell["metadata"] = {}
            cell.pop("id", None)
        return self

    def change(self, action):
        action(self)
        return self

    def encoded(self, encoding="utf-8"):
        return json.dumps(self.data, indent=1, ensure_ascii=False).encode(encoding)

    def submit(self, student, **files):
        hand_in(self.course, self.sheet, student, {self.name: self.encoded(), **files})


def hand_in(course, sheet, student, files):
    course.submitted(student, sheet).mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = course.submitted(student, sheet) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
