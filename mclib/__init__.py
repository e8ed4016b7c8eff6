"""The mathematics of multiclass classification, written to be read.

Labels are 0, ..., g-1. Arrays have one row per observation, so predictions have shape (n, g).
Empirical risk is the mean loss. These functions need NumPy alone.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mclib.datasets import Dataset, load_bird_strikes, load_digits, load_iris, load_penguins
    from mclib.encoding import class_frequencies, encode_labels, one_hot
    from mclib.losses import brier_score, log_loss, zero_one_loss
    from mclib.metrics import (
        confusion_matrix,
        f1_score,
        precision,
        recall,
        roc_auc,
        roc_curve,
        standard_error,
    )
    from mclib.models import (
        LinearRegression,
        LogisticRegression,
        OneVsAll,
        SeparationWarning,
        SoftmaxRegression,
    )
    from mclib.objectives import LeastSquaresObjective, LogisticObjective, SoftmaxObjective
    from mclib.optimisers import ConvergenceWarning, History, gradient_descent, newton, stochastic_descent
    from mclib.risk import best_constant, conditional_risk, empirical_risk
    from mclib.scores import log_softmax, log_sum_exp, sigmoid, softmax
    from mclib.splitting import stratified_folds

__version__ = "2.0.0"

__all__ = [
    "ConvergenceWarning",
    "Dataset",
    "History",
    "LeastSquaresObjective",
    "LinearRegression",
    "LogisticObjective",
    "LogisticRegression",
    "OneVsAll",
    "SeparationWarning",
    "SoftmaxObjective",
    "SoftmaxRegression",
    "best_constant",
    "brier_score",
    "class_frequencies",
    "conditional_risk",
    "confusion_matrix",
    "empirical_risk",
    "encode_labels",
    "f1_score",
    "gradient_descent",
    "load_bird_strikes",
    "load_digits",
    "load_iris",
    "load_penguins",
    "log_loss",
    "log_softmax",
    "log_sum_exp",
    "newton",
    "one_hot",
    "precision",
    "recall",
    "roc_auc",
    "roc_curve",
    "sigmoid",
    "softmax",
    "standard_error",
    "stochastic_descent",
    "stratified_folds",
    "zero_one_loss",
]

_MODULES = (
    "scores",
    "encoding",
    "losses",
    "metrics",
    "splitting",
    "risk",
    "objectives",
    "optimisers",
    "models",
    "datasets",
)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Import the library on first use, so that a proof or a command does not wait for NumPy."""
        if name not in __all__ and name not in _MODULES:
            raise AttributeError(f"module 'mclib' has no attribute {name!r}")
        for module in _MODULES:
            names = vars(import_module(f"mclib.{module}"))
            globals().update({public: names[public] for public in __all__ if public in names})
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
