"""The models inside scikit-learn's tools."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import linear_model
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import mclib
from mclib import LinearRegression, LogisticRegression, OneVsAll, SoftmaxRegression

PENGUINS = mclib.load_penguins()
X, SPECIES, IS_CHINSTRAP = PENGUINS.X[:340, 1:], PENGUINS.y[:340], PENGUINS.y[:340] == 1


@pytest.mark.filterwarnings("ignore::mclib.SeparationWarning", "ignore:.*does not inherit from")
@pytest.mark.parametrize("model", [SoftmaxRegression, LogisticRegression, OneVsAll, LinearRegression])
def test_check_estimator_objects_only_to_a_fit_without_features(model):
    results = check_estimator(model(), on_fail=None, on_skip=None)
    failed = [result["check_name"] for result in results if result["status"] == "failed"]
    assert failed == ["check_estimators_empty_data_messages"]
    assert np.mean([result["status"] == "passed" for result in results]) >= 0.95


def test_a_clone_has_the_settings_and_not_the_fit():
    model = SoftmaxRegression(0.1, partial(mclib.gradient_descent, steps=2)).fit(X / 1000, SPECIES)
    copy = clone(model)
    assert not hasattr(copy, "coef_")
    assert_allclose(copy.fit(X / 1000, SPECIES).coef_, model.coef_)
    with pytest.raises(ValueError, match="no setting 'C', only l2 and solver"):
        copy.set_params(C=1)


@pytest.mark.parametrize(
    ("model", "y", "strength", "scoring"),
    [
        (SoftmaxRegression, SPECIES, 1, None),
        (SoftmaxRegression, SPECIES, 1, "neg_log_loss"),
        (SoftmaxRegression, IS_CHINSTRAP, 1 / 2, "roc_auc"),
        (LogisticRegression, IS_CHINSTRAP, 1, "roc_auc"),
    ],
)
def test_a_search_over_a_pipeline_scores_as_with_scikit_learns_own_model(model, y, strength, scoring):
    def search(step, **grid):
        pipeline = make_pipeline(StandardScaler(), step)
        grid = {f"{pipeline.steps[1][0]}__{name}": values for name, values in grid.items()}
        return GridSearchCV(pipeline, grid, scoring=scoring, cv=2, error_score="raise").fit(X, y)

    l2 = np.array([0.001, 1])
    ours = search(model(), l2=l2)
    theirs = search(
        linear_model.LogisticRegression(solver="newton-cg", tol=1e-10), C=1 / (170 * strength * l2)
    )
    assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"], atol=1e-6)
    assert ours.best_index_ == theirs.best_index_


def test_cross_validation_takes_our_folds_and_scores_a_regression_by_r_squared():
    folds, mass = mclib.stratified_folds(SPECIES, 3), X[:, 2]
    ours, theirs = (
        cross_val_score(model, X[:, :2], mass, cv=folds)
        for model in (LinearRegression(), linear_model.LinearRegression())
    )
    assert_allclose(ours, theirs)


def test_two_class_softmax_has_two_scores_and_its_clone_their_difference():
    model = SoftmaxRegression(0.1)
    scores = model.fit(X, IS_CHINSTRAP).decision_function(X)
    assert_allclose(mclib.softmax(scores), model.predict_proba(X))
    assert_allclose(clone(model).fit(X, IS_CHINSTRAP).decision_function(X), scores[:, 1] - scores[:, 0])
