"""The prover and the refuter are written apart, so each can be tested against the other."""

import math
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product
from random import Random

import mpmath
import pytest

from mclib.proofs import check
from mclib.proofs.kernel.algebra import Algebra
from mclib.proofs.kernel.lemmas import Minimum
from mclib.proofs.kernel.meaning import MaybeUndefined
from mclib.proofs.kernel.rules import Fact, Kernel, Refused
from mclib.proofs.kernel.terms import ZERO, Atom, Poly, merged
from mclib.proofs.limits import OutOfWork
from mclib.proofs.printing import step_text, text
from mclib.proofs.reading import parser
from mclib.proofs.refuter import numbers
from mclib.proofs.refuter.counterexamples import Refuter
from mclib.proofs.search.examples import Sample
from mclib.proofs.session import NotProved, Session, cases
from mclib.proofs.syntax import Node
from tests.proofs.corpus import ATTEMPTS, problem_of, statements_of

SWAPS = {"log": "exp", "exp": "log", "eq": "ne", "ne": "eq", "neg": "group", "add": "mul", "sum": "prod"}
RELATIONS = {
    "=": ["<", ">"],
    "<=": ["<", ">=", "="],
    ">=": [">", "<=", "="],
    "<": [">"],
    ">": ["<"],
    "!=": ["="],
}


def mutated(node, target, random):
    if node is not target:
        return replace(node, args=tuple(mutated(arg, target, random) for arg in node.args))
    if node.op in SWAPS and random.random() < 0.6:
        return replace(node, op=SWAPS[node.op])
    if node.op in ("add", "mul", "div", "pow", "sqrt"):
        return Node("group", (random.choice(node.args),))
    return Node("group", (Node("neg", (node,)),))


def operands(node):
    """The parts that stand for real numbers, as opposed to subscripts and arguments."""
    yield node
    if node.op not in ("name", "call", "grad", "hess", "eq", "ne"):
        for arg in node.args:
            yield from operands(arg)


def mutants(step, random):
    yield replace(step, relation=random.choice(RELATIONS[step.relation]))
    for side in ("left", "right"):
        node = getattr(step, side)
        yield replace(step, **{side: mutated(node, random.choice(list(operands(node))), random)})


def disagreements(seed, count, work=6000):
    """Mutate a step of `count` valid proofs. Returns the steps both proved and refuted, and a tally."""
    random = Random(seed)
    both, tally = [], {"proved": 0, "refuted": 0}
    for attempt in random.sample([a for a in ATTEMPTS if a.verdict == "proved" and "show" in a.proof], count):
        problem = problem_of(attempt.problem)
        proof = statements_of(attempt.proof, problem)
        chosen = random.choice([step for statement in proof for step in statement.steps])
        refuter, session = Refuter(problem, problem.givens), Session(problem)
        session.assume_givens()
        for statement in proof:
            for step in statement.steps[
                : statement.steps.index(chosen) if chosen in statement.steps else None
            ]:
                with suppress(NotProved):
                    session.prove(step, "")
            if chosen in statement.steps:
                break
            if statement.steps:
                session.finish(statement)
        session.budget.per_step = refuter.budget.per_step = work
        for mutant in mutants(chosen, random):
            refuted, proved = refuter.counterexample(mutant) is not None, False
            with suppress(NotProved):
                session.prove(mutant, "")
                proved = True
            tally["proved"] += proved
            tally["refuted"] += refuted
            if proved and refuted:
                both.append(f"{attempt.name}: {step_text(mutant)}")
    return both, tally


def test_no_mutated_step_is_both_proved_and_refuted():
    both, tally = disagreements(seed=1, count=40)
    assert both == []
    assert tally["proved"] >= 3
    assert tally["refuted"] >= 70


