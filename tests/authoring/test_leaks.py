"""No way of handing out a sheet gives a secret away, and an honest sheet is not refused."""

import gzip
import html
import json
import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell as code
from nbformat.v4 import new_markdown_cell as text
from nbgrader.converters import GenerateAssignment
from nbgrader.converters.base import NbGraderException

from mclib._errors import CourseError
from mclib.classroom.opening import open_classroom
from mclib.grading import release as releasing
from mclib.lms.gradescope.autograder import write_autograder
from mclib.site.sheets import class_sheets
from tests.grading.classes import answer, check, function, hidden, locked, make_course, stock, write_source
from tests.lms.samples import tree, zipped

SETTINGS = """from mclib.authoring.release_steps import RELEASE_STEPS
c.GenerateAssignment.preprocessors = RELEASE_STEPS"""
TASK = """\
### Triple (2 points)

Write `triple(x)`.

```python solution
def triple(x):
    return x + 2 * x
```

Idea: Add it to its double.

```python cases
case(2, expect=6)
hidden(-7, expect=-21)
```

```python right
return sum([x, x, x])
```
"""
SOLVED = "def double(x):\n    return 2 * x"
CASE = "assert double(-731) == -1462"


def sheet(solution=function("double(x)", "return 2 * x"), test=hidden(CASE)):  # noqa: B008
    return [text("# Homework"), answer("double", solution), check("t", f"assert double(2) == 4{test}", 1)]


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    return make_course(tmp_path_factory.mktemp("leaks") / "class", {"hw": sheet()}, SETTINGS).root


@pytest.fixture
def course(template, tmp_path, monkeypatch):
    monkeypatch.setattr(releasing, "_faults", lambda *arguments: [])  # grading the solutions takes seconds
    return open_classroom(shutil.copytree(template, tmp_path / "class"))


def refusal(course, cells=None, files=None):
    """Release a sheet that must be refused, and return the message."""
    write_source(course, "hw", "hw", cells or sheet())
    for name, content in (files or {}).items():
        (course.source("hw") / name).parent.mkdir(exist_ok=True)
        (course.source("hw") / name).write_bytes(content.encode() if isinstance(content, str) else content)
    before = [tree(course.root / step) for step in ("source", "release")]
    with pytest.raises(CourseError, match="was not released") as error:
        releasing.release(course, "hw")
    assert [tree(course.root / step) for step in ("source", "release")] == before
    return str(error.value)


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("```python ", "```", 5),
        ("```python ", "```{python} ", None),
        ("python right", "python Right", 17),
        ("python right", "python rigth", 17),
        ("python right", "python answer", 17),
        ("python right", "python", 17),
        ("```python right", "``python right", 17),
        ("```python right", "'''python right", 17),
        ("```python right\nreturn sum([x, x, x])\n```", "    ```python right\n    return 3 * x\n    ```", 17),
        ("```python right\nreturn sum([x, x, x])\n```", "- ```python right\n  return 3 * x\n  ```", 17),
        ("Idea:", "**Idea:**", 10),
        ("Idea:", "Answer:", 10),
        ("`triple(x)`.", "`triple(x)`.\nIdea: Add.", 4),
        (" solution\n", "-solution\n", 5),
    ],
)
def test_a_near_miss_of_the_notation_names_its_line(course, old, new, line):
    cells = [*sheet(), text(TASK.replace(old, new))]
    if line is None:  # any word may stand for the language
        write_source(course, "hw", "hw", cells)
        releasing.release(course, "hw")
        assert b"sum([" not in tree(course.release("hw"))["hw.ipynb"]
    else:
        assert f"line {line}" in refusal(course, cells)


@pytest.mark.parametrize("make", [code, nbformat.v4.new_raw_cell, text])
def test_a_task_in_the_wrong_cell_or_with_bare_blocks_is_refused(course, make):
    bare = TASK.replace(" solution", "").replace(" cases", "").replace(" right", "")
    assert "starts “### Triple (2 points) Write `triple(x)`.”, line" in refusal(
        course, [*sheet(), make(bare)]
    )
    assert "”, line 5" in refusal(course, [*sheet(), code(TASK)])


