import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mclib
from mclib import gradient_descent, newton, stochastic_descent


@pytest.fixture
def objective():
    iris = mclib.load_iris()
    return mclib.SoftmaxObjective((iris.X - iris.X.mean(axis=0)) / iris.X.std(axis=0), iris.y, 3, l2=0.1)


def test_all_three_reach_the_same_minimum(objective):
    best = newton(objective)
    batch = gradient_descent(objective, step_size=0.5, steps=500)
    stochastic = stochastic_descent(objective, step_size=0.05, epochs=100, batch_size=16)
    assert abs(objective.gradient(best.weights[-1])).max() < 1e-10
    assert_allclose(batch.weights[-1], best.weights[-1], atol=1e-6)
    assert stochastic.values[-1] == pytest.approx(best.values[-1], abs=1e-3)


def test_a_history_has_the_start_and_every_step(objective):
    history = gradient_descent(objective, steps=5)
    assert history.weights.shape == (6, 3, 5)
    assert history.values[0] == pytest.approx(np.log(3))
    assert (np.diff(history.values) < 0).all()


def test_one_batch_of_everything_is_batch_descent(objective):
    stochastic = stochastic_descent(objective, epochs=3, batch_size=150)
    assert_allclose(stochastic.weights, gradient_descent(objective, steps=3).weights, atol=1e-14)


def test_the_seed_fixes_the_order(objective):
    first, again, other = (stochastic_descent(objective, epochs=1, seed=seed).weights for seed in (1, 1, 2))
    assert_array_equal(first, again)
    assert not np.allclose(first, other)


def test_newton_recovers_from_a_far_start(objective):
    start = 5 * np.random.default_rng(0).normal(size=objective.shape)
    assert newton(objective, start=start).values[-1] == pytest.approx(newton(objective).values[-1])


@pytest.mark.parametrize("descent", [gradient_descent, stochastic_descent])
def test_divergence_is_named_and_the_history_stays_finite(descent):
    objective = mclib.LeastSquaresObjective([[100], [300]], [1, 2])
    with pytest.warns(mclib.ConvergenceWarning, match="lower step_size"):
        assert np.isfinite(descent(objective, step_size=10).values).all()


def test_running_out_of_steps_is_named(objective):
    with pytest.warns(mclib.ConvergenceWarning, match="after 2 steps"):
        newton(objective, steps=2)


def test_a_negative_step_size_is_refused(objective):
    with pytest.raises(ValueError, match="step_size must be a finite number > 0"):
        gradient_descent(objective, step_size=-0.1)
