"""Proof by cases on the indicator of an order, such as [m <= 0], or of two labels that agree.

To the kernel such an indicator is an unknown. A step that has one is proved twice, each time by a new prover
that starts from what is known, and assumes one of the two cases.
"""

from contextlib import suppress

from mclib.proofs.kernel.meaning import MaybeUndefined
from mclib.proofs.kernel.unfolding import Term, difference, number
from mclib.proofs.search.prover import Prover
from mclib.proofs.search.structure import subterms

Known = tuple[Term, str]  # that the term has this relation to 0
_Taken = tuple[tuple[Term, bool], ...]
SOME = "some "  # starts the name of the integer that stands for a free index
_MAX_SPLITS = 3


def holds_in_all_cases(goal: Known, known: list[Known], like: Prover, taken: _Taken = ()) -> bool:
    """Whether `goal` follows from `known`, where the indicators `taken` are true or false as listed.

    A free index means "for every", so an indicator that has one cannot be assumed. `goal` has none.
    """
    prover = Prover(like.budget)
    prover.knowledge.labels = like.knowledge.labels
    values = [(difference(test, number(is_true)), "=") for test, is_true in taken]
    plain = [each for each in known if not tests_in(each[0])]  # which show that the tests are defined
    in_cases = [each for each in known if each not in plain]
    for gap, relation in (*plain, *(_case(*each) for each in taken), *values, *in_cases):
        with suppress(MaybeUndefined):
            prover.knowledge.learn(prover.kernel.assume(prover.meaning.of(gap), relation))

    def follows(gap: Term, relation: str) -> bool:
        prover.budget.next_step()
        return prover.step(gap, relation, []) is not None

    def is_open(test: Term) -> bool:
        value = prover.meaning.of(test)
        return any(value) and not value.variables and all(test is not other for other, _ in taken)

    if taken and follows(*goal):
        return True
    test = next(filter(is_open, tests_in(goal[0], *(gap for gap, _ in in_cases[::-1]))), None)
    if test is None or len(taken) == _MAX_SPLITS:  # the case may be one that cannot occur
        return any(follows(*_case(each, not is_true)) for each, is_true in taken[:-1])
    possible = (is_true for is_true in (True, False) if not (taken and follows(*_case(test, not is_true))))
    return all(holds_in_all_cases(goal, known, like, (*taken, (test, each))) for each in possible)


def tests_in(*terms: Term) -> list[Term]:
    return [term for term in subterms(*terms) if term.op == "test" or _compares_labels(term)]


def _compares_labels(term: Term) -> bool:
    is_label = (index.kind == "app" and not index.name.startswith(SOME) for index in term.indices)
    return term.op == "delta" and all(is_label)


def _case(test: Term, is_true: bool) -> Known:
    if test.op == "delta":
        return difference(test, number(is_true)), "="
    (gap,) = test.args
    if is_true or test.name == "=":
        return gap, test.name if is_true else "!="
    return difference(number(0), gap), ">"
