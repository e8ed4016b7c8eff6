import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose

from mclib import LeastSquaresObjective, LogisticObjective, SoftmaxObjective, load_digits

X = [[1, 2], [-1, 0], [3, -2]]


def squared_error(y, scores):
    return (scores[0] - y) ** 2 / 2


def bernoulli(y, scores):
    p = 1 / (1 + sp.exp(-scores[0]))
    return -y * sp.log(p) - (1 - y) * sp.log(1 - p)


def cross_entropy(y, scores):
    return -sp.log(sp.exp(scores[y]) / sum(map(sp.exp, scores)))


@pytest.mark.parametrize(
    ("objective", "y", "loss"),
    [
        (LeastSquaresObjective(X, [2, -1, 5], l2=0.3), [2, -1, 5], squared_error),
        (LogisticObjective(X, [1, 0, 1], l2=0.3), [1, 0, 1], bernoulli),
        (SoftmaxObjective(X, [2, 0, 1], 3, l2=0.3), [2, 0, 1], cross_entropy),
    ],
)
def test_derivatives_equal_sympys(objective, y, loss):
    point = np.random.default_rng(0).normal(size=objective.shape)
    symbols = sp.symbols(f"w:{point.size}")
    W = sp.Matrix(symbols).reshape(point.size // 3, 3)
    risk = sum(loss(label, W * sp.Matrix([1, *x])) for x, label in zip(X, y, strict=True)) / 3
    formula = risk + 0.3 / 2 * sum(w**2 for w in W[:, 1:])
    gradient = sp.Matrix([formula]).jacobian(symbols)
    value, slope, hessian = sp.lambdify(symbols, [formula, gradient, gradient.jacobian(symbols)])(
        *point.ravel()
    )
    assert objective.value(point) == pytest.approx(value)
    assert_allclose(objective.gradient(point), slope.reshape(objective.shape), atol=1e-12)
    assert_allclose(objective.hessian(point), hessian, atol=1e-12)


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
def test_scores_of_a_thousand_are_exact():
    assert LogisticObjective([[1], [1]], [0, 1]).value([0, 1000]) == 500
    softmax = SoftmaxObjective([[1]], [1], 2)
    assert softmax.value([[0, 1000], [0, -1000]]) == 2000
    assert softmax.gradient([[0, 1000], [0, -1000]]).tolist() == [[1, 1], [-1, -1]]


def test_a_step_without_the_hessian_solves_the_newton_equation():
    digits = load_digits()
    objective = SoftmaxObjective(digits.X[:200, 20:45] / 16, digits.y[:200], 10, l2=0.1)
    W = np.zeros(objective.shape)
    gradient = objective.gradient(W) * 1e-6  # a small gradient asks for an exact step
    step = objective.newton_step(W, gradient)
    assert_allclose(objective.hessian(W) @ step.ravel(), -gradient.ravel(), atol=0.01 * abs(gradient).max())


def test_weights_without_an_intercept_are_refused():
    with pytest.raises(ValueError, match=r"shape \(3,\), intercept first"):
        LogisticObjective(X, [0, 1, 1]).gradient([0, 0])
