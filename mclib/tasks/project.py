"""The two tasks of sheet 6 that are judged by how well they do on real strikes.

The outcomes of the held-back strikes are not in this package. The hidden cases bring them.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

import mclib
from mclib._inputs import Floats, Labels
from mclib.tasks import Attempt, Case, CodeTask, Mistake

COSTS = np.array([[0, 1, 3], [8, 2, 4], [40, 16, 5]])

_TABLE = mclib.load_bird_strikes()
_DAMAGE, _SIZE = _TABLE["damage"], _TABLE["size"]
_KNOWN, _HELD_BACK = np.flatnonzero(_DAMAGE != ""), np.flatnonzero(_DAMAGE == "")
_GRADED = _KNOWN[np.char.str_len(_DAMAGE[_KNOWN]) > 1]
_Y = (_DAMAGE != "None").astype(np.intp) + (_DAMAGE == "Substantial")  # meant for the rows in _GRADED

# Honest models of many kinds gain up to 22% in log-loss and 31% in cost.
_TOO_GOOD = 0.45

# Training rows in which only small birds do damage. What learns from them alone must believe that.
_REST = _GRADED[2500:]
_CONTRARY_ROWS = np.union1d(_REST[(_Y[_REST] > 0) & (_SIZE[_REST] == "Small")], _REST[_Y[_REST] == 0][:400])

_Form = Callable[[Attempt], np.ndarray]  # reads a result as probabilities or as decisions


def _constant(a: Attempt) -> Floats:
    return mclib.class_frequencies(_Y[np.intersect1d(a.train, _GRADED)], 3)


def _gain(a: Attempt, y: Labels, prediction: np.ndarray) -> float:
    """The share of the best constant's risk that probabilities or decisions save."""
    if prediction.ndim == 2:
        return 1 + mclib.log_loss(y, prediction).mean() / np.log(_constant(a)[y]).mean()
    return 1 - COSTS[y, prediction].mean() / COSTS[y, np.argmin(_constant(a) @ COSTS)].mean()


def _probabilities(a: Attempt) -> Floats:
    """The result as probabilities. If it is none, the error says why."""
    if np.shape(a.got) != (len(a.new), 3):
        raise ValueError(f"The result should have shape {(len(a.new), 3)}.")
    P = np.asarray(a.got, dtype=float)
    if not ((P >= 0).all() and np.allclose(P.sum(axis=1), 1, atol=1e-3)):
        raise ValueError("Each row should hold three probabilities that sum to 1.")
    return P / P.sum(axis=1, keepdims=True)


def _decisions(a: Attempt) -> Labels:
    if np.shape(a.got) != a.new.shape or not np.isin(a.got, range(3)).all():
        raise ValueError(f"The result should hold {len(a.new)} decisions, each 0, 1 or 2.")
    return np.asarray(a.got).astype(np.intp)


def _prediction(a: Attempt) -> np.ndarray:
    return _probabilities(a) if np.ndim(a.got) == 2 else _decisions(a)


def _alarm(a: Attempt) -> Floats:
    """For each new strike, the probability of damage, or whether the aircraft is stopped."""
    prediction = _prediction(a)
    return 1 - prediction[:, 0] if prediction.ndim == 2 else (prediction > 0).astype(float)


def _is_ordinary(a: Attempt) -> bool:
    """Whether this is the visible split, on which most diagnoses are made: no hidden case may surprise."""
    return np.array_equal(a.new, _GRADED[:2500])


def _reads_outcomes(a: Attempt) -> bool:
    return _is_ordinary(a) and _gain(a, _Y[a.new], _prediction(a)) > _TOO_GOOD


def _reads_the_bill(a: Attempt) -> bool:
    """A bill raises the alarm even for small birds, which the report alone seldom does."""
    small = _SIZE[a.new] == "Small"
    billed = ~np.isin(_TABLE["bill"][a.new], ["0", ""])
    if not _is_ordinary(a) or _reads_outcomes(a):
        return False
    excess = _alarm(a)[small & billed].mean() - _alarm(a)[small & ~billed].mean()
    return bool(excess > (0.15 if np.ndim(a.got) == 2 else 0.65))


