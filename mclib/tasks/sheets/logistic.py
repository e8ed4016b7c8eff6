"""The tasks of sheet 4, logistic regression."""

import numpy as np

from mclib import LogisticObjective
from mclib.tasks import Attempt, Case, CodeTask, Mistake, ProofTask

from ._common import (
    BASE_2,
    DOUBLE_PENALTY,
    EVERYTHING,
    HALF_PENALTY,
    INTEGER_OUTPUT,
    LIBRARIES,
    NO_PENALTY,
    OVERFLOW,
    PENALISED_INTERCEPT,
    SCALAR_CODE,
    SHARED_PENALTY,
    SIGN,
    SOLVERS,
    SUM_FOR_MEAN,
    TRANSPOSED,
    not_finite,
    sum_for_mean,
    times,
)

_X = [[1.0, 2.0], [-1.0, 0.5], [0.5, -1.5], [2.0, 1.0], [0.0, -0.5]]
_Y = [1, 0, 0, 0, 1]
_W = [0.5, -1.0, 0.75]

_SWAPPED = Mistake(
    "positive class swapped",
    "You treat the sigmoid of the score as the probability of class 0. It is that of class **1**.",
)
_EXTRA_FACTOR = Mistake(
    "extra h(1-h)",
    "Your gradient has the sigmoid's derivative, q(1-q) in the book's letters, as a factor. That belongs "
    "to squared error. In the gradient of log-loss it cancels against the derivative of the logarithm.",
)
_NO_INTERCEPT = Mistake(
    "intercept left out",
    "`w` has one entry more than `X` has columns. Entry 0 is the intercept, and goes with a column of ones.",
    lambda a: "mismatch" in a.error or "not aligned" in a.error or a.gives(a.expected[1:]),
)
_INTERCEPT_LAST = Mistake("column order", "You take the last weight for the intercept. It is the first.")
_OVERFLOW = Mistake(
    OVERFLOW.name,
    "`exp` overflows beyond about 709. Rewrite the formula so that it only meets numbers up to 0.",
    lambda a: (
        "OverflowError" in a.error
        or (not_finite(a) and "overflow" in a.warnings and "divide" not in a.warnings)
    ),
)
_LOG_OF_ZERO = Mistake(
    "log of zero",
    "For a score far from 0 the sigmoid rounds to exactly 0 or 1, and a logarithm then meets 0. Get the "
    "logarithm from the score directly, without passing through the probability.",
    lambda a: not_finite(a) or a.error.startswith(("ValueError: math domain", "ValueError: expected a pos")),
)
_CLIPPING = Mistake(
    "clipping",
    "A very wrong score costs less than it should. Clipping, or a tiny number inside the logarithm, "
    "gives a finite result but not the right one.",
    lambda a: np.min(a.expected) < -100 < np.min(a.got) < -5,
)
_ASCENT = Mistake(
    "ascent for descent", "You step uphill. The gradient points to where J **grows**, so go against it."
)

noise_likelihood = ProofTask(
    "noise_likelihood",
    """
index i in 1..n
var y[i], f[i], s[i], pi
let density[i] = exp(-(y[i] - f[i])^2/(2*s[i]^2))/sqrt(2*pi*s[i]^2)
let J = sum_i((y[i] - f[i])^2/s[i]^2)/(2*n)
given noise: s[i] > 0
given circle: pi > 0
find: log(prod_i(density[i])) using J, n, s, pi, sum, prod, log, sqrt
""",
)

sigmoid = CodeTask(
    "sigmoid(z)",
    [
        Case([-2.0, 0.0, 0.5, 3.0], expect=[0.1192029, 0.5, 0.6224593, 0.9525741]),
        Case([[1, -1], [0, 2]], expect=[[0.7310586, 0.2689414], [0.5, 0.8807971]]),
        Case([-1000.0, 0.0, 1000.0], expect=[0.0, 0.5, 1.0]),
    ],
    mistakes=[
        Mistake(
            "positive class swapped",
            "Your curve falls from 1 to 0. The sigmoid rises: check the sign in the exponent.",
            lambda a: a.gives(1 - a.expected),
        ),
        SCALAR_CODE,
        INTEGER_OUTPUT,
        OVERFLOW,
    ],
    forbidden=EVERYTHING,
)