@pytest.mark.parametrize(
    ("begin", "end", "line"),
    [
        ("### START HIDDEN TESTS", "### END HIDDEN TESTS", 2),
        ("### BEGIN HIDDEN TEST", "### END HIDDEN TEST", 2),
        ("# begin hidden tests", "# end hidden tests", 2),
        ("y = 1  # begin hidden tests", "y = 2  # end hidden tests", 2),
        ("### BEGIN  HIDDEN_TESTS ###", "### END  HIDDEN_TESTS ###", 2),
        ("### BEGIN HIDEN TESTS", "### END HIDEN TESTS", 2),
        ("### HIDDEN TESTS BEGIN", "### HIDDEN TESTS END", 2),
        ("### BEGIN\xa0HIDDEN TESTS", "### END\xa0HIDDEN TESTS", 2),
        ("### BEGIN SECRET CASES", "### END SECRET CASES", 2),
        ("### BEGIN TESTS", "### END TESTS", 2),
        ("# Hidden tests start here", "# Hidden tests end here", 2),
        ("### HIDDEN TESTS", "", 2),
        ("# secret from here", "### END HIDDEN TESTS", 4),
        ("### BEGIN HIDDEN TESTS", "### END OF HIDDEN TESTS", 4),
        ("### BEGIN HIDDEN TESTS", "", 2),
    ],
)
def test_a_near_miss_of_a_marker_names_its_line(course, begin, end, line):
    assert f"the cell `t`, line {line}:" in refusal(course, sheet(test=f"\n{begin}\n{CASE}\n{end}"))


def highlighted(source):
    return "".join(f'<span class="n">{html.escape(word)}</span> ' for word in source.split(" "))


@pytest.mark.parametrize(
    ("name", "content", "what"),
    [
        ("hw.ipynb.orig", json.dumps({"source": function("old(x)", "return 1")}), "the end of a secret"),
        ("notes.txt", SOLVED, "the solution of `double`"),
        ("notes.txt", SOLVED.replace("\n", "\r\n").encode("utf-16"), "the solution of `double`"),
        ("data/typed.py", "def double(x: int) -> int:\n\treturn 2*x  # easy", "the solution of `double`"),
        ("hw.html", highlighted(SOLVED), "the solution of `double`"),
        (".hw.py.swp", b"\xff\x00\x93" + CASE.encode() + b"\x00", "the hidden test of `t`"),
        ("old.zip", zipped({"inner.zip": zipped({"hw.py": CASE})}), "inner.zip/hw.py: the hidden test"),
        ("old.gz", gzip.compress(CASE.encode()), "the hidden test of `t`"),
        ("old.zip", zipped({"hw.py": CASE})[:40], "cannot be opened"),
        ("other.py", "def triple(x):\n    return sum([x, x, x])", "a right answer to `triple`"),
        ("tasks.md", TASK.replace("triple", "other").replace("-7", "-8"), "line 5"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 15 else "",
)
def test_a_file_that_holds_a_secret_is_named(course, name, content, what):
    said = refusal(course, [*sheet(), text(TASK)], {name: content})
    assert name in said and what in said


def test_a_secret_in_another_cell_or_notebook_is_named(course):
    assert "“def double(x): return 2 * x”: the solution of `double`" in refusal(
        course, [*sheet(), code(SOLVED)]
    )
    assert "”: the hidden test of `t`" in refusal(course, [*sheet(), text(f"`{CASE}`")])
    solved = nbformat.writes(nbformat.v4.new_notebook(cells=[code(SOLVED)]))
    assert "solved.ipynb, in the cell" in refusal(course, files={"solved.ipynb": solved})


HAND_WRITTEN = "from mclib.tasks import *\ncheck(\n    CodeTask('double(x)', []),\n    Case(7, expect=14),\n)"


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (code(function("f(x)", "return 1")), "line 2: “### BEGIN SOLUTION” needs a cell of nbgrader's type"),
        (
            answer("f", "### BEGIN SOLUTION\n### END SOLUTION\nf = 1"),
            "line 2: “### END SOLUTION” ends an empty",
        ),
        (check("u", HAND_WRITTEN, 1), "line 4: “Case(7, expect=14),” has a hidden case"),
        (check("u", "assert True", 1, kind="markdown"), "is in a markdown cell"),
        (nbformat.v4.new_raw_cell("Read me", metadata=locked("u", "").metadata), "is in a raw cell"),
        (locked("double-statement", "Write it.\n\nIdea: Add.", kind="markdown"), "line 3"),
        (text("Why?\n\\begin{solution}\nBecause.\n\\end{solution}"), "line 2"),
        (text("Which?\n\n- One => No.\n+ Two => Yes."), "line 4"),
    ],
)
def test_a_cell_that_cannot_keep_its_secret_is_named(course, cell, message):
    assert message in refusal(course, [*sheet(), cell])


LONG = "ranked = np.sort(P, axis=1)\n    return ranked[:, -1] - ranked[:, -2]"
PROOF = "show: p*(1 - p) = 1/4 - (p - 1/2)^2"
ESSAY = "The two classes overlap, so that no line can separate them without an error."


