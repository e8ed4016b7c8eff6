"""The grammar of statements: a problem, and the proof that follows it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from mclib.proofs.limits import MAX_FREE_INDICES, MAX_STEPS, Invalid, Refusal, TooLong
from mclib.proofs.printing import text
from mclib.proofs.reading.build import upright
from mclib.proofs.reading.chains import NOT_ENTRYWISE, as_indicators, chosen, sides_of
from mclib.proofs.reading.cursor import RESERVED, WORDS, Context
from mclib.proofs.reading.definitions import declared_indices, listed, read_definition
from mclib.proofs.reading.derivatives import Reader
from mclib.proofs.reading.lexer import (
    ARROWS,
    DEFINITENESS,
    KEYWORDS,
    Lines,
    Token,
    blocks,
    split_at,
    token_lines,
)
from mclib.proofs.reading.readings import Reading, Readings, readings
from mclib.proofs.reading.shorthand import with_zero_logs
from mclib.proofs.syntax import (
    LEMMAS,
    Node,
    Problem,
    Range,
    Statement,
    Step,
    Symbol,
    free_indices,
    named,
    numeral,
    ranges_of,
    reachable,
    substituted,
    symbols_in,
)

_PLAIN_REASONS = ("algebra", "definition", "linearity", "symmetry", "assumption", "hypothesis", "expansion")


def split(text: str) -> tuple[Lines, Lines]:
    """The statements of a file before its line `proof`, and the lines after it."""
    lines = token_lines(text)
    end = next((position for position, line in enumerate(lines) if is_marker(line, "proof")), len(lines))
    statements = blocks(lines[:end])
    for first, *_ in statements:
        if first.text.lower() not in KEYWORDS:
            raise Invalid(
                f"A line of a problem cannot start with {first.quoted}. Start it with a keyword such as "
                "`var`, `given` or `goal`, or with `#` for a comment. The proof follows a line `proof`.",
                first.line,
            )
        if first.text not in KEYWORDS:
            raise Invalid(f"Write `{first.text.lower()}` in lower case.", first.line)
    return statements, lines[end + 1 :]


def is_marker(tokens: list[Token], word: str) -> bool:
    return [token.text for token in tokens] in ([word], [word, ":"])


def parse_problem(lines: Lines, needs_target: bool = True) -> Problem:
    parser = Parser()
    try:
        problem = Problem(tuple(parser.statement(tokens) for tokens in lines), parser.names)
    except TooLong as error:
        raise error.fault from None
    targets = problem.all("goal", "find")
    if len(targets) > 1:
        raise Invalid("A problem has only one `goal` or `find`.", targets[1].line)
    if needs_target and not targets:
        raise Invalid("The problem has no `goal` or `find` line.")
    return problem


def parse_expression(text: str, problem: Problem) -> Node:
    tokens = [token for line in token_lines(" ".join(text.split())) for token in line]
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

    def __init__(
        self, problem: Problem | None = None, holds: Callable[[Step, Problem], bool] = lambda *_: True
    ) -> None:
        self.problem, self.own, self._holds = problem or Problem((), {}), problem is not None, holds
        targets = self.problem.all("goal", "find")
        posed = tuple(side for t in targets for side in ([t.expression] if t.expression else t.terms))
        self.context = Context(dict(self.problem.names), self.problem.givens, posed)
        self.names = self.context.names
        self.labels = {given.label for given in self.problem.all("given")}
        given = [side for step in self.problem.givens for side in (step.left, step.right)]
        self.has_zero_logs = any(node.op == "xlogy" for node in reachable(*posed, *given))
        self.is_equivalence = any(side.text == "statement" for side in posed)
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
        problem = self.widened(step.left, step.right)
        if unless and not unless.free:  # one with an index is 0 somewhere in most samples
            outside = Statement("given", 0, steps=(Step(unless, "<", numeral(1), 0),))
            problem = replace(problem, statements=(*problem.statements, outside))
        return self._holds(step, problem)

    def side(self, tokens: list[Token], typed: bool = False) -> Readings:
        """Read one side of a relation. A vector stands as a column, whichever way it was written."""
        found = readings(tokens, self.context, typed, lambda reader: Reading(upright(reader.expression())))
        return [replace(each, value=self._with_zero_logs(each.value)) for each in found]

    def _with_zero_logs(self, node: Node) -> Node:
        return with_zero_logs(node) if self.has_zero_logs else node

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
            return Statement(keyword, line, names=reader.whole(listed, reader, _lemma))
        if keyword == "find":
            reader.accept(":")
            sought = split_at(rest[reader.position :], ("using",))[0]
            reader.position += len(sought)
            names = reader.whole(listed, reader, _usable) if reader.accept("using") else ()
            expression = _only(self.side(sought or rest[-1:], typed=True), line)
            return Statement(keyword, line, expression=expression, names=names)
        return Statement(keyword, line, symbols=reader.whole(self._variables, reader, keyword))

    def definition(self, tokens: list[Token], typed: bool) -> Statement:
        """Read `name = ...`, with the subscripts or parameters of the name, and declare it."""
        line = tokens[0].line
        found = readings(tokens, self.context, typed, read_definition)
        symbol, body = found[0].defines, found[0].value if self.own else _only(found, line)
        assert symbol is not None
        if symbol.kind == "var":
            return self._witness(self._declare(replace(symbol, own=self.own), line), body, line)
        symbol = self._declare(replace(symbol, body=self._with_zero_logs(body), own=self.own), line)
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

    def _declare(self, symbol: Symbol, line: int | None = None) -> Symbol:
        if symbol.name in RESERVED:
            raise Invalid(f"`{symbol.name}` is a word of the language. Choose another name.", line)
        if symbol.name in self.names:
            raise Invalid(f"`{symbol.name}` is already defined. Choose another name.", line)
        self.names[symbol.name] = symbol
        return symbol

    def _variables(self, reader: Reader, keyword: str) -> tuple[Symbol, ...]:
        """`a, b[k] in 1..g, c`: a range applies to the names since the last range."""
        symbols: list[Symbol] = []
        while not symbols or reader.accept(","):
            heads = listed(reader, lambda _: (reader.name(), declared_indices(reader)))
            values = self._range(reader) if reader.accept("in") else None
            if keyword == "index" and (values is None or any(indices for _, indices in heads)):
                raise Invalid("Declare an index as in `index k, j in 1..g`.")
            for name, indices in heads:
                symbol = Symbol(name, keyword, ranges_of(indices), values, indices, own=self.own)
                symbols.append(self._declare(symbol))
        return tuple(symbols)

    def _range(self, reader: Reader) -> Range:
        low = _whole(reader)
        reader.expect("..")
        values = Range(low, reader.name() if reader.next.kind == "name" else _whole(reader))
        if reader.next.text in ("+", "-", "*", "/"):
            raise Invalid("A range ends at a number or a single name, with no arithmetic.")
        if low > (1 if isinstance(values.high, str) else values.high):
            raise Invalid(f"The range {values} can be empty, which is not allowed.")
        if self.own and all(symbol.values != values for symbol in self.names.values()):
            raise Invalid(f"The problem has no range {values}.")
        if isinstance(values.high, str):
            known = self.names.get(values.high)
            if known is None or known.kind != "size":
                self._declare(Symbol(values.high, "size", values=Range(1, values.high)))
        return values

    def _witness(self, symbol: Symbol, extremum: Node, line: int) -> Statement:
        """Any index at which a maximum or a minimum is attained. A range is never empty, so there is one."""
        term, best = extremum.args[0], named(symbol, *map(named, symbol.params))
        relation = "<=" if extremum.op == "max" else ">="
        step = Step(term, relation, substituted(term, {extremum.sym: best}), line)
        self.witnesses.append(Statement("let", line, symbols=(symbol,), expression=extremum, witnessed=step))
        return self.witnesses[-1]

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

    def _take_reasons(
        self, tokens: list[Token], refusals: list[Refusal]
    ) -> tuple[list[Token], dict[int, list[str]]]:
        """Separate each `by a, b`, which runs to the end of its line, from the mathematics."""
        kept: list[Token] = []
        reasons: dict[int, list[str]] = {}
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
            if len(free_indices(link.left, link.right)) > MAX_FREE_INDICES:
                raise Invalid(f"A step may have at most {MAX_FREE_INDICES} free indices.", link.line)
            self.step_count += 1
            if self.step_count > MAX_STEPS:
                raise TooLong(f"There are more than {MAX_STEPS} steps, which is the limit.", link.line)
        return chain


def _whole(reader: Reader) -> int:
    sign = -1 if reader.accept("-") else 1
    if not reader.next.text.isdigit():
        raise reader.unexpected("a whole number")
    return sign * int(reader.take().text)


def _lemma(reader: Reader) -> str:
    name = reader.name()
    if name not in LEMMAS:
        raise Invalid(f"There is no lemma `{name}`. The lemmas are {', '.join(LEMMAS)}.")
    return name


def _usable(reader: Reader) -> str:
    name = reader.name()
    if name in ("grad", "hess"):
        raise Invalid(f"`{name}` is never allowed in the result of a `find`.")
    return name if name in WORDS and name not in reader.names else reader.lookup(name).name
