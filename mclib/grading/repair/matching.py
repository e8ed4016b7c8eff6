"""Which of a student's cells is which cell of the sheet: by id, then by content, then by position."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count, takewhile

from rapidfuzz.fuzz import ratio

from mclib.files.notebooks import NotebookCell
from mclib.grading.repair.code import bound_names, expected, statements, unfenced
from mclib.grading.sheet import SheetCell, SheetNotebook

_SIMILAR = 75  # percent
_COMPARED = 5_000  # characters


def squeeze(text: str) -> str:
    return "".join(text.split())


def is_untouched(source: str, cell: SheetCell) -> bool:
    return squeeze(source) in map(squeeze, cell.versions)


def match_cells(notebook: SheetNotebook, cells: Sequence[NotebookCell]) -> dict[SheetCell, int]:
    """The position in `cells` of each sheet cell that is there. No position is given twice."""
    matcher = _Matcher(notebook, cells)
    for step in (matcher.by_id, matcher.by_text, matcher.by_definition, matcher.by_likeness, matcher.by_gap):
        step()
    return matcher.positions


class _Matcher:
    def __init__(self, notebook: SheetNotebook, cells: Sequence[NotebookCell]) -> None:
        self.notebook, self.cells = notebook, cells
        self.expected = expected(notebook)
        self.positions: dict[SheetCell, int] = {}
        self.free = dict.fromkeys(range(len(cells)))  # an ordered set
        self.texts = [squeeze(cell.source) for cell in cells]

    def by_id(self) -> None:
        """Of several copies, an answer is the first with work in it, and any other cell the least changed."""
        for wanted in self.notebook.by_id.values():
            copies = [position for position, cell in enumerate(self.cells) if cell.grade_id == wanted.id]
            merit = self._work if wanted.role == "answer" else self._likeness
            self._assign(wanted, [max(copies, key=partial(merit, wanted))] if copies[1:] else copies)

    def by_text(self) -> None:
        counts = Counter(squeeze(cell.released) for cell in self.notebook.cells)
        for wanted in self._missing():
            texts = {squeeze(text) for text in wanted.versions}
            same = [position for position in self.free if self.texts[position] in texts]
            if counts[squeeze(wanted.released)] > 1:  # every written answer starts as the same stub
                same = [] if wanted.role == "answer" else [p for p in same if p in self._gap(wanted)]
            self._assign(wanted, same)

    def by_definition(self) -> None:
        owners = Counter(name for names in self.expected.names.values() for name in names)
        for wanted in self._missing():
            names = {name for name in self.expected.names.get(wanted, ()) if owners[name] == 1}
            defining = [p for p in self.free if names & self._names_in(p)]
            if near := [position for position in defining if position in self._gap(wanted)] or defining:
                self._assign(wanted, [max(near, key=partial(self._work, wanted))])

    def by_likeness(self) -> None:
        """Edited or retyped cells of the sheet. A cell that defines an answer is the student's own."""
        answers = frozenset().union(*self.expected.names.values())
        scored = [
            (-likeness, wanted.index, position)
            for wanted in self._missing()
            for position in (self.free if wanted.role != "answer" else ())
            if self.cells[position].type == wanted.type
            and not (self._names_in(position) - bound_names(wanted.source)) & answers
            and (likeness := self._likeness(wanted, position)) >= _SIMILAR
        ]
        for _, index, position in sorted(scored):
            if position in self.free and self.notebook.cells[index] not in self.positions:
                self._assign(self.notebook.cells[index], [position])

    def by_gap(self) -> None:
        """An answer that defines nothing to know it by is what stands where it stood."""
        for wanted in (cell for cell in self._missing() if cell.role == "answer"):
            gap = [p for p in self._gap(wanted) if self.cells[p].type == wanted.type and self.texts[p]]
            same_uid = [p for p in self.free if wanted.uid and self.cells[p].uid == wanted.uid]
            # If the next cell is missing too, the gap may hold its answer, and order is the better guide.
            is_alone = all(cell in self.positions for cell in self.notebook.cells[wanted.index + 1 :][:1])
            defining = [p for p in gap if is_alone and self._work(wanted, p)[0]]
            self._assign(wanted, same_uid or defining or gap)

    def _missing(self) -> Iterator[SheetCell]:
        return (cell for cell in self.notebook.cells if cell not in self.positions)

    def _assign(self, wanted: SheetCell, candidates: list[int]) -> None:
        """Give a cell of the sheet the first of the `candidates`, if there are any."""
        if candidates:
            self.positions[wanted] = candidates[0]
            del self.free[candidates[0]]

    def _gap(self, wanted: SheetCell) -> list[int]:
        """The free positions that follow the nearest earlier cell of the sheet."""
        earlier = [self.positions[c] for c in self.notebook.cells[: wanted.index] if c in self.positions]
        start = earlier[-1] + 1 if earlier else 0
        return [*takewhile(lambda position: position in self.free, count(start))]

    def _names_in(self, position: int) -> frozenset[str]:
        cell = self.cells[position]
        return bound_names(cell.source if cell.type == "code" else "")

    def _work(self, wanted: SheetCell, position: int) -> tuple[bool, bool]:
        cell = self.cells[position]
        defined = self.expected.defined_by(cell.source if cell.type == "code" else unfenced(cell.source))
        defines = not defined.isdisjoint(self.expected.names.get(wanted, ()))
        return defines, bool(self.texts[position]) and not is_untouched(cell.source, wanted)

    def _likeness(self, wanted: SheetCell, position: int) -> float:
        text, cell = self.texts[position], self.cells[position]
        best = max(ratio(squeeze(version)[:_COMPARED], text[:_COMPARED]) for version in wanted.versions)
        is_a_question = wanted.type == "markdown" and len(wanted.released) > 20
        if is_a_question and text.startswith(squeeze(wanted.released)):
            return max(best, _SIMILAR)  # the answer was typed under it
        code = statements(cell.source) if cell.type == "code" else ()
        return max(best, 99) if code and code == statements(wanted.released) else best
