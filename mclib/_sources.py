"""Where the book, the sheets and the manual are."""

from pathlib import Path


def root() -> Path:
    """The folder with `_config.yml`: the read-only copy inside an installed wheel, else the checkout."""
    package = Path(__file__).resolve().parent
    installed = package / "_course"
    return installed if installed.is_dir() else package.parent