@pytest.mark.parametrize(
    ("owner", "name", "bug"),
    [
        (Fact, "gives", lambda self, relation: relation != "=" or self.relation == "="),
        (Algebra, "log", lambda self, poly: ZERO),
    ],
    ids=["strictness ignored", "logarithms dropped"],
)
def test_mutation_catches_a_planted_bug(monkeypatch, owner, name, bug):
    monkeypatch.setattr(owner, name, bug)
    assert any(disagreements(seed, count=10)[0] for seed in range(6))


PROBLEM = """
index k, j in 1..g
index i in 1..n
index b in 0..1
var y[i] in 1..g
var h in 1..g
var u[i] in 0..1
var p[k], z[k], w[i], c[b], x
let N[k] = sum_i([y[i] = k])
let F(t[k]) = log(sum_k(exp(t[k]*x))) + t[h]^2*t[1]
given p[k] > 0
given sum_k(p[k]) = 1
given w[i] > 0
given c[b] > 0
goal: x = x
"""
POSITIVE = "p[k] p[j] p[h] p[y[i]] w[i] c[b] c[u[i]] N[y[i]] n g 2 (N[k]+1) (1+x^2) (1+[k=j]) (2-u[i])"
SIGNED = "z[k] z[j] z[y[i]] x N[k] N[j] [y[i]=k] [k=j] [h!=k] [y[i]=h] [k=1] u[i] b k (0-1) grad(F,z)[k]"


def random_expression(random, depth, positive=False):
    if depth == 0:
        return random.choice(POSITIVE.split() + SIGNED.split() * (0 if positive else 2))
    forms = ["(A + A)", "(A*A)", "(A*A)", "(A/P)", "sum_k(A)", "sum_k(A)", "sum_j(A)", "sum_i(A)", "sum_b(A)"]
    forms += ["exp(S)", "sqrt(P)", "(P)^(S)", "prod_k(A)"]
    forms += [] if positive else ["(S - S)", "log(P)", "(S)^2", "sqrt((S)^2)", "(S)^n", "xlogy(S, P)"]
    forms += ["max_k(A)", "min_j(A)"]
    kinds = {"A": positive, "P": True, "S": False}
    return "".join(
        random_expression(random, random.randrange(depth) if random.random() < 0.4 else depth - 1, kinds[c])
        if c in kinds
        else c
        for c in random.choice(forms)
    )


def real(value):
    return mpmath.mpf(value.numerator) / value.denominator


def bounded(value):
    if abs(value) > 50:
        raise OverflowError
    return value


def value_of(poly, world, names, at):
    """A normal form in floating point: the value, and the size of the terms that make it up."""

    def integer(index):
        if index.kind == "app":
            return int(world.values[names[index.name], tuple(map(integer, index.args))])
        return {"const": index.values.low, "size": world.sizes.get(index.name), "var": at.get(index)}[
            index.kind
        ]

    def factor(atom):
        indices = tuple(map(integer, atom.indices))
        if atom.bound:
            choices = product(*(world.members(index.values) for index in atom.bound))
            terms = [
                value_of(atom.inner, world, names, at | dict(zip(atom.bound, c, strict=True)))[0]
                for c in choices
            ]
            return {"sum": sum, "prod": mpmath.fprod, "max": max}[atom.kind](terms)
        inner = [value_of(p, world, names, at)[0] for p in atom.polys]
        return {
            "entry": lambda: real(world.values[names[atom.name], indices]),
            "number": lambda: real(indices[0]),
            "delta": lambda: real(indices[0] == indices[1]),
            "exp": lambda: mpmath.exp(bounded(inner[0])),
            "log": lambda: mpmath.log(abs(inner[0])),
            "log0": lambda: mpmath.log(inner[0]) if inner[0] > 0 else 0,
            "abs": lambda: abs(inner[0]),
            "base": lambda: inner[0],
            "power": lambda: inner[0] ** mpmath.nint(inner[1]),
        }[atom.kind]()

    terms = [real(c) * mpmath.fprod(factor(atom) ** real(e) for atom, e in m) for m, c in poly.items()]
    return sum(terms), sum(map(abs, terms))


