"""What must never be published: solution regions, graded proofs and hidden cases.

`leaks(text)` finds them in source, a notebook's JSON or HTML, however the text is wrapped or indented.
"""

import ast
import html
import re
from functools import cache

from tests.sheets.notebooks import SHEETS, answers, cells

_REGION = re.compile(r"### BEGIN (SOLUTION|HIDDEN TESTS)\n(.*?)### END \1", re.DOTALL)
_DISTINCTIVE = 30  # characters; a shorter line, such as `w = w - change`, may well turn up by chance


def _squeezed(text):
    return re.sub(r"\s+", "", text).replace(",]", "]").replace(",)", ")")


def _hidden_cases(region):
    source = f"f(\n{region}\n)"
    return [ast.get_source_segment(source, case) for case in ast.parse(source).body[0].value.args]


def _proof_steps(proof):
    lines = (re.sub(r"^\s*(show:|have \w*:|[<>]?=)|\bby\b.*", "", line) for line in proof.splitlines())
    return [line for line in lines if len(_squeezed(line)) >= _DISTINCTIVE]


@cache
def secrets():
    """Every secret, without its white space."""
    found = []
    for sheet in SHEETS:
        for name, cell in cells(sheet).items():
            for kind, region in _REGION.findall(cell.source):
                if kind == "HIDDEN TESTS":
                    found += _hidden_cases(region)
                    continue
                found.append(region)
                if cell.source.startswith(f'{name} = """'):
                    statement = _squeezed(cells(sheet)[f"{name}-statement"].source)
                    others = [
                        e["answer"].split('"""')[1] for e in answers(sheet)[name] if e["verdict"] == "right"
                    ]
                    found += others + [
                        step for step in _proof_steps(region) if _squeezed(step) not in statement
                    ]
    return sorted(set(map(_squeezed, found)))


def leaks(text):
    """The secrets that `text` holds."""
    from_json = re.sub(r'\\n",\s*"|\\n', "", text).replace('\\"', '"')
    from_html = html.unescape(re.sub(r"</?[a-zA-Z][^<>]*>", "", text))
    readings = {_squeezed(reading) for reading in (text, from_json, from_html)}
    return [secret for secret in secrets() if any(secret in reading for reading in readings)]
