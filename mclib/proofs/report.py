"""A verdict, and the proof typeset with each step marked."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from mclib.proofs.credit.marking import Progress
from mclib.proofs.rows import Row

Typeset = Callable[[str], str]
_MARKS = {"proved": "✓", "refuted": "✗", "undecided": "?", "unchecked": "–", "supposed": "–"}


@dataclass(frozen=True)
class TypesetProblem:
    """A problem alone, for a notebook or a page."""

    rows: tuple[Row, ...]

    def to_markdown(self) -> str:
        """Lines in a quotation, which unlike a table can wrap on a narrow screen."""
        lines = (f"> {_labelled(row)}&emsp;{_inert(row.reason)}" for row in self.rows)
        return "\n> \n".join(line.removesuffix("&emsp;") for line in lines)

    _repr_markdown_ = to_markdown

    def to_html(self, typeset: Typeset) -> str:
        """HTML, where `typeset` turns TeX into the HTML of inline mathematics."""
        return f'<div class="mc-proof">{_block(self.rows, "problem", typeset)}</div>'


@dataclass(frozen=True)
class Report:
    """What the checker found.

    `verdict` is proved, refuted, undecided, incomplete or invalid. `line` counts from 1 and `line_text`
    is that line as typed; both are None where no line is at fault.

    `credit` is from 0 to 1, and `milestones` are those of the route that earns most, if a scheme was used.
    `needs_review` says that a person might give more. `points` is what full credit is shown as.
    """

    verdict: str
    line: int | None
    message: str
    line_text: str | None = None
    _problem: tuple[Row, ...] = field(default=(), repr=False)
    _proof: tuple[Row, ...] = field(default=(), repr=False)
    credit: float = 0.0
    needs_review: bool = False
    milestones: tuple[Progress, ...] = ()
    points: float | None = None

    @property
    def advice(self) -> str:
        """What is wrong or missing. It is empty at full credit."""
        return "" if self.credit == 1 else self.message

    @property
    def _heading(self) -> str:
        """The verdict in words that agree with the mark."""
        is_in_spite = self.credit == 1 and self.verdict != "proved"
        return "Complete, with one remark:" if is_in_spite else f"{self.verdict.title()}."

    def _amount(self, share: float) -> str:
        if not self.points:
            return f"{share:.0%}"
        points = round(share * self.points, 2)
        return f"{points:g} point{'' if points == 1 else 's'}"

    @property
    def _credit(self) -> str:
        of = f"{round(self.credit * self.points, 2):g} of {self._amount(1)}" if self.points else ""
        return f"Credit: {of or self._amount(self.credit)}"

    @property
    def _checklist(self) -> list[tuple[str, str, str]]:
        """A sign, an amount and words for each milestone that was reached. The others keep their secret."""
        reached = (each for each in self.milestones if each.line)
        items = [("✓", self._amount(each.share), f"{each.phrase} (line {each.line})") for each in reached]
        if self.milestones and self.credit < 1:
            if_unsure = "a person decides on this part" if self.points else "not confirmed by the checker"
            left = if_unsure if self.needs_review else "not earned"
            items.append(("○", self._amount(1 - self.credit), left))
        return items

    @property
    def summary(self) -> str:
        """The verdict and the message, as plain text."""
        return f"{self._heading[0].lower()}{self._heading[1:]} {self.message}"

    def to_text(self) -> str:
        """The summary, and below it the checklist."""
        items = [f"{sign} {amount}: {words}" for sign, amount, words in self._checklist]
        return "\n".join([self.summary, "", self._credit, *items] if items else [self.summary])

    @property
    def marks(self) -> tuple[tuple[int, str], ...]:
        """The line of each step, and whether it is proved, refuted, undecided, supposed or unchecked."""
        return tuple((row.line, row.status) for row in self._proof if row.status)

    def problem_parts(self) -> tuple[TypesetProblem, TypesetProblem]:
        """The problem's declarations, and apart from them its goal."""
        goal = tuple(row for row in self._problem if row.label in ("goal", "find"))
        return TypesetProblem(tuple(row for row in self._problem if row not in goal)), TypesetProblem(goal)

    def to_markdown(self, problem: bool = True) -> str:
        """Markdown with `$` mathematics; `problem=False` leaves out the statement of the problem."""
        parts = [
            TypesetProblem(self._problem if problem else ()).to_markdown(),
            _table(self._proof),
            f"**{self._heading}** {_prose(self.message, _inert, lambda code: f'`{code}`')}",
            f"**{self._credit}**" if self.milestones else "",
            "\n".join(f"- {sign} **{amount}**: {_inert(words)}" for sign, amount, words in self._checklist),
        ]
        return "\n\n".join(part for part in parts if part)

    _repr_markdown_ = to_markdown

    def to_html(self, typeset: Typeset, problem: bool = True) -> str:
        """HTML, where `typeset` turns TeX into the HTML of inline mathematics."""
        message = _prose(self.message, html.escape, lambda code: f"<code>{html.escape(code)}</code>")
        items = "".join(
            f"<li>{sign} <strong>{amount}</strong>: {html.escape(words)}</li>"
            for sign, amount, words in self._checklist
        )
        look = "proved" if self.credit == 1 else self.verdict
        return (
            f'<div class="mc-proof mc-proof-{look}">'
            + _block(self._problem if problem else (), "problem", typeset)
            + _block(self._proof, "steps", typeset)
            + f'<p class="mc-proof-verdict"><strong>{self._heading}</strong> {message}</p>'
            + (f'<ul class="mc-proof-checklist">{items}</ul>' if items else "")
            + "</div>"
        )


def _inert(words: str) -> str:
    """Text that Markdown shows as it is. MathJax reads the finished page, so it must find no `$` there."""
    words = words.replace("$", "＄").replace("\\", "＼")
    return re.sub(r"[`*_\[\]<>&|~#@{}]|:(?=/)|(?<=www)\.", lambda match: f"&#{ord(match[0])};", words)


def _prose(message: str, plain: Callable[[str], str], code: Callable[[str], str]) -> str:
    """Messages quote the proof between backticks, and the lexer lets no backtick through."""
    return "".join((code if odd % 2 else plain)(part) for odd, part in enumerate(message.split("`")))


def _labelled(row: Row) -> str:
    label = f"*{_inert(row.label)}*&emsp;" if row.label else ""
    return rf"{label}$\displaystyle {row.tex}$"


def _table(rows: tuple[Row, ...]) -> str:
    """The mark comes first, where a narrow screen shows it without scrolling."""
    lines = ["| Line | Proof | Reason |", "|:--|:--|:--|"]
    for row in rows:
        number = f"{row.line}.{row.step}" if row.step else row.line
        mark = f"&nbsp;{_MARKS[row.status]}" if row.status else ""
        lines.append(f"| {number}{mark} | {_labelled(row)} | {_inert(row.reason)} |")
    return "\n".join(lines) if rows else ""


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
