"""What a strategy may ask of the prover that calls it."""

from typing import Protocol

from mclib.proofs.kernel.algebra import Algebra
from mclib.proofs.kernel.meaning import Meaning
from mclib.proofs.kernel.rules import Fact, Kernel
from mclib.proofs.kernel.terms import Poly
from mclib.proofs.kernel.unfolding import Term
from mclib.proofs.search.signs import Signs


class Searcher(Protocol):
    signs: Signs
    kernel: Kernel
    algebra: Algebra
    meaning: Meaning

    def side_condition(self, term: Term, relation: str) -> Fact | None: ...

    def direct(self, goal: Poly, relation: str, extra: list[Fact], rounds: int) -> Fact | None: ...

    def search(self, goal: Poly, relation: str, extra: list[Fact], effort: int) -> Fact | None: ...
