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


def test_a_split_keeps_every_observation_and_the_class_shares():
    iris = mclib.load_iris()
    train, test = iris.split(held_out=0.2)
    assert np.bincount(test.y).tolist() == [10, 10, 10]
    together = np.r_[np.c_[train.X, train.y], np.c_[test.X, test.y]]
    assert sorted(together.tolist()) == sorted(np.c_[iris.X, iris.y].tolist())
    with pytest.raises(ValueError, match="between 0 and 1"):
        iris.split(held_out=20)
