"""One class in which every notebook has met with an accident. Each case: how, status, score, note."""

import io
import json
import random
import zipfile

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell
from nbgrader.nbgraderformat import read as read_strictly

from mclib.files.trees import digest_files, list_files
from tests.grading.classes import (
    LARGEST,
    RIGHT,
    SQUARE,
    TOTAL,
    Copy,
    answer,
    check,
    function,
    hand_in,
    make_course,
    ps1,
    results,
    sheet_cell,
)

STUB = "def square(x):\n    # YOUR CODE HERE\n    raise NotImplementedError()"
WRONG = "def square(x):\n    return x"
BY_HELPER = "def square(x):\n    return times(x, x)"
HELPER = "def times(a, b):\n    return math.prod([a, b])"


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def as_version_3(copy):
    return nbformat.v3.writes_json(nbformat.convert(nbformat.reads(copy.encoded().decode(), 4), 3))


def as_vs_code(copy):
    for cell in copy.cells:
        cell["metadata"] = {"custom": {"metadata": cell["metadata"]}}


def as_colab(copy):
    copy.strip().data.update(nbformat_minor=0, metadata={"colab": {"provenance": []}})
    badge = '<a href="https://colab.research.google.com/github/x">Open in Colab</a>'
    copy.cells.insert(0, new_markdown_cell(badge))
    copy.add("from google.colab import drive\ndrive.mount('/content/drive')")


def with_bad_metadata(copy):
    copy.cell("square")["metadata"]["nbgrader"].update(points="many", schema_version=99, grade=True)
    copy.cell("total")["metadata"] = None
    copy.cell("square-test")["metadata"]["nbgrader"]["points"] = 100
    copy.cells.append({"cell_type": "code", "source": None})
    del copy.data["metadata"], copy.data["nbformat"]


def only_answers(copy):
    copy.cells.clear()
    copy.add(SQUARE).add(TOTAL).add(LARGEST)


def skip_tests(copy):
    copy.write("square", WRONG).cell("square-test")["metadata"]["tags"] = ["skip-execution"]


def from_another_course(copy):
    """The same introduction and imports, and then other tasks."""
    copy.cells[3:] = [sheet_cell(f"q{number}", f"part_{number} = 1", solution=True) for number in range(4)]


def foreign_id(copy):
    copy.write("square", BY_HELPER)
    copy.cells.insert(2, sheet_cell("q7", f"import math\n{HELPER}", grade=True, points=50))


