"""The tasks of sheet 3, losses."""

import numpy as np
import sympy

from mclib.tasks import Attempt, Case, CodeTask, Mistake, ProofTask

from ._common import (
    BASE_2,
    BASE_10,
    EVERYTHING,
    LIBRARIES,
    MEAN_FOR_EACH,
    SIGN,
    SUM_FOR_MEAN,
    g_from_labels,
    not_finite,
    one_based,
    rows_picked,
    sum_for_mean,
    times,
    wrong_axis,
)

_ONE_BASED = one_based()
_OVER_ROWS = wrong_axis(
    "You get one number for each class. Each **row** is one observation, and has one loss.",
    lambda a: len(a.y) != a.Pi.shape[1] and a.got.shape == a.Pi.shape[1:],
)
_LOG_OF_ZERO = Mistake(
    "log of zero",
    "`np.log(0)` is `-inf`, `0 * inf` is `nan`, and `math.log(0)` raises an error. A probability of 0 "
    "should matter only if that class was observed, and then the loss is `np.inf`.",
    lambda a: not_finite(a) or a.error.startswith("ValueError: math domain") or "positive input" in a.error,
)
_CLIPPING = Mistake(
    "clipping",
    "A very small probability on the true class costs less than it should. Clipping, or adding a tiny "
    "number inside the logarithm, hides just the errors that log-loss is there to show.",
    lambda a: (
        a.got.shape == a.expected.shape
        and (a.got <= a.expected + 1e-6).all()
        and np.allclose(np.exp(-a.got), np.exp(-a.expected), rtol=0, atol=1e-3)
    ),
)

zero_one = CodeTask(
    "zero_one(y, Pi)",
    [
        Case(
            [0, 2, 1, 2],
            [[0.7, 0.2, 0.1], [0.3, 0.25, 0.45], [0.1, 0.4, 0.5], [0.1, 0.1, 0.8]],
            expect=[0, 0, 1, 0],
            wrong={_ONE_BASED: [True, True, True, True]},
        ),
        Case([1, 0], [[0.2, 0.4, 0.4], [0.3, 0.3, 0.4]], expect=[0, 1]),
        Case([1, 0, 0], [[0.5, 0.5], [0.5, 0.5], [0.9, 0.1]], expect=[1, 0, 0]),
    ],
    mistakes=[
        Mistake(
            "hits for misses",
            "You give 1 for a right prediction. A loss is 0 when all is well.",
            lambda a: a.gives(1 - a.expected),
        ),
        MEAN_FOR_EACH,
        wrong_axis(
            "The most probable class is found within a **row**.",
            lambda a: "broadcast" in a.error and f"({a.Pi.shape[1]},)" in a.error,
        ),
        Mistake(
            "tie-break",
            "The rows that go wrong have a tie. Predict the smallest of the tied labels, whatever `y` is.",
            lambda a: (
                ((a.Pi.max(axis=1, keepdims=True) == a.Pi).sum(axis=1)[a.got != a.expected] > 1).all()
                and a.got.shape == a.expected.shape
            ),
        ),
    ],
    forbidden=EVERYTHING,
)

_TRUE_CLASS_ONLY = Mistake(
    "Brier on the true class only",
    "The score compares the whole row with the one-hot code, so the probability that went to each "
    "**wrong** class counts too.",
)

brier = CodeTask(
    "brier(y, Pi)",
    [
        Case(
            [0, 2, 1, 2],
            [[0.7, 0.2, 0.1], [0.3, 0.2, 0.5], [0.0, 1.0, 0.0], [1.0, 0.0, 0.0]],
            expect=[0.14, 0.38, 0.0, 2.0],
            wrong={_TRUE_CLASS_ONLY: [0.09, 0.25, 0.0, 1.0], _ONE_BASED: [1.34, 0.98, 2.0, 2.0]},
        ),
        Case([1, 0], [[0.25, 0.25, 0.25, 0.25], [0.5, 0.1, 0.1, 0.3]], expect=[0.75, 0.36]),
        Case([1], [[0.2, 0.8]], expect=[0.08]),
    ],
    mistakes=[
        Mistake(
            "Brier halved",
            "Some books halve the score so that it ends at 1. Ours is the plain sum of squares, from 0 to 2.",
            times(lambda a: 1 / 2),
        ),
        Mistake(
            "Brier divided by g",
            "You average over the classes. The score **adds** the squared differences in a row.",
            times(lambda a: 1 / a.Pi.shape[1]),
        ),
        _OVER_ROWS,
        MEAN_FOR_EACH,
        g_from_labels(lambda a: a.y.max() + 1 < a.Pi.shape[1] and "broadcast" in a.error),
    ],
    forbidden=EVERYTHING,
    allowed=["mclib.one_hot"],
)

