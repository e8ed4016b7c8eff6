"""Exact linear programming: a polynomial as a combination of facts."""

from fractions import Fraction

from mclib.proofs.kernel.rules import Fact
from mclib.proofs.kernel.terms import Monomial, Poly, Rational, ratio
from mclib.proofs.limits import Budget

RowName = Monomial | str
Column = dict[RowName, Rational]
Row = dict[int, Fraction]  # by the number of each column
Weights = list[tuple[Rational, Fact]]


def combination(goal: Poly, facts: list[Fact], strict: bool, budget: Budget) -> Weights | None:
    """Weights with which the facts add up to `goal`; with `strict`, a strict fact must take part."""
    signed = [(sign, fact) for fact in facts for sign in ((1, -1) if fact.relation == "=" else (1,))]
    columns: list[Column] = [{m: sign * c for m, c in fact.poly.items()} for sign, fact in signed]
    target: Column = dict(goal.items())
    if strict:
        # Let the goal be scaled too, and ask for strict weights that add up to 1.
        for column, (_, fact) in zip(columns, signed, strict=True):
            if fact.relation == ">":
                column["strict"] = 1
        columns.append({m: -c for m, c in target.items()})
        target = {"strict": 1}
    weights = _nonnegative_solution(columns, target, budget)
    scale = weights.pop(len(signed), 0) if weights and strict else 1
    if weights is None or not scale:
        return None
    return [(ratio(signed[n][0] * weight, scale), signed[n][1]) for n, weight in weights.items()]


def _useful(columns: list[Column], target: Column, budget: Budget) -> list[int] | None:
    """The columns whose entries could all be balanced; None if the target is out of reach."""
    wanted, *entries = ({(row, value > 0) for row, value in each.items()} for each in (target, *columns))
    alive = list(range(len(columns)))
    while True:
        budget.spend(len(alive))
        present = {entry for n in alive for entry in entries[n]}
        if not wanted <= present:
            return None
        balanced = wanted | {(row, not is_positive) for row, is_positive in present}
        kept = [n for n in alive if entries[n] <= balanced]
        if len(kept) == len(alive):
            return kept
        alive = kept


def _nonnegative_solution(columns: list[Column], target: Column, budget: Budget) -> Row | None:
    """Phase one of the simplex method, with Bland's rule against cycling."""
    alive = _useful(columns, target, budget)
    if alive is None:
        return None
    table: dict[RowName, Row] = {name: {} for name in target}
    for n in alive:
        for name, value in columns[n].items():
            table.setdefault(name, {})[n] = Fraction(-value if target.get(name, 0) < 0 else value)
    right = -1  # the key of the right-hand side in each row
    rows = list(table.values())
    cost: Row = {}
    for name, row in table.items():
        row[right] = abs(Fraction(target.get(name, 0)))
        _subtract(cost, row, Fraction(-1))
    basis = [len(columns) + n for n in range(len(rows))]
    while cost.get(right):
        entering = min((n for n, value in cost.items() if n != right and value > 0), default=None)
        if entering is None:
            return None
        candidates = [n for n, row in enumerate(rows) if row.get(entering, 0) > 0]
        leaving = min(candidates, key=lambda n: (rows[n].get(right, 0) / rows[n][entering], basis[n]))
        pivot = rows[leaving] = {n: value / rows[leaving][entering] for n, value in rows[leaving].items()}
        basis[leaving] = entering
        for row in (*rows, cost):
            if row is not pivot and entering in row:
                budget.spend(len(pivot))
                _subtract(row, pivot, row[entering])
    return {n: row[right] for n, row in zip(basis, rows, strict=True) if n < len(columns) and row.get(right)}


def _subtract(row: Row, other: Row, times: Fraction) -> None:
    for n, value in other.items():
        if result := row.get(n, 0) - times * value:
            row[n] = result
        else:
            row.pop(n, None)
