"""The tasks of sheet 5, softmax regression."""

import numpy as np

from mclib.tasks import Case, CodeTask, Mistake, ProofTask

from ._common import (
    BASE_2,
    DOUBLE_PENALTY,
    EVERYTHING,
    HALF_PENALTY,
    INTEGER_OUTPUT,
    LIBRARIES,
    MEAN_FOR_EACH,
    NO_PENALTY,
    OVERFLOW,
    PENALISED_INTERCEPT,
    POSITION,
    SHARED_PENALTY,
    SIGN,
    TRANSPOSED,
    WORST,
    lost_column,
    not_finite,
    sum_for_mean,
    times,
    wrong_axis,
)
from ._digits import digits_case as digits_case
from ._digits import fit_minibatch as fit_minibatch

_SCORES = [[1.0, 2.0, 0.5], [-1.0, 0.0, 3.0]]
_SQUARE = [[2, 0], [1, 4]]

_KEEPDIMS = Mistake(
    "lost keepdims",
    "A sum or maximum over `axis=1` has shape (n,), which broadcasts along the rows and not down them. "
    "That is an error unless n = g, and silently wrong if so. Keep the result a column.",
    lost_column,
)
_TWICE = Mistake(
    "softmax applied twice",
    "Your numbers are those of probabilities that were put through softmax again, which flattens them.",
)
_SIGMOIDS = Mistake(
    "normalised sigmoids",
    "You normalise the sigmoids of the scores, as one-vs-all does. Softmax normalises their exponentials.",
)
_SHIFTED_BY_COLUMN = wrong_axis("Your rows sum to 1, but what you subtract first belongs to the columns.")
_BY_COLUMN = wrong_axis("Your softmax makes the columns sum to 1. Each **row** is one observation.")
_BATCH_MAXIMUM = Mistake(
    "one maximum for the whole batch",
    "The row with the largest scores is fine, but in a row far below it every `exp` rounds to 0. "
    "Each row needs a shift of its own.",
    lambda a: not_finite(a) and np.isfinite(a.got[0]).all() and a.scores[0].max() > a.scores[1].max() + 750,
)

softmax = CodeTask(
    "softmax(scores)",
    [
        Case(
            _SCORES,
            expect=[[0.2312239, 0.6285317, 0.1402444], [0.0171478, 0.0466126, 0.9362396]],
            wrong={
                _TWICE: [[0.2940441, 0.4374829, 0.268473], [0.2204141, 0.2270051, 0.5525808]],
                _SHIFTED_BY_COLUMN: [[0.4802878, 0.4802878, 0.0394244], [0.106507, 0.106507, 0.786986]],
                _SIGMOIDS: [[0.3271958, 0.3942135, 0.2785907], [0.1562236, 0.2904418, 0.5533346]],
            },
        ),
        Case(_SQUARE, expect=[[0.8807971, 0.1192029], [0.0474259, 0.9525741]]),
        Case([[0.0, 0.0, 0.0, 0.0]], expect=[[0.25, 0.25, 0.25, 0.25]]),
    ],
    mistakes=[
        _KEEPDIMS,
        wrong_axis(
            "Your columns sum to 1. Each **row** is one observation, so each row should.",
            lambda a: np.allclose(a.got.sum(axis=0), 1),
        ),
        wrong_axis(
            "Your whole array sums to 1. Each **row** is one observation, so each row should.",
            lambda a: np.isclose(a.got.sum(), 1) and len(a.got) > 1,
        ),
        INTEGER_OUTPUT,
    ],
    forbidden=EVERYTHING,
)

softmax_extreme = CodeTask(
    "softmax(scores)",
    [
        Case([[1000.0, 1001.0, 999.0]], expect=[[0.2447285, 0.665241, 0.0900306]]),
        Case(
            [[1000.0, 1002.0, 0.0], [-1000.0, -1001.0, -1003.0]],
            expect=[[0.1192029, 0.8807971, 0.0], [0.7053845, 0.2594965, 0.035119]],
        ),
        Case([[800.0, -800.0], [1.0, 2.0]], expect=[[1.0, 0.0], [0.2689414, 0.7310586]]),
    ],
    mistakes=[
        _KEEPDIMS,
        _BATCH_MAXIMUM,
        OVERFLOW,
        Mistake(
            "clipping",
            "Scores that differ get the same probability. Clipping prevents overflow by changing the "
            "answer; look for a change of the scores that softmax does not notice.",
            lambda a: np.allclose(a.got[0], a.got[0, 0]) and np.isclose(a.got[0].sum(), 1),
        ),
    ],
    forbidden=EVERYTHING,
)

_HARD = Mistake(
    "soft labels made hard", "You keep only the largest entry of each label. Every class has its share."
)