log_loss = CodeTask(
    "log_loss(y, Pi)",
    [
        Case(
            [0, 2, 1, 2],
            [[0.7, 0.2, 0.1], [0.3, 0.2, 0.5], [0.05, 0.9, 0.05], [0.6, 0.3, 0.1]],
            expect=[0.3566749, 0.6931472, 0.1053605, 2.3025851],
            wrong={_ONE_BASED: [2.3025851, 1.6094379, 2.9957323, 1.2039728]},
        ),
        Case([1, 0], [[0.0, 1.0, 0.0], [0.5, 0.5, 0.0]], expect=[0.0, 0.6931472]),
        Case([0, 0], [[1e-200, 1.0], [0.0, 1.0]], expect=[460.517019, np.inf]),
    ],
    mistakes=[
        SIGN,
        BASE_2,
        BASE_10,
        rows_picked(lambda a: a.got.shape in (a.Pi.shape, (len(a.y), len(a.y)))),
        _OVER_ROWS,
        MEAN_FOR_EACH,
        _LOG_OF_ZERO,
        _CLIPPING,
    ],
    forbidden=EVERYTHING,
    allowed=["mclib.one_hot"],
)

best_constants = CodeTask(
    "best_constants(y, v, g)",
    [
        Case([0, 0, 0, 1, 2], [1.0, 1.0, 1.0, 5.0, 2.0], 3, expect=(1, [0.3, 0.5, 0.2])),
        Case([2, 0, 0], [3.0, 0.5, 0.5], 4, expect=(2, [0.25, 0.0, 0.75, 0.0])),
        Case([2, 0, 2, 1], [2.0, 3.0, 2.0, 1.0], 3, expect=(2, [0.375, 0.125, 0.5])),
        Case([0, 1, 1], [2, 1, 1], 2, expect=(0, [0.5, 0.5]), also=[(1, [0.5, 0.5])]),
    ],
    mistakes=[
        Mistake(
            "weights ignored",
            "You count every observation once. One of weight 5 should count like five of weight 1.",
            lambda a: np.allclose(a.got[1] * len(a.y), np.bincount(a.y, minlength=a.g)),
        ),
        sum_for_mean(lambda a: np.allclose(a.got[1], a.expected[1] * a.v.sum())),
        Mistake(
            "divided by n",
            "Your probabilities do not sum to 1. With weights, what takes the place of n?",
            lambda a: np.allclose(a.got[1] * len(a.y), a.expected[1] * a.v.sum()),
        ),
        g_from_labels(lambda a: len(set(a.y)) <= len(a.got[1]) < a.g),
        Mistake(
            "label is not the weighted mode",
            "The probabilities are right. Which label leaves the least weight misclassified?",
            lambda a: np.allclose(a.got[1], a.expected[1]),
        ),
    ],
    forbidden=LIBRARIES,
)


def _is_distribution(vector: np.ndarray) -> bool:
    return bool(vector.min() >= 0 and abs(vector.sum() - 1) < 1e-6)


def _pair(a: Attempt) -> np.ndarray:
    return np.array(a.got, dtype=float).reshape(2, -1)


def rewards_a_lie(a: Attempt) -> str | None:
    """The rule for every case of `improper_example`, the hidden ones too."""
    p, q = _pair(a)
    if len(p) != a.g:
        return f"The truth and the forecast should have {a.g} entries each."
    if not (_is_distribution(p) and _is_distribution(q)):
        return "The truth and the forecast should both be distributions."
    honest, other = (p @ np.abs(np.eye(a.g) - forecast).sum(axis=1) for forecast in (p, q))
    if other > honest - 0.01 + 1e-12:
        return f"The expected loss of honesty is {honest:.4g}, and that of your forecast is {other:.4g}."
    return None


