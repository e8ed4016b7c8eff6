"""Figures for the chapter on one-hot encoding."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mclib import Dataset, LinearRegression
from mclib._inputs import Floats
from mclib.plots import _draw, _simplex
from mclib.plots.style import BLUE, INK, MUTED, panels, plot


@panels()
def simplex(figure: Figure, example: Floats) -> None:
    """The simplex of three classes in space, and the same triangle laid flat."""
    space, flat = figure.subplots(1, 2)
    # Each row is where one unit vector lands on the page, seen from above and to the side.
    view = np.array([[-0.55, -0.45], [1, -0.12], [0, 1]])
    space.fill(*view.T, facecolor=BLUE, alpha=0.16, linewidth=0)
    space.fill(*view.T, facecolor="none", edgecolor=MUTED)
    for k, unit in enumerate(view):
        arrow = {"arrowstyle": "<-", "color": MUTED, "shrinkA": 0}
        space.annotate("", (0, 0), 1.35 * unit, arrowprops=arrow)
        space.text(*1.48 * unit, rf"$\pi_{k + 1}$", ha="center", va="center")
        space.scatter(*unit, zorder=4, **_draw.points(k, size=60, alpha=1))
    space.plot(*example @ view, "o", color=INK, markersize=5)
    space.set(xlim=(-1, 1.6), ylim=(-0.8, 1.6), aspect="equal")
    space.set_axis_off()
    _simplex.frame(flat, ["(1, 0, 0)", "(0, 1, 0)", "(0, 0, 1)"], grid=True)
    _simplex.mark(flat, example, "(" + ", ".join(f"{share:g}" for share in example) + ")", (5, 2))
    _simplex.mark(flat, np.full(3, 1 / 3), "(⅓, ⅓, ⅓)", (0, 7))


@plot((4.8, 3.7))
def soft_labels(ax: Axes, votes: Floats, smoothing: float, names: Sequence[str]) -> None:
    """A label from a split vote, and the three smoothed codes."""
    _simplex.frame(ax, names, grid=True)
    smoothed = _simplex.to_plane((1 - smoothing) * np.eye(3) + smoothing / 3)
    for k, (corner, place) in enumerate(zip(_simplex.CORNERS, smoothed, strict=True)):
        ax.annotate("", place, corner, arrowprops={"arrowstyle": "->", "color": INK, "shrinkB": 4})
        ax.scatter(*place, **_draw.points(k, size=45))
    ax.annotate("smoothed code", smoothed[0], (8, 2), textcoords="offset points", fontsize=10)
    _simplex.mark(ax, votes, "split vote", (9, 0))


@panels()
def integer_codes(figure: Figure, data: Dataset, numberings: Sequence[Sequence[int]]) -> None:
    """A straight line fitted to class numbers, for each way of numbering the classes of one feature."""
    axes = figure.subplots(1, len(numberings), sharey=True)
    ends = np.array([data.X.min(axis=0), data.X.max(axis=0)])
    for ax, numbers in zip(axes, numberings, strict=True):
        codes = np.asarray(numbers)[data.y]
        for k, name in enumerate(data.class_names):
            ax.scatter(data.X[data.y == k], codes[data.y == k], label=name, **_draw.points(k))
        ax.plot(ends, LinearRegression().fit(data.X, codes).predict(ends), "-", color=INK, label="fit")
        for cut in (1.5, 2.5):
            ax.axhline(cut, color=MUTED, linestyle=":", linewidth=1)
        ax.set(xlabel=data.feature_names[0], yticks=[1, 2, 3], ylim=(0.6, 3.4))
    axes[0].set(ylabel="number given to the class")


@panels((6.6, 3.1))
def dummy_trap(figure: Figure, means: Floats, intercepts: Sequence[float], names: Sequence[str]) -> None:
    """Different intercepts and class weights that add up to the same predictions."""
    axes = figure.subplots(1, len(intercepts), sharey=True)
    for ax, intercept in zip(axes, intercepts, strict=True):
        ax.axhline(intercept, color=INK, linestyle="--", linewidth=1.2)
        for k, mean in enumerate(means):
            arrow = {"arrowstyle": "->", "color": _draw.line(k)["color"], "linewidth": 2, "shrinkA": 0}
            ax.annotate("", (k, mean), (k, intercept), arrowprops=arrow | {"shrinkB": 4})
            ax.scatter(k, mean, **_draw.points(k, size=60))
        ax.set_xticks(range(len(names)), names, rotation=35, ha="right", rotation_mode="anchor")
        ax.set(title=f"$w_0 = {intercept:g}$", xlim=(-0.6, len(names) - 0.4))
    axes[0].set(ylabel="predicted petal length (cm)")
