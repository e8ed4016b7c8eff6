"""The PDF: the site's own pages, joined into one document and printed by Chromium.

Chromium cannot put page numbers into a table of contents. So the body is printed first, the pages of its
headings and terms are read from the result, and the contents and the index are printed with them.
"""

import functools
import io
import re
from pathlib import Path
from typing import Any, cast
from urllib.parse import unquote, urlsplit

from playwright.sync_api import Error, Page, Route
from pypdf import PdfReader, PdfWriter
from pypdf.constants import PageLabelStyle
from pypdf.generic import ArrayObject, DictionaryObject, NameObject

from mclib._errors import CourseError
from mclib.site import chromium

FILE_NAME = "multiclass-classification.pdf"
_SCRIPTS = Path(__file__).parent / "scripts"
_ORIGIN = "https://book.invalid"  # never contacted: `_answer` serves every request from the folder
_TEXT_WIDTH = 605  # in pixels: A4 less the margins in print.css


def print_book(site: Path, first_page: str, url: str | None) -> None:
    """Print the book in the folder `site` into that folder. `url` is where links to the lab should lead."""
    faults: list[Error] = []
    try:
        with chromium.launch() as browser:
            page = browser.new_page(viewport={"width": _TEXT_WIDTH, "height": 900})
            page.set_default_timeout(0)
            page.on("pageerror", lambda error: faults.append(error))
            page.emulate_media(media="print")
            page.route("**/*", functools.partial(_answer, site))
            page.goto(f"{_ORIGIN}/")
            page.add_script_tag(path=site / "_static" / "dom.js")
            for script in ("back-matter.js", "print.js"):
                page.add_script_tag(path=_SCRIPTS / script)
            style = (_SCRIPTS / "print.css").read_text(encoding="utf-8")
            book = page.evaluate("job => joinPages(job)", {"first": first_page, "url": url, "style": style})
            body = _print(page)
            _find_pages(
                body, [*book["contents"], *(place for term in book["index"] for place in term["places"])]
            )
            pdf = PdfWriter(clone_from=body)
            if book["index"]:
                entry = {"id": "index", "number": "", "title": "Index", "page": len(body.pages) + 1}
                book["contents"].append(entry)
                page.evaluate("book => showIndex(book)", book)
                _insert(pdf, _print(page), len(body.pages))
                top = ArrayObject([pdf.pages[len(body.pages)].indirect_reference, NameObject("/Fit")])
                cast(DictionaryObject, pdf.root_object["/Dests"])[NameObject("/index")] = top
            page.evaluate("book => showFrontMatter(book)", book)
            front = _print(page)
    except Error as error:
        faults.append(error)
    if faults:  # an interactive figure, say, whose script is named in the stack
        stack = re.sub(rf"{_ORIGIN}/_static/|\?v=\w+", "", faults[0].stack or faults[0].message)
        raise CourseError(f"Chromium could not print the book: {stack}")
    _insert(pdf, front, 0)
    _label(pdf, len(front.pages), book)
    pdf.write(site / FILE_NAME)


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


def _find_pages(pdf: PdfReader, places: list[dict[str, Any]]) -> None:
    """Give each place the number of the page on which its `id` was printed."""
    destinations = pdf.named_destinations
    for place in places:
        index = pdf.get_destination_page_number(destinations[f"/{place['id']}"])
        assert index is not None
        place["page"] = index + 1


def _insert(pdf: PdfWriter, part: PdfReader, start: int) -> None:
    """Bind in pages that were printed apart, and turn their links into links within the book."""
    for position, page in enumerate(part.pages, start):
        for annotation in pdf.insert_page(page, position).annotations or []:
            link = annotation.get_object()
            if link.get("/A", {}).get("/URI", "").startswith(_ORIGIN):
                link[NameObject("/Dest")] = NameObject(urlsplit(link.pop("/A")["/URI"]).path)


def _label(pdf: PdfWriter, offset: int, book: dict[str, Any]) -> None:
    """Add the bookmarks, the labels of the pages and the title. `offset` pages come before page 1."""
    chapter = None
    for entry in book["contents"]:
        title = f"{entry['number']} {entry['title']}".strip()
        parent = chapter if entry.get("inChapter") else None
        bookmark = pdf.add_outline_item(title=title, page_number=offset + entry["page"] - 1, parent=parent)
        chapter = parent or bookmark
    pdf.set_page_label(0, offset - 1, PageLabelStyle.LOWERCASE_ROMAN)
    pdf.set_page_label(offset, len(pdf.pages) - 1, PageLabelStyle.DECIMAL, start=1)
    pdf.add_metadata({"/Title": book["title"], "/Author": book["author"]})
