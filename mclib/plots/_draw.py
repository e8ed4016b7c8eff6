"""Drawing steps that several figures share."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from numpy.typing import ArrayLike

from mclib import Dataset
from mclib._inputs import Floats
from mclib.plots.style import CLASS_COLOURS, CLASS_MARKERS, INK, LINE_STYLES, PAPER

Scorer = Callable[[Floats], Floats]

_SQUARE = ((-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5))


def points(k: int, size: ArrayLike = 22, alpha: float = 0.8) -> dict[str, Any]:
    """How an observation of class `k` looks: a shape as well as a colour."""
    return {"color": CLASS_COLOURS[k], "marker": CLASS_MARKERS[k], "s": size, "alpha": alpha, "linewidths": 0}


def line(k: int) -> dict[str, Any]:
    """How curve `k` looks: a dash pattern as well as a colour."""
    return {"color": CLASS_COLOURS[k], "linestyle": LINE_STYLES[k]}


def star(ax: Axes, x: float, y: float, label: str | None = None) -> None:
    """Mark a minimum."""
    ax.plot(x, y, "*", color=INK, markersize=13, markeredgewidth=0, label=label, zorder=5, clip_on=False)


def arrow(ax: Axes, start: Floats, vector: Floats, colour: str, label: str) -> None:
    """Draw `vector` from `start`, with a label beyond its tip."""
    style = {"arrowstyle": "-|>", "color": colour, "linewidth": 2, "shrinkA": 0, "shrinkB": 0}
    tip, beyond = tuple(start + vector), tuple(13 * vector / np.linalg.norm(vector))
    ax.annotate("", tip, tuple(start), arrowprops=style)
    ax.annotate(label, tip, beyond, textcoords="offset points", ha="center", va="center")


def level_label(ax: Axes, place: Floats, text: str) -> None:
    """Write the value of a level line on it, upright."""
    plate = {"boxstyle": "round,pad=0.15", "facecolor": PAPER, "linewidth": 0}
    ax.text(place[0], place[1], text, ha="center", va="center", fontsize=9, bbox=plate)


def scatter(ax: Axes, data: Dataset, size: float = 22) -> None:
    """Draw observations with two features, by class."""
    for k, name in enumerate(data.class_names):
        if (data.y == k).any():
            ax.scatter(*data.X[data.y == k].T, label=name, zorder=3, **points(k, size))
    ax.set(xlabel=data.feature_names[0], ylabel=data.feature_names[1])


def over_plane(ax: Axes, function: Scorer, steps: int = 120) -> tuple[Floats, Floats, Floats]:
    """Evaluate `function`, which takes one row a point, on a grid that fills the axes."""
    across, up = np.meshgrid(np.linspace(*ax.get_xlim(), steps), np.linspace(*ax.get_ylim(), steps))
    values = function(np.column_stack([across.ravel(), up.ravel()]))
    return across, up, values.reshape(steps, steps, *values.shape[1:])


def shade_positive(ax: Axes, across: Floats, up: Floats, values: Floats, colour: str) -> None:
    """Tint the part of the plane where `values` is positive."""
    ax.contourf(across, up, values, levels=[0, np.inf], colors=[to_rgba(colour, 0.16)])


def regions(ax: Axes, scores: Scorer) -> None:
    """Tint each point with the class that has the highest score there, and draw the boundaries."""
    across, up, values = over_plane(ax, scores)
    for k in range(values.shape[-1]):
        lead = values[..., k] - np.delete(values, k, axis=-1).max(axis=-1)
        shade_positive(ax, across, up, lead, CLASS_COLOURS[k])
        ax.contour(across, up, lead, levels=[0], colors=INK, linewidths=1)


def tiles(ax: Axes, values: Floats, colour: str, negative: str | None = None) -> None:
    """Draw a matrix with entries in [-1, 1] as squares, more opaque for a larger entry.

    Unlike an image with a colour map, this keeps to the palette, and so has a dark twin.
    """
    for (row, column), value in np.ndenumerate(values):
        if abs(value) > 0.01:
            tint = to_rgba(negative if negative and value < 0 else colour, min(abs(float(value)), 1))
            ax.fill(*np.add(_SQUARE, (column, row)).T, facecolor=tint, linewidth=0)
    ax.set(xlim=(-0.5, values.shape[1] - 0.5), ylim=(values.shape[0] - 0.5, -0.5), aspect="equal")
    ax.spines[:].set_visible(True)
