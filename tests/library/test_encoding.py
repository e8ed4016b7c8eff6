import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn.preprocessing import label_binarize

from mclib import class_frequencies, encode_labels, one_hot


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(st.lists(st.sampled_from(["Cat", "Dog", "Car", "Bus", "Émeu"]), min_size=1))
def test_the_code_loses_nothing(names):
    y, classes = encode_labels(names)
    Y = one_hot(y, len(classes))
    assert classes[Y.argmax(axis=1)].tolist() == names
    assert (Y.sum(axis=1) == 1).all()


def test_an_absent_class_keeps_its_column():
    y = [0, 3, 3, 1]
    assert_array_equal(one_hot(y, 5), label_binarize(y, classes=range(5)))
    assert_array_equal(class_frequencies(y, 5), [0.25, 0.25, 0, 0.5, 0])


def test_booleans_whole_floats_and_no_labels_at_all_are_encoded():
    assert one_hot([True, False], 2).tolist() == one_hot([1.0, 0.0], 2).tolist() == [[0, 1], [1, 0]]
    assert one_hot([], 3).shape == (0, 3)


@pytest.mark.parametrize(
    ("y", "g", "cause"),
    [
        ([1, 2, 3], 3, r"y\[2\] is 3.*out of range.*start at 1"),
        ([0, -1], 3, r"y\[1\] is -1.*out of range"),
        ([0, 0.5], 3, "whole numbers"),
        ([0, np.nan], 3, "NaN"),
        ([[0], [1]], 3, r"shape \(2, 1\)"),
        (["a", "b"], 2, "encode_labels"),
        ([0], 0, "g must be an integer >= 1"),
        ([0], 2.5, "g must be an integer"),
    ],
)
def test_bad_labels_are_named(y, g, cause):
    with pytest.raises(ValueError, match=cause):
        one_hot(y, g)


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["a", np.nan], "missing"),
        ([1, None], "missing"),
        ([1, "1"], "all numbers or all text"),
        ([[1]], "shape"),
    ],
)
def test_bad_names_never_become_a_class(names, cause):
    with pytest.raises(ValueError, match=cause):
        encode_labels(names)
