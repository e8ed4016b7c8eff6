import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics

from mclib import best_constant, brier_score, conditional_risk, empirical_risk, log_loss, zero_one_loss

LOSSES = [zero_one_loss, brier_score, log_loss]


def sample(seed, n=40, g=4):
    random = np.random.default_rng(seed)
    return random.integers(g, size=n), random.dirichlet(np.ones(g), size=n)


def test_risks_equal_scikit_learns():
    y, P = sample(0)
    h = P.argmax(axis=1)
    assert empirical_risk(log_loss, y, P) == pytest.approx(metrics.log_loss(y, P))
    assert empirical_risk(brier_score, y, P) == pytest.approx(metrics.brier_score_loss(y, P))
    assert empirical_risk(zero_one_loss, y, h) == pytest.approx(metrics.zero_one_loss(y, h))
    assert_allclose(zero_one_loss(y, P), zero_one_loss(y, h))


def test_two_classes_give_twice_the_binary_brier_score_and_the_bernoulli_loss():
    y, P = sample(1, g=2)
    assert_allclose(brier_score(y, P), 2 * (P[:, 1] - y) ** 2)
    assert_allclose(log_loss(y, P), -y * np.log(P[:, 1]) - (1 - y) * np.log(1 - P[:, 1]))


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
def test_zero_probabilities_are_exact():
    losses = log_loss([0, 1, 1], [[1, 0], [1, 0], [1, 1e-300]])
    assert losses.tolist() == [0, np.inf, -np.log(1e-300)]
    assert not np.signbit(losses[0])
    assert conditional_risk(log_loss, [0.5, 0.5, 0], [[0.5, 0.5, 0], [1, 0, 0]]).tolist() == [
        np.log(2),
        np.inf,
    ]


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("seed", range(4))
def test_no_constant_beats_the_best_constant(loss, seed):
    y, rivals = sample(seed, n=7)
    best = empirical_risk(loss, y, [best_constant(loss, y, 4)] * 7)
    assert all(best <= empirical_risk(loss, y, [rival] * 7) for rival in rivals)


@pytest.mark.parametrize("loss", LOSSES)
def test_empirical_risk_of_a_constant_is_conditional_risk_under_the_frequencies(loss):
    y, P = sample(2)
    expected = [empirical_risk(loss, y, [row] * len(y)) for row in P]
    assert_allclose(conditional_risk(loss, np.bincount(y) / len(y), P), expected)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(
    ("y", "prediction", "cause"),
    [
        ([0], [[0.5, 0.6]], "row 0 of prediction sums to 1.1"),
        ([0, 1], [[0.9, 0.8], [0.1, 0.2]], "transposed"),
        ([0], [[1.5, -0.5]], "negative"),
        ([0], [[np.nan, 0.5]], "NaN"),
        ([2], [[0.5, 0.5]], "out of range"),
        ([0, 1], [[0.5, 0.5]], "same length"),
        ([[0]], [[0.5, 0.5]], "shape"),
    ],
)
def test_bad_predictions_are_named(loss, y, prediction, cause):
    with pytest.raises(ValueError, match=cause):
        loss(y, prediction)


def test_risks_refuse_what_has_no_answer():
    with pytest.raises(ValueError, match="empty"):
        empirical_risk(zero_one_loss, [], [])
    with pytest.raises(ValueError, match="empty"):
        best_constant(log_loss, [], 3)
    with pytest.raises(ValueError, match="must be the function"):
        best_constant("log_loss", [0], 3)
    with pytest.raises(ValueError, match="out of range"):
        conditional_risk(zero_one_loss, [0.5, 0.5], [2])
    with pytest.raises(ValueError, match="p has 2 classes"):
        conditional_risk(log_loss, [0.5, 0.5], [[0.5, 0.25, 0.25]])
