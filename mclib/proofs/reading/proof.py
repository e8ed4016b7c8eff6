"""A proof as it was written: statements with keywords, and formulas among sentences, in any mixture.

Words only ever say how a formula is to be tried. Whatever they say, no formula is used before it is proved.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise

from mclib.proofs.limits import Invalid, Refusal
from mclib.proofs.printing import text
from mclib.proofs.reading import prose
from mclib.proofs.reading.cursor import UnknownName
from mclib.proofs.reading.expressions import grouped, times
from mclib.proofs.reading.lexer import KEYWORDS, RELATIONS, Lines, Token, continues
from mclib.proofs.reading.parser import Parser, is_marker
from mclib.proofs.reading.prose import MathRun
from mclib.proofs.syntax import LEMMAS, Node, Problem, Statement, Step, Symbol

_LOOKAHEAD = 6  # formulas, for a definition that follows its use
_WORDS_THAT_MAY_ARGUE = 15
_SIMPLE = ("name", "num", "div", "add", "neg", "group")  # all that a lemma's case of equality is made of


@dataclass
class Proof:
    problem: Problem  # with the names and witnesses that the proof brings in
    statements: list[Statement] = field(default_factory=list)
    result: Step | None = None  # of a `find`: its expression, equated with the value that is stated last
    lemmas: tuple[str, ...] = ()  # those that its words name
    faults: list[Invalid] = field(default_factory=list)  # what breaks a rule, or cannot be read
    passed_over: list[Invalid] = field(default_factory=list)  # reasons and conditions that cannot be read
    readings: list[tuple[int, str]] = field(default_factory=list)
    unsure: set[int] = field(default_factory=set)  # lines whose meaning rests on a choice, or on words
    words: int = 0
    ends_in_words: bool = False

    @property
    def is_partly_unread(self) -> bool:
        """Whether a person might find more in it than the checker did."""
        unread = [fault for fault in self.faults if not isinstance(fault, Refusal)]
        return bool(unread or self.passed_over) or self.words >= _WORDS_THAT_MAY_ARGUE


def without_pasted(lines: Lines, posed: Lines) -> Lines:
    """The lines of a proof, but for the statements of the problem, `posed`, that it repeats word for word."""
    statements = [[token.text for token in statement] for statement in posed]
    kept, position = [], 0
    while position < len(lines):
        end = position + 1
        while (
            lines[position][0].text in KEYWORDS and end < len(lines) and continues(lines[end - 1], lines[end])
        ):
            end += 1
        if [token.text for line in lines[position:end] for token in line] not in statements:
            kept += lines[position:end]
        position = end
    return kept


def read_proof(lines: Lines, problem: Problem, remarks: Iterable[str] = ()) -> Proof:
    """Read a proof. Raises only TooLong: other faults are in the result, with all that could be read."""
    if lines and is_marker(lines[0], "proof"):
        lines = lines[1:]
    if lines and is_marker(lines[-1], "qed"):
        lines = lines[:-1]
    reading = _Reading(problem)
    reading.lemmas += prose.lemmas_named(" ".join(remarks))
    if gaps := [position for position, line in enumerate(lines) if _has_gap(line)]:
        gap = lines[gaps[0]]
        reading.proof.faults.append(
            Refusal("Replace `???` by a formula. From here on, nothing is checked.", gap[0].line)
        )
        lines = lines[: gaps[0]]
    blocks: Lines = []
    for line in lines:
        is_typed = bool(blocks) and blocks[-1][0].text in KEYWORDS
        if blocks and (continues(blocks[-1], line) if is_typed else line[0].text not in KEYWORDS):
            blocks[-1].extend(line)
        else:
            blocks.append(list(line))
    for block in blocks:
        reading.block(block)
    return reading.finished()


def _has_gap(line: list[Token]) -> bool:
    """Whether `???` stands for a side of a relation, as in a proof that a sheet has begun."""
    return any(a.text in RELATIONS and b.text == "?" for a, b in pairwise(line))


class _Reading:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.parser, self.proof = problem, Parser(problem), Proof(problem)
        self.lemmas: list[str] = []
        self.last: Node | None = None  # the term that a formula continues if it starts with a relation
        self.chain: int | None = None  # and the place of its statement, if it has one yet
        self.case: Node | None = None  # the indicator of the case under discussion
        self.results: dict[str, tuple[Node | None, Node, int]] = {}  # the last value reached in each case

    def block(self, tokens: list[Token]) -> None:
        if tokens[0].text not in KEYWORDS:
            return self.passage(tokens, "claim")
        proof, keyword = self.proof, tokens[0].text
        try:
            statement = self.parser.statement(tokens)
        except Refusal as refusal:
            proof.faults.append(refusal)
        except Invalid as fault:  # perhaps a sentence that happens to start with this word
            before = len(proof.faults), len(proof.statements)
            self.passage(tokens, keyword)
            is_chain = keyword in ("have", "show", "let", "index")
            if len(proof.faults) > before[0] or (is_chain and len(proof.statements) == before[1]):
                proof.faults[before[0] :] = [fault]
        else:
            if any(earlier.keyword == "show" for earlier in proof.statements):
                message = "`show` must be the last block. Use `have` for the ones before it."
                proof.faults.append(Refusal(message, statement.line))
            proof.statements.append(statement)
            proof.ends_in_words, self.results = False, {}
            if statement.steps:
                self.last, self.chain = statement.steps[-1].right, len(proof.statements) - 1
                if all(step.relation == "=" for step in statement.steps):
                    self._result(self.last, statement.steps[-1].line)
        return None

    def passage(self, tokens: list[Token], keyword: str) -> None:
        if keyword in ("have", "show"):
            has_label = len(tokens) > 2 and tokens[2].text == ":"
            self.parser.labels |= {tokens[1].text} if has_label else set()
            tokens = tokens[3:] if has_label else tokens[1:]
        found = prose.passage(tokens, self.parser.names)
        self.lemmas += found.lemmas()
        self.proof.words += len(found.words)
        self.proof.ends_in_words = bool(found.tail)
        formulas = _conditions_first(found.formulas)
        may_define = keyword not in ("have", "show")
        while formulas:
            formula = formulas.pop(0)
            if formula.concludes or (formula.opens_sentence and self._case_is_over()):
                self.case = None
            if self.results and not {"otherwise", "else"}.isdisjoint(formula.lead):
                self.case = _negated(next(reversed(self.results.values()))[0])
            self._formula(formula, formulas if may_define else None, "have" if keyword == "have" else "claim")

    def _case_is_over(self) -> bool:
        return self.case is not None and text(self.case) in self.results

    def _formula(self, formula: MathRun, ahead: list[MathRun] | None, keyword: str) -> None:
        if condition := self.parser.condition(formula.tokens):  # such as k = y, which is never a claim
            is_range = bool(ahead) and ahead is not None and ".." in ahead[0].lead
            self.case = condition if formula.is_supposed and not is_range else self.case
            return None
        if goal := self._goal_as_vectors(formula):
            keyword = "condition" if formula.is_supposed else "aim" if formula.is_announced else keyword
            return self._keep([replace(goal, line=formula.line)], keyword, False, formula)
        terms = formula.terms()
        if len(terms) == 1:
            return self._mention(formula, ahead)
        symbol = self._defined(formula) if ahead is not None else None
        if symbol and symbol.kind != "let":
            return None
        if defined := symbol.body if symbol else None:
            terms = terms[1:]
        is_labelled = not defined and ahead is not None and self._is_label(terms[0][1], ahead)
        nodes = [defined if defined or is_labelled else self._term(terms[0][1], formula, ahead)]
        nodes += [self._term(tokens, formula, ahead) for _, tokens in terms[1:]]
        continued = not defined and not terms[0][1]
        if continued:
            nodes[0] = self.last or self.problem.target.expression
        links = _links([sign for sign, _ in terms], nodes)
        is_tentative = formula.is_supposed and not defined
        if is_tentative or formula.is_cut or formula.lead or formula.tokens[0].text == "-":
            self.proof.unsure.add(formula.line)
        keyword = "condition" if is_tentative else "aim" if formula.is_announced else keyword
        try:
            self._keep(links, keyword, continued, formula)
        except Invalid as fault:
            self.proof.faults.append(fault)
        if not formula.is_aside:
            self.last = next((node for node in nodes[::-1] if node), None)
        if nodes[-1] and not (formula.is_reason or is_tentative) and formula.terms()[-1][0].text == "=":  # type: ignore[union-attr]
            self._result(nodes[-1], formula.tokens[-1].line)
        return None

    def _goal_as_vectors(self, formula: MathRun) -> Step | None:
        """The goal `a[k] = b[k]`, if the formula is `a = b`."""
        written = sorted(token.text for token in formula.tokens)
        for goal in self.problem.target.steps:
            names = [side.sym.name for side in (goal.left, goal.right) if side.op == "name" and side.args]
            if goal.relation == "=" and sorted([*names, "="]) == written:
                return goal
        return None

    def _is_label(self, tokens: list[Token], ahead: list[MathRun]) -> bool:
        """Whether a chain starts with a word for its subject, as in `Cov = ...` or `LHS = ...`."""
        word = tokens[0].text if len(tokens) == 1 else ""
        if len(word) < 2 or not word.isalpha() or not word[0].isupper():
            return False
        try:
            self._expression(tokens, ahead)
        except UnknownName:
            self.parser.readings.append((tokens[0].line, f"`{word}` as a mere label"))
            return True
        except Invalid:
            return False
        return False

    def _keep(self, links: list[Step], keyword: str, continued: bool, formula: MathRun) -> None:
        """Add the links as a statement, or to the one that they continue."""
        statements, place = self.proof.statements, None
        if links and self.case and all(link.relation in ("=", "<=", ">=") for link in links):
            sides = [times([self.case, grouped(side)]) for side in (links[0].left, *(s.right for s in links))]
            links = [replace(link, left=sides[n], right=sides[n + 1]) for n, link in enumerate(links)]
        elif self.case:
            keyword = "condition"
        wanted = self._equation_to_solve(links, continued) if keyword == "claim" else None
        links = links[:-1] if wanted else links
        if links and continued and self.chain is not None and not self.case:
            place, before = self.chain, statements[self.chain]
            statements[place] = replace(before, steps=self.parser.extended(before.steps, links))
        elif links:
            place = len(statements)
            statements.append(Statement(keyword, formula.line, steps=self.parser.extended((), links)))
        if wanted:
            statements.append(Statement("condition", wanted.line, steps=self.parser.extended((), [wanted])))
        if not formula.is_aside:
            self.chain = None if wanted else place

    def _equation_to_solve(self, links: list[Step], continued: bool) -> Step | None:
        """A last link that is most likely meant as a condition: `R'(c) = ... = 0`, or `c = m`."""
        if not links or links[-1].relation != "=" or self.problem.target.expression:
            return None
        has_start = continued and self.chain is not None
        start = self.proof.statements[self.chain or 0].terms[0] if has_start else links[0].left
        is_solved = start.op == "name" and start.sym.kind == "var" and len(links) == 1 and not continued
        if is_solved and all(goal.relation != "=" for goal in self.problem.target.steps):
            return links[-1]
        point = start.args[0].args[0].symbol if start.op == "grad" else None
        is_zero = links[-1].right.op == "num" and not links[-1].right.value
        is_constrained = any(
            n.symbol is point for g in self.problem.givens for n in g.left.walk() if n.op == "array"
        )
        return links[-1] if is_zero and point and point.kind == "var" and not is_constrained else None

    def _term(self, tokens: list[Token], formula: MathRun, ahead: list[MathRun] | None) -> Node | None:
        """One side of a relation, or None if it is missing or cannot be read."""
        try:
            return self._expression(tokens, ahead) if tokens else None
        except Invalid as fault:
            if not (formula.states_log_bound or (formula.is_supposed and len(formula.tokens) <= 5)):
                is_minor = formula.is_reason or formula.is_supposed
                (self.proof.passed_over if is_minor else self.proof.faults).append(fault)
        return None

    def _expression(self, tokens: list[Token], ahead: list[MathRun] | None) -> Node:
        try:
            return self.parser.expression(tokens)
        except UnknownName as fault:
            stem = fault.name.partition("_")[0]
            for later in (ahead or [])[:_LOOKAHEAD]:  # "..., where S = ..."
                if (
                    later.is_reason
                    and later.tokens[0].text.partition("_")[0] == stem
                    and self._defined(later)
                ):
                    assert ahead is not None
                    ahead.remove(later)
                    return self._expression(tokens, ahead)
            below = (token.text[1:].partition("_")[0] for token in tokens if token.text[0] == "d")  # dL/dt_j
            if any(self.parser.takes_as_variable(name, tokens) for name in (stem, *below)):
                return self._expression(tokens, ahead)
            raise

    def _defined(self, formula: MathRun) -> Symbol | None:
        """If the formula starts by giving a new name a meaning, define and return it."""
        terms = formula.terms()
        if len(terms) < 2 or not terms[0][1] or not terms[1][1] or terms[1][0].text != "=":  # type: ignore[union-attr]
            return None
        statement = self.parser.definition(terms[0][1], terms[1][1])
        if statement is None:
            return None
        self.proof.statements.append(statement)
        return statement.symbols[0]

    def _mention(self, formula: MathRun, ahead: list[MathRun] | None) -> None:
        """A formula with no relation: the start of a chain, a result, or what the words are about."""
        starts_chain = bool(ahead) and ahead is not None and not ahead[0].terms()[0][1] and not ahead[0].lead
        if starts_chain and not (formula.is_reason and self.last):
            self.last, self.chain = self._term(formula.tokens, formula, ahead), None
        elif formula.is_given_as_result and self.problem.target.expression:
            if node := self._term(formula.tokens, replace(formula, is_aside=True), ahead):
                self._result(node, formula.line)
                if {"answer", "result"}.isdisjoint(formula.lead):  # it may be the value of something else
                    self.proof.unsure.add(formula.line)
        elif not formula.lead and len(formula.tokens) > 5:
            self._term(formula.tokens, formula, ahead)

    def _result(self, node: Node, line: int) -> None:
        key = text(self.case) if self.case else ""
        self.results.pop(key, None)
        self.results[key] = (self.case, node, line)

    def finished(self) -> Proof:
        proof, parser = self.proof, self.parser
        named = [name for name in LEMMAS if name in self.lemmas]
        for position, statement in enumerate(proof.statements):
            steps = tuple(_citing(step, named) for step in statement.steps)
            proof.statements[position] = replace(statement, steps=steps)
        proof.result, proof.lemmas = self._last_result(), tuple(named)
        proof.readings = list(dict.fromkeys(parser.readings))
        proof.unsure |= {line for line, _ in proof.readings}
        proof.faults = sorted([*proof.faults, *parser.refusals], key=lambda fault: fault.line or 0)
        witnesses = tuple(statement for statement in proof.statements if statement.witnessed)
        own = {symbol.name: symbol for symbol in parser.names.values() if symbol.kind == "var"}
        proof.problem = Problem((*self.problem.statements, *witnesses), self.problem.names | own)
        return proof

    def _last_result(self) -> Step | None:
        expression = self.problem.target.expression
        if expression is None or not self.results:
            return None
        case, value, line = [*self.results.values()][-1]
        if case is None:
            return Step(expression, "=", value, line)
        by_case = [times([each, grouped(node)]) for each, node, _ in self.results.values() if each]
        if len(by_case) == 1 and "" in self.results:  # a remark on one case of the result above
            return Step(expression, "=", *self.results[""][1:])
        return Step(expression, "=", Node("add", tuple(by_case)), line)


def _citing(step: Step, named: list[str]) -> Step:
    """A lemma that the words name anywhere counts as cited at every step that might use it."""
    parts = [node for side in (step.left, step.right) for node in side.walk()]
    is_plain = step.relation == "=" and (len(parts) > 9 or any(node.op not in _SIMPLE for node in parts))
    return replace(step, offered=() if is_plain else tuple(named))


def _links(signs: list[Token | None], nodes: list[Node | None]) -> list[Step]:
    """The steps of a chain. One term that could not be read is bridged by the relations on its two sides."""
    links: list[Step] = []
    left, passed = nodes[0], []
    for sign, node in zip(signs[1:], nodes[1:], strict=True):
        assert sign is not None
        passed.append(sign.text)
        if node:
            strongest = next(r for r in ("!=", "<", ">", "<=", ">=", "=") if r in passed)
            links += [Step(left, strongest, node, sign.line)] if left else []
            left, passed = node, []
    return links


def _conditions_first(formulas: list[MathRun]) -> list[MathRun]:
    """ "a = b if j = k" as "if j = k, a = b"."""
    result: list[MathRun] = []
    for position, formula in enumerate(formulas):
        after = formulas[position + 1] if position + 1 < len(formulas) else None
        is_last = after is None or after.opens_sentence or after.line != formula.line or "and" in after.lead
        trails = result and result[-1].tokens[-1].line == formula.line and not formula.opens_sentence
        if formula.lead[-1:] in (["if"], ["for"], ["when"]) and trails and is_last:
            result[-1:] = [formula, replace(result[-1], opens_sentence=False)]
        else:
            result.append(formula)
    return result


def _negated(indicator: Node | None) -> Node | None:
    return indicator and replace(indicator, op="ne" if indicator.op == "eq" else "eq")
