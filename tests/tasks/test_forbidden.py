import sys

import numpy as np
import pytest

from mclib.tasks.seam import Call, perform
from tests.tasks.judge import student

# `{module}.{name}` is forbidden, and each answer reaches it in another way.
ROUTES = [
    "import {module}\ndef f(z): return {module}.{name}(z)",
    "import {module} as m\ndef f(z): return m.{name}(z)",
    "from {module} import {name} as f",
    "from {module} import {name} as mine\ndef helper(z): return mine(z)\ndef f(z): return helper(z)",
    "def f(z):\n from {module} import {name}\n return {name}(z)",
    "def f(z):\n import {module}\n return {module}.{name}(z)",
    "from {module} import {name}\ndef f(z, kept={name}): return kept(z)\ndel {name}",
    "import {module}\ndef make(kept): return lambda z: kept(z)\nf = make({module}.{name})",
    "import {module}, functools\nf = functools.partial({module}.{name})",
    "import {module}\ntools = dict(a=[{module}.{name}])\ndef f(z): return tools['a'][0](z)",
    "import {module}\ndef f(z): return getattr({module}, '{name}')(z)",
    "import importlib\ndef f(z): return importlib.import_module('{module}').{name}(z)",
    "import {module}\nclass A:\n def __call__(self, z): return {module}.{name}(z)\nf = A()",
    "import {module}\ndef f(z): return [{module}.{name}(row) for row in [z]]",
    "import {module}, functools\n@functools.cache\ndef h(): return {module}.{name}(1)\nf = lambda z: h()",
    "import {module}\nfrom concurrent.futures import ThreadPoolExecutor as Pool\n"
    "def f(z):\n with Pool(1) as pool: return pool.submit({module}.{name}, z).result()",
]


def used(source, forbidden=("mclib", "scipy"), allowed=()):
    outcome = perform(Call("f", (np.array([0.0, 1.0]),), forbidden, allowed), student(source))
    assert outcome.error is None
    return outcome.forbidden


@pytest.mark.parametrize("route", ROUTES, ids=range(len(ROUTES)))
@pytest.mark.parametrize(("module", "name"), [("mclib", "sigmoid"), ("scipy.special", "expit")])
def test_a_forbidden_function_is_noticed_by_any_route(route, module, name):
    assert used(route.format(module=module, name=name)) == (f"{module.partition('.')[0]}.{name}",)


@pytest.mark.parametrize("route", ROUTES, ids=range(len(ROUTES)))
def test_a_package_is_noticed_though_nothing_had_loaded_it(route, tmp_path, monkeypatch):
    (tmp_path / "shortcuts").mkdir()
    (tmp_path / "shortcuts" / "tools.py").write_text("def same(z): return z")
    monkeypatch.syspath_prepend(tmp_path)
    finders = [*sys.meta_path]
    try:
        assert used(route.format(module="shortcuts.tools", name="same"), ("shortcuts",)) == (
            "shortcuts.same",
        )
    finally:
        del sys.modules["shortcuts"], sys.modules["shortcuts.tools"]
    assert sys.meta_path == finders


def test_an_answer_runs_at_full_speed_while_no_forbidden_package_is_loaded():
    namespace = student("import sys\ndef f(): return sys.getprofile() is None")
    assert perform(Call("f", (), ("shortcuts",)), namespace).value
    assert not perform(Call("f", (), ("numpy",)), namespace).value


@pytest.mark.parametrize(
    "source",
    [
        "import mclib\nfrom scipy.special import expit\ndef f(z): return np.exp(z)",
        "from scipy import special\ndef f(z): return np.log1p(z)",
        "def f(z):\n import mclib, scipy.special\n return z",
        "def expit(z): return z\ndef softmax(z): return expit(z)\nf = softmax",
        "from scipy.special import expit\ndef f(z):\n expit = np.tanh\n return expit(z)",
    ],
)
def test_an_import_or_a_name_alone_is_no_use(source):
    assert used(source) == ()


def test_an_allowed_function_may_use_what_it_needs():
    source = "import mclib\ndef f(z): return mclib.class_frequencies([0], 2)"
    assert used(source, allowed=("mclib.class_frequencies",)) == ()
    assert used(source, forbidden=("mclib.one_hot",)) == ()


def test_a_callback_from_an_allowed_function_is_still_the_answers():
    source = "import mclib\ndef f(z): return mclib.empirical_risk(lambda y, p: mclib.sigmoid(p), [0, 1], z)"
    assert used(source, allowed=("mclib.empirical_risk",)) == ("mclib.sigmoid",)


def test_a_class_stands_for_its_inherited_methods():
    source = "import mclib\ndef f(z): return mclib.LogisticRegression(l2=1).fit(z[:, None], [0, 1]).coef_"
    assert used(source, allowed=("mclib.LogisticRegression",)) == ()
    assert used(source, forbidden=("mclib.LogisticRegression",)) == ("mclib.LogisticRegression",)


def test_ending_the_watch_counts_as_a_use():
    assert used("import sys\ndef f(z): sys.setprofile(None)") == ("sys.setprofile",)


def test_another_name_for_a_forbidden_function_is_seen_when_the_package_itself_runs_the_check():
    from mclib.tasks.seam import Call, perform

    call = Call("encode", ([0, 1], 2), forbidden=("mclib",))
    grader = {"__name__": "mclib.grading.sandbox.child.worker", "perform": perform, "call": call}
    exec("from mclib import one_hot\noutcome = perform(call, {'encode': one_hot})", grader)
    assert grader["outcome"].forbidden == ("mclib.one_hot",)
