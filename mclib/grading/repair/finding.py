"""Which of a student's files is which notebook of the sheet. Content decides; the name breaks ties."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from mclib.classroom.folder import SECRET, TIMESTAMP
from mclib.files.archives import Unreadable
from mclib.files.notebooks import Damaged, Document, NotebookCell, read_cells, read_documents
from mclib.files.trees import Files
from mclib.grading.repair.code import expected, statements
from mclib.grading.repair.plan import NO_COST
from mclib.grading.sheet import SheetNotebook

Lines = frozenset[str]

_MAX_FILES = 200  # how many are opened in search of a notebook
_RESEMBLES, _CLOSELY = 0.3, 0.7  # shares of a sheet's lines
_BOILERPLATE = {"#YOURCODEHERE", "raiseNotImplementedError()", "YOURANSWERHERE", "importnumpyasnp"}


@dataclass
class Identified:
    """`problems` says, for each notebook that was not found, why."""

    documents: dict[str, Document] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    damaged: set[str] = field(default_factory=set)  # files that began as notebooks
    foreign: bool = False  # there is a readable notebook that is not this sheet's


def lines_of(sources: Iterable[str]) -> Lines:
    squeezed = {"".join(line.split()) for source in sources for line in source.splitlines()}
    return frozenset(line for line in squeezed if len(line) > 3) - _BOILERPLATE


def _lines_in(cells: Iterable[NotebookCell]) -> Lines:
    return lines_of(cell.source for cell in cells)


class Finder:
    def __init__(self, notebooks: Sequence[SheetNotebook], others: Mapping[str, Sequence[Path]]) -> None:
        """`others` are the notebooks of the class's other sheets, by sheet."""
        self._notebooks = notebooks
        self._lines = {notebook: lines_of(notebook.texts) for notebook in notebooks}
        self._others = [(sheet, _lines_in(read_cells(path))) for sheet in others for path in others[sheet]]

    def find(self, files: Files) -> Identified:
        found = Identified()
        candidates: dict[SheetNotebook, list[Document]] = {notebook: [] for notebook in self._notebooks}
        rejected: dict[str, str] = {}
        names = sorted(files.keys() - {TIMESTAMP, SECRET}, key=lambda n: (".ipynb" not in n.lower(), n))
        for name in names[:_MAX_FILES]:
            try:
                for document in read_documents(name, files[name]):
                    match self._identify(document):
                        case str(reason):
                            rejected[document.name], found.foreign = reason, True
                        case notebook:
                            candidates[notebook].append(document)
            except Unreadable as error:
                rejected[name] = str(error)
                found.damaged |= {name} if isinstance(error, Damaged) else set()
        for notebook, documents in candidates.items():
            if documents:
                self._choose(notebook, documents, rejected, found)
        for notebook in self._notebooks:
            if notebook.name not in found.documents and not self._split_off(notebook, found):
                found.problems[notebook.name] = _why_not(notebook, rejected, alone=len(self._notebooks) == 1)
        return found

    def _split_off(self, notebook: SheetNotebook, found: Identified) -> bool:
        """Find a notebook that was pasted into another."""
        for host in self._notebooks:
            document = found.documents.get(host.name)
            distinct = self._lines[notebook] - self._lines[host]
            if document and _share(distinct, _lines_in(document.cells)) >= _CLOSELY:
                found.documents[host.name] = _without(document, notebook, host)
                found.documents[notebook.name] = _without(document, host, notebook)
                both = f"`{document.name}` holds {notebook.name}.ipynb too, and was graded as both."
                found.doubts.append(both)
                return True
        return False

    def _identify(self, document: Document) -> SheetNotebook | str:
        lines = _lines_in(document.cells)
        if not document.cells:
            return "is a notebook with no cells"

        def fit(notebook: SheetNotebook) -> float:
            by_name = 0.3 if document.name == f"{notebook.name}.ipynb" else 0.1 * _named(notebook, document)
            return _share(self._lines[notebook], lines) + _answered(notebook, document) / 2 + by_name

        notebook = max(self._notebooks, key=fit)
        ours = self._lines[notebook]
        for sheet, theirs in self._others:
            looks_ours = not ours - theirs or _share(ours - theirs, lines) >= 0.25
            if _share(theirs - ours, lines) >= 0.5 and not looks_ours:
                return f"is the notebook of another sheet, {sheet}"
        if _answered(notebook, document) >= (0.01 if _named(notebook, document) else 0.5):
            return notebook
        # Sheets share their instructions and imports, so with other ids it takes much more likeness.
        ids = frozenset(cell.grade_id for cell in document.cells if cell.grade_id)
        needed = _RESEMBLES if not ids else _RESEMBLES / 2 if _share(ids, notebook.by_id) > 0.6 else _CLOSELY
        if _share(ours, lines) >= needed or (len(ours) < 5 and _share(ids, notebook.by_id) > 0.6):
            return notebook
        return "does not belong to this sheet: it has neither its cells nor its answers"

    def _choose(
        self, notebook: SheetNotebook, documents: list[Document], rejected: dict[str, str], found: Identified
    ) -> None:
        proper = f"{notebook.name}.ipynb"
        work = {document: _work(document, notebook) for document in documents}
        progress = {each: (_answered(notebook, each), bool(work[each])) for each in documents}
        best = max(documents, key=lambda d: (progress[d], d.name == proper, len(work[d]), d.name))
        found.documents[notebook.name] = best
        if best.name != proper:
            found.notes.append(f"We recognised `{best.name}` as {proper} by its content. {NO_COST}")
        if best.mended:
            found.notes.append(f"`{best.name}` {best.mended}, but we could read it. {NO_COST}")
        for other in documents:
            if not work[other] <= work[best]:
                why = f"`{other.name}` is another version, with different work"
                found.doubts.append(f"`{best.name}` was graded, but {why}.")
            elif other is not best:
                found.notes.append(f"`{other.name}` was left aside: it adds nothing to `{best.name}`.")
        for name, reason in rejected.items():
            if ".ipynb" in name.lower() and notebook.name.lower() in name.lower() and name in found.damaged:
                found.doubts.append(f"`{best.name}` was graded, because `{name}` {reason}.")
        likeness = _share(self._lines[notebook], _lines_in(best.cells))
        if self._lines[notebook] and likeness < (_RESEMBLES / 2 if _answered(notebook, best) else _CLOSELY):
            found.doubts.append(f"`{best.name}` has little of the sheet in it, and may be another notebook.")