cross_entropy = CodeTask(
    "cross_entropy(Q, scores)",
    [
        Case(
            [[0.0, 1.0, 0.0], [0.2, 0.1, 0.7]],
            _SCORES,
            expect=[0.4643688, 1.1658839],
            wrong={
                _TWICE: [0.8267177, 0.8659367],
                _BY_COLUMN: [0.126928, 0.6933012],
                _SIGMOIDS: [0.9308627, 0.9091832],
                _HARD: [0.4643688, 0.0658839],
            },
        ),
        Case([[0.5, 0.5], [0.0, 1.0]], _SQUARE, expect=[1.126928, 0.0485874]),
        Case([[0.5, 0.5, 0.0]], [[1000.0, 1001.0, 999.0]], expect=[0.907606]),
        Case([[1.0, 0.0], [0.5, 0.5]], [[2.0, 0.0], [-900.0, -901.0]], expect=[0.126928, 0.8132617]),
        Case([[0.5, 0.5, 0.0]], [[0.0, -1000.0, -2000.0]], expect=[500]),
    ],
    mistakes=[
        SIGN,
        BASE_2,
        MEAN_FOR_EACH,
        _KEEPDIMS,
        wrong_axis(
            "You get one number for each class. Each **row** is one observation, and has one loss.",
            lambda a: a.got.shape == a.Q.shape[1:] != a.expected.shape,
        ),
        _BATCH_MAXIMUM,
        Mistake(OVERFLOW.name, OVERFLOW.advice, lambda a: a.scores.max() > 700 and not_finite(a)),
        Mistake(
            "log of zero",
            "A probability has rounded to 0, and its logarithm is lost. "
            "Go from the scores to log-probabilities without passing through the probabilities.",
            not_finite,
        ),
        Mistake(
            "clipping",
            "A very wrong score costs less than it should. Clipping, or a tiny number inside the "
            "logarithm, gives a finite result but not the right one.",
            lambda a: a.expected.max() > 100 and 2 < a.got.max() < a.expected.max(),
        ),
    ],
    forbidden=LIBRARIES,
)

two_class_log_odds = ProofTask(
    "two_class_log_odds",
    """
index k, l in 0..1
index m in 0..d
var W[k, m], x[m]
let z[k] = sum_m(W[k, m]*x[m])
let pi[k] = exp(z[k])/sum_l(exp(z[l]))
find: log(pi[1]/pi[0]) using W, x, sum
""",
)

as_logistic = CodeTask(
    "as_logistic(W, positive)",
    [
        Case([[0.5, -1.0, 2.0], [1.0, 3.0, 0.25]], 1, expect=[0.5, 4.0, -1.75]),
        Case([[2.0, 7.0], [-1.0, 4.5]], 0, expect=[3.0, 2.5]),
    ],
    mistakes=[
        Mistake(
            "positive class swapped",
            "With your weights the sigmoid gives the probability of the **other** class.",
            times(lambda a: -1),
        ),
        Mistake(
            "other class ignored",
            "A softmax probability depends on the scores of both classes, so both rows must enter.",
            lambda a: a.gives(a.W[0]) or a.gives(a.W[1]),
        ),
        Mistake(
            "intercept left out",
            "The result should have d + 1 entries, with the intercept first.",
            lambda a: a.gives(a.expected[1:]),
        ),
    ],
    forbidden=LIBRARIES,
)

temperature_jacobian = ProofTask(
    "temperature_jacobian",
    """
index k, j, l in 1..g
var z[k], T
let softmax(t[k], k) = exp(t[k]/T)/sum_l(exp(t[l]/T))
let pi[k] = softmax(z, k)
given warm: T > 0
find: grad(softmax, z, k)[j] using pi, T
""",
)

_UNSCALED = Mistake(
    "temperature not applied", "Your probabilities are those of the scores `z`, not of `z / T`."
)

softmax_jacobian = CodeTask(
    "softmax_jacobian(z, T)",
    [
        Case(
            [1.0, 2.0, 0.5],
            1.0,
            expect=[
                [0.1777594, -0.1453316, -0.0324279],
                [-0.1453316, 0.2334796, -0.088148],
                [-0.0324279, -0.088148, 0.1205759],
            ],
        ),
        Case(
            [3, -1],
            4.0,
            expect=[[0.049153, -0.049153], [-0.049153, 0.049153]],
            wrong={_UNSCALED: [[0.0044157, -0.0044157], [-0.0044157, 0.0044157]]},
        ),
    ],
    mistakes=[
        Mistake(
            "diagonal Jacobian",
            "You have only the derivative of each probability by its own score. Raising one score also "
            "lowers all the other probabilities.",
            lambda a: a.gives(np.diag(a.expected)) or a.gives(np.diag(np.diag(a.expected))),
        ),
        Mistake(
            "inner for outer product",
            "For a vector `p`, `p.T` is `p` again and `p @ p.T` is one number. A matrix needs `np.outer`.",
            lambda a: (
                np.allclose(a.got - np.diag(np.diag(a.got)), a.got[0, 1] * (1 - np.eye(len(a.z))))
                and a.got[0, 1] < 0
                and len(a.z) > 2
            ),
        ),
        Mistake(
            "inner derivative left out",
            "The scores enter as `z / T`, and the chain rule has something to say about that.",
            times(lambda a: a.T),
        ),
        SIGN,
    ],
    forbidden=LIBRARIES,
)

