"""Work that every submission would repeat, done once before they are forked.

Only well-known libraries are loaded, and the exercises are made up here: nothing comes from a course.
"""

import contextlib
import importlib
import sys

from mclib.grading.sandbox.child.shell import Shell
from mclib.grading.sandbox.libraries import LIBRARIES

# These libraries import much of themselves, and fill their caches, only when first used.
# None may load SciPy: where it is forbidden and loaded, every answer is watched, and so is slow.
_EXERCISES = {
    "matplotlib.pyplot": """
import matplotlib.pyplot as plt
plt.plot([0, 1], [0, 1], label="a")
plt.scatter([0], [1])
plt.xlabel("x")
plt.legend()
plt.show()
""",
    "sympy": """
import sympy as sp
x = sp.Symbol("x")
sp.simplify(sp.diff(sp.log(1 + sp.exp(x)), x) - sp.sin(x) ** 2 / (x + 1))
sp.solve(x**2 - 2 * x, x), sp.integrate(x**2, x), sp.lambdify(x, x, "numpy")(1)
sp.Matrix([[x, 1], [0, 2]]).inv()
""",
    "mclib.proofs": r"""
import mclib.proofs
for proof in ("show: x^2 + 1 - 2*x = (x - 1)^2 >= 0", "show: x^2 + 1 >= 2*x", "show: log(x^2 + 1) >= x"):
    display(mclib.proofs.check("var x\ngoal: x^2 + 1 >= 2*x", proof))
""",
}


def load(modules: list[str]) -> None:
    for name in modules:
        if name.partition(".")[0] in LIBRARIES:
            with contextlib.suppress(Exception):  # then the notebook's own import will say why
                importlib.import_module(name)


def exercise(shell: Shell) -> None:
    for module, source in _EXERCISES.items():
        if module in sys.modules:
            shell.execute(source)
    shell.reset()


def reseed() -> None:
    """Forked processes would all draw the same numbers. The `random` module reseeds itself."""
    for name in ("numpy.random", "sympy.core.random"):
        if name in sys.modules:
            sys.modules[name].seed()