improper_example = CodeTask(
    "improper_example(g)",
    [Case(2, expect=rewards_a_lie), Case(3, expect=rewards_a_lie)],
    mistakes=[
        Mistake(
            "not a distribution",
            "The entries of each vector must be at least 0 and sum to 1.",
            lambda a: not all(map(_is_distribution, _pair(a))),
        ),
        Mistake(
            "uniform truth",
            "When all classes are equally likely, all forecasts cost the same. Try a lopsided truth.",
            lambda a: np.ptp(_pair(a)[0]) < 1e-9,
        ),
        Mistake(
            "certain truth",
            "If one class is certain, honesty costs nothing and cannot be beaten. The truth comes first.",
            lambda a: _pair(a)[0].max() == 1,
        ),
        Mistake(
            "forecast more cautious than the truth",
            "Your forecast is less sure than the truth, and this loss does not reward caution.",
            lambda a: _pair(a).shape[1] == a.g and _pair(a)[1].max() < _pair(a)[0].max(),
        ),
    ],
    forbidden=LIBRARIES,
)

_EACH_CLASS_ONCE = Mistake(
    "each class counted once",
    "The risk is a mean over the **observations**, so a frequent class counts for more than a rare one.",
    lambda a: any(a.gives(-over(np.log(a.thetas), axis=1)) for over in (np.sum, np.mean)),
)

constant_risks = CodeTask(
    "constant_risks(y, thetas)",
    [
        Case([0, 0, 1, 2, 0], [[0.6, 0.2, 0.2], [0.2, 0.3, 0.5]], expect=[0.9502705, 1.3450867]),
        Case([1, 1, 1, 0], [[0.1, 0.9], [0.25, 0.75], [0.5, 0.5]], expect=[0.6546667, 0.5623351, 0.6931472]),
        Case(
            [0, 1],
            [[0.5, 0.5, 0.0], [0.0, 0.5, 0.5], [1e-200, 1.0, 0.0]],
            expect=[0.6931472, np.inf, 230.258509],
        ),
    ],
    mistakes=[
        SUM_FOR_MEAN,
        SIGN,
        BASE_2,
        _EACH_CLASS_ONCE,
        wrong_axis(
            "You get one number for each observation. The task asks for one for each **candidate**.",
            lambda a: a.got.shape == a.y.shape != a.expected.shape,
        ),
        _LOG_OF_ZERO,
        _CLIPPING,
        g_from_labels(lambda a: a.y.max() + 1 < a.thetas.shape[1] and a.error.startswith("ValueError")),
    ],
    forbidden=LIBRARIES,
)

t1, t2, t3, N1, N2 = sympy.symbols("theta_1:4 N_1:3", positive=True)
mu = sympy.Symbol("mu")

_SUMMED_RISK = sum_for_mean()
_LIKELIHOOD = Mistake(
    "wrong sign", "The log-loss is **minus** the logarithm. Your derivatives lack that sign."
)
_MULTIPLIER_SIGN = Mistake(
    "sign of the multiplier",
    "Your system has the same stationary `theta`, but this task **adds** the multiplier's term to the risk.",
)
_NO_CONSTRAINT = Mistake(
    "constraint left out",
    "You have g equations for g + 1 unknowns. The Lagrangian depends on the multiplier too.",
    lambda a: a.gives(a.expected[:-1]),
)