@mpmath.workdps(60)
def compare_normal_forms(seed, count, derivatives=False):
    random = Random(seed)
    problem = problem_of(PROBLEM)
    sampler = Refuter(problem, problem.givens).sampler
    worlds = [sampler.world({"g": g, "n": n}, 2, []) for g, n in [(1, 1), (3, 2), (2, 3)]]
    compared = told = 0
    for number in range(count):
        if number % 10 == 0:
            session = Session(problem)
            session.assume_givens()
        written = random_expression(random, random.choice([2, 3] if derivatives else [2, 3, 4]))
        if derivatives:
            written = written.replace("grad(F,z)[k]", "F(p)")
            written = random.choice(["∂({})/∂p_j", "∂({})/∂w_i", "∂({})/∂x", "∂^2({})/∂p_j ∂p_k"]).format(
                written
            )
        node = parser.parse_expression(written, problem)
        bindings = random.choice(list(cases(node)))
        session.budget.per_step = 20_000
        session.budget.next_step()
        with suppress(OutOfWork, OverflowError, MaybeUndefined, numbers.Unknown):
            poly = session.prover.meaning.of(session.term(node, bindings))
            for world in worlds:
                world.budget.used = 0
                for _ in islice(world.cases(node), 2):
                    at = {index: random.choice(world.members(index.values)) for index in bindings.values()}
                    exact = world.value(node, {symbol: at[index] for symbol, index in bindings.items()})
                    value, size = value_of(poly, world, problem.names, at)
                    assert abs(value - real(numbers.approximately(exact))) <= 1e-15 * (1 + size), text(node)
                    rough = Sample(world.sizes, world.rounded(), 0, world.budget).value(poly, at)
                    assert math.isnan(rough) or abs(rough - value) <= 1e-6 * abs(value), text(node)
                    told += not math.isnan(rough)
            compared += 1
    assert told > 2 * compared
    return compared


def test_the_normal_form_of_a_random_expression_has_its_value():
    assert compare_normal_forms(seed=0, count=150) > 120


def test_the_derivative_of_a_random_expression_has_its_value():
    assert compare_normal_forms(seed=0, count=60, derivatives=True) > 30


LOOSE_PROBLEM = PROBLEM.replace("given p[k] > 0", "given p[k] >= 0\ngiven p[h] > 0\ngiven z[k] <= z[h]")


def compare_random_claims(seed, count):
    """Claims about signs, where a denominator may well vanish. Returns how many were proved."""
    random = Random(seed)
    problem = problem_of(LOOSE_PROBLEM)
    refuter, proved = Refuter(problem, problem.givens), 0
    refuter.budget.per_step = 4000
    for _ in range(count):
        session = Session(problem)
        session.assume_givens()
        session.budget.per_step = 3000
        left, right = (random_expression(random, random.choice([1, 2]), random.random() < 0.6) for _ in "ab")
        claim = random.choice([f"{left} > 0", f"{left} >= 0", f"{left} + {right} >= {left}", f"{left} != 0"])
        (step,) = statements_of(f"have: {claim}", problem)[0].steps
        with suppress(NotProved):
            session.prove(step, "")
            proved += 1
            refuter.budget.used = 0
            assert refuter.counterexample(step) is None, claim
    return proved


def test_no_random_claim_is_both_proved_and_refuted():
    assert compare_random_claims(seed=0, count=40) > 15


def test_a_fact_is_made_only_by_the_kernel_and_only_givens_are_assumed(monkeypatch):
    makers, assumers = set(), set()

    def noting(callers, function):
        def noted(*args, **kwargs):
            callers.add(sys._getframe(1).f_globals["__name__"])
            return function(*args, **kwargs)

        return noted

    monkeypatch.setattr(Fact, "__init__", noting(makers, Fact.__init__))
    monkeypatch.setattr(Kernel, "assume", noting(assumers, Kernel.assume))
    by_problem = {a.problem: a for a in ATTEMPTS if a.verdict == "proved" and " by " in a.proof}
    for attempt in list(by_problem.values())[::3]:
        check(attempt.problem, attempt.proof)
    assert makers == {"mclib.proofs.kernel.rules", "mclib.proofs.kernel.lemmas"}
    assert assumers - {"mclib.proofs.likeness"} == {"mclib.proofs.session"}  # the former has its own kernel


