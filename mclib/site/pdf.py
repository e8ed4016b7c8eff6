"""The PDF: the site's own pages, joined into one document and printed by Chromium.

Chromium cannot put page numbers into a table of contents. So the body is printed first, the pages of its
headings are read from the result, and the front matter is printed with them and put in front.
"""

from __future__ import annotations

import functools
import io
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from playwright.sync_api import Error, Page, Route
from pypdf import PdfReader, PdfWriter
from pypdf.constants import PageLabelStyle
from pypdf.generic import NameObject

from mclib._errors import CourseError
from mclib.site import chromium

FILE_NAME = "multiclass-classification.pdf"
_SCRIPTS = Path(__file__).parent / "scripts"
_ORIGIN = "https://book.invalid"  # never contacted: `_answer` serves every request from the folder
_TEXT_WIDTH = 605  # in pixels: A4 less the margins in print.css


def print_book(site: Path, first_page: str, url: str | None) -> None:
    """Print the book in the folder `site` into that folder. `url` is where links to the lab should lead."""
    try:
        with chromium.launch() as browser:
            page = browser.new_page(viewport={"width": _TEXT_WIDTH, "height": 900})
            page.set_default_timeout(0)
            page.emulate_media(media="print")
            page.route("**/*", functools.partial(_answer, site))
            page.goto(f"{_ORIGIN}/")
            page.add_script_tag(path=_SCRIPTS / "print.js")
            style = (_SCRIPTS / "print.css").read_text(encoding="utf-8")
            book = page.evaluate("job => joinPages(job)", {"first": first_page, "url": url, "style": style})
            body = _print(page)
            for entry in book["contents"]:
                entry["page"] = _page_number(body, entry["id"])
            page.evaluate("book => showFrontMatter(book)", book)
            front = _print(page)
    except Error as error:
        raise CourseError(f"Chromium could not print the book: {error.message}") from error
    _bind(front, body, book).write(site / FILE_NAME)


def _answer(site: Path, route: Route) -> None:
    address = urlsplit(route.request.url)
    file = site / unquote(address.path).lstrip("/")
    if route.request.url == f"{_ORIGIN}/":
        route.fulfill(content_type="text/html; charset=utf-8", body='<!DOCTYPE html><html lang="en">')
    elif route.request.url.startswith(f"{_ORIGIN}/") and file.is_file():
        route.fulfill(path=file)
    else:
        route.abort()


def _print(page: Page) -> PdfReader:
    return PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True, print_background=True)))


def _page_number(pdf: PdfReader, anchor: str) -> int:
    index = pdf.get_destination_page_number(pdf.named_destinations[f"/{anchor}"])
    assert index is not None
    return index + 1


def _bind(front: PdfReader, body: PdfReader, book: dict[str, Any]) -> PdfWriter:
    """Join the two, and add bookmarks, page labels, and the links of the contents."""
    pdf = PdfWriter(clone_from=body)
    offset = len(front.pages)
    for position, page in enumerate(front.pages):
        for annotation in pdf.insert_page(page, position).annotations or []:
            link = annotation.get_object()
            if link.get("/A", {}).get("/URI", "").startswith(_ORIGIN):
                link[NameObject("/Dest")] = NameObject(urlsplit(link.pop("/A")["/URI"]).path)
    chapter = None
    for entry in book["contents"]:
        title = f"{entry['number']} {entry['title']}".strip()
        parent = chapter if entry["inChapter"] else None
        bookmark = pdf.add_outline_item(title=title, page_number=offset + entry["page"] - 1, parent=parent)
        chapter = parent or bookmark
    pdf.set_page_label(0, offset - 1, PageLabelStyle.LOWERCASE_ROMAN)
    pdf.set_page_label(offset, len(pdf.pages) - 1, PageLabelStyle.DECIMAL, start=1)
    pdf.add_metadata({"/Title": book["title"], "/Author": book["author"]})
    return pdf
