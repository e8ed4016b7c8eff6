"""A place in a list of tokens, the names in scope there, and the choices that one reading makes.

On paper, names and subscripts run together, as in `np_k` or `x_ir`. Only the declarations can say where one
ends, so a word is taken apart here, when it is reached.
"""

import difflib
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import replace
from typing import Self, TypeVar

from mclib.proofs.limits import MAX_NESTING, Invalid
from mclib.proofs.printing import ACCENTS, GREEK, text
from mclib.proofs.reading.lexer import CLOSING, KEYWORDS, OPENING, RELATIONS, Token, spelt, split_at, tokens
from mclib.proofs.reading.markup import TRANSPOSED
from mclib.proofs.syntax import ARITY, BINDERS, Node, Problem, Range, Symbol, reachable

T = TypeVar("T")
Choices = dict[Hashable, int]
RESERVED = ("log", "exp", "sqrt", *KEYWORDS, "grad", "hess", "sum", "prod", "by", "in", "using")
WORDS = (*ARITY, *BINDERS, "argmax", "argmin", "diag", "tr", "ln", "delta", "e")  # may start a longer word
MOMENTS = ("E", "Var", "var", "V", "Cov")
_LONGEST_WORD = 40


class Context:
    """What all the formulas of a problem are read against, or with one given, those of its proof."""

    def __init__(self, problem: Problem | None) -> None:
        self.own, self.problem = problem is not None, problem or Problem((), {})
        self.names, self.givens = dict(self.problem.names), self.problem.givens
        # The sides of the goal settle what is left out.
        self.posed = [side for target in self.problem.all("goal", "find") for side in target.terms]
        self.is_equivalence = any(side.text == "statement" for side in self.posed)
        given = [side for step in self.givens for side in step.sides]
        self.has_zero_logs = any(node.op == "xlogy" for node in reachable(*self.posed, *given))
        self.doubtful: dict[Symbol, str] = {}  # definitions that may have been misread
        self.undeclared: dict[tuple[str, Range | None], Symbol] = {}

    def declare(self, symbol: Symbol, line: int | None = None) -> Symbol:
        if symbol.name in RESERVED:
            raise Invalid(f"`{symbol.name}` is a word of the language. Choose another name.", line)
        if symbol.name in self.names:
            raise Invalid(f"`{symbol.name}` is already defined. Choose another name.", line)
        self.names[symbol.name] = replace(symbol, own=self.own)
        return self.names[symbol.name]

    @property
    def vectors(self) -> list[Symbol]:
        """The real vectors that the goal is about, as v in vᵀHv."""
        written = dict.fromkeys(part.sym for side in self.posed for part in side.walk() if part.symbol)
        return [each for each in written if each.kind == "var" and len(each.shape) == 1 and not each.values]

    @property
    def other_cases(self) -> list[str]:
        """The names of the matrices as capitals, in which they may be written too."""
        return [name.upper() for name, each in self.names.items() if len(each.shape) == 2 and len(name) == 1]

    def letter(self, name: str, values: Range | None = None) -> Symbol:
        """Return the index over `values`, or the real variable, that an undeclared letter stands for."""
        new = Symbol(name, "index" if values else "var", values=values, own=True)
        return self.undeclared.setdefault((name, values), new)

    def calls_of(self, function: Symbol) -> list[Node]:
        """List the different calls of a function that the goal and the givens are about."""
        stated = reachable(*self.posed, *(given.left for given in self.givens))
        calls = (node for node in stated if node.symbol is function)
        return list({text(c): c for c in calls if all(each.kind == "index" for each in c.free)}.values())

    def passed_as(self, name: str) -> Symbol | None:
        """Find the vector that the goal passes for a parameter of this name, as θ for the t of R(t)."""
        calls = (node for side in self.posed for node in side.walk() if node.op == "call")
        passed = (call.args[0].symbol for call in calls if call.sym.params[0].name == name)
        return next((symbol for symbol in passed if symbol and symbol.shape and symbol.kind == "var"), None)


def is_spelt_with(word: str, names: Collection[str]) -> bool:
    """Whether `word` is some of `names`, digits and underscores, run together."""
    ends = {0}
    for end in range(1, len(word) + 1 if len(word) <= _LONGEST_WORD else 0):
        pieces = (word[start:end] for start in ends)
        if any(piece in names or (len(piece) == 1 and not piece.isalpha()) for piece in pieces):
            ends.add(end)
    return len(word) in ends


def is_letter(word: str) -> bool:
    return word in GREEK or (len(word) == 1 and word.isalpha())


def is_short_for(word: str, letter: str) -> bool:
    """Whether a word is the start of a Greek letter's name, as `eps` is."""
    return len(word) > 2 and letter in GREEK and letter.startswith(word)


