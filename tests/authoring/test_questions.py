"""Questions and written tasks: what is refused, what a check says, and what follows an edit."""

import copy
import json

import pytest
from traitlets.config import Config

from mclib._errors import CourseError
from mclib.authoring.cells import PACKED
from mclib.authoring.examining import Examiner
from mclib.authoring.numbering import stamp
from mclib.authoring.preparing import prepare
from mclib.authoring.sheets import _release
from mclib.files.labels import grade_id
from mclib.tasks import unpack
from tests.authoring.manual import example
from tests.authoring.test_preparing import prepared
from tests.tasks.judge import finding

NUMBER, FORMULA, ONE, SEVERAL, WRITTEN = map(example, ("alarm", "forecast (", "loss", "softmax", "smooth"))
VALUE = (
    "### T (2 points)\n\n```python solution\nt = 3 / 11\n```\n\n```python cases\nhidden(expect=3 / 11)\n```"
)


def question(role, *lines, worth="1 point"):
    return "\n".join([f"### Title ({worth})", f"```text {role} x", *lines, "```"])


def checks(text):
    return [*map(unpack, PACKED.findall("".join(cell.source for cell in prepared(text)[0].cells)))]


def handout(notebook):
    stamp([notebook := copy.deepcopy(notebook)])
    return _release("quiz", notebook)


@pytest.mark.parametrize(
    ("role", "key", "right", "wrong"),
    [
        ("number", "0.3 ± 0.1", ["0.2", "0.4", "'2/5'", "0,25", "np.float32(0.3)"], ["0.4001", "-0.3"]),
        ("number", "-200 +- 1%", ["-198", "'−202'"], ["-197.9", "200"]),
        ("number", "25% +/- 1%", ["0.26", "'24%'"], ["0.261"]),
        ("number", "1127", ["'1,127'", "1127.0", "np.array(1127)"], ["1127.001", "True", "[1127, 1]"]),
        ("number", "1e-15 ± 1%", ["1.005e-15"], ["0", "2e-15"]),
        ("number", "0", ["0.1 + 0.2 - 0.3", "'?0'"], ["1e-6", "'0/0'", "'9^9^9'", "float('nan')"]),
        ("formula", "|p|", ["'sqrt(p^2)'", "abs(__import__('sympy').Symbol('p'))"], ["'p'", "1", "'q'"]),
        ("formula", "-ln(1 - p)", ["'log(1/(1-p))'"], ["'ln(1-p)'", "'log(-1)'", "'p + p^2/2'"]),
        ("formula", "log(pT)", ["'ln p + ln T'"], ["'log(p t t)'"]),
        ("formula", "T", ["'sqrt(T^2)'"], ["'p'"]),
    ],
)
def test_what_counts_as_right(role, key, right, wrong):
    shown, hidden = checks(question(role, *["var p, T > 0"] * (role == "formula"), f"+ {key} => Because."))
    assert [typed for typed in right + wrong if finding(shown, f"x = {typed}", hidden).passed] == right


@pytest.mark.parametrize(
    ("text", "one", "other"),
    [
        (NUMBER, "+ 3/11", "+ 4/11"),
        (FORMULA, "+ p(1 - p)", "+ p"),
        (ONE.replace("+ The", "- The").replace("- The 0-1", "+ The 0-1"), None, ONE),
        (SEVERAL, "+ Adding", "- Adding"),
        (WRITTEN, "is tiny", "is small"),
        (VALUE, "3 / 11", "4 / 11"),
    ],
)
def test_the_handout_is_the_same_whatever_the_answer(text, one, other):
    first, second = (handout(prepared(t)[0]) for t in (text, text.replace(one, other) if one else other))
    assert first == second


@pytest.mark.parametrize(
    ("text", "answer", "reading"),
    [
        (NUMBER, "threshold = '3/11'", "0.2727272727"),
        (FORMULA, "honest_risk = 'p − p²'", "p - p**2"),
        (ONE, "honest_loss = 'B.'", "(b)"),
        (SEVERAL, "unchanged = 'CA'", "(a) and (c)"),
        (VALUE, "t = 3 / 11", "0.272727"),
    ],
)
def test_a_students_check_only_records(text, answer, reading):
    said = finding(checks(text)[0], answer)
    assert (said.recorded, said.passed, said.mistake) == (True, False, None)
    assert f"read as {reading}\n" in said.message


