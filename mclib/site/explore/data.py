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
    length, y = _two_species("petal length (cm)")
    x, l2 = np.round(length - 4, 1), 0.05
    # From any start within reach, and with any step size on the slider, the path stays inside the limits.
    reach, limits = [[-4.5, 2.5], [-1.5, 4.5]], [[-5.0, 3.5], [-2.0, 8.0]]
    objective = mclib.LogisticObjective(x[:, None], y, l2)
    best = mclib.newton(objective)
    w0, w1 = (np.linspace(low, high, 50) for low, high in limits)
    surface = contour_generator(w0, w1, [[objective.value([a, b]) for a in w0] for b in w1])
    levels = best.values[-1] + 0.012 * np.arange(1, 18) ** 2
    return {
        "x": x.tolist(),
        "y": y.tolist(),
        "l2": l2,
        "limits": limits,
        "reach": reach,
        "best": best.weights[-1].tolist(),
        "contours": [np.asarray(line).round(2).tolist() for level in levels for line in surface.lines(level)],
    }


FIGURES: dict[str, Callable[[], dict[str, Any]]] = {
    "simplex-risks": dict,
    "cost-decision": dict,
    "sigmoid-iris": _sigmoid_iris,
    "descent-step": _descent_step,
    "softmax-temperature": dict,
    "threshold-roc": threshold_roc,
}
