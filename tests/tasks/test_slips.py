"""Diagnoses that need no author."""

import numpy as np
import pytest

from mclib.tasks import Case, CodeTask
from tests.tasks.judge import finding

A = np.array([[1.5, 2.25, 4.0], [0.5, 3.0, 7.75]])
TASK = CodeTask("f(A, c)", [Case(A, 3, expect=A * A + 3)], needed=["A", "c"])


@pytest.mark.parametrize(
    ("body", "mistake"),
    [
        ("return -(A * A + c)", "wrong sign"),
        ("return (A * A + c).T", "rows and columns swapped"),
        ("return (A * A + c) / 2", "halved"),
        ("return (A * A + c) * 1.7", "wrong factor"),
        ("return A * A + c + 1", "shifted"),
        ("return (A * A + c).sum(axis=0)", "reduced too far"),
        ("return (A * A + c).astype(int)", "integer output"),
        ("for row in A:\n        return [row + c]", "only the first pass of a loop"),
        ("return A * c - A.max(axis=1)", "lost keepdims"),
        ("return A * A * A", "argument ignored"),
        ("np.fill_diagonal(A.astype(int), np.inf)", "integer output"),
        ("return A * c", None),
        ("for row in A:\n        if row[0] > 1:\n            return A * c", None),
    ],
)
def test_a_slip_is_named_and_nothing_else_is(body, mistake):
    assert finding(TASK, f"def f(A, c):\n    {body}").mistake == mistake


def test_one_wrong_number_shows_no_factor_and_no_shift():
    assert finding(CodeTask("f(x)", [Case(2, expect=4.0)]), "def f(x):\n    return x + 9").mistake is None


def test_a_descent_that_blows_up_is_not_blamed_on_the_formula():
    fit = CodeTask("f(x)", [Case(2, expect=[1.0, 3.0])], tolerance=0.01)
    assert finding(fit, "def f(x):\n    return np.exp([900, 1])").mistake == "steps do not settle"
