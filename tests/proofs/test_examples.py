"""An example of the givens may end a search only if its goal is really false."""

import pytest

from mclib.proofs import check
from mclib.proofs.reading import parser
from mclib.proofs.search.examples import Examples
from mclib.proofs.session import Session
from tests.proofs.corpus import problem_of


def is_ruled_out(expression, relation, x):
    problem = problem_of("index k, j in 1..g\nvar x\ngoal: x = x")
    session = Session(problem)
    poly = session.prover.meaning.of(session.term(parser.parse_expression(expression, problem), {}))
    examples = Examples(session.budget)
    examples.add({"g": 3}, [(("x", ()), x)])
    return examples.rule_out(poly, relation)


@pytest.mark.parametrize(
    ("expression", "relation", "x"),
    [
        ("x^2 - x", ">=", 0.5),
        ("x^2", ">", 0),
        ("x*exp(x)", "!=", 0),
        ("exp(x) - 1 - x", "=", 1),
        ("sum_k(k*x) - 7", ">=", 1),
    ],
)
def test_what_is_plainly_false_is_ruled_out(expression, relation, x):
    assert is_ruled_out(expression, relation, x)


@pytest.mark.parametrize(
    ("expression", "relation", "x"),
    [
        ("(x - 1)^2 + 10^(-30)", ">", 1),
        ("(x - 1/10)^2", ">=", 0.1),
        ("exp(-1000*x^2)", ">", 5),
        ("x^4", "!=", 1e-100),
        ("1 - exp(x)/(1 + exp(x))", ">", 100),
        ("log(1 + exp(x)) - x", ">", 100),
        ("log(1 + x^2) - x^2/2", ">=", 1e-9),
        ("100*x^2 - 1", "=", 0.1),
    ],
)
def test_rounding_rules_out_nothing(expression, relation, x):
    assert not is_ruled_out(expression, relation, x)


@pytest.mark.parametrize(
    ("givens", "goal", "proof"),
    [
        ("exp(x + y) = exp(z); y <= z", "x >= 0", "x + y = log(exp(x + y)) = z\nx = z - y >= 0"),
        ("x = 10^(-400)*y; y > 0", "x > 0", "x = 10^(-400)*y > 0"),
        ("x >= y; y >= z", "x - z + 10^(-15) > 0", "x - z + 10^(-15) > 0"),
        ("x >= y; y >= z", "x - z + exp(-40) >= 0", "x - z + exp(-40) >= 0"),
        ("x >= y; y >= z; z >= 0", "(1 + 10^(-15))*x >= z", "(1 + 10^(-15))*x >= z"),
    ],
)
def test_a_value_at_or_near_zero_loses_no_proof(givens, goal, proof):
    problem = "\n".join(["var x, y, z", *(f"given {each}" for each in givens.split("; ")), f"goal: {goal}"])
    assert check(problem, proof).verdict == "proved"
