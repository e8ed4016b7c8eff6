import pytest
import sympy

from mclib.proofs import check, from_sympy, to_sympy

PROBLEM = """index k, j, l in 1..g
var z[k], x
var y in 1..g
let Z = sum_k(exp(z[k]))
let L(t[k]) = log(sum_k(exp(t[k]))) - t[y]
given x > 0
"""
x, k, g = sympy.symbols("x k g")
z = sympy.IndexedBase("z")


@pytest.mark.parametrize(
    "expression",
    [
        "-x^2/3 + 1/(2*x) - sqrt(x + 1)",
        "(x + 1)^(-3/2)*2^(-x)*(1/2)^x",
        "(x^x)^x - exp(1)/x^2",
        "exp(z[k])/Z",
        "sum_k(z[k]*sum_j(z[j]*[j != k])/Z)",
        "prod_k(exp(z[k]) + 1)",
        "grad(L, z)[k]",
        "hess(L, z)[k, j]",
    ],
)
def test_a_round_trip_is_provably_equal(expression):
    claim = f"{expression} = {from_sympy(to_sympy(expression, PROBLEM))}"
    assert check(f"{PROBLEM}goal: {claim}", f"show: {claim}").verdict == "proved"


def test_a_bound_index_is_kept_apart_from_a_free_one():
    j = sympy.Symbol("j")
    assert to_sympy("z[k]/Z", PROBLEM) == z[k] / sympy.Sum(sympy.exp(z[j]), (j, 1, g))


def test_sizes_write_out_the_sums():
    assert to_sympy("Z/g", PROBLEM, sizes={"g": 2}) == (sympy.exp(z[1]) + sympy.exp(z[2])) / 2


def test_a_result_found_with_sympy_can_be_checked():
    found = from_sympy(sympy.simplify(sympy.diff(x / (1 + sympy.exp(-x)), x)))
    problem = "var x\nlet f(u) = u/(1 + exp(-u))\nfind: grad(f, x) using x, exp"
    assert check(problem, f"show: grad(f, x) = {found}").verdict == "proved"


def test_relations_and_decimals():
    assert from_sympy(sympy.Le(0.25 * x, sympy.Abs(x - 1))) == "x/4 <= sqrt((x - 1)^2)"


@pytest.mark.parametrize("value", [sympy.sin(x), sympy.I * x, sympy.oo, sympy.Symbol("a b"), "x + 1", [x]])
def test_what_the_language_cannot_say_is_refused(value):
    with pytest.raises(ValueError):
        from_sympy(value)


@pytest.mark.parametrize(
    ("expression", "sizes"), [("w + 1", None), ("x +", None), ("", None), ("x", {"n": 2})]
)
def test_unreadable_input_is_a_value_error(expression, sizes):
    with pytest.raises(ValueError):
        to_sympy(expression, PROBLEM, sizes)
