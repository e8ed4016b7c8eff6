"""Figures for the chapter on logistic regression."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mclib import Dataset, History, LinearRegression, LogisticObjective, LogisticRegression, OneVsAll, sigmoid
from mclib._inputs import Floats, Labels
from mclib.plots import _draw
from mclib.plots.style import BLUE, CLASS_COLOURS, CLASS_MARKERS, INK, MUTED, ORANGE, panels, plot


@panels()
def least_squares(figure: Figure, lengths: Floats, widths: Floats, w: Floats, noise: float) -> None:
    """A fitted line with its residuals, and the same line as the centre of Gaussian noise."""
    residuals, bells = figure.subplots(1, 2, sharex=True, sharey=True)
    ends = np.array([lengths.min(), lengths.max()])
    residuals.vlines(lengths, widths, w[0] + w[1] * lengths, color=ORANGE, linewidth=0.8, linestyle="-")
    offsets = np.linspace(-3 * noise, 3 * noise, 60)
    for length in np.linspace(ends[0], ends[1], 5)[1:-1]:
        heights, bell = w[0] + w[1] * length + offsets, 0.8 * np.exp(-((offsets / noise) ** 2) / 2)
        bells.fill_betweenx(heights, length, length + bell, color=ORANGE, alpha=0.45, linewidth=0)
    for ax, title in ((residuals, "residuals"), (bells, "Gaussian noise")):
        ax.scatter(lengths, widths, **_draw.points(0, size=9))
        ax.plot(ends, w[0] + w[1] * ends, "-", color=INK, linewidth=1.5)
        ax.set(title=title, xlabel="petal length (cm)")
    residuals.set(ylabel="petal width (cm)")


@plot((5.6, 3.2))
def sigmoid_curve(ax: Axes) -> None:
    """The sigmoid and its derivative."""
    z = np.linspace(-7, 7, 200)
    ax.plot(z, sigmoid(z), label=r"sigmoid $\sigma(z)$")
    ax.plot(z, sigmoid(z) * sigmoid(-z), label=r"its derivative $\sigma'(z)$", **_draw.line(1))
    ax.set(xlabel="score $z$", ylabel="value", yticks=[0, 0.25, 0.5, 0.75, 1])
    ax.grid()


def _labels_along(ax: Axes, x: Floats, y: Labels, classes: Mapping[int, str]) -> None:
    """Draw labels 0 and 1 against one feature; a marker's area is the number of observations at its place."""
    for label, (k, name) in enumerate(classes.items()):
        places, counts = np.unique(x[y == label], return_counts=True)
        ax.scatter(places, np.full(len(places), label), label=name, **_draw.points(k, size=8 * counts))


@plot()
def line_and_sigmoid(ax: Axes, widths: Floats, y: Labels) -> None:
    """A straight line and a logistic curve, both fitted to versicolor (0) against virginica (1)."""
    X, grid = widths[:, None], np.linspace(0.9, 2.6, 150)[:, None]
    _labels_along(ax, widths, y, {1: "versicolor", 2: "virginica"})
    ax.plot(grid, LinearRegression().fit(X, y).predict(grid), "--", color=MUTED, label="line")
    ax.plot(grid, LogisticRegression().fit(X, y).predict_proba(grid)[:, 1], "-", color=INK, label="sigmoid")
    ax.set(xlabel="petal width (cm)", ylabel="label, and fitted value", yticks=[0, 0.5, 1])
    ax.grid(axis="y")


@plot()
def two_classes(ax: Axes, data: Dataset, model: LogisticRegression) -> None:
    """Two classes in the plane, with lines of equal predicted probability."""
    _draw.scatter(ax, data)
    across, up, scores = _draw.over_plane(ax, model.decision_function)
    for sign, k in zip((-1, 1), np.unique(data.y), strict=True):
        _draw.shade_positive(ax, across, up, sign * scores, CLASS_COLOURS[k])
    lines = ax.contour(
        across, up, sigmoid(scores), [0.05, 0.5, 0.95], colors=INK, linewidths=1, linestyles=["--", "-", "--"]
    )
    height = data.X[:, 1].max() - 0.2
    w, intercept = model.coef_[0], model.intercept_[0]
    places = [((np.log(p / (1 - p)) - intercept - w[1] * height) / w[0], height) for p in lines.levels]
    ax.clabel(lines, manual=places, fmt="%g", fontsize=10)