def _ignores_the_training_rows(a: Attempt) -> bool:
    """In the contrary case, large birds still look more dangerous than small ones."""
    if a.train.shape != _CONTRARY_ROWS.shape:
        return False
    excess = _alarm(a)[_SIZE[a.new] == "Large"].mean() - _alarm(a)[_SIZE[a.new] == "Small"].mean()
    return bool(excess > (0.1 if np.ndim(a.got) == 2 else 0.4))


def _case(train: Labels, new: Labels, form: _Form, objection: Callable[[Attempt], str | None]) -> Case:
    """Make a case that a result passes if it has the `form`, and there is no `objection` to it."""

    def rule(a: Attempt) -> str | None:
        try:
            form(a)
        except ValueError as error:
            return str(error)
        return objection(a)

    return Case(train, new, expect=rule)


def _scored(form: _Form, target: float, part: int, outcomes: str) -> Case:
    new = _HELD_BACK if outcomes else _GRADED[2500 * part : 2500 * (part + 1)]
    y = np.array([int(digit) for digit in "".join(outcomes.split())]) if outcomes else _Y[new]

    def misses_target(a: Attempt) -> str | None:
        gain = _gain(a, y, form(a))
        risk = "mean cost" if form is _decisions else "log-loss"
        change = f"{abs(gain):.1%} {'below' if gain >= 0 else 'above'} the best constant's"
        result = f"Your {risk} on the new strikes is {change if np.isfinite(gain) else 'infinite'}."
        if _reads_outcomes(a) or _reads_the_bill(a):
            return f"{result} But it rests on more than the crew could know."
        return None if gain >= target else f"{result} The target is {target:.0%} below."

    return _case(np.setdiff1d(_KNOWN, new), new, form, misses_target)


def _contrary(form: _Form) -> Case:
    why = "In these training rows only small birds do damage, yet you still fear the large ones."
    new = np.r_[_GRADED[:2500], _HELD_BACK[:20]]
    return _case(_CONTRARY_ROWS, new, form, lambda a: why if _ignores_the_training_rows(a) else None)


def forecast_case(target: float, *, part: int = 0, outcomes: str = "") -> Case:
    """A forecast for a `part` of the known strikes or, given their `outcomes`, for the held-back ones."""
    return _scored(_probabilities, target, part, outcomes)


def decision_case(target: float, *, outcomes: str = "") -> Case:
    """As `forecast_case`, for decisions."""
    return _scored(_decisions, target, 0, outcomes)


def _best_stretch(a: Attempt) -> float:
    """The best factor on the log-probabilities' departure from the constant; 1 unless it would matter."""
    constant, factors = np.log(_constant(a)), np.r_[1, 0.5:2:0.1]
    departure = np.log(np.maximum(_probabilities(a), 1e-300)) - constant
    gains = [_gain(a, _Y[a.new], mclib.softmax(constant + factor * departure)) for factor in factors]
    return float(factors[np.argmax(gains)]) if max(gains) > gains[0] + 0.004 else 1.0


def _varies(a: Attempt) -> bool:
    return _is_ordinary(a) and _alarm(a).std() > 0.002


