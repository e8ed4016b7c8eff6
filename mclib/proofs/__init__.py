"""Check a proof step by step, for all sizes and values.

>>> check("var x\\ngoal: x^2 + 1 >= 2*x", "show: x^2 + 1 - 2*x = (x - 1)^2 >= 0").verdict
'proved'
"""

from mclib.proofs.checker import check, typeset_problem
from mclib.proofs.credit.marking import Scheme
from mclib.proofs.report import Report
from mclib.proofs.schemes import make_scheme, tested_scheme
from mclib.proofs.sympy_bridge import from_sympy, to_sympy

__all__ = [
    "Report",
    "Scheme",
    "check",
    "from_sympy",
    "make_scheme",
    "tested_scheme",
    "to_sympy",
    "typeset_problem",
]
