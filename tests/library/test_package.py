import doctest
import subprocess
import sys

import pytest

import mclib


@pytest.mark.parametrize(
    "module", [mclib.encoding, mclib.losses, mclib.metrics, mclib.risk, mclib.scores, mclib.splitting]
)
def test_the_examples_in_docstrings_hold(module):
    result = doctest.testmod(module)
    assert result.attempted > 0
    assert result.failed == 0


def test_importing_fitting_and_judging_need_numpy_alone():
    program = (
        "import sys, numpy; before = set(sys.modules); import mclib;"
        "iris = mclib.load_iris(); model = mclib.SoftmaxRegression().set_params(l2=1).fit(iris.X, iris.y);"
        "model.score(iris.X, iris.y); mclib.f1_score(iris.y, model.predict(iris.X), 3);"
        "print(*{name.split('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    assert set(subprocess.check_output([sys.executable, "-c", program], text=True).split()) <= {
        "mclib",
        "numpy",
    }