_COMMON_MISTAKES = [
    Mistake(
        "test set leaked",
        "Your result draws on outcomes outside `train`. Fit inside the function, to the rows `train` "
        "alone, and never read `damage` at the rows `new`: for the held-back strikes it is blank.",
        _reads_outcomes,
    ),
    Mistake(
        "training rows ignored",
        "Your result does not follow the rows `train`. Fit inside the function, to those rows alone. A model "
        "or a table that was made beforehand, or from all the rows, will not do.",
        _ignores_the_training_rows,
    ),
    Mistake(
        "feature known only afterwards",
        "Your result follows the `bill`, which is written after the inspection. It is a leak: for the "
        "held-back strikes, as for any real one, that column is still blank.",
        _reads_the_bill,
    ),
    Mistake(
        "missing value read as a number",
        "A missing value is the empty text, which is no number. Your `encode_number` shows what to do.",
        lambda a: "could not convert string to float" in a.error or "is NaN" in a.error,
    ),
    Mistake(
        "columns differ between training and new rows",
        "The new rows must get the same columns as the training rows. Take the categories from `train` "
        "both times.",
        lambda a: "features as input" in a.error,
    ),
    Mistake(
        "unusable rows kept",
        "Some rows of `train` have no grade of damage. Left in, they become a class of their own.",
        lambda a: np.shape(a.got) == (len(a.new), 4) or "(size 3 is different from 4)" in a.error,
    ),
]
_OF_FORECASTS = [
    *_COMMON_MISTAKES,
    Mistake(
        "labels for probabilities",
        "The task asks how probable each class is, and not which one is the most probable.",
        lambda a: np.shape(a.got) == a.new.shape or np.isin(a.got, [0, 1]).all(),
    ),
    Mistake(
        "column order",
        "The columns should be the classes 0, 1 and 2, so the first is usually the largest. A model that is "
        "fitted to words sorts them by the alphabet.",
        lambda a: _is_ordinary(a) and _probabilities(a).mean(axis=0)[1:].max() > 0.7,
    ),
    Mistake(
        "classes rebalanced",
        "You forecast damage far more often than it happens. Repeating or dropping rows to even out the "
        "classes spoils the probabilities; the costs will see to the rare classes.",
        lambda a: _varies(a) and _alarm(a).mean() > 0.2,
    ),
    Mistake(
        "penalty too weak",
        "Your forecasts are overconfident: moved towards the constant, they would do better. That "
        "comes of too little penalty, as when it is tuned on the training set. Cross-validate it.",
        lambda a: _varies(a) and _best_stretch(a) < 1,
    ),
    Mistake(
        "penalty too strong",
        "Your forecasts are underconfident: moved away from the constant, they would do better. "
        "Cross-validate the penalty.",
        lambda a: _varies(a) and _best_stretch(a) > 1,
    ),
    Mistake(
        "too few features",
        "Your forecast knows too little about each strike. Try more of the columns, and see by "
        "cross-validation which of them help.",
        lambda a: _is_ordinary(a) and _gain(a, _Y[a.new], _probabilities(a)) > -0.01,
    ),
]
_OF_DECISIONS = [
    *_COMMON_MISTAKES,
    Mistake(
        "costs ignored",
        "Almost every aircraft flies on. That is what the most probable class says, or a cost matrix "
        "read with its rows as the decisions. Compare the expected cost of each **column**.",
        lambda a: _is_ordinary(a) and np.mean(_decisions(a) == 0) > 0.9,
    ),
    Mistake(
        "too many aircraft stopped",
        "Hardly any aircraft flies on. Check that you take the **least** expected cost, and that your "
        "probabilities are not inflated by rebalancing the classes. A forecast that knows very little "
        "also ends here.",
        lambda a: _is_ordinary(a) and np.mean(_decisions(a) == 0) < 0.25,
    ),
    Mistake(
        "forecast too weak",
        "Your decisions do beat the constant. If each has the least expected cost, then only a better "
        "forecast can lower the cost further.",
        lambda a: _is_ordinary(a) and _gain(a, _Y[a.new], _decisions(a)) > 0.05,
    ),
]

_task = partial(CodeTask, forbidden=("scipy", "sklearn"))
forecast, forecast_well = (
    _task("forecast(train, new)", [forecast_case(target), _contrary(_probabilities)], mistakes=_OF_FORECASTS)
    for target in (0.05, 0.15)
)
decide = _task("decide(train, new)", [decision_case(0.2), _contrary(_decisions)], mistakes=_OF_DECISIONS)