def test_without_points_a_question_is_marked_at_once():
    (shown,) = checks(NUMBER.replace("2 points", "optional"))
    assert finding(shown, "threshold = '0,27'").passed
    mistakes = [finding(shown, f"threshold = {typed}") for typed in ("0.73", "0.3", "27.3", "0.9")]
    assert [said.mistake for said in mistakes] == ["Costs swapped", "rounded too far", "factor of 100", None]
    assert not any("3/11" in said.message or said.needs_review for said in mistakes)


@pytest.mark.parametrize("typed", ["'0.987654'", "'987654 birds'", "27.3"])
def test_the_final_feedback_quotes_nothing_since_the_answer_could_hold_a_hidden_case(typed):
    shown, hidden = checks(NUMBER)
    said = finding(shown, f"threshold = {typed}", hidden)
    assert "987654" not in said.message and "The answer is `3/11`" in said.message
    assert (said.quotes, said.needs_review) == (False, typed != "'0.987654'")


@pytest.mark.parametrize(
    ("text", "old", "new", "line", "why"),
    [
        (NUMBER, " ± 0.005", "", 6, "say how near"),
        (NUMBER, "0.005", "-0.005", 6, "say how near"),
        (NUMBER, "3/11 ", "1,127 ", 6, "may mean 1.127 or 1127"),
        (NUMBER, "3/11 ", "three ", 6, "has no meaning"),
        (NUMBER, "- 8/11", "- 0.27", 7, "would pass for the right"),
        (NUMBER, "- 8/11", "+ 8/11", 7, "only one answer"),
        (NUMBER, "- 8/11", "-8/11", 7, "left margin"),
        (NUMBER, "+ 3/11 ± 0.005", "- 3/11", 5, "starts with `\\+`"),
        (NUMBER, "number threshold", "number", 5, "a name"),
        (NUMBER, "number threshold", "number lambda", 5, "a name"),
        (NUMBER, "number threshold", "number mark", 5, "a name"),
        (NUMBER, "2 points", "1 + 1 points", 1, "just one"),
        (NUMBER + "\n\n```python cases\ncase()\n```", "", "", 11, "no use"),
        (NUMBER + "\n\n" + ONE, "", "", 15, "its own cell"),
        (FORMULA, "var p\n", "", 6, "name the variables"),
        (FORMULA, "var p", "var p q", 6, "with commas"),
        (FORMULA, "+ p(1 - p)", "+ q(1 - p)", 7, "“q” has no meaning"),
        (FORMULA, "+ p(1 - p)", "+ log(p - 100)", 7, "too few of the points"),
        (ONE, "- The abs", "+ The abs", 8, "write `several`"),
        (ONE, "score =>", "score ->", 7, "=> why"),
        (ONE, "- The abs", "* The abs", 8, "left margin"),
        (ONE, "The absolute error", "The 0-1 loss", 8, "twice"),
        (question("several", "+ Only => Yes."), "", "", 3, "two to eight"),
        (WRITTEN, "[1.5]", "[2]", 10, "add up to 3.5"),
        (WRITTEN, "[1.5]", "1.5 points:", 12, "what earns"),
        (WRITTEN, "3 points", "optional", 5, "needs points"),
        (WRITTEN, "text written why_smooth", "text", 10, "needs one block"),
        (WRITTEN, "text rubric", "text rubrik", 10, "shown to students"),
    ],
)
def test_a_malformed_task_is_refused_with_its_line(text, old, new, line, why):
    with pytest.raises(CourseError, match=f"line {line},.*{why}"):
        prepared(text.replace(old, new))


