"""A place in a list of tokens, and the names in scope there.

On paper, names and subscripts run together, as in `np_k` or `x_ir`. Only the declarations can say where one
ends, so a word is taken apart here, when it is reached.
"""

import difflib
from collections.abc import Callable, Collection, Mapping

from mclib.proofs.limits import Invalid
from mclib.proofs.printing import GREEK
from mclib.proofs.reading.lexer import KEYWORDS, Token, quoted, tokens
from mclib.proofs.syntax import ARITY, BINDERS, Symbol

RESERVED = ("log", "exp", "sqrt", *KEYWORDS, "grad", "hess", "sum", "prod", "by", "in", "using")
WORDS = (*ARITY, *BINDERS, "argmax", "argmin", "ln", "delta", "e")  # these may start a longer word
_LONGEST_WORD = 40


class UnknownName(Invalid):
    def __init__(self, message: str, line: int, name: str) -> None:
        super().__init__(message, line)
        self.name = name


def is_spelt_with(word: str, names: Collection[str]) -> bool:
    """Whether `word` is some of `names`, digits and underscores, run together."""
    ends = {0}
    for end in range(1, len(word) + 1 if len(word) <= _LONGEST_WORD else 0):
        if any(
            word[start:end] in names or (start + 1 == end and not word[start].isalpha()) for start in ends
        ):
            ends.add(end)
    return len(word) in ends


class Cursor:
    def __init__(self, tokens: list[Token], names: Mapping[str, Symbol]) -> None:
        self.tokens = [*tokens, Token("end", "", tokens[-1].line)]
        self.position = 0
        self.names = dict(names)
        self.readings: list[tuple[int, str]] = []  # each place with two readings, and the one that was taken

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

    def fail(self, message: str) -> Invalid:
        """An error at the token read last."""
        return Invalid(message, self.peek(-1).line)

    def unexpected(self, wanted: str) -> Invalid:
        token = self.next
        if token.kind == "unknown" or token.text in ("|", "_"):
            return Invalid(f"{quoted(token)} has no meaning here.", token.line)
        found = "the formula ends" if token.kind == "end" else f"found {quoted(token)}"
        return Invalid(f"Expected {wanted}, but {found}.", token.line)

    def expect(self, text: str) -> None:
        if not self.accept(text):
            raise self.unexpected(f"`{text}`")

    def name(self) -> str:
        if self.next.kind != "name":
            raise self.unexpected("a name")
        return self.take().text

    def cut(self, length: int) -> None:
        """Make the first `length` characters of the next token a token of their own."""
        text, line, gap = self.next.text, self.next.line, self.next.gap
        if length < len(text):
            head = Token("number" if text[0].isdigit() else "name", text[:length], line, gap, text[:length])
            self.tokens[self.position : self.position + 1] = [head, *tokens(text[length:], line)]

    def separate(self, fits: Callable[[Symbol], object] | None = None) -> None:
        """If the next word is no name, cut off the name that it starts with. `fits` limits the choice."""
        word = self.next.text
        if self.next.kind != "name" or word in self.names or word in RESERVED:
            return
        stem = word.partition("_")[0].rstrip("'")
        if stem in GREEK and stem not in self.names:  # ε for `eps`, λ for `lam`
            short = [name for name in self.names if len(name) > 2 and stem.startswith(name)]
            if short:
                self.tokens[self.position] = self.next._replace(
                    text=(word := word.replace(stem, short[0], 1))
                )
        known = {*self.names, *WORDS}
        heads = [
            word[:length]
            for length in range(min(len(word), _LONGEST_WORD), 0, -1)
            if word[:length] in known and is_spelt_with(word[length:], known)
            if not fits or (word[:length] in self.names and fits(self.names[word[:length]]))
            if word[:length] != "e" or "e" in self.names or length == len(word)
        ]
        if len(heads) > 1 and word[len(heads[0]) : len(heads[0]) + 1].isalpha():
            first, second = (f"`{head} {word[len(head) :]}`" for head in heads[:2])
            raise Invalid(
                f"`{word}` is ambiguous: it may be {first} or {second}. Put in a space.", self.next.line
            )
        if heads:
            self.cut(len(heads[0]))

    def lookup(self, name: str) -> Symbol:
        if name in self.names:
            return self.names[name]
        if name in ("diff", "Derivative"):
            hint = "A derivative is written `df/dx`, `f'(x)` or `grad(f, x)`."
        elif name in ("np", "numpy", "math", "sp", "sympy"):
            hint = f"A proof is not Python: write `log(x)`, not `{name}.log(x)`."
        elif close := difflib.get_close_matches(name, [*self.names, *ARITY], 1, 0.7):
            hint = f"Did you mean `{close[0]}`?"
        else:
            hint = "Define it first, with `let`."
        raise UnknownName(f"The name `{name}` is not known. {hint}", self.peek(-1).line, name)

    def index(self, name: str) -> Symbol:
        symbol = self.lookup(name)
        if symbol.kind != "index":
            raise self.fail(f"`{name}` is not an index.")
        return symbol
