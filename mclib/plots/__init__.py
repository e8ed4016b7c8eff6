"""The figures of the book: one module a chapter, one function a figure.

Each function returns a matplotlib figure, which a notebook shows as it is. The decorators `plot` and
`panels` of `style` make that figure, and supply the first argument.
"""

from mclib.plots import logistic, losses, one_hot, practice, risk, softmax, style

__all__ = ["logistic", "losses", "one_hot", "practice", "risk", "softmax", "style"]
