"""A proof as it was written: statements with keywords, and formulas among sentences, in any mixture.

Words only ever say how a formula is to be tried. Whatever they say, no formula is used before it is proved.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile

from mclib.proofs.limits import Invalid, Misfit, Refusal, TooLong
from mclib.proofs.reading import prose, roles
from mclib.proofs.reading.chains import Chain, Side, chosen
from mclib.proofs.reading.lexer import KEYWORDS, RELATIONS, Lines, Token, blocks, spelt, tokens
from mclib.proofs.reading.parser import Parser, Passes, is_marker
from mclib.proofs.reading.prose import MathRun
from mclib.proofs.reading.readings import Reading
from mclib.proofs.reading.results import Results
from mclib.proofs.syntax import LEMMAS, Node, Problem, Statement, Step, has_derivative, numeral, symbols_in

_WORDS_THAT_MAY_ARGUE = 15
_CHAINS_TO_GO_ON = 4  # the latest ones, of which a row that starts with a relation may continue any
_FOR_SOME = {("for", "these"), ("for", "those"), ("for", "such")}  # a condition that only words state
_SIMPLE = ("name", "num", "div", "add", "neg", "group")  # all that a lemma's case of equality is made of


@dataclass
class Proof:
    problem: Problem  # with the names and witnesses that the proof brings in
    statements: list[Statement] = field(default_factory=list)
    result: Step | None = None  # of a `find`: its expression, equated with the value that is stated last
    is_result_unread: bool = False
    lemmas: tuple[str, ...] = ()  # those that its words name
    faults: list[Invalid] = field(default_factory=list)  # what breaks a rule, or cannot be read
    passed_over: list[Invalid] = field(default_factory=list)  # reasons and conditions that cannot be read
    readings: list[tuple[int, str]] = field(default_factory=list)
    doubted: dict[int, str] = field(default_factory=dict)  # why a line that is false may have been misread
    unsure: set[int] = field(default_factory=set)  # lines whose words may qualify them
    words: int = 0
    ends_in_words: bool = False
    ends_in_doubt: bool = False  # its last formula is false in every way that could be guessed
    gives_up: bool = False  # it says that it is unfinished, so its words hold no argument

    @property
    def is_partly_unread(self) -> bool:
        """Whether a person might find more in it than the checker did."""
        unread = [fault for fault in self.faults if not isinstance(fault, Refusal)]
        return bool(unread or self.passed_over) or (self.words >= _WORDS_THAT_MAY_ARGUE and not self.gives_up)


def without_pasted(lines: Lines, posed: Lines) -> Lines:
    """The lines of a proof, but for the statements of the problem, `posed`, that it repeats word for word."""
    statements = [[token.text for token in statement] for statement in posed]
    pasted = (block for block in blocks(lines) if [token.text for token in block] in statements)
    numbers = {token.line for block in pasted for token in block}
    return [line for line in lines if line[0].line not in numbers]


def read_proof(lines: Lines, problem: Problem, holds: Passes, remarks: Iterable[str] = ()) -> Proof:
    """Read a proof. Raises only TooLong: other faults are in the result, with all that could be read."""
    if lines and is_marker(lines[0], "proof"):
        lines = lines[1:]
    if lines and is_marker(lines[-1], "qed"):
        lines = lines[:-1]
    reading = _ProofReader(problem, holds)
    reading.lemmas += prose.lemmas_named(" ".join(remarks))
    written = list(takewhile(lambda line: not _has_gap(line), lines))
    if rest := lines[len(written) :]:
        message = "Replace `???` by a formula. From here on, nothing is checked."
        reading.proof.faults.append(Refusal(message, rest[0][0].line))
    for block in blocks(written):
        if block[0].text in KEYWORDS:
            reading.statement(block)
        else:
            reading.passage(block, "claim")
    return reading.finished()


def _has_gap(line: list[Token]) -> bool:
    """Whether `???` stands for a side of a relation, as in a proof that a sheet has begun."""
    return any(a.text in RELATIONS and b.text == "?" for a, b in pairwise(line))


class _ProofReader:
    def __init__(self, problem: Problem, holds: Passes) -> None:
        self.target, self.parser, self.proof = problem.target, Parser(problem, holds), Proof(problem)
        self.lemmas: list[str] = []
        sought = self.target.expression
        self.results = Results(sought)
        # What a formula continues if it starts with a relation.
        self.last = [Reading(sought, "Nothing stands before this.")] if sought else []
        self.case: Node | None = None  # the indicator of the case under discussion
        self.is_case_answered = False  # the expression to find has a value in it
        self.has_assumed = False  # in words, or in a formula that was not read

    def statement(self, tokens: list[Token]) -> None:
        proof, keyword = self.proof, tokens[0].text
        try:
            statement = self.parser.statement(tokens)
        except TooLong:
            raise
        except (Refusal, Misfit) as refusal:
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
            proof.ends_in_words, self.results = False, Results(self.target.expression)
            if statement.steps:
                self.last = [Reading(statement.terms[-1])]
                if all(step.relation == "=" for step in statement.steps):
                    self.results.add(statement.terms[-1], statement.steps[-1].line)

    def passage(self, tokens: list[Token], keyword: str) -> None:
        if keyword in ("have", "show"):
            has_label = len(tokens) > 2 and tokens[2].text == ":"
            self.parser.labels |= {tokens[1].text} if has_label else set()
            tokens = tokens[3:] if has_label else tokens[1:]
        found, words, tail = prose.passage(tokens, {*self.parser.names, *self.parser.context.other_cases})
        self.lemmas += prose.lemmas_named(" ".join(words))
        self.lemmas += ["log_bound" for formula in found if formula.states_log_bound]
        self.proof.words += len(words)
        is_citation = 0 < len(tail) <= 4 and tail[0] in ("by", "using")  # the last formula's reason
        self.proof.ends_in_words = bool(tail) and not is_citation
        self.proof.gives_up = bool(prose.GIVING_UP.search(" ".join(words)))
        self.has_assumed |= not prose.LOOSE.isdisjoint(words)
        formulas = prose.arranged(found, self.parser.context.is_equivalence)
        for position, formula in enumerate(formulas):
            self._follow_words(formula)
            if keyword not in ("have", "show"):
                self.proof.statements += roles.definitions(self.parser, formula, formulas[position + 1 :])
            if condition := roles.as_condition(self.parser, formula):
                is_heading = not (formula.is_reason or condition.args[-1].op == "num")
                if formula.is_supposed or formula.opens_case or is_heading:
                    self.case, self.is_case_answered = condition, False
            elif not formula.has_relation:
                self._mention(formula)
            elif not formula.defines or formula.defines.kind == "let" or len(formula.sides) > 2:
                self._formula(formula, "have" if keyword == "have" else "claim")

    @property
    def _is_case_testable(self) -> bool:
        """An order with an index may hold in every sample, so nothing shows that a step can do without it."""
        return bool(self.case and (not self.case.free or all(side.is_integer for side in self.case.args)))

    def _follow_words(self, formula: MathRun) -> None:
        """Heed what the words before a formula say of cases and assumptions."""
        is_past_answer = self.is_case_answered and (formula.opens_sentence or formula.infers)
        if formula.concludes or is_past_answer or (formula.infers and not self._is_case_testable):
            self.case = None
        if not {"otherwise", "else"}.isdisjoint(formula.lead):
            self.case = roles.otherwise(next((s.case for s in self.proof.statements[::-1] if s.case), None))
            self.is_case_answered = False
        if "zero" in formula.said or (formula.lead[-1:] == ["to"] and spelt(formula.tokens) == "0"):
            self._set_derivative_to_zero(formula.line)

    def _set_derivative_to_zero(self, line: int) -> None:
        """Suppose that the derivative which was worked out last is 0, as "set this to zero" does."""
        starts = ((each.terms[0].bare(), each) for each in self.proof.statements[::-1] if each.steps)
        for derivative, statement in [start for start in starts if start[0].op == "grad"][:1]:
            step = Step(derivative, "=", numeral(0), line)
            if statement.keyword != "condition" and self._is_set_to_zero([step]):
                self._keep([step], "condition")

    def _formula(self, formula: MathRun, keyword: str) -> None:
        is_supposed = formula.is_supposed and not formula.defines
        sides, faults = self._sides(formula)
        chain = chosen(sides, self._may_be_supposed if is_supposed else self._holds, self.parser.context)
        links, end = chain.links, chain.nodes[-1]
        self._note(formula, chain, faults)
        is_zeroed = links and links[-1].right.form == numeral(0).form and not has_derivative(links[0].left)
        may_be_stationary = formula.speaks_of_optimum or (is_zeroed and formula.relations == ["="])
        if may_be_stationary and not all(map(self._holds, links)):
            self._set_derivative_to_zero(formula.line)
        is_testable = links and self._is_case_testable
        is_general = is_testable and all(self.parser.holds(link, self.case) for link in links)
        if is_general:
            self.parser.doubted |= {link.line: "it may be meant for the case above" for link in links}
        case = None if is_general else self.case
        if is_supposed or (not case and self._is_solved(links)):
            keyword = "condition"
        elif formula.is_announced:
            keyword = "aim"
        zero = [links.pop()] if keyword == "claim" and not case and self._is_set_to_zero(links) else []
        end = zero[0].left if zero else end
        try:
            self._keep(links, keyword, case, formula.line)
            self._keep(zero, "condition")
        except TooLong:
            raise
        except Invalid as fault:
            self.proof.faults.append(fault)
        if not formula.is_aside:
            self.last = [Reading(end), *self.last[: _CHAINS_TO_GO_ON - 1]] if end else []
        last = formula.sides[-1]
        is_sought = any(self.results.is_sought(node) for node in chain.nodes if node)
        is_beside_the_point = keyword == "condition" or (formula.is_reason and not is_sought)
        if last.relation != "=" or is_beside_the_point or (zero and not links):
            return
        label = re.fullmatch(r"([A-Za-z_]+)(\(\w+\))?|", spelt(last.tokens))  # as in "... = H(p)"
        is_new_name = label and label[1] not in self.parser.names
        if end and (links or not case):
            self.results.add(end, formula.last_line, case)
            self.is_case_answered = self.is_case_answered or is_sought
        elif not (end or is_new_name) and is_sought:
            self.results.is_unread = True

    def _holds(self, step: Step) -> bool:
        return self.parser.holds(roles.under(self.case, step))

    def _may_be_supposed(self, step: Step) -> bool:
        """A supposition need not hold, but one about a letter that nobody declared says nothing."""
        symbols = symbols_in(*step.sides)
        return not any(symbol.own and symbol.kind == "var" for symbol in symbols) or self._holds(step)

    def _sides(self, formula: MathRun) -> tuple[list[Side], list[Invalid]]:
        """Read each side of a formula in every way."""
        symbol, faults = formula.defines, []
        sides = [replace(side) for side in formula.sides[bool(symbol) :]]
        for side in (each for each in sides if each.tokens):
            try:
                side.readings = self.parser.side(side.tokens)
                is_first_on_line = side.sign is None and formula.starts_line
                if is_first_on_line and side.tokens[0].text == "-" and side.tokens[1].gap:
                    side.readings += self.parser.side(side.tokens[1:])  # the dash of a list
            except Invalid as fault:
                faults.append(fault)
        if symbol and symbol.kind == "let" and symbol.body:
            sides[0].readings = [Reading(symbol.body, self.parser.context.doubtful.get(symbol, ""))]
        elif not sides[0].tokens:
            sides[0].readings = self.last
        if sides[0].readings and not has_derivative(sides[0].readings[0].value) and formula.subject:
            equals = Token("sign", "=", formula.line)
            sides[:1] = Side(None, [], self._subjects(formula)), replace(sides[0], sign=equals)
        return sides, faults

    def _subjects(self, formula: MathRun) -> list[Reading]:
        """List what may be meant by "the gradient" or "the Hessian": that of the latest functions."""
        functions = [symbol.name for symbol in self.parser.names.values() if symbol.kind == "function"]
        found = []
        for function in functions[:-4:-1]:
            with suppress(Invalid):
                derivative = self.parser.side(tokens(f"{formula.subject} {function}", formula.line))[0]
                found.append(replace(derivative, doubt="The words may mean something else."))
        return found

    def _note(self, formula: MathRun, chain: Chain, faults: list[Invalid]) -> None:
        """Record what was not read, and why a false step may have been misread."""
        proof, doubted, faults = self.proof, self.parser.doubted, [*faults, *chain.faults]
        if not (formula.states_log_bound or (formula.is_supposed and len(formula.tokens) <= 5)):
            is_minor = formula.is_reason or formula.is_supposed
            (proof.passed_over if is_minor else proof.faults).extend(faults)
            proof.ends_in_doubt = proof.ends_in_doubt if is_minor else bool(chain.faults)
            self.has_assumed = self.has_assumed or (formula.is_supposed and bool(faults))
        self.parser.readings += chain.notes
        doubted |= chain.doubted
        if faults and formula.is_aside and not any(map(str.isalpha, formula.lead)):
            doubted[formula.line] = "what stands beside it was not read"
        lines = [link.line for link in chain.links]
        is_for_some = any(pair in _FOR_SOME for pair in pairwise(formula.said))
        if self.has_assumed or is_for_some:
            doubted |= dict.fromkeys(lines, "it may rest on an assumption that was not read")
        if self.parser.context.is_equivalence and any(link.left.text != "statement" for link in chain.links):
            doubted |= dict.fromkeys(lines, "it may be one of a chain of statements. Join them by `<=>`")
        doubted |= dict.fromkeys(formula.cut, "a word beside it may be a part of it")
        proof.unsure |= {formula.line} if formula.may_be_qualified else set()

    def _keep(self, links: list[Step], keyword: str, case: Node | None = None, line: int = 0) -> None:
        """Add the links as a statement, or to the one that they continue."""
        statements, steps = self.proof.statements, [roles.under(case, link) for link in links]
        for place, before in enumerate(statements if steps else ()):
            may_go_on = before.keyword in ("have", "show") or before.keyword == keyword == "claim"
            if may_go_on and before.terms[-1] is steps[0].left:
                statements[place] = replace(before, steps=self.parser.extended(before.steps, steps))
                return
        is_chain = not case or all(link.relation in ("=", "<=", ">=") for link in links)
        for some in filter(None, [steps] if is_chain else [[step] for step in steps]):
            chain = self.parser.extended((), some)
            statements.append(Statement(keyword, line or some[0].line, steps=chain, case=case))

    def _is_solved(self, links: list[Step]) -> bool:
        """Whether a chain such as `c = m` gives a variable a value, which it does not have in general."""
        if not links or any(link.relation != "=" for link in links):
            return False
        start = links[0].left.bare()
        is_goal = any(goal.relation == "=" and goal.left.op == "name" for goal in self.target.steps)
        is_variable = start.op == "name" and start.sym.kind == "var"
        is_claim = is_goal or self.results.is_sought(start)
        return is_variable and not is_claim and not self.parser.holds(links[0])

    def _is_set_to_zero(self, links: list[Step]) -> bool:
        """Whether a chain such as `R'(c) = ... = 0` ends on a condition."""
        if not links or links[-1].relation != "=" or links[-1].right.form != numeral(0).form:
            return False
        start = links[0].left.bare()
        point = start.args[0].args[0].symbol if start.op == "grad" else None
        return point is not None and point.kind == "var" and not self.parser.holds(links[-1])

    def _mention(self, formula: MathRun) -> None:
        """A formula with no relation: a derivative, a result, or what the words are about."""
        is_result = formula.is_given_as_result and self.target.expression is not None
        is_displayed = not formula.lead and len(formula.tokens) > 5
        if not (formula.subject or is_result or is_displayed):
            return
        sides, faults = self._sides(formula)
        sure = [each.value for each in sides[-1].readings if not each.doubt]
        if (chain := chosen(sides, self.parser.holds, self.parser.context)).links:
            self._note(formula, chain, [])
            self._keep(chain.links, "claim")
            self.results.add(chain.links[-1].right, formula.line)
        elif is_result and sure:
            fitting = (node for node in sure if self.parser.holds(self.results.equated(node, formula.line)))
            self.results.add(next(fitting, sure[0]), formula.line, self.case)
            self.is_case_answered = {"term", "terms"}.isdisjoint(formula.lead)  # their sum is to come
            if {"answer", "result"}.isdisjoint(formula.lead):
                self.parser.doubted[formula.line] = "it may be the value of something else"
        elif len(formula.tokens) > 5:
            (self.proof.passed_over if formula.lead or is_result else self.proof.faults).extend(faults)

    def finished(self) -> Proof:
        proof, parser = self.proof, self.parser
        named = [name for name in LEMMAS if name in self.lemmas]
        for position, statement in enumerate(proof.statements):
            steps = tuple(_citing(step, named) for step in statement.steps)
            proof.statements[position] = replace(statement, steps=steps)
        proof.result, proof.is_result_unread = self.results.last(), self.results.is_unread
        proof.lemmas, proof.doubted = tuple(named), parser.doubted
        proof.readings = list(dict.fromkeys(parser.readings))
        proof.faults = sorted([*proof.faults, *parser.refusals], key=lambda fault: fault.line or 0)
        terms = [term for statement in proof.statements if statement.steps for term in statement.terms]
        proof.problem = parser.widened(*terms, *([proof.result.right] if proof.result else []))
        return proof


def _citing(step: Step, named: list[str]) -> Step:
    """A lemma that the words name anywhere counts as cited at every step that might use it."""
    parts = [node for side in step.sides for node in side.walk()]
    is_plain = step.relation == "=" and (len(parts) > 9 or any(node.op not in _SIMPLE for node in parts))
    return replace(step, offered=() if is_plain else tuple(named))
