import base64
import json
import zlib

import nbformat
import pytest

from mclib import _sources
from mclib._errors import CourseError
from mclib.authoring.release_steps import ClearSolutionsAndProofs
from mclib.authoring.sheets import generated_files, sheet_names, student_notebook
from tests.sampling import sampled


def test_exercises_are_up_to_date():
    paths = [*_sources.root().glob("exercises/*/*.ipynb"), *_sources.root().glob("solutions/cases/*")]
    committed = {path: path.read_text(encoding="utf-8") for path in paths}
    fresh = {path: text for name in sheet_names() for path, text in generated_files(name)[0].items()}
    stale = [path.name for path in committed | fresh if committed.get(path) != fresh.get(path)]
    assert fresh
    assert not stale, "run `make exercises`"


def numbers_and_words(value):
    """Flatten nested lists. A number's last digits may differ between machines."""
    if isinstance(value, list):
        return [part for item in value for part in numbers_and_words(item)]
    return [pytest.approx(value, rel=1e-5, abs=1e-6) if isinstance(value, float) else value]


def cases_in(packed):
    _, kind, *parts = json.loads(zlib.decompress(base64.b64decode(packed)))
    if kind == "cases":
        return parts
    signature, cases, rule, known, options = parts
    return [signature, cases, rule, [answer[:2] for answer in known], options]


@pytest.mark.slow
@pytest.mark.parametrize("sheet", sampled(sheet_names(), lambda sheet: sheet == "02-one-hot"))
def test_the_kept_cases_are_those_that_would_be_made_now(sheet):
    """They are kept by the task's text, so only making them again shows a change to how they are drawn."""
    (path, text), _ = generated_files(sheet, afresh=True)[0].items()
    kept, fresh = (
        [cases_in(part) for tests in json.loads(each).values() for test in tests for part in test]
        for each in (path.read_text(encoding="utf-8"), text)
    )
    assert fresh
    assert numbers_and_words(kept) == numbers_and_words(fresh), (
        "run `python -m mclib.authoring.sheets --afresh`"
    )


def test_links_to_the_book_follow_its_address_or_become_words():
    def text(url):
        return "\n".join(cell.source for cell in student_notebook("02-one-hot", url).cells)

    assert "](https://example.org/course/chapters/02-one-hot/encoding.html)" in text(
        "https://example.org/course/"
    )
    assert "](../" not in text("https://example.org/course/") + text(None)


def test_an_unknown_sheet_is_named_with_the_choices():
    with pytest.raises(CourseError, match=r"no sheet '02'.*02-one-hot"):
        student_notebook("02")


@pytest.mark.parametrize("quotes", ['"""', "'''"])
def test_a_proof_gets_its_own_stub_and_code_keeps_nbgraders(quotes):
    region = "### BEGIN SOLUTION\nsecret\n### END SOLUTION"
    cell = nbformat.v4.new_code_cell(f"# between {quotes}\n{region}\nproof = {quotes}\n{region}\n{quotes}")
    cell.metadata.nbgrader = {"solution": True}
    ClearSolutionsAndProofs().preprocess(nbformat.v4.new_notebook(cells=[cell]), {})
    assert cell.source == (
        f"# between {quotes}\n# YOUR CODE HERE\nraise NotImplementedError()\n"
        f"proof = {quotes}\n# YOUR PROOF HERE\n{quotes}"
    )
