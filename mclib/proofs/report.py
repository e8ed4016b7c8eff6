"""A verdict, and the proof typeset with each step marked."""

import html
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from mclib.proofs.printing import RELATION_TEX, head_tex, range_tex, tex
from mclib.proofs.syntax import Problem, Statement, Step

Typeset = Callable[[str], str]
_MAX_REMARK = 200
_MARKS = {"proved": "✓", "refuted": "✗", "undecided": "?", "unchecked": "–"}


@dataclass(frozen=True)
class Row:
    """One typeset line. Only `label` and `reason` hold text as it was typed."""

    line: int
    label: str
    tex: str
    reason: str = ""
    status: str = ""


@dataclass(frozen=True)
class TypesetProblem:
    """A problem alone, for a notebook or a page."""

    rows: tuple[Row, ...]

    def _repr_markdown_(self) -> str:
        return _table(self.rows, "Problem", marked=False)

    def to_html(self, typeset: Typeset) -> str:
        """HTML, where `typeset` turns TeX into the HTML of inline mathematics."""
        return f'<div class="mc-proof">{_block(self.rows, "problem", typeset)}</div>'


@dataclass(frozen=True)
class Report:
    """What the checker found.

    `verdict` is proved, refuted, undecided, incomplete or invalid. `line` counts from 1 and `line_text`
    is that line as typed; both are None where no line is at fault.
    """

    verdict: str
    line: int | None
    message: str
    line_text: str | None = None
    _problem: tuple[Row, ...] = field(default=(), repr=False)
    _proof: tuple[Row, ...] = field(default=(), repr=False)

    @property
    def marks(self) -> tuple[tuple[int, str], ...]:
        """The line of each step, and whether it is proved, refuted, undecided or unchecked."""
        return tuple((row.line, row.status) for row in self._proof if row.status)

    def to_markdown(self, problem: bool = True) -> str:
        """Markdown with `$` mathematics; `problem=False` leaves out the statement of the problem."""
        parts = [
            _table(self._problem if problem else (), "Problem", marked=False),
            _table(self._proof, "Proof", marked=True),
            f"**{self.verdict.title()}.** {_prose(self.message, _inert, lambda code: f'`{code}`')}",
        ]
        return "\n\n".join(part for part in parts if part)

    def _repr_markdown_(self) -> str:
        return self.to_markdown()

    def to_html(self, typeset: Typeset, problem: bool = True) -> str:
        """HTML, where `typeset` turns TeX into the HTML of inline mathematics."""
        message = _prose(self.message, html.escape, lambda code: f"<code>{html.escape(code)}</code>")
        return (
            f'<div class="mc-proof mc-proof-{self.verdict}">'
            + _block(self._problem if problem else (), "problem", typeset)
            + _block(self._proof, "steps", typeset)
            + f'<p class="mc-proof-verdict"><strong>{self.verdict.title()}.</strong> {message}</p></div>'
        )


def problem_rows(problem: Problem, remarks: dict[int, str]) -> tuple[Row, ...]:
    return _remarked([row for statement in problem.statements for row in _declaration(statement)], remarks)


def proof_rows(
    proof: tuple[Statement, ...], marks: dict[Step, tuple[str, str]], remarks: dict[int, str]
) -> tuple[Row, ...]:
    """`marks` holds the status of each step that was checked, and the reason that the checker found."""
    rows: list[Row] = []
    for statement in proof:
        if not statement.steps:
            rows.extend(_declaration(statement))
            continue
        label, left = f"{statement.keyword} {statement.label}".strip(), tex(statement.steps[0].left)
        if len(statement.steps) > 1:  # so that the relation signs line up
            rows.append(Row(statement.line, label, left))
            label, left = "", r"\quad {}"
        for step in statement.steps:
            status, found = marks.get(step, ("unchecked", ""))
            cited = f"by {', '.join(step.cited)}" if step.cited else ""
            reason = cited or ("" if step.line in remarks else found)
            rows.append(Row(step.line, label, f"{left} {_link(step)}", reason, status))
    return _remarked(rows, remarks)


