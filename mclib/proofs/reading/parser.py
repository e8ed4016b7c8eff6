"""The grammar of statements: a problem, and the proof that follows it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from mclib.proofs.limits import MAX_FREE_INDICES, MAX_STEPS, Invalid, Refusal, TooLong
from mclib.proofs.printing import text
from mclib.proofs.reading import declarations, lexer
from mclib.proofs.reading.build import upright
from mclib.proofs.reading.chains import NOT_ENTRYWISE, as_indicators, chosen, sides_of
from mclib.proofs.reading.cursor import Context
from mclib.proofs.reading.derivatives import Reader
from mclib.proofs.reading.lexer import ARROWS, DEFINITENESS, Lines, Token, split_at
from mclib.proofs.reading.readings import Reading, Readings, readings
from mclib.proofs.reading.shorthand import with_zero_logs
from mclib.proofs.syntax import LEMMAS, Node, Problem, Statement, Step, free_indices, numeral, symbols_in

Passes = Callable[[Step, Problem], bool]
_Reasons = dict[int, list[str]]  # the names that are cited on each line
_PLAIN_REASONS = ("algebra", "definition", "linearity", "symmetry", "assumption", "hypothesis", "expansion")


def split(text: str) -> tuple[Lines, Lines]:
    """The statements of a file before its line `proof`, and the lines after it."""
    lines = lexer.token_lines(text)
    end = next((position for position, line in enumerate(lines) if is_marker(line, "proof")), len(lines))
    return lexer.statements(lines[:end]), lines[end + 1 :]


def is_marker(tokens: list[Token], word: str) -> bool:
    return [token.text for token in tokens] in ([word], [word, ":"])


def parse_problem(lines: Lines, needs_target: bool = True) -> Problem:
    parser = Parser()
    problem = Problem(tuple(parser.statement(tokens) for tokens in lines), parser.names)
    targets = problem.all("goal", "find")
    if len(targets) > 1:
        raise Invalid("A problem has only one `goal` or `find`.", targets[1].line)
    if needs_target and not targets:
        raise Invalid("The problem has no `goal` or `find` line.")
    return problem


def parse_expression(text: str, problem: Problem) -> Node:
    tokens = [token for line in lexer.token_lines(" ".join(text.split())) for token in line]
    if not tokens:
        raise Invalid("Expected an expression, but there is none.")
    return _only(Parser(problem).side(tokens, typed=True), tokens[0].line)


def _only(found: Readings, line: int) -> Node:
    """A problem must say what it means."""
    if len(found) > 1:
        first, second = (text(reading.value)[:90] for reading in found[:2])
        raise Invalid(f"This is ambiguous: it may be `{first}` or `{second}`. Put in brackets.", line)
    return found[0].value


class Parser:
    """Reads a problem, or with one given, the statements and formulas of its proof.

    `holds` tries a step on samples of a problem, to choose among the readings of a formula.
    """

    def __init__(self, problem: Problem | None = None, holds: Passes = lambda *_: True) -> None:
        self.context, self._holds = Context(problem), holds
        self.problem, self.names, self.own = self.context.problem, self.context.names, self.context.own
        self.labels = {given.label for given in self.problem.all("given")}
        self.readings: list[tuple[int, str]] = []  # lines with several, and the one that was taken
        self.doubted: dict[int, str] = {}  # why a line that is false may have been misread
        self.refusals: list[Refusal] = []  # citations that break a rule, and are left out
        self.witnesses: list[Statement] = []
        self.step_count = 0

    def widened(self, *nodes: Node) -> Problem:
        """The problem, with the witnesses of the proof and the variables that it brings in for `nodes`."""
        own = (s for s in (*self.names.values(), *symbols_in(*nodes)) if s.own and s.kind == "var")
        names = self.problem.names | {f"{symbol.name} {symbol.serial}": symbol for symbol in own}
        return Problem((*self.problem.statements, *self.witnesses), names)

    def holds(self, step: Step, unless: Node | None = None) -> bool:
        """Try a step on samples, and if need be on those in which the indicator `unless` is 0."""
        problem = self.widened(*step.sides)
        if unless and not unless.free:  # one with an index is 0 somewhere in most samples
            outside = Statement("given", 0, steps=(Step(unless, "<", numeral(1), 0),))
            problem = replace(problem, statements=(*problem.statements, outside))
        return self._holds(step, problem)

    def side(self, tokens: list[Token], typed: bool = False) -> Readings:
        """Read one side of a relation. A vector stands as a column, whichever way it was written."""
        found = readings(tokens, self.context, typed, lambda reader: Reading(upright(reader.expression())))
        return [replace(each, value=self._with_zero_logs(each.value)) for each in found]

    def sure(self, tokens: list[Token]) -> Node | None:
        """Return the usual reading of a side, unless it has none or that rests on a guess."""
        with suppress(Invalid):
            reading = self.side(tokens)[0]
            return None if reading.doubt else reading.value
        return None

    def _with_zero_logs(self, node: Node) -> Node:
        return with_zero_logs(node) if self.context.has_zero_logs else node

    def statement(self, tokens: list[Token]) -> Statement:
        keyword, line = tokens[0].text, tokens[0].line
        self._check_place(tokens)
        rest = tokens[1:] or [Token("end", "", line)]
        if keyword == "let":
            return self.definition(rest, typed=True)
        if keyword in ("given", "goal", "have", "show"):
            return self._chain(tokens)
        reader = Reader(rest, self.context, True, {})
        if keyword == "allow":
            return Statement(keyword, line, names=reader.whole(reader.listed, declarations.lemma))
        if keyword == "find":
            reader.accept(":")
            sought = split_at(rest[reader.position :], ("using",))[0]
            reader.position += len(sought)
            names = reader.whole(reader.listed, declarations.usable) if reader.accept("using") else ()
            expression = _only(self.side(sought or rest[-1:], typed=True), line)
            return Statement(keyword, line, expression=expression, names=names)
        return Statement(keyword, line, symbols=reader.whole(declarations.variables, reader, keyword))

    def definition(self, tokens: list[Token], typed: bool) -> Statement:
        """Read `name = ...`, with the subscripts or parameters of the name, and declare it."""
        line = tokens[0].line
        found = readings(tokens, self.context, typed, declarations.definition)
        symbol, body = found[0].defines, found[0].value if self.own else _only(found, line)
        assert symbol is not None
        if symbol.kind == "var":
            witness = Statement("let", line, symbols=(self.context.declare(symbol, line),), expression=body)
            if witness.witnessed:  # worked out now, so that a fault in it is one of this statement
                self.witnesses.append(witness)
            return witness
        symbol = self.context.declare(replace(symbol, body=self._with_zero_logs(body)), line)
        if sum(not each.doubt for each in found) != 1:
            self.context.doubtful[symbol] = found[0].doubt or f"`{symbol.name}` may have been misread."
        return Statement("let", line, symbols=(symbol,))

    def _check_place(self, tokens: list[Token]) -> None:
        keyword, line = tokens[0].text, tokens[0].line
        # A line such as "given that ..." is a sentence, and may yet be read as one.
        fault = Invalid if tokens[1:] and tokens[1].text in ("that", "the", "this", "a", "by") else Refusal
        if keyword in ("proof", "qed"):
            place = "once, between the problem and its proof" if keyword == "proof" else "at the very end"
            fault = Refusal if len(tokens) == 1 else Invalid
            raise fault(f"`{keyword}` stands alone on a line, {place}.", line)
        if self.own and keyword not in ("let", "index", "have", "show"):
            raise fault(
                f"`{keyword}` belongs to the problem. A proof may add definitions (`let`) and facts "
                "that it proves (`have`), but no assumptions.",
                line,
            )
        if not self.own and keyword in ("have", "show"):
            raise Invalid(f"Put a line `proof` before the first `{keyword}`.", line)

    def _chain(self, tokens: list[Token]) -> Statement:
        keyword, line, refusals = tokens[0].text, tokens[0].line, list[Refusal]()
        tokens, reasons = self._take_reasons(tokens, refusals) if self.own else (tokens, {})
        has_label = len(tokens) > 2 and tokens[1].kind != "sign" and tokens[2].text == ":"
        label = tokens[1].text if has_label else ""
        if label and (label in self.labels or label in LEMMAS):
            raise Refusal(f"`{label}` already names a fact or a lemma. Choose another name.", line)
        tokens = tokens[1 + has_label :]
        tokens = tokens[1:] if tokens and tokens[0].text == ":" else tokens
        arrows = [token.text for token in tokens if token.text in ARROWS]
        if arrows and len(parts := split_at(tokens, ARROWS)) > len(arrows) and all(parts):
            tokens = as_indicators(parts, arrows)
        sides = sides_of(tokens)
        for side in sides:
            end = Token("end", "", side.sign.line if side.sign else line)
            side.readings = self.side(side.tokens or [end], typed=True)
            if not self.own:
                _only(side.readings, side.tokens[0].line)
        rank = max(len(side.readings[0].value.axes) for side in sides)
        for sign in (side.sign for side in sides if side.sign):
            if (sign.text == "!=" and rank) or (sign.typed in DEFINITENESS and rank == 2):
                raise Invalid(NOT_ENTRYWISE, sign.line)
        if len(sides) < 2:
            raise Invalid("Expected a relation such as `=` or `<=`, but the formula ends.", tokens[-1].line)
        chain = chosen(sides, self.holds, None)
        if chain.faults:
            raise chain.faults[0]
        steps = []
        for number, (step, side) in enumerate(zip(chain.links, sides[1:], strict=True)):
            start = step.line if number else tokens[0].line
            cited = (name for at in reasons if start <= at <= side.tokens[-1].line for name in reasons[at])
            steps.append(replace(step, cited=tuple(dict.fromkeys(cited))))
        statement = Statement(keyword, line, label, self.extended((), steps))
        self.labels.add(label)
        self.refusals += refusals
        self.readings += chain.notes
        self.doubted |= chain.doubted
        self.context.givens += steps if keyword == "given" else []
        return statement

    def _take_reasons(self, tokens: list[Token], refusals: list[Refusal]) -> tuple[list[Token], _Reasons]:
        """Separate each `by a, b`, which runs to the end of its line, from the mathematics."""
        kept: list[Token] = []
        reasons: _Reasons = {}
        citing, last = False, tokens[0]
        for token in tokens:
            citing = citing and (token.line == last.line or (last.text == "," and token.kind != "sign"))
            if token.text == "by":
                citing = True
            elif not citing:
                kept.append(token)
            elif token.text != "," and (token.text != "and" or "and" in self.labels):
                try:
                    name = self._citation(token, is_listed=last.text in ("by", ",", "and"))
                    reasons.setdefault(kept[-1].line, []).append(name)
                except Refusal as refusal:
                    refusals.append(refusal)
            last = token
        if last.text == "by":
            raise Invalid("Name a lemma or a fact after `by`.", last.line)
        return kept, reasons

    def _citation(self, token: Token, is_listed: bool) -> str:
        """Raises Invalid for what may be words, and Refusal for a name that may not be cited."""
        name = token.text
        if name in LEMMAS and name not in self.problem.allowed:
            allowed = ", ".join(f"`{lemma}`" for lemma in self.problem.allowed) or "no lemma"
            raise Refusal(f"`{name}` may not be used here: this problem allows {allowed}.", token.line)
        if token.kind not in ("name", "number"):
            raise Invalid("`by` takes a list of names, and ends its line.", token.line)
        is_definition = name in self.names and self.names[name].kind in ("let", "function", "var")
        if name not in LEMMAS and name not in self.labels and not is_definition:
            is_word = not is_listed or name in _PLAIN_REASONS or name.lower() in LEMMAS
            raise (Invalid if is_word else Refusal)(
                f"`{name}` is not a lemma, a given, or a fact proved above this line. "
                "Plain algebra needs no `by`; a remark goes after `#`.",
                token.line,
            )
        return name

    def extended(self, chain: tuple[Step, ...], links: Sequence[Step]) -> tuple[Step, ...]:
        """A chain with more links, if they keep to the rules."""
        for link in links:
            chain = (*chain, link)
            signs = [step.relation[0] for step in chain if step.relation != "="]
            if "!" in signs and len(signs) > 1:
                raise Invalid("A chain with `!=` can have no other link than `=`.", link.line)
            if len(set(signs)) > 1:
                raise Invalid("All the inequalities of a chain must point the same way.", link.line)
            if len(free_indices(*link.sides)) > MAX_FREE_INDICES:
                raise Invalid(f"A step may have at most {MAX_FREE_INDICES} free indices.", link.line)
            self.step_count += 1
            if self.step_count > MAX_STEPS:
                raise TooLong(f"There are more than {MAX_STEPS} steps, which is the limit.", link.line)
        return chain
