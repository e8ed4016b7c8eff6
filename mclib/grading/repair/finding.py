"""Which of a student's files is which notebook of the sheet. Content decides; the name breaks ties."""

import contextlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from mclib.grading.files import Files
from mclib.grading.template import Template

from .code import expected, statements
from .reading import Document, Unreadable, read_documents

Lines = frozenset[str]

_BOOKKEEPING = ("timestamp.txt", "submission_secret.txt")
_MAX_FILES = 200  # how many are opened in search of a notebook
_RESEMBLES, _CLOSELY = 0.3, 0.7  # shares of a sheet's lines
_BOILERPLATE = {"#YOURCODEHERE", "raiseNotImplementedError()", "YOURANSWERHERE", "importnumpyasnp"}


@dataclass
class Found:
    """`problems` says, for each notebook that was not found, why."""

    documents: dict[str, Document] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


def lines_of(sources: Iterable[str]) -> Lines:
    squeezed = {"".join(line.split()) for source in sources for line in source.splitlines()}
    return frozenset(line for line in squeezed if len(line) > 3) - _BOILERPLATE


class Finder:
    def __init__(self, templates: Sequence[Template], other_sheets: Mapping[str, Sequence[Path]]) -> None:
        self._templates = templates
        self._lines = {t: lines_of(text for cell in t.cells for text in cell.versions) for t in templates}
        self._others: list[tuple[str, Lines]] = []
        for sheet, paths in other_sheets.items():
            for path in paths:
                with contextlib.suppress(Unreadable):
                    cells = read_documents(path.name, path)[0].cells
                    self._others.append((sheet, lines_of(cell.source for cell in cells)))

    def find(self, files: Files) -> Found:
        found = Found()
        candidates: dict[Template, list[Document]] = {template: [] for template in self._templates}
        rejected: dict[str, str] = {}
        names = sorted(set(files) - {*_BOOKKEEPING}, key=lambda name: (".ipynb" not in name.lower(), name))
        for name in names[:_MAX_FILES]:
            try:
                for document in read_documents(name, files[name]):
                    match self._identify(document):
                        case str(reason):
                            rejected[document.name] = reason
                        case template:
                            candidates[template].append(document)
            except Unreadable as error:
                rejected[name] = str(error)
        for template, documents in candidates.items():
            if documents:
                self._choose(template, documents, rejected, found)
        for template in self._templates:
            if template.name not in found.documents and not self._split_off(template, found):
                found.problems[template.name] = _why_not(template, rejected, alone=len(self._templates) == 1)
        return found

    def _split_off(self, template: Template, found: Found) -> bool:
        """Find a notebook that was pasted into another."""
        for host in self._templates:
            document = found.documents.get(host.name)
            distinct = self._lines[template] - self._lines[host]
            if document and _share(distinct, lines_of(cell.source for cell in document.cells)) >= _CLOSELY:
                found.documents[host.name] = _without(document, template, host)
                found.documents[template.name] = _without(document, host, template)
                found.doubts.append(
                    f"`{document.name}` holds {template.name}.ipynb too, and was graded as both."
                )
                return True
        return False

    def _identify(self, document: Document) -> Template | str:
        lines = lines_of(cell.source for cell in document.cells)
        if not document.cells:
            return "is a notebook with no cells"

        def fit(template: Template) -> float:
            by_name = 0.3 if document.name == f"{template.name}.ipynb" else 0.1 * _named(template, document)
            return _share(self._lines[template], lines) + _answered(template, document) / 2 + by_name

        template = max(self._templates, key=fit)
        ours = self._lines[template]
        for sheet, theirs in self._others:
            if _share(theirs - ours, lines) >= 0.5 > 2 * _share(ours - theirs, lines) and ours - theirs:
                return f"is the notebook of another sheet, {sheet}"
        if _answered(template, document) >= (0.01 if _named(template, document) else 0.5):
            return template
        # Sheets share their instructions and imports, so with other ids it takes much more likeness.
        ids = frozenset(cell.grade_id for cell in document.cells if cell.grade_id)
        needed = _RESEMBLES if not ids else _RESEMBLES / 2 if _share(ids, template.by_id) > 0.6 else _CLOSELY
        if _share(ours, lines) >= needed or (len(ours) < 5 and _share(ids, template.by_id) > 0.6):
            return template
        return "does not belong to this sheet: it has neither its cells nor its answers"

    def _choose(
        self, template: Template, documents: list[Document], rejected: dict[str, str], found: Found
    ) -> None:
        proper = f"{template.name}.ipynb"
        work = {document: _work(document, template) for document in documents}
        best = max(documents, key=lambda d: (_progress(template, d), d.name == proper, len(work[d]), d.name))
        found.documents[template.name] = best
        if best.name != proper:
            found.notes.append(f"`{best.name}` was recognised as {proper} by its content.")
        if best.mended:
            found.notes.append(f"`{best.name}` {best.mended}.")
        for other in documents:
            if not work[other] <= work[best]:
                found.doubts.append(
                    f"`{best.name}` was graded, but `{other.name}` is another version, with different work."
                )
            elif other is not best:
                found.notes.append(f"`{other.name}` was left aside: it adds nothing to `{best.name}`.")
        for name, reason in rejected.items():
            if ".ipynb" in name.lower() and template.name.lower() in name.lower() and "JSON" in reason:
                found.doubts.append(f"`{best.name}` was graded, because `{name}` {reason}.")
        likeness = _share(self._lines[template], lines_of(cell.source for cell in best.cells))
        if self._lines[template] and likeness < (_RESEMBLES / 2 if _answered(template, best) else _CLOSELY):
            found.doubts.append(f"`{best.name}` has little of the sheet in it, and may be another notebook.")


