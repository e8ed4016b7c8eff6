"""Tasks that grade themselves and name the mistake.

A task is a value, and a test cell is one call of `check`:

    double = CodeTask("double(x)", [Case(2, expect=4)])
    check(double, Case(-7, expect=-14))  # further cases are hidden ones

`mclib release` writes such cells from a task's one source, as `mark(id, unpack(...))`.
A grader connects through `mclib.tasks.seam`.
"""

from ._case import Attempt, Case, Mistake
from ._check import check, mark, standing, trying
from ._proof import ProofTask
from .code import CodeTask
from .packing import unpack

__all__ = [
    "Attempt",
    "Case",
    "CodeTask",
    "Mistake",
    "ProofTask",
    "check",
    "mark",
    "standing",
    "trying",
    "unpack",
]
