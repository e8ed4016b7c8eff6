"""See that each test meets its answer.

Nothing moves unless a test, or the code that it relies on, would meet a stub or no definition at all.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from mclib.grading.repair.code import CodeStatement, bound_names, expected, statements
from mclib.grading.repair.placing import PlannedCell
from mclib.grading.sheet import SheetCell, SheetNotebook, SheetTask

_MAX_REPAIRS = 100
_MAX_NEEDS = 500  # names followed for one task


@dataclass(frozen=True)
class Spare:
    """Code that does not run unless it is needed. `origin` completes "`f` was taken from ..."."""

    source: str
    origin: str
    guess: bool = False


@dataclass(frozen=True)
class Move:
    text: str
    task: SheetTask
    guess: bool = False


def supply_definitions(
    notebook: SheetNotebook, items: list[PlannedCell], spares: Sequence[Spare]
) -> list[Move]:
    """Changes `items`, and tells each of the student's cells which tasks rely on it."""
    supplier = _Supplier(notebook, items, spares)
    for task in notebook.tasks:
        supplier.serve(task)
    return supplier.moves


class _Supplier:
    def __init__(self, notebook: SheetNotebook, items: list[PlannedCell], spares: Sequence[Spare]) -> None:
        self.notebook, self.items, self.spares = notebook, items, spares
        self.expected = expected(notebook)
        self.item_of = {item.cell: item for item in items if item.cell}
        self.moves: list[Move] = []

    def serve(self, task: SheetTask) -> None:
        self.task = task
        self.owners = {name: cell for cell in task.answers for name in self.expected.names.get(cell, ())}
        seen = set[tuple[str, PlannedCell, int]]()
        for test in task.tests:
            limit = self.item_of[test]
            self._raise_nameless_answers(limit)
            names = {name for statement in statements(test.source) for name in statement.uses}
            names -= bound_names(test.source) - self.owners.keys()
            pending = [(name, limit, 0) for name in sorted(self.owners if test.judged else names)]
            while pending and len(seen) < _MAX_NEEDS:
                need = pending.pop()
                if need not in seen:
                    seen.add(need)
                    pending += self._meet(*need)

    def _raise_nameless_answers(self, test: PlannedCell) -> None:
        """An answer such as `%%writefile` defines no name, so only its place can be checked."""
        for cell in self.task.answers:
            answer = self.item_of[cell]
            below = (
                self.items.index(answer) > self.items.index(test)
                and test.cell
                and cell.index < test.cell.index
            )
            if below and answer.answered and answer.is_code and not self.expected.names.get(cell):
                self._move(answer, test)
                self.moves.append(
                    Move(f"The answer `{cell.id}` stood below its test, so we moved it up.", self.task)
                )

    def _meet(self, name: str, limit: PlannedCell, before: int) -> list[tuple[str, PlannedCell, int]]:
        """Have `name` defined ahead of statement `before` of `limit`. Returns what that needs in turn."""
        above = self._definitions_above(name, limit, before)
        if not (above and self._is_real(*above[-1][:2])) and len(self.moves) < _MAX_REPAIRS:
            if not self._supply(name, limit, above):
                return []
            above = self._definitions_above(name, limit, before)
        if not above:
            return []
        item, statement, index = above[-1]
        if item.cell is None and not item.borrowed:
            item.answers.add(self.task.answers_and_tests[0])
        where = (limit, before) if statement.deferred else (item, index)
        return [(used, *where) for used in sorted(statement.uses)]

    def _definitions_above(
        self, name: str, limit: PlannedCell, before: int
    ) -> list[tuple[PlannedCell, CodeStatement, int]]:
        start, end = self._window(name)[0], self.items.index(limit)
        return [
            (item, statement, index)
            for item in self.items[start : end + 1]
            if item.is_code and name in bound_names(item.source)
            for index, statement in enumerate(statements(item.source))
            if name in statement.binds and (item is not limit or index < before)
        ]

    def _is_real(self, item: PlannedCell, statement: CodeStatement) -> bool:
        if item.cell and item.cell.role == "answer" and not item.answered:
            return not statement.binds & self.expected.names.get(item.cell, frozenset())
        return item.fixed or not self.expected.is_stub(statement)

    def _window(self, name: str) -> tuple[int, int]:
        """Where several tasks ask for the same name, one task's answer must not pass for another's."""
        start, end = 0, len(self.items)
        owner = self.owners.get(name)
        for other, names in self.expected.names.items() if owner else ():
            if owner and name in names and other not in self.task.answers:
                if other.index > owner.index:
                    later = self.items.index(self.item_of[other])
                    end = (
                        min(end, later) if later > self.items.index(self.item_of[self.task.tests[0]]) else end
                    )
                elif not self.item_of[owner].answered:
                    last = (self.notebook.task_of[other].tests or [other])[-1]
                    start = max(start, self.items.index(self.item_of[last]) + 1)
        return start, end

    def _supply(
        self, name: str, limit: PlannedCell, above: list[tuple[PlannedCell, CodeStatement, int]]
    ) -> bool:
        hidden = [item for item, statement, _ in above if self._is_real(item, statement) and not item.fixed]
        below = [
            item
            for item in self.items[self.items.index(limit) + 1 : self._window(name)[1]]
            if item.is_code and self._offers(item, name)
        ]
        guess = (
            name in self.owners
            and len({self._defining(item.source, name) for item in hidden[-1:] + below}) > 1
        )
        if hidden and not (below and guess):
            self._borrow(hidden[-1].source, name, limit)
            text = f"The sheet's empty `{name}` would have replaced the answer above it, so we kept that."
        elif below and name in self.owners:
            own_place = [item for item in below if item.cell is self.owners[name]]
            self._move((own_place or below)[-1], limit)
            text = f"The answer that defines `{name}` stood below its test, so we moved it up."
        elif below:
            self._borrow(below[0].source, name, limit)
            text = f"`{name}` was used above its definition, so we ran that earlier too."
        elif spare := next((s for s in self.spares if name in self.expected.defined_by(s.source)), None):
            self._borrow(spare.source, name, limit).borrowed = name not in self.owners
            text, guess = f"`{name}` was taken from {spare.origin}.", spare.guess
        else:
            return False
        if guess and (hidden or below):
            text += " It is defined in more than one way, and one was chosen."
        self.moves.append(Move(text, self.task, guess))
        return True

    def _offers(self, item: PlannedCell, name: str) -> bool:
        if name not in bound_names(item.source) or (item.cell and item.cell.role == "test"):
            return False
        if (
            name in self.owners
            and item.cell
            and item.cell is not self.owners[name]
            and self._has_own(item.cell, name)
        ):
            return False
        return any(name in s.binds and self._is_real(item, s) for s in statements(item.source))

    @staticmethod
    def _has_own(cell: SheetCell, name: str) -> bool:
        """The sheet itself uses the name there, for something else."""
        return name in bound_names(cell.solution or cell.source)

    def _defining(self, source: str, name: str) -> str:
        """The statements that give `name` its value: all that mention it, unless it is a plain definition."""
        real = [s for s in statements(source) if not self.expected.is_stub(s)]
        binding = [s for s in real if name in s.binds]
        if all(s.deferred or s.text.startswith(("import ", "from ")) for s in binding):
            return "\n".join(s.text for s in binding)
        return "\n".join(s.text for s in real if name in s.binds or (name in s.uses and not s.binds))

    def _borrow(self, source: str, name: str, limit: PlannedCell) -> PlannedCell:
        item = PlannedCell("code", self._defining(source, name), borrowed=True)
        self.items.insert(self.items.index(limit), item)
        return item

    def _move(self, item: PlannedCell, limit: PlannedCell) -> None:
        self.items.remove(item)
        self.items.insert(self.items.index(limit), item)
