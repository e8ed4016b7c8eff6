"""A penalised softmax fit of the digits: our time over scikit-learn's, to the same objective value.

Each of scikit-learn's solvers gets the loosest tolerance at which it comes within GAP of our value,
and the fastest of them is the one compared. The target is a ratio below 1.
"""

import timeit
import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

import mclib

GAP = 1e-8


def seconds(model: mclib.SoftmaxRegression | LogisticRegression, X: np.ndarray, y: np.ndarray) -> float:
    return min(timeit.repeat(lambda: model.fit(X, y), number=1, repeat=3))


def compare(X: np.ndarray, y: np.ndarray, l2: float) -> str:
    objective = mclib.SoftmaxObjective(X, y, 10, l2)

    def value(model: mclib.SoftmaxRegression | LogisticRegression) -> float:
        model.fit(X, y)
        return objective.value(np.c_[model.intercept_, model.coef_])

    ours = mclib.SoftmaxRegression(l2=l2)
    target, theirs = value(ours) + GAP, {}
    for solver in ("lbfgs", "newton-cg", "newton-cholesky"):
        for tolerance in 10.0 ** -np.arange(3, 10):
            model = LogisticRegression(C=1 / (len(y) * l2), solver=solver, tol=tolerance, max_iter=500)
            if value(model) <= target:
                theirs[solver] = seconds(model, X, y)
                break
    fastest, our_time = min(theirs, key=theirs.__getitem__), seconds(ours, X, y)
    return (
        f"mclib {our_time:.3f} s, {fastest} {theirs[fastest]:.3f} s, ratio {our_time / theirs[fastest]:.2f}"
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    digits = mclib.load_digits()
    for scale in (1, 16):
        for l2 in (1e-2, 1e-3, 1e-4):
            print(f"pixels/{scale}, l2 = {l2:g}: {compare(digits.X / scale, digits.y, l2)}", flush=True)
