"""The verdicts that one version of the checks gave, kept together with the answers and the checks themselves.

After raising `CHECKS_VERSION`, run `python -m tests.verdicts.known` to record them, and delete the old file.
"""

import json
import lzma
from pathlib import Path

from mclib._checks_version import CHECKS_VERSION
from mclib._scoring import score_result
from mclib.authoring.notation import NOTES
from mclib.authoring.task import Kind
from tests.sheets import notebooks

PATH = Path(__file__).with_name(f"version-{CHECKS_VERSION}.json.xz")
_FORMULA = """from mclib.tasks import Case, CodeTask, check
check(CodeTask("f", [Case(expect=sp.sympify({!r}))]))"""
_FORMULAS = ["x", "Abs(x)", "sqrt(x**2)", "log(x*y)", "log(x) + log(y)", "x + 1e-4"]
_RESULTS = ["", "0", "1.5", "7", "-1", "True", "False", "np.False_", "np.float64(0.5)", "np.float64(7.0)"]


def verdict(setup, checks, answer):
    """All that decides an answer's points."""
    if checks is None:
        return vars(score_result(answer, 2)) | {"remark": None}
    found = notebooks.judged(setup, checks, answer)
    return [[each.passed, round(each.credit, 4), each.needs_review] for each in found]


def _inputs():
    yield "", None, _RESULTS
    for formula in _FORMULAS:
        yield "import sympy as sp", [_FORMULA.format(formula)], [f"f = sp.sympify({f!r})" for f in _FORMULAS]
    for sheet in (sheet for sheet in notebooks.SHEETS if sheet != notebooks.PROJECT):
        for number, (name, task) in enumerate(notebooks.tasks(sheet).items()):
            answers = [each["answer"] for each in notebooks.answers(sheet)[name]]
            checks = [NOTES.sub("", source) for source in notebooks.checks(sheet, name)]
            if task.kind is not Kind.CODE or number % 4 == 0:
                yield notebooks.setup(sheet), checks, answers if task.kind is Kind.PROOF else answers[::2]


if __name__ == "__main__":
    known = [
        {
            "setup": setup,
            "checks": checks,
            "verdicts": {each: verdict(setup, checks, each) for each in answers},
        }
        for setup, checks, answers in _inputs()
    ]
    with PATH.open("xb") as file:  # the verdicts of a version are never written again
        file.write(lzma.compress(json.dumps(known).encode()))
