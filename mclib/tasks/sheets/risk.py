"""The tasks of sheet 1, risk."""

import numpy as np

from mclib.tasks import Case, CodeTask, Mistake, ProofTask

from ._common import (
    LIBRARIES,
    POSITION,
    SUM_FOR_MEAN,
    TRANSPOSED,
    WORST,
    one_based,
    rows_picked,
    sum_for_mean,
    times,
    wrong_axis,
)

_COSTS = [[0, 1, 2], [8, 0, 4], [3, 1, 0]]
_COSTS_TRANSPOSED = Mistake(
    "cost matrix transposed",
    "In `C[k, j]` the row k is the **true** class and the column j the decision. You have them swapped.",
)
_ONE_BASED = one_based(lambda a: a.gives(a.expected + 1))
_COSTS_IGNORED = Mistake(
    "costs ignored",
    "You choose the likeliest class. That is best only when all errors cost the same.",
)
_FIRST_OF_A_TIE = Mistake(
    "tie-break", "In a tie you take the first of the classes. The task asks for the most frequent of them."
)
_OUTSIDER = Mistake(
    "tie won by an outsider",
    "In a tie you take the most frequent of **all** classes, even if its score is lower.",
)
_NUDGED = Mistake(
    "frequencies outweigh scores",
    "The frequencies may only decide between scores that are **exactly** equal. A tolerance, or a "
    "small dose of them added to the scores, overturns a narrow lead.",
)

to_labels = CodeTask(
    "to_labels(scores, frequencies)",
    [
        Case(
            [[2.0, -1.0, 0.5], [-3.0, -2.0, -1.0], [0.0, 4.0, 1.0], [9.0, 2.0, 3.0]],
            [0.3, 0.2, 0.5],
            expect=[0, 2, 1, 0],
        ),
        Case(
            [[1, 1, 1, 0], [2, 2, 2, 2], [5, 0, 5, 0], [-4, -7, -4, -4], [0, 1, 3, 2]],
            [0.2, 0.3, 0.1, 0.4],
            expect=[1, 3, 0, 3, 2],
            wrong={_FIRST_OF_A_TIE: [0, 0, 0, 0, 2], _OUTSIDER: [3, 3, 3, 3, 2]},
        ),
        Case(
            [[1e-30, 0.0], [7.0, 7.0], [0.0, 1.0]], [0.1, 0.9], expect=[0, 1, 1], wrong={_NUDGED: [1, 1, 1]}
        ),
    ],
    mistakes=[
        _ONE_BASED,
        wrong_axis(
            "You get one label for each class. Each **row** is one observation, and gets one label.",
            lambda a: a.got.shape == a.frequencies.shape != a.expected.shape,
        ),
        Mistake(
            "score for label",
            "You return the highest score. A label is the **position** of that score.",
            lambda a: a.gives(a.scores.max(axis=1)),
        ),
    ],
    forbidden=LIBRARIES,
)

mean_cost = CodeTask(
    "mean_cost(y, h, C)",
    [
        Case(
            [0, 1, 1, 2, 1],
            [0, 0, 2, 1, 1],
            _COSTS,
            expect=2.6,
            wrong={_ONE_BASED: 2.2, _COSTS_TRANSPOSED: 1.2},
        ),
        Case([1, 0, 0], [1, 1, 0], [[0.5, 2.0], [7.0, -1.25]], expect=0.4166667),
    ],
    mistakes=[
        SUM_FOR_MEAN,
        rows_picked(lambda a: np.ndim(a.got) == 2),
        rows_picked(lambda a: a.gives(a.C[a.y][a.h].mean()) or a.gives(a.C[a.y][:, a.h].mean())),
        Mistake(
            "costs ignored",
            "That is the share of errors. Each error should count with its own cost.",
            lambda a: a.gives((a.y != a.h).mean()),
        ),
    ],
    forbidden=LIBRARIES,
)

