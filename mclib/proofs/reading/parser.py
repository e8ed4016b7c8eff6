"""The grammar of statements: a problem, and the proof that follows it."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from mclib.proofs.limits import MAX_FREE_INDICES, MAX_STEPS, Invalid, Refusal, TooLong
from mclib.proofs.reading import lexer
from mclib.proofs.reading.cursor import RESERVED, WORDS, is_spelt_with
from mclib.proofs.reading.derivatives import with_partial_signs
from mclib.proofs.reading.lexer import RELATIONS, Lines, Token
from mclib.proofs.reading.primaries import Reader
from mclib.proofs.reading.zero_logs import with_zero_logs
from mclib.proofs.syntax import (
    LEMMAS,
    Node,
    Problem,
    Range,
    Statement,
    Step,
    Symbol,
    free_indices,
    reachable,
    substituted,
)

T = TypeVar("T")
_PLAIN_REASONS = ("algebra", "definition", "linearity", "symmetry", "assumption", "hypothesis", "expansion")


def split(text: str) -> tuple[Lines, Lines]:
    """The statements of a file before its line `proof`, and the lines after it."""
    lines = lexer.token_lines(text)
    for position, tokens in enumerate(lines):
        if is_marker(tokens, "proof"):
            return lexer.statements(lines[:position]), lines[position + 1 :]
    return lexer.statements(lines), []


def is_marker(tokens: list[Token], word: str) -> bool:
    return [token.text for token in tokens] in ([word], [word, ":"])


def parse_problem(lines: Lines, needs_target: bool = True) -> Problem:
    parser = Parser()
    try:
        problem = Problem(tuple(parser.statement(tokens) for tokens in lines), parser.names)
    except TooLong as error:
        raise error.fault from None
    if parser.readings:  # a problem must say what it means
        line, reading = parser.readings[0]
        raise Invalid(f"This is ambiguous. Put in brackets to say whether it has {reading}.", line)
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
    parser = Parser(problem)
    node = parser.expression(tokens, typed=True)
    if parser.readings:
        raise Invalid(f"This is ambiguous. Put in brackets to say whether it has {parser.readings[0][1]}.")
    return node


class Parser:
    """Reads a problem, or with one given, the statements and formulas of its proof."""

    def __init__(self, problem: Problem | None = None) -> None:
        self.own = problem is not None
        self.names = dict(problem.names) if problem else {}
        self.labels = {given.label for given in problem.all("given")} if problem else set()
        self.allowed = problem.allowed if problem else []
        targets = problem.all("goal", "find") if problem else []
        self.posed = tuple(side for t in targets for side in ([t.expression] if t.expression else t.terms))
        given = [side for step in problem.givens for side in (step.left, step.right)] if problem else []
        self.has_zero_logs = any(node.op == "xlogy" for node in reachable(*self.posed, *given))
        self.readings: list[tuple[int, str]] = []
        self.refusals: list[Refusal] = []  # citations that break a rule, and are left out
        self.step_count = 0

    def _reader(self, tokens: list[Token], typed: bool) -> Reader:
        reader = Reader(with_partial_signs(tokens, self.names), self.names, typed)
        reader.posed = self.posed
        return reader

    def _side(self, reader: Reader) -> Node:
        return with_zero_logs(reader.side()) if self.has_zero_logs else reader.side()

    def _finish(self, reader: Reader) -> None:
        if reader.next.kind != "end":
            raise reader.unexpected("an operator or the end of the line")
        self.readings += reader.readings

    def statement(self, tokens: list[Token]) -> Statement:
        keyword, line = tokens[0].text, tokens[0].line
        self._check_place(tokens)
        reasons: dict[int, list[str]] = {}
        refusals: list[Refusal] = []
        if keyword in ("have", "show"):
            tokens, reasons = self._take_reasons(tokens, refusals)
        reader = self._reader(tokens, typed=True)
        reader.take()
        statement = Statement(keyword, line)
        if keyword in ("index", "var"):
            statement = replace(statement, symbols=self._variables(reader, keyword))
        elif keyword == "let":
            statement = self._definition(reader, line)
        elif keyword == "allow":
            statement = replace(statement, names=tuple(_listed(reader, lambda: _lemma(reader))))
        elif keyword == "find":
            reader.accept(":")
            expression = reader.side()
            names = _listed(reader, lambda: _usable(reader)) if reader.accept("using") else []
            statement = replace(statement, expression=expression, names=tuple(names))
        else:
            statement = replace(statement, label=self._label(reader), steps=self._chain(reader, reasons))
        self._finish(reader)
        self.labels.add(statement.label)
        self.refusals += refusals
        return statement

    def expression(self, tokens: list[Token], typed: bool = False) -> Node:
        reader = self._reader(tokens, typed)
        node = self._side(reader)
        self._finish(reader)
        return node

    def condition(self, tokens: list[Token]) -> Node | None:
        """A formula such as `y != k` as an indicator, if that is all that it is."""
        reader = Reader(tokens, self.names)
        with suppress(Invalid):
            node = reader.condition()
            is_plain = reader.next.kind == "end" and not reader.bare and node.args[0].op != "num"
            is_sought = any(side.op == "name" and side.symbol is node.args[0].symbol for side in self.posed)
            return node if is_plain and not is_sought else None
        return None

    def definition(self, head: list[Token], body: list[Token]) -> Statement | None:
        """`u_k = ...` or `f(x) = ...` with no keyword, if the name is new and the rest can be read."""
        with suppress(Invalid):
            self.expression(head)
            return None
        equals = head[0]._replace(kind="sign", text="=")
        with suppress(Invalid):
            return self._definition(self._reader([*head, equals, *body], typed=False), head[0].line)
        return None

    def takes_as_variable(self, name: str, tokens: list[Token]) -> bool:
        """Let the name of a function's real parameter stand for any number, as u does in R'(u).

        That of a vector stands for the variable which the goal passes, since the givens say where that lies.
        """
        calls = (node for side in self.posed for node in side.walk() if node.op == "call")
        passed = [c.args[0].sym for c in calls if c.args[0].op == "array" and c.sym.params[0].name == name]
        if name not in self.names and (vectors := [symbol for symbol in passed if symbol.kind == "var"]):
            self.names[name] = vectors[0]
            self.readings.append((tokens[0].line, f"`{vectors[0].name}` for `{name}`"))
            return True
        firsts = (symbol.params[0] for symbol in self.names.values() if symbol.kind == "function")
        if name in self.names or all(p.name != name or p.shape or p.values for p in firsts):
            return False
        self.names[name] = Symbol(name, "var", own=True)
        with suppress(Invalid):
            if any(node.op == "call" for node in self.expression(tokens).walk()):
                return True
        del self.names[name]
        return False

    def _check_place(self, tokens: list[Token]) -> None:
        keyword, line = tokens[0].text, tokens[0].line
        # A line such as "given that ..." is a sentence, and may yet be read as one.
        fault = Invalid if tokens[1:] and tokens[1].text in ("that", "the", "this", "a", "by") else Refusal
        if keyword in ("proof", "qed"):
            place = "once, between the problem and its proof" if keyword == "proof" else "at the very end"
            raise (Refusal if len(tokens) == 1 else Invalid)(
                f"`{keyword}` stands alone on a line, {place}.", line
            )
        if self.own and keyword not in ("let", "index", "have", "show"):
            raise fault(
                f"`{keyword}` belongs to the problem. A proof may add definitions (`let`) and facts "
                "that it proves (`have`), but no assumptions.",
                line,
            )
        if not self.own and keyword in ("have", "show"):
            raise Invalid(f"Put a line `proof` before the first `{keyword}`.", line)

    def _declare(self, reader: Reader, symbol: Symbol) -> Symbol:
        if symbol.name in RESERVED:
            raise reader.fail(f"`{symbol.name}` is a word of the language. Choose another name.")
        if symbol.name in self.names:
            raise reader.fail(f"`{symbol.name}` is already defined. Choose another name.")
        self.names[symbol.name] = reader.names[symbol.name] = symbol
        return symbol

    def _variables(self, reader: Reader, keyword: str) -> tuple[Symbol, ...]:
        """`a, b[k] in 1..g, c`: a range applies to the names since the last range."""
        symbols: list[Symbol] = []
        while not symbols or reader.accept(","):
            heads = _listed(reader, lambda: (reader.name(), _indices(reader)))
            values = self._range(reader) if reader.accept("in") else None
            if keyword == "index" and (values is None or any(indices for _, indices in heads)):
                raise reader.fail("Declare an index as in `index k, j in 1..g`.")
            for name, indices in heads:
                symbol = Symbol(name, keyword, _shape(indices), values, indices, own=self.own)
                symbols.append(self._declare(reader, symbol))
        return tuple(symbols)

    def _range(self, reader: Reader) -> Range:
        low = _whole(reader)
        reader.expect("..")
        values = Range(low, reader.name() if reader.next.kind == "name" else _whole(reader))
        if reader.next.text in ("+", "-", "*", "/"):
            raise reader.fail("A range ends at a number or a single name, with no arithmetic.")
        if low > (1 if isinstance(values.high, str) else values.high):
            raise reader.fail(f"The range {values} can be empty, which is not allowed.")
        if self.own and all(symbol.values != values for symbol in self.names.values()):
            raise reader.fail(f"The problem has no range {values}.")
        if isinstance(values.high, str):
            known = self.names.get(values.high)
            if known is None or known.kind != "size":
                self._declare(reader, Symbol(values.high, "size", values=Range(1, values.high)))
        return values

    def _definition(self, reader: Reader, line: int) -> Statement:
        stem, _, suffix = reader.next.text.rpartition("_")
        indices = [name for name, symbol in self.names.items() if symbol.kind == "index"]
        is_on_paper = bool(stem and suffix.isalpha() and is_spelt_with(suffix, indices))
        # After `let`, p_k has always been a name of its own. It is p[k] only if k would otherwise be free.
        if (
            is_on_paper
            and reader.peek(1).text == "="
            and (not reader.typed or self._has_free(reader, suffix))
        ):
            reader.cut(len(stem))
        name = reader.name()
        if name in self.names:
            raise Refusal(f"`{name}` is already defined. Choose another name.", line)
        if not reader.typed and (name in WORDS or name[-1] == "'"):
            raise reader.fail(f"`{name}` cannot be defined.")
        is_function = reader.accept("(")
        params = tuple(_listed(reader, lambda: _parameter(reader))) if is_function else _indices(reader)
        if is_function:
            reader.expect(")")
        if len({param.name for param in params}) < len(params):
            raise reader.fail(f"The left side of `let {name}` uses one name twice.")
        reader.expect("=")
        reader.names.update((param.name, param) for param in params)
        extremum = reader.next.text.partition("_")[0]
        is_witness = (
            extremum in ("argmax", "argmin") and reader.next.text not in self.names and not is_function
        )
        if is_witness:
            reader.cut(len("arg"))
            reader.take()
        body = self._side(reader)
        for index in free_indices(body):
            if index not in params:
                raise reader.fail(
                    f"The index `{index.name}` is free on the right of `let {name}`. "
                    "Sum over it, or put it on the left too."
                )
        self._finish(reader)
        if is_witness:
            return self._witness(
                reader, Symbol(name, "var", _shape(params), params=params, own=self.own), body
            )
        kind, shape = ("function", ()) if is_function else ("let", _shape(params))
        symbol = self._declare(reader, Symbol(name, kind, shape, None, params, body, self.own))
        return Statement("let", line, symbols=(symbol,))

    def _has_free(self, reader: Reader, suffix: str) -> bool:
        with suppress(Invalid):
            body = self._reader(reader.tokens[reader.position + 2 :], reader.typed).side()
            return any(index.name in suffix for index in free_indices(body))
        return False

    def _witness(self, reader: Reader, symbol: Symbol, extremum: Node) -> Statement:
        """Any index at which a maximum or a minimum is attained. A range is never empty, so there is one."""
        if extremum.op not in ("max", "min"):
            raise reader.fail("Nothing else can stand beside an `argmax` or an `argmin`.")
        symbol = self._declare(reader, replace(symbol, values=extremum.sym.values))
        best = Node("name", tuple(Node("name", symbol=index) for index in symbol.params), symbol)
        term, line = extremum.args[0], reader.tokens[0].line
        step = Step(
            term, "<=" if extremum.op == "max" else ">=", substituted(term, {extremum.sym: best}), line
        )
        return Statement("let", line, symbols=(symbol,), expression=extremum, witnessed=step)

    def _label(self, reader: Reader) -> str:
        label = ""
        if reader.next.kind not in ("sign", "end") and reader.tokens[reader.position + 1].text == ":":
            label = reader.take().text
            if label in self.labels or label in LEMMAS:
                message = f"`{label}` already names a fact or a lemma. Choose another name."
                raise Refusal(message, reader.next.line)
        reader.accept(":")
        return label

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
        if name in LEMMAS and name not in self.allowed:
            allowed = ", ".join(f"`{lemma}`" for lemma in self.allowed) or "no lemma"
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

    def _chain(self, reader: Reader, reasons: dict[int, list[str]]) -> tuple[Step, ...]:
        steps: list[Step] = []
        start = reader.next.line
        left = self._side(reader)
        while reader.next.text in RELATIONS:
            sign = reader.take()
            right = self._side(reader)
            end = reader.peek(-1).line
            lines = [line for line in reasons if (sign.line if steps else start) <= line <= end]
            cited = tuple(dict.fromkeys(name for line in lines for name in reasons[line]))
            steps.append(Step(left, sign.text, right, sign.line, cited))
            left = right
        if not steps:
            raise reader.unexpected("a relation such as `=` or `<=`")
        if reader.next.kind != "end":
            raise reader.unexpected("an operator or the end of the line")
        return self.extended((), steps)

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


def _listed(reader: Reader, item: Callable[[], T]) -> list[T]:
    items = [item()]
    while reader.accept(","):
        items.append(item())
    return items


def _indices(reader: Reader) -> tuple[Symbol, ...]:
    """The indices of a name that is being declared: `[i, k]`, `_{ik}` or `_k`."""
    if not (reader.sees("[") or reader.accept("_")):
        return ()
    closer, indices = reader.closer(), list[Symbol]()
    while (
        not indices
        or (reader.next.kind == "name" and (closer or not reader.next.gap))
        or (closer and reader.accept(","))
    ):
        reader.separate(lambda symbol: symbol.kind == "index")
        indices.append(reader.index(reader.name()))
    if closer:
        reader.expect(closer)
    return tuple(indices)


def _shape(indices: tuple[Symbol, ...]) -> tuple[Range, ...]:
    return tuple(index.values for index in indices if index.values)


def _whole(reader: Reader) -> int:
    sign = -1 if reader.accept("-") else 1
    if not reader.next.text.isdigit():
        raise reader.unexpected("a whole number")
    return sign * int(reader.take().text)


def _parameter(reader: Reader) -> Symbol:
    name = reader.name()
    if name in RESERVED:
        raise reader.fail(f"`{name}` is a word of the language. Choose another name.")
    indices = _indices(reader)
    known = reader.names.get(name)
    if not (indices or reader.typed):  # on paper, only its use shows that a parameter is a vector
        indices = known.params if known and known.shape else _used_with(reader, name)
    if known is None or indices or known.shape or known.kind == "size":
        return Symbol(name, "param", _shape(indices), params=indices)
    # Named like an index or an integer variable, it takes the same values.
    return known if known.kind == "index" else Symbol(name, "param", values=known.values)


def _used_with(reader: Reader, name: str) -> tuple[Symbol, ...]:
    """The index with which the rest of a definition first uses `name`, if it does."""
    rest = " ".join(token.text for token in reader.tokens[reader.position :])
    found = re.search(rf"(?<!\w){re.escape(name)} ?[_\[][ {{]*([A-Za-z])", rest)
    index = reader.names.get(found[1]) if found else None
    return (index,) if index and index.kind == "index" else ()


def _lemma(reader: Reader) -> str:
    name = reader.name()
    if name not in LEMMAS:
        raise reader.fail(f"There is no lemma `{name}`. The lemmas are {', '.join(LEMMAS)}.")
    return name


def _usable(reader: Reader) -> str:
    name = reader.name()
    if name in ("grad", "hess"):
        raise reader.fail(f"`{name}` is never allowed in the result of a `find`.")
    return name if name in WORDS and name not in reader.names else reader.lookup(name).name
