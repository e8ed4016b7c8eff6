"""Figures for the chapter on risk."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mclib import Dataset, load_iris
from mclib._inputs import Floats
from mclib.plots import _draw
from mclib.plots.style import BLUE, CLASS_COLOURS, GRID, INK, MUTED, panels, plot


@panels()
def iris_species(figure: Figure) -> None:
    """The three species of Iris, by their sepals and by their petals."""
    iris = load_iris()
    axes = figure.subplots(1, 2)
    for ax, part in zip(axes, (slice(0, 2), slice(2, 4)), strict=True):
        pair = Dataset(iris.X[:, part], iris.y, iris.feature_names[part], iris.class_names, iris.credit)
        _draw.scatter(ax, pair, size=18)


@panels((6.6, 2.8))
def class_bars(
    figure: Figure, names: Sequence[str], *charts: tuple[str, str, Floats], same_scale: bool = False
) -> None:
    """One bar a class, with its value written on it. A panel is a title, an axis label and the values."""
    axes = figure.subplots(1, len(charts), sharey=same_scale)
    for ax, (title, label, values) in zip(axes, charts, strict=True):
        bars = ax.bar(names, values, color=CLASS_COLOURS[: len(names)], width=0.7)
        ax.bar_label(bars, [f"{value:.2f}".replace("-", "−") for value in values], padding=2, fontsize=10)
        ax.axhline(0, color=MUTED, linewidth=0.8, linestyle="-")
        ax.set_xticks(range(len(names)), names, rotation=35, ha="right", rotation_mode="anchor")
        ax.set(title=title, ylabel=label, ymargin=0.22)


@panels((5.6, 4.8))
def pointwise_minimum(
    figure: Figure, lengths: Floats, chances: Floats, costs: Floats, names: Sequence[str]
) -> None:
    """The true class probabilities along one feature, and the conditional risk of each decision."""
    above, below = figure.subplots(2, 1, sharex=True, height_ratios=[2, 3])
    risks = chances @ costs
    below.plot(lengths, risks.min(axis=1), "-", color=INK, alpha=0.25, linewidth=9)
    for k, name in enumerate(names):
        above.plot(lengths, chances[:, k], label=name, **_draw.line(k))
        below.plot(lengths, risks[:, k], **_draw.line(k))
    above.set(ylabel="probability\nof the species")
    below.set(xlabel="petal length (cm)", ylabel="conditional risk\nof each decision", ylim=(-0.1, 2))


@plot((5.6, 3.2))
def constant_risk(ax: Axes, targets: Floats) -> None:
    """The mean squared loss of each constant guess at the petal length."""
    guesses = np.linspace(targets.min(), targets.max(), 100)
    ax.plot(guesses, ((targets - guesses[:, None]) ** 2).mean(axis=1), label="empirical risk")
    ax.plot(targets, np.full(len(targets), 0.4), "|", color=MUTED, markersize=10, label="observed lengths")
    _draw.star(ax, targets.mean(), targets.var(), "their mean")
    ax.set(xlabel="constant guess $c$ (cm)", ylabel="mean squared loss (cm²)", ylim=(0, None))


@plot()
def convergence(ax: Axes, losses: Floats, risk: float) -> None:
    """The running mean of each row of 0-1 `losses`, against the true risk."""
    n = np.unique(np.geomspace(10, losses.shape[1], 150).astype(int))
    error = 2 * np.sqrt(risk * (1 - risk) / n)
    ax.fill_between(n, risk - error, risk + error, color=GRID, linewidth=0, label="± 2 standard errors")
    means = losses.cumsum(axis=1)[:, n - 1] / n
    ax.plot(n, means.T, "-", color=BLUE, linewidth=1, alpha=0.7)[0].set_label("empirical risk")
    ax.axhline(risk, color=INK, linestyle="--", linewidth=1.5, label="true risk")
    ax.set(xscale="log", xlabel="sample size $n$", ylabel="error rate", ylim=(0, None))


@plot()
def overfitting(ax: Axes, bins: Sequence[int], training: Floats, fresh: Floats) -> None:
    """The risk on the training set and on new data, as a classifier gets more freedom."""
    ax.plot(bins, training, marker="o", label="on the training flowers", **_draw.line(0))
    ax.plot(bins, fresh, marker="s", label="on new flowers", **_draw.line(1))
    ax.set(xscale="log", xlabel="number of intervals", ylabel="error rate", ylim=(0, None))
    ax.set_xticks(bins, [str(count) for count in bins])
    ax.minorticks_off()