CELLS = {
    "well-formed": (lambda c: c, "graded", 10, None),
    "wrong": (lambda c: c.write("square", WRONG), "graded", 5, None),
    "answer-copied": (lambda c: c.duplicate("square"), "graded", 10, "copied or split"),
    "answer-split": (
        lambda c: c.write("square", f"import math\n{HELPER}").duplicate("square", BY_HELPER),
        *("graded", 10, "copied or split"),
    ),
    "split-inside-a-function": (
        lambda c: c.write("square", "def square(x):\n    y = x * x").duplicate("square", "    return y"),
        *("graded", 10, "joined it again"),
    ),
    "split-inside-brackets": (
        lambda c: c.write("largest", "largest = max(").add("DATA)", after="largest").strip(),
        *("graded", 10, "joined it again"),
    ),
    "answers-swapped": (
        lambda c: c.write("square", TOTAL).write("total", SQUARE),
        "graded",
        10,
        "moved it up",
    ),
    "all-merged-into-the-setup": (
        lambda c: c.write("setup", "\n".join([c.text("setup"), *RIGHT.values()])).delete(*RIGHT),
        *("graded", 10, "taken from the read-only cell"),
    ),
    "corrected-just-below": (
        lambda c: c.write("square", WRONG).add(SQUARE, after="square-test"),
        "graded",
        8,
        "again",
    ),
    "below-a-kept-stub": (lambda c: c.write("square", f"{STUB}\n    return x * x"), "review", 5, "left in"),
    "no-break-spaces": (
        lambda c: c.write("total", TOTAL.replace("    ", "\xa0" * 4)),
        "graded",
        6,
        "syntax error",
    ),
    "a-try-above-and-the-answer-below": (
        lambda c: c.write("square", STUB).add(WRONG, before="square").add(SQUARE),
        *("review", 10, "more than one way"),
    ),
    "test-moved-and-name-reused": (
        lambda c: c.add("largest = 0", after="largest").move("largest-test", 0),
        *("graded", 10, "out of place"),
    ),
    "stub-then-copy": (lambda c: c.write("square", STUB).duplicate("square", SQUARE), "graded", 10, "copied"),
    "copy-then-stub": (lambda c: c.duplicate("square", STUB), "graded", 10, "would have replaced"),
    "test-copied": (lambda c: c.duplicate("total-test"), "graded", 10, "copied or split"),
    "test-copied-for-an-answer": (
        lambda c: c.delete("total").duplicate("square-test", TOTAL),
        *("graded", 10, " content"),
    ),
    "test-deleted": (
        lambda c: c.delete("square-test", "largest-test"),
        "graded",
        10,
        "took it from the sheet",
    ),
    "test-edited": (
        lambda c: c.write("square", WRONG).write("square-test", "pass"),
        "graded",
        5,
        "been edited",
    ),
    "test-as-text": (lambda c: c.write("total-test", "x", cell_type="markdown"), "graded", 10, "cell type"),
    "test-retyped": (
        lambda c: c.add("assert total( DATA )==14", after="total-test").delete("total-test"),
        *("graded", 10, "in a new cell"),
    ),
    "test-moved-up": (lambda c: c.move("largest-test", 0), "graded", 10, "out of place"),
    "test-moved-down": (
        lambda c: c.add("square = None").move("square-test", 99),
        "graded",
        10,
        "out of place",
    ),
    "test-skipped": (lambda c: c.change(skip_tests), "graded", 5, None),
    "setup-deleted": (lambda c: c.delete("setup"), "graded", 10, "`setup`"),
    "import-in-setup": (
        lambda c: c.write("setup", c.text("setup") + "\nimport math").write(
            "square", f"{HELPER}\n{BY_HELPER}"
        ),
        *("graded", 10, "`math` was taken from"),
    ),
    "answer-in-test": (
        lambda c: c.write("square", STUB).write("square-test", f"{SQUARE}\nassert square(3) == 9"),
        *("review", 10, "`square` was taken from"),
    ),
    "answer-merged-with-test": (
        lambda c: c.write("total", f"{TOTAL}\n{c.text('total-test')}").delete("total-test"),
        *("graded", 10, "took it from the sheet"),
    ),
    "retyped-after-stub": (lambda c: c.write("square", STUB).add(SQUARE, after="square"), "graded", 10, None),
    "retyped-before-stub": (
        lambda c: c.write("square", STUB).add(SQUARE, before="square"),
        *("graded", 10, "would have replaced"),
    ),
    "retyped-and-deleted": (
        lambda c: c.add(SQUARE, after="square").delete("square"),
        "graded",
        10,
        "in a new cell",
    ),
    "below-its-test": (
        lambda c: c.write("square", STUB).add(SQUARE, after="square-test"),
        *("graded", 10, "moved it up"),
    ),
    "at-the-end-with-helpers": (
        lambda c: c.write("square", STUB).add("import math").add(HELPER).add(f"%%time\n{BY_HELPER}"),
        *("graded", 10, "moved it up"),
    ),
    "answer-moved-down": (lambda c: c.move("square", 99), "graded", 10, "moved it up"),
    "reversed": (lambda c: c.change(lambda c: c.cells.reverse()), "graded", 10, "out of place"),
    "two-answers-below": (
        lambda c: c.write("square", STUB).add(WRONG).add(SQUARE),
        *("review", 10, "more than one way"),
    ),
    "wrong-in-place-right-below": (lambda c: c.write("square", WRONG).add(SQUARE), "graded", 5, "again"),
    "scratch-runs-in-order": (lambda c: c.add(WRONG, after="square"), "graded", 5, None),
    "later-scratch-is-harmless": (lambda c: c.add(WRONG), "graded", 10, None),
    # Moved up, this cell breaks `total`, which passes where the student left things.
    "moving-would-cost": (
        lambda c: (
            c.write("square", STUB)
            .write("total", "def total(xs):\n    return sum(x * x for x in xs)")
            .add(f"{SQUARE}\nDATA.append(5)")
        ),
        *("graded", 10, "moved it up"),
    ),
    "answer-as-markdown": (
        lambda c: c.write("square", SQUARE, cell_type="markdown"),
        "graded",
        10,
        "cell type",
    ),
    "answer-in-new-markdown": (
        lambda c: c.write("square", STUB).add(f"```python\n{SQUARE}\n```", after="square", kind="markdown"),
        *("review", 10, "a text cell"),
    ),
    "no-metadata": (lambda c: c.strip(), "graded", 10, " content"),
    "no-metadata-and-more": (
        lambda c: c.delete("total-test").move("square", 99).duplicate("largest").strip(),
        *("graded", 10, " content"),
    ),
    "only-answers": (lambda c: c.change(only_answers), "review", 10, "little of the sheet"),
    "foreign-id": (lambda c: c.change(foreign_id), "graded", 10, "`q7`"),
    "bad-metadata": (lambda c: c.change(with_bad_metadata), "graded", 10, "`total`"),
    "vs-code": (lambda c: c.change(as_vs_code), "graded", 10, None),
    "colab": (lambda c: c.change(as_colab), "graded", 10, "google"),
    "syntax-error": (lambda c: c.add("def broken(:", before="square"), "graded", 10, None),
    "windows-lines": (lambda c: c.write("square", SQUARE.replace("\n", "\r\n")), "graded", 10, None),
}

