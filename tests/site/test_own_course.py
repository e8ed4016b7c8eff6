"""A chapter is a folder: adding one as the manual says, breaking its scripts, and dropping one."""

import json
import re
import shutil
import zipfile

import pytest
from markdown_it import MarkdownIt
from nbgrader.utils import compute_checksum
from pypdf import PdfReader

from mclib import _sources, site
from mclib._errors import CourseError
from mclib.site import pdf
from mclib.site.preview import build_preview
from mclib.site.sheets import book_sheets
from mclib.site.unlisted import Unlisted
from tests.site.links import dead_links

CHECKOUT = _sources.root()
NEW = "chapters/07-neighbours"
SETTINGS = ("_config.yml", "package.json", "package-lock.json")
TOC = "format: jb-book\nroot: chapters/index\nparts:\n  - numbered: 2\n    chapters:\n"
DROPPED = """\
(opening)=
# The old chapter

::::{prf:definition} Simplex
:label: def-simplex
$$ a = b $$ (eq-old)
::::

```{code-cell} ipython3
---
mystnb:
  figure:
    name: fig-old
---
raise SystemExit("never run")
```

```{practice} old-family Old
```

```{sheet} 02-one-hot
```

````markdown
(only-an-example)=
````
"""
REFERENCES = {
    "[](old/index.md)": "“The old chapter”",
    "[Own *words*](old/index.md#a-heading)": "Own words",
    "{doc}`old/index`": "“The old chapter”",
    "{ref}`opening`": "“The old chapter”",
    "[the start](#opening)": "the start",
    "{prf:ref}`def-simplex`": "“The old chapter”",
    "{eq}`eq-old`": "“The old chapter”",
    "{numref}`Picture %s <fig-old>`": "“The old chapter”",
    "{ref}`A problem <practice-old-family>`": "A problem",
    "{task}`02-one-hot/encode`": "Task 1 of Sheet 2",
}


def append(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.write(text)


def read(path):
    return path.read_text(encoding="utf-8")


def follow_the_manual(root):
    """Add each block of the page's steps to the file that the text names last before it."""
    text = read(CHECKOUT / "docs/your-own-course.md")
    for token in MarkdownIt().parse(text[text.index("## Add a chapter") : text.index("## Drop a chapter")]):
        if token.type == "inline" and (names := re.findall(r"`([\w/-]+\.(?:md|yml|js|py))`", token.content)):
            name = f"{NEW}/voting.md" if names[-1] == "voting.md" else names[-1]
        elif token.type == "fence":
            append(root / name, f"\n{token.content}")
    append(root / NEW / "solutions.md", "")


def pdf_text(out):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(out / pdf.FILE_NAME).pages).split())


@pytest.fixture
def book(tmp_path, monkeypatch):
    """A book with the manual's chapter, and with an old one that is not in _toc.yml."""
    root = tmp_path / "a böök"
    for name in (*SETTINGS, "solutions/02-one-hot.md", "solutions/cases/02-one-hot.json"):
        append(root / name, read(CHECKOUT / name))
    for name, text in {
        "_toc.yml": TOC,
        "chapters/references.bib": "",
        "chapters/index.md": "# Title\n\n" + "\n\n".join(REFERENCES) + "\n",
        "chapters/old/index.md": DROPPED,
        "chapters/old/practice.js": "broken, but not in the book",
    }.items():
        append(root / name, text)
    follow_the_manual(root)
    monkeypatch.setattr(_sources, "root", lambda: root)
    monkeypatch.setattr("mclib.site.lab.lab_files", lambda node_modules: None)
    return root


@pytest.mark.slow
@pytest.mark.exhaustive
def test_a_chapter_is_added_and_another_dropped_and_a_changed_script_is_built_again(book, tmp_path):
    out = tmp_path / "out"
    (left_out,) = site.build(out, solutions=["all"])
    assert left_out.startswith("chapters/old/index.md: it is not in _toc.yml")
    assert dead_links(out) == []
    words = re.findall(r"<span>(.*) \(not part of this course\)", read(out / "chapters/index.html"))
    assert words == list(REFERENCES.values())
    assert [path.name for path in out.glob("downloads/*.zip")] == ["07-neighbours.zip"]
    assert [path for path in out.rglob("old") if path.is_dir()] == []
    assert 'data-id="practice-vote-share"' in read(out / "progress.html")
    assert "A close vote (5 points, 8 minutes)" in read(out / NEW / "voting.html")
    assert "argmax" in read(out / NEW / "solutions.html")
    printed = pdf_text(out)
    assert "What is the share of class 1?" in printed and "The shares are (0.00, 0.40, 0.60)" in printed
    with pytest.raises(CourseError, match=r"02-one-hot cannot be published: its chapter is not in _toc\.yml"):
        site.build(out, solutions=["02-one-hot"])

    script = book / NEW / "explore/vote.js"
    script.write_text(read(script).replace("this.slider", "this.slide"), encoding="utf-8")
    with pytest.raises(CourseError, match=rf"(?s)slide is not a function.*{NEW}/explore/vote\.js:14"):
        site.build(out, solutions=["all"])


