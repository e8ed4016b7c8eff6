"""Building a small book: faults, missing programs, and second builds."""

import html
import os
import re
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest

from mclib import _sources, site
from mclib._errors import CourseError
from mclib.authoring.sheets import sheet_tasks, student_notebook
from mclib.files import tools
from mclib.plots.style import DARK, INK
from mclib.site.figures import dark_twin
from mclib.site.preview import build_preview
from mclib.site.publish import files_of
from mclib.site.solutions import chosen
from mclib.site.typeset import mathml
from tests.site.links import dead_links

SHEET = "02-one-hot"
TOC = "format: jb-book\nroot: chapters/index\nchapters:\n  - file: chapters/other\n"
_SOURCE = (_sources.root() / "solutions" / f"{SHEET}.md").read_text(encoding="utf-8")
LINKED = sorted(set(re.findall(r"\]\(\.\./\.\./(chapters/[^)#]+)", _SOURCE)))
PROBLEM = "var a\ngoal: a^2 + 1 >= 2*a\nproof\n"
TRUE, FALSE = "show: a^2 + 1 - 2*a = (a - 1)^2 >= 0", "show: a^2 + 1 - 2*a = (a + 1)^2 >= 0"


def fenced(directive, body=""):
    return f"```{directive}\n{body}\n```\n"


SOUND_PAGE = "\n".join(
    [
        f"# Title\n\n$\\sum_k \\pi_k = 1$ in {{task}}`{SHEET}/encode`.\n",
        fenced("{checked-proof}", PROBLEM + TRUE),
        fenced("{checked-proof}", ":expect: refuted\n" + PROBLEM + FALSE),
        fenced("{try-proof}", PROBLEM + "show: a^2 + 1"),
        fenced("{note}", ":class: dropdown\nFolded."),
    ]
)


@pytest.fixture
def book(tmp_path, monkeypatch):
    """The sources of a book of two pages, one sheet, and the pages that the sheet links to."""
    root = tmp_path / "a böök"
    sheet = (f"solutions/{SHEET}.md", f"solutions/cases/{SHEET}.json")
    for name in ("_config.yml", "package.json", "package-lock.json", *sheet):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(_sources.root() / name, root / name)
    (root / "chapters" / SHEET).mkdir(parents=True)
    for name, text in {
        **dict.fromkeys(LINKED, "# A section"),
        "_toc.yml": TOC + "".join(f"  - file: {name}\n" for name in LINKED),
        "chapters/references.bib": "",
        "chapters/index.md": SOUND_PAGE,
        "chapters/other.md": "# Other\n\n" + fenced(f"{{sheet}} {SHEET}"),
    }.items():
        (root / name).write_text(text, encoding="utf-8")
    monkeypatch.setattr(_sources, "root", lambda: root)
    return root


@pytest.fixture
def bare_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    monkeypatch.setenv("MCLIB_CHROMIUM", "no-such-browser")
    monkeypatch.setenv("MCLIB_CACHE", str(tmp_path / "cache"))


