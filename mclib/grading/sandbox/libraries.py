"""The libraries that the warm parent may load. Each is safe to fork once imported."""

from collections.abc import Iterable

# With the modules that a notebook which uses the library is likely to need.
LIBRARIES = {
    "numpy": ("numpy", "numpy.random", "numpy.linalg", "numpy.testing"),
    "matplotlib": ("matplotlib.pyplot",),
    "mclib": (
        *("mclib.models", "mclib.losses", "mclib.metrics", "mclib.risk", "mclib.splitting"),
        *("mclib.datasets", "mclib.draw", "mclib.tasks", "mclib.proofs"),
    ),
    **{name: (name,) for name in ("sympy", "scipy", "pandas", "sklearn", "statsmodels", "seaborn")},
    **{name: (name,) for name in ("networkx", "mpmath", "PIL", "pytest", "unittest")},
}


def worth_loading(imported: Iterable[str], *, forking: bool) -> list[str]:
    """A fresh process loads only matplotlib ahead, while it can still read its list of fonts."""
    known = sorted(module for module in imported if module.partition(".")[0] in LIBRARIES)
    modules = [usual for module in known for usual in LIBRARIES[module.partition(".")[0]]] + known
    return [module for module in dict.fromkeys(modules) if forking or module.startswith("matplotlib")]