# `c` is the solved copy, `blank` the untouched one, and `other` a solved copy of another sheet.
FILES = {
    "copy-of": (lambda c, **_: {"Copy of ps1.ipynb": c.encoded()}, "graded", 10, "by its content"),
    "numbered": (lambda c, **_: {"ps1 (1).ipynb": c.encoded()}, "graded", 10, "by its content"),
    "txt": (lambda c, **_: {"ps1.ipynb.txt": c.encoded()}, "graded", 10, "by its content"),
    "any-name": (lambda c, **_: {"Übung [final]": c.strip().encoded()}, "graded", 10, "by its content"),
    "in-a-folder": (
        lambda c, **_: {
            "work/ps1.ipynb": c.write("square", "from mine import square").encoded(),
            "work/mine.py": SQUARE,
            "__MACOSX/work/._ps1.ipynb": b"\0\5",
        },
        *("graded", 10, "by its content"),
    ),
    "zipped": (
        lambda c, **_: {"ps1.zip": zipped({"Untitled.ipynb": "", "a/ps1.ipynb": c.encoded()})},
        "graded",
        10,
        "ps1.zip",
    ),
    "beside-the-blank": (
        lambda c, blank, **_: {"ps1.ipynb": blank.encoded(), "ps1 (1).ipynb": c.encoded()},
        *("graded", 10, "left aside"),
    ),
    "two-versions": (
        lambda c, **_: {"ps1.ipynb": c.encoded(), "ps1-1.ipynb": c.write("square", WRONG).encoded()},
        *("review", 10, "another version"),
    ),
    "with-a-checkpoint": (
        lambda c, blank, **_: {"ps1.ipynb": c.encoded(), ".ipynb_checkpoints/ps1.ipynb": blank.encoded()},
        *("graded", 10, None),
    ),
    "byte-order-mark": (lambda c, **_: {"ps1.ipynb": c.encoded("utf-8-sig")}, "graded", 10, "byte-order"),
    "utf-16": (lambda c, **_: {"ps1.ipynb": c.encoded("utf-16")}, "graded", 10, "UTF-16"),
    "windows-1252": (lambda c, **_: {"ps1.ipynb": c.add("# é").encoded("cp1252")}, "graded", 10, "1252"),
    "version-3": (lambda c, **_: {"ps1.ipynb": as_version_3(c)}, "graded", 10, "old notebook format"),
    "blank": (lambda blank, **_: {"ps1.ipynb": blank.encoded()}, "graded", 0, "No answer"),
    "cut-off": (lambda c, **_: {"ps1.ipynb": c.encoded()[:-700]}, "failed", None, "cut off"),
    "cut-off-beside-a-copy": (
        lambda c, **_: {"ps1.ipynb": c.encoded()[:-700], "old.ipynb": c.encoded()},
        *("review", 10, "cut off"),
    ),
    "pdf": (lambda **_: {"ps1.pdf": b"%PDF-1.7 ..."}, "failed", None, "a PDF"),
    "pdf-renamed": (lambda **_: {"ps1.ipynb": b"%PDF-1.7 ..."}, "failed", None, "a PDF"),
    "web-page": (lambda **_: {"ps1.ipynb": b"\n<!DOCTYPE html>"}, "failed", None, "a web page"),
    "script": (lambda **_: {"ps1.py": SQUARE}, "failed", None, "a script"),
    "empty-file": (lambda **_: {"ps1.ipynb": b""}, "failed", None, "is empty"),
    "empty-folder": (lambda **_: {}, "failed", None, "no such file"),
    "other-json": (lambda **_: {"ps1.ipynb": b'{"a": 1}'}, "failed", None, "not a notebook"),
    "deep-json": (lambda **_: {"ps1.ipynb": b'{"a":' + b"[" * 100_000}, "failed", None, "not valid JSON"),
    "merge-conflict": (
        lambda c, **_: {"ps1.ipynb": c.encoded().replace(b"\n", b"\n<<<<<<< HEAD\n", 1)},
        *("failed", None, "merge conflict"),
    ),
    "another-sheet": (
        lambda other, **_: {"ps1.ipynb": other.encoded()},
        "failed",
        None,
        "another sheet, ps2",
    ),
    "another-course": (
        lambda c, **_: {"ps1.ipynb": c.change(from_another_course).encoded()},
        *("failed", None, "does not belong"),
    ),
    "unrelated": (
        lambda **_: {"ps1.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": "print('hello')"}]})},
        *("failed", None, "does not belong"),
    ),
    "too-many-cells": (
        lambda **_: {"ps1.ipynb": json.dumps({"cells": [{}] * 2001})},
        "failed",
        None,
        "limit",
    ),
}

