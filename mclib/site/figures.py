"""Give each computed figure a size, so that the page does not jump, and twins for dark mode and phones."""

import base64
import re
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.transforms import SphinxTransform
from sphinx.util.nodes import NodeMatcher

from mclib.plots.style import DARK
from mclib.site.narrow import MARK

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
        for bundle in list(NodeMatcher(nodes.container, mime_type="image/svg+xml").findall(self.document)):
            for image in list(bundle.findall(nodes.image)):
                self._twin(image)

    def _twin(self, image: nodes.image) -> None:
        path = Path(self.env.relfn2path(image["uri"])[1])
        wide, _, rest = path.read_text(encoding="utf-8").partition(f"<!--{MARK}")
        if dark_twin(wide) == wide:
            _measure(image, wide)
            image["classes"].append("on-white")  # not in the book's colours
            return
        drawings: dict[str, tuple[str, list[str]]] = {".wide": (wide, [])}
        if rest:
            layout, _, code = rest.removesuffix("-->").partition(":")
            narrow = base64.b64decode(code).decode()
            drawings = {".wide": (wide, ["only-wide"]), ".narrow": (narrow, ["only-narrow", layout])}
        twins = []
        for name, (svg, classes) in drawings.items():
            for ending, mode, text in ((name, "light", svg), (f"{name}.dark", "dark", dark_twin(svg))):
                path.with_suffix(f"{ending}.svg").write_text(text, encoding="utf-8")
                twin = image.deepcopy()
                twin["uri"] = f"{image['uri'].removesuffix('.svg')}{ending}.svg"
                twin["classes"] += [f"only-{mode}", *classes]
                twin["loading"] = "lazy"  # a browser then fetches only the twin that it shows
                twins.append(_measure(twin, text))
        image.parent.replace(image, twins)


def _measure(image: nodes.image, svg: str) -> nodes.image:
    if size := _SIZE.search(svg):
        image["width"], image["height"] = (f"{float(n) * _PIXELS_PER_POINT:.0f}" for n in size.groups())
    return image