def _remarked(rows: list[Row], remarks: dict[int, str]) -> tuple[Row, ...]:
    """Each comment beside the row that its line belongs to."""
    for line, remark in remarks.items():
        position = bisect_right(rows, line, key=lambda row: row.line) - 1
        if position >= 0:
            printable = "".join(c if c.isprintable() else " " for c in remark[:_MAX_REMARK])
            rows[position] = replace(
                rows[position], reason="; ".join(filter(None, (rows[position].reason, printable)))
            )
    return tuple(rows)


def _link(step: Step) -> str:
    return f"{RELATION_TEX[step.relation]} {tex(step.right)}"


def _declaration(statement: Statement) -> Iterator[Row]:
    line, label = statement.line, f"{statement.keyword} {statement.label}".strip()
    if statement.steps:
        yield Row(line, label, " ".join([tex(statement.steps[0].left), *map(_link, statement.steps)]))
    elif statement.expression:
        using = ", ".join(statement.names) or "numbers and indicators"
        yield Row(line, label, tex(statement.expression), f"using only {using}")
    elif statement.keyword == "allow":
        yield Row(
            line, label, r",\ ".join(r"\texttt{" + n.replace("_", r"\_") + "}" for n in statement.names)
        )
    elif body := statement.symbols[0].body:
        yield Row(line, label, f"{head_tex(statement.symbols[0])} = {tex(body)}")
    else:
        for values in dict.fromkeys(symbol.values for symbol in statement.symbols):
            heads = ", ".join(head_tex(symbol) for symbol in statement.symbols if symbol.values == values)
            yield Row(line, label, rf"{heads} \in " + (range_tex(values) if values else r"\mathbb{R}"))


def _inert(words: str) -> str:
    """Text that Markdown shows as it is. MathJax reads the finished page, so it must find no `$` there."""
    words = words.replace("$", "＄").replace("\\", "＼")
    return re.sub(r"[`*_\[\]<>&|~#@{}]|:(?=/)|(?<=www)\.", lambda match: f"&#{ord(match[0])};", words)


def _prose(message: str, plain: Callable[[str], str], code: Callable[[str], str]) -> str:
    """Messages quote the proof between backticks, and the lexer lets no backtick through."""
    return "".join((code if odd % 2 else plain)(part) for odd, part in enumerate(message.split("`")))


def _table(rows: tuple[Row, ...], title: str, marked: bool) -> str:
    if not rows:
        return ""
    lines = [f"| Line | | {title} | Reason | |" if marked else f"| | {title} | |"]
    lines.append("|--:|:--|:--|:--|:-:|" if marked else "|:--|:--|:--|")
    for row in rows:
        cells = [_inert(row.label), rf"$\displaystyle {row.tex}$", _inert(row.reason)]
        cells = [str(row.line), *cells, _MARKS.get(row.status, "")] if marked else cells
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def _block(rows: tuple[Row, ...], name: str, typeset: Typeset) -> str:
    parts = []
    for row in rows:
        status = f" mc-proof-{row.status}" if row.status else ""
        named = f' role="img" aria-label="{row.status}" title="{row.status}"' if row.status else ""
        mathematics = typeset(r"\displaystyle " + row.tex)
        parts.append(
            f'<div class="mc-proof-row{status}" data-line="{row.line}">'
            f'<span class="mc-proof-label">{html.escape(row.label)}</span>'
            f'<span class="mc-proof-math">{mathematics}</span>'
            f'<span class="mc-proof-reason">{html.escape(row.reason)}</span>'
            f'<span class="mc-proof-mark"{named}>{_MARKS.get(row.status, "")}</span></div>'
        )
    return f'<div class="mc-proof-{name}">{"".join(parts)}</div>' if parts else ""
