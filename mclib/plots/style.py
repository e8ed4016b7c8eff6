"""The one style of the book's figures.

A figure has a transparent background and uses only the colours named here, at any opacity. Its dark twin
is then the same drawing with each colour replaced through ``DARK``.
"""

from __future__ import annotations

import functools
import inspect
import io
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

INK = "#222832"
MUTED = "#5f6b7a"
GRID = "#d9dee5"
PAPER = "#fffffe"  # not pure white, so that it cannot be mistaken for a colour that matplotlib chose

# Okabe and Ito's colours, which stay distinct under the common forms of colour blindness.
BLUE = "#0072b2"
ORANGE = "#d55e00"
GREEN = "#009e73"
PURPLE = "#b3578d"

CLASS_COLOURS = (BLUE, ORANGE, GREEN, PURPLE)
CLASS_MARKERS = ("o", "s", "^", "D")
LINE_STYLES = ("-", "--", "-.", ":")

DARK = {
    INK: "#e3e7ee",
    MUTED: "#a3adba",
    GRID: "#39414d",
    PAPER: "#14181e",
    BLUE: "#56b4e9",
    ORANGE: "#f5934a",
    GREEN: "#35c99d",
    PURPLE: "#e19cc4",
}

# Figures are small and their type is large, so that they can still be read at the width of a phone.
SINGLE = (5.6, 3.7)
DOUBLE = (6.6, 3.2)

RC: dict[Any, Any] = {
    "figure.facecolor": "none",
    "figure.edgecolor": "none",
    "savefig.facecolor": "none",
    "savefig.edgecolor": "none",
    "figure.constrained_layout.wspace": 0.06,
    "font.size": 11,
    "text.color": INK,
    "axes.facecolor": "none",
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.titlesize": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=CLASS_COLOURS),
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "xtick.labelsize": 10,
    "ytick.labelsize": 10,
    "grid.color": GRID,
    "lines.linewidth": 2,
    "patch.edgecolor": INK,
    "hatch.color": MUTED,
    "legend.frameon": False,
    "legend.fontsize": 10,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.2,
    "svg.hashsalt": "mclib",  # the same figure gives the same file
}


class BookFigure(Figure):
    """A figure that a notebook shows as SVG, with no need for pyplot or a backend."""

    def _repr_svg_(self) -> str:
        svg = io.StringIO()
        # Ticks are made when the figure is drawn, so the style must be in force here too.
        with mpl.rc_context(RC):
            self.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
        return svg.getvalue()


_P = ParamSpec("_P")
_Canvas = TypeVar("_Canvas")
_Size = tuple[float, float]  # in inches


def plot(size: _Size = SINGLE) -> Callable[[Callable[Concatenate[Axes, _P], None]], Callable[_P, Figure]]:
    """Turn a function that draws on the axes it is given into one that returns a new figure."""
    return lambda draw: _styled(draw, size, Figure.add_subplot)


def panels(size: _Size = DOUBLE) -> Callable[[Callable[Concatenate[Figure, _P], None]], Callable[_P, Figure]]:
    """As `plot`, for a function that is given an empty figure, and divides it into panels."""
    return lambda draw: _styled(draw, size, lambda figure: figure)


def _styled(
    draw: Callable[Concatenate[_Canvas, _P], None], size: _Size, canvas_in: Callable[[Figure], _Canvas]
) -> Callable[_P, Figure]:
    """Make `draw` use the book's style, and leave the reader's own matplotlib settings alone.

    Whatever has a label in the first panel gets an entry in a legend above the figure, which hides no data.
    """

    @functools.wraps(draw)
    def in_style(*args: _P.args, **kwargs: _P.kwargs) -> Figure:
        with mpl.rc_context(RC):
            figure = BookFigure(figsize=size, layout="constrained")
            draw(canvas_in(figure), *args, **kwargs)
            handles, labels = figure.axes[0].get_legend_handles_labels()
            if labels:
                legend = figure.legend(handles, labels, loc="outside upper center", ncols=len(labels))
                for marker in legend.findobj(PathCollection):
                    marker.set_sizes([28])  # however small the points are in the figure
            return figure

    _, *given = inspect.signature(draw).parameters.values()  # `help` shows what a reader passes
    in_style.__signature__ = inspect.Signature(given, return_annotation=Figure)  # type: ignore[attr-defined]
    return in_style
