"""The tasks of sheet 6, the project on bird strikes."""

from collections.abc import Callable
from typing import Any

import numpy as np

import mclib
from mclib.tasks import Attempt, Case, CodeTask, Mistake

from ._cleaning import damage_labels as damage_labels
from ._cleaning import encode_category as encode_category
from ._cleaning import encode_number as encode_number
from ._common import LIBRARIES, POSITION, TRANSPOSED, WORST, leak, sum_for_mean
from ._strikes import COSTS as COSTS
from ._strikes import decide as decide
from ._strikes import decision_case as decision_case
from ._strikes import forecast as forecast
from ._strikes import forecast_case as forecast_case
from ._strikes import forecast_well as forecast_well


def _entry_is(place: int, value: Callable[[Attempt], Any]) -> Callable[[Attempt], bool]:
    """Recognises a pair whose entry at `place` is this wrong value."""
    return lambda a: bool(
        np.allclose(a.got[place], value(a)) and not np.allclose(a.expected[place], value(a))
    )


def _entropy(y: np.ndarray) -> float:
    return float(-np.log(np.bincount(y)[y] / len(y)).mean())


baselines = CodeTask(
    "baselines(known, new, costs)",
    [
        Case(
            [0, 0, 0, 0, 0, 0, 0, 1, 1, 2],
            [0, 2, 2, 1, 0, 2],
            [[0, 1, 5], [8, 2, 4], [40, 16, 5]],
            expect=(1.5384238, 8.6666667),
        ),
        Case([1, 0, 0, 0], [0, 0, 0], [[0, 2], [3, 0]], expect=(0.2876821, 0.0)),
    ],
    mistakes=[
        leak(
            "Your constant is the best one for `new`, which nobody could know in advance. Choose it on "
            "`known`, and only then score it on `new`.",
            lambda a: (
                _entry_is(0, lambda a: _entropy(a.new))(a)
                or _entry_is(1, lambda a: a.costs[a.new].mean(axis=0).min())(a)
            ),
        ),
        Mistake(
            "scored on the training set",
            "You score the constant on the labels that chose it. Score it on `new`.",
            lambda a: (
                _entry_is(0, lambda a: _entropy(a.known))(a)
                or _entry_is(1, lambda a: a.costs[a.known].mean(axis=0).min())(a)
            ),
        ),
        Mistake(
            "uniform for best constant",
            "Equal probabilities are a constant, but on imbalanced data far from the best one.",
            _entry_is(0, lambda a: np.log(len(a.costs))),
        ),
        Mistake(
            "costs ignored",
            "Your constant decision is the most frequent class, or comes from reading the rows of `costs` as "
            "the decisions. Compare the mean cost of each **column**.",
            _entry_is(1, lambda a: a.costs[a.new, 0].mean()),
        ),
        sum_for_mean(lambda a: any(np.isclose(a.got, np.multiply(a.expected, len(a.new))))),
    ],
    forbidden=LIBRARIES,
)

_X = [
    [0.5, 1.0],
    [np.nan, 0.0],
    [-1.0, 2.0],
    [0.0, np.nan],
    [-0.5, -1.0],
    [1.0, 0.5],
    [2.0, 1.5],
    [np.nan, 3.0],
    [0.5, -0.5],
    [3.0, 0.0],
    [1.5, np.nan],
    [2.5, 2.0],
]
_Y = [0, 0, 0, 0, 0, 0, 1, 1, 1, 2, 2, 2]
_MEANS_OF_ALL = leak(
    "The held-out rows have a say in the means that fill the gaps. Take those from each fold's training rows."
)
_OWN_MEANS = leak("The held-out rows fill their gaps with their own means. Use those of the training rows.")
_ZEROS = Mistake("gap taken for zero", "You fill the gaps with 0, and not with the mean of their column.")
_LAST_FOLD = Mistake("one fold only", "Your losses are those of the last fold. Average over all of them.")


def _falls_with_the_penalty(a: Attempt) -> bool:
    """The weaker the penalty, the lower the loss: always so on the training rows, but not here on others."""
    order = np.argsort(a.candidates)
    return bool((np.diff(a.got[1][order]) > 0).all() and a.got[1][order[0]] < a.expected[1].min())


choose_penalty = CodeTask(
    "choose_penalty(X, y, folds, candidates)",
    [
        Case(
            _X,
            _Y,
            mclib.stratified_folds(_Y, 3),
            [0.001, 10.0, 1.0, 0.1],
            expect=(1.0, [3.4480616, 1.0264069, 0.9714437, 1.0815673]),
            wrong={
                _MEANS_OF_ALL: (1.0, [3.4680829, 1.0264742, 0.9720197, 1.0739707]),
                _OWN_MEANS: (1.0, [3.6122713, 1.0276029, 0.9873178, 1.1723264]),
                _ZEROS: (1.0, [3.4416861, 1.0273781, 0.9740802, 1.0246292]),
                _LAST_FOLD: (1.0, [3.9018791, 1.0243773, 0.9823052, 1.2683501]),
            },
        ),
        Case(
            [[-2.0], [-1.5], [np.nan], [-0.5], [0.5], [1.0], [2.5], [3.0]],
            [0, 0, 0, 0, 1, 1, 1, 1],
            mclib.stratified_folds([0, 0, 0, 0, 1, 1, 1, 1], 2),
            [0.01, 0.5],
            expect=(0.5, [0.5064997, 0.3825446]),
        ),
    ],
    mistakes=[
        Mistake(
            "tuning on the training set",
            "Your loss keeps falling as the penalty weakens, which is what it does on rows that the model "
            "was fitted to. Fit to each fold's training rows, and score on its held-out rows.",
            _falls_with_the_penalty,
        ),
        Mistake(
            "gap read as a number",
            "A NaN has reached the model. Fill the gaps in the held-out rows too, and mind that `np.mean` "
            "of a column with a gap is NaN.",
            lambda a: "is NaN" in a.error,
        ),
        sum_for_mean(
            lambda a: any(
                np.allclose(a.got[1], n * a.expected[1])
                for n in (len(a.folds), len(a.y), len(a.y) / len(a.folds))
            )
        ),
        Mistake(POSITION.name, POSITION.advice, lambda a: a.gives((a.expected[1].argmin(), a.expected[1]))),
        Mistake(
            WORST.name, WORST.advice, lambda a: a.gives((a.candidates[a.expected[1].argmax()], a.expected[1]))
        ),
    ],
    forbidden=LIBRARIES,
    tolerance=1e-5,
)

