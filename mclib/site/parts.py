"""Which optional parts a build has. Pages ask before they link, so a part left out leaves no dead link."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from sphinx.application import Sphinx

from mclib.files.tools import Unavailable
from mclib.files.trees import Files
from mclib.site.sheets import PublishedSheet
from mclib.site.typeset import mathml
from mclib.site.unlisted import Unlisted

Problems = dict[str, dict[str, Any]]  # one problem of each family, by the family's name

#: What a build has to end or undo. Sphinx does not say when it is interrupted, so its caller closes this too.
cleanup = contextlib.ExitStack()


@dataclass
class Parts:
    """What one build holds, and what this machine could provide for it."""

    typeset: Callable[[str, bool], str] = mathml
    node_modules: Path | None = None
    lab: Files | None = None
    sheets: dict[str, PublishedSheet] = field(default_factory=dict)
    sections: list[PublishedSheet] = field(default_factory=list)  # the pages with code, as notebooks
    problems: dict[Path, Problems] = field(default_factory=dict)  # by script
    figures: dict[str, Path] = field(default_factory=dict)
    unlisted: Unlisted = field(default_factory=Unlisted)
    passages: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)

    @contextlib.contextmanager
    def optional(self, what: str) -> Iterator[None]:
        """Record `what` as left out if the block finds that it cannot be made."""
        try:
            yield
        except Unavailable as reason:
            self.left_out.append(f"{what}: {reason}")


_PARTS: WeakKeyDictionary[Sphinx, Parts] = WeakKeyDictionary()


def parts_of(app: Sphinx) -> Parts:
    return _PARTS.setdefault(app, Parts())
