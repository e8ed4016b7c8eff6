"""Find the dead links of a built site, without a browser."""

import html
import re
from urllib.parse import unquote, urlsplit

_ADDRESS = re.compile(r'<\w+ [^>]*?\b(?:href|src|action)="([^"]*)"')
_ID = re.compile(r'\sid="([^"]*)"')


def book_pages(folder):
    return sorted(page for page in folder.rglob("*.html") if page.relative_to(folder).parts[0] != "lab")


def dead_links(folder):
    folder = folder.resolve()
    texts = {page: page.read_text(encoding="utf-8") for page in book_pages(folder)}
    ids = {page: set(_ID.findall(text)) for page, text in texts.items()}
    dead = []
    for page, text in texts.items():
        for address in set(_ADDRESS.findall(text)):
            parts = urlsplit(html.unescape(address))
            if parts.scheme:
                continue
            target = (page.parent / unquote(parts.path)).resolve() if parts.path else page
            exists = target.is_file() and target.is_relative_to(folder)
            if not exists or (parts.fragment and unquote(parts.fragment) not in ids.get(target, ())):
                dead.append(f"{page.relative_to(folder)}: {address}")
    return dead
