"""What the figures draw agrees with the mathematics."""

import numpy as np
import pytest

import mclib
from mclib import plots
from mclib.plots import _simplex


def star(ax):
    (line,) = [line for line in ax.lines if line.get_marker() == "*"]
    return line.get_xydata()[0]


def test_the_flat_simplex_keeps_distances_in_proportion():
    p, q = np.random.default_rng(0).dirichlet(np.ones(3), size=(2, 20))
    drawn = np.linalg.norm(_simplex.to_plane(p) - _simplex.to_plane(q), axis=1)
    assert np.linalg.norm(p - q, axis=1) / drawn == pytest.approx(np.sqrt(2))


@pytest.mark.parametrize(("loss", "level"), [(mclib.brier_score, 0.8), (mclib.log_loss, 1.3)])
def test_a_level_line_joins_predictions_with_that_risk(loss, level):
    frequencies = np.array([0.5, 0.2, 0.3])
    (ax,) = plots.losses.risk_simplex(loss, frequencies, "abc", [level]).axes
    (lines,) = [c for c in ax.collections if getattr(c, "filled", True) is False]
    vertices = lines.get_paths()[0].vertices
    corners = np.column_stack([_simplex.CORNERS, np.ones(3)])
    predictions = np.column_stack([vertices, np.ones(len(vertices))]) @ np.linalg.inv(corners)
    assert mclib.conditional_risk(loss, frequencies, predictions) == pytest.approx(level, abs=0.01)


def test_only_the_improper_loss_has_its_best_report_away_from_the_truth():
    reports = [star(ax)[0] for ax in plots.losses.honesty(0.8).axes]
    assert reports == pytest.approx([0.8, 0.8, 2 / 3], abs=0.002)


def test_the_confusion_matrix_has_the_true_class_in_its_rows():
    (ax,) = plots.softmax.confusion(np.array([0, 0, 0, 2]), np.array([1, 1, 0, 2]), g=3).axes
    cells = {text.get_position(): text.get_text() for text in ax.texts}
    assert cells == {(0, 0): "1", (1, 0): "2", (2, 2): "1"}


def test_calibration_groups_by_confidence_and_skips_an_empty_bin():
    probabilities = np.array([[0.55, 0.45], [0.35, 0.65], [0.9, 0.1], [0.0, 1.0]])
    (ax,) = plots.softmax.calibration(np.array([0, 0, 0, 1]), {"model": probabilities}, [0, 0.7, 0.8, 1]).axes
    assert ax.lines[-1].get_xydata() == pytest.approx(np.array([[0.6, 0.5], [0.95, 1.0]]))


def test_each_tinted_region_is_where_the_model_predicts_that_class():
    birds = mclib.load_penguins()
    bills = mclib.Dataset(birds.X[:, :2], birds.y, birds.feature_names[:2], birds.class_names, birds.credit)
    model = mclib.SoftmaxRegression().fit(bills.X, bills.y)
    (ax,) = plots.softmax.decision_regions(bills, model).axes
    regions = [c.get_paths()[0] for c in ax.collections if getattr(c, "filled", False)]
    inside = np.column_stack([region.contains_points(bills.X) for region in regions])
    assert np.array_equal(inside, mclib.one_hot(model.predict(bills.X), g=3))
