"""What the directives share, and changes to Sphinx's HTML for phones, keyboards and screen readers."""

import re

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.locale import admonitionlabels
from sphinx.util.osutil import relative_uri

_REPAIRS = [
    # KaTeX repeats the TeX inside its MathML, where it adds weight and is copied with the text.
    (re.compile(r"<annotation .*?</annotation>", re.DOTALL), ""),
    # docutils gives list roles to the bibliography and to footnotes, but not to their items, or the reverse.
    (re.compile(r' role="(?:list|doc-biblioentry)"'), ""),
    # This label would hide the visible "Show the code" from a screen reader.
    (re.compile(r' aria-label="Toggle hidden content"'), ""),
    # As attributes, a size reserves the image's room and still lets it shrink with the page.
    (re.compile(r'(<img [^>]*)style="width: (\d+)px; height: (\d+)px;"'), r'\1width="\2" height="\3"'),
    # A list of pages sets their numbers apart. Its captions head no section of the page.
    (re.compile(r'(<li class="toctree-l[^>]*><a [^>]*>)(\d[\d.]*) '), r'\1<span class="number">\2 </span>'),
    (re.compile(r'(?<=<p class="caption") role="heading"'), ""),
    (re.compile(r"<table\b"), r'<div class="table-scroll"><table'),
    (re.compile(r"</table>"), r"</table></div>"),
]


def repair(body: str) -> str:
    """Return a part of a page with the repairs above."""
    for pattern, replacement in _REPAIRS:
        body = pattern.sub(replacement, body)
    return body


def raw(markup: str) -> nodes.raw:
    return nodes.raw("", str(markup), format="html")  # a template's Markup would escape what is added to it


def link_to(file: str, page: str, text: str, *classes: str) -> nodes.reference:
    """Return a link from a page to a file, whose address is given from the site's root."""
    return nodes.reference("", text, refuri=relative_uri(page, file), classes=list(classes))


def marked(doctree: nodes.document | None, attribute: str) -> list[nodes.Element]:
    """Return the elements of a page to which a directive has given this attribute."""
    return [node for node in doctree.findall(nodes.Element) if attribute in node] if doctree else []


def chapters(app: Sphinx) -> dict[str, list[str]]:
    """Return all pages in reading order, by the first page of their chapter."""
    found: dict[str, list[str]] = {}
    for page, (parent, _, _) in app.env.collect_relations().items():
        if parent in (None, app.config.root_doc):
            chapter = found[page] = []
        chapter.append(page)
    return found


def box_number(app: Sphinx, page: str, kind: str, label: str) -> str:
    """Return the number of a figure, a theorem or the like, or nothing if it has none."""
    return ".".join(map(str, app.env.toc_fignumbers.get(page, {}).get(kind, {}).get(label, ())))


def page_number(app: Sphinx, page: str) -> str:
    """Return a page's number, such as 3.2, or nothing if it has none."""
    return ".".join(map(str, app.env.toc_secnumbers.get(page, {}).get("", ())))


def page_title(app: Sphinx, page: str) -> str:
    """Return a page's title as plain text, with its number."""
    return f"{page_number(app, page)} {app.env.titles[page].astext()}".strip()


def fold_dropdowns(app: Sphinx, doctree: nodes.document) -> None:
    """Turn each admonition of class `dropdown` into a `<details>`, which folds with no script."""
    if app.builder.format != "html":
        return
    folded = [node for node in doctree.findall(nodes.Element) if "dropdown" in node["classes"]]
    for box in (node for node in folded if isinstance(node, nodes.Admonition)):
        if box.tagname in admonitionlabels:  # Sphinx would add this title later, outside the summary
            title = nodes.title("", str(admonitionlabels[box.tagname]))
            plain = nodes.admonition("", title, *box.children, classes=[box.tagname])
            box.replace_self(plain)
            box = plain
        if "solution" in box["classes"]:  # its long title is a link, which cannot also unfold it
            box[0] = nodes.title("", "Solution")
        if box.children and isinstance(box[0], nodes.title):
            box[:1] = [raw("<details><summary>"), box[0], raw("</summary>")]
        else:
            box.insert(0, raw('<details><summary><p class="admonition-title">Proof</p></summary>'))
        box.append(raw("</details>"))