def test_the_refuter_stands_between_a_fault_in_the_kernel_and_a_pass(monkeypatch):
    monkeypatch.setattr(
        Algebra, "absolute_power", lambda self, poly, e: self.tidy(merged((), self.factor(poly)[1], e))
    )
    problem = "var x\ngoal: sqrt(x^2) = x"
    session = Session(problem_of(problem))
    session.prove(session.problem.target.steps[0], "")  # the fault takes effect
    report = check(problem, "show: sqrt(x^2) = x")
    assert (report.verdict, report.credit) == ("refuted", 0)


def test_the_refuter_samples_the_goal_too(monkeypatch):
    monkeypatch.setattr("mclib.proofs.judging.concludes", lambda *args: True)
    report = check("var x\ngoal: x^2 >= x", "show: x^2 >= 0")
    assert (report.verdict, report.credit) == ("undecided", 0)


@pytest.mark.parametrize(
    "rule",
    [
        lambda kernel, poly: kernel.square(poly),
        lambda kernel, poly: kernel.exponential(poly),
        lambda kernel, poly: kernel.multiple(kernel.zero(ZERO), poly),
        lambda kernel, poly: kernel.through_exp(kernel.zero(ZERO), poly, poly),
        lambda kernel, poly: kernel.through_exp(kernel.zero(ZERO), poly, poly, back=True),
        lambda kernel, poly: kernel.evident(Atom("exp", poly), 1),
    ],
    ids=["square", "exponential", "multiple", "through_exp", "from_exp", "evident"],
)
def test_a_rule_refuses_what_may_be_undefined(rule):
    kernel, x = Session(problem_of("var x\ngoal: x = x")).kernel, Atom("entry", name="x")
    assert rule(kernel, x.poly)
    for poly in (Poly({((x, -1),): 1}), Atom("log", x.poly).poly):
        with pytest.raises(Refused):
            rule(kernel, poly)


LEMMA_PROBLEM = """
index k, j in 1..g
var p[k], q[k], z[k], x
var h in 1..g
let m = argmax_k(z[k])
given p[k] > 0
given q[k] >= 0
given sum_k(p[k]) = 1
given sum_k(q[k]) = 1
allow log_bound, jensen, gibbs, convex_min
goal: x = x
"""
# Each is true for some of the fillings only: A is a positive number, W a weight, and ~ a relation.
LEMMA_CLAIMS = [
    "log(A) ~ A - 1 by log_bound",
    "sum_k(W*log(A)) ~ sum_k(W*(A - 1)) by log_bound",
    "xlogy(W, A) - xlogy(W, W) ~ A - W by log_bound",
    "sum_k(W*log(A)) ~ log(sum_k(W*A)) by jensen",
    "sum_k(W*A)^2 ~ sum_k(W*(A)^2) by jensen",
    "sum_k(W*log(A)) ~ sum_k(W*log(W)) by gibbs",
    "sum_k(W*z[k]) ~ max_k(z[k])",
    "min_k(W*A) ~ W*A",
    "max_k(W + A) ~ max_k(W) + max_k(A)",
    "W*z[m] ~ W*z[h]",
]


