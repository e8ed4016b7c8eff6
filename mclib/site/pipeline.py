"""`build`: the whole site, from the sources to the user's folder."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable
from importlib.metadata import distributions
from pathlib import Path

from filelock import FileLock

from mclib import _sources
from mclib._errors import CourseError
from mclib.course.sheets import site_address
from mclib.site import cache, chromium, pdf, publish
from mclib.site.book import build_book
from mclib.site.tools import Unavailable

_SOURCES = ("_config.yml", "_toc.yml", "package-lock.json", "chapters", "docs", "solutions")


def build(
    out: str | os.PathLike[str],
    *,
    url: str | None = None,
    progress: Callable[[str], object] = lambda step: None,
) -> list[str]:
    """Build the site into the folder `out`, and return a sentence for each part that had to be left out.

    `url` is where the site will be served, for the links from downloaded sheets and the PDF back to it.
    `progress` is told each step as it starts. Any warning raises `CourseError`, and leaves `out` as it was.
    """
    out = Path(out)
    if url is not None:
        url = site_address(url)
    publish.read_manifest(out)  # refuse a wrong folder before the work, not after
    source = _sources.root()
    work = cache.entry("site", cache.digest([str(source)]), lambda folder: None)
    with FileLock(work / "building.lock"):
        key, record = _inputs_key(source, url), work / "complete"
        left_out = []
        if record.exists() and record.read_text(encoding="utf-8") == key:
            progress("Nothing has changed since the last build")
        else:
            record.unlink(missing_ok=True)
            left_out = _build_afresh(source, work, url, progress)
            if not left_out:  # otherwise try again next time: the network may be back
                record.write_text(key, encoding="utf-8")
        publish.publish(work / "html", out)
    return left_out


def _inputs_key(source: Path, url: str | None) -> str:
    files = list(cache.files_under(cache.PACKAGE, *(source / name for name in _SOURCES)))
    packages = sorted(f"{package.name} {package.version}" for package in distributions())
    machine = [shutil.which("node"), chromium.find()]
    return cache.digest([*files, *map(str, files), *packages, str(machine), str(url)])


def _build_afresh(source: Path, work: Path, url: str | None, progress: Callable[[str], object]) -> list[str]:
    # Pages link to the PDF, so whether there will be one must be known before they are written.
    no_pdf = []
    try:
        chromium.check()
    except Unavailable as reason:
        no_pdf = [f"the PDF: {reason}"]
    settings = {"mclib_pdf": not no_pdf} | ({"html_baseurl": url} if url else {})
    progress("Preparing the fonts, KaTeX and the lab")
    book = build_book(source, work, settings, lambda app, page, text: progress(f"Building {page}"))
    if book.warnings:
        raise CourseError("The book has faults, so the site was not written:\n\n" + "\n".join(book.warnings))
    if not no_pdf:
        progress("Printing the PDF")
        pdf.print_book(book.html, book.first_page, book.url)
    return book.left_out + no_pdf
