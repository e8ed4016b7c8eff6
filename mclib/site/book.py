"""Run Sphinx with the configuration that `jupyter-book build` would give it."""

import io
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jupyter_book.config import get_final_config
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import SphinxError
from sphinx.util.console import strip_colors
from sphinx.util.docutils import docutils_namespace, patch_docutils

from mclib._errors import CourseError
from mclib.site.parts import cleanup, parts_of


@dataclass(frozen=True)
class Book:
    html: Path
    config: Config
    warnings: list[str]
    left_out: list[str]


def build_book(source: Path, work: Path, settings: dict[str, Any], on_read: Callable[..., object]) -> Book:
    """Build the book at `source` afresh in `work`. `on_read` handles Sphinx's event `source-read`."""
    for name in ("html", "doctrees", "jupyter_execute"):
        shutil.rmtree(work / name, ignore_errors=True)
    fixed = {"external_toc_path": (source / "_toc.yml").as_posix(), "latex_individualpages": False}
    config, _ = get_final_config(
        user_yaml=source / "_config.yml", cli_config=fixed | settings, sourcedir=source
    )
    log, html = io.StringIO(), work / "html"
    try:
        with patch_docutils(), docutils_namespace(), cleanup:
            app = Sphinx(source, None, html, work / "doctrees", "html", config, status=None, warning=log)
            app.connect("source-read", on_read)
            app.build()
    except SphinxError as error:
        cause = getattr(error, "orig_exc", None)
        if isinstance(cause, CourseError):
            raise cause from None
        raise CourseError(f"The book could not be built: {error}\n{strip_colors(log.getvalue())}") from error
    warnings = re.split(r"\n(?=.*\b(?:WARNING|ERROR|CRITICAL): )", strip_colors(log.getvalue()).strip())
    return Book(html, app.config, [warning for warning in warnings if warning], parts_of(app).left_out)
