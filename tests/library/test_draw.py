from xml.etree import ElementTree

import numpy as np
import pytest

from mclib import draw

X = np.array([[0.0, 0.0], [1.0, 2.0], [2.0, 1.0]])


def texts(picture):
    return [node.text for node in ElementTree.fromstring(picture.svg).iter() if node.tag.endswith("text")]


def test_names_stay_text():
    name = "<script>a & b</script>"
    for picture in (
        draw.line({name: [1, 2]}),
        draw.scatter([1], [1], [0], [name]),
        draw.bars([1], [name]),
        draw.image([[1]], [name]),
        draw.regions(lambda points: (points[:, 0] > 1) * 1, X, [0, 0, 1], ["a", name]),
    ):
        assert name in texts(picture)


def test_a_value_that_is_not_finite_leaves_a_gap():
    for picture in (draw.line([1, np.nan, np.inf, 2]), draw.bars([np.nan, 0]), draw.scatter([np.inf], [1])):
        assert "nan" not in picture.svg
        assert "inf" not in picture.svg


def test_ticks_are_round_and_a_small_matrix_shows_its_numbers():
    assert {"0.2", "0.6", "1"} <= {*texts(draw.line([0.03, 0.98]))}
    assert {"1234", "-0.5"} <= {*texts(draw.image([[1234, -0.5]]))}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: draw.line([1, 2], [1]), "x has 1, y has 2"),
        (lambda: draw.line([]), "must be a list of numbers"),
        (lambda: draw.image(np.zeros((300, 300))), "Draw a sample"),
        (lambda: draw.regions(lambda points: points, X, [0, 0, 1]), "one label for each row"),
        (lambda: draw.regions(lambda points: points[:, 0], X, [0, 0, 1]), "Are they scores"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call()
