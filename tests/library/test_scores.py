import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose
from scipy import special

from mclib import log_softmax, log_sum_exp, sigmoid, softmax

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)
scores = arrays(float, array_shapes(max_dims=2, max_side=4), elements=st.floats(-1000, 1000))


@seeded
@given(scores)
def test_all_four_agree_with_scipy(z):
    assert_allclose(sigmoid(z), special.expit(z), rtol=1e-13, atol=1e-300)
    assert_allclose(softmax(z), special.softmax(z, axis=-1), rtol=1e-13, atol=1e-300)
    assert_allclose(log_softmax(z), special.log_softmax(z, axis=-1), atol=1e-12)
    assert_allclose(log_sum_exp(z), special.logsumexp(z, axis=-1), atol=1e-12)


@seeded
@given(scores, st.floats(-1000, 1000))
def test_a_shift_leaves_softmax_alone_and_moves_log_sum_exp(z, c):
    assert_allclose(softmax(z + c), softmax(z), atol=1e-11)
    assert_allclose(log_sum_exp(z + c), log_sum_exp(z) + c, atol=1e-11)


def test_extreme_scores_are_exact():
    with np.errstate(all="raise"):
        assert softmax([[1000, -1000], [-1000, -1000], [1e308, -1e308]]).tolist() == [
            [1, 0],
            [0.5, 0.5],
            [1, 0],
        ]
        assert softmax([0, -np.inf]).tolist() == [1, 0]
        assert sigmoid([-1000, 1000]).tolist() == [0, 1]
        assert log_softmax([0, -50])[0] == -np.exp(-50)


def test_the_input_is_left_alone():
    z = np.array([[1.0, 2.0]])
    for function in (sigmoid, softmax, log_softmax, log_sum_exp):
        function(z)
    assert z.tolist() == [[1, 2]]


@pytest.mark.parametrize("function", [softmax, log_softmax, log_sum_exp])
@pytest.mark.parametrize(
    ("z", "cause"),
    [
        ([0, np.nan], "NaN"),
        ([0, np.inf], "finite"),
        ([], "shape"),
        (1, "shape"),
        ([[1], [1, 2]], "rectangular"),
    ],
)
def test_bad_scores_are_named(function, z, cause):
    with pytest.raises(ValueError, match=cause):
        function(z)
