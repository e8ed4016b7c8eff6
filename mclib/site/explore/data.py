"""What each interactive figure is given at build time, computed with the library."""

from collections.abc import Callable
from typing import Any

import numpy as np
from contourpy import contour_generator

import mclib
from mclib.site.explore.threshold import threshold_roc


def _two_species(feature: str) -> tuple[np.ndarray, np.ndarray]:
    """One feature of versicolor (label 0) and virginica (label 1), which overlap, so a best fit exists."""
    iris = mclib.load_iris()
    rows = iris.y > 0
    return iris.X[rows, iris.feature_names.index(feature)], iris.y[rows] - 1


def _sigmoid_iris() -> dict[str, Any]:
    x, y = _two_species("petal width (cm)")
    best = mclib.LogisticRegression().fit((x - x.mean())[:, None], y).history_.weights[-1]
    return {"x": x.tolist(), "y": y.tolist(), "centre": x.mean(), "best": best.tolist()}


def _descent_step() -> dict[str, Any]:
    length, y = _two_species("sepal length (cm)")
    x = np.round(length - 5.5, 1)
    # From any start within reach, and with any step size on the slider, the path stays inside the limits.
    reach, limits = [[-4.0, 1.0], [-1.0, 4.0]], [[-4.5, 2.5], [-1.5, 5.5]]
    objective = mclib.LogisticObjective(x[:, None], y)
    best = mclib.newton(objective)
    w0, w1 = (np.linspace(low, high, 50) for low, high in limits)
    surface = contour_generator(w0, w1, [[objective.value([a, b]) for a in w0] for b in w1])
    levels = best.values[-1] + 0.012 * np.arange(1, 18) ** 2
    return {
        "x": x.tolist(),
        "y": y.tolist(),
        "limits": limits,
        "reach": reach,
        "best": best.weights[-1].tolist(),
        "contours": [np.asarray(line).round(2).tolist() for level in levels for line in surface.lines(level)],
    }


def _softmax_trainer() -> dict[str, Any]:
    """Eight penguins of each species, by their standardised bills."""
    penguins = mclib.load_penguins()
    bills = penguins.X[:, :2]
    standard = ((bills - bills.mean(axis=0)) / bills.std(axis=0)).round(1)
    return {"points": [[*bill, k] for k in range(3) for bill in standard[penguins.y == k][::8][:8].tolist()]}


FIGURES: dict[str, Callable[[], dict[str, Any]]] = {
    "simplex-risks": dict,
    "cost-decision": dict,
    "sigmoid-iris": _sigmoid_iris,
    "descent-step": _descent_step,
    "softmax-temperature": dict,
    "softmax-trainer": _softmax_trainer,
    "threshold-roc": threshold_roc,
}
