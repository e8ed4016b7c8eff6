"""The result of a `find`: the value that a proof states last, or its last values in each case."""

from mclib.proofs.printing import text
from mclib.proofs.reading.build import grouped, times
from mclib.proofs.syntax import COLUMN, Node, Step, Symbol, free_indices, named, substituted


class Results:
    """`sought` is the expression to find, if the problem has one."""

    def __init__(self, sought: Node | None) -> None:
        self.sought = sought
        self.by_case: dict[str, tuple[Node | None, Node, int]] = {}
        self.is_unread = False  # the last one

    def add(self, value: Node, line: int, case: Node | None = None) -> None:
        key = text(case) if case else ""
        self.by_case.pop(key, None)
        self.by_case[key] = (case, value, line)
        self.is_unread = False

    def is_sought(self, node: Node) -> bool:
        """Whether a term is the expression to find, perhaps at other subscripts."""
        sought, node = self.sought, node.bare()
        if sought is None or sought.op != node.op:
            return False
        if node.op in ("grad", "hess"):
            return node.args[0].symbol is sought.args[0].symbol
        return node.symbol is sought.symbol if node.op == "name" else text(node) == text(sought)

    def last(self) -> Step | None:
        if self.sought is None or not self.by_case:
            return None
        case, value, line = [*self.by_case.values()][-1]
        terms = [times(each, grouped(node)) for each, node, _ in self.by_case.values() if each]
        if case and len(terms) == 1 and "" in self.by_case:  # a remark on one case of the result above
            return self.equated(*self.by_case[""][1:])
        return self.equated(Node("add", tuple(terms)) if case else value, line)

    def equated(self, value: Node, line: int) -> Step:
        """Equate the expression with a value, which may have other indices or be a vector."""
        assert self.sought is not None
        asked, written = free_indices(self.sought), free_indices(value)
        spare = sorted((i for i in written if i not in asked), key=lambda index: index.name == COLUMN)
        renamed: dict[Symbol, Node] = {}
        for index in (each for each in asked if each not in written):
            if other := next((each for each in spare if each.values == index.values), None):
                renamed[index] = named(other)
                spare.remove(other)
        return Step(substituted(self.sought, renamed) if renamed else self.sought, "=", value, line)
