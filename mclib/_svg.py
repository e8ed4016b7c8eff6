"""The frame of a picture: axes, ticks, a legend, and the SVG that holds them."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

# Okabe and Ito's colours, which survive colour blindness. Shapes and dashes tell the classes apart too.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#b3578d", "#e69f00", "#56b4e9", "#222832")
INK, GRID = "#222832", "#d9dee5"
_SHAPES = (
    "m-3,0a3,3 0 1,0 6,0a3,3 0 1,0 -6,0",
    "m0,-4l3.7,6.5h-7.4z",
    "m-2.7,-2.7h5.4v5.4h-5.4z",
    "m0,-4l4,4l-4,4l-4,-4z",
)
_TYPE = {"font-family": "sans-serif", "font-size": "12", "fill": INK}
_WIDTH, _HEIGHT, _TOP, _BOTTOM, _LETTER = 520, 340, 36, 48, 6.6

Ticks = Sequence[tuple[float, str]]


@dataclass(frozen=True, repr=False)
class Picture:
    """A notebook shows it when it ends a cell. Elsewhere in a cell, call `show`."""

    svg: str
    title: str

    def __repr__(self) -> str:
        return f"Picture: {self.title}"

    def _repr_svg_(self) -> str:
        return self.svg

    def show(self) -> None:
        if "IPython" in sys.modules:
            from IPython.display import display

            display(self)
        else:
            print(self)

    def save(self, path: str | Path) -> None:
        Path(path).write_text(self.svg, encoding="utf-8")


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: Ticks

    @classmethod
    def around(cls, values: np.ndarray, margin: float = 0.05) -> "Axis":
        """An axis that holds the finite values, with ticks at round numbers."""
        finite = values[np.isfinite(values)]
        low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
        if high - low <= 1e-9 * abs(high):
            low, high = low - (abs(low) / 10 or 1), high + (abs(high) / 10 or 1)
        low, high = low - margin * (high - low), high + margin * (high - low)
        power = 10.0 ** math.floor(math.log10((high - low) / 7))
        step = next(power * k for k in (1, 2, 5, 10) if (high - low) / (power * k) <= 7)
        places = range(math.ceil(low / step), math.floor(high / step) + 1)
        return cls(low, high, [(k * step, f"{k * step:.10g}") for k in places])

    @classmethod
    def of(cls, names: Sequence[object], *, downwards: bool = False) -> "Axis":
        """Places 0, 1, ... with these names; of many, only some are written."""
        ends = -0.5, len(names) - 0.5
        ticks = [(float(k), str(name)) for k, name in enumerate(names)][:: math.ceil(len(names) / 12)]
        return cls(ends[downwards], ends[not downwards], ticks)

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)


class Frame:
    """Its methods take the data's coordinates. It has a white ground, so it reads on a dark page too."""

    def __init__(
        self, x: Axis, y: Axis, title: str, x_label: str, y_label: str, legend: Sequence[str]
    ) -> None:
        self._x, self._y, self._title = x, y, title or f"{y_label or 'y'} against {x_label or 'x'}"
        self._left = 38 + _LETTER * max((len(text) for _, text in y.ticks), default=0)
        self._right = self._left + _WIDTH - 80
        width = round(self._right + 20 + (26 + _LETTER * max(map(len, legend)) if legend else 0))
        size = {"viewBox": f"0 0 {width} {_HEIGHT}", "width": str(width), "height": str(_HEIGHT)}
        self._root = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "role": "img"} | size | _TYPE)
        self._root.set("style", "max-width: 100%; height: auto")
        self._add("title", self._title)
        self._add("rect", width=width, height=_HEIGHT, fill="white")
        middle, foot = (self._left + self._right) / 2, _HEIGHT - _BOTTOM
        self._add("text", title, x=middle, y=22, text_anchor="middle", font_size=14, font_weight="bold")
        self._add("text", x_label, x=middle, y=_HEIGHT - 10, text_anchor="middle")
        self._add(
            "text", y_label, transform=f"translate(18 {(_TOP + foot) / 2}) rotate(-90)", text_anchor="middle"
        )
        for value, text in x.ticks:
            self._add("path", d=f"M{self._across(value)},{_TOP}V{foot + 4}", stroke=GRID)
            self._add("text", text, x=self._across(value), y=foot + 17, text_anchor="middle")
        for value, text in y.ticks:
            self._add("path", d=f"M{self._left - 4:.1f},{self._down(value)}H{self._right:.1f}", stroke=GRID)
            self._add("text", text, x=self._left - 8, y=self._down(value) + 4, text_anchor="end")
        for k, name in enumerate(legend):
            self._marks(k, [(round(self._right + 18), _TOP + 8 + 18 * k)])
            self._add("text", name, x=self._right + 28, y=_TOP + 12 + 18 * k)

    def points(self, k: int, x: np.ndarray, y: np.ndarray) -> None:
        shown = np.isfinite(x) & np.isfinite(y)
        self._marks(k, [(self._across(a), self._down(b)) for a, b in zip(x[shown], y[shown], strict=True)])

    def curve(self, k: int, x: np.ndarray, y: np.ndarray) -> None:
        """It has a gap where a value is not finite."""
        steps, pen = [], "M"
        for a, b in zip(x, y, strict=True):
            finite = math.isfinite(a) and math.isfinite(b)
            steps.append(f"{pen}{self._across(a)},{self._down(b)}" if finite else "")
            pen = "L" if finite else "M"
        self._add("path", d="".join(steps), stroke=colour(k), stroke_width=2, fill="none")
        every = math.ceil(len(x) / 20)
        self.points(k, x[::every], y[::every])

    def boxes(
        self, corners: Sequence[tuple[float, float, float, float]], fill: str, opacity: float = 1
    ) -> None:
        """Each box is (x0, y0, x1, y1)."""
        steps = (
            f"M{self._across(a)},{self._down(b)}H{self._across(c)}V{self._down(d)}H{self._across(a)}z"
            for a, b, c, d in corners
        )
        self._add("path", d="".join(steps), fill=fill, opacity=opacity, shape_rendering="crispEdges")

    def text(self, x: float, y: float, text: str, fill: str = INK) -> None:
        self._add("text", text, x=self._across(x), y=self._down(y) + 4, text_anchor="middle", fill=fill)

    def picture(self) -> Picture:
        return Picture(tostring(self._root, encoding="unicode"), self._title)

    def _marks(self, k: int, places: Sequence[tuple[float, float]]) -> None:
        steps = "".join(f"M{a},{b}{_SHAPES[k % len(_SHAPES)]}" for a, b in places)
        self._add("path", d=steps, fill=colour(k), stroke="white", stroke_width=0.5)

    def _across(self, x: float) -> float:
        return round(self._left + self._x.share(x) * (self._right - self._left), 1)

    def _down(self, y: float) -> float:
        return round(_HEIGHT - _BOTTOM - self._y.share(y) * (_HEIGHT - _BOTTOM - _TOP), 1)

    def _add(self, tag: str, text: str | None = None, **settings: object) -> None:
        written = {
            name.replace("_", "-"): f"{v:g}" if isinstance(v, float) else str(v)
            for name, v in settings.items()
        }
        SubElement(self._root, tag, written).text = text


def colour(k: int) -> str:
    return COLOURS[k % len(COLOURS)]
