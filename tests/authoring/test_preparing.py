"""From a task's one source to its cells, and back from edits made in those."""

import copy

import pytest
from nbformat.v4 import new_markdown_cell, new_notebook

from mclib._errors import CourseError
from mclib.authoring.cells import PACKED
from mclib.authoring.draws import drawn
from mclib.authoring.preparing import prepare
from mclib.authoring.release_steps import FollowEdits
from mclib.files.labels import grade_id
from mclib.tasks import unpack
from tests.tasks.judge import finding

TASK = """\
### Total (2 points)

Add the rows.

```python solution
def total(A):
    return A.sum(axis=1) / 7
```

```python cases
case([[7, 14]], expect=[3])
def draw(r):
    return r.numbers(r.n, r.g)
```

```python wrong
## columns: You add the columns.
axis=1 => axis=0
```
"""


def prepared(*texts):
    notebook = new_notebook(cells=[*map(new_markdown_cell, texts)])
    notices = prepare(notebook)
    return notebook, {grade_id(cell): cell for cell in notebook.cells}, notices


def judged(cells, body):
    task, hidden = map(unpack, PACKED.findall(cells["total-test"].source))
    return finding(task, f"def total(A):\n    {body}", *hidden)


def test_a_mistake_is_recognised_however_it_is_written():
    cells = prepared(TASK)[1]
    assert judged(cells, "return [sum(row) / 7 for row in A]").passed
    assert judged(cells, "return [sum(column) / 7 for column in zip(*A)]").mistake == "columns"
    assert judged(cells, "return np.sin(A[:, 0])").mistake is None


def test_remembering_the_visible_cases_earns_nothing():
    cells = prepared(TASK)[1]
    task = unpack(PACKED.search(cells["total-test"].source)[1])
    table = {str(case.arguments[0].tolist()): case.expect.tolist() for case in task.cases}
    assert "fails a hidden case" in judged(cells, f"return {table}.get(str(A.tolist()))").message


def test_edits_are_kept_and_the_cases_follow_them():
    notebook, cells, _ = prepared(TASK)
    untouched = copy.deepcopy(notebook)
    prepare(notebook)
    assert notebook == untouched
    cells["total"].source = cells["total"].source.replace("/ 7", "/ 3")
    with pytest.raises(CourseError, match=r"`total-test`.*solution fails visible case 1"):
        prepare(notebook)
    cells["total-test"].source = "# mine\n" + cells["total-test"].source.replace("expect=[3]", "expect=[7]")
    cells["total-test"].metadata.nbgrader.points = 5
    prepare(notebook)
    assert judged(cells, "return A.sum(axis=1) / 3").passed
    assert cells["total-test"].source.startswith("# mine")
    assert "(5 points)" in cells["total-statement"].source


def test_line_ends_and_trailing_spaces_make_no_difference():
    assert prepared(TASK.replace("\n", " \r\n"))[1] == prepared(TASK)[1]


def test_a_helper_and_a_blank_line_stay_inside_the_solution():
    helped = 'import math\ndef total(A):\n    """Sums."""\n\n'
    lines = prepared(TASK.replace("def total(A):\n", helped))[1]["total"].source.split("\n")
    assert lines[:4] == ["def total(A):", '    """Sums."""', "    ### BEGIN SOLUTION", "    import math"]


def test_points_changed_in_two_ways_are_refused():
    notebook, cells, _ = prepared(TASK)
    cells["total-test"].metadata.nbgrader.points = 5
    cells["total-statement"].source = cells["total-statement"].source.replace("2 points", "3 points")
    with pytest.raises(CourseError, match="Make the two agree"):
        prepare(notebook)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("axis=1 => axis=0", "axis=1 => axis=-1", "“columns” passes every case"),
        ("axis=1 => axis=0", "axis=2 => axis=0", "holds no `axis=2`"),
        ("python wrong", "python right", "right answer 1 disagree"),
        (" (2 points)", "", "starts with a heading"),
        ("(2 points)", "(1 + 1 points)", "for each number of points"),
        ("r.numbers", "r.nothing", "cases raise AttributeError"),
        ("Add the rows.", "See Task {other}.", "no task has that name"),
        ("python solution", "python", "needs one block marked `solution`"),
    ],
)
def test_a_faulty_task_is_explained(old, new, message):
    with pytest.raises(CourseError, match=message):
        prepared(TASK.replace(old, new))


def test_two_mistakes_that_look_alike_are_reported_and_not_named():
    twin = "axis=1 => axis=0\n## other: Something else.\nA.sum => A.T.sum"
    _, cells, notices = prepared(TASK.replace("axis=1 => axis=0", twin))
    assert "tells “columns” from “other”" in notices[0]
    assert judged(cells, "return A.sum(axis=0) / 7").mistake is None


def test_stock_nbgrader_cannot_hand_out_a_task_that_was_never_released():
    with pytest.raises(ValueError, match="mclib release"):
        FollowEdits().preprocess(new_notebook(cells=[new_markdown_cell(TASK)]), {})


def test_draws_repeat_and_vary():
    def draw(r):
        return r.labels(r.n + 4).tolist(), r.g, r.numbers(2).dtype.kind

    cases = drawn(draw, "seed", 20)
    assert cases == drawn(draw, "seed", 20) != drawn(draw, "other", 20)
    assert {len(set(y)) == g for y, g, _ in cases} == {True, False}
    assert {kind for *_, kind in cases} == {"i", "f"}
