import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn import metrics
from sklearn.model_selection import StratifiedKFold

import mclib


def sample(seed, g=4):
    """So few and so lopsided that some classes are absent, or never predicted."""
    random = np.random.default_rng(seed)
    return random.choice(g, size=(2, 12), p=random.dirichlet(np.ones(g)))


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
@pytest.mark.parametrize("seed", range(8))
def test_counts_and_shares_equal_scikit_learns(seed):
    y, h = sample(seed)
    assert_array_equal(mclib.confusion_matrix(y, h, 4), metrics.confusion_matrix(y, h, labels=range(4)))
    for average in (None, "macro", "micro"):
        theirs = metrics.precision_recall_fscore_support(
            y, h, labels=range(4), average=average, zero_division=0
        )
        ours = [share(y, h, 4, average) for share in (mclib.precision, mclib.recall, mclib.f1_score)]
        assert_allclose(ours, theirs[:3])


@pytest.mark.parametrize("digits", [0, 1, 9], ids=["mostly tied", "some tied", "distinct"])
def test_the_roc_curve_and_its_area_equal_scikit_learns(digits):
    random = np.random.default_rng(0)
    y = random.random(200) < 0.15
    scores = (y + random.normal(size=200)).round(digits)
    assert_allclose(mclib.roc_curve(y, scores), metrics.roc_curve(y, scores, drop_intermediate=False))
    assert mclib.roc_auc(y, scores) == pytest.approx(metrics.roc_auc_score(y, scores))
    won = np.sign(scores[y][:, None] - scores[~y])
    assert mclib.roc_auc(y, scores) == pytest.approx((won.mean() + 1) / 2)


def test_the_standard_error_of_differences_is_that_of_the_paired_t_test():
    first, second = np.random.default_rng(0).normal(size=(2, 30))
    ratio = (first - second).mean() / mclib.standard_error(first - second)
    assert ratio == pytest.approx(stats.ttest_rel(first, second).statistic)


@pytest.mark.parametrize("folds", [2, 3, 7])
def test_folds_hold_each_row_out_once_and_have_scikit_learns_class_counts(folds):
    y = np.repeat(["a", "b", "c"], [50, 9, 23])
    ours, theirs = mclib.stratified_folds(y, folds), StratifiedKFold(folds).split(y, y)
    assert sorted(np.concatenate([held for _, held in ours])) == list(range(len(y)))
    for (train, held), (_, their_held) in zip(ours, theirs, strict=True):
        assert sorted([*train, *held]) == list(range(len(y)))
        assert sorted(y[held]) == sorted(y[their_held])


def test_the_seed_alone_decides_the_folds():
    first, again, other = (mclib.stratified_folds([0, 1] * 20, 2, seed)[0][1].tolist() for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("function", "arguments", "cause"),
    [
        (mclib.confusion_matrix, ([0, 1], [0, 2], 2), r"h\[1\] is 2.*out of range"),
        (mclib.confusion_matrix, ([0, 1], [0.2, 0.9], 2), "whole numbers"),
        (mclib.confusion_matrix, ([0, 1], [0], 2), "same length"),
        (mclib.recall, ([], [], 2), "empty"),
        (mclib.precision, (["a"], ["a"], 2), "encode_labels"),
        (mclib.f1_score, ([0], [0], 2, "weighted"), "average must be"),
        (mclib.roc_auc, ([1, 1], [0.2, 0.4]), "both classes"),
        (mclib.roc_auc, ([0, 2], [0.2, 0.4]), "out of range"),
        (mclib.roc_curve, ([0, 1], [[0.8, 0.2], [0.3, 0.7]]), "that of class 1"),
        (mclib.standard_error, ([1],), "at least two"),
        (mclib.stratified_folds, ([0, 1, 0], 4), "at least 4 observations"),
        (mclib.stratified_folds, ([0, 1, 0], 1), "folds must be"),
    ],
)
def test_bad_input_is_named(function, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        function(*arguments)
