"""Five kinds of picture that need only NumPy, and look alike in the lab, in Jupyter and in feedback.

    from mclib import draw
    draw.line({"training": [0.9, 0.5, 0.3], "held out": [1.0, 0.7, 0.6]}, x_label="pass", y_label="log-loss")

Each function takes a `title`, an `x_label` and a `y_label`. Values that are not finite are left out.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import groupby

import numpy as np
from numpy.typing import ArrayLike

from mclib._svg import GRID, INK, Axis, Frame, Picture, colour

__all__ = ["Picture", "bars", "image", "line", "regions", "scatter"]

Series = ArrayLike | Mapping[str, ArrayLike]

_MAX_MARKS = 50_000
_GRID = 90  # cells along each side of a map of regions


def line(
    y: Series, x: ArrayLike | None = None, *, title: str = "", x_label: str = "", y_label: str = ""
) -> Picture:
    """A curve through the values `y`, or one for each entry of a dictionary. `x` is 0, 1, ... if left out."""
    names, curves = _series(y)
    places = [np.arange(len(curve), dtype=float) if x is None else _numbers(x, "x", 1) for curve in curves]
    frame = Frame(
        Axis.around(np.hstack(places)), Axis.around(np.hstack(curves)), title, x_label, y_label, names
    )
    for k, (across, curve) in enumerate(zip(places, curves, strict=True)):
        _same_length(x=across, y=curve)
        frame.curve(k, across, curve)
    return frame.picture()


def scatter(
    x: ArrayLike,
    y: ArrayLike,
    labels: ArrayLike | None = None,
    names: Sequence[str] | None = None,
    *,
    title: str = "",
    x_label: str = "",
    y_label: str = "",
) -> Picture:
    """A mark at each (x, y), in the colour and shape of its label. `names[k]` names the label k."""
    x, y = _numbers(x, "x", 1), _numbers(y, "y", 1)
    classes = np.zeros(len(x), int) if labels is None else np.asarray(labels)
    _same_length(x=x, y=y, labels=classes)
    kinds, legend = _classes(classes, names)
    frame = Frame(Axis.around(x), Axis.around(y), title, x_label, y_label, [] if labels is None else legend)
    for k, kind in enumerate(kinds):
        frame.points(k, x[classes == kind], y[classes == kind])
    return frame.picture()


def bars(
    heights: Series,
    names: Sequence[object] | None = None,
    *,
    title: str = "",
    x_label: str = "",
    y_label: str = "",
) -> Picture:
    """A bar for each height, with `names` below. A dictionary of such lists gives bars side by side."""
    legend, groups = _series(heights)
    names = range(len(groups[0])) if names is None else names
    frame = Frame(Axis.of(names), Axis.around(np.hstack([0, *groups])), title, x_label, y_label, legend)
    width = 0.8 / len(groups)
    for k, group in enumerate(groups):
        _same_length(heights=group, names=names)
        left = np.arange(len(group)) - 0.4 + k * width
        shown = np.isfinite(group)
        frame.boxes(
            [(a, 0, a + 0.94 * width, b) for a, b in zip(left[shown], group[shown], strict=True)], colour(k)
        )
    return frame.picture()


def image(
    matrix: ArrayLike,
    rows: Sequence[object] | None = None,
    columns: Sequence[object] | None = None,
    *,
    numbers: bool | None = None,
    title: str = "",
    x_label: str = "",
    y_label: str = "",
) -> Picture:
    """A matrix in shades, blue above 0 and orange below. Up to 12 by 12, it shows its `numbers` too."""
    values = _numbers(matrix, "matrix", 2)
    rows = range(values.shape[0]) if rows is None else rows
    columns = range(values.shape[1]) if columns is None else columns
    _same_length(matrix=values, rows=rows)
    _same_length(**{"a row of the matrix": values[0], "columns": columns})
    frame = Frame(Axis.of(columns), Axis.of(rows, downwards=True), title, x_label, y_label, [])
    known = np.where(np.isfinite(values), values, 0)
    shades = np.round(32 * known / (np.abs(known).max() or 1)) / 32
    frame.boxes([(-0.5, -0.5, len(columns) - 0.5, len(rows) - 0.5)], "#f6f8fa")
    for shade in np.unique(shades[shades != 0]):
        cells = [(j - 0.5, i - 0.5, j + 0.5, i + 0.5) for i, j in np.argwhere(shades == shade)]
        frame.boxes(cells, colour(int(shade < 0)), abs(shade))
    frame.boxes([(j - 0.5, i - 0.5, j + 0.5, i + 0.5) for i, j in np.argwhere(~np.isfinite(values))], GRID)
    if max(values.shape) <= 12 if numbers is None else numbers:
        for (i, j), value in np.ndenumerate(values):
            text = f"{value:.0f}" if 100 <= abs(value) < 1e6 else f"{value:.3g}"
            frame.text(j, i, text, "white" if shades[i, j] > 0.75 else INK)
    return frame.picture()


def regions(
    predict: Callable[[np.ndarray], ArrayLike],
    X: ArrayLike,
    labels: ArrayLike,
    names: Sequence[str] | None = None,
    *,
    title: str = "",
    x_label: str = "",
    y_label: str = "",
) -> Picture:
    """The observations `X`, of shape (n, 2), on a map of the label that `predict` gives each point.

    `predict` takes a matrix with one point in each row, and returns their labels.
    """
    X, classes = _numbers(X, "X", 2), np.asarray(labels)
    if X.shape[1] != 2:
        raise ValueError(f"A map has two features, so X needs 2 columns, not {X.shape[1]}.")
    _same_length(X=X, labels=classes)
    x, y = Axis.around(X[:, 0]), Axis.around(X[:, 1])
    across, up = np.linspace(x.low, x.high, _GRID + 1), np.linspace(y.low, y.high, _GRID + 1)
    centres = np.meshgrid((across[1:] + across[:-1]) / 2, (up[1:] + up[:-1]) / 2)
    predicted = np.asarray(predict(np.column_stack([part.ravel() for part in centres])))
    if predicted.shape != (_GRID**2,):
        raise ValueError(f"predict must return one label for each row, and not shape {predicted.shape}.")
    kinds, legend = _classes(np.concatenate([classes, predicted]), names)
    frame = Frame(x, y, title, x_label, y_label, legend)
    for k, kind in enumerate(kinds):
        runs = []
        for i, row in enumerate(predicted.reshape(_GRID, _GRID) == kind):
            for inside, group in groupby(range(_GRID), row.__getitem__):
                run = [*group]
                runs += [(across[run[0]], up[i], across[run[-1] + 1], up[i + 1])] if inside else []
        frame.boxes(runs, colour(k), 0.2)
    for k, kind in enumerate(kinds):
        frame.points(k, *X[classes == kind].T)
    return frame.picture()


def _numbers(values: ArrayLike, name: str, axes: int) -> np.ndarray:
    array = np.asarray(values, dtype=float)
    if array.ndim != axes or not array.size:
        wanted = "a list of numbers" if axes == 1 else "a matrix"
        raise ValueError(f"{name} must be {wanted}, but it has shape {array.shape}.")
    if array.size > _MAX_MARKS:
        raise ValueError(
            f"{name} has {array.size:,} entries, and a picture takes {_MAX_MARKS:,}. Draw a sample."
        )
    return array


def _series(values: Series) -> tuple[list[str], list[np.ndarray]]:
    if isinstance(values, Mapping):
        if not values:
            raise ValueError("The dictionary is empty, so there is nothing to draw.")
        return [*map(str, values)], [_numbers(each, str(name), 1) for name, each in values.items()]
    return [], [_numbers(values, "The data", 1)]


def _classes(labels: np.ndarray, names: Sequence[str] | None) -> tuple[list[object], list[str]]:
    kinds = np.unique(labels).tolist()
    if names is not None and not set(kinds) <= set(range(len(names))):
        raise ValueError(f"With {len(names)} names, the labels must be 0 to {len(names) - 1}.")
    if len(kinds) > 16:
        raise ValueError(f"There are {len(kinds)} different labels, and a picture takes 16. Are they scores?")
    return (kinds, [*map(str, kinds)]) if names is None else ([*range(len(names))], [*map(str, names)])


def _same_length(**given: Sequence[object] | np.ndarray) -> None:
    if len({len(each) for each in given.values()}) > 1:
        raise ValueError(
            "The lengths differ: " + ", ".join(f"{k} has {len(v)}" for k, v in given.items()) + "."
        )