@pytest.mark.slow
def test_without_node_a_link_to_a_practice_problem_still_leads_to_its_page(book, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    monkeypatch.setenv("MCLIB_CHROMIUM", "no-such-browser")
    append(book / "chapters/index.md", "\n{ref}`A share <practice-vote-share>`\n")
    site.build(tmp_path / "out")
    assert "voting.html#practice-vote-share" in read(tmp_path / "out/chapters/index.html")
    assert dead_links(tmp_path / "out") == []


@pytest.mark.slow
def test_a_reference_to_nothing_still_fails_the_build(book, tmp_path):
    faults = {
        "{ref}`only-an-example`": "only-an-example",
        "{prf:ref}`def-nothing`": "def-nothing",
        "[](old/nothing.md)": "old/nothing",
        "{task}`02-one-hot/nothing`": "no task `02-one-hot/nothing`",
        "```{practice} old-family Old\n```": r"index\.md.*'old-family'\. Define it in chapters.practice\.js",
        "```{explore} nothing\nA caption.\n```": r"index\.md.*Write it in chapters.explore.nothing\.js",
    }
    append(book / "chapters/index.md", "\n" + "\n\n".join(faults))
    with pytest.raises(CourseError) as raised:
        site.build(tmp_path / "out")
    assert [fault for fault in faults.values() if not re.search(fault, str(raised.value))] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("practice.js", "(yes + no);", "(yes + no;", "at line 7, missing|at line 7, Unexpected"),
        ("practice.js", "draw.distinct", "draw.two", "at line 6, in the family vote-share, draw.two"),
        ("practice.js", "It is $", "It is $\\nosuch ", "Undefined control sequence"),
        ("practice.js", "draw.distinct(2, 1, 9)", "[1, 2]", "every problem is the same"),
        ("practice.js", "})();", 'family("vote-share", () => null); })();', "defined twice"),
        ("explore/vote.js", "mc-vote", "mc-other", "must define the element `mc-vote`"),
        ("explore/vote.js", "initial() {", "initial( {", "at line"),
        ("explore/vote.py", "X[70]", "X[700]", "IndexError"),
        ("explore/vote.py", ".tolist()", "", "not JSON serializable"),
    ],
)
def test_a_broken_script_is_named(book, tmp_path, name, old, new, message):
    script = book / NEW / name
    script.write_text(read(script).replace(old, new), encoding="utf-8")
    with pytest.raises(CourseError, match=message) as raised:
        build_preview(book, [book / NEW], tmp_path / "preview")
    assert str(script) in str(raised.value)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["practice.js", "explore/vote.js"])
def test_a_name_that_two_folders_define_is_refused(book, tmp_path, name):
    append(book / "chapters" / name, read(book / NEW / name))
    with pytest.raises(CourseError, match="defined twice") as raised:
        build_preview(book, [book / NEW], tmp_path / "preview")
    assert str(book / "chapters" / name) in str(raised.value) and str(book / NEW / name) in str(raised.value)


def test_a_sheet_keeps_no_link_to_a_dropped_page():
    sheet = book_sheets()["06-practice"]
    pages = set(re.findall(r"invalid/(chapters/01-risk/[\w-]+)", json.dumps(sheet.notebooks)))
    (notebook,) = Unlisted(dict.fromkeys(pages, "Title")).unlinked(sheet).notebooks.values()
    text = json.dumps(notebook)
    assert "chapters/01-risk" not in text and "not part of this course" in text
    assert "chapters/06-practice/judging.html" in text
    marked = [cell for cell in notebook.cells if "checksum" in cell.metadata.get("nbgrader", {})]
    assert marked and all(cell.metadata.nbgrader.checksum == compute_checksum(cell) for cell in marked)


@pytest.mark.slow
@pytest.mark.exhaustive
@pytest.mark.timeout(1200)
def test_the_whole_book_builds_with_a_new_chapter_in_place_of_its_last(tmp_path, monkeypatch):
    root, out = tmp_path / "course", tmp_path / "out"
    for name in ("chapters", "docs", "solutions"):
        shutil.copytree(CHECKOUT / name, root / name)
    for name in SETTINGS:
        shutil.copyfile(CHECKOUT / name, root / name)
    before, _, rest = read(CHECKOUT / "_toc.yml").partition("  - caption: Beyond the lectures")
    append(root / "_toc.yml", before)
    follow_the_manual(root)
    append(root / "_toc.yml", rest[rest.index("  - caption:") :])
    monkeypatch.setattr(_sources, "root", lambda: root)

    assert {line.rpartition("/")[0] for line in site.build(out)} == {"chapters/06-practice"}
    assert dead_links(out) == []
    assert list(out.rglob("*06-practice*")) == []
    assert (out / "lab/files/07-neighbours.ipynb").exists()
    assert zipfile.is_zipfile(out / "downloads/07-neighbours.zip")
    for name in ("progress.html", "_static/passages.js", "lab/sheets.json"):
        assert "07-neighbours" in read(out / name) and "chapters/06-practice" not in read(out / name)
    assert "Fawcett" not in read(out / "chapters/bibliography.html")
    printed = pdf_text(out)
    assert "Nearest neighbours" in printed and "A project on bird strikes" not in printed
    assert "See “Curved boundaries” (not part of this course)" in printed
