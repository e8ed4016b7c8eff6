"""The task of sheet 5 that is judged by a held-out loss."""

from collections.abc import Sequence

import numpy as np

import mclib
from mclib.tasks import Attempt, Case, CodeTask, Mistake

from ._common import LIBRARIES, SOLVERS, TRANSPOSED

_DIGITS = mclib.load_digits()


def digits_case(digits: Sequence[int], seed: int, target: float) -> Case:
    """Train on 30% of the images of these digits; the log-loss on the others must be at most `target`."""
    label_of = {digit: label for label, digit in enumerate(digits)}
    (X, y), (X_held, y_held) = (
        (part.X[np.isin(part.y, digits)] / 16, np.array([label_of[k] for k in part.y if k in label_of]))
        for part in _DIGITS.split(held_out=0.7, seed=seed)
    )

    def reaches_target(a: Attempt) -> str | None:
        if np.shape(a.got) != (a.g, X.shape[1] + 1):
            return f"The weights should have shape {(a.g, X.shape[1] + 1)}."
        if not np.isfinite(a.got).all():
            return "The weights are not all finite."
        loss = mclib.SoftmaxObjective(X_held, y_held, a.g).value(a.got)
        return (
            None if loss <= target else f"The held-out log-loss is {loss:.3f}; it should be at most {target}."
        )

    return Case(X, y, len(digits), expect=reaches_target)


def _training_loss(a: Attempt) -> float:
    return mclib.SoftmaxObjective(a.X, a.y, a.g).value(a.got)


fit_minibatch = CodeTask(
    "fit_minibatch(X, y, g)",
    [digits_case(range(10), seed=0, target=0.3), digits_case([7, 1, 4], seed=0, target=0.3)],
    mistakes=[
        Mistake(
            TRANSPOSED.name,
            "`W` has one **row** for each class.",
            lambda a: a.got.shape == (a.X.shape[1] + 1, a.g),
        ),
        Mistake(
            "intercept left out",
            "`W` needs a column for the intercepts, before those of the 64 pixels.",
            lambda a: a.got.shape == (a.g, a.X.shape[1]),
        ),
        Mistake(
            "ascent for descent",
            "Your weights do worse on the training images than all zeros would. Either the steps go uphill, "
            "or they are far too long.",
            lambda a: _training_loss(a) > np.log(a.g) + 1e-6,
        ),
        Mistake(
            "stopped too early",
            "The loss is still high on the training images too. Take more steps or longer ones, or "
            "weaken the penalty.",
            lambda a: _training_loss(a) > 0.15,
        ),
        Mistake(
            "overfitting",
            "The training images are fitted well, but the model is too sure of itself on new ones. "
            "Shorten the steps, or add a small penalty.",
            lambda a: _training_loss(a) <= 0.15,
        ),
    ],
    forbidden=[*SOLVERS, *LIBRARIES],
)
