"""Figures for the chapter on softmax regression."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mclib import Dataset, OneVsAll, SoftmaxRegression, log_sum_exp, sigmoid, softmax
from mclib._inputs import Floats, Labels
from mclib.plots import _draw, _simplex
from mclib.plots.style import BLUE, CLASS_COLOURS, GRID, INK, MUTED, ORANGE, panels, plot


@plot()
def decision_regions(ax: Axes, data: Dataset, model: SoftmaxRegression) -> None:
    """The predicted class at each point of the plane; dashes mark where its probability is 0.9."""
    _draw.scatter(ax, data)
    _draw.regions(ax, model.decision_function)
    across, up, probabilities = _draw.over_plane(ax, model.predict_proba)
    ax.contour(across, up, probabilities.max(axis=-1), [0.9], colors=MUTED, linewidths=1, linestyles="--")


@panels((6.6, 3.5))
def class_arrows(figure: Figure, slopes: Floats, intercepts: Floats) -> None:
    """Each class's slopes as an arrow, over the regions; one panel for each row of intercepts."""
    axes = figure.subplots(1, len(intercepts), sharey=True)
    for ax, offsets in zip(axes, intercepts, strict=True):
        ax.set(xlim=(-3, 3), ylim=(-3, 3), aspect="equal", xlabel="feature $x_1$")
        ax.set(title="intercepts " + ", ".join(f"{offset:g}" for offset in offsets))
        _draw.regions(ax, partial(_scores, slopes, offsets))
        ax.fill(*slopes.T, fill=False, edgecolor=MUTED, linestyle="--", linewidth=1)
        for k, slope in enumerate(slopes):
            _draw.arrow(ax, np.zeros(2), slope, CLASS_COLOURS[k], f"$w_{k + 1}$")
    axes[0].set(ylabel="feature $x_2$")


def _scores(slopes: Floats, intercepts: Floats, X: Floats) -> Floats:
    return intercepts + X @ slopes.T


@plot((5.6, 3.3))
def temperature(ax: Axes, scores: Floats, names: Sequence[str]) -> None:
    """The probabilities that one vector of scores gives at each temperature."""
    temperatures = np.geomspace(0.1, 100, 150)
    for k, curve in enumerate(softmax(scores / temperatures[:, None]).T):
        ax.plot(temperatures, curve, label=names[k], **_draw.line(k))
    ax.axhline(1 / len(scores), color=MUTED, linestyle=":", linewidth=1)
    ax.set(xscale="log", xlabel="temperature $T$", ylabel="probability")
    ax.set_xticks([0.1, 1, 10, 100], ["0.1", "1", "10", "100"])


@panels((6.6, 6.0))
def training(figure: Figure, data: Dataset, weights: Floats, steps: Sequence[int]) -> None:
    """Every observation's prediction on the simplex, after each of four numbers of `steps`."""
    axes = figure.subplots(2, 2).flat
    for ax, step in zip(axes, steps, strict=True):
        W = weights[step]
        places = _simplex.to_plane(softmax(W[:, 0] + data.X @ W[:, 1:].T))
        _simplex.frame(ax, data.class_names)
        for k in range(3):
            ax.scatter(*places[data.y == k].T, **_draw.points(k, size=14))
        ax.set(title=f"after step {step}", xlim=(-0.15, 1.24), ylim=(-0.12, 1.05))


@panels((6.6, 2.9))
def middle_class(figure: Figure, data: Dataset, separate: OneVsAll, joint: SoftmaxRegression) -> None:
    """Separate sigmoids, their shares and a softmax, when a class lies between two others."""
    axes = figure.subplots(1, 3, sharey=True)
    grid = np.linspace(data.X.min(), data.X.max(), 200)[:, None]
    fits = {
        "three sigmoids": sigmoid(separate.decision_function(grid)),
        "divided by their sum": separate.predict_proba(grid),
        "softmax": joint.predict_proba(grid),
    }
    for ax, (title, curves) in zip(axes, fits.items(), strict=True):
        for k, name in enumerate(data.class_names):
            ax.plot(grid, curves[:, k], label=name, **_draw.line(k))
            own = np.unique(data.X[data.y == k])
            ax.scatter(own, np.full(len(own), -0.06 - 0.045 * k), **_draw.points(k, size=10))
        ax.set(title=title, xlabel=data.feature_names[0], yticks=[0, 0.5, 1])
    axes[0].set(ylabel="probability")


