import warnings
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linprog
from sklearn import linear_model
from sklearn.multiclass import OneVsRestClassifier
from statsmodels import datasets

import mclib
from mclib import LinearRegression, LogisticRegression, OneVsAll, SeparationWarning, SoftmaxRegression

pytestmark = pytest.mark.filterwarnings("error::mclib.ConvergenceWarning", "error::RuntimeWarning")
IRIS, PENGUINS, DIGITS = mclib.load_iris(), mclib.load_penguins(), mclib.load_digits()
BILLS = PENGUINS.X[:, :2]


def reference(l2, n):
    return linear_model.LogisticRegression(C=1 / (n * l2), solver="newton-cholesky", tol=1e-12)


@pytest.mark.parametrize("data", [IRIS, PENGUINS, DIGITS], ids=["iris", "penguins", "digits"])
def test_softmax_equals_scikit_learns_on_unscaled_features(data):
    names = np.array(data.class_names)[data.y]
    ours, theirs = (
        SoftmaxRegression(l2=0.01).fit(data.X, names),
        reference(0.01, len(names)).fit(data.X, names),
    )
    assert_array_equal(ours.classes_, theirs.classes_)
    assert_array_equal(ours.predict(data.X), theirs.predict(data.X))
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-6)
    assert_allclose(ours.predict_proba(data.X), theirs.predict_proba(data.X), atol=1e-6)
    assert_allclose(np.c_[ours.intercept_, ours.coef_].sum(axis=0), 0, atol=1e-12)


def test_logistic_equals_scikit_learns():
    X, y = IRIS.X[50:], IRIS.y[50:]
    ours, theirs = LogisticRegression(l2=0.01).fit(X, y), reference(0.01, 100).fit(X, y)
    for name in ("coef_", "intercept_", "classes_"):
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-8, strict=True)
    for name in ("predict", "predict_proba", "decision_function"):
        assert_allclose(getattr(ours, name)(X), getattr(theirs, name)(X), atol=1e-8, strict=True)


def test_one_vs_all_equals_scikit_learns():
    ours = OneVsAll(l2=0.01).fit(IRIS.X, IRIS.y)
    theirs = OneVsRestClassifier(reference(0.01, 150)).fit(IRIS.X, IRIS.y)
    assert_allclose(ours.predict_proba(IRIS.X), theirs.predict_proba(IRIS.X), atol=1e-8)


def test_ridge_equals_scikit_learns():
    X, y = PENGUINS.X[:, :3], PENGUINS.X[:, 3]
    ours, theirs = LinearRegression(l2=0.5).fit(X, y), linear_model.Ridge(alpha=0.5 * len(y)).fit(X, y)
    assert_allclose(ours.coef_, theirs.coef_, strict=True)
    assert_allclose(ours.predict(X), theirs.predict(X))


@pytest.mark.parametrize("unit", [0, 1e-12, 1e15])
def test_an_exact_fit_converges_whatever_the_unit_of_the_targets(unit):
    model = LinearRegression().fit(IRIS.X, unit * (IRIS.X @ [1, 2, 3, 4] + 5))
    assert_allclose(model.coef_, unit * np.array([1, 2, 3, 4]))


def test_anes96_equals_statas_fit():
    survey = datasets.anes96.load_pandas().data
    X, y = survey[["logpopul", "selfLR", "age", "educ", "income"]], survey["PID"]
    model = SoftmaxRegression().fit(X, y)
    constant = [mclib.best_constant(mclib.log_loss, y, 7)] * len(y)
    assert -mclib.log_loss(y, model.predict_proba(X)).sum() == pytest.approx(-1461.922747312, abs=1e-6)
    assert -mclib.log_loss(y, constant).sum() == pytest.approx(-1750.34670999, abs=1e-6)
    assert model.intercept_[6] - model.intercept_[0] == pytest.approx(-12.105751, abs=1e-6)
    assert model.coef_[6, 1] - model.coef_[0, 1] == pytest.approx(2.0700801, abs=1e-6)


def test_longleys_nearly_collinear_data_give_nists_certified_values():
    longley = datasets.longley.load_pandas()
    model = LinearRegression().fit(longley.exog, longley.endog)
    assert model.intercept_ == pytest.approx(-3482258.63459582, rel=1e-10)
    assert model.coef_[0] == pytest.approx(15.0618722713733, rel=1e-10)


