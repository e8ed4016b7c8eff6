"""What each model minimises: its empirical risk plus a penalty, with gradient and Hessian.

A column of ones is put in front of the features, so a weight vector has d + 1 entries and
entry 0 is the intercept. The penalty is (l2/2)·‖w‖², without the intercept.
"""

import copy
from abc import ABC, abstractmethod
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mclib import _inputs, _linear
from mclib._inputs import Floats
from mclib.encoding import one_hot
from mclib.scores import log_softmax, sigmoid, softmax

# Beyond this many weights, a softmax Newton step is cheaper without forming the Hessian.
_MOST_WEIGHTS_FOR_HESSIAN = 200


class Objective(ABC):
    """A function of the weights that an optimiser can minimise, built from n observations."""

    def __init__(self, X: ArrayLike, y: Floats, l2: float) -> None:
        X = _inputs.features(X)
        _inputs.same_length(X=X, y=y)
        _inputs.not_empty(X, "X")
        self.X = np.column_stack([np.ones(len(X)), X])
        self.y = y
        self.l2 = np.r_[0, np.full(X.shape[1], _inputs.amount(l2, "l2", zero=True))]
        #: The shape of the weights.
        self.shape = (*y.shape[1:], self.X.shape[1])

    @property
    def n(self) -> int:
        """The number of observations."""
        return len(self.X)

    @abstractmethod
    def value(self, w: ArrayLike, /) -> float:
        """The empirical risk plus the penalty."""

    @abstractmethod
    def gradient(self, w: ArrayLike, /) -> Floats:
        """The first derivatives, in the shape of the weights."""

    @abstractmethod
    def hessian(self, w: ArrayLike, /) -> Floats:
        """The second derivatives, with one row and one column per weight."""

    def batch(self, rows: NDArray) -> Self:
        """The same objective on some of the observations."""
        part = copy.copy(self)
        part.X, part.y = self.X[rows], self.y[rows]
        return part

    def newton_step(self, w: Floats, gradient: Floats) -> Floats:
        """The step that solves `hessian @ step = -gradient`."""
        return _linear.solve(self.hessian(w), -gradient.ravel()).reshape(self.shape)

    def _weights(self, w: ArrayLike) -> Floats:
        w = _inputs.numbers(w, "weights")
        if w.shape != self.shape:
            raise ValueError(
                f"weights must have shape {self.shape}, intercept first, but have shape {w.shape}"
            )
        return w

    def _penalty(self, w: Floats) -> float:
        return float((self.l2 * w * w).sum() / 2)


class LeastSquaresObjective(Objective):
    r"""Half the mean squared error, :math:`\frac{1}{2n} \sum_i (w^\top x_i - y_i)^2`, plus the penalty."""

    def __init__(self, X: ArrayLike, y: ArrayLike, l2: float = 0.0) -> None:
        super().__init__(X, _inputs.vector(y, "y"), l2)

    def value(self, w: ArrayLike, /) -> float:
        w = self._weights(w)
        return float(np.mean((self.X @ w - self.y) ** 2)) / 2 + self._penalty(w)

    def gradient(self, w: ArrayLike, /) -> Floats:
        w = self._weights(w)
        return (self.X @ w - self.y) @ self.X / self.n + self.l2 * w

    def hessian(self, w: ArrayLike, /) -> Floats:
        return self.X.T @ self.X / self.n + np.diag(self.l2)


class LogisticObjective(Objective):
    r"""The mean log-loss of :math:`P(y = 1) = \sigma(w^\top x)`, plus the penalty; `y` holds 0 and 1."""

    def __init__(self, X: ArrayLike, y: ArrayLike, l2: float = 0.0) -> None:
        super().__init__(X, _inputs.labels(y, g=2).astype(float), l2)

    def value(self, w: ArrayLike, /) -> float:
        w = self._weights(w)
        margins = (2 * self.y - 1) * (self.X @ w)
        # The true class has probability sigmoid(margin), and -log of that is log(1 + exp(-margin)).
        return float(np.mean(np.logaddexp(0, -margins))) + self._penalty(w)

    def gradient(self, w: ArrayLike, /) -> Floats:
        w = self._weights(w)
        return (sigmoid(self.X @ w) - self.y) @ self.X / self.n + self.l2 * w

    def hessian(self, w: ArrayLike, /) -> Floats:
        scores = self.X @ self._weights(w)
        variances = sigmoid(scores) * sigmoid(-scores)
        return (self.X.T * variances) @ self.X / self.n + np.diag(self.l2)


class SoftmaxObjective(Objective):
    r"""The mean log-loss of :math:`\pi(x) = \operatorname{softmax}(W x)`, plus the penalty.

    `y` holds labels 0, ..., g-1. W has shape (g, d + 1): one row per class, intercepts in column 0.
    """

    def __init__(self, X: ArrayLike, y: ArrayLike, g: int, l2: float = 0.0) -> None:
        super().__init__(X, one_hot(y, g), l2)

    def value(self, W: ArrayLike, /) -> float:
        W = self._weights(W)
        return float(-(self.y * log_softmax(self.X @ W.T)).sum() / self.n) + self._penalty(W)

    def gradient(self, W: ArrayLike, /) -> Floats:
        W = self._weights(W)
        return (softmax(self.X @ W.T) - self.y).T @ self.X / self.n + self.l2 * W

    def hessian(self, W: ArrayLike, /) -> Floats:
        """The second derivatives, with the weights in the order of `W.ravel()`."""
        P = softmax(self.X @ self._weights(W).T)
        g = P.shape[1]

        def block(k: int, j: int) -> Floats:
            return (self.X.T * (P[:, k] * ((k == j) - P[:, j]))) @ self.X / self.n

        return np.block([[block(k, j) for j in range(g)] for k in range(g)]) + np.diag(np.tile(self.l2, g))

    def newton_step(self, W: Floats, gradient: Floats) -> Floats:
        if W.size <= _MOST_WEIGHTS_FOR_HESSIAN:
            step = super().newton_step(W, gradient)
        else:
            P = softmax(self.X @ W.T)

            def hessian_times(V: Floats) -> Floats:
                change = P * (self.X @ V.T)
                change -= P * change.sum(axis=1, keepdims=True)
                return change.T @ self.X / self.n + self.l2 * V

            diagonal = (P * (1 - P)).T @ self.X**2 / self.n + self.l2
            step = _linear.conjugate_gradients(hessian_times, diagonal, -gradient)
        # Moving all classes alike changes no probability, so only the penalty has a say in that part.
        return step - step.mean(axis=0) - np.where(self.l2 > 0, W.mean(axis=0), 0)
