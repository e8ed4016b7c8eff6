"""The static site: the book, the sheets' downloads, the browser lab and the PDF.

This package is also the Sphinx extension that `_config.yml` loads.
"""

from mclib.site.extension import setup
from mclib.site.pipeline import build

__all__ = ["build", "setup"]
