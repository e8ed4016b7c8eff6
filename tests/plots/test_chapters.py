"""Run the chapters' cells, and hold every figure that they draw to the book's standard."""

import ast
import re
from pathlib import Path

import jupytext
import pytest

from mclib.plots import style

CHAPTERS = Path(__file__).parents[2] / "chapters"
PAGES = [page for page in sorted(CHAPTERS.rglob("*.md")) if "mystnb:" in page.read_text(encoding="utf-8")]


def figures_of(page):
    """Yield the metadata and the figure of each cell that has a caption."""
    namespace = {}
    for cell in jupytext.read(page, fmt="myst").cells:
        if cell.cell_type == "code":
            code = ast.parse(cell.source)
            last = code.body.pop() if "mystnb" in cell.metadata else None
            exec(compile(code, page.name, "exec"), namespace)
            if last:
                yield cell.metadata["mystnb"], eval(ast.unparse(last), namespace)


def is_labelled(ax):
    """Whether each numbered axis is named, on this panel or on one that shares it."""

    def named(axis, shared, label):
        numbered = any(re.fullmatch(r"[−\d.]+|\$.*", tick.get_text()) for tick in axis.get_ticklabels())
        return not numbered or any(label(panel) for panel in shared.get_siblings(ax))

    if not ax.axison:
        return bool(ax.texts)
    across = named(ax.xaxis, ax.get_shared_x_axes(), lambda panel: panel.get_xlabel())
    return across and named(ax.yaxis, ax.get_shared_y_axes(), lambda panel: panel.get_ylabel())


@pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: f"{page.parent.name}/{page.stem}")
def test_figures_are_described_labelled_and_keep_to_the_palette(page):
    drawn = list(figures_of(page))
    assert drawn
    for metadata, figure in drawn:
        name, svg = metadata["figure"]["name"], figure._repr_svg_()
        assert metadata["image"]["alt"] not in ("", metadata["figure"]["caption"]), name
        assert all(is_labelled(ax) for ax in figure.axes), name
        assert set(re.findall(r"(?:fill|stroke): (#[0-9a-f]{6})", svg)) <= set(style.DARK), name
        assert "<image" not in svg, name