@plot((5.2, 4.0))
def normal_vector(ax: Axes, w: Floats, point: Floats) -> None:
    """Lines of equal score, the slopes as an arrow, and the distance of a point from the boundary."""
    ax.set(xlim=(-1, 6), ylim=(-1, 4.5), aspect="equal", xlabel="feature $x_1$", ylabel="feature $x_2$")
    intercept, slopes = w[0], w[1:]
    across, up, scores = _draw.over_plane(ax, lambda x: intercept + x @ slopes, steps=2)
    for sign, colour in ((-1, BLUE), (1, ORANGE)):
        _draw.shade_positive(ax, across, up, sign * scores, colour)
    ax.contour(across, up, scores, [-5, -2.5, 2.5, 5], colors=MUTED, linewidths=0.8, linestyles="--")
    ax.contour(across, up, scores, [0], colors=INK, linewidths=1.8)
    for level in (-5, -2.5, 0, 2.5, 5):
        place = np.array([-0.2, (level - intercept + 0.2 * slopes[0]) / slopes[1]])
        if place[1] > 4:
            place = np.array([(level - intercept - 4.1 * slopes[1]) / slopes[0], 4.1])
        _draw.level_label(ax, place, f"z = {level:g}".replace("-", "−"))
    foot = point - (intercept + point @ slopes) * slopes / (slopes @ slopes)
    ax.plot(*np.transpose([foot, point]), ":", color=INK, linewidth=1.5)
    ax.plot(*point, "o", color=INK)
    ax.annotate("distance", (foot + point) / 2, (7, -6), textcoords="offset points", fontsize=10)
    along = np.array([slopes[1], -slopes[0]])
    base = foot - along
    _draw.arrow(ax, base, slopes, ORANGE, "$(w_1, w_2)$")
    corner = base + 0.13 * np.array([along, along + slopes, slopes])
    ax.plot(*corner.T, "-", color=INK, linewidth=1)


@panels()
def descent_paths(
    figure: Figure, objective: LogisticObjective, paths: Mapping[str, Floats], best: Floats
) -> None:
    """Paths through the plane of two weights, over level lines of the objective; one panel a path."""
    axes = figure.subplots(1, len(paths), sharex=True, sharey=True, squeeze=False)[0]
    visited = np.vstack([best, *paths.values()])
    low, high = visited.min(axis=0) - 0.5, visited.max(axis=0) + 0.5
    axes[0].set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), ylabel="slope $w_1$")
    across, up, risks = _draw.over_plane(axes[0], lambda ws: np.array([objective.value(w) for w in ws]), 45)
    levels = objective.value(best) + 0.004 * np.arange(1, 20, 1.5) ** 2
    for k, (ax, (name, path)) in enumerate(zip(axes, paths.items(), strict=True)):
        ax.contour(across, up, risks, levels, colors=MUTED, linewidths=0.6, alpha=0.7)
        marker = CLASS_MARKERS[k] if len(path) < 120 else ""
        ax.plot(*path.T, "-", color=CLASS_COLOURS[k], marker=marker, markersize=3, linewidth=1)
        ax.annotate("start", path[0], (0, -13), textcoords="offset points", ha="center", fontsize=10)
        _draw.star(ax, *best)
        ax.set(title=name, xlabel="intercept $w_0$")


@plot()
def progress(ax: Axes, histories: Mapping[str, History], least: float) -> None:
    """How far each optimiser is above the `least` risk, step by step."""
    floor = 1e-12
    for k, (name, history) in enumerate(histories.items()):
        excess = np.maximum(history.values - least, floor / 10)
        ax.plot(excess, label=name, marker=CLASS_MARKERS[k], markersize=3, linewidth=1.3, **_draw.line(k))
    ax.set(yscale="log", ylim=(floor, 10), xlabel="step", ylabel="$J$ above its minimum")


