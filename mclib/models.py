"""Linear models that fit and predict as scikit-learn's do."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mclib import _inputs, _linear
from mclib._estimator import Estimator, targets
from mclib._inputs import Floats, Labels
from mclib.encoding import encode_labels
from mclib.objectives import LeastSquaresObjective, LogisticObjective, Objective, SoftmaxObjective
from mclib.optimisers import ConvergenceWarning, History, newton
from mclib.scores import sigmoid, softmax


class SeparationWarning(ConvergenceWarning):
    """A linear boundary separates some of the classes, so no finite weights are best."""


@dataclass(eq=False)
class _LinearModel(Estimator):
    l2: float = 0.0
    solver: Callable[[Objective], History] | None = None

    def _minimise(self, objective_on: Callable[..., Objective], X: ArrayLike) -> History:
        objective = objective_on(X, l2=self.l2)
        if self.solver is not None:
            return self.solver(objective)
        # Newton's method takes the same path in any coordinates, but rounds least in uncorrelated ones.
        X, rounding = _inputs.features(X), _inputs.rounding(X)
        centre, basis = _linear.uncorrelated(X, rounding, keep_norms=self.l2 > 0)
        history = newton(objective_on((X - centre) @ basis, l2=self.l2))
        slopes = history.weights[..., 1:] @ basis.T
        intercepts = history.weights[..., 0] - slopes @ centre
        return History(np.concatenate([intercepts[..., None], slopes], axis=-1), history.values)

    def _keep(self, w: Floats, X: ArrayLike) -> None:
        self.intercept_, self.coef_ = w.T[0], w[..., 1:]
        self._remember(X)

    def _scores(self, X: ArrayLike) -> Floats:
        return self._features_as_fitted(X) @ self.coef_.T + self.intercept_


class LinearRegression(_LinearModel):
    """Least squares. After `fit`, `coef_` has shape (d,) and `intercept_` is a number.

    `l2` and `solver` are as in :class:`SoftmaxRegression`.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn the weights from features of shape (n, d) and n real targets."""
        self.history_ = self._minimise(partial(LeastSquaresObjective, y=targets(y)), X)
        self._keep(self.history_.weights[-1], X)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """The predicted targets, with shape (n,)."""
        return self._scores(X)

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """R²: one minus the squared error as a share of the best constant's."""
        y, predicted = _inputs.vector(targets(y), "y"), self.predict(X)
        _inputs.same_length(X=predicted, y=y)
        _inputs.not_empty(y, "y")
        if (y == y[0]).all():
            raise ValueError("all the targets are equal, so the best constant has no error to compare with")
        return float(1 - np.mean((y - predicted) ** 2) / y.var())