@plot((5.6, 3.3))
def smooth_maximum(ax: Axes) -> None:
    """Log-sum-exp of the scores (z, 0), between their maximum and the maximum plus log 2."""
    z = np.linspace(-4, 4, 161)
    largest = np.maximum(z, 0)
    ax.plot(z, log_sum_exp(np.column_stack([z, np.zeros(len(z))])), label="log-sum-exp")
    ax.plot(z, largest, label="maximum", **_draw.line(1))
    ax.plot(z, largest + np.log(2), ":", color=MUTED, label="maximum + log 2")
    ax.set(xlabel="first score $z_1$, with $z_2 = 0$", ylabel="value")


def _digit(ax: Axes, pixels: Floats, title: str, colour: str = INK) -> None:
    _draw.tiles(ax, pixels.reshape(8, 8), colour, negative=ORANGE)
    ax.spines[:].set_color(GRID)
    ax.set(title=title, xticks=[], yticks=[])


@panels()
def digit_images(figure: Figure, X: Floats, titles: Sequence[str]) -> None:
    """Images of digits, five to a row, with ink from 0 to 1."""
    rows = len(X) // 5
    figure.set_size_inches(5.6, 1.4 * rows)
    for ax, pixels, title in zip(figure.subplots(rows, 5).flat, X, titles, strict=True):
        _digit(ax, pixels, title)


@panels((6.6, 3.7))
def digit_weights(figure: Figure, W: Floats) -> None:
    """The weights of each of the ten digits as an image, all on one scale."""
    axes = figure.subplots(2, 5)
    largest = np.quantile(abs(W), 0.98)  # a few extreme weights would make all the others pale
    for digit, ax in enumerate(axes.flat):
        _digit(ax, W[digit] / largest, str(digit), BLUE)
        # Colour alone would hide the sign from some readers.
        rows, columns = np.nonzero(W[digit].reshape(8, 8) < -largest / 3)
        ax.scatter(columns, rows, marker="_", color=INK, s=14, linewidths=0.9, zorder=3)
    axes[0, 0].fill([], [], color=BLUE, label=f"+{largest:.1f} or more")
    axes[0, 0].fill([], [], color=ORANGE, label=f"−{largest:.1f} or less")


@plot((5.6, 3.4))
def penalty_choice(ax: Axes, strengths: Sequence[float], training: Floats, validation: Floats) -> None:
    """The log-loss on the training set and on the validation set, for each strength of the penalty."""
    ax.plot(strengths, training, marker="o", label="training set", **_draw.line(0))
    ax.plot(strengths, validation, marker="s", label="validation set", **_draw.line(1))
    _draw.star(ax, strengths[int(validation.argmin())], validation.min(), "chosen")
    ax.set(xscale="log", xlabel=r"strength of the penalty $\lambda$", ylabel="mean log-loss", ylim=(0, None))


@plot((4.6, 4.4))
def confusion(ax: Axes, y: Labels, predicted: Labels, g: int) -> None:
    """How often each true class got each label, with the errors in a colour of their own."""
    counts = np.zeros((g, g), int)
    np.add.at(counts, (y, predicted), 1)
    right = np.eye(g, dtype=bool)
    _draw.tiles(ax, np.where(right, 0.3, -0.6 * counts / max(counts[~right].max(), 1)), BLUE, ORANGE)
    for row, column in zip(*np.nonzero(counts), strict=True):
        ax.text(column, row, str(counts[row, column]), ha="center", va="center_baseline", fontsize=10)
    ax.set(xticks=range(g), yticks=range(g), xlabel="predicted digit", ylabel="true digit")


@plot((5.0, 4.2))
def calibration(ax: Axes, y: Labels, predictions: Mapping[str, Floats], edges: Sequence[float]) -> None:
    """For each model, the share of right labels against the confidence, in the bins between `edges`."""
    ax.plot([0, 1], [0, 1], ":", color=MUTED, linewidth=1.5, label="calibrated")
    for k, (name, probabilities) in enumerate(predictions.items()):
        confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == y
        bins = np.digitize(confidence, edges[1:-1])
        groups = [bins == b for b in np.unique(bins)]
        claimed, achieved = ([values[group].mean() for group in groups] for values in (confidence, right))
        ax.plot(claimed, achieved, marker=_draw.points(k)["marker"], label=name, **_draw.line(k))
        for group, place in zip(groups, zip(claimed, achieved, strict=True), strict=True):
            offset = (-8, 7) if k else (7, -13)
            ax.annotate(str(group.sum()), place, offset, textcoords="offset points", fontsize=9)
    ax.set(xlabel="mean confidence", ylabel="share of right labels", xlim=(0, 1.08), ylim=(0, 1.08))