log_sigmoid = CodeTask(
    "log_sigmoid(z)",
    [
        Case([-2.0, 0.0, 0.5, 3.0], expect=[-2.126928, -0.6931472, -0.474077, -0.0485874]),
        Case([[1, -1], [0, 2]], expect=[[-0.3132617, -1.3132617], [-0.6931472, -0.126928]]),
        Case([-1000.0, -40.0, 40.0, 1000.0], expect=[-1000.0, -40.0, 0.0, 0.0]),
    ],
    mistakes=[
        SIGN,
        BASE_2,
        Mistake(
            "positive class swapped",
            "You compute the log-probability of class 0. Check the sign of `z`.",
            lambda a: a.gives(a.expected - a.z),
        ),
        SCALAR_CODE,
        INTEGER_OUTPUT,
        _OVERFLOW,
        _LOG_OF_ZERO,
        _CLIPPING,
    ],
    forbidden=EVERYTHING,
    allowed=["mclib.sigmoid", "mclib.log_sum_exp", "mclib.log_softmax"],
)

log_likelihood = CodeTask(
    "log_likelihood(X, y, w)",
    [
        Case(_X, _Y, _W, expect=-3.6315569, wrong={_SWAPPED: -4.7565569, _INTERCEPT_LAST: -5.6805002}),
        Case([[2], [-1], [3]], [1, 1, 0], [0, 1], expect=-4.4887771),
        Case([[900.0], [-900.0], [50.0]], [0, 0, 1], [0.0, 1.0], expect=-900.0),
    ],
    mistakes=[
        SIGN,
        BASE_2,
        Mistake(
            "mean for sum",
            "The likelihood is a product over the observations, so its logarithm is their **sum**.",
            lambda a: a.gives(a.expected / len(a.y)) or a.gives(-a.expected / len(a.y)),
        ),
        _NO_INTERCEPT,
        _OVERFLOW,
        _LOG_OF_ZERO,
        _CLIPPING,
    ],
    forbidden=EVERYTHING,
    allowed=["mclib.sigmoid", "mclib.log_sum_exp", "mclib.log_softmax", "mclib.one_hot"],
)

_WEIGHTS_IGNORED = Mistake("weights ignored", "Your result is the gradient for `c = [1, 1]`.")
_WEIGHTS_SWAPPED = Mistake(
    "class weights swapped", "`c[0]` goes with the label 0, and `c[1]` with the label 1."
)

weighted_gradient = CodeTask(
    "weighted_gradient(X, y, w, c)",
    [
        Case(
            _X,
            _Y,
            _W,
            [1.0, 3.0],
            expect=[-0.1560508, -0.181935, -0.1047502],
            wrong={
                _EXTRA_FACTOR: [-0.0587296, -0.0192208, -0.0180571],
                _SWAPPED: [0.4439492, 0.118065, 0.7952498],
                _WEIGHTS_IGNORED: [0.139042, -0.0743584, 0.0166448],
                _WEIGHTS_SWAPPED: [0.7122188, -0.1154987, 0.1713295],
            },
        ),
        Case([[2], [-1], [3]], [1, 1, 0], [0, 0], [2, 1], expect=[0.0, 0.8333333]),
    ],
    mistakes=[
        SUM_FOR_MEAN,
        Mistake(
            "ascent for descent",
            "That is the negative of the gradient. J is **minus** the log-likelihood, scaled.",
            times(lambda a: -1),
        ),
        Mistake(
            "divided by the total weight",
            "This J divides by n, whatever the weights add up to.",
            times(lambda a: len(a.y) / a.c[a.y].sum()),
        ),
        _NO_INTERCEPT,
    ],
    forbidden=LIBRARIES,
)

_SUMMED = sum_for_mean()

