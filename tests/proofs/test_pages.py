"""The examples in the tutorial and the reference do what their pages say."""

import re
from pathlib import Path

import pytest

from mclib.proofs import check

ROOT = Path(__file__).parents[2]
TUTORIAL = (ROOT / "chapters/writing-proofs.md").read_text(encoding="utf-8")
REFERENCE = (ROOT / "docs/proof-language.md").read_text(encoding="utf-8")


def blocks(page, kind):
    return re.findall(rf"^```{re.escape(kind)}\n(.*?)^```", page, re.S | re.M)


@pytest.mark.parametrize("page", [TUTORIAL, REFERENCE], ids=["tutorial", "reference"])
def test_the_opening_example_is_proved(page):
    assert check(blocks(page, "text")[0]).verdict == "proved"


def test_each_exercise_starts_unfinished_and_its_answer_finishes_it():
    slip, *unfinished = blocks(TUTORIAL, "{try-proof}")
    assert check(slip).verdict == "refuted"
    mended = re.search(r"third line is\n`(.*?)`", TUTORIAL)[1]
    assert check(slip.replace(check(slip).line_text, mended)).verdict == "proved"
    for starter in unfinished:
        assert check(starter).verdict == "incomplete"
        answer = blocks(TUTORIAL.partition(starter)[2], "text")[0]
        assert check(starter).credit < check(starter + answer).credit == 1


def test_the_tutorial_s_own_proofs_have_full_credit():
    reports = [check(source) for source in blocks(TUTORIAL, "{checked-proof}")]
    assert [(report.verdict, report.credit) for report in reports] == [("proved", 1)] * 5


def test_the_python_example_runs():
    namespace = {}
    exec(blocks(REFERENCE, "python")[0], namespace)
    assert namespace["result"] == "(x + 1)*exp(x)"