class Cursor:
    """With `typed`, the text follows a keyword, where nothing is guessed and brackets mean what they say."""

    def __init__(self, tokens: list[Token], context: Context, typed: bool, choices: Choices) -> None:
        self.tokens = [*tokens, Token("end", "", tokens[-1].line)]
        self.context, self.names, self.typed = context, dict(context.names), typed
        self.position = self.nesting = 0
        self.choices = choices
        self.offered: Choices = {}  # each question that came up, with its number of answers
        self.doubt = ""  # why this reading counts only if it holds

    def choose(self, question: Hashable, options: Sequence[T]) -> T:
        """Take the first option, or the one that this reading is to try. A question has one answer."""
        self.offered.setdefault(question, len(options))
        return options[min(self.choices.get(question, 0), len(options) - 1)]

    def either(self, question: Hashable, usually: bool) -> bool:
        return self.choose((question, usually), (usually, not usually))

    def perhaps(self, question: Hashable) -> bool:
        """Whether this reading tries something unusual, which only paper allows."""
        return not self.typed and self.either(question, False)

    def guess(self, fault: Invalid) -> None:
        """Read on in spite of a fault, if the text is not typed."""
        if self.typed:
            raise fault
        self.doubt = self.doubt or fault.message

    @property
    def ranges(self) -> list[Range]:
        indices = (symbol for symbol in self.context.names.values() if symbol.kind == "index")
        return list(dict.fromkeys(index.values for index in indices if index.values))

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def peek(self, ahead: int) -> Token:
        return self.tokens[min(max(self.position + ahead, 0), len(self.tokens) - 1)]

    def sees(self, *texts: str) -> bool:
        if self.tokens[self.position].text != texts[0]:  # as nearly always
            return False
        return all(self.peek(ahead).text == text for ahead, text in enumerate(texts))

    def take(self) -> Token:
        token = self.next
        self.position += token.kind != "end"
        return token

    def accept(self, *texts: str) -> bool:
        found = self.sees(*texts)
        self.position += found * len(texts)
        return found

    def accept_script(self, sign: str, script: str) -> bool:
        """Take `^2` or `^{2}`, or the like."""
        return self.accept(sign, script) or self.accept(sign, "{", script, "}")

    def unexpected(self, wanted: str) -> Invalid:
        token = self.next
        if token.kind == "unknown" or token.text in ("|", "_"):
            return Invalid(f"{token.quoted} has no meaning here.", token.line)
        found = "the formula ends" if token.kind == "end" else f"found {token.quoted}"
        return Invalid(f"Expected {wanted}, but {found}.", token.line)

    def expect(self, sign: str) -> None:
        if not self.accept(sign):
            raise self.unexpected(f"`{sign}`")

    def nested(self, parse: Callable[..., T], *args: object) -> T:
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            raise Invalid(f"This is nested more than {MAX_NESTING} deep, which is the limit.")
        found = parse(*args)
        self.nesting -= 1
        return found

    def whole(self, parse: Callable[..., T], *args: object) -> T:
        """Read the tokens to their end. A fault that names no line is put at the token read last."""
        try:
            found = parse(*args)
        except Invalid as fault:
            fault.line = fault.line or self.peek(-1).line
            raise
        if self.next.kind != "end":
            raise self.unexpected("an operator or the end of the line")
        return found

    def apart(self, some: list[Token], parse: Callable[..., T], *args: object) -> T:
        """Read other tokens to their end, and come back."""
        outer = self.tokens, self.position
        self.tokens, self.position = [*some, Token("end", "", self.peek(-1).line)], 0
        try:
            return self.nested(self.whole, parse, *args)
        finally:
            self.tokens, self.position = outer

    def listed(self, item: Callable[[Self], T]) -> tuple[T, ...]:
        items = [item(self)]
        while self.accept(","):
            items.append(item(self))
        return tuple(items)

    def closer(self) -> str | None:
        """Take an opening bracket, if there is one, and return its partner."""
        return CLOSING[OPENING.index(self.take().text)] if self.next.text in OPENING else None

    def bracketed(self, ahead: int = 0) -> list[Token]:
        """The tokens in the bracket that opens `ahead`."""
        depth, start = 0, self.position + ahead
        for end in range(start, len(self.tokens)):
            depth += self.tokens[end].depth
            if depth <= 0:
                return self.tokens[start + 1 : end]
        return self.tokens[start + 1 : -1]

    def take_bracket(self) -> list[Token]:
        inside, closer = self.bracketed(), self.closer()
        self.position += len(inside)
        self.expect(closer or "(")
        return inside

    def holds_relation(self, ahead: int = 0) -> bool:
        return len(split_at(self.bracketed(ahead), RELATIONS)) > 1

    def name(self) -> str:
        if self.next.kind != "name":
            raise self.unexpected("a name")
        return self.take().text

    def cut(self, length: int, ahead: int = 0) -> None:
        """Make the first `length` characters of a coming token a token of their own."""
        word, place = self.peek(ahead), self.position + ahead
        head, rest = word.text[:length], word.text[length:]
        if rest:
            first = Token("number" if head[0].isdigit() else "name", head, word.line, word.gap, head)
            self.tokens[place : place + 1] = [first, *tokens(rest, word.line)]

    def separate(self, fits: Callable[[Symbol], object] | None = None) -> None:
        """If the next word is no name, cut off the name that it starts with. `fits` limits the choice."""
        self._respell()
        word = self.next.text
        if self.next.kind != "name" or word in self.names or word in RESERVED:
            return
        known = {*self.names, *WORDS, *([] if self.typed else self.context.other_cases)}
        heads = [
            word[:length]
            for length in range(min(len(word), _LONGEST_WORD), 0, -1)
            if word[:length] in known and is_spelt_with(word[length:], known)
            if not fits or (word[:length] in self.names and fits(self.names[word[:length]]))
            if word[:length] != "e" or "e" in self.names or word[length : length + 1] in ("", "_")
        ]
        stem = max((name for name in known if word.startswith(name + "_")), key=len, default="")
        if len(heads) > 1 and word[len(heads[0]) : len(heads[0]) + 1].isalpha():
            self.cut(len(self.choose(word, heads)))
        elif heads:
            self.cut(len(heads[0]))
        elif word.partition("_")[0] in MOMENTS:
            self.cut(len(word.partition("_")[0]))
        elif not self.typed and (first := stem or word.partition("_")[0].rstrip("'")):
            is_pair = len(first) == 2 and first not in (stem, *GREEK) and not known.isdisjoint(first)
            self.cut(1 if is_pair else len(first))

    def _respell(self) -> None:
        """Put in the declared spelling: `eps` for ε, `yhat` for ŷ, `KL` or `D_KL` for D_{KL}."""
        if self.next.kind != "name":
            return
        word, label = self.next.text, self.bracketed(2) if self.peek(1).text == "_" else []
        stem, *suffixes = word.split("_") + [spelt(label)] * bool(label)
        if word in self.names and not label:
            return
        alike = [name for name in self.names if is_short_for(name, stem) or is_short_for(stem, name)]
        stem = alike[0] if alike and stem not in self.names else stem
        is_vector = stem in self.names and self.names[stem].shape
        for suffix in (each for each in suffixes[:1] if not is_vector or each in ACCENTS):
            is_title = len(suffix) > 1 and stem not in self.names and stem not in WORDS
            spellings = [f"{stem}_{suffix}", stem + suffix, *[suffix] * is_title]
            if name := next((each for each in spellings if each in self.names), None):
                stem, suffixes = name, suffixes[1:]
        if label and not suffixes:
            del self.tokens[self.position + 1 : self.position + 4 + len(label)]
        kept = suffixes[:-1] if label else suffixes
        self.tokens[self.position] = self.next._replace(text="_".join([stem, *kept]))

    def lookup(self, name: str, values: Range | None = None) -> Symbol:
        """Find what a name stands for. `values` is the range of the subscript that it is, if it is one."""
        if name in self.names:
            self.doubt = self.doubt or self.context.doubtful.get(self.names[name], "")
            return self.names[name]
        if not self.typed and not values and (vector := self.context.passed_as(name)):
            return vector
        matrix = self.names.get(name.swapcase())
        is_row = self.sees("_") or self.sees("^", "{", "(")
        if matrix and len(matrix.shape) == 2 and not self.typed and (is_row or name.isupper()):
            return matrix  # a capital stands for the whole, and the small letter for a row
        if name in ("diff", "Derivative"):
            hint = "A derivative is written `df/dx`, `f'(x)` or `grad(f, x)`."
        elif name in ("np", "numpy", "math", "sp", "sympy"):
            hint = f"A proof is not Python: write `log(x)`, not `{name}.log(x)`."
        elif close := difflib.get_close_matches(name, [*self.names, *ARITY], 1, 0.7):
            hint = f"Did you mean `{close[0]}`?"
        else:
            hint = "Define it first, with `let`."
        unknown = Invalid(f"The name `{name}` is not known. {hint}")
        alike = [s for s in self.names.values() if s.name.lower() == name.lower() and s.kind != "size"]
        options = [s for s in alike if s.values or not values]
        if is_letter(name):
            is_vector = any(token.text in (TRANSPOSED, "T") for token in self.tokens)
            letter, vectors = self.context.letter(name, values), [] if values else self.context.vectors
            options += [*vectors, letter] if is_vector else [letter, *vectors]
        if not options:
            raise unknown
        self.guess(unknown)
        return self.choose(("name", name), options)
