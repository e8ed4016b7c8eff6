"""What a student reads after a check, as Markdown and as plain text."""

import re
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._formula import Formula, Variable, write
from ._plain import Opaque
from .seam import Finding

_MAX_VALUE = 700  # characters shown of one value
_MAX_ENTRIES = 60  # of an array that is written out


@dataclass(frozen=True)
class Feedback:
    finding: Finding
    markdown: str
    attempted: bool = True

    def show(self) -> None:
        show(self.finding.message, markdown=self.markdown)


def show(text: str, **richer: str) -> None:
    """Display `text`, or in a notebook its form as `markdown` or `html`."""
    if "IPython" in sys.modules and sys.modules["IPython"].get_ipython():  # the wheel does not depend on it
        from IPython.display import display

        display({f"text/{kind}": form for kind, form in {"plain": text, **richer}.items()}, raw=True)
    elif text:
        # A console may not know every sign in a message.
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
        print(text.encode(encoding, "replace").decode(encoding))


def feedback(
    task: str, headline: str, evidence: str = "", advice: str = "", *, attempted: bool = True, **found: Any
) -> Feedback:
    """Write feedback, and a `Finding` with the fields in `found`.

    `headline` and `advice` are Markdown of ours. All that a student wrote goes in `evidence`.
    """
    sign = "✓" if found.get("passed") else "✎" if found.get("recorded") else "✗"
    evidence = "".join(c if c.isprintable() or c == "\n" else " " for c in evidence)
    markdown = [f"**{sign} {headline}**", evidence and _fenced(evidence), advice]
    text = [f"{sign} {headline}", evidence, advice.replace("**", "")]
    found.setdefault("quotes", bool(evidence))
    finding = Finding(task, message="\n\n".join(filter(None, text)), **found)
    return Feedback(finding, "\n\n".join(filter(None, markdown)), attempted)


def recorded(name: str, evidence: str) -> Feedback:
    advice = "This check cannot tell whether it is right. It is marked after you hand in."
    return feedback(name, f"Your answer to `{name}` is recorded.", evidence, advice, recorded=True)


def not_defined(name: str) -> Feedback:
    advice = "Run the cell with your answer first, and keep the name that the task gives it."
    return feedback(name, f"`{name}` is not defined.", advice=advice)


def not_attempted(name: str, stub: str, helper: str | None = None) -> Feedback:
    names_helper = helper not in (None, name)
    subject = f"`{name}` calls `{helper}`, which" if names_helper else f"`{name}`"
    advice = f"Replace `{stub}` with your answer and run its cell again."
    return feedback(name, f"{subject} is not written yet.", "", advice, attempted=False, quotes=names_helper)


def labelled(label: str, value: Any) -> str:
    """One entry of the evidence, with the lines of a matrix kept under each other."""
    text = _written(value)
    if len(text) > _MAX_VALUE:
        text = text[:_MAX_VALUE] + " ..."
    return f"{label} " + text.replace("\n", "\n" + " " * (len(label) + 1))


def _written(value: Any) -> str:
    if isinstance(value, np.ndarray):
        if value.size > _MAX_ENTRIES:
            return f"an array of shape {value.shape}"
        return np.array2string(value, separator=", ", max_line_width=80, formatter={"float_kind": _number})
    if isinstance(value, list | tuple):
        parts = [_written(item) for item in value[:20]] + ["..."] * (len(value) > 20)
        inner = (", " if sum(map(len, parts)) < 60 else ",\n").join(parts).replace("\n", "\n ")
        return f"[{inner}]" if isinstance(value, list) else f"({inner})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_written(k)}: {_written(v)}" for k, v in list(value.items())[:20]) + "}"
    if isinstance(value, Formula | Variable):
        return write(value)
    if isinstance(value, Opaque):
        return f"an object of type {value.kind}"
    return _number(value) if isinstance(value, float) else repr(value)


def _number(value: Any) -> str:
    return repr(float(f"{value:z.6g}"))  # z writes -0.0 as 0.0


def _fenced(text: str) -> str:
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
    return f"{fence}text\n{text}\n{fence}"
