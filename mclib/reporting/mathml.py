"""TeX as MathML, which browsers typeset with no script: for feedback, and for the site without Node."""

import html
import re
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

# The converter knows these by other names, or not at all.
_REWRITES = {
    r"\\(begin|end)\{(aligned|align|split|eqnarray\*?)\}": r"\\\1{align*}",
    r"\\(begin|end)\{(gathered|gather\*?)\}": r"\\\1{matrix}",
    r"\\(begin|end)\{equation\*?\}": "",
    r"\\operatorname\*": r"\\operatorname",
    r"(\\operatorname\{\w*)\\[,;: ]": r"\1",
}


def convert(tex: str, display: bool) -> Element:
    """Raises whatever the converter does; its errors share no base class."""
    for pattern, replacement in _REWRITES.items():
        tex = re.sub(pattern, replacement, tex)
    root = convert_to_element(tex, display="block" if display else "inline")
    for element in root.iter():  # the converter leaves entities and TeX's escapes in the text
        element.text = re.sub(r"\\([_%&#${}])", r"\1", html.unescape(element.text or ""))
    return root


def to_html(root: Element) -> str:
    return tostring(root, encoding="unicode", short_empty_elements=False)
