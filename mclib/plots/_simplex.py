"""The probability simplex of three classes, drawn as an equilateral triangle."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from numpy.typing import ArrayLike

from mclib._inputs import Floats
from mclib.plots._draw import level_label, points
from mclib.plots.style import BLUE, GRID, INK, MUTED

CORNERS = np.array([[0, 0], [1, 0], [0.5, np.sqrt(3) / 2]])


def to_plane(probabilities: ArrayLike) -> Floats:
    """Where each probability vector lies in the drawing."""
    return np.asarray(probabilities) @ CORNERS


def lattice(steps: int = 90) -> Floats:
    """Probability vectors that cover the simplex evenly, a hair inside it so that logarithms are finite."""
    counts = np.array([(a, b, steps - a - b) for a in range(steps + 1) for b in range(steps + 1 - a)]) + 1e-3
    return counts / counts.sum(axis=1, keepdims=True)


def frame(ax: Axes, names: Sequence[str], grid: bool = False) -> None:
    """Draw the triangle, and name its corners. The grid joins points with one probability in common."""
    for k, (corner, name) in enumerate(zip(CORNERS, names, strict=True)):
        ax.scatter(*corner, zorder=4, **points(k, size=60, alpha=1))
        offset, align = ((0, 8), "bottom") if k == 2 else ((0, -8), "top")
        ax.annotate(name, corner, offset, textcoords="offset points", ha="center", va=align, fontsize=10)
        for level in (0.2, 0.4, 0.6, 0.8) if grid else ():
            ends = level * corner + (1 - level) * np.delete(CORNERS, k, axis=0)
            ax.plot(*ends.T, "-", color=GRID, linewidth=0.8, zorder=0)
    ax.fill(*CORNERS.T, facecolor="none", edgecolor=MUTED, linewidth=1.2)
    ax.set(xlim=(-0.16, 1.16), ylim=(-0.12, 0.97), aspect="equal")
    ax.set_axis_off()


def contours(ax: Axes, function: Callable[[Floats], Floats], levels: Sequence[float]) -> None:
    """Draw labelled level lines of a function of the probabilities, tinted more where it is larger."""
    probabilities = lattice()
    across, up = to_plane(probabilities).T
    values = function(probabilities)
    tints = [to_rgba(BLUE, opacity) for opacity in np.linspace(0.02, 0.42, len(levels) + 1)]
    bands = [min(values.min(), levels[0]) - 1, *levels, max(values.max(), levels[-1]) + 1]
    ax.tricontourf(across, up, values, levels=bands, colors=tints)
    lines = ax.tricontour(across, up, values, levels=levels, colors=MUTED, linewidths=0.8)
    # Left to itself, matplotlib puts labels on the triangle's edge. Use each line's innermost point.
    inside = np.linalg.inv(np.column_stack([CORNERS, np.ones(3)]))
    for level, path in zip(levels, lines.get_paths(), strict=True):
        vertices = np.asarray(path.vertices)
        if len(vertices):
            depth = (np.column_stack([vertices, np.ones(len(vertices))]) @ inside).min(axis=1)
            level_label(ax, vertices[depth.argmax()], f"{level:g}")


def mark(ax: Axes, probabilities: ArrayLike, text: str, offset: tuple[float, float] = (7, 5)) -> None:
    """Draw one probability vector, with `text` at `offset` points from it."""
    place = to_plane(probabilities)
    ax.plot(*place, "o", color=INK, markersize=5, zorder=5)
    align = "left" if offset[0] > 0 else "right" if offset[0] < 0 else "center"
    ax.annotate(text, tuple(place), offset, textcoords="offset points", ha=align, fontsize=10)