def test_a_heading_with_points_and_no_answer_is_refused():
    for cells in (
        [WRITTEN.partition("```")[0], "More words.", NUMBER],
        [NUMBER, "## Part B\n### Why? (1 point)"],
    ):
        with pytest.raises(CourseError, match="promises points"):
            handout(prepared("# Quiz", *cells)[0])
    assert handout(prepared("# Quiz", "## Part A (2 points)", "Some words.", NUMBER)[0])


def test_a_question_that_is_given_points_later_becomes_secret():
    notebook, cells, _ = prepared(ONE.replace("1 point", "optional"))
    cells["honest_loss-test"].metadata.nbgrader.points = 2
    with pytest.raises(CourseError, match="a question's answer"):
        handout(notebook)
    prepare(notebook)
    (test,) = (cell.source for cell in handout(notebook).cells if grade_id(cell) == "honest_loss-test")
    assert [unpack(text).right for text in PACKED.findall(test)] == [""]


def test_a_corrected_answer_takes_the_solution_along_and_leaves_the_handout():
    notebook, cells, _ = prepared(NUMBER)
    before, test = handout(notebook), cells["threshold-test"]
    test.source = test.source.replace("+ 3/11", "+ 4/11")
    prepare(notebook)
    shown, hidden = map(unpack, PACKED.findall(test.source))
    assert "4/11" in cells["threshold"].source and finding(shown, cells["threshold"].source, hidden).passed
    assert handout(notebook) == before


def test_options_that_are_moved_only_in_the_statement_are_refused():
    notebook, cells, _ = prepared(ONE)
    statement = cells["honest_loss-statement"]
    statement.source = statement.source.replace("Brier score", "squared error")
    prepare(notebook)
    statement.source = statement.source.replace("squared error", "0-1 loss")
    with pytest.raises(CourseError, match="same order"):
        prepare(notebook)


def test_a_rubric_must_follow_the_points():
    notebook, cells, _ = prepared(WRITTEN)
    cells["why_smooth-statement"].source = cells["why_smooth-statement"].source.replace(
        "3 points", "4 points"
    )
    with pytest.raises(CourseError, match="add up to 3, but the task has 4"):
        prepare(notebook)


def test_a_reason_may_mention_a_task():
    shown, hidden = checks(NUMBER.replace("There the", "As in Task {threshold}, the"))
    assert "As in Task 1, the" in finding(shown, "threshold = 3 / 11", hidden).message


@pytest.mark.parametrize("block", [1, 3])
def test_a_file_with_the_model_answer_or_the_rubric_is_not_handed_out(tmp_path, block):
    (path := tmp_path / "notes.txt").write_text(WRITTEN.split("```")[block].partition("\n")[2])
    with pytest.raises(CourseError, match=r"(model answer|rubric) of `why_smooth`"):
        Examiner({"quiz": prepared(WRITTEN)[0]}, Config()).examine({}, {path.name: path})


def test_the_last_cell_says_what_is_answered(tmp_path, monkeypatch, capsys):
    notebook = handout(prepared(NUMBER, WRITTEN)[0])
    cells, namespace = {grade_id(cell): cell for cell in notebook.cells}, {}

    def last_cell(threshold, essay):
        cells["why_smooth"].source = essay
        (tmp_path / "quiz.ipynb").write_text(json.dumps(notebook))
        exec(f"{threshold}\n{cells['threshold-test'].source}", namespace)
        capsys.readouterr()
        exec(cells["standing"].source, namespace)
        return capsys.readouterr().out

    stub = cells["why_smooth"].source
    assert "cannot see" in last_cell("threshold = 1", stub)
    monkeypatch.setenv("JPY_SESSION_NAME", str(tmp_path / "quiz.ipynb"))
    for essay in (stub, " "):
        assert "not started · 0 of 2" in (shown := last_cell(cells["threshold"].source, essay))
        assert "no answer" in shown and shown.endswith("0 of 5 points so far.\n")
    shown = last_cell("threshold = 1", "Because.")
    assert shown.count("answered: marked after you hand in") == 2 and "Up to 5 more" in shown
    assert last_cell("threshold = 3 / 11", "Because.") == shown