@panels()
def separation(figure: Figure, x: Floats, y: Labels, threshold: float, slopes: Sequence[float]) -> None:
    """Ever steeper sigmoids through a gap between setosa (0) and versicolor (1), and their risks."""
    curves, risks = figure.subplots(1, 2)
    objective = LogisticObjective(x[:, None] - threshold, y)
    grid, all_slopes = np.linspace(x.min(), x.max(), 300), np.linspace(0, 1.2 * max(slopes), 80)
    _labels_along(curves, x, y, {0: "_setosa", 1: "_versicolor"})
    risks.plot(all_slopes, [objective.value([0, slope]) for slope in all_slopes], "-", color=BLUE)
    for slope, dashes in zip(slopes, (":", "--", "-"), strict=True):
        curve = sigmoid(slope * (grid - threshold))
        curves.plot(grid, curve, dashes, color=INK, linewidth=1.4, label=f"slope {slope:g}")
        risks.plot(slope, objective.value([0, slope]), "o", color=INK)
    curves.set(xlabel="petal length (cm)", ylabel="probability of versicolor")
    risks.set(xlabel="slope $w_1$", ylabel="mean log-loss", yscale="log")


@plot((5.6, 3.4))
def penalty(ax: Axes, x: Floats, y: Labels, strengths: Sequence[float]) -> None:
    """Logistic curves for setosa (0) against versicolor (1), fitted with penalties of several strengths."""
    grid = np.linspace(x.min(), x.max(), 300)[:, None]
    _labels_along(ax, x, y, {0: "_setosa", 1: "_versicolor"})
    for l2, dashes in zip(strengths, (":", "--", "-"), strict=True):
        curve = LogisticRegression(l2=l2).fit(x[:, None], y).predict_proba(grid)[:, 1]
        ax.plot(grid, curve, dashes, color=INK, linewidth=1.5, label=rf"$\lambda = {l2:g}$")
    ax.set(xlabel="petal length (cm)", ylabel="probability of versicolor")


@panels((6.6, 2.7))
def one_against_rest(figure: Figure, data: Dataset, model: OneVsAll) -> None:
    """The two-class problem of each class, with the half-plane that its classifier claims."""
    axes = figure.subplots(1, len(data.class_names), sharex=True, sharey=True)
    for k, (ax, name) in enumerate(zip(axes, data.class_names, strict=True)):
        ax.scatter(*data.X[data.y != k].T, color=MUTED, marker="x", s=7, linewidths=0.6)
        ax.scatter(*data.X[data.y == k].T, **_draw.points(k, size=9))
        across, up, scores = _draw.over_plane(ax, model.decision_function)
        _draw.shade_positive(ax, across, up, scores[..., k], CLASS_COLOURS[k])
        ax.contour(across, up, scores[..., k], [0], colors=INK, linewidths=1)
        ax.set(title=f"{name} or not", xlabel=data.feature_names[0])
    axes[0].set(ylabel=data.feature_names[1])


@panels((6.6, 3.7))
def ambiguous_regions(figure: Figure, data: Dataset, model: OneVsAll) -> None:
    """Where no classifier or several say yes, and how the highest score settles it."""
    claims, settled = figure.subplots(1, 2, sharex=True, sharey=True)
    for ax in (claims, settled):
        _draw.scatter(ax, data, size=8)
    across, up, scores = _draw.over_plane(claims, model.decision_function, steps=200)
    ranked = np.sort(scores, axis=-1)
    for k in range(scores.shape[-1]):
        claims.contour(across, up, scores[..., k], [0], colors=CLASS_COLOURS[k], linewidths=1.3)
    claims.contourf(across, up, -ranked[..., -1], [0, np.inf], colors=INK, alpha=0.35)
    claims.contourf(across, up, ranked[..., -2], [0, np.inf], colors="none", hatches=["////"])
    claims.fill([], [], facecolor=INK, alpha=0.35, linewidth=0, label="none says yes")
    claims.fill([], [], facecolor="none", edgecolor=MUTED, hatch="////", linewidth=0, label="two say yes")
    _draw.regions(settled, model.decision_function)
    claims.set(title="three separate answers")
    settled.set(title="the highest score wins", ylabel="")
