"""A problem and its proof as typeset lines, which show how each line was read."""

from bisect import bisect_right, insort
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from mclib.proofs.judging import Judge
from mclib.proofs.limits import Refusal
from mclib.proofs.printing import head_tex, range_tex, relation_tex, tex
from mclib.proofs.syntax import Problem, Statement, Step, has_derivative

_MAX_REMARK = 200
_LABELS = {"claim": "", "aim": "to show", "condition": "if"}


@dataclass(frozen=True)
class Row:
    """One typeset line. Only `label` and `reason` hold text as it was typed."""

    line: int
    label: str
    tex: str
    reason: str = ""
    status: str = ""
    step: int = 0  # which of the steps on its line this is, where there are several


def numbered(chains: Sequence[Statement]) -> dict[Step, int]:
    """The place of each step on its line, from 1; or 0 where it is the only one."""
    on_line: dict[int, list[Step]] = {}
    for step in (step for chain in chains for step in chain.steps):
        on_line.setdefault(step.line, []).append(step)
    return {step: n if steps[1:] else 0 for steps in on_line.values() for n, step in enumerate(steps, 1)}


def problem_rows(problem: Problem, remarks: dict[int, str]) -> tuple[Row, ...]:
    rows: list[Row] = []
    declared = [row for statement in problem.statements for row in _declaration(statement)]
    for row in _remarked(declared, remarks):
        # Declarations share a line, so that they do not outweigh the argument.
        if rows and rows[-1].label == row.label in ("index", "var") and not (rows[-1].reason or row.reason):
            rows[-1] = replace(rows[-1], tex=rf"{rows[-1].tex},\quad {row.tex}")
        else:
            rows.append(row)
    return tuple(rows)


def proof_rows(judge: Judge, remarks: dict[int, str]) -> tuple[Row, ...]:
    numbers, rows, is_broken = numbered(judge.chains), list[Row](), False
    for statement in [*judge.proof.statements, *filter(None, [judge.closing])]:
        if not statement.steps:
            rows.extend(_declaration(statement))
            continue
        label = "so" if statement is judge.closing else _LABELS.get(statement.keyword, statement.keyword)
        label, left = f"{label} {statement.label}".strip(), tex(statement.steps[0].left)
        if len(statement.steps) > 1:  # so that the relation signs line up
            rows.append(Row(statement.line, label, left))
            label, left = "", r"\quad {}"
        for step in statement.steps:
            # One false step is enough to look at. What follows it may be false for that reason alone.
            status = "unchecked" if is_broken else judge.outcomes[step].status
            reason = "" if is_broken else _reason(judge, step, step.line in remarks)
            is_broken |= status == "refuted"
            rows.append(Row(step.line, label, f"{left} {_link(step)}", reason, status, numbers[step]))
    for fault in [*judge.proof.faults, *judge.proof.passed_over]:
        row = Row(fault.line or 0, "", r"\ldots", "not read")
        if row.line and not isinstance(fault, Refusal) and row not in rows:
            insort(rows, row, key=lambda row: row.line)
    return _remarked(rows, remarks)


def _reason(judge: Judge, step: Step, has_remark: bool) -> str:
    outcome = judge.outcomes[step]
    if step.cited:
        return f"by {', '.join(step.cited)}"
    if has_remark:
        return ""
    if outcome.status == "refuted":
        return "does not hold"
    if outcome.status != "proved":
        return "not decided" if outcome.status == "undecided" else "supposed, so not used"
    if step.relation != "=" or outcome.uses:
        return f"by {', '.join(sorted(outcome.uses))}" if outcome.uses else "signs"
    return "differentiation" if has_derivative(*step.sides) else "algebra"


def _remarked(rows: list[Row], remarks: dict[int, str]) -> tuple[Row, ...]:
    """Each comment beside the row that its line belongs to."""
    for line, remark in remarks.items():
        position = bisect_right(rows, line, key=lambda row: row.line) - 1
        if position >= 0:
            printable = "".join(c if c.isprintable() else " " for c in remark[:_MAX_REMARK])
            reason = "; ".join(filter(None, (rows[position].reason, printable)))
            rows[position] = replace(rows[position], reason=reason)
    return tuple(rows)


def _link(step: Step) -> str:
    return f"{relation_tex(step)} {tex(step.right)}"


def _declaration(statement: Statement) -> Iterator[Row]:
    line, label = statement.line, f"{statement.keyword} {statement.label}".strip()
    if statement.steps:
        yield Row(line, label, " ".join([tex(statement.steps[0].left), *map(_link, statement.steps)]))
    elif statement.witnessed and statement.expression:
        yield Row(line, label, rf"{head_tex(statement.symbols[0])} \in \arg{tex(statement.expression)}")
    elif statement.expression:
        using = ", ".join(statement.names) or "numbers and indicators"
        yield Row(line, label, tex(statement.expression), f"using only {using}")
    elif statement.keyword == "allow":
        names = (r"\texttt{" + name.replace("_", r"\_") + "}" for name in statement.names)
        yield Row(line, label, r",\ ".join(names))
    elif body := statement.symbols[0].body:
        yield Row(line, label, f"{head_tex(statement.symbols[0])} = {tex(body)}")
    else:
        for values in dict.fromkeys(symbol.values for symbol in statement.symbols):
            heads = ", ".join(head_tex(symbol) for symbol in statement.symbols if symbol.values == values)
            yield Row(line, label, rf"{heads} \in " + (range_tex(values) if values else r"\mathbb{R}"))
