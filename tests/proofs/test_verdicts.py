import pytest

from mclib.proofs import check
from tests.proofs.corpus import ATTEMPTS


@pytest.mark.parametrize("attempt", ATTEMPTS, ids=lambda attempt: attempt.name)
def test_attempt_gets_the_verdict_and_the_credit_it_deserves(attempt):
    report = check(attempt.problem, attempt.proof)
    assert attempt.agrees_with(report), f"{report.summary} ({report.credit})"
