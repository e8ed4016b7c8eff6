"""Finding the formulas in running text, what the words say about each, and the order to read them in."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise, takewhile, zip_longest

from mclib.proofs.printing import ACCENTS, GREEK
from mclib.proofs.reading.chains import as_indicators, sides_of
from mclib.proofs.reading.cursor import WORDS, is_letter, is_short_for, is_spelt_with
from mclib.proofs.reading.lexer import ARROWS, CLOSING, OPENING, OPERATORS, RELATIONS, Token, spelt, split_at
from mclib.proofs.reading.markup import EDGE, FRACTION, ONE, ROW
from mclib.proofs.syntax import LEMMAS, Symbol


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Words that are no product of names, unless a sign beside them says so.
_COMMON = _words(
    "an as at be by do if in is it no of on or so to we all and any are but for get has its let not now the "
    "use was also both case else from give have here into just once only show take than that then this thus "
    "when with again gives hence since using where which because becomes equals yields otherwise therefore "
    "qed iff exactly"
)
_BEFORE_A_SIGN = _words("is be it so as")  # as in "which is <= 0"
_POINTING = _words("every each all any over to on in fix fixed")  # as in "for every k"
_SUPPOSING = _words(
    "if when whenever case suppose assume assuming wlog setting solve solving iff unless equality"
)
_CASES = _words("if when whenever case suppose assume assuming wlog let consider either")
_SUPPOSING_NEXT = _words("at for set put all")  # only just before the formula
_ASSERTING = _words("then have get gives give so hence thus therefore yields obtain find because since but ⇒")
_ANNOUNCING = _words("show prove claim goal want need suffices enough wts")
_EXPLAINING = _words("since because as using use used uses by where with recall from")
_BOTH_WAYS = _words("⇔ iff equivalent equivalently only exactly")
_INFERRING = _words("hence thus therefore")
_CONCLUDING = _words("overall altogether combining together combined both cases finally general")
_GIVING = _words("is equals get obtain answer result gives to be are entries or")
_OPTIMISING = _words(
    "zero vanish vanishes condition stationary critical optimum optimal optimality minimum maximum normal"
)
# These bring in an assumption or a convention that no formula states.
LOOSE = _words("wlog generality einstein implicit implied ignore ignoring")
_QUALIFYING = _words("at for when if case equality optimum optimal minimum maximum solution stationary")
GIVING_UP = re.compile(r"out of time|stuck|not sure|no idea|give up|(not|don|couldn|can) (know|see)")
_FUNCTIONS = _words("sin cos tan tanh cosh sinh abs det lim int sgn")  # unknown here, but never to be dropped
_MATHEMATICS = {*GREEK, *WORDS, *_FUNCTIONS, "grad", "hess"}
_NAMES_OF_OPERATORS = {"∇^2": _words("hessian second"), "∇": _words("gradient derivative derivatives")}
_NAMES_OF_LEMMAS = {
    "log_bound": r"log\w* ?bound|tangent|bound (on|for) (the )?log|log\w* inequality",
    "jensen": r"jens[eo]n|concav|convexity of|is convex",
    "gibbs": r"gibbs|kullback|\bkl\b|information inequality",
    "convex_min": r"convex|concave|minim|maxim|second derivative|stationary|parabola",
}
# The bound on the logarithm, stated for any x and with its brackets left out.
_LOG_BOUND = re.compile(
    r"log(.+)<=?\1-1|(.+)-1>=log\2|log(.+)>=1-(?:1/|⅟1)\3|log1\+(.+)<=\4|-log(.+)>=1-\5"
    r"|(?:exp|e\^)(.+)>=(?:1\+\6|\6\+1)|1\+(.+)<=(?:exp|e\^)\7"
)
_BOUNDS_A_LOG = re.compile(r"(?=.*[<>])(?=.*1)(?=.*(log|exp|e\^))")  # its other forms, in one letter
_MAX_STATED = 60
_MAX_HEADING = 8  # tokens


def _clause(lead: list[str]) -> list[str]:
    """The words since the last comma or colon, the latest first."""
    return list(takewhile(lambda word: word not in (",", ":"), reversed(lead)))


def _governs(cues: frozenset[str], lead: list[str]) -> bool:
    """Whether one of `cues` is in the lead, and no word after it turns to what is so."""
    return next((word in cues for word in reversed(lead) if word in cues or word in _ASSERTING), False)


@dataclass
class MathRun:
    """A run of mathematics, with what the words before it say about it."""

    tokens: list[Token]
    lead: list[str]  # the words since the formula before it, within the sentence
    said: list[str]  # all the words of its sentence since the last relation
    opens_sentence: bool
    is_aside: bool = False  # it comments on the formula before it, on the same line
    is_heading: bool = False  # it stands before a colon or an arrow, as in "m <= 0: ..."
    starts_line: bool = False  # outside the marks of mathematics, so that a minus may be a list's dash
    follows_word: bool = False  # with nothing between
    cut: set[int] = field(default_factory=set)  # lines on which a sign may have been taken for a word
    defines: Symbol | None = None

    def __post_init__(self) -> None:
        lead, said, clause = self.lead, set(self.said), _clause(self.lead)
        self.sides = sides_of(self.tokens)  # those of the rows that continue it are added
        self.line = self.tokens[0].line
        self.is_reason = self.is_aside or not _EXPLAINING.isdisjoint(clause)
        self.is_announced = _governs(_ANNOUNCING, lead)
        self.opens_case = _governs(_CASES, lead) or lead[-1:] in (["for"], ["or"]) or self.is_heading
        self.infers = not _INFERRING.isdisjoint(lead)
        self.concludes = not _CONCLUDING.isdisjoint(lead)
        self.speaks_of_optimum = not _OPTIMISING.isdisjoint(said)

        is_after_clause = "if" in lead and _SUPPOSING.isdisjoint(clause)  # "If we expand, ..."
        is_said_to_be_supposed = _governs(_SUPPOSING, lead) and not is_after_clause
        self.is_supposed = is_said_to_be_supposed or not _SUPPOSING_NEXT.isdisjoint(clause[:1])
        # Its words may leave open whether it is supposed, or limit it to a special case.
        is_vague = lead[-1:] not in (["if"], ["suppose"], ["assume"])
        is_limited = bool(said & _QUALIFYING) or not all(word.isascii() or word in ARROWS for word in lead)
        self.may_be_qualified = is_vague if self.is_supposed else is_limited

        words = [word for word in lead if word.isalpha()]
        self.is_given_as_result = not self.is_aside and (not words or words[-1] in _GIVING)
        operators = (sign for sign, names in _NAMES_OF_OPERATORS.items() if said & names)
        self.subject = next(operators, "") if self.is_given_as_result else ""  # "the Hessian is ..."

    @property
    def last_line(self) -> int:
        return (self.sides[-1].tokens or self.tokens)[-1].line

    @property
    def has_relation(self) -> bool:
        return len(self.sides) > 1

    @property
    def relations(self) -> list[str]:
        return [side.relation for side in self.sides[1:]]

    @property
    def states_log_bound(self) -> bool:
        if len(self.tokens) > _MAX_STATED:
            return False
        bare = spelt([token for token in self.tokens if token.text not in (*OPENING, *CLOSING, "_")])
        names = {token.text for token in self.tokens if token.kind == "name"} - {"log", "exp", "e"}
        is_general = len(names) == 1 and len(min(names)) == 1 and _BOUNDS_A_LOG.match(bare)
        return bool(is_general or _LOG_BOUND.fullmatch(bare.replace("_", "")))


def lemmas_named(words: str) -> list[str]:
    return [name for name in LEMMAS if re.search(_NAMES_OF_LEMMAS[name], words.lower().replace("_", " "))]


def passage(tokens: list[Token], names: Collection[str]) -> tuple[list[MathRun], list[str], list[str]]:
    """Return the formulas of a passage, all its words, and those after the last formula with a relation."""
    formulas: list[MathRun] = []
    words, tail, lead, said = list[str](), list[str](), list[str](), list[str]()
    opens, apart, comments_on, is_beside, word_on = True, False, 0, False, 0
    is_bracketed = False  # inside the round brackets of a remark
    defined = {a.stem for a, b in pairwise(tokens) if b.text == "=" and is_letter(a.text[0])}
    places = {id(token): place for place, token in enumerate(tokens)}
    for piece in _pieces(tokens, {*names, *filter(is_letter, defined)}):
        if isinstance(piece, list):
            piece = piece[:-1] if piece and piece[-1].text == "-" else piece  # a dash that leads on to words
            if all(token.kind == "sign" and token.text not in RELATIONS for token in piece):
                continue
            is_after_arrow = lead == ["⇒"] and formulas and formulas[-1].last_line == piece[0].line
            if is_after_arrow and len(sides_of(piece)) == 1:  # f(x) = a => 0
                piece.insert(0, Token("sign", ">=", piece[0].line))
            first, last = places.get(id(piece[0]), 0), places.get(id(piece[-1]), 0)
            before, after = tokens[first - 1], tokens[min(last + 1, len(tokens) - 1)]
            starts_line = not first or (before.line < piece[0].line and before.text not in (EDGE, ROW))
            is_heading = (opens or starts_line) and after.text in (":", "⇒") and len(piece) <= _MAX_HEADING
            is_item = is_heading and starts_line and piece[0].text == "-" and piece[1].gap
            run = piece[1:] if is_item else piece
            follows = run[0].line == comments_on and piece[0].text not in RELATIONS
            is_aside = is_bracketed or (follows and (apart or not _EXPLAINING.isdisjoint(_clause(lead))))
            formula = MathRun(run, lead, said, opens, is_aside, is_heading, starts_line)
            formula.follows_word = word_on == formula.line
            formula.cut |= set() if piece[0].typed else {formula.line}
            formulas.append(formula)
            if formula.has_relation:
                tail, comments_on, said = [], piece[-1].line, []
            lead, opens, said, is_beside = [], False, list(said), True
            continue
        word = piece.text.lower().rstrip("'")
        may_be_sign = (piece.kind == "name" and word not in _COMMON) or (word == "!" and not piece.gap)
        if is_beside and may_be_sign and formulas[-1].tokens[-1].line == piece.line:
            formulas[-1].cut.add(piece.line)
        is_beside, word_on = False, piece.line if may_be_sign else 0
        if piece.kind == "name":
            for each in (words, tail, said):
                each.append(word)
        is_bracketed = word == "(" or (is_bracketed and word != ")")
        if word in (".", ";", "?", "!"):
            lead, said, opens, apart, comments_on = [], [], True, False, 0
        elif word in ("(", "[", ROW):
            apart = piece.line == comments_on
        elif word == "case" and lead[-1:] in (["every"], ["each"], ["either"], ["any"], ["this"], ["that"]):
            lead.append("here" if lead[-1][0] == "t" else "cases")
        elif word != EDGE:
            lead.append(word)
    return formulas, words, tail


def _pieces(tokens: list[Token], names: Collection[str]) -> Iterator[Token | list[Token]]:
    """Words and punctuation one at a time, and mathematics in runs."""
    outside = _outside(tokens, names)
    run: list[Token] = []
    depth, related, pause = 0, False, None
    for position, token in enumerate(tokens):
        if token.text == ROW and token.kind == "mark":
            pause = token
            continue
        if token.text == EDGE and run and run[-1].text in RELATIONS:  # as in $a$ = $b$
            continue
        is_dots = token.text == ".." and bool(run) and run[-1].text in ("+", "*")
        is_prose = depth <= 0 and not is_dots if token.text in (",", ":", ";", "..") else position in outside
        after = tokens[min(position + 1, len(tokens) - 1)]
        if token.text == "," and run and not after.gap and "_" in run[-1].text:
            is_prose = position + 1 == len(tokens) or position + 1 in outside  # x_i,m
        is_wide = token.gap >= 3 and related and depth <= 0 and token.text not in (*RELATIONS, *OPERATORS)
        is_wide = is_wide and (_has_relation(tokens, position, outside) or _is_tag(tokens, position))
        breaks = bool(run) and (pause is not None or token.line != run[-1].line or is_wide)
        if run and (is_prose or (breaks and not _goes_on(run, depth, tokens, position, outside))):
            yield run
            pause = pause or (token._replace(kind="mark", text=ROW) if is_wide else None)
            run, depth, related = [], 0, False
        if pause and not run:
            yield pause
        pause = None
        if is_prose:
            yield token
        else:
            run.append(token)
            depth += token.depth
            related = related or token.text in RELATIONS
    yield run


def _is_tag(tokens: list[Token], position: int) -> bool:
    """Whether the line ends here with the number of an equation."""
    rest = "".join(t.text for t in tokens[position : position + 5] if t.line == tokens[position].line)
    return bool(re.fullmatch(r"\((\d+|[*^]+)\)\.?", rest))


def _has_relation(tokens: list[Token], start: int, outside: set[int]) -> bool:
    """Whether the mathematics from `start` to the end of its row has a relation sign."""
    ends = (n for n in range(start, len(tokens)) if n in outside or tokens[n].line != tokens[start].line)
    return len(split_at(tokens[start : next(ends, None)], RELATIONS)) > 1


def _goes_on(run: list[Token], depth: int, tokens: list[Token], position: int, outside: set[int]) -> bool:
    """Whether a formula carries on after the end of a row."""
    first = tokens[position].text
    if first in RELATIONS:
        return False
    if depth > 0 or run[-1].text in (*RELATIONS, *OPERATORS) or first in ("+", "*", "/"):
        return True
    return first == "-" and not _has_relation(tokens, position, outside)


def _outside(tokens: list[Token], names: Collection[str]) -> set[int]:
    """The positions of the words, the punctuation, and the brackets around a remark."""
    found = {n for n, token in enumerate(tokens) if token.kind == "mark" or _is_word(tokens, n, names)}
    for position in range(len(tokens) - 1, -1, -1):  # "log is concave", "a square", "for every k"
        token, before = tokens[position], tokens[position - 1] if position else None
        after = position + 1 + (position + 2 < len(tokens) and tokens[position + 1].text == "-")
        ends = after in found or after >= len(tokens) or tokens[after].text in (",", ":", ")")
        if token.text in (*WORDS[:-2], "Sigma", "grad", "hess") and token.text not in names and ends:
            found.add(position)
        elif token.kind == "name" and (not before or position - 1 in found or before.line != token.line):
            is_article = token.text in ("a", "A", "I") and after in found and tokens[after].kind == "name"
            starts = after < len(tokens) and tokens[after].gap and tokens[after].kind in ("name", "big")
            if is_article or (before and before.text in _POINTING and starts and len(token.text) == 1):
                found.add(position)
    opened: list[tuple[int, bool]] = []
    for position, token in enumerate(tokens):
        start, is_remark = opened[-1] if opened else (0, False)
        # A word is mathematics in x_{is} and in {k in 1..g}.
        is_in_formula = tokens[start - 1].text == "_" or (tokens[start].text == "{" and token.text == "in")
        if token.text in OPENING:
            opened.append((position, False))
        elif token.text in CLOSING and opened:
            opened.pop()
            found |= {start, position} if is_remark else set()
        elif opened and token.kind == "name" and is_in_formula:
            found -= {position}
        elif opened and token.text not in (ROW, EDGE) and not is_remark:
            head = tokens[start - 1].text if start else ""
            is_indicator = tokens[start].text != "(" or head in ("1", "I", ONE, "_")
            is_claim = token.text in RELATIONS and not is_indicator
            is_word = position in found and token.kind == "name"
            is_apart = not start or tokens[start].gap > 0 or start - 1 in found
            opened[-1] = start, is_apart and (is_claim or is_word)
    return found


def _stands_as_product(before: Token, word: str, after: Token, names: Collection[str]) -> bool:
    """Whether a common word is made of names, and a sign beside it needs a term, as in `an = 1`."""
    is_after_sign = before.text in (*RELATIONS, "+", "*", "/")
    is_before_sign = after.text in (*RELATIONS, "+", "*", "/", "^") and word not in _BEFORE_A_SIGN
    return is_spelt_with(word, names) and (is_after_sign or is_before_sign)


def _is_word(tokens: list[Token], position: int, names: Collection[str]) -> bool:
    token = tokens[position]
    word = token.text.rstrip("'")
    if token.kind == "unknown":
        return token.text.isalpha() or token.text in "«»„"
    if token.kind != "name" or len(word) == 1 or word in _MATHEMATICS:
        return False
    before, after = (
        tokens[n] if 0 <= n < len(tokens) and tokens[n].line == token.line else Token("end", "", 0)
        for n in (position - 1, position + 1)
    )
    is_common = word.lower() in _COMMON and word not in names
    if word in LEMMAS or (is_common and not _stands_as_product(before, word, after, names)):
        return True
    if not word.isalpha():
        stem = word.partition("_")[0]
        is_known = word in names or len(stem) <= 3 or stem in (*names, *GREEK)
        return not (is_known or is_spelt_with(word, {*names, *WORDS, *GREEK, *ACCENTS, "d"}))
    is_name = word in names or any(is_short_for(word, name) for name in names)
    is_product = is_name or is_spelt_with(word, {*names, "log", "exp"})
    signs = {*RELATIONS, *OPERATORS, "_", "∂", FRACTION, "{", "}"}
    signs -= set() if is_product else {"-", "∂", FRACTION} if after.gap and before.text != "∂" else {"-"}
    is_hyphen = "-" in (before.text, after.text) and len(word) > 3 and word not in names
    if ({before.text, after.text} & signs and not is_hyphen) or (after.text in OPENING and not after.gap):
        return False
    is_beside_formula = before.kind in ("number", "big") or before.text in (*OPENING, *CLOSING, *WORDS)
    return not (is_product and (is_beside_formula or len(word) <= 3))


def arranged(formulas: list[MathRun], is_equivalence: bool) -> list[MathRun]:
    """Join rows into chains. If the goal is an equivalence, `<=>` and `=>` make chains too."""
    return _conditions_first(_joined_rows(_joined_statements(formulas) if is_equivalence else formulas))


def _joined_rows(formulas: Iterable[MathRun]) -> list[MathRun]:
    """Add each row that starts with a relation to the chain that it continues."""
    result: list[MathRun] = []
    before: MathRun | None = None  # the chain that the last row belongs to
    for formula in formulas:
        chains = [each for each in result if each.has_relation and not each.is_aside]
        argument = [each for each in chains if not each.is_reason] or chains
        is_apart = before is None or bool(formula.lead) or formula.opens_sentence or before.is_aside
        # A reason beside the row, or one that is a mere mention, comes between two rows of the argument.
        is_between = before and before.is_reason and (before.line == formula.line or not before.has_relation)
        if is_apart or (is_between and argument):
            before = argument[-1] if argument else None
        # After formulas among words, only samples can tell which chain a row goes on with.
        is_open = is_apart and len(argument) > 1 and bool(argument[-1].lead) and not argument[-1].starts_line
        if formula.sides[0].tokens or before is None or is_open:
            result.append(before := formula)
        else:
            before.sides += formula.sides[1:]
            before.cut |= formula.cut | ({formula.line} if formula.follows_word else set())
    return result


def _joined_statements(formulas: list[MathRun]) -> Iterator[MathRun]:
    groups: list[tuple[list[MathRun], list[str]]] = []
    for formula in formulas:
        is_both_ways = not _BOTH_WAYS.isdisjoint(formula.lead)
        sign = "⇔" if is_both_ways else next((word for word in formula.lead if word in ARROWS), "")
        open_groups = [group for group in groups if group[0][0].has_relation and not group[0][0].is_aside]
        if sign and open_groups and formula.has_relation and formula.sides[0].tokens:
            open_groups[-1][0].append(formula)
            open_groups[-1][1].append(sign)
        else:
            groups.append(([formula], []))
    for parts, signs in groups:
        statements = [part.tokens for part in parts]
        yield MathRun(as_indicators(statements, signs), [], [], opens_sentence=True) if signs else parts[0]


def _conditions_first(formulas: list[MathRun]) -> list[MathRun]:
    """ "a = b if j = k" as "if j = k, a = b"."""
    result: list[MathRun] = []
    for formula, after in zip_longest(formulas, formulas[1:]):
        is_last = after is None or after.opens_sentence or after.line != formula.line or "and" in after.lead
        trails = result and result[-1].last_line == formula.line and not formula.opens_sentence
        if formula.lead[-1:] in (["if"], ["for"], ["when"]) and trails and is_last:
            result[-1].opens_sentence = False
            result.insert(-1, formula)
        else:
            result.append(formula)
    return result
