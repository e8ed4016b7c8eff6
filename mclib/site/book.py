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
from sphinx.errors import SphinxError
from sphinx.util.console import strip_colors
from sphinx.util.docutils import docutils_namespace, patch_docutils

from mclib._errors import CourseError
from mclib.site.parts import parts_of
from mclib.site.running import stop_pages


@dataclass(frozen=True)
class Book:
    html: Path
    first_page: str
    url: str | None
    warnings: list[str]
    left_out: list[str]


def build_book(
    source: Path,
    work: Path,
    settings: dict[str, Any],
    on_read: Callable[[Sphinx, str, list[str]], object],
) -> Book:
    """Build the book at `source` afresh in `work`. `on_read` sees each page's text, and may replace it."""
    for name in ("html", "doctrees", "jupyter_execute"):
        shutil.rmtree(work / name, ignore_errors=True)
    fixed = {"external_toc_path": (source / "_toc.yml").as_posix(), "latex_individualpages": False}
    config, _ = get_final_config(
        user_yaml=source / "_config.yml", cli_config=fixed | settings, sourcedir=source
    )
    log = io.StringIO()
    try:
        with patch_docutils(), docutils_namespace():
            app = Sphinx(
                source, None, work / "html", work / "doctrees", "html", config, status=None, warning=log
            )
            app.connect("source-read", on_read)
            app.build()
    except SphinxError as error:
        cause = getattr(error, "orig_exc", None)
        if isinstance(cause, CourseError):
            raise cause from None
        raise CourseError(f"The book could not be built: {error}\n{strip_colors(log.getvalue())}") from error
    finally:
        stop_pages()
    warnings = re.split(r"\n(?=.*\b(?:WARNING|ERROR|CRITICAL): )", strip_colors(log.getvalue()).strip())
    return Book(
        html=work / "html",
        first_page=f"{app.config.root_doc}.html",
        url=app.config.html_baseurl.rstrip("/") + "/" if app.config.html_baseurl else None,
        warnings=[warning for warning in warnings if warning],
        left_out=parts_of(app).left_out,
    )
