"""TeX to HTML at build time, so that a reader's browser runs no script for the mathematics."""

from __future__ import annotations

import html
import json
import re
import subprocess
from pathlib import Path

from latex2mathml.converter import convert

from mclib.site import tools

_SCRIPT = Path(__file__).parent / "scripts" / "typeset.cjs"
# KaTeX repeats the source inside its MathML, where it adds weight and turns up in search results.
_ANNOTATION = re.compile(r"<annotation .*?</annotation>", re.DOTALL)


class BadTeX(ValueError):
    """A formula cannot be typeset."""


class KaTeX:
    """One Node process that typesets every formula of a build."""

    def __init__(self, node_modules: Path) -> None:
        self._process = subprocess.Popen(
            [tools.program("node"), _SCRIPT, node_modules / "katex"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            encoding="utf-8",
        )
        self("x")  # a Node that is too old fails here, while there is still time to do without it

    def __call__(self, tex: str, display: bool = False) -> str:
        assert self._process.stdin and self._process.stdout
        try:
            print(json.dumps({"tex": tex, "display": display}), file=self._process.stdin, flush=True)
            answer = json.loads(self._process.stdout.readline())
        except (OSError, ValueError) as error:
            raise tools.Unavailable("`node` could not run KaTeX; install Node.js 20 or newer") from error
        if "error" in answer:
            raise BadTeX(answer["error"])
        return _ANNOTATION.sub("", answer["html"])

    def close(self) -> None:
        self._process.communicate()


def mathml(tex: str, display: bool = False) -> str:
    """Typeset with the browser's own MathML: plainer than KaTeX, but it needs neither Node nor a CDN."""
    # latex2mathml knows these by other names, or not at all.
    tex = re.sub(r"\\(begin|end)\{(aligned|split)\}", r"\\\1{align*}", tex)
    tex = re.sub(r"\\(begin|end)\{(gathered|gather\*?)\}", r"\\\1{matrix}", tex)
    tex = re.sub(r"\\(begin|end)\{equation\*?\}", "", tex)
    tex = re.sub(r"\\operatorname\*?\{([^{}]*)\}", _operator, tex)
    try:
        markup = convert(tex, display="block" if display else "inline")
    except Exception as error:  # its errors share no base class
        raise BadTeX(f"{type(error).__name__} {error}") from error
    return re.sub(r"(<(mtext|mo)\b[^>/]*>)(.*?)(?=</\2>)", _text, markup)


def _text(match: re.Match[str]) -> str:
    """latex2mathml copies text as it stands: with TeX's escapes, and without HTML's."""
    return match[1] + html.escape(re.sub(r"\\([_%&#${}])", r"\1", html.unescape(match[3])))


def _operator(match: re.Match[str]) -> str:
    return r"\operatorname{" + re.sub(r"\\[,;: ]", "", match[1]) + "}"
