"""Mathematics as it is written: in LaTeX, in Unicode, and among sentences."""

from random import Random

import pytest

from mclib.proofs import check
from mclib.proofs.printing import RELATION_TEX, tex, text
from mclib.proofs.reading.lexer import token_lines
from mclib.proofs.reading.proof import read_proof
from mclib.proofs.syntax import Node
from tests.proofs import test_soundness
from tests.proofs.corpus import problem_of, statements_of

PROBLEM = """index k, j in 1..g
index i in 1..n
var p[k], theta[k], v[i], x, c, T, p_hat[k], ell_CE
var y in 1..g
let f(u) = u^2
let R(t[k]) = sum_k(t[k]^2)
given positive: p[k] > 0
allow log_bound
goal: R(theta) >= 0
"""


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"\sum_{k=1}^g p_k \log \theta_k", "sum_k(p[k]*log(theta[k]))"),
        (r"\frac{1}{n}\sum_i v_i \left(x - c\right)^2", "(1/n)*sum_i(v[i]*(x - c)^2)"),
        ("Σᵢ vᵢ(x − c)²", "sum_i(v[i]*(x - c)^2)"),
        (r"\mathbb{1}[y = k] + \delta_{jk}", "[y = k] + [j = k]"),
        (r"\sum_{k \ne y} p_k", "sum_k([k != y]*p[k])"),
        (r"\frac{\partial R}{\partial \theta_j}", "grad(R, theta)[j]"),
        (r"(\nabla R(\theta))_j", "grad(R, theta)[j]"),
        ("f''(x)", "hess(f, x)"),
        ("e^{-x}", "exp(-x)"),
        ("pᵀθ", "p^T theta"),
        (r"\langle p, \theta \rangle", "p^T theta"),
        ("n‖θ − p‖²", "n*‖theta - p‖^2"),
        ("2|x - c|", "2*|x - c|"),
        (r"\hat{p_k} + \log_e x^2 + {x \over 2}", "p_hat[k] + log(x^2) + (x/2)"),
        (r"\sum_{j=1} p(j) + \sum_{k \in \{1, \dots, g\}} p_k", "sum_j(p[j]) + sum_k(p[k])"),
        (r"R_\theta(p) + \ell_{\text{CE}}", "R(p) + ell_CE"),
        ("1/T + f^2(x)", "1/T + f(x)^2"),
    ],
)
def test_a_formula_means_what_it_means_on_paper(written, meant):
    (statement,) = statements_of(f"0 < {written}", problem_of(PROBLEM))
    assert text(statement.steps[0].right) == meant


def outline(node):
    """A tree, whatever its brackets, and wherever in a product its minus signs stand."""
    node = node.bare()
    if node.op == "xlogy":
        return outline(Node("mul", (node.args[0], Node("log", node.args[1:]))))
    parts = [outline(arg) for arg in node.args]
    if node.op == "neg":
        return ("mul", ("-",), *(parts[0][1:] if parts[0][0] == "mul" else parts))
    if node.op in ("add", "mul"):
        parts = [inner for part in parts for inner in (part[1:] if part[0] == node.op else [part])]
    return (
        node.op,
        *([node.sym.name] if node.symbol else []),
        *([node.value] if node.op == "num" else parts),
    )


def misread(seed, count):
    random, problem = Random(seed), problem_of(test_soundness.PROBLEM)
    for _ in range(count):
        terms = [test_soundness.random_expression(random, random.choice([1, 2, 3])) for _ in range(3)]
        (typed,) = statements_of("have: {} = {} <= {}".format(*terms), problem)
        rows = [f"&{RELATION_TEX[step.relation]} {tex(step.right)}" for step in typed.steps]
        source = "\\begin{align*}\n" + tex(typed.terms[0]) + " \\\\\n".join(rows) + "\n\\end{align*}"
        proof = read_proof(token_lines(source), problem, lambda *_: True)
        found = [(outline(s.left), s.relation, outline(s.right)) for c in proof.statements for s in c.steps]
        if proof.faults or found != [(outline(s.left), s.relation, outline(s.right)) for s in typed.steps]:
            yield source


def test_a_random_proof_is_read_back_from_its_typeset_form():
    assert list(misread(seed=0, count=150)) == []


@pytest.mark.parametrize(
    ("claim", "taken"),
    [
        ("1/2x = x/2", "1/2*x"),
        ("log (2p_k)^2 = 2 log(2p_k)", "log((2*p[k])^2)"),
        (r"2\frac{1}{2} x = x", "2*(1/2)*x"),
        ("Σ_k p_k - 1 = Σ_k p_k - g", "sum_k(p[k] - 1)"),
    ],
)
def test_the_reading_that_holds_is_taken_and_named(claim, taken):
    report = check(PROBLEM, claim)
    assert report.marks == ((1, "proved"),)
    assert f"It was read with `{taken}`" in report.message


def test_a_step_is_false_if_every_reading_is():
    report = check(PROBLEM, "1/2x = x")
    assert (report.verdict, report.needs_review) == ("refuted", False)


