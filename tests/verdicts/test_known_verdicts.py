"""The version of the checks tells the truth: as long as it stays, so do the verdicts."""

import json
import lzma

import pytest

from mclib.tasks import _compare
from tests.verdicts.known import PATH, verdict


def changed(known):
    return [
        answer
        for each in known
        for answer, before in each["verdicts"].items()
        if verdict(each["setup"], each["checks"], answer) != before
    ]


@pytest.fixture(scope="module")
def known():
    return json.loads(lzma.decompress(PATH.read_bytes()))


@pytest.mark.slow
def test_this_version_of_the_checks_gives_its_known_verdicts(known):
    assert sum(len(each["verdicts"]) for each in known) > 300
    assert not changed(known), "raise CHECKS_VERSION, and see tests/verdicts/known.py"


def test_a_change_to_the_checks_is_noticed(known, monkeypatch):
    monkeypatch.setattr(_compare, "_FAR_POINTS", 0)
    assert "f = sp.sympify('Abs(x)')" in changed(known[:2])