smoothing_gradient = ProofTask(
    "smoothing_gradient",
    """
index k, j, l in 1..g
var y in 1..g
var z[k], eps
given share: 0 <= eps <= 1
let softmax(t[k], k) = exp(t[k])/sum_l(exp(t[l]))
let pi[k] = softmax(z, k)
let q[k] = (1 - eps)*[y = k] + eps/g
let L(t[k]) = -sum_k(q[k]*log(softmax(t, k)))
find: grad(L, z)[j] using pi, y, eps, g
""",
)

_X = [[1.0], [-0.5], [2.0], [0.0]]
_Q = [[1.0, 0.0, 0.0], [0.1, 0.8, 0.1], [0.0, 0.5, 0.5], [0.0, 0.0, 1.0]]
_W = [[0.5, -1.0], [-0.25, 0.75], [1.0, 0.5]]

_FIRST_ROW = Mistake(
    PENALISED_INTERCEPT.name,
    "You spare the first row from the penalty. The intercepts are the first **column**.",
)

soft_gradient = CodeTask(
    "soft_gradient(X, Q, W, l2)",
    [
        Case(
            _X,
            _Q,
            _W,
            0.0,
            expect=[[-0.0408311, -0.2682121], [-0.1224712, 0.0559107], [0.1633024, 0.2123014]],
            wrong={
                _BY_COLUMN: [[-0.025, -0.2522378], [-0.075, 0.1739428], [-0.15, 0.0348763]],
                _SIGMOIDS: [[-0.0075117, -0.1879675], [-0.0231442, 0.1220021], [0.0306558, 0.0659654]],
                _HARD: [[-0.0158311, -0.2807121], [-0.2974712, -0.1690893], [0.3133024, 0.4498014]],
                _TWICE: [[0.0261536, -0.1052766], [-0.0383724, 0.0493982], [0.0122188, 0.0558785]],
            },
        ),
        Case(
            _X,
            _Q,
            _W,
            0.4,
            expect=[[-0.0408311, -0.6682121], [-0.1224712, 0.3559107], [0.1633024, 0.4123014]],
            wrong={
                _FIRST_ROW: [[-0.0408311, -0.2682121], [-0.2224712, 0.3559107], [0.5633024, 0.4123014]],
                SHARED_PENALTY: [[-0.0408311, -0.3682121], [-0.1224712, 0.1309107], [0.1633024, 0.2623014]],
                NO_PENALTY: [[-0.0408311, -0.2682121], [-0.1224712, 0.0559107], [0.1633024, 0.2123014]],
                HALF_PENALTY: [[-0.0408311, -0.4682121], [-0.1224712, 0.2059107], [0.1633024, 0.3123014]],
                DOUBLE_PENALTY: [[-0.0408311, -1.0682121], [-0.1224712, 0.6559107], [0.1633024, 0.6123014]],
                PENALISED_INTERCEPT: [
                    [0.1591689, -0.6682121],
                    [-0.2224712, 0.3559107],
                    [0.5633024, 0.4123014],
                ],
            },
        ),
        Case(
            [[1, 2], [3, -1]],
            [[0, 1], [1, 0]],
            [[0, 1, 0], [1, 0, -1]],
            0.5,
            expect=[[0.3059278, 0.5369864, 1.0152678], [-0.3059278, -0.0369864, -1.5152678]],
        ),
    ],
    mistakes=[
        _KEEPDIMS,
        sum_for_mean(times(lambda a: len(a.X))),
        Mistake(
            "ascent for descent",
            "That is the negative of the gradient, which points to where the loss **grows**.",
            times(lambda a: -1),
        ),
        TRANSPOSED,
    ],
    forbidden=["mclib.SoftmaxObjective", *LIBRARIES],
)


_MULTIPLIED = Mistake("multiplied by the temperature", "A temperature **divides** the scores.")
_BY_ACCURACY = Mistake(
    "accuracy for log-loss",
    "You return the first candidate, as if all were equally good. They are for accuracy, which no "
    "temperature changes. Compare their log-losses.",
)

best_temperature = CodeTask(
    "best_temperature(scores, y, candidates)",
    [
        Case(
            [[6.0, 0.0, 1.0], [0.0, 7.0, 2.0], [5.0, 1.0, 0.0], [1.0, 0.0, 8.0]],
            [0, 1, 1, 2],
            [1.0, 0.25, 8.0, 0.5, 2.5],
            expect=2.5,
            wrong={_MULTIPLIED: 0.5, _BY_ACCURACY: 1.0, WORST: 0.25, POSITION: 4},
        ),
        Case([[1.0, 0.0], [0.0, 1.0], [0.0, 2.0]], [0, 1, 1], [3.0, 0.5, 1.5], expect=0.5),
        Case([[900.0, 0.0], [0.0, 900.0]], [0, 0], [0.5, 1.1, 0.75], expect=1.1),
    ],
    mistakes=[
        Mistake(
            "log of zero",
            "With scores this large a probability rounds to 0, every candidate costs `inf`, and they "
            "cannot be told apart. Work with log-probabilities.",
            lambda a: a.scores.max() > 700 and a.got in a.candidates,
        )
    ],
    forbidden=LIBRARIES,
)