def _share(part: Lines, whole: Iterable[str]) -> float:
    return len(part.intersection(whole)) / len(part) if part else 0.0


def _named(notebook: SheetNotebook, document: Document) -> bool:
    return notebook.name.lower() in PurePosixPath(document.name).name.lower()


def _answered(notebook: SheetNotebook, document: Document) -> float:
    """The share of the names that the sheet asks for which the document defines."""
    wanted = expected(notebook)
    code = [cell.source for cell in document.cells if cell.type == "code"]
    names = frozenset().union(*wanted.names.values())
    return _share(names, {name for source in code for name in wanted.defined_by(source)})


def _work(document: Document, notebook: SheetNotebook) -> frozenset[str]:
    """Whatever is not the sheet's own text."""
    work = set[str]()
    for cell in document.cells:
        if not cell.intact and cell.source.strip() not in notebook.texts:
            parsed = statements(cell.source) if cell.type == "code" else ()
            work |= {statement.text for statement in parsed} or lines_of([cell.source])
    return frozenset(work)


def _without(document: Document, other: SheetNotebook, own: SheetNotebook) -> Document:
    ids = other.by_id.keys() - own.by_id.keys()
    texts = {cell.released for cell in other.cells} - {cell.released for cell in own.cells}
    cells = (cell for cell in document.cells if cell.grade_id not in ids and cell.source not in texts)
    return replace(document, cells=tuple(cells))


def _why_not(notebook: SheetNotebook, rejected: dict[str, str], *, alone: bool) -> str:
    """Blame the files that were most likely meant to be this notebook."""
    named = [name for name in rejected if notebook.name.lower() in name.lower()]
    notebooks = [name for name in rejected if name.lower().endswith((".ipynb", ".pdf", ".zip", ".html"))]
    reasons = [f"`{name}` {rejected[name]}" for name in (named or notebooks or [*rejected] * alone)[:3]]
    return f"There is no usable {notebook.name}.ipynb: {'; '.join(reasons) or 'no such file was handed in'}."
