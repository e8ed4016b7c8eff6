import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn import datasets

import mclib


@pytest.mark.parametrize("name", ["load_iris", "load_digits"])
def test_iris_and_digits_equal_scikit_learns(name):
    ours, theirs = getattr(mclib, name)(), getattr(datasets, name)()
    assert_array_equal(ours.X, theirs.data)
    assert_array_equal(ours.y, theirs.target)
    assert "CC BY 4.0" in ours.credit


def test_penguins_are_all_but_the_two_unmeasured():
    penguins = mclib.load_penguins()
    assert penguins.class_names == ("Adelie", "Chinstrap", "Gentoo")
    assert np.bincount(penguins.y).tolist() == [151, 68, 123]


def test_the_bird_strikes_are_raw_text_with_the_last_outcomes_held_back():
    strikes = mclib.load_bird_strikes()
    assert {(column.shape, column.dtype.kind) for column in strikes.values()} == {((10_000,), "U")}
    assert np.sum(strikes["speed"] == "") == 2836
    assert set(strikes["damage"][:7500]) == {"None", "Minor", "Medium", "Substantial", "B", "C"}
    assert set(strikes["damage"][7500:]) == set(strikes["bill"][7500:]) == {""}


def test_every_data_file_is_small_and_has_its_licence_beside_it():
    folder = Path(mclib.__file__).parent / "data"
    credits = (folder / "README.md").read_text(encoding="utf-8")
    sizes = {path.name: path.stat().st_size for path in folder.glob("*.csv")}
    assert max(sizes.values()) < 2_000_000
    assert set(re.findall(r"^\| `(.*?)`", credits, re.MULTILINE)) == set(sizes)


def test_a_split_keeps_every_observation_and_the_class_shares():
    iris = mclib.load_iris()
    train, test = iris.split(held_out=0.2)
    assert np.bincount(test.y).tolist() == [10, 10, 10]
    together = np.r_[np.c_[train.X, train.y], np.c_[test.X, test.y]]
    assert sorted(together.tolist()) == sorted(np.c_[iris.X, iris.y].tolist())
    with pytest.raises(ValueError, match="between 0 and 1"):
        iris.split(held_out=20)


@pytest.mark.parametrize("sizes", [[5] * 40, [1] * 30, [3] * 7, [100, 0, 2, 1, 15]])
@pytest.mark.parametrize("share", [0.1, 0.25, 0.5, 0.9])
def test_rounding_does_not_add_up_over_the_classes(sizes, share):
    y = np.repeat(np.arange(len(sizes)), sizes)
    data = mclib.Dataset(y[:, None], y, ("x",), tuple(map(str, range(len(sizes)))), "")
    _, test = data.split(held_out=share)
    assert len(test.y) == round(share * len(y))
    assert np.abs(np.bincount(test.y, minlength=len(sizes)) - share * np.array(sizes)).max() < 1
    assert np.ptp([len(held_out) for _, held_out in mclib.stratified_folds(y, folds=10)]) <= 1


def test_changing_the_bird_strikes_does_not_change_the_next_copy():
    mclib.load_bird_strikes()["size"][:] = ""
    assert mclib.load_bird_strikes()["size"][0] == "Small"