class _Classifier(_LinearModel, ABC):
    _is_classifier = True

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn the weights from features of shape (n, d) and n labels, which may be numbers or text."""
        features = _inputs.features(X)
        labels, classes = encode_labels(targets(y))
        _inputs.same_length(X=features, y=labels)
        _inputs.not_empty(features, "X")
        if len(classes) < 2:
            raise ValueError(
                f"y holds only the class {classes.tolist()[0]!r}, but more than one class is needed"
            )
        if classes.dtype.kind == "f" and len(classes) > 2 and (classes != classes.round()).any():
            raise ValueError("y holds continuous values, not classes; LinearRegression fits those")
        self._keep(self._fit(X, labels, len(classes)), X)
        self.classes_ = classes
        return self

    @abstractmethod
    def _fit(self, X: ArrayLike, y: Labels, g: int) -> Floats:
        """The weights, one row per score."""

    @abstractmethod
    def predict_proba(self, X: ArrayLike) -> Floats:
        """The probabilities, with shape (n, g) and the columns in the order of `classes_`."""

    def decision_function(self, X: ArrayLike) -> Floats:
        """The scores, with shape (n, g); `LogisticRegression` has one per observation, shape (n,).

        scikit-learn's tools need shape (n,) of every model of two classes. So the copies that they make,
        with `clone`, return the second score minus the first.
        """
        scores = self._scores(X)
        if self._is_clone and scores.shape[1] == 2:
            return scores[:, 1] - scores[:, 0]
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: ArrayLike) -> NDArray:
        """The class with the highest score, the first one in a tie."""
        scores = self.decision_function(X)
        return self.classes_[scores.argmax(axis=1) if scores.ndim == 2 else (scores > 0).astype(int)]

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """The accuracy: the share of the labels `y` that `predict` gets right."""
        (labels, classes), predicted = encode_labels(targets(y)), self.predict(X)
        _inputs.same_length(X=predicted, y=labels)
        _inputs.not_empty(labels, "y")
        if isinstance(classes[0], str) != isinstance(self.classes_[0], str):
            raise ValueError(f"y holds {classes.tolist()}, but the classes are {self.classes_.tolist()}")
        return float(np.mean(predicted == classes[labels]))

    def _fit_log_loss(self, objective_on: Callable[..., Objective], X: ArrayLike) -> History:
        history = self._minimise(objective_on, X)
        if self.solver is None and self.l2 == 0 and _still_moving(history, _inputs.features(X)):
            warnings.warn(
                "The classes are linearly separable, wholly or in part, so the log-loss has no finite "
                "optimum: it keeps falling as the weights grow, and their size is arbitrary. Set l2 > 0.",
                SeparationWarning,
                stacklevel=4,
            )
        return history


def _still_moving(history: History, X: Floats) -> bool:
    """Whether Newton's last step, which no longer lowered the risk, still changed some score.

    Near a finite optimum the steps shrink to nothing. Under separation each adds about 1 to a margin.
    """
    step = np.atleast_2d(history.weights[-1] - history.weights[-2])
    return bool(abs(X @ step[:, 1:].T + step[:, 0]).max() > 0.1)


class LogisticRegression(_Classifier):
    r"""Two classes: `classes_[1]` has probability :math:`\sigma(w^\top x)`.

    After `fit`, `coef_` has shape (1, d) and `intercept_` shape (1,).
    `l2`, `solver` and `history_` are as in :class:`SoftmaxRegression`.
    """

    _is_multiclass = False

    def _fit(self, X: ArrayLike, y: Labels, g: int) -> Floats:
        if g > 2:
            raise ValueError(
                f"Only binary classification is supported. y holds {g} classes, but LogisticRegression "
                "fits two; use SoftmaxRegression or OneVsAll"
            )
        self.history_ = self._fit_log_loss(partial(LogisticObjective, y=y), X)
        return self.history_.weights[-1:]

    def predict_proba(self, X: ArrayLike) -> Floats:
        scores = self._scores(X)
        return sigmoid(np.hstack([-scores, scores]))


class OneVsAll(_Classifier):
    """One logistic regression for each class, against all the others.

    After `fit`, `coef_` has shape (g, d), `intercept_` shape (g,), and `histories_` lists the g paths.
    `l2` and `solver` are as in :class:`SoftmaxRegression`.
    """

    def _fit(self, X: ArrayLike, y: Labels, g: int) -> Floats:
        self.histories_ = []
        for k in range(g):
            self.histories_.append(self._fit_log_loss(partial(LogisticObjective, y=y == k), X))
        return np.array([history.weights[-1] for history in self.histories_])

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The g sigmoids, divided by their sum: they need not sum to 1 by themselves."""
        log_sigmoids = -np.logaddexp(0, -self._scores(X))  # far from the data, all g may round to 0
        return softmax(log_sigmoids)


class SoftmaxRegression(_Classifier):
    r"""g classes with probabilities :math:`\operatorname{softmax}(W x)`.

    `fit` minimises the mean log-loss plus :math:`\frac{l_2}{2} \lVert W \rVert^2`, intercepts not
    counted; scikit-learn's `C` is `1 / (n * l2)`. It sets `classes_`, `coef_` with shape (g, d),
    `intercept_` with shape (g,), and the optimiser's `history_`. The weights sum to zero over the classes.

    The default solver is Newton's method. It needs no scaling of the features, and gives a
    :class:`SeparationWarning` if there is no optimum. `solver` may be any function from an objective
    to a :class:`History`, such as `functools.partial(gradient_descent, step_size=0.5)`.
    """

    def _fit(self, X: ArrayLike, y: Labels, g: int) -> Floats:
        self.history_ = self._fit_log_loss(partial(SoftmaxObjective, y=y, g=g), X)
        W = self.history_.weights[-1]
        return W - W.mean(axis=0)

    def predict_proba(self, X: ArrayLike) -> Floats:
        return softmax(self._scores(X))
