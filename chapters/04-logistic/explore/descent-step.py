"""The sepal lengths of versicolor (label 0) and virginica (label 1), and the contours of their objective."""

from typing import Any

import numpy as np
from contourpy import contour_generator

import mclib


def given() -> dict[str, Any]:
    iris = mclib.load_iris()
    rows = iris.y > 0
    length, y = iris.X[rows, iris.feature_names.index("sepal length (cm)")], iris.y[rows] - 1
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
