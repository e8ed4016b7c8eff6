import pytest

from mclib.proofs import check
from mclib.proofs.refuter.counterexamples import Refuter
from tests.proofs.corpus import ATTEMPTS


@pytest.mark.parametrize("attempt", ATTEMPTS, ids=lambda attempt: attempt.name)
def test_attempt_gets_the_verdict_and_the_credit_it_deserves(attempt, monkeypatch):
    if attempt.verdict == "open":
        # The prover gets all its work. The refuter cannot turn this verdict into a pass.
        monkeypatch.setattr(Refuter, "counterexample", lambda *args, **kwargs: None)
    report = check(attempt.problem, attempt.proof)
    assert attempt.agrees_with(report), f"{report.summary} ({report.credit})"
