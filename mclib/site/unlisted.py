"""Pages that exist but are not in `_toc.yml`, such as those of a dropped chapter.

A reference to such a page, or to a label in it, becomes plain words, and its sheet is not published.
Sphinx never reads these pages, so their labels are found here. A reference to nothing still fails the build.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from docutils import nodes
from markdown_it.renderer import RendererHTML
from myst_parser.config.main import MdParserConfig
from myst_parser.parsers.mdit import create_md_parser
from sphinx.addnodes import pending_xref
from sphinx.util import docname_join
from sphinx.util.matching import patmatch
from sphinx_external_toc.parsing import MalformedError, parse_toc_yaml
from yaml import YAMLError

from mclib._errors import CourseError
from mclib.files.trees import list_files
from mclib.site.sheets import BOOK_LINK, PublishedSheet

_MYST = create_md_parser(MdParserConfig(enable_extensions={"colon_fence", "dollarmath"}), RendererHTML)
_DIRECTIVE = re.compile(r"\{(?P<name>[\w:-]+)\}\s*(?P<argument>\S*)")
_OPTIONS = re.compile(r"\A(?::[\w-]+:.*\n)+")
_LABEL_OPTION = re.compile(r"""^\s*:?(?:name|label):\s*["']?([^\s"']+)""", re.MULTILINE)


@dataclass(frozen=True)
class Unlisted:
    """The title of each such page, and the page of each label and sheet that only they hold."""

    titles: dict[str, str] = field(default_factory=dict)
    targets: dict[tuple[str, str], str] = field(default_factory=dict)  # by "label" or "sheet", and name

    def page_of(self, reference: pending_xref) -> str | None:
        """Return the unlisted page to which a reference leads, if it does."""
        target = reference["reftarget"]
        if reference.get("refdomain") == "doc":  # a Markdown link to a file
            return target if target in self.titles else None
        if reference["reftype"] == "doc":
            page = docname_join(reference["refdoc"], target)
            return page if page in self.titles else None
        of_sheet = self.targets.get(("sheet", reference.get("sheet")))
        return of_sheet or self.targets.get(("label", target.lower()))

    def in_words(self, reference: pending_xref, page: str) -> nodes.inline:
        """Return the reference's own text, or else the title of the page, and say that it is not there."""
        has_own_text = reference.get("refexplicit") and reference["reftype"] != "numref"  # that has a %s
        text = reference.astext() if has_own_text else f"“{self.titles[page]}”"
        return nodes.inline("", f"{text} (not part of this course)")

    def unlinked(self, sheet: PublishedSheet) -> PublishedSheet:
        """Return a sheet in which the links to unlisted pages are plain words."""

        def unlink(link: re.Match[str]) -> str:
            return f"“{link['text']}” (not part of this course)" if link["page"] in self.titles else link[0]

        return sheet.reworded(lambda cell: BOOK_LINK.sub(unlink, cell.source))


def find_unlisted(source: Path) -> Unlisted:
    """Return what `_toc.yml` leaves out of the book in the folder `source`."""
    try:
        toc = parse_toc_yaml(source / "_toc.yml")
    except (OSError, ValueError, YAMLError, MalformedError) as error:
        raise CourseError(f"{source / '_toc.yml'} cannot be read: {error}") from error
    titles: dict[str, str] = {}
    held: dict[tuple[str, str], str] = {}
    listed: set[tuple[str, str]] = set()
    for page, text in _pages(source):
        if page in toc or f"{page}.md" in toc or any(patmatch(page, pattern) for pattern in toc.globs()):
            listed.update(_targets(text))
        else:
            titles[page] = _title(text) or page
            held |= dict.fromkeys(_targets(text), page)
    return Unlisted(titles, {target: held[target] for target in held.keys() - listed})


def _pages(source: Path) -> Iterator[tuple[str, str]]:
    for folder in ("chapters", "docs"):
        for name, path in list_files(source / folder, follow_links=True).items():
            if name.endswith(".md"):
                yield f"{folder}/{name.removesuffix('.md')}", path.read_text("utf-8-sig", errors="replace")


def _title(text: str) -> str | None:
    tokens = _MYST.parse(text)
    return next((tokens[place + 1].content for place, token in enumerate(tokens) if token.tag == "h1"), None)


def _targets(text: str) -> Iterator[tuple[str, str]]:
    """Yield the kind and the name of each label and each sheet in some MyST, also inside its directives."""
    for token in _MYST.parse(text):
        if token.type == "myst_target":
            yield "label", token.content.lower()
        elif token.type == "math_block_label":
            yield "label", token.info.lower()
        elif directive := _DIRECTIVE.match(token.info.strip()):
            if directive["name"] == "sheet":
                yield "sheet", directive["argument"]
            elif directive["name"] == "practice":
                yield "label", f"practice-{directive['argument']}".lower()
            yield from (("label", name.lower()) for name in _LABEL_OPTION.findall(token.content))
            yield from _targets(_OPTIONS.sub("", token.content))