@pytest.mark.parametrize(
    "X",
    [
        BILLS * [1e-9, 1e9],
        BILLS + 1e7,
        np.c_[BILLS, BILLS.sum(axis=1), np.full(len(BILLS), 0.1)],
        np.c_[BILLS + 1e4, BILLS.sum(axis=1)],
    ],
    ids=["scaled", "shifted", "repeated and constant", "repeated after a shift"],
)
def test_the_fit_does_not_depend_on_the_coordinates(X):
    expected = SoftmaxRegression().fit(BILLS, PENGUINS.y).predict_proba(BILLS)
    assert_allclose(SoftmaxRegression().fit(X, PENGUINS.y).predict_proba(X), expected, atol=1e-7)


@pytest.mark.parametrize("l2", [0, 1])
@pytest.mark.parametrize("d", [0, 1])
def test_without_information_the_fit_is_the_frequencies(l2, d):
    model = SoftmaxRegression(l2).fit(np.ones((4, d)), [0, 1, 2, 2])
    assert_allclose(model.predict_proba(np.ones((1, d))), [[0.25, 0.25, 0.5]])


@pytest.mark.parametrize(
    ("model", "X", "y"),
    [
        (LogisticRegression(), IRIS.X[:100], IRIS.y[:100]),
        (LogisticRegression(), [[0], [1], [1], [2]], [0, 0, 1, 1]),
        (OneVsAll(), IRIS.X, IRIS.y),
        (SoftmaxRegression(), IRIS.X, IRIS.y),
        (SoftmaxRegression(), DIGITS.X[:300], DIGITS.y[:300]),
    ],
)
def test_separable_data_warns_and_still_predicts(model, X, y):
    with pytest.warns(SeparationWarning, match="separable.*l2") as caught:
        model.fit(X, y)
    assert caught[0].filename == __file__
    assert np.mean(model.predict(X) == y) >= 0.75


def is_separable(X, y, g):
    """Whether some direction of the weights raises a margin and lowers none: a linear programme."""
    rows = np.c_[np.ones(len(X)), X]
    codes = np.eye(g)
    margins = np.array(
        [np.kron(codes[k] - codes[j], x) for x, k in zip(rows, y, strict=True) for j in range(g)]
    )
    return (
        -linprog(-margins.sum(axis=0), A_ub=-margins, b_ub=np.zeros(len(margins)), bounds=(-1, 1)).fun > 1e-6
    )


def test_the_warning_comes_exactly_when_the_data_are_separable():
    random, outcomes = np.random.default_rng(0), set()
    for _ in range(60):
        g, n = random.integers(2, 5), random.integers(6, 25)
        X, y = random.integers(-2, 3, size=(n, 2)), np.r_[:g, random.integers(g, size=n - g)]
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            SoftmaxRegression().fit(X, y)
        assert [w.category for w in caught] == [SeparationWarning] * is_separable(X, y, g)
        outcomes.add(len(caught))
    assert outcomes == {0, 1}


def test_another_solver_is_used_and_leaves_its_history():
    model = SoftmaxRegression(solver=partial(mclib.gradient_descent, steps=7)).fit(IRIS.X, IRIS.y)
    assert len(model.history_.values) == 8


@pytest.mark.parametrize(
    ("model", "X", "y", "cause"),
    [
        (SoftmaxRegression(), [1, 2], [0, 1], "reshape"),
        (SoftmaxRegression(), [[1], [np.nan]], [0, 1], r"X\[1, 0\] is NaN"),
        (SoftmaxRegression(), [[1], [2]], [0, 1, 1], "same length"),
        (SoftmaxRegression(), [[1], [2]], ["a", "a"], "only the class 'a'"),
        (SoftmaxRegression(), [[1], [2], [3]], [0.1, 0.2, 0.3], "continuous"),
        (SoftmaxRegression(l2=-1), [[1], [2]], [0, 1], "l2 must be"),
        (LogisticRegression(), [[1], [2], [3]], [0, 1, 2], "SoftmaxRegression or OneVsAll"),
        (LinearRegression(), np.empty((0, 1)), [], "empty"),
    ],
)
def test_bad_training_data_is_named(model, X, y, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(X, y)


def test_bad_use_of_a_model_is_named():
    with pytest.raises(ValueError, match="not fitted"):
        SoftmaxRegression().predict(BILLS)
    with pytest.raises(ValueError, match=r"4 features.*fitted on 2"):
        SoftmaxRegression().fit(BILLS, PENGUINS.y).predict(PENGUINS.X)
