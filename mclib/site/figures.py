"""Give each computed figure a twin for dark mode, and a size, so that the page does not jump as it loads."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.transforms import SphinxTransform

from mclib.plots.style import DARK

_SIZE = re.compile(r'<svg[^>]*? width="([\d.]+)pt" height="([\d.]+)pt"')
_COLOUR = re.compile(r"#[0-9a-f]{6}\b")
# Larger than life (4/3), so that a figure's 11 pt labels come close to the size of the text.
_PIXELS_PER_POINT = 1.45


def dark_twin(svg: str) -> str:
    """Return the drawing with each of the book's colours replaced by its dark-mode counterpart."""
    return _COLOUR.sub(lambda colour: DARK.get(colour[0], colour[0]), svg)


class TwinFigures(SphinxTransform):
    default_priority = 800  # before Sphinx collects the images

    def apply(self, **kwargs: Any) -> None:
        for bundle in list(self.document.findall(_is_svg_output)):
            for image in list(bundle.findall(nodes.image)):
                self._twin(image)

    def _twin(self, image: nodes.image) -> None:
        path = Path(self.env.relfn2path(image["uri"])[1])
        svg = path.read_text(encoding="utf-8")
        if size := _SIZE.search(svg):
            image["width"], image["height"] = (f"{float(n) * _PIXELS_PER_POINT:.0f}" for n in size.groups())
        dark = dark_twin(svg)
        if dark == svg:
            image["classes"].append("on-white")  # not in the book's colours
            return
        path.with_suffix(".dark.svg").write_text(dark, encoding="utf-8")
        image["loading"] = "lazy"  # a browser then fetches only the twin that it shows
        twin = image.deepcopy()
        twin["uri"] = image["uri"].removesuffix(".svg") + ".dark.svg"
        image["classes"].append("only-light")
        twin["classes"].append("only-dark")
        image.parent.insert(image.parent.index(image) + 1, twin)


def _is_svg_output(node: nodes.Node) -> bool:
    return isinstance(node, nodes.container) and node.get("mime_type") == "image/svg+xml"
