"""The grammar of statements: a problem, and the proof that follows it."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from mclib.proofs.expressions import RESERVED, Reader
from mclib.proofs.lexer import RELATIONS, Token, statements
from mclib.proofs.limits import MAX_FREE_INDICES, MAX_STEPS, Invalid
from mclib.proofs.syntax import LEMMAS, Node, Problem, Range, Statement, Step, Symbol, free_indices

T = TypeVar("T")
Lines = list[list[Token]]


def split(text: str) -> tuple[Lines, Lines]:
    """The statements of a file before and after its line `proof`."""
    found = statements(text)
    for position, tokens in enumerate(found):
        if _is_marker(tokens, "proof"):
            return found[:position], found[position + 1 :]
    return found, []


def _is_marker(tokens: list[Token], word: str) -> bool:
    return [token.text for token in tokens] in ([word], [word, ":"])


def parse_problem(lines: Lines, needs_target: bool = True) -> Problem:
    parser = _Parser({}, own=False)
    problem = Problem(tuple(parser.statement(tokens) for tokens in lines), parser.names)
    targets = problem.all("goal", "find")
    if len(targets) > 1:
        raise Invalid("A problem has only one `goal` or `find`.", targets[1].line)
    if needs_target and not targets:
        raise Invalid("The problem has no `goal` or `find` line.")
    return problem


def parse_proof(lines: Lines, problem: Problem) -> tuple[Statement, ...]:
    parser = _Parser(problem.names, own=True)
    parser.labels = {given.label for given in problem.all("given")}
    parser.allowed = [name for allow in problem.all("allow") for name in allow.names]
    if lines and _is_marker(lines[0], "proof"):
        lines = lines[1:]
    if lines and _is_marker(lines[-1], "qed"):
        lines = lines[:-1]
    proof: list[Statement] = []
    for tokens in lines:
        statement = parser.statement(tokens)
        if proof and proof[-1].keyword == "show":
            raise Invalid("`show` must be the last block. Use `have` for the ones before it.", statement.line)
        proof.append(statement)
    return tuple(proof)


def parse_expression(text: str, problem: Problem) -> Node:
    lines = statements("show " + " ".join(text.split()))
    reader = Reader(lines[0], problem.names)
    reader.take()
    node = reader.expression()
    if reader.next.kind != "end":
        raise reader.unexpected("the end of the expression")
    return node


class _Parser:
    def __init__(self, names: dict[str, Symbol], own: bool) -> None:
        self.names = dict(names)
        self.own = own
        self.labels: set[str] = set()
        self.allowed: list[str] = []
        self.step_count = 0

    def statement(self, tokens: list[Token]) -> Statement:
        keyword, line = tokens[0].text, tokens[0].line
        self._check_place(keyword, line)
        reasons: dict[int, list[str]] = {}
        if keyword in ("have", "show"):
            tokens, reasons = self._take_reasons(tokens)
        reader = Reader(tokens, self.names)
        reader.take()
        statement = Statement(keyword, line)
        if keyword in ("index", "var"):
            statement = replace(statement, symbols=self._variables(reader, keyword))
        elif keyword == "let":
            statement = replace(statement, symbols=(self._definition(reader),))
        elif keyword == "allow":
            statement = replace(statement, names=tuple(_listed(reader, lambda: _lemma(reader))))
        elif keyword == "find":
            reader.accept(":")
            expression = reader.expression()
            names = _listed(reader, lambda: _usable(reader)) if reader.accept("using") else []
            statement = replace(statement, expression=expression, names=tuple(names))
        else:
            label = self._label(reader)
            statement = replace(statement, label=label, steps=self._chain(reader, reasons))
            self.labels.add(label)
        if reader.next.kind != "end":
            raise reader.unexpected("an operator or the end of the line")
        return statement

    def _check_place(self, keyword: str, line: int) -> None:
        if keyword in ("proof", "qed"):
            place = "once, between the problem and its proof" if keyword == "proof" else "at the very end"
            raise Invalid(f"`{keyword}` stands alone on a line, {place}.", line)
        if self.own and keyword not in ("let", "index", "have", "show"):
            raise Invalid(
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

    def _definition(self, reader: Reader) -> Symbol:
        name = reader.name()
        if name in self.names:
            raise reader.fail(f"`{name}` is already defined. Choose another name.")
        is_function = reader.accept("(")
        params = tuple(_listed(reader, lambda: _parameter(reader))) if is_function else _indices(reader)
        if is_function:
            reader.expect(")")
        if len({param.name for param in params}) < len(params):
            raise reader.fail(f"The left side of `let {name}` uses one name twice.")
        reader.expect("=")
        reader.names.update((param.name, param) for param in params)
        body = reader.expression()
        for index in free_indices(body):
            if index not in params:
                raise reader.fail(
                    f"The index `{index.name}` is free on the right of `let {name}`. "
                    "Sum over it, or put it on the left too."
                )
        kind, shape = ("function", ()) if is_function else ("let", _shape(params))
        return self._declare(reader, Symbol(name, kind, shape, None, params, body, self.own))

    def _label(self, reader: Reader) -> str:
        label = ""
        if reader.next.kind not in ("sign", "end") and reader.tokens[reader.position + 1].text == ":":
            label = reader.take().text
            if label in self.labels or label in LEMMAS:
                raise reader.fail(f"`{label}` already names a fact or a lemma. Choose another name.")
        reader.accept(":")
        return label

    def _take_reasons(self, tokens: list[Token]) -> tuple[list[Token], dict[int, list[str]]]:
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
                reasons.setdefault(kept[-1].line, []).append(self._citation(token))
            last = token
        if last.text == "by":
            raise Invalid("Name a lemma or a fact after `by`.", last.line)
        return kept, reasons

    def _citation(self, token: Token) -> str:
        name = token.text
        if name in LEMMAS and name not in self.allowed:
            allowed = ", ".join(f"`{lemma}`" for lemma in self.allowed) or "no lemma"
            raise Invalid(f"`{name}` may not be used here: this problem allows {allowed}.", token.line)
        if token.kind == "sign":
            raise Invalid("`by` takes a list of names, and ends its line.", token.line)
        is_definition = name in self.names and self.names[name].body is not None
        if name not in LEMMAS and name not in self.labels and not is_definition:
            raise Invalid(
                f"`{name}` is not a lemma, a given, or a fact proved above this line. "
                "Plain algebra needs no `by`; a remark goes after `#`.",
                token.line,
            )
        return name

    def _chain(self, reader: Reader, reasons: dict[int, list[str]]) -> tuple[Step, ...]:
        steps: list[Step] = []
        start = reader.next.line
        left = reader.expression()
        while reader.next.text in RELATIONS:
            sign = reader.take()
            right = reader.expression()
            end = reader.tokens[reader.position - 1].line
            lines = [line for line in reasons if (sign.line if steps else start) <= line <= end]
            cited = tuple(dict.fromkeys(name for line in lines for name in reasons[line]))
            steps.append(Step(left, sign.text, right, sign.line, cited))
            left = right
            self._check_chain(steps)
        if not steps:
            raise reader.unexpected("a relation such as `=` or `<=`")
        return tuple(steps)

    def _check_chain(self, steps: list[Step]) -> None:
        line = steps[-1].line
        signs = [step.relation[0] for step in steps if step.relation != "="]
        if "!" in signs and len(signs) > 1:
            raise Invalid("A chain with `!=` can have no other link than `=`.", line)
        if len(set(signs)) > 1:
            raise Invalid("All the inequalities of a chain must point the same way.", line)
        self.step_count += 1
        if self.step_count > MAX_STEPS:
            raise Invalid(f"There are more than {MAX_STEPS} steps, which is the limit.", line)
        if len(free_indices(steps[-1].left, steps[-1].right)) > MAX_FREE_INDICES:
            raise Invalid(f"A step may have at most {MAX_FREE_INDICES} free indices.", line)


def _listed(reader: Reader, item: Callable[[], T]) -> list[T]:
    items = [item()]
    while reader.accept(","):
        items.append(item())
    return items


def _indices(reader: Reader) -> tuple[Symbol, ...]:
    if not reader.accept("["):
        return ()
    indices = _listed(reader, lambda: reader.index(reader.name()))
    reader.expect("]")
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
    if known is None or indices or known.shape or known.kind == "size":
        return Symbol(name, "param", _shape(indices), params=indices)
    # Named like an index or an integer variable, it takes the same values.
    return known if known.kind == "index" else Symbol(name, "param", values=known.values)


def _lemma(reader: Reader) -> str:
    name = reader.name()
    if name not in LEMMAS:
        raise reader.fail(f"There is no lemma `{name}`. The lemmas are {', '.join(LEMMAS)}.")
    return name


def _usable(reader: Reader) -> str:
    name = reader.name()
    if name in ("grad", "hess"):
        raise reader.fail(f"`{name}` is never allowed in the result of a `find`.")
    return name if name in ("sum", "prod", "log", "exp", "sqrt") else reader.lookup(name).name