def compare_random_lemmas(seed, count):
    """Lemmas and maxima, whose side conditions may well fail. Returns how many were proved and refuted."""
    random, problem = Random(seed), problem_of(LEMMA_PROBLEM)
    refuter, tally = Refuter(problem, problem.givens), Counter()
    for number in range(count):
        claim = LEMMA_CLAIMS[number % len(LEMMA_CLAIMS)].replace(
            "~", random.choice(["<=", "<=", "<=", "<", ">="])
        )
        claim = claim.replace("W", random.choice(["p[k]", "p[k]", "q[k]", "z[k]", "(2*p[k])", "(1/g)"]))
        claim = claim.replace("A", random.choice(["p[k]", "q[k]", "(1/g)", "exp(z[k])", "(p[k]/p[h])", "x"]))
        (step,) = statements_of(f"have: {claim}", problem)[0].steps
        session = Session(problem)
        session.assume_givens()
        session.budget.per_step = refuter.budget.per_step = 6000
        refuter.budget.used = 0
        refuted = refuter.counterexample(step) is not None
        tally["refuted"] += refuted
        with suppress(NotProved):
            session.prove(step, "")
            assert not refuted, claim
            tally["proved"] += 1
    return tally


def test_no_use_of_a_lemma_is_both_proved_and_refuted():
    tally = compare_random_lemmas(seed=0, count=40)
    assert min(tally["proved"], tally["refuted"]) >= 8


ORDER_PROBLEM = "index k, j in 1..g\nvar a, b, z[k]\ngoal: a = a"
ORDER_CLAIMS = [
    "[S ~ S]*(S) ~ [S ~ S]*(S)",
    "[S ~ S] + [S ~ S] ~ 1",
    "[S ~ S] ~ [S ~ S]*[S ~ S]",
    "max(S, S) ~ [S ~ S]*(S)",
    "[z[k] ~ 0]*z[j] ~ 0",
    "[z[k] ~ 0]*sum_j([z[j] ~ 0]) ~ g*[z[k] ~ 0]",
    "S ~ S <=> S ~ S",
]


def compare_random_cases(seed, count):
    """Claims with the indicator of an order, which the prover splits into cases."""
    random, problem = Random(seed), problem_of(ORDER_PROBLEM)
    refuter, tally = Refuter(problem, problem.givens), Counter()
    fillings = {"S": ["a", "a", "b", "0", "0", "z[k]", "-a"], "~": ["<=", "<", ">=", ">=", ">", "="]}
    for number in range(count):
        form = ORDER_CLAIMS[number % len(ORDER_CLAIMS)]
        claim = "".join(random.choice(fillings[c]) if c in fillings else c for c in form)
        (step,) = statements_of(f"have: {claim}", problem)[0].steps
        session = Session(problem)
        session.budget.per_step = refuter.budget.per_step = 6000
        refuter.budget.used = 0
        with suppress(NotProved):
            tally["by cases"] += "cases" in session.prove(step, "")
            assert refuter.counterexample(step) is None, claim
    return tally


def test_no_claim_is_both_proved_by_cases_and_refuted():
    assert compare_random_cases(seed=0, count=210)["by cases"] >= 10


def test_a_case_about_one_index_is_not_assumed_for_all():
    problem = problem_of(ORDER_PROBLEM)
    (step,) = statements_of("have: [z[k] >= 0]*z[j] >= 0", problem)[0].steps
    with pytest.raises(NotProved):
        Session(problem).prove(step, "")


@pytest.mark.parametrize(
    ("change", "to"),
    [("allow", "given v[k] = 0\nallow"), ("allow", "given u[k] = 0\nallow")],
    ids=["one direction", "one point"],
)
def test_a_hessian_must_be_positive_at_every_point_and_in_every_direction(change, to):
    problem = "index k, j in 1..g\nvar w[k], u[k], v[k]\nlet o[k] = 0\n"
    problem += (
        "let F(t[k]) = sum_k(t[k])^2 - sum_k(t[k]^4) + sum_k(t[k]^2)\nallow convex_min\ngoal: F(w) >= F(o)"
    )
    parsed = problem_of(problem.replace(change, to))
    session = Session(parsed)
    session.assume_givens()
    start, end = (session.term(side, {}).call for side in parsed.target.terms[::-1])
    with pytest.raises(Refused):
        Minimum(session.prover.meaning, session.prover.unfolder, start).convex_everywhere(
            end.args[0], "u", "v"
        )