def test_a_problem_has_one_reading():
    assert "ambiguous" in check("var x\ngoal: 1/2x = x/2", "1 = 1").message


@pytest.mark.parametrize(
    "claim",
    [
        "6 = 3!",
        "x = 2 tan x",
        "x + q = x",
        "x + 1 = x cm",
        "WLOG the first is largest, so p_1 >= p_k",
        "∫ x\n= 2x",
    ],
)
def test_a_step_is_not_called_false_unless_all_of_it_was_read(claim):
    report = check(PROBLEM, claim)
    assert "refuted" not in [status for _, status in report.marks]
    assert (report.credit, report.needs_review) == (0, True)


@pytest.mark.parametrize("ending", ["= 3x perhaps", "= 3x + ∫ x", "= 3x + q"])
def test_a_last_result_that_is_in_doubt_goes_to_a_person(ending):
    report = check("var x\nlet f(u) = u^2\nfind: grad(f, x) using x", f"f'(x) = 2x\nf'(x) {ending}")
    assert (report.credit, report.needs_review) == (0, True)


@pytest.mark.parametrize(
    "words", ["Assume", "Suppose that", "Since", "We are given", "Clearly", "WLOG", "Let"]
)
def test_a_sentence_adds_no_assumption(words):
    report = check("var x\ngoal: x^3 >= 0", f"{words} x > 0. Then x^3 >= 0.")
    assert (report.verdict == "proved", report.credit) == (False, 0)


def test_what_cannot_be_read_goes_to_review():
    report = check("var a, b\ngoal: a^2 + b^2 >= 2*a*b", "a^2 + b^2 - 2ab = (a - b)^2\n∫ a db >= 0")
    assert (report.verdict, report.line, report.needs_review) == ("invalid", 2, True)
    assert "not read" in report.to_markdown()


def test_latex_survives_a_string_that_is_not_raw():
    typed = "\\sum_k \frac{\theta_k^2}{2} \times 2 \\ge 0 \text{ as } p_k \neq 0"
    assert "\t" in typed
    assert check(PROBLEM, typed).verdict == "proved"


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("indent", ["", "\t"])
@pytest.mark.parametrize("name", ["m", "o", "extra", "value"])
def test_line_ends_and_tabs_are_not_taken_for_lost_backslashes(end, indent, name):
    def judged(bound):
        lines = ["index k in 1..g", f"var {name}", f"goal: 1 + {name}^2 > 0", "proof", "show: 1 +"]
        report = check(end.join([*lines, f"{indent}{name}^2 >= {bound}", f"{indent}> 0"]))
        return report.verdict, report.line

    assert judged(1) == ("proved", None)
    assert judged(2) == ("refuted", 6)


@pytest.mark.parametrize("claim", [r"so x \neq qq \,", r"so x \neq x \,", r"\boxed{qq}"])
def test_a_faulty_line_is_judged_alike_with_and_without_its_backslashes(claim):
    problem, proof = "var x\ngoal: x^2 + 1 > 0", f"show: x^2 >= 0\n{claim}"
    raw = check(problem, proof)
    swallowed = check(problem, proof.replace(r"\n", "\n").replace(r"\b", "\b"))
    assert raw.verdict != "proved"
    assert (swallowed.verdict, swallowed.credit) == (raw.verdict, raw.credit)


def test_the_problem_may_be_pasted_above_the_proof_but_not_changed():
    proof = "proof\nshow: R(theta) = sum_k(theta[k]^2) >= 0"
    assert check(PROBLEM, PROBLEM + proof).verdict == "proved"
    assert check(PROBLEM, PROBLEM.replace("p[k] > 0", "p[k] > 1") + proof).verdict == "invalid"


def test_steps_on_one_line_are_told_apart():
    report = check(PROBLEM, "x + x = 2x = x^2")
    assert report.message.startswith("Line 1 (step 2) is false")
    assert "| 1.2&nbsp;✗ |" in report.to_markdown()


def test_a_last_formula_that_is_false_as_guessed_goes_to_a_person():
    report = check("var x\ngoal: (x + 1)^2 = x^2 + 2*x + 1", "(x + 1)^2 = x^2 + 2x + 1\n(x + 1)^2 = x^2 + C")
    assert (report.credit, report.needs_review) == (0, True)


def test_a_pasted_statement_may_keep_a_bracket_open_for_several_lines():
    problem = "var x\ngiven (x +\n x\n ) > 0\ngoal: x > 0\n"
    assert check(problem, problem + "show: x > 0").verdict == "proved"


def test_a_function_that_is_spread_over_a_matrix_is_refused_at_its_line():
    problem = "index i in 1..n\nvar X[i, i], v[i]\nlet f(t[i]) = sum_i(t[i])\ngoal: f(v) = f(v)"
    report = check(problem, "show: 0 = 0\n = E_{i ~ v}[f(X[i] + v)]")
    assert (report.line, "whole matrix" in report.message) == (2, True)