def front_page(out):
    return (out / "chapters" / "index.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_without_node_and_chromium_the_book_is_built_and_says_what_is_missing(book, bare_machine, tmp_path):
    out, sources = tmp_path / "out", files_of(book)
    no_node, no_pdf = site.build(out, url="https://example.org/course")
    assert "the lab" in no_node and "Node.js" in no_node
    assert "PDF" in no_pdf and "Chromium" in no_pdf
    assert dead_links(out) == []
    assert "<math" in front_page(out) and "mclib prove" in front_page(out)
    assert "<try-proof" not in front_page(out) and "https://" not in front_page(out).split("canonical")[0]
    assert files_of(book) == sources
    with zipfile.ZipFile(out / "downloads" / f"{SHEET}.zip") as archive:
        assert b"(https://example.org/course/chapters/" in archive.read(f"{SHEET}/{SHEET}.ipynb")


@pytest.mark.slow
@pytest.mark.exhaustive
def test_a_plain_jupyter_book_build_has_no_dead_link_and_can_be_built_over(book, bare_machine):
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build", "-Wn", book]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0, done.stdout + done.stderr
    out = book / "_build" / "html"
    assert dead_links(out) == []
    (book / "chapters" / "index.md").write_text("# Changed", encoding="utf-8")
    site.build(out)
    assert "Changed" in front_page(out)


@pytest.mark.slow
@pytest.mark.exhaustive
def test_a_build_is_repeated_only_when_something_has_changed(book, tmp_path, monkeypatch):
    node_modules = tools.node_modules()
    monkeypatch.setenv("MCLIB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(tools, "node_modules", lambda: node_modules)
    monkeypatch.setattr("mclib.site.lab.lab_files", lambda node_modules: None)
    out, steps = tmp_path / "out", []
    assert site.build(out) == []
    assert 'class="katex"' in front_page(out)
    (out / "index.html").unlink()
    site.build(out, progress=steps.append)
    assert steps == ["Nothing has changed since the last build"]
    assert dead_links(out) == [] and (out / "index.html").exists()

    before = front_page(out)
    (book / "chapters" / "index.md").write_text("# Title\n\n$\\nosuch$", encoding="utf-8")
    for _ in range(2):
        with pytest.raises(CourseError, match=r"index\.md.*cannot typeset `\\nosuch`"):
            site.build(out)
    assert front_page(out) == before


@pytest.mark.slow
def test_a_class_hands_out_its_own_sheet_in_place_of_the_books(book, bare_machine, tmp_path):
    course, out = tmp_path / "class", tmp_path / "out"
    text = nbformat.writes(student_notebook(SHEET)).replace("encode labels", "Our own first task")
    for step in ("source", "release"):
        (course / step / SHEET).mkdir(parents=True)
        (course / step / SHEET / f"{SHEET}.ipynb").write_text(text, encoding="utf-8")
        (course / step / SHEET / "counts.csv").write_text("1,2", encoding="utf-8")
    site.build(out, course=course)
    assert "Our own first task" in (out / "chapters" / "other.html").read_text(encoding="utf-8")
    with zipfile.ZipFile(out / "downloads" / f"{SHEET}.zip") as archive:
        assert archive.read(f"{SHEET}/{SHEET}.ipynb").decode() == text
        assert archive.read(f"{SHEET}/counts.csv") == b"1,2"


@pytest.mark.slow
def test_solutions_are_published_on_request_and_never_with_a_hidden_case(book, bare_machine, tmp_path):
    chapter, out = book / "chapters" / SHEET, tmp_path / "out"
    (chapter / "index.md").write_text("# Chapter\n\n```{tableofcontents}\n```", encoding="utf-8")
    (chapter / "solutions.md").touch()
    toc = TOC.replace("chapters/other", f"chapters/{SHEET}/index\n    sections:\n    - file: chapters/other")
    (book / "_toc.yml").write_text(
        toc + "".join(f"    - file: {name}\n" for name in LINKED), encoding="utf-8"
    )

    site.build(out, solutions=["all"])
    page = (out / "chapters" / SHEET / "solutions.html").read_text(encoding="utf-8")
    tasks = sheet_tasks(SHEET)
    assert re.findall(r"<h2>Task (\d+)", page) == [str(task.number) for task in tasks]
    assert min(map(page.count, ("The idea", "Another route", "Common mistakes"))) >= 10
    assert "Wrong axis" in page and "mc-proof-proved" in page
    text = re.sub(r"\s", "", html.unescape(re.sub("<[^>]*>", "", page)))
    assert all(re.sub(r"\s", "", task.secret.solution) in text for task in tasks)
    assert "$" not in text and "case(" not in text and "unpack(" not in text
    assert f'href="{SHEET}/solutions.html"' in (out / "chapters" / "other.html").read_text(encoding="utf-8")
    assert dead_links(out) == []


def test_solutions_of_a_sheet_that_is_not_handed_out_are_refused(tmp_path):
    with pytest.raises(CourseError, match=r"no such sheet\. Choose from 01-risk, .*, all"):
        site.build(tmp_path, solutions=["01-risk", "3"])
    with pytest.raises(CourseError, match="this class has not released it"):
        chosen(["03-losses"], handed_out=["01-risk"])
    assert chosen(["all"], handed_out=["07-own", "03-losses", "01-risk"]) == ["01-risk", "03-losses"]


@pytest.mark.slow
def test_each_kind_of_fault_is_reported_at_its_line(book, tmp_path):
    faults = {
        fenced("{checked-proof}", PROBLEM + FALSE): "is refuted at its line 4, not proved",
        fenced("{checked-proof}", ":expect: refuted\n" + PROBLEM + TRUE): "is proved, not refuted",
        fenced("{try-proof}", "goal: nobody = 1\nproof"): "this problem is invalid",
        fenced("{sheet} 09-none"): "no sheet `09-none`",
        f"{{task}}`{SHEET}/nothing`\n": f"no task `{SHEET}/nothing`",
        "$$\\frac{1}$$\n": "cannot typeset",
    }
    text, expected = "# Title\n\nA {ref}`label-on-another-page` is no fault in a preview.\n\n", []
    for block, message in faults.items():
        expected.append((f"index.md:{text.count(chr(10)) + 1}:", message))
        text += block + "\n"
    page = book / "chapters" / "index.md"
    page.write_text(text, encoding="utf-8")
    warnings = build_preview(book, [page], tmp_path / "preview").warnings
    assert len(warnings) == len(expected), warnings
    for warning, (place, message) in zip(warnings, expected, strict=True):
        assert place in warning and message in warning


@pytest.mark.skipif(os.name == "nt", reason="uses a shell script")
@pytest.mark.slow
def test_a_program_that_fails_counts_as_missing(book, bare_machine, tmp_path, monkeypatch):
    programs = tmp_path / "nothing"
    programs.mkdir()
    for name in ("node", "npm", "no-such-browser"):
        (programs / name).write_text("#!/bin/sh\necho no network >&2\nexit 1\n", encoding="utf-8")
        (programs / name).chmod(0o755)
    no_node, no_pdf = site.build(tmp_path / "out")
    assert "no network" in no_node and "did not start" in no_pdf
    assert dead_links(tmp_path / "out") == []


@pytest.mark.parametrize(
    "url", ["example.org/course", "", "javascript:alert(1)", "https://a.org/x) y", "http://["]
)
def test_a_wrong_address_is_refused(tmp_path, url):
    with pytest.raises(CourseError, match="not the address of a site"):
        site.build(tmp_path, url=url)


def test_the_dark_twin_changes_only_the_books_colours():
    assert dark_twin(f'<g id="{INK}00" fill="{INK}" stroke="#123456"/>') == (
        f'<g id="{INK}00" fill="{DARK[INK]}" stroke="#123456"/>'
    )


def test_mathml_aligns_and_escapes():
    markup = mathml(
        r"\begin{aligned} a &= \operatorname*{arg\,min}_x b \\ &= \texttt{<b\_>} \end{aligned}", True
    )
    assert markup.count("<mtr>") == 2
    assert "\\" not in mathml(r"\Big\{ a < b \Big\}")
    assert "argmin" in markup and "&lt;b_&gt;" in markup
