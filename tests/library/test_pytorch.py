"""The book's PyTorch code, which the build does not run. To opt in, install `torch`."""

import re
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

torch = pytest.importorskip("torch", reason="PyTorch is no dependency; install it to check the book's code")
pytestmark = pytest.mark.slow

PAGE = (Path(__file__).parents[2] / "chapters/06-practice/libraries.md").read_text(encoding="utf-8")


def blocks(kind):
    return re.findall(rf"^```{re.escape(kind)}\n([^:].*?)^```", PAGE, re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("seed", [0, 1])
def test_from_any_start_the_loop_prints_what_the_page_shows_and_finds_our_fit(capsys, seed):
    (code,), (shown,), page = blocks("python"), blocks("text"), {}
    exec(blocks("{code-cell} ipython3")[0], page)
    capsys.readouterr()
    torch.manual_seed(seed)
    exec(code, page)
    assert capsys.readouterr().out == shown
    assert_allclose(page["scores"].softmax(dim=1), page["ours"].predict_proba(page["bird"]), atol=1e-8)