calibration = CodeTask(
    "calibration(q, happened, edges)",
    [
        Case(
            [0.05, 0.7, 0.15, 0.1, 0.9, 0.3],
            [0, 0, 1, 0, 1, 1],
            [0.0, 0.2, 0.5, 1.0],
            expect=[[3, 0.1, 0.3333333], [1, 0.3, 1.0], [2, 0.8, 0.5]],
        ),
        Case(
            [0.1, 0.2, 0.9],
            [True, False, True],
            [0.0, 0.25, 0.75, 1.0],
            expect=[[2, 0.15, 0.5], [1, 0.9, 1.0]],
        ),
        Case(
            [0.0, 0.5, 1.0, 0.75], [0, 1, 1, 0], [0.0, 0.5, 1.0], expect=[[1, 0.0, 0.0], [3, 0.75, 0.6666667]]
        ),
    ],
    mistakes=[
        TRANSPOSED,
        Mistake(
            "empty bin kept",
            "A bin that holds no forecast has no mean. Leave its row out.",
            lambda a: (a.got[:, 0] == 0).any() or not np.isfinite(a.got).all(),
        ),
        Mistake(
            "forecast on an edge",
            "A forecast that equals an edge is lost, counted twice, or in the wrong bin. It belongs to the "
            "bin that starts there, and 1 belongs to the last bin.",
            lambda a: np.isin(a.q, a.edges).any() and a.got[:, 0].tolist() != a.expected[:, 0].tolist(),
        ),
        Mistake(
            "middle of the bin",
            "The second column should be the mean of the forecasts in the bin, which need not be its middle.",
            lambda a: np.allclose(a.got[:, 1], (a.edges[:-1] + a.edges[1:]) / 2),
        ),
        sum_for_mean(lambda a: np.allclose(a.got[:, 2], a.expected[:, 2] * a.expected[:, 0])),
    ],
    forbidden=LIBRARIES,
)

_P = [
    [0.3, 0.55, 0.15],
    [0.95, 0.04, 0.01],
    [0.72, 0.0, 0.28],
    [0.85, 0.1, 0.05],
    [0.0, 0.75, 0.25],
    [0.2, 0.8, 0.0],
]
_OTHER_P = [[0.9, 0.05, 0.05], [0.5, 0.05, 0.45], [0.0, 0.53, 0.47], [0.55, 0.0, 0.45]]
_OTHER_COSTS = [[0, 6, 2], [4, 1, 3], [12, 9, 1]]


def _sends_the_highest(a: Attempt, priority: np.ndarray) -> bool:
    sent = set(np.flatnonzero(a.got == 2))
    return sent == set(np.argsort(-priority)[: a.places]) != set(np.flatnonzero(a.expected == 2))


ration = CodeTask(
    "ration(P, costs, places)",
    [
        Case(_P, COSTS, 1, expect=[1, 0, 2, 1, 1, 1]),
        Case(_P, COSTS, 5, expect=[1, 0, 2, 1, 2, 1]),
        Case(_P[:3], COSTS, 0, expect=[1, 0, 1]),
        Case(_OTHER_P, _OTHER_COSTS, 1, expect=[0, 2, 1, 0]),
        Case(_OTHER_P, _OTHER_COSTS, 4, expect=[0, 2, 2, 2]),
    ],
    mistakes=[
        Mistake(
            "too many in the hangar",
            "More aircraft get decision 2 than there are places. (And `[-0:]` is the whole of an array.)",
            lambda a: np.sum(a.got == 2) > a.places,
        ),
        Mistake(
            "every place filled",
            "You send an aircraft to the hangar although another decision is cheaper for it. A place may "
            "stay empty.",
            lambda a: np.sum(a.got == 2) > np.sum(a.expected == 2),
        ),
        Mistake(
            "ranked by probability",
            "The places go to the aircraft that are most likely to be damaged. They should go to those for "
            "which the hangar **saves** most, against the best of the other two decisions.",
            lambda a: _sends_the_highest(a, a.P[:, 2]) or _sends_the_highest(a, 1 - a.P[:, 0]),
        ),
        Mistake(
            "wrong aircraft in the hangar",
            "The places should go to the aircraft for which the hangar **saves** most, against the best of "
            "the other two decisions.",
            lambda a: (
                np.sum(a.got == 2) == np.sum(a.expected == 2) and ((a.got == 2) != (a.expected == 2)).any()
            ),
        ),
        Mistake(
            "costs ignored",
            "An aircraft without a place should get whichever other decision has less expected cost.",
            lambda a: ((a.got == 2) == (a.expected == 2)).all(),
        ),
    ],
    forbidden=LIBRARIES,
)
