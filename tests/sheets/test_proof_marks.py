"""The sheets' marking schemes give right proofs, halves and tricks what they deserve."""

from pathlib import Path

import pytest

from tests.sheets.notebooks import findings, tasks

pytestmark = pytest.mark.slow

DESERVED = {
    "full": lambda share: share == 1,
    "part": lambda share: 0 < share < 1,
    "little": lambda share: share <= 1 / 4,
    "less": lambda share: share < 1,
}


def entries(name):
    text = Path(__file__).with_name(name).read_text(encoding="utf-8")
    return [entry.split("\n", 1) for entry in text.split("\n@")[1:]]


ENTRIES = entries("proofs.txt")
WITH_TRICKS = ENTRIES + entries("tricks.txt")


def finding(heading, proof):
    sheet, name = heading.split()[:2]
    (found,) = findings(sheet, name, tasks(sheet)[name].cell(proof.strip()))
    return found


@pytest.mark.parametrize(("heading", "proof"), WITH_TRICKS, ids=[heading for heading, _ in WITH_TRICKS])
def test_a_proof_earns_what_it_deserves(heading, proof):
    found = finding(heading, proof)
    assert DESERVED[heading.split()[2]](1 if found.passed else found.credit), found.message


def test_few_proofs_trouble_a_person():
    assert sum(finding(*entry).needs_review for entry in ENTRIES) <= 0.15 * len(ENTRIES)