decision_risks = CodeTask(
    "decision_risks(P, C)",
    [
        Case(
            [[0.7, 0.2, 0.1], [0.0, 0.0, 1.0]],
            _COSTS,
            expect=[[1.9, 0.8, 2.2], [3.0, 1.0, 0.0]],
            wrong={_COSTS_TRANSPOSED: [[0.4, 6.0, 2.3], [2.0, 4.0, 0.0]]},
        ),
        Case([[0.5, 0.5], [0.9, 0.1]], [[0, 1], [5, 0]], expect=[[2.5, 0.5], [0.5, 0.9]]),
    ],
    mistakes=[
        TRANSPOSED,
        Mistake(
            "divided by g",
            "The probabilities already make the sum an average. Do not divide again.",
            times(lambda a: 1 / len(a.C)),
        ),
        Mistake(
            "elementwise product",
            "`*` multiplies entry by entry. Here each result is a **sum** of products over the true class.",
            lambda a: a.error.startswith("ValueError: operands could not be broadcast"),
        ),
    ],
    forbidden=LIBRARIES,
)

_LEAST_RISK = Mistake("risk for decision", "You return the least risk. A decision is its **position**.")

cheapest_decisions = CodeTask(
    "cheapest_decisions(P, C)",
    [
        Case(
            [[0.7, 0.2, 0.1], [0.95, 0.02, 0.03], [0.1, 0.02, 0.88], [0.3, 0.25, 0.45]],
            _COSTS,
            expect=[1, 0, 2, 1],
            wrong={
                _LEAST_RISK: [0.8, 0.25, 0.28, 0.75],
                _COSTS_IGNORED: [0, 0, 2, 2],
                _COSTS_TRANSPOSED: [0, 0, 2, 0],
                WORST: [2, 2, 0, 0],
            },
        ),
        Case([[0.75, 0.25], [0.9, 0.1]], [[0, 1], [3, 0]], expect=[0, 0], also=[[1, 0]]),
    ],
    mistakes=[
        _ONE_BASED,
        wrong_axis(
            "You get one decision for each class. Each **row** is one observation, and gets one decision.",
            lambda a: a.got.shape == (len(a.C),) != a.expected.shape,
        ),
    ],
    forbidden=LIBRARIES,
)

_INPUTS_ALIKE = Mistake(
    "inputs weighted equally", "A common input matters more than a rare one. Average with the weights `q`."
)
_BEST_RULE = Mistake(
    "decisions ignored",
    "That is the risk of the **best** rule. The task asks for the risk of the rule `h`, which may be worse.",
)

true_risk = CodeTask(
    "true_risk(q, P, h, C)",
    [
        Case(
            [0.8, 0.2],
            [[0.7, 0.2, 0.1], [0.1, 0.1, 0.8]],
            [0, 2],
            _COSTS,
            expect=1.64,
            wrong={_INPUTS_ALIKE: 1.25, _COSTS_TRANSPOSED: 0.4, _BEST_RULE: 0.76},
        ),
        Case(
            [0.5, 0.25, 0.25], [[1.0, 0.0], [0.4, 0.6], [0.2, 0.8]], [0, 0, 1], [[0, 1], [1, 0]], expect=0.2
        ),
    ],
    mistakes=[
        Mistake(
            "divided by n",
            "The weights `q` sum to 1, so the weighted sum is an average already.",
            times(lambda a: 1 / len(a.q)),
        )
    ],
    forbidden=LIBRARIES,
)

_EACH_CLASS_ONCE = Mistake(
    "each class counted once",
    "The risk is a mean over the **observations**, so a frequent class counts for more.",
)

cheapest_constant = CodeTask(
    "cheapest_constant(y, C)",
    [
        Case(
            [0, 0, 0, 1, 2],
            _COSTS,
            expect=(1, 0.8),
            wrong={_COSTS_TRANSPOSED: (0, 0.6), _COSTS_IGNORED: (0, 2.2)},
        ),
        Case([0, 1, 1, 0], [[0, 5, 1], [6, 0, 2], [2, 2, 0]], expect=(2, 1.5)),
        Case([0, 0, 0, 0, 1, 0, 0, 0, 0, 0], _COSTS, expect=(0, 0.8), wrong={_EACH_CLASS_ONCE: (1, 0.9)}),
        Case([0, 0, 1], [[0, 1], [2, 0]], expect=(0, 2 / 3), also=[(1, 2 / 3)]),
    ],
    mistakes=[
        sum_for_mean(lambda a: a.gives((a.expected[0], a.expected[1] * len(a.y)))),
        Mistake(
            "results swapped",
            "The label comes first, and then its risk.",
            lambda a: a.gives(a.expected[::-1]),
        ),
        one_based(lambda a: a.gives((a.expected[0] + 1, a.expected[1]))),
        Mistake(
            "g taken from the labels present",
            "A class that never occurs can still be the cheapest thing to **say**. Take g from `C`.",
            lambda a: a.expected[0] not in a.y and (a.error.startswith("ValueError") or a.got[0] in a.y),
        ),
    ],
    forbidden=LIBRARIES,
)

