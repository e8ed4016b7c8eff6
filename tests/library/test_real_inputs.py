"""Data as other libraries hand it over: it works, or the error says what to do."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from statsmodels.datasets import longley

import mclib
from mclib import LinearRegression, LogisticRegression, OneVsAll, SoftmaxRegression

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
PENGUINS = mclib.load_penguins()
BILLS, Y = PENGUINS.X[:, :2], PENGUINS.y
TABLE = pd.DataFrame(BILLS, columns=["length", "depth"])
MODELS = [SoftmaxRegression, LogisticRegression, OneVsAll, LinearRegression]


def rounded_probabilities(dtype):
    z = (20 * np.random.default_rng(0).normal(size=(50, 3))).astype(dtype)
    return np.exp(z - np.logaddexp.reduce(z, axis=1, keepdims=True))


@pytest.mark.parametrize("dtype", ["float32", "float16"])
@pytest.mark.parametrize(
    "form",
    [
        np.asarray,
        list,
        pd.DataFrame,
        lambda P: P.astype(P.dtype.newbyteorder()),
    ],
    ids=["array", "rows", "table", "other byte order"],
)
def test_probabilities_may_miss_1_by_the_rounding_of_their_type(dtype, form):
    P = rounded_probabilities(dtype)
    assert abs(P.sum(axis=1, dtype=float) - 1).max() > 1e-6
    y = P.argmax(axis=1)
    assert_allclose(mclib.log_loss(y, form(P)), -np.log(P.max(axis=1).astype(float)))
    assert not mclib.zero_one_loss(y, form(P)).any()
    assert mclib.conditional_risk(mclib.brier_score, form(P), form(P)).shape == (50,)


@pytest.mark.parametrize(("dtype", "excess"), [("float64", 1e-5), ("float32", 1e-3), ("float16", 0.1)])
def test_probabilities_may_not_miss_1_by_more(dtype, excess):
    with pytest.raises(ValueError, match="sums to"):
        mclib.brier_score([0], np.array([[0.5, 0.5 + excess]], dtype))


@pytest.mark.parametrize(
    "X",
    [
        np.c_[BILLS, BILLS.sum(axis=1)].astype("float32"),
        TABLE.assign(inches=(TABLE.length / 25.4).astype("float32")),
        TABLE.assign(inches=TABLE.length / 25.4).astype("Float32"),
    ],
    ids=["array", "one column of a table", "nullable"],
)
def test_rounding_errors_in_a_repeated_feature_are_not_fitted(X):
    model = SoftmaxRegression().fit(X, Y)
    assert_allclose(model.predict_proba(X), SoftmaxRegression().fit(BILLS, Y).predict_proba(BILLS), atol=1e-4)


def test_a_small_real_difference_is_still_fitted():
    data = longley.load_pandas()
    model = LinearRegression().fit(data.exog.astype("float32"), data.endog)
    assert model.coef_[0] == pytest.approx(15.06187, rel=1e-4)
    seconds = TABLE.assign(length=TABLE.length + 1.7e9, depth=TABLE.depth.astype("float32"))
    assert_allclose(
        SoftmaxRegression().fit(seconds, Y).coef_, SoftmaxRegression().fit(BILLS, Y).coef_, rtol=1e-4
    )


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("table", [TABLE, pd.DataFrame(BILLS)], ids=["named", "numbered"])
def test_reordered_columns_are_refused(model, table):
    fitted = model(l2=0.1).fit(table, Y == 0)
    assert_allclose(fitted.predict(table), fitted.predict(BILLS))
    with pytest.raises(ValueError, match=r"another order.*was column 1 and is now column 0"):
        fitted.predict(table.iloc[:, ::-1])


def test_a_renamed_column_warns_and_a_new_fit_forgets_the_names():
    model = SoftmaxRegression().fit(TABLE, Y)
    assert model.feature_names_in_.tolist() == ["length", "depth"]
    with pytest.warns(UserWarning, match="'width', but at fit it was 'depth'"):
        model.predict(TABLE.rename(columns={"depth": "width"}))
    assert not hasattr(model.fit(BILLS, Y), "feature_names_in_")
    assert model.predict(TABLE.iloc[:, ::-1]).shape == Y.shape


def test_missing_and_new_columns_are_named():
    model = SoftmaxRegression().fit(TABLE, Y)
    with pytest.raises(ValueError, match=r"Missing: \['depth'\]$"):
        model.predict(TABLE[["length"]])
    with pytest.raises(ValueError, match=r"columns\. New: \['species'\]$"):
        model.predict(TABLE.assign(species=Y))


def test_probabilities_that_name_their_classes_out_of_order_warn():
    shares = pd.Series(Y).value_counts(normalize=True)
    with pytest.warns(UserWarning, match="p lists the classes in the order 0, 2, 1"):
        mclib.conditional_risk(mclib.zero_one_loss, shares, [1])
    with pytest.warns(UserWarning, match="prediction lists the classes in the order 0, 2, 1"):
        mclib.log_loss([1], shares.to_frame().T)
    shuffled_rows = pd.Series([1, 0], index=[1, 0])
    risks = mclib.conditional_risk(mclib.zero_one_loss, shares.sort_index(), shuffled_rows)
    assert_allclose(risks, [np.mean(Y != 1), np.mean(Y != 0)])


def test_a_data_set_of_shuffled_pandas_rows_is_split_by_position():
    table = TABLE.assign(species=Y).sample(frac=1, random_state=0)
    for X in (table, table.to_numpy()):
        for part in mclib.Dataset(X, table.species, (), PENGUINS.class_names, "").split():
            assert_array_equal(np.asarray(part.X)[:, 2], part.y)


def test_a_table_of_mixed_types_fits_as_its_numbers_do():
    table = TABLE.assign(deep=TABLE.depth > 17, mass=pd.array(PENGUINS.X[:, 3], "Int64"))
    names = pd.Series(np.array(PENGUINS.class_names)[Y], dtype="category")
    expected = SoftmaxRegression(0.1).fit(table.to_numpy(float), Y).coef_
    assert_allclose(SoftmaxRegression(0.1).fit(table, names).coef_, expected)
    with pytest.warns(UserWarning, match="Its one column is used"):
        assert_allclose(SoftmaxRegression(0.1).fit(table, names.to_frame()).coef_, expected)


DAYS = np.array([["2020-01-01"], ["NaT"], ["2020-01-05"]], "datetime64[D]")
MASKED = np.ma.masked_equal([[1], [-999], [3]], -999)


@pytest.mark.parametrize(
    ("X", "cause"),
    [
        (DAYS, r"X\[1, 0\] is missing \(NaT"),
        (DAYS - DAYS[0], r"X\[1, 0\] is missing \(NaT"),
        (pd.DataFrame(DAYS), r"X\[1, 0\] is missing"),
        (
            pd.DataFrame({"a": [1.0, 2, 3], "b": pd.to_datetime(DAYS[:, 0], utc=True)}),
            r"X\[1, 1\] is missing",
        ),
        ([[1.0], [np.timedelta64("NaT", "s")], [3.0]], r"X\[1, 0\] is missing"),
        (pd.DataFrame({"a": [1, 2, 3], "b": pd.array([1, None, 3], "Int64")}), r"X\[1, 1\] is (missing|NaN)"),
        ([[1], [None], [3]], r"X\[1, 0\] is missing"),
        (MASKED, r"X\[1, 0\] is masked"),
        (list(MASKED), r"X\[1, 0\] is masked"),
        (sparse.csr_matrix([[1], [0], [3]]), r"sparse.*X\.toarray\(\)"),
        (sparse.coo_array([[1], [0], [3]]), r"sparse.*X\.toarray\(\)"),
        (pd.DataFrame({"island": ["Dream", "Biscoe", "Dream"]}), "real numbers.*Dream"),
    ],
)
def test_what_is_not_a_number_is_neither_fitted_nor_predicted(X, cause):
    with pytest.raises(ValueError, match=cause):
        SoftmaxRegression(1).fit(X, [0, 1, 0])
    with pytest.raises(ValueError, match=cause):
        SoftmaxRegression(1).fit([[1], [2]], [0, 1]).predict(X)


@pytest.mark.parametrize(
    "y",
    [MASKED[:, 0], list(MASKED[:, 0]), DAYS[:, 0], pd.Series(DAYS[:, 0]), pd.array([0, None, 1], "Int64")],
)
def test_a_missing_label_is_no_class_and_no_target(y):
    for use in (SoftmaxRegression(1).fit, LinearRegression().fit, lambda X, y: mclib.one_hot(y, 4)):
        with pytest.raises(ValueError, match=r"masked|missing|NaN"):
            use([[1], [2], [3]], y)


def test_an_infinite_label_is_no_class():
    with pytest.raises(ValueError, match="infinite"):
        SoftmaxRegression(1).fit([[1], [2], [3]], [0, np.inf, 1])


def test_a_mask_that_hides_nothing_changes_nothing():
    model = SoftmaxRegression().fit(np.ma.masked_invalid(BILLS), np.ma.array(Y))
    assert_array_equal(model.coef_, SoftmaxRegression().fit(BILLS, Y).coef_)


def test_dates_must_come_in_the_unit_of_the_fit():
    model = LinearRegression().fit(DAYS[::2], [0, 4])
    assert_allclose(model.predict(DAYS[:1] + 2), [2])
    with pytest.raises(ValueError, match=r"astype\('datetime64\[D\]'\)"):
        model.predict(DAYS[:1].astype("datetime64[s]"))


def test_a_score_is_refused_where_it_would_mean_nothing():
    with pytest.raises(ValueError, match="but the classes are"):
        SoftmaxRegression().fit(BILLS, Y.astype(str)).score(BILLS, Y)
    with pytest.raises(ValueError, match="all the targets are equal"):
        LinearRegression().fit(BILLS, Y).score(BILLS[:5], Y[:5])
