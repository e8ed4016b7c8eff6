"""Synthetic classes. No two submissions are alike, and about one answer in four is wrong."""

import random
import re
import subprocess
import sys
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

GENERAL = "general"
LIGHT = "light"  # about as many cells, but only of NumPy, so that thousands are soon graded

SETUP = """\
import matplotlib.pyplot as plt
import numpy as np
import sympy as sp

rng = np.random.default_rng(0)
X = rng.normal(size=(200, 3))
y = X @ [1.0, -2.0, 0.5] + 0.1 * rng.normal(size=200)
t = sp.Symbol("t", real=True)"""

# For each task: the function's head, its visible and hidden test, right answers, and a wrong one.
TASKS = [
    (
        "standardise(X)",
        "assert np.allclose(standardise(X).mean(axis=0), 0)",
        "assert np.allclose(standardise(3 * X).std(axis=0), 1)",
        ["(X - X.mean(axis=0)) / X.std(axis=0)", "np.array([(c - c.mean()) / c.std() for c in X.T]).T"],
        "X - X.mean(axis=0)",
    ),
    (
        "fit(X, y)",
        "assert fit(X, y).shape == (3,)",
        "np.testing.assert_allclose(fit(X, y), [1, -2, 0.5], atol=0.05)",
        [
            "np.linalg.solve(X.T @ X, X.T @ y)",
            "np.linalg.lstsq(X, y, rcond=None)[0]",
            "np.linalg.pinv(X) @ y",
        ],
        "X.T @ y",
    ),
    (
        "mse(y, guess)",
        "assert mse(y, y) == 0",
        "assert np.isclose(mse(y, y + 2), 4)",
        ["np.mean((y - guess) ** 2)", "sum((a - b) ** 2 for a, b in zip(y, guess)) / len(y)"],
        "np.sum((y - guess) ** 2)",
    ),
    (
        "softmax(S)",
        "assert np.allclose(softmax(X).sum(axis=1), 1)",
        "assert np.allclose(softmax(np.zeros((2, 4))), 0.25)",
        ["np.exp(S) / np.exp(S).sum(axis=1, keepdims=True)", "(np.exp(S).T / np.exp(S).sum(axis=1)).T"],
        "np.exp(S) / np.exp(S).sum(axis=0)",
    ),
    (
        "slope(f)",
        "assert slope(t**2) == 2 * t",
        "s = 1 / (1 + sp.exp(-t))\nassert sp.simplify(slope(s) - s * (1 - s)) == 0",
        ["sp.diff(f, t)", "f.diff(t)", "sp.Derivative(f, t).doit()"],
        "2 * f / t",
    ),
    (
        "minimiser(f)",
        "assert minimiser((t - 1) ** 2) == 1",
        "assert minimiser(3 * (t - 2) ** 2 + (t + 2) ** 2) == 1",
        ["sp.solve(sp.diff(f, t), t)[0]", "min(sp.solve(f.diff(t)))"],
        "sp.solve(f, t)[0]",
    ),
    (
        "area(f)",
        "assert area(t) == sp.Rational(1, 2)",
        "assert area(3 * t**2 + 1) == 2",
        ["sp.integrate(f, (t, 0, 1))", "f.integrate((t, 0, 1))"],
        "f.subs(t, sp.Rational(1, 2))",
    ),
]
PLOT = """\
plt.scatter(X @ [1, -2, 0.5], y, s={size})
plt.plot([-6, 6], [-6, 6], color="black")
plt.xlabel("fitted")
plt.ylabel("observed")
plt.show()"""


def make_class(folder: Path, sheet: str, students: int, own_proofs: bool = False) -> None:
    if sheet == GENERAL:
        answers = _own_course(folder, sheet, SETUP, TASKS, PLOT)
    elif sheet == LIGHT:
        setup = "\n".join(line for line in SETUP.splitlines() if not re.search(r"\b(plt|sp)\b", line))
        answers = _own_course(folder, sheet, setup, [*TASKS[:4], *map(_renamed, TASKS[:4])])
    else:
        from mclib.grading.new_class import init  # a child's peak memory starts at its parent's

        init(folder, sheets=[sheet])
        answers = _course_answers(sheet)
    for number in range(students):
        chance = random.Random(number)
        notebook = nbformat.read(folder / "release" / sheet / f"{sheet}.ipynb", 4)
        for cell in notebook.cells:
            if right_and_wrong := answers.get(cell.metadata.get("nbgrader", {}).get("grade_id")):
                right, wrong = right_and_wrong
                source = chance.choice(wrong if wrong and chance.random() < 0.25 else right)
                if own_proofs:
                    source = source.replace('\n"""', f'\n# as written by student {number}\n"""')
                cell.source = f"{source.rstrip()}\nattempt = {chance.randrange(10**6)}"
        target = folder / "submitted" / f"synthetic-{number:04}" / sheet
        target.mkdir(parents=True)
        nbformat.write(notebook, target / f"{sheet}.ipynb")


def _course_answers(sheet: str) -> dict[str, tuple[list[str], list[str]]]:
    from mclib._demo.answers import load_bank

    return {
        task: tuple(
            [a["answer"] for a in given if (a["verdict"] == "right") == kind] for kind in (True, False)
        )
        for task, given in load_bank(sheet).items()
    }


def _renamed(task: tuple) -> tuple:
    name = task[0].partition("(")[0]
    return *(text.replace(f"{name}(", f"{name}_again(") for text in task[:3]), *task[3:]


def _own_course(
    folder: Path, sheet: str, setup: str, tasks: list[tuple], plot: str | None = None
) -> dict[str, tuple[list[str], list[str]]]:
    """An assignment that uses nothing of mclib."""
    cells = [new_markdown_cell("# A general assignment"), _cell("setup", setup, locked=True)]
    answers = {}
    for head, visible, hidden, right, wrong in tasks:
        name = head.partition("(")[0]
        solution = f"def {head}:\n    ### BEGIN SOLUTION\n    return {right[0]}\n    ### END SOLUTION"
        secret = f"### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS"
        cells += [
            new_markdown_cell(
                f"## {name.capitalize()}\n\nWrite `{head}`, for $X \\in \\mathbb{{R}}^{{n \\times d}}$."
            ),
            _cell(name, solution, solution=True),
            _cell(f"{name}-visible", visible, grade=True, locked=True, points=1),
            _cell(f"{name}-hidden", secret, grade=True, locked=True, points=2),
        ]
        answers[name] = tuple(
            [f"def {head}:\n    return {body}" for body in some] for some in (right, [wrong])
        )
    if plot:
        answers["plot"] = [plot.format(size=size) for size in range(4, 40)], []
        cells.append(_cell("plot", plot.format(size=9), grade=True, solution=True, points=2))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    (folder / "source" / sheet).mkdir(parents=True)
    (folder / "nbgrader_config.py").write_text("c = get_config()\n", encoding="utf-8")
    nbformat.write(
        new_notebook(cells=cells, metadata={"kernelspec": kernel}),
        folder / "source" / sheet / f"{sheet}.ipynb",
    )
    subprocess.run(
        [sys.executable, "-m", "nbgrader", "generate_assignment", sheet],
        cwd=folder,
        check=True,
        capture_output=True,
    )
    return answers


def _cell(name: str, source: str, **settings: object) -> nbformat.NotebookNode:
    flags = {"grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3}
    return new_code_cell(source, metadata={"nbgrader": flags | settings | {"grade_id": name}})
