"""Sheet 6: the held-back outcomes are right and secret, and its marks come in stages."""

import re
import zipfile

import numpy as np
import pytest

import mclib
from mclib import _sources
from mclib.authoring.wheel import build_student_wheel
from mclib.tasks import project
from tests.sheets.notebooks import PROJECT, cells, findings, namespace, tasks


def outcomes(cell):
    return re.search(r'outcomes="""(.*?)"""', cells(PROJECT)[cell].source, re.DOTALL)[1].split()


def test_both_checks_have_the_same_outcomes_in_the_shares_of_the_known_ones():
    assert outcomes("forecast-test-2") == outcomes("decide-test")
    assert np.bincount(list(map(int, "".join(outcomes("decide-test"))))).tolist() == [2238, 184, 78]


def test_no_held_back_report_has_a_twin_whose_outcome_is_known():
    table = mclib.load_bird_strikes()
    reports = list(zip(*(table[name] for name in table if name not in ("bill", "damage")), strict=True))
    assert not set(reports[:7500]) & set(reports[7500:])


def test_no_line_of_the_outcomes_is_handed_out(tmp_path):
    handed_out = (_sources.root() / "exercises" / PROJECT / f"{PROJECT}.ipynb").read_text(encoding="utf-8")
    with zipfile.ZipFile(build_student_wheel(tmp_path)) as wheel:
        assert "mclib/data/README.md" in wheel.namelist()
        handed_out += "".join(wheel.read(name).decode("utf-8") for name in wheel.namelist())
    assert [line for line in outcomes("decide-test") if line in handed_out] == []


def test_the_sheet_and_its_checks_use_the_same_costs():
    student = namespace(PROJECT)
    stated = re.findall(
        r"^\| \d: .*? \| (\d+) \| (\d+) \| (\d+) \|$", cells(PROJECT)["part-the-table"].source, re.M
    )
    assert np.array(stated, dtype=int).tolist() == student["COSTS"].tolist() == project.COSTS.tolist()


@pytest.mark.parametrize(
    ("mistake", "passed"), [("too few features", [True, False]), ("test set leaked", [False, False])]
)
def test_a_modest_forecast_earns_the_first_check_and_a_leak_neither(mistake, passed):
    answer = next(each.code for each in tasks(PROJECT)["forecast"].secret.wrong if each.name == mistake)
    assert [finding.passed for finding in findings(PROJECT, "forecast", answer)] == passed
