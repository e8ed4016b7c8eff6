"""Figures for the part that leads from the course to practice."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mclib import Dataset, sigmoid
from mclib._inputs import Floats, Labels
from mclib.plots import _draw
from mclib.plots.style import BLUE, CLASS_COLOURS, GRID, INK, ORANGE, panels, plot


@panels((5.6, 3.6))
def probabilities_by_class(figure: Figure, y: Labels, q: Floats, names: Sequence[str]) -> None:
    """A histogram of the predicted probability `q` of class 1, for each true class."""
    axes = figure.subplots(2, sharex=True)
    for k, ax in enumerate(axes):
        ax.hist(q[y == k], np.linspace(0, 1, 41), color=CLASS_COLOURS[k], rwidth=0.9)
        ax.axvline(0.5, color=INK, linestyle="--", linewidth=1)
        ax.text(1, 0.9, f"{np.sum(y == k)} {names[k]}", transform=ax.transAxes, ha="right", va="top")
        ax.set(ylabel="aircraft")
    axes[1].set(xlabel="predicted probability of damage $q$", xlim=(0, 1))


@plot((5.6, 2.6))
def folds(ax: Axes, count: int) -> None:
    """Which part of the data each fit of a cross-validation uses, and which it holds out."""
    for fit in range(count):
        ax.text(-0.6, fit, f"fit {fit + 1}", ha="right", va="center")
        for fold in range(count):
            colour, word = (ORANGE, "held out") if fold == fit else (BLUE, "fitted")
            ax.barh(fit, 0.94, 0.84, fold - 0.47, color=colour, alpha=0.5 if fold == fit else 0.16)
            ax.text(fold, fit, word, ha="center", va="center", fontsize=10)
    middle, beside = (count - 1) / 2, count + 0.4
    ax.barh(middle, 1.2, count - 0.16, beside - 0.6, color=GRID)
    ax.text(beside, middle, "not used", ha="center", va="center", fontsize=10)
    ax.text(middle, -0.7, f"training set, in {count} folds", ha="center")
    ax.text(beside, -0.7, "test set", ha="center")
    ax.set(xlim=(-1.2, beside + 0.7), ylim=(count - 0.5, -1.2))
    ax.set_axis_off()


@plot((5.6, 3.5))
def conventions(ax: Axes, lengths: Floats, curves: Mapping[str, Floats]) -> None:
    """The probability of Chinstrap against the length of the bill, from several fits."""
    for k, (name, curve) in enumerate(curves.items()):
        ax.plot(lengths, curve, label=name, **_draw.line(k))
    ax.set(xlabel="bill length (mm)", ylabel="probability of Chinstrap", yticks=[0, 0.5, 1])


def _second_class(ax: Axes, data: Dataset, scores: _draw.Scorer) -> None:
    """Draw two classes, and tint the region in which the second has the higher score."""
    _draw.scatter(ax, data, size=12)
    across, up, values = _draw.over_plane(ax, scores)
    lead = values[..., 1] - values[..., 0]
    _draw.shade_positive(ax, across, up, lead, ORANGE)
    ax.contour(across, up, lead, levels=[0], colors=INK, linewidths=1)


@panels((6.6, 2.9))
def boundaries(figure: Figure, data: Dataset, scorers: Mapping[str, _draw.Scorer]) -> None:
    """Two classes in the plane, with one panel for the boundary of each model."""
    axes = figure.subplots(1, len(scorers), sharey=True)
    for ax, (title, scores) in zip(axes, scorers.items(), strict=True):
        _second_class(ax, data, scores)
        ax.set(title=title)
        ax.label_outer()


@panels()
def hidden_layer(figure: Figure, data: Dataset, V: Floats, W: Floats) -> None:
    """The boundary of a network with two hidden units, among the features and among the activations."""

    def hidden(X: Floats) -> Floats:
        return sigmoid(V[:, 0] + X @ V[:, 1:].T)

    def last(A: Floats) -> Floats:
        return W[:, 0] + A @ W[:, 1:].T

    left, right = figure.subplots(1, 2)
    _second_class(left, data, lambda X: last(hidden(X)))
    names = ("activation $a_1$", "activation $a_2$")
    _second_class(right, Dataset(hidden(data.X), data.y, names, data.class_names, data.credit), last)
