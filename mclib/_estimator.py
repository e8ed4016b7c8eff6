"""What lets a model live among other libraries: scikit-learn's protocol, and a memory for a table's columns.

The course never needs scikit-learn. It is imported only in the method that scikit-learn itself calls.
"""

import copy
import reprlib
import sys
import warnings
from dataclasses import fields
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from mclib import _inputs
from mclib._inputs import Floats


class Estimator:
    """The base of a dataclass whose fields are its settings, and whose `fit` sets `coef_`."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    coef_: Floats

    _is_classifier: ClassVar[bool] = False
    _is_multiclass: ClassVar[bool] = True
    _is_clone = False
    _columns: list[Any] | None = None
    _time_type: np.dtype | None = None

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings, by name."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **settings: Any) -> Self:
        """Change some settings. They take effect at the next `fit`."""
        if unknown := sorted(settings.keys() - self.get_params().keys()):
            raise ValueError(
                f"{type(self).__name__} has no setting {unknown[0]!r}, only {' and '.join(self.get_params())}"
            )
        vars(self).update(settings)
        return self

    @property
    def n_features_in_(self) -> int:
        """The number d of features at `fit`."""
        return self.coef_.shape[-1]

    @property
    def feature_names_in_(self) -> np.ndarray:
        """The names of the columns, if `fit` was given a table that names them in text."""
        if self._columns is None or not all(isinstance(name, str) for name in self._columns):
            raise AttributeError("the model was not fitted to a table with named columns")
        return np.array(self._columns, dtype=object)

    def __sklearn_clone__(self) -> Self:
        clone = type(self)(**copy.deepcopy(self.get_params()))
        clone._is_clone = True
        return clone

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, RegressorTags, Tags, TargetTags

        if not self._is_classifier:
            return Tags("regressor", TargetTags(required=True), regressor_tags=RegressorTags())
        kind = ClassifierTags(multi_class=self._is_multiclass)
        return Tags("classifier", TargetTags(required=True), classifier_tags=kind)

    def _remember(self, X: ArrayLike) -> None:
        """Keep what `X` says about itself, which its numbers alone do not."""
        self._columns, self._time_type = _inputs.column_names(X), _inputs.time_type(X)

    def _features_as_fitted(self, X: ArrayLike) -> Floats:
        """`X` as numbers, if its columns mean what they meant at `fit`."""
        model = type(self).__name__
        if not hasattr(self, "coef_"):
            error = _scikit_learns("NotFittedError", ValueError)
            raise error(f"this {model} is not fitted yet: call fit(X, y) first")
        array, d, columns = _inputs.features(X), self.n_features_in_, _inputs.column_names(X)
        if array.shape[1] != d:
            raise ValueError(
                f"X has {array.shape[1]} features, but {model} is expecting {d} features as input, "
                f"as it was fitted on {d} columns{_odd_columns(columns, self._columns)}"
            )
        _compare_columns(columns, self._columns)
        now, then = _inputs.time_type(X), self._time_type
        if now is not None and then is not None and now != then:
            raise ValueError(f"X holds {now}, but the model was fitted on {then}: use X.astype('{then}')")
        return array


def targets(y: ArrayLike) -> ArrayLike:
    """`y` as it is, or its one column if it is a table such as `frame[["label"]]`."""
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None")
    column = _inputs.entries(y, "y", dtype=object)
    if column.shape[1:] != (1,):
        return y
    warnings.warn(
        "A column-vector y was passed when a 1d array was expected. Its one column is used.",
        _scikit_learns("DataConversionWarning", UserWarning),
        stacklevel=3,
    )
    return column[:, 0].tolist()


def _odd_columns(now: list[Any] | None, then: list[Any] | None) -> str:
    """The first few names that only one of two tables has, as the end of a message."""
    if now is None or then is None:
        return ""
    odd = {"Missing": [n for n in then if n not in now], "New": [n for n in now if n not in then]}
    return "".join(f". {kind}: {reprlib.repr(names)}" for kind, names in odd.items() if names)


def _compare_columns(now: list[Any] | None, then: list[Any] | None) -> None:
    if now is None or then is None:
        return
    changed = [(place, name) for place, name in enumerate(now) if name != then[place]]
    for place, name in changed:
        if name in then:
            raise ValueError(
                f"the columns of X are in another order than at fit: {name!r} was column {then.index(name)} "
                f"and is now column {place}. Select them in the order of the training table"
            )
    if changed:
        place, name = changed[0]
        warnings.warn(
            f"Column {place} of X is called {name!r}, but at fit it was {then[place]!r}. "
            "The columns are taken by position.",
            stacklevel=5,
        )


def _scikit_learns(name: str, base: type[Any]) -> type[Any]:
    """scikit-learn's subclass of `base`, if the program has loaded it and so may catch it."""
    return getattr(sys.modules.get("sklearn.exceptions"), name, base)
