import inspect

import matplotlib as mpl
import pytest
from matplotlib.colors import to_rgb

from mclib import plots
from mclib.plots import style


def luminance(colour):
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in to_rgb(colour)]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def contrast(one, other):
    darker, lighter = sorted([luminance(one), luminance(other)])
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize(
    ("colour", "least"), [(style.INK, 7), (style.MUTED, 4.5), *((c, 3) for c in style.CLASS_COLOURS)]
)
def test_colours_stand_out_from_the_page_in_both_modes(colour, least):
    assert contrast(colour, style.PAPER) >= least
    assert contrast(style.DARK[colour], style.DARK[style.PAPER]) >= least


def test_no_dark_colour_would_be_replaced_a_second_time():
    assert not set(style.DARK) & set(style.DARK.values())


def test_drawing_leaves_the_readers_settings_alone():
    with mpl.rc_context({"font.size": 23}):
        plots.logistic.sigmoid_curve()._repr_svg_()
        assert mpl.rcParams["font.size"] == 23


def test_the_same_figure_gives_the_same_file():
    assert plots.logistic.sigmoid_curve()._repr_svg_() == plots.logistic.sigmoid_curve()._repr_svg_()


def test_help_shows_only_the_arguments_that_a_reader_passes():
    assert [*inspect.signature(plots.losses.honesty).parameters] == ["chance"]
    assert [*inspect.signature(plots.practice.folds).parameters] == ["count"]