_ERRORS_ALIKE = Mistake("costs ignored", "Your threshold makes the fewest errors, but not the cheapest ones.")
_BOUNDARY = Mistake(
    "boundary on the wrong side", "An observation that lies exactly on the threshold should get the label 0."
)

best_threshold = CodeTask(
    "best_threshold(x, y, candidates, C)",
    [
        Case(
            [36, 38, 40, 42, 44, 46, 48, 50, 52],
            [0, 1, 0, 0, 1, 1, 1, 0, 1],
            [47, 37, 43, 51, 39, 53],
            [[0, 1], [5, 0]],
            expect=37,
            wrong={_ERRORS_ALIKE: 43, _COSTS_TRANSPOSED: 51, POSITION: 1, WORST: 53},
        ),
        Case(
            [1.0, 2.0, 3.0, 4.0],
            [0, 0, 1, 1],
            [1.0, 2.0, 3.0],
            [[0, 1], [1, 0]],
            expect=2.0,
            wrong={_BOUNDARY: 3.0},
        ),
        Case([5.0, 1.0], [1, 0], [0.5, 2.0, 4.5], [[0, 2], [3, 0]], expect=2.0, also=[4.5]),
    ],
    mistakes=[
        Mistake(
            "booleans as an index",
            "As an index, booleans are a mask and not zeros and ones. Convert them to integers.",
            lambda a: "boolean index" in a.error,
        )
    ],
    forbidden=LIBRARIES,
)

_CITY_BLOCKS = Mistake(
    "not the Euclidean distance", "You add absolute differences. The Euclidean distance adds their squares."
)
_NEIGHBOUR_NUMBER = Mistake(
    "position for value", "You return the row number of the nearest observation. Return its **label**."
)

nearest_labels = CodeTask(
    "nearest_labels(X_train, y_train, X)",
    [
        Case(
            [[0.0, 0.0], [4.0, 0.0], [0.0, 4.0], [5.0, 5.0]],
            [2, 0, 1, 0],
            [[0.5, 3.0], [1.0, 0.5], [6.0, 4.0]],
            expect=[1, 2, 0],
            wrong={_NEIGHBOUR_NUMBER: [2, 0, 3]},
        ),
        Case(
            [[3, 0], [2, 2], [9, 9]], [0, 1, 1], [[0, 0], [4, 0]], expect=[1, 0], wrong={_CITY_BLOCKS: [0, 0]}
        ),
        Case([[1.0, 0.0, 0.0], [1.0, 0.0, 5.0]], [0, 1], [[1.0, 0.0, 4.0]], expect=[1]),
    ],
    mistakes=[
        wrong_axis(
            "You get one label for each training observation. It should be one for each row of `X`.",
            lambda a: np.shape(a.got) == a.y_train.shape != a.expected.shape,
        )
    ],
    forbidden=LIBRARIES,
)

cost_threshold = ProofTask(
    "cost_threshold",
    """
var a, b, p
let risk0 = b*p
let risk1 = a*(1 - p)
given false_alarm: a > 0
given miss: b > 0
given tie: risk0 = risk1
find: p using a, b
""",
)

weighted_mean = ProofTask(
    "weighted_mean",
    """
index i, j in 1..n
var y[i], v[i], c
let V = sum_i(v[i])
let m = sum_i(v[i]*y[i])/V
let R(u) = sum_i(v[i]*(y[i] - u)^2)/n
given positive: v[i] > 0
allow convex_min
goal: R(c) >= R(m)
""",
)
