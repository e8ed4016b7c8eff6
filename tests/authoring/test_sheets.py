import nbformat
import pytest

from mclib import _sources
from mclib._errors import CourseError
from mclib.authoring.release_steps import ClearSolutionsAndProofs
from mclib.authoring.sheets import generated_files, sheet_names, student_notebook


def test_exercises_are_up_to_date():
    paths = [*_sources.root().glob("exercises/*/*.ipynb"), *_sources.root().glob("solutions/cases/*")]
    committed = {path: path.read_text(encoding="utf-8") for path in paths}
    fresh = {path: text for name in sheet_names() for path, text in generated_files(name)[0].items()}
    stale = [path.name for path in committed | fresh if committed.get(path) != fresh.get(path)]
    assert fresh
    assert not stale, "run `make exercises`"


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
