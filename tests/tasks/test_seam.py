import json
import math
import sys
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from mclib.tasks._formula import Formula, evaluate, write
from mclib.tasks._plain import MAX_ITEMS, Opaque, live, plain
from mclib.tasks.seam import MAX_MESSAGE, Call, Outcome, perform
from tests.tasks.judge import student

x, y = sympy.symbols("x y", positive=True)


def with_value(data):
    return json.dumps(json.loads(Outcome().to_json()) | {"value": data})


@pytest.mark.parametrize(
    "value",
    [
        None,
        (True, -3, 0.1, "θ\n", [math.inf, -math.inf, math.nan]),
        {"a": [1], (1, 2): None},
        np.array([[0.1, np.nan], [np.inf, 5e-324]]),
        np.array([True, False]),
        np.array(["Adelie", ""]),
        np.arange(6).reshape(1, 2, 3),
        np.zeros((0, 3)),
    ],
    ids=repr,
)
def test_plain_data_crosses_unchanged(value):
    text = Outcome(value).to_json()
    assert repr(Outcome.from_json(text).value) == repr(value)
    json.loads(text, parse_constant=pytest.fail)  # strict JSON, with no NaN


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (np.float32(0.5), 0.5),
        (np.uint8(200), 200),
        (Fraction(1, 4), 0.25),
        (range(2), [0, 1]),
        (np.array([1, None]), [1, None]),
        (sympy.Matrix([1, 2]), [1, 2]),
        (sympy.Sum(x, (x, 1, 3)), 6),
        (sympy.sin(x), Opaque("SymPy sin")),
        (iter([1]), Opaque("list_iterator")),
    ],
    ids=lambda value: type(value).__name__,
)
def test_other_values_become_plain_or_opaque(value, expected):
    assert repr(plain(value)) == repr(expected)


@pytest.mark.parametrize(
    "expression",
    [-x / (3 * y), (x + 1) ** -2 - sympy.exp(x * y), sympy.sqrt(x) * sympy.log(y) / 2, x - y - 1],
)
def test_a_formula_keeps_its_meaning_as_a_tree_a_number_and_text(expression):
    tree = plain(expression)
    assert live(tree) == expression
    assert evaluate(tree, {"x": 0.5, "y": 3}.get) == pytest.approx(float(expression.subs({x: 0.5, y: 3})))
    assert sympy.sympify(write(tree), {"x": x, "y": y}) == expression


def test_a_power_tower_is_never_computed():
    tower = ["formula", "Pow", 9, ["formula", "Pow", 9, ["formula", "Pow", 9, 9]]]
    value = Outcome.from_json(with_value(tower)).value
    assert isinstance(value, Formula)
    assert math.isnan(evaluate(value, float))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        b"\xff",
        '{"value": 1}',
        "[" * 100_000,
        " " * (MAX_MESSAGE + 1),
        with_value(10**30),
        with_value({"a": 1}),
        with_value(["pickle", "gASVAA=="]),
        with_value(["formula", "sympify", "1"]),
        with_value(["formula", "Pow", 1]),
        with_value(["formula", "Add", "text"]),
        with_value(["dict", [["list"]], [1]]),
        with_value(["array", "O", [1], "AAAAAAAAAAA="]),
        with_value(["array", "f", [2], "AAAAAAAAAAA="]),
        with_value(["array", "f", [-1], "AAAAAAAAAAA="]),
        with_value(["array", "f", [10**12, 0], ""]),
        with_value(["strings", [1001], ["a" * 1000, *[""] * 1000]]),
        with_value(["list", *[0] * MAX_ITEMS]),
        with_value(json.loads('["list",' * 50 + "0" + "]" * 50)),
    ],
    ids=range(20),
)
def test_anything_but_an_outcome_is_refused(text):
    with pytest.raises(ValueError):
        Outcome.from_json(text)


TAGS = ["list", "tuple", "dict", "array", "strings", "formula", "symbol", "float", "f", "Add", "nan", ""]
ATOMS = st.sampled_from([*TAGS, None, True, 0, 2, -1, 0.5])


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.recursive(ATOMS, lambda inner: st.builds(lambda a, b: [a, *b], ATOMS, st.lists(inner, max_size=3))))
def test_whatever_is_accepted_can_be_sent_on(data):
    try:
        outcome = Outcome.from_json(with_value(data))
    except ValueError:
        return
    assert Outcome.from_json(outcome.to_json()).to_json() == outcome.to_json()


def test_a_call_crosses_with_its_rules():
    call = Call.from_json(Call("f", (x + 1, 2), ("mclib",), ("mclib.softmax",)).to_json())
    assert (call.name, live(call.arguments)) == ("f", (x + 1, 2))
    assert (call.forbidden, call.allowed) == (("mclib",), ("mclib.softmax",))
    assert Call.from_json(Call("f").to_json()).arguments is None


def test_an_outcome_holds_all_that_the_call_did_and_nothing_escapes(capsys, recwarn):
    source = (
        "import sys\ndef f(a):\n a[0] = 7\n print('x' * 10**6)\n print('y', file=sys.stderr)\n return a / 0"
    )
    argument = np.array([1, 2])
    outcome = perform(Call("f", (argument,)), student(source))
    assert outcome.value.tolist() == [math.inf, math.inf]
    assert outcome.arguments[0].tolist() == [7, 2]
    assert argument.tolist() == [1, 2]
    assert set(outcome.printed) == {"x"}
    assert len(outcome.printed) < 10**4
    assert outcome.warnings[0].startswith("RuntimeWarning: divide by zero")
    assert capsys.readouterr() == ("", "")
    assert not recwarn


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("def f(): 1/0", "ZeroDivisionError: division by zero\n  in f:"),
        ("def f(): raise SystemExit(3)", "SystemExit: 3"),
        ("def f(): return f()", "RecursionError"),
        ("def f(): return np.zeros(10**6)", "ValueError: a value may hold"),
        ("def f(): a = []; a.append(a); return a", "ValueError: a value may hold"),
        ("f = 3", "TypeError"),
    ],
)
def test_an_error_becomes_an_outcome(source, error):
    profiler = sys.getprofile()
    assert perform(Call("f", (), ("scipy",)), student(source)).error.startswith(error)
    assert sys.getprofile() is profiler


def test_an_interrupt_gets_through():
    with pytest.raises(KeyboardInterrupt):
        perform(Call("f", ()), student("def f(): raise KeyboardInterrupt"))
