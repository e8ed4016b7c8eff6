"""The petal widths of versicolor (label 0) and virginica (label 1). They overlap, so a best fit exists."""

from typing import Any

import mclib


def given() -> dict[str, Any]:
    iris = mclib.load_iris()
    rows = iris.y > 0
    x, y = iris.X[rows, iris.feature_names.index("petal width (cm)")], iris.y[rows] - 1
    best = mclib.LogisticRegression().fit((x - x.mean())[:, None], y).history_.weights[-1]
    return {"x": x.tolist(), "y": y.tolist(), "centre": x.mean(), "best": best.tolist()}
