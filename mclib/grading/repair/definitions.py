"""See that each test meets its answer.

Nothing moves unless a test, or the code that it relies on, would meet a stub or no definition at all.
"""

from collections.abc import Sequence
from typing import NamedTuple

from mclib.grading.repair.code import CodeStatement, bound_names, expected, statements
from mclib.grading.repair.placing import PlannedCell
from mclib.grading.sheet import SheetCell, SheetNotebook, SheetTask

_MAX_REPAIRS = 100
_MAX_NEEDS = 500  # names followed for one task

_Need = tuple[str, PlannedCell, int]  # a name, and the cell and the statement that it must precede
_Definition = tuple[PlannedCell, CodeStatement, int]  # with the statement's position in the cell


class Spare(NamedTuple):
    """Code that does not run unless it is needed. `origin` completes "`f` was taken from ..."."""

    source: str
    origin: str
    guess: bool = False


class Supplier:
    """Changes `items`, and tells each of the student's cells which tasks rely on it."""

    def __init__(self, notebook: SheetNotebook, items: list[PlannedCell], spares: Sequence[Spare]) -> None:
        self.notebook, self.items, self.spares = notebook, items, spares
        self.expected = expected(notebook)
        self.item_of = {item.cell: item for item in items if item.cell}
        self.moves: list[tuple[str, bool]] = []

    def serve(self, task: SheetTask) -> list[tuple[str, bool]]:
        """Supply what a task's tests need. Return each repair in words, and whether it is a guess."""
        self.task, earlier = task, len(self.moves)
        self.owners = {name: cell for cell in task.answers for name in self.expected.names.get(cell, ())}
        seen = set[_Need]()
        for test in task.tests:
            self._raise_nameless_answers(test)
            names = {name for statement in statements(test.source) for name in statement.uses}
            names -= bound_names(test.source) - self.owners.keys()
            pending = [(n, self.item_of[test], 0) for n in sorted(self.owners if test.judged else names)]
            while pending and len(seen) < _MAX_NEEDS:
                if (need := pending.pop()) not in seen:
                    seen.add(need)
                    pending += self._meet(*need)
        return self.moves[earlier:]

    def _raise_nameless_answers(self, test: SheetCell) -> None:
        """An answer such as `%%writefile` defines no name, so only its place can be checked."""
        for cell in self.task.answers:
            answer = self.item_of[cell]
            has_sunk = cell.index < test.index and self._place(cell) > self._place(test)
            if has_sunk and answer.answered and answer.is_code and not self.expected.names.get(cell):
                self._put_above(self.item_of[test], answer)
                self.moves.append((f"The answer `{cell.id}` stood below its test, so we moved it up.", False))

    def _meet(self, name: str, limit: PlannedCell, before: int) -> list[_Need]:
        """Have `name` defined ahead of statement `before` of `limit`. Returns what that needs in turn."""
        above = self._definitions_above(name, limit, before)
        if not (above and self._is_real(*above[-1][:2])) and len(self.moves) < _MAX_REPAIRS:
            hidden = [item for item, found, _ in above if self._is_real(item, found) and not item.fixed]
            above = self._definitions_above(name, limit, before) if self._supply(name, limit, hidden) else []
        if not above:
            return []
        item, statement, index = above[-1]
        if item.cell is None and not item.borrowed:
            item.answers.add(self.task.answers_and_tests[0])
        where = (limit, before) if statement.deferred else (item, index)
        return [(used, *where) for used in sorted(statement.uses)]

    def _definitions_above(self, name: str, limit: PlannedCell, before: int) -> list[_Definition]:
        return [
            (item, statement, index)
            for item in self.items[self._window(name).start : self.items.index(limit) + 1]
            if item.is_code and name in bound_names(item.source)
            for index, statement in enumerate(statements(item.source))
            if name in statement.binds and (item is not limit or index < before)
        ]

    def _is_real(self, item: PlannedCell, statement: CodeStatement) -> bool:
        if item.cell and item.cell.role == "answer" and not item.answered:
            return statement.binds.isdisjoint(self.expected.names.get(item.cell, ()))
        return item.fixed or not self.expected.is_stub(statement)

    def _window(self, name: str) -> range:
        """Where several tasks ask for the same name, one task's answer must not pass for another's."""
        start, end, owner = 0, len(self.items), self.owners.get(name)
        for other, names in self.expected.names.items():
            if not owner or name not in names or other in self.task.answers:
                continue
            if other.index > owner.index and self._place(other) > self._place(self.task.tests[0]):
                end = min(end, self._place(other))
            elif other.index < owner.index and not self.item_of[owner].answered:
                start = max(start, self._place([other, *self.notebook.task_of[other].tests][-1]) + 1)
        return range(start, end)

    def _supply(self, name: str, limit: PlannedCell, hidden: list[PlannedCell]) -> bool:
        """Put a definition above `limit`, if there is one. Those in `hidden` are there, but overwritten."""
        following = self.items[self.items.index(limit) + 1 : self._window(name).stop]
        below = [item for item in following if item.is_code and self._offers(item, name)]
        owner = self.owners.get(name)
        guess = bool(owner) and len({self._defining(item.source, name) for item in hidden[-1:] + below}) > 1
        if hidden and not (below and guess):
            self._borrow(hidden[-1].source, name, limit)
            text = f"The sheet's empty `{name}` would have replaced the answer above it, so we kept that."
        elif below and owner:
            self._put_above(limit, self.item_of[owner] if self.item_of[owner] in below else below[-1])
            text = f"The answer that defines `{name}` stood below its test, so we moved it up."
        elif below:
            self._borrow(below[0].source, name, limit)
            text = f"`{name}` was used above its definition, so we ran that earlier too."
        elif spare := next((s for s in self.spares if name in self.expected.defined_by(s.source)), None):
            self._borrow(spare.source, name, limit, is_copy=not owner)
            text, guess = f"`{name}` was taken from {spare.origin}.", spare.guess
        else:
            return False
        if guess and (hidden or below):
            text += " It is defined in more than one way, and one was chosen."
        self.moves.append((text, guess))
        return True

    def _offers(self, item: PlannedCell, name: str) -> bool:
        """Whether a cell defines `name`. No test counts, nor one where the sheet has its own use for it."""
        if cell := item.cell:
            is_elsewhere = self.owners.get(name, cell) is not cell
            if cell.role == "test" or (is_elsewhere and name in bound_names(cell.solution or cell.source)):
                return False
        return any(name in s.binds and self._is_real(item, s) for s in statements(item.source))

    def _defining(self, source: str, name: str) -> str:
        """The statements that give `name` its value: all that mention it, unless it is a plain definition."""
        real = [s for s in statements(source) if not self.expected.is_stub(s)]
        binding = [s for s in real if name in s.binds]
        if all(s.deferred or s.is_import for s in binding):
            return "\n".join(s.text for s in binding)
        return "\n".join(s.text for s in real if name in s.binds or (name in s.uses and not s.binds))

    def _borrow(self, source: str, name: str, limit: PlannedCell, is_copy: bool = True) -> None:
        self._put_above(limit, PlannedCell("code", self._defining(source, name), borrowed=is_copy))

    def _put_above(self, limit: PlannedCell, item: PlannedCell) -> None:
        self.items[:] = [other for other in self.items if other is not item]
        self.items.insert(self.items.index(limit), item)

    def _place(self, cell: SheetCell) -> int:
        return self.items.index(self.item_of[cell])
