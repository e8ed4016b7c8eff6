"""Three ways to minimise an objective. Each starts at zero, unless told, and returns its whole path."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mclib import _inputs
from mclib._inputs import Floats
from mclib.objectives import Objective

# Descent has diverged long before a weight is this large, and its square is still a float.
_HUGE = 1e100


class ConvergenceWarning(UserWarning):
    """An optimiser stopped short of a minimum."""


@dataclass(frozen=True, eq=False)
class History:
    """The path of an optimiser, from its start: `plt.plot(history.values)` shows the progress."""

    #: `weights[t]` holds the weights after t steps, so `weights[-1]` is the result.
    weights: Floats
    #: `values[t]` is the objective at `weights[t]`, on all the observations.
    values: Floats


def gradient_descent(
    objective: Objective, step_size: float = 0.1, steps: int = 100, start: ArrayLike | None = None
) -> History:
    r"""Batch descent: repeat :math:`w \leftarrow w - \alpha \nabla J(w)`, with all the observations."""
    step_size, steps = _inputs.amount(step_size, "step_size"), _inputs.count(steps, "steps", least=0)

    def path(w: Floats) -> Iterator[Floats]:
        yield w
        for _ in range(steps):
            w = w - step_size * objective.gradient(w)
            yield w

    return _follow(objective, path(_start(objective, start)))


def stochastic_descent(
    objective: Objective,
    step_size: float = 0.1,
    epochs: int = 100,
    batch_size: int = 1,
    seed: int = 0,
    start: ArrayLike | None = None,
) -> History:
    """Stochastic descent: each step uses the gradient on `batch_size` observations only.

    An epoch visits every observation once, in a random order. The history has one entry per epoch.
    """
    step_size, epochs = _inputs.amount(step_size, "step_size"), _inputs.count(epochs, "epochs", least=0)
    batch_size = _inputs.count(batch_size, "batch_size")
    random = np.random.default_rng(seed)

    def path(w: Floats) -> Iterator[Floats]:
        yield w
        for _ in range(epochs):
            order = random.permutation(objective.n)
            for first in range(0, objective.n, batch_size):
                batch = objective.batch(order[first : first + batch_size])
                w = w - step_size * batch.gradient(w)
                if _diverged(w):
                    break
            yield w

    return _follow(objective, path(_start(objective, start)))


def newton(
    objective: Objective, steps: int = 200, tolerance: float = 1e-10, start: ArrayLike | None = None
) -> History:
    r"""Newton's method: repeat :math:`w \leftarrow w - H^{-1} \nabla J(w)`, halving a step that overshoots.

    It ends with the step that promises to lower the objective by less than the share `tolerance`.
    """
    steps, tolerance = _inputs.count(steps, "steps"), _inputs.amount(tolerance, "tolerance")
    w = _start(objective, start)
    weights, values = [w], [objective.value(w)]
    for _ in range(steps):
        gradient = objective.gradient(w)
        step = objective.newton_step(w, gradient)
        promised = -float(np.vdot(gradient, step))
        # The second term ends the search where the objective itself tends to 0.
        negligible = tolerance * (values[-1] + values[0] / 1000)
        length = 1.0
        while (value := objective.value(w + length * step)) > values[-1] - length * promised / 8 + negligible:
            length /= 2
        w = w + length * step
        weights.append(w)
        values.append(value)
        if promised <= negligible:
            break
    else:
        warnings.warn(
            f"Newton's method has not converged after {steps} steps", ConvergenceWarning, stacklevel=2
        )
    return History(np.array(weights), np.array(values))


def _start(objective: Objective, start: ArrayLike | None) -> Floats:
    return np.zeros(objective.shape) if start is None else _inputs.numbers(start, "start")


def _diverged(w: Floats) -> bool:
    return not (abs(w) < _HUGE).all()


def _follow(objective: Objective, path: Iterable[Floats]) -> History:
    weights = []
    for w in path:
        if _diverged(w):
            warnings.warn(
                "Descent diverged, and was stopped: lower step_size", ConvergenceWarning, stacklevel=3
            )
            break
        weights.append(w)
    return History(np.array(weights), np.array([objective.value(w) for w in weights]))