@pytest.mark.parametrize(
    ("source", "kind", "copy"),
    [
        (
            function("f(P)", LONG),
            "code",
            "ranked = np.sort(\n P,\n axis=1,\n)\nranked[:, -1] – ranked[:, -2]",
        ),
        (f'f = r"""\n### BEGIN SOLUTION\n{PROOF}\n### END SOLUTION\n"""', "code", f"Hint: {PROOF}"),
        (ESSAY, "markdown", ESSAY.replace("overlap, ", "**overlap**,\n")),
    ],
)
def test_a_copy_is_found_though_it_is_laid_out_anew(course, source, kind, copy):
    assert "the solution of `f`" in refusal(course, [*sheet(), answer("f", source, 1, kind=kind), text(copy)])


def test_a_solution_in_a_packed_sentence_or_a_linked_picture_is_found(course):
    told = f"{TASK}\n```python wrong\n## no: Write def triple(x): return x + 2 * x\nreturn x\n```"
    assert "`triple-test`: the solution of `triple`" in refusal(course, [*sheet(), text(told)])
    essay = answer("essay", "![](answer.png)", 1, kind="markdown")
    assert "answer.png: only a solution" in refusal(course, [*sheet(), essay], {"answer.png": "a picture"})


def test_a_release_step_that_is_switched_off_is_noticed(course):
    course.config.ClearHiddenTests.enabled = False
    assert "in the cell `t`: the start" in refusal(course)


@pytest.mark.parametrize(
    ("link", "file"),
    [("Answer.PNG", "answer.png"), ("l\xf6sung.png", "lo\u0308sung.png"), ("figs\\a.png", "figs/a.png")],
)
def test_a_linked_picture_is_found_as_windows_and_macos_find_it(course, link, file):
    essay = answer("essay", f"![]({link})", 1, kind="markdown")
    assert ".png: only a solution" in refusal(course, [*sheet(), essay], {file: "a picture"})


def test_the_picture_of_a_solution_stays_behind(course):
    essay = answer(
        "essay", "=== BEGIN SOLUTION ===\n![](attachment:a.png)\n=== END SOLUTION ===", 1, kind="markdown"
    )
    essay["attachments"] = {"a.png": {"image/png": "c2VjcmV0IHBpY3R1cmUgb2YgYSBzb2x1dGlvbg=="}}
    write_source(course, "hw", "hw", [*sheet(), essay])
    releasing.release(course, "hw")
    assert b"c2VjcmV0" not in tree(course.release("hw"))["hw.ipynb"]
    del course.config.GenerateAssignment["preprocessors"]  # nbgrader's own steps keep it
    assert "picture a.png" in refusal(course, [*sheet(), essay])


def test_what_only_looks_like_a_secret_is_handed_out_and_listed(course):
    cells = [
        *sheet(test=hidden(f"import math\nassert double(2) == 4\n{CASE}")),
        text("## 2nd solution\n\nSet `result = True` or `result = False`.\n\n```python\nresult = None\n```"),
        code(
            '# find solution\n# hidden tests follow later\ndef f():\n    """Check it.\n    """\nimport math'
        ),
        answer("result", "### BEGIN SOLUTION\nresult = True\n### END SOLUTION", 1),
        code("def draw(r):\n    x0 = 1  # start solution\n    # Begin your solution here"),
        code(f"{SOLVED}\n# end of solution", metadata={"tags": ["mclib-public"]}),
    ]
    write_source(course, "hw", "hw", cells)
    (course.source("hw") / "tools.py").write_text(
        "def scale(x):\n    return 2 * x  # no BEGIN SOLUTION is needed in a file", encoding="utf-8"
    )
    assert (
        releasing.release(course, "hw").files
        == ["hw.ipynb", "tools.py"]
        == sorted(tree(course.release("hw")))
    )


def test_nbgraders_own_release_the_site_and_gradescope_are_guarded_too(course, tmp_path):
    for folder in (course.source("hw"), course.release("hw")):
        (folder / "hw.py").write_text(SOLVED, encoding="utf-8")
    with pytest.raises(CourseError, match=r"hw\.py: the solution"):
        class_sheets(course.root)
    with pytest.raises(CourseError, match=r"hw\.py: the solution"):
        write_autograder(course, "hw", tmp_path / "autograder.zip")
    assert not (tmp_path / "autograder.zip").exists()
    with pytest.raises(NbGraderException):
        stock(GenerateAssignment, course, "hw", force=True)
    assert not course.release("hw").exists()
