"""`build`: the whole site, from the sources to the user's folder."""

import json
import os
import shutil
from collections.abc import Callable, Iterable
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from filelock import FileLock

from mclib import _sources
from mclib._errors import CourseError
from mclib.authoring.sheets import sheet_names, site_address
from mclib.files import cache
from mclib.files.tools import Unavailable
from mclib.files.trees import digest, digest_files, list_files
from mclib.site import chromium, pdf, publish, sheets
from mclib.site.book import build_book
from mclib.site.solutions import chosen, page_of
from mclib.site.unlisted import find_unlisted

_SETTINGS = ("_config.yml", "_toc.yml", "package-lock.json")
_FOLDERS = ("chapters", "docs", "solutions")


def build(
    out: str | os.PathLike[str],
    *,
    url: str | None = None,
    course: str | os.PathLike[str] | None = None,
    solutions: Iterable[str] = (),
    progress: Callable[[str], object] = lambda step: None,
) -> list[str]:
    """Build the site into the folder `out`, and return a sentence for each part that had to be left out.

    `url` is where the site will be served, for the links from downloaded sheets and the PDF back to it.
    `course` is a class folder, whose released sheets are published in place of the book's own.
    `solutions` names the sheets whose worked solutions are published too, or holds `"all"`.
    `progress` is told each step as it starts. Any warning raises `CourseError`, and leaves `out` as it was.
    """
    out = Path(out)
    if url is not None:
        url = site_address(url)
    publish.read_manifest(out)  # refuse a wrong folder before the work, not after
    settings: dict[str, Any] = {"html_baseurl": url} if url else {}
    released, unreleased = {}, []
    if course is not None:
        settings["mclib_course"] = str(Path(course).resolve())
        released, unreleased = sheets.class_sheets(Path(course)), sheets.unreleased_edits(Path(course))
    names = [solutions] if isinstance(solutions, str) else solutions
    source = _sources.root()
    unlisted = find_unlisted(source)
    in_the_book = [name for name in released or sheet_names() if ("sheet", name) not in unlisted.targets]
    settings["mclib_solutions"] = chosen(names, in_the_book)
    if course is not None:
        sheets.require_closed(Path(course), settings["mclib_solutions"])
    work = cache.entry("site", digest(source), lambda folder: None)
    with FileLock(work / "building.lock"):
        key, record = _inputs_key(source, settings, released), work / "complete"
        left_out = []
        if record.exists() and record.read_text(encoding="utf-8") == key:
            progress("Nothing has changed since the last build")
        else:
            record.unlink(missing_ok=True)
            left_out = _build_afresh(source, work, settings, progress)
            if not left_out:  # otherwise try again next time: the network may be back
                record.write_text(key, encoding="utf-8")
        publish.publish(work / "html", out)
    for page in sorted(unlisted.titles.keys() - map(page_of, sheet_names())):
        left_out.append(f"{page}.md: it is not in _toc.yml, so links to it are plain words")
    return left_out + [f"the edits to {path}: they have not been released" for path in unreleased]


def _inputs_key(source: Path, settings: dict[str, Any], released: dict[str, sheets.PublishedSheet]) -> str:
    folders = [cache.PACKAGE, *(source / name for name in _FOLDERS)]
    files = [{name: source / name for name in _SETTINGS}, *(sheet.files for sheet in released.values())]
    files += [list_files(folder, follow_links=True) for folder in folders]
    notebooks = json.dumps({name: sheet.notebooks for name, sheet in released.items()})
    packages = sorted(f"{package.name} {package.version}" for package in distributions())
    machine = [shutil.which("node"), chromium.find()]
    return digest(*map(digest_files, files), packages, machine, settings, notebooks)


def _build_afresh(
    source: Path, work: Path, settings: dict[str, Any], progress: Callable[[str], object]
) -> list[str]:
    # Pages link to the PDF, so whether there will be one must be known before they are written.
    try:
        with chromium.launch():
            no_pdf = []
    except Unavailable as reason:
        no_pdf = [f"the PDF: {reason}"]
    progress("Preparing the fonts, KaTeX and the lab")
    settings = settings | {"mclib_pdf": not no_pdf}
    book = build_book(source, work, settings, lambda app, page, text: progress(f"Building {page}"))
    if book.warnings:
        raise CourseError("The book has faults, so the site was not written:\n\n" + "\n".join(book.warnings))
    if not no_pdf:
        progress("Printing the PDF")
        pdf.print_book(book.html, f"{book.config.root_doc}.html", book.config.html_baseurl or None)
    return book.left_out + no_pdf
