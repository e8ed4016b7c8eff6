import gc

import pytest

from mclib.proofs import check, make_scheme
from mclib.proofs.refuter.counterexamples import Refuter
from mclib.proofs.search.examples import Examples
from tests.proofs.corpus import ATTEMPTS
from tests.sampling import sampled

# Every wrong attempt is always run, but for the open ones, which use up all the prover's work.
_LONG = [attempt for attempt in ATTEMPTS if attempt.verdict in ("open", "proved")]
_LEFT_OUT = set(_LONG) - set(_LONG[::3])


@pytest.mark.slow
@pytest.mark.parametrize(
    "attempt", sampled(ATTEMPTS, lambda each: each not in _LEFT_OUT), ids=lambda attempt: attempt.name
)
def test_attempt_gets_the_verdict_it_deserves(attempt, monkeypatch):
    if attempt.verdict == "open":
        # The prover gets all its work. The refuter cannot turn this verdict into a pass.
        monkeypatch.setattr(Refuter, "counterexample", lambda *args, **kwargs: None)
        monkeypatch.setattr(Examples, "add", lambda *args: None)
    report = check(attempt.problem, attempt.proof)
    assert attempt.agrees_with(report), report.summary


@pytest.mark.parametrize(
    "name", ["log-loss-constant: align", "weighted-mean: Unicode", "unique-constant", "logistic-minimum"]
)
def test_more_right_work_never_earns_less(name):
    attempt = next(attempt for attempt in ATTEMPTS if attempt.name.startswith(name))
    lines = attempt.proof.split("\n")
    scheme = make_scheme(attempt.problem, [attempt.proof])
    credits = [
        check(attempt.problem, "\n".join(lines[:end]), scheme).credit for end in range(1, len(lines) + 1)
    ]
    assert credits == sorted(credits)
    assert credits[0] < credits[-1] == 1


@pytest.mark.parametrize("collecting", [True, False])
def test_a_check_leaves_the_garbage_collector_as_it_was(collecting):
    (gc.enable if collecting else gc.disable)()
    try:
        check("var x\ngoal: x^2 >= 0", "show: x^2 >= 0")
        assert gc.isenabled() == collecting
    finally:
        gc.enable()
