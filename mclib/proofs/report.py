"""A verdict, and the proof typeset with each step marked."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from mclib.proofs.rows import Row

Typeset = Callable[[str], str]
_MARKS = {"proved": "✓", "refuted": "✗", "undecided": "?", "unchecked": "–", "supposed": "–"}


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

    `credit`, from 0 to 1, is how much of the argument is on the page, and below 1 `advice` says what is
    missing where. `needs_review` says that a person might give more, since something was not read or decided.
    """

    verdict: str
    line: int | None
    message: str
    line_text: str | None = None
    _problem: tuple[Row, ...] = field(default=(), repr=False)
    _proof: tuple[Row, ...] = field(default=(), repr=False)
    credit: float = 0.0
    advice: str = ""
    needs_review: bool = False

    @property
    def _credit(self) -> str:
        """Nothing, where a proof has it all or has not begun."""
        is_plain = self.credit == 1 or not (self.credit or self.advice)
        return "" if is_plain else f"Credit: {self.credit:.0%}."

    @property
    def _heading(self) -> str:
        if self.credit == 1 and self.verdict != "proved":
            return "Full credit: the argument is complete. One remark:"
        return f"{self.verdict.title()}."

    @property
    def summary(self) -> str:
        """The verdict, the message and any loss of credit, as plain text."""
        is_in_spite = self.credit == 1 and self.verdict != "proved"
        credit = "The argument is complete without that. Credit: 100%." if is_in_spite else self._credit
        return " ".join(filter(None, [f"{self.verdict}.", self.message, credit, self.advice]))

    @property
    def marks(self) -> tuple[tuple[int, str], ...]:
        """The line of each step, and whether it is proved, refuted, undecided, supposed or unchecked."""
        return tuple((row.line, row.status) for row in self._proof if row.status)

    def to_markdown(self, problem: bool = True) -> str:
        """Markdown with `$` mathematics; `problem=False` leaves out the statement of the problem."""
        parts = [
            _table(self._problem if problem else (), "Problem", marked=False),
            _table(self._proof, "Proof", marked=True),
            f"**{self._heading}** {_prose(self.message, _inert, lambda code: f'`{code}`')}",
            self._credit and f"**{self._credit}** {_prose(self.advice, _inert, lambda code: f'`{code}`')}",
        ]
        return "\n\n".join(part for part in parts if part)

    def _repr_markdown_(self) -> str:
        return self.to_markdown()

    def to_html(self, typeset: Typeset, problem: bool = True) -> str:
        """HTML, where `typeset` turns TeX into the HTML of inline mathematics."""
        message, advice = (
            _prose(words, html.escape, lambda code: f"<code>{html.escape(code)}</code>")
            for words in (self.message, self.advice)
        )
        if self._credit:
            message += f'<br><strong class="mc-proof-credit">{self._credit}</strong> {advice}'
        look = "proved" if self.credit == 1 else "incomplete" if self.verdict == "proved" else self.verdict
        return (
            f'<div class="mc-proof mc-proof-{look}">'
            + _block(self._problem if problem else (), "problem", typeset)
            + _block(self._proof, "steps", typeset)
            + f'<p class="mc-proof-verdict"><strong>{self._heading}</strong> {message}</p></div>'
        )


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
    lines = [f"| Line | | {title} | Reason |" if marked else f"| | {title} | |"]
    lines.append("|:--|:--|:--|:--|" if marked else "|:--|:--|:--|")
    for row in rows:
        cells = [_inert(row.label), rf"$\displaystyle {row.tex}$", _inert(row.reason)]
        # The mark comes first, where a narrow screen shows it without scrolling.
        cells = (
            [f"{row.number}&nbsp;{_MARKS[row.status]}" if row.status else row.number, *cells]
            if marked
            else cells
        )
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