def _share(part: Lines, whole: Iterable[str]) -> float:
    return len(part.intersection(whole)) / len(part) if part else 0.0


def _named(template: Template, document: Document) -> bool:
    return template.name.lower() in PurePosixPath(document.name).name.lower()


def _answered(template: Template, document: Document) -> float:
    """The share of the names that the sheet asks for which the document defines."""
    wanted = expected(template)
    code = [cell.source for cell in document.cells if cell.type == "code"]
    names = frozenset().union(*wanted.names.values())
    return _share(names, {name for source in code for name in wanted.defined_by(source)})


def _progress(template: Template, document: Document) -> tuple[float, bool]:
    return _answered(template, document), bool(_work(document, template))


def _work(document: Document, template: Template) -> frozenset[str]:
    """Whatever is not the sheet's own text."""
    given = {text.strip() for cell in template.cells for text in cell.versions}
    work = set[str]()
    for cell in document.cells:
        if not cell.intact and cell.source.strip() not in given:
            parsed = statements(cell.source) if cell.type == "code" else ()
            work |= {statement.text for statement in parsed} or lines_of([cell.source])
    return frozenset(work)


def _without(document: Document, other: Template, own: Template) -> Document:
    ids = other.by_id.keys() - own.by_id.keys()
    texts = {cell.released for cell in other.cells} - {cell.released for cell in own.cells}
    cells = (cell for cell in document.cells if cell.grade_id not in ids and cell.source not in texts)
    return replace(document, cells=tuple(cells))


def _why_not(template: Template, rejected: dict[str, str], *, alone: bool) -> str:
    """Blame the files that were most likely meant to be this notebook."""
    named = [name for name in rejected if template.name.lower() in name.lower()]
    notebooks = [name for name in rejected if name.lower().endswith((".ipynb", ".pdf", ".zip", ".html"))]
    reasons = [f"`{name}` {rejected[name]}" for name in (named or notebooks or [*rejected] * alone)[:3]]
    return f"There is no usable {template.name}.ipynb: {'; '.join(reasons) or 'no such file was handed in'}."
