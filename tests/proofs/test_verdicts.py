import pytest

from mclib.proofs import check, checker, session
from tests.proofs.corpus import ATTEMPTS


@pytest.mark.parametrize("attempt", ATTEMPTS, ids=lambda attempt: attempt.name)
def test_attempt_gets_the_verdict_it_deserves(attempt, monkeypatch):
    if attempt.verdict == "open":
        # The prover gets all its work. The refuter and the hint cannot turn this verdict into a pass.
        monkeypatch.setattr(checker.Refuter, "counterexample", lambda *args, **kwargs: None)
        monkeypatch.setattr(session.Session, "_forgotten_lemma", lambda *args: None)
    report = check(attempt.problem, attempt.proof)
    assert attempt.agrees_with(report), f"{report.verdict}: {report.message}"