batch_step = CodeTask(
    "batch_step(X, y, w, rate, l2)",
    [
        Case(
            _X,
            _Y,
            _W,
            0.5,
            0.0,
            expect=[0.430479, -0.9628208, 0.7416776],
            wrong={
                _ASCENT: [0.569521, -1.0371792, 0.7583224],
                _SWAPPED: [0.530479, -0.9128208, 0.5916776],
                _SUMMED: [0.152395, -0.814104, 0.7083879],
                _EXTRA_FACTOR: [0.4954412, -1.000965, 0.7495518],
            },
        ),
        Case(
            _X,
            _Y,
            _W,
            0.5,
            0.4,
            expect=[0.430479, -0.7628208, 0.5916776],
            wrong={
                SHARED_PENALTY: [0.430479, -0.9228208, 0.7116776],
                NO_PENALTY: [0.430479, -0.9628208, 0.7416776],
                HALF_PENALTY: [0.430479, -0.8628208, 0.6666776],
                DOUBLE_PENALTY: [0.430479, -0.5628208, 0.4416776],
                PENALISED_INTERCEPT: [0.330479, -0.7628208, 0.5916776],
            },
        ),
        Case([[2], [-1], [3]], [1, 1, 0], [0, 0], 0.1, 1.0, expect=[0.0166667, -0.0333333]),
    ],
    mistakes=[_NO_INTERCEPT, INTEGER_OUTPUT],
    forbidden=[*SOLVERS, *LIBRARIES],
)

_STALE = Mistake(
    "batch for stochastic",
    "All your gradients are taken at the starting weights, which makes it one batch step. Each "
    "observation should see the weights as the one before left them.",
)
_ORDER_IGNORED = Mistake("order ignored", "You visit the rows from first to last. Follow `order`.")
_SHRUNK = Mistake("divided by n", "A step uses the loss of one observation, so there is no n to divide by.")

stochastic_pass = CodeTask(
    "stochastic_pass(X, y, w, rate, order)",
    [
        Case(
            _X,
            _Y,
            _W,
            0.5,
            [3, 0, 4, 1, 2],
            expect=[0.2179665, -0.7056437, 0.8910768],
            wrong={
                _ASCENT: [0.8742294, -1.114748, 0.9431717],
                _STALE: [0.152395, -0.814104, 0.7083879],
                _ORDER_IGNORED: [0.1340392, -1.0031767, 0.5514895],
                _SHRUNK: [0.4324221, -0.9590448, 0.7487735],
                _EXTRA_FACTOR: [0.4850167, -1.0025286, 0.7626813],
            },
        ),
        Case([[2], [-1], [3]], [1, 1, 0], [0, 0], 0.1, [2, 2, 0, 2], expect=[-0.0624352, -0.2521972]),
    ],
    mistakes=[_NO_INTERCEPT, INTEGER_OUTPUT],
    forbidden=[*SOLVERS, *LIBRARIES],
)

_SAMPLE = [
    [-1.5, 0.5],
    [-1.0, -1.0],
    [-0.5, 1.5],
    [0.0, -0.5],
    [0.5, 1.0],
    [1.0, -1.5],
    [1.5, 0.0],
    [0.5, 0.5],
]
_FITTED = 1e-2  # the tolerance of a fit


def _along(a: Attempt) -> bool:
    """The weights point roughly the right way, whatever their length."""
    return bool(a.got @ a.expected > 0.8 * np.linalg.norm(a.got) * np.linalg.norm(a.expected))