SHUFFLED = [f"shuffled-{seed}" for seed in range(25)]


def ps2():
    """The same ids as ps1, as sheets made from one another have."""
    return [
        *ps1()[:2],
        new_markdown_cell("## Cubes\n\nWrite `cube(x)`, the volume of a cube."),
        answer("square", function("cube(x)", "return x**3")),
        check("square-test", "assert cube(2) == 8", 2),
        *ps1()[5:],
    ]


def shuffle(copy, seed):
    """Any mixture of accidents that leaves the right answers somewhere in the notebook."""
    chance = random.Random(seed)
    for name in chance.sample(["setup", *RIGHT, "square-test", "total-test", "largest-test"], 4):
        released = Copy(copy.course, "ps1").text(name)
        match chance.randrange(4):
            case 0:
                copy.move(name, chance.randrange(len(copy.cells)))
            case 1:
                copy.duplicate(name)
            case 2 if name in RIGHT:
                copy.write(name, released).add(RIGHT[name])
                copy.cells.insert(chance.randrange(len(copy.cells)), copy.cells.pop())
            case _ if name not in RIGHT:
                copy.delete(name)
    return copy.strip() if chance.random() < 0.4 else copy


@pytest.fixture(scope="module")
def damaged(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("damage"), {"ps1": ps1(), "ps2": ps2()})
    for student, (damage, *_) in CELLS.items():
        damage(Copy(course, "ps1", answers=RIGHT)).submit(student)
    for student, (files, *_) in FILES.items():
        copies = {"c": Copy(course, "ps1", answers=RIGHT), "blank": Copy(course, "ps1")}
        other = Copy(course, "ps2", answers=RIGHT | {"square": "def cube(x):\n    return x**3"})
        hand_in(course, "ps1", student, files(other=other, **copies))
    for seed, student in enumerate(SHUFFLED):
        shuffle(Copy(course, "ps1", answers=RIGHT), seed).submit(student)
    before = digest_files(list_files(course.root / "submitted"))
    return course, results(course, "ps1"), before


@pytest.mark.parametrize("student", CELLS | FILES)
def test_each_accident_gets_its_right_result(damaged, student):
    _, status, score, note = (CELLS | FILES)[student]
    result = damaged[1][student]
    assert (result.status, result.score) == (status, score), result.notes
    assert note in " ".join(result.notes) if note else result.notes == ()


@pytest.mark.parametrize("student", SHUFFLED)
def test_right_answers_score_in_any_mixture_of_accidents(damaged, student):
    assert damaged[1][student].score == 10, damaged[1][student].notes


def test_submitted_files_are_never_changed(damaged):
    course, _, before = damaged
    assert digest_files(list_files(course.root / "submitted")) == before


def test_every_autograded_notebook_is_valid_for_nbgrader(damaged):
    course, graded, _ = damaged
    for student in (result.id for result in graded.values() if result.status != "failed"):
        with (course.autograded(student, "ps1") / "ps1.ipynb").open(encoding="utf-8") as file:
            notebook = read_strictly(file, as_version=4)
        nbformat.validate(notebook)
        tests = [
            c.metadata.nbgrader.grade_id
            for c in notebook.cells
            if c.metadata.get("nbgrader", {}).get("grade")
        ]
        assert tests == ["square-test", "total-test", "total-empty", "largest-test"]


def test_a_failure_leaves_no_score_in_the_gradebook(damaged):
    course, graded, _ = damaged
    with course.gradebook() as gradebook:
        scored = {submission.student_id for submission in gradebook.assignment_submissions("ps1")}
    assert scored == {result.id for result in graded.values() if result.status != "failed"}
