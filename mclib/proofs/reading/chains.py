"""A chain of relations: one reading chosen for each side, and what could not be read set aside.

Of a chain's readings, the one is taken in which most steps hold on samples. That proves nothing: the steps
are then judged like any others, and shown as they were read.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import product

from mclib.proofs.limits import Invalid, Misfit
from mclib.proofs.printing import text
from mclib.proofs.reading import build
from mclib.proofs.reading.cursor import Context
from mclib.proofs.reading.lexer import ARROWS, DEFINITENESS, RELATIONS, Token
from mclib.proofs.reading.lifting import depends
from mclib.proofs.reading.readings import Reading, Readings
from mclib.proofs.syntax import Node, Range, Step, Symbol, axes_for, free_indices, named, strongest

NOT_ENTRYWISE = "This sign is not meant entry by entry. Write `‖v‖ > 0` or `v^T H v >= 0`, or use subscripts."
Holds = Callable[[Step], bool]  # on samples


@dataclass
class Side:
    """One term of a chain. It has no `readings` if it is unread, and no `tokens` if nobody wrote it."""

    sign: Token | None  # the relation before it
    tokens: list[Token]
    readings: Readings = field(default_factory=list)

    @property
    def relation(self) -> str:
        return self.sign.text if self.sign else ""


@dataclass
class Chain:
    """The reading that was chosen. A side that is unread is bridged by the relations around it."""

    nodes: list[Node | None]
    links: list[Step] = field(default_factory=list)
    faults: list[Invalid] = field(default_factory=list)
    notes: list[tuple[int, str]] = field(default_factory=list)
    doubted: dict[int, str] = field(default_factory=dict)  # lines on which another reading may be meant


def sides_of(tokens: list[Token]) -> list[Side]:
    """Split a formula at its relation signs."""
    found, depth = [Side(None, [])], 0
    for position, token in enumerate(tokens):
        depth += token.depth
        is_limit = position and tokens[position - 1].kind == "big" and not token.gap  # sum_k=1^g
        if token.text in RELATIONS and depth <= 0 and not is_limit:
            found.append(Side(token, []))
        else:
            found[-1].tokens.append(token)
    return found


def as_indicators(parts: list[list[Token]], signs: list[str]) -> list[Token]:
    """Write `A <=> B` as `[A] = [B]`, and `A => B` as `[A] <= [B]`. `signs` are the arrows."""
    found: list[Token] = []
    for sign, part in zip(["", *signs], parts, strict=True):
        texts = [ARROWS[sign], "["] if sign else ["["]
        found += [*(Token("sign", each, part[0].line, 1) for each in texts), *part]
        found.append(Token("sign", "]", part[-1].line))
    return found


def chosen(sides: list[Side], holds: Holds, loosely: Context | None) -> Chain:
    """Choose the readings with which most steps hold. A guess that does not hold is left unread.

    On paper, shapes are read `loosely`, against the problem.
    """
    places = [place for place, side in enumerate(sides) if side.readings]
    options = [sides[place].readings for place in places]
    if loosely:
        options = _with_loose_shapes(options, loosely, sides[-1].sign)

    def link(number: int, left: Node, right: Node) -> Step:
        signs = [side.sign for side in sides[places[number] + 1 : places[number + 1] + 1] if side.sign]
        return Step(left, strongest(sign.text for sign in signs), right, signs[-1].line)

    def is_true(number: int, left: Node, right: Node) -> bool:
        return _may_fit(left, right) and holds(link(number, left, right))

    path, failed = _best_path(options, is_true)
    steps = [link(n, path[n].value, path[n + 1].value) for n in range(len(path) - 1)]
    for number in failed:
        if blamed := _blamed(steps[number], number, path, failed):
            side, fault = sides[places[blamed[0]]], blamed[1]
            rest = chosen([replace(s, readings=[]) if s is side else s for s in sides], holds, loosely)
            rest.faults += [fault] if side.tokens else []
            return rest
    chain = Chain([None] * len(sides), steps)
    for number, (place, reading) in enumerate(zip(places, path, strict=True)):
        chain.nodes[place] = reading.value
        beside = range(max(number - 1, 0), min(number + 1, len(steps)))
        if len(options[number]) > 1 or reading.doubt:  # samples may have missed what tells them apart
            chain.doubted |= {steps[n].line: "it has other readings" for n in beside if n not in failed}
        is_choice = sum(not each.doubt for each in options[number]) > 1 and not reading.doubt
        is_notable = reading is not options[number][0] or not {*beside}.isdisjoint(failed)
        if is_choice and is_notable and sides[place].tokens:
            chain.notes.append((sides[place].tokens[0].line, f"`{_short(reading.value)}`"))
    return chain


def _with_loose_shapes(sides: list[Readings], context: Context, sign: Token | None) -> list[Readings]:
    """Add what a vector or matrix may stand for on paper: one entry of it, or a derivative's other layout.

    `sign` is the last relation of the chain. If it is an order, a square matrix H may stand for vᵀHv.
    """
    nodes = [side[0].value for side in sides]
    indices = [index for index in free_indices(*nodes) if not index.is_axis]
    relation, typed = (sign.text, sign.typed) if sign else ("=", "")

    def forms(side: Readings, shape: tuple[Range, ...]) -> Iterator[Reading]:
        spare = [v for v in context.vectors if v.shape * 2 == shape and not depends(v, *nodes)]
        if not (spare or typed in DEFINITENESS):
            yield from side
        unknown = context.undeclared.setdefault(("", shape[0]), Symbol("xi", "var", shape[:1], own=True))
        column = named(spare[0] if spare else unknown, *axes_for(shape[0]))
        strict = "" if relation[-1] == "=" else "A strict inequality fails at the vector 0."
        for each in (each for each in side if each.value.axes == side[0].value.axes):
            row = Node("matmul", (build.transposed(column), build.grouped(each.value)))
            yield Reading(Node("matmul", (row, column)), each.doubt or strict)

    def loosened(side: Readings) -> Iterator[Reading]:
        node, shape, doubt = side[0].value, side[0].value.shape, "The two sides do not have the same shape."
        is_square = len(shape) == 2 and shape[0] == shape[1]
        if shape and relation == "!=":
            yield from (replace(each, doubt=NOT_ENTRYWISE) for each in side)
        else:
            yield from forms(side, shape) if is_square and relation != "=" else side
        if shape and not all(each.axes for each in nodes) and typed not in DEFINITENESS:
            for at in product(*([i for i in indices if i.values == values] for values in shape)):
                yield Reading(build.entry(node, *map(named, at)), doubt)
        # By a square matrix, nothing shows that a transposed gradient is a convention and no slip.
        if len(shape) == 2 and node.bare().op == "grad" and (node.bare().args[0].axes or not is_square):
            yield Reading(build.transposed(node), doubt)

    return [[*loosened(side)] for side in sides]


def _best_path(sides: list[Readings], holds: Callable[[int, Node, Node], bool]) -> tuple[Readings, list[int]]:
    """Choose a reading of each side. Return them, and the places of the links that fail even so."""
    usual = [side[0] for side in sides]
    is_plain = all(len(side) == 1 and not side[0].doubt for side in sides)
    is_settled = is_plain and len({each.value.axes for each in usual}) < 2
    if is_settled or all(holds(n, usual[n].value, usual[n + 1].value) for n in range(len(sides) - 1)):
        return usual, []
    paths = [(list[int](), rank, [each]) for rank, each in enumerate(sides[0])]  # failures, oddness, path
    for place, side in enumerate(sides[1:]):
        paths.sort(key=lambda path: (len(path[0]), path[1]))
        longer = []
        for rank, reading in enumerate(side):
            equally_good = (path for path in paths if len(path[0]) == len(paths[0][0]))
            joined = next((p for p in equally_good if holds(place, p[2][-1].value, reading.value)), None)
            failed, cost, path = joined or paths[0]
            longer.append((failed if joined else [*failed, place], cost + rank, [*path, reading]))
        paths = longer
    failed, _, path = min(paths, key=lambda path: (len(path[0]), path[1]))
    return path, failed


def _blamed(step: Step, number: int, path: Readings, failed: list[int]) -> tuple[int, Invalid] | None:
    """Find the side of a false step that counts as unread, with the reason. There may be none."""
    is_right_borne_out = number + 2 < len(path) and number + 1 not in failed
    for place in (number, number + 1) if is_right_borne_out and not number else (number + 1, number):
        if doubt := path[place].doubt:
            false = f"As `{_short(path[place].value)}`, this side would make the step false."
            return place, Invalid(f"{doubt} {false}", step.line)
    if step.left.axes == step.right.axes or "num" in (step.left.op, step.right.op):
        return None
    kind = Invalid if _may_fit(step.left, step.right) else Misfit
    return number + 1, kind(build.misfit(step.left, step.right).message, step.line)


def _may_fit(left: Node, right: Node) -> bool:
    """Whether two sides have one shape, or one is a number that stands for each entry."""
    return left.axes == right.axes or not (left.axes and right.axes)


def _short(node: Node) -> str:
    return text(node) if len(text(node)) < 90 else text(node)[:90] + " ..."
