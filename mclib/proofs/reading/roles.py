"""What a formula among words is, if it is no claim: a definition without `let`, or a case.

A name may be defined after its use. A step in a case, such as "if j = k", is multiplied by its indicator.
"""

from contextlib import suppress
from dataclasses import replace

from mclib.proofs.limits import Invalid
from mclib.proofs.reading.build import grouped, minus, times
from mclib.proofs.reading.chains import as_indicators
from mclib.proofs.reading.cursor import is_letter
from mclib.proofs.reading.parser import Parser
from mclib.proofs.reading.prose import MathRun
from mclib.proofs.syntax import INDICATORS, OPPOSITE, Node, Statement, Step, free_indices, indicator, numeral

_LONGEST_CONDITION = 40  # tokens


def definitions(parser: Parser, formula: MathRun, ahead: list[MathRun]) -> list[Statement]:
    """Define the new names of a formula: by itself, by "where S = ...", or by the value that is solved for.

    So a multiplier is, from the start, the number that it turns out to be. A definition assumes nothing.
    """
    stems = {token.stem for side in formula.sides for token in side.tokens}
    letters = {letter for stem in stems if len(stem) <= 3 for letter in stem}
    new = (stems | letters) - {_head(parser, formula), *parser.names}
    found, is_same_sentence = [], True
    for later in ahead:
        is_same_sentence = is_same_sentence and not later.opens_sentence and later.line == formula.last_line
        is_about_it = later.tokens[0].stem in new and not later.is_supposed
        if is_about_it and (later.is_reason or is_same_sentence or _is_a_number(parser, later)):
            found += _defined(parser, later)
    return found + _defined(parser, formula)


def _is_a_number(parser: Parser, formula: MathRun) -> bool:
    """Whether a formula gives a plain name a value with no index in it."""
    if not (formula.has_relation and len(formula.sides[0].tokens) == 1 and formula.sides[1].tokens):
        return False
    value = parser.sure(formula.sides[1].tokens)
    return value is not None and not free_indices(value)


def _head(parser: Parser, formula: MathRun) -> str:
    """Return the new name that a formula may be defining, or ""."""
    head, *others = formula.sides
    if not (head.tokens and others and others[0].tokens and others[0].relation == "="):
        return ""
    stem = head.tokens[0].stem
    if is_letter(stem) and stem not in (*parser.names, "E"):
        return "" if parser.context.passed_as(stem) else stem
    return "" if parser.sure(head.tokens) else stem


def _defined(parser: Parser, formula: MathRun) -> list[Statement]:
    if not formula.defines and _head(parser, formula):
        head, body = formula.sides[:2]
        with suppress(Invalid):
            statement = parser.definition([*head.tokens, *filter(None, [body.sign]), *body.tokens], False)
            formula.defines = statement.symbols[0]
            return [statement]
    return []


def as_condition(parser: Parser, formula: MathRun) -> Node | None:
    """Return the indicator of a formula that is no claim: `k = y`, or an order after "if" that may fail."""
    if not formula.has_relation or formula.defines or len(formula.tokens) > _LONGEST_CONDITION:
        return None
    node = parser.sure(as_indicators([formula.tokens], []))
    if node is None or node.axes or formula.sides[-1].tokens[-1:] != formula.tokens[-1:]:
        return None
    node = replace(node, text="")
    if node.op in ("eq", "ne") and all(side.is_integer for side in node.args) and node.args[0].op != "num":
        is_sought = any(side.form == node.args[0].form for side in parser.context.posed)
        return None if is_sought else node
    is_heading = formula.opens_sentence and formula.lead in (["if"], ["case"])
    is_plain = is_heading or parser.context.is_equivalence or "=" not in formula.relations
    may_be_case = formula.opens_case and is_plain and node.op != "ne"
    return node if may_be_case and not parser.holds(Step(node, "=", numeral(1), formula.line)) else None


def under(case: Node | None, step: Step) -> Step:
    """Say that a step holds in a case. Elsewhere, a strict inequality becomes 1 > 0."""
    if case is None:
        return step
    left, right = (times(case, grouped(side)) for side in step.sides)
    elsewhere = minus(numeral(1), grouped(case))
    if step.relation in (">", "!="):
        left = Node("add", (left, elsewhere))
    return replace(step, left=left, right=Node("add", (right, elsewhere)) if step.relation == "<" else right)


def otherwise(case: Node | None) -> Node | None:
    relations = (sign for op, sign in INDICATORS.items() if case and op == case.op)
    return next((indicator(case.args[0], OPPOSITE[sign], case.args[1]) for sign in relations if case), None)
