"""Which of a student's cells is which cell of the sheet: by id, then by content, then by position."""

from collections import Counter
from collections.abc import Iterator, Sequence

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
        copies: dict[str | None, list[int]] = {}
        for position, cell in enumerate(self.cells):
            copies.setdefault(cell.grade_id, []).append(position)
        for wanted in self.notebook.by_id.values():
            positions = copies.get(wanted.id, [])
            if len(positions) > 1:
                merit = self._work if wanted.role == "answer" else self._likeness
                positions = [max(positions, key=lambda position: merit(wanted, position))]
            if positions:
                self._assign(wanted, positions[0])

    def by_text(self) -> None:
        counts = Counter(squeeze(cell.released) for cell in self.notebook.cells)
        for wanted in self._missing():
            texts = {squeeze(text) for text in wanted.versions}
            same = [position for position in self.free if self.texts[position] in texts]
            if counts[squeeze(wanted.released)] > 1:  # every written answer starts as the same stub
                same = [] if wanted.role == "answer" else [p for p in same if p in self._gap(wanted)]
            if same:
                self._assign(wanted, same[0])

    def by_definition(self) -> None:
        owners = Counter(name for names in self.expected.names.values() for name in names)
        for wanted in self._missing():
            names = {name for name in self.expected.names.get(wanted, ()) if owners[name] == 1}
            defining = [
                p for p in self.free if self._is_code(p) and names & bound_names(self.cells[p].source)
            ]
            if near := [position for position in defining if position in self._gap(wanted)] or defining:
                self._assign(wanted, max(near, key=lambda position: self._work(wanted, position)))

    def by_likeness(self) -> None:
        """Edited or retyped cells of the sheet. A cell that defines an answer is the student's own."""
        answers = frozenset().union(*self.expected.names.values())
        scored = []
        for wanted in self._missing():
            for position in self.free if wanted.role != "answer" else ():
                cell = self.cells[position]
                if cell.type == "code" and (bound_names(cell.source) - bound_names(wanted.source)) & answers:
                    continue
                if cell.type == wanted.type and (likeness := self._likeness(wanted, position)) >= _SIMILAR:
                    scored.append((-likeness, wanted.index, position))
        for _, index, position in sorted(scored):
            if position in self.free and self.notebook.cells[index] not in self.positions:
                self._assign(self.notebook.cells[index], position)

    def by_gap(self) -> None:
        """An answer that defines nothing to know it by is what stands where it stood."""
        for wanted in self._missing():
            if wanted.role != "answer":
                continue
            gap = [p for p in self._gap(wanted) if self.cells[p].type == wanted.type and self.texts[p]]
            same_uid = [p for p in self.free if wanted.uid and self.cells[p].uid == wanted.uid]
            defining = [p for p in gap if self._work(wanted, p)[0]]
            alone = self._next_is_found(wanted)
            if found := same_uid or (defining if alone else []) or gap:
                self._assign(wanted, found[0])

    def _missing(self) -> Iterator[SheetCell]:
        return (cell for cell in self.notebook.cells if cell not in self.positions)

    def _assign(self, wanted: SheetCell, position: int) -> None:
        self.positions[wanted] = position
        del self.free[position]

    def _gap(self, wanted: SheetCell) -> list[int]:
        """The free positions that follow the nearest earlier cell of the sheet."""
        earlier = (
            self.positions[c] for c in reversed(self.notebook.cells[: wanted.index]) if c in self.positions
        )
        position = next(earlier, -1) + 1
        gap = []
        while position in self.free:
            gap.append(position)
            position += 1
        return gap

    def _next_is_found(self, wanted: SheetCell) -> bool:
        """Otherwise the gap holds the next answer too, and order is the better guide."""
        following = self.notebook.cells[wanted.index + 1 : wanted.index + 2]
        return all(cell in self.positions for cell in following)

    def _is_code(self, position: int) -> bool:
        return self.cells[position].type == "code"

    def _work(self, wanted: SheetCell, position: int) -> tuple[bool, bool]:
        source = self.cells[position].source
        defined = self.expected.defined_by(source if self._is_code(position) else unfenced(source))
        defines = bool(defined & self.expected.names.get(wanted, frozenset()))
        return defines, bool(self.texts[position]) and not is_untouched(source, wanted)

    def _likeness(self, wanted: SheetCell, position: int) -> float:
        text, cell = self.texts[position], self.cells[position]
        best = max(ratio(squeeze(version)[:_COMPARED], text[:_COMPARED]) for version in wanted.versions)
        if (
            wanted.type == "markdown"
            and len(wanted.released) > 20
            and text.startswith(squeeze(wanted.released))
        ):
            return max(best, _SIMILAR)  # the answer was typed under the question
        if (
            cell.type == "code"
            and statements(cell.source)
            and statements(cell.source) == statements(wanted.released)
        ):
            return max(best, 99)
        return best
