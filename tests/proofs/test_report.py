import pytest
from markdown_it import MarkdownIt

from mclib.proofs import check, typeset_problem
from mclib.proofs.printing import tex
from mclib.proofs.reading import parser

PROBLEM = """index k, j in 1..g
var p[k], x, theta_hat[k]
var y in 1..g
let f(t[k]) = sum_k(t[k]^2)
given positive: p[k] > 0
given simplex: sum_k(p[k]) = 1
allow log_bound
goal: sum_k(p[k]*log(p[k])) <= 0
"""


def test_a_false_step_comes_with_a_small_counterexample_and_both_values():
    report = check(PROBLEM, "show: sum_k(p[k])\n = 1\n = sum_k(p[k]^2)\n = 0")
    assert (report.verdict, report.line, report.line_text) == ("refuted", 3, "= sum_k(p[k]^2)")
    assert report.message.startswith("Line 3 is false. With g = 2, p = (")
    assert "the left side is 1 and the right side is " in report.message
    assert report.marks == ((2, "proved"), (3, "refuted"), (4, "unchecked"))


def test_an_undefined_step_names_the_part():
    message = check(PROBLEM, "show: 1 + x/x = 2").message
    assert message == "Line 1 is undefined. With x = 0 it needs a division by 0, in `x/x`."


def test_a_refuted_step_comes_before_an_earlier_undecided_one():
    report = check("var x\ngoal: exp(x) > x", "have: exp(x) > x\nshow: x > 0")
    assert (report.verdict, report.line) == ("refuted", 2)
    assert report.marks == ((1, "undecided"), (2, "refuted"))


def test_an_undecided_fact_is_not_used_below():
    report = check("var x\ngoal: exp(x) > x", "have: exp(x) > x\nshow: exp(x) > x")
    assert report.marks == ((1, "undecided"), (2, "undecided"))


def test_a_forgotten_lemma_is_named():
    report = check("var x\nallow log_bound\ngoal: exp(x) > x", "show: exp(x) >= 1 + x > x")
    assert report.verdict == "undecided"
    assert "`by log_bound`" in report.message


def test_an_incomplete_proof_says_what_was_shown_and_what_is_wanted():
    report = check(PROBLEM, "show: sum_k(p[k]) = 1 > 0")
    assert (report.verdict, report.line) == ("incomplete", None)
    assert "`sum_k(p[k]) > 0`" in report.message
    assert "`sum_k(p[k]*log(p[k])) <= 0`" in report.message


@pytest.mark.parametrize(
    ("typed", "typeset"),
    [
        ("sum_k(p[k])*x", r"\left(\sum_{k} p_{k}\right)\,x"),
        ("sum_k(p[k] - x)", r"\sum_{k} (p_{k} - x)"),
        ("sum_k(p[k])^2", r"{\left(\sum_{k} p_{k}\right)}^{2}"),
        ("x - (x - 1)/2", r"x - \frac{x - 1}{2}"),
        ("x - -x*2", r"x - (-x \cdot 2)"),
        ("2*(1/2)", r"2 \cdot \frac{1}{2}"),
        ("theta_hat[y]*[y != k]", r"\hat{\theta}_{y}\,[y \ne k]"),
        ("hess(f, p)[j, k]", r"\partial_{j}\partial_{k} f(p)"),
    ],
)
def test_typesetting_keeps_the_meaning(typed, typeset):
    assert tex(parser.parse_expression(typed, parser.parse_problem(parser.split(PROBLEM)[0]))) == typeset


def test_each_step_is_marked_with_its_reason():
    proof = "show: sum_k(p[k]*log(p[k]))\n <= sum_k(p[k]*(p[k] - 1)) by log_bound # termwise\n <= 0"
    report = check(PROBLEM, proof)
    assert "| 2&nbsp;✓ |" in report._repr_markdown_()
    assert "| by log&#95;bound; termwise |" in report._repr_markdown_()
    page = report.to_html(lambda source: f"<m>{source}</m>", problem=False)
    assert page.count('class="mc-proof-row mc-proof-proved"') == 2
    assert "mc-proof-problem" not in page


def test_a_students_comment_stays_text():
    report = check(PROBLEM, r"show: x = x # <img src=x onerror=alert(1)> [a](http://b.c) $\href{x}$ | `z`")
    for page in (MarkdownIt("commonmark").enable("table").render(report.to_markdown()), report.to_html(str)):
        assert "&lt;img src=x" in page
        assert "<img" not in page
        assert "<a " not in page
    assert r"\href" not in report.to_markdown()


def test_a_problem_can_be_typeset_alone():
    assert r"\sum_{k} p_{k} = 1" in typeset_problem(PROBLEM)._repr_markdown_()
    assert typeset_problem(PROBLEM).to_html(str).count("mc-proof-row") == 7  # two declarations share one
    with pytest.raises(ValueError, match="Line 1"):
        typeset_problem("goal: x = 1")