fit_logistic = CodeTask(
    "fit_logistic(X, y, l2)",
    [
        Case(
            _SAMPLE,
            [0, 1, 0, 1, 1, 1, 1, 1],
            0.2,
            expect=[1.3195, 0.7197, -0.6325],
            wrong={
                _SUMMED: [2.3423, 1.9967, -1.7354],
                _EXTRA_FACTOR: [0.9379, 0.2347, -0.205],
                HALF_PENALTY: [1.5493, 1.0646, -0.9361],
                DOUBLE_PENALTY: [1.1898, 0.4556, -0.3999],
                PENALISED_INTERCEPT: [0.6102, 0.659, -0.5353],
            },
        ),
        Case([[1.0], [2.0], [1.2], [1.9]], [0, 1, 0, 1], 0.01, expect=[-7.3656, 4.8087]),
        Case(
            [[-2.0, 2.0, 2.0], [2.0, -2.0, -1.0], [2.0, -1.5, -2.0], [-1.0, 2.0, 1.5]],
            [1, 0, 1, 0],
            1.0,
            expect=[0.0307, -0.0927, 0.0279, -0.0887],
        ),
    ],
    mistakes=[
        Mistake("positive class swapped", _SWAPPED.advice, times(lambda a: -1)),
        Mistake(
            _ASCENT.name,
            "Your weights are worse than all zeros. Either the steps go uphill, or they are far too long.",
            lambda a: not_finite(a) or LogisticObjective(a.X, a.y).value(a.got) > np.log(2) + 1e-6,
        ),
        Mistake(
            NO_PENALTY.name,
            "Your weights are much too large. Is the penalty in your gradient?",
            lambda a: _along(a) and np.linalg.norm(a.got[1:]) > 2.5 * np.linalg.norm(a.expected[1:]),
        ),
        Mistake(
            "stopped too early",
            "The weights point the right way but have not arrived. Go on until the gradient is tiny, "
            "rather than for a fixed number of steps.",
            lambda a: _along(a) and np.linalg.norm(a.got) < np.linalg.norm(a.expected),
        ),
    ],
    forbidden=[*SOLVERS, *LIBRARIES],
    tolerance=_FITTED,
)

_ALL_BUT_ONE = Mistake(
    "positive class swapped",
    "In the model for class k, that class should have the label 1 and the others 0.",
    times(lambda a: -1),
)
_JOINT = Mistake(
    "softmax for one-vs-all", "You fit all the classes together. One-vs-all makes g separate two-class fits."
)

one_vs_all = CodeTask(
    "one_vs_all(X, y, g, l2)",
    [
        Case(
            _SAMPLE,
            [0, 1, 0, 1, 2, 1, 2, 2],
            3,
            0.2,
            expect=[[-1.3195, -0.7197, 0.6325], [-0.538, -0.1411, -1.0331], [-0.6822, 0.794, 0.4912]],
            wrong={
                _JOINT: [[-0.3714, -0.6082, 0.5237], [0.2312, -0.0782, -0.8713], [0.1402, 0.6863, 0.3476]]
            },
        ),
        Case(
            [[-2.0], [-1.0], [0.5], [1.0], [2.0]],
            [0, 0, 1, 3, 2],
            4,
            0.05,
            expect=[[-0.6245, -1.9099], [-1.4374, 0.2191], [-2.9346, 1.7562], [-1.6104, 0.538]],
        ),
    ],
    mistakes=[
        _ALL_BUT_ONE,
        TRANSPOSED,
        Mistake(
            "column order",
            "Your intercepts are in the last column. They belong in the first.",
            lambda a: a.gives(np.roll(a.expected, -1, axis=1)),
        ),
        Mistake(
            "intercept left out",
            "Each row should start with that model's intercept.",
            lambda a: a.gives(a.expected[:, 1:]),
        ),
    ],
    forbidden=["mclib.OneVsAll", *LIBRARIES],
    tolerance=_FITTED,
)

_MODEL = """
index i in 1..n
index m, r in 0..d
var y[i] in 0..1
var x[i, m], w[m]
let sigma(u) = 1/(1 + exp(-u))
let model(t[m], i) = sigma(sum_m(t[m]*x[i, m]))
let q[i] = model(w, i)
"""

squared_gradient = ProofTask(
    "squared_gradient",
    _MODEL
    + """\
let J(t[m]) = sum_i((model(t, i) - y[i])^2)/(2*n)
find: grad(J, w)[r] using q, x, y, n, sum
""",
)

weighted_hessian = ProofTask(
    "weighted_hessian",
    _MODEL
    + """\
index k in 0..1
var c[k]
let loss(t[m], i) = -y[i]*log(model(t, i)) - (1 - y[i])*log(1 - model(t, i))
let J(t[m]) = sum_i(c[y[i]]*loss(t, i))/n
find: hess(J, w)[m, r] using c, q, x, y, n, sum
""",
)