lagrange_system = CodeTask(
    "lagrange_system(counts, theta, mu)",
    [
        Case(
            (3, 1),
            (t1, t2),
            mu,
            expect=[mu - 3 / (4 * t1), mu - 1 / (4 * t2), t1 + t2 - 1],
            wrong={
                _SUMMED_RISK: [mu - 3 / t1, mu - 1 / t2, t1 + t2 - 1],
                _LIKELIHOOD: [mu + 3 / (4 * t1), mu + 1 / (4 * t2), t1 + t2 - 1],
                _MULTIPLIER_SIGN: [-mu - 3 / (4 * t1), -mu - 1 / (4 * t2), 1 - t1 - t2],
            },
        ),
        Case(
            (1, 2, 7),
            (t1, t2, t3),
            mu,
            expect=[mu - 1 / (10 * t1), mu - 1 / (5 * t2), mu - 7 / (10 * t3), t1 + t2 + t3 - 1],
        ),
        Case((N1, 2), (t2, t3), mu, expect=[mu - N1 / (N1 + 2) / t2, mu - 2 / (N1 + 2) / t3, t2 + t3 - 1]),
    ],
    mistakes=[
        _NO_CONSTRAINT,
        Mistake(
            "numerical function on a symbol",
            "NumPy and `math` work on numbers. For a symbol, take the logarithm with `sp.log`.",
            lambda a: "ufunc" in a.error or "Cannot convert expression" in a.error,
        ),
    ],
)

stationary_point = CodeTask(
    "stationary_point(risk, theta)",
    [
        Case(-(3 * sympy.log(t1) + sympy.log(t2)) / 4, (t1, t2), expect=[0.75, 0.25]),
        Case(t1**2 + 2 * t2**2 + 2 * t3**2, (t3, t1, t2), expect=[0.25, 0.5, 0.25]),
        Case(-N1 * sympy.log(t1) - N2 * sympy.log(t2), (t1, t2), expect=[N1 / (N1 + N2), N2 / (N1 + N2)]),
    ],
    mistakes=[
        Mistake(
            "constraint left out",
            "SymPy found no solution. Without the constraint there is none: log-loss keeps falling as a "
            "probability grows. Bring in a multiplier, and the equation that goes with it.",
            lambda a: (
                a.gives([])
                or "got 0)" in a.error
                or a.gives({})
                or a.error.startswith("IndexError: list index")
            ),
        ),
        Mistake(
            "solution not unpacked",
            "What `solve` returns depends on the kind of equations, unless you pass `dict=True`. Then it "
            "is a list of solutions: take the one, and look up each symbol of `theta` in it.",
            lambda a: (
                any(words in a.error for words in ("to unpack", "list indices", "KeyError: 0"))
                or isinstance(a.got, dict)
                or np.ndim(a.got) == 2
                or isinstance(a.got[0], dict)
            ),
        ),
        Mistake(
            "multiplier returned",
            "The result has one entry too many. Leave the multiplier out.",
            lambda a: len(a.got) == len(a.theta) + 1,
        ),
        Mistake(
            "column order",
            "The values are right, but they should come in the order of the symbols in `theta`.",
            lambda a: np.allclose(np.sort(a.got), np.sort(a.expected)),
        ),
    ],
)

_SAMPLE = """
index k, j, l in 1..g
index i in 1..n
var y[i] in 1..g
let N[k] = sum_i([y[i] = k])
let p[k] = N[k]/n
"""
_LOG_LOSS_RISK = """\
let R(t[k]) = -sum_i(sum_k([y[i] = k]*log(t[k])))/n
given seen: N[k] > 0
"""

log_loss_constant = ProofTask(
    "log_loss_constant",
    _SAMPLE
    + _LOG_LOSS_RISK
    + """\
var theta[k]
given positive: theta[k] > 0
given simplex: sum_k(theta[k]) = 1
allow log_bound, jensen, convex_min
goal: R(theta) >= R(p)
""",
)

least_log_loss = ProofTask("least_log_loss", _SAMPLE + _LOG_LOSS_RISK + "find: R(p) using p, sum, log\n")

least_brier = ProofTask(
    "least_brier",
    _SAMPLE
    + """\
let R(t[k]) = sum_i(sum_k(([y[i] = k] - t[k])^2))/n
find: R(p) using p, sum
""",
)

entropy_bound = ProofTask(
    "entropy_bound",
    """
index k, j in 1..g
var p[k]
let H = -sum_k(p[k]*log(p[k]))
given positive: p[k] > 0
given simplex: sum_k(p[k]) = 1
allow log_bound, jensen, gibbs
goal: H <= log(g)
""",
)
