"""The feedback page, read as text and in a browser."""

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbconvert import HTMLExporter
from nbconvert.filters import markdown2html
from nbformat.v4 import new_markdown_cell

from mclib.grading.inert import inert_text
from mclib.reporting import markup
from mclib.reporting.pictures import Pictures
from tests.grading.classes import (
    SQUARE,
    Copy,
    answer,
    check,
    function,
    hand_in,
    hidden,
    make_course,
    mark,
    page,
    results,
)
from tests.lms.samples import run

SECRET = "assert square(-1234) == 1522756, 'the hidden message'"
MARKUP = (
    '<script>document.title = "ran"</script><img src="http://127.0.0.1:9/a" onerror="document.title = 1">\n\n'
    "![b](http://127.0.0.1:9/b) [c](javascript:alert(1)) <style>body { display: none }</style>\n\n"
    r"$\href{javascript:alert(1)}{x}$ $\text{</math><script>alert(1)</script>}$ $\frac{a}{b}$"
)
DISPLAYS = f"""\
from IPython.display import HTML, SVG, Javascript, Markdown, display
text = {MARKUP!r}
print(text)
display(HTML(text), Markdown(text), Javascript("document.title = 1"), SVG("<svg><script>1</script></svg>"))
import matplotlib.pyplot as plt
plt.plot([0, 1])
raise ValueError(text)
"""
STUDENTS = {
    "right": {"square": SQUARE, "why": "Since $x^2 \\ge 0$."},
    "fails-in-view": {"square": "def square(x):\n    return 0"},
    "fails-hidden": {"square": "def square(x):\n    print('given', x)\n    assert x > 0, x\n    return 9"},
    "pictures": {
        "square": SQUARE,
        "why": "![mine](mine.png) ![theirs](../../../source/hw/given.png)",
        "draw": "from IPython.display import SVG\nSVG('<svg xmlns=\"http://www.w3.org/2000/svg\"/>')",
    },
    "curious": {"square": SQUARE, "draw": "print(*In)"},
    "markup": {"square": f"{SQUARE}  # </pre><script>1</script>", "why": MARKUP, "draw": DISPLAYS},
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    cells = [
        new_markdown_cell(
            '# Squares\n\n## Task 1: Square $x$ (2 points)\n\nSee <img src="http://127.0.0.1:9/c">.'
            "\n\n![given](given.png)"
        ),
        answer("square", function("square(x)", "return x * x  # the model solution")),
        check("square-test", "assert square(3) == 9, 'three squared is nine'" + hidden(SECRET), 2),
        answer("why", "The model essay.", points=1, kind="markdown"),
        answer("draw", "pass", points=1),
    ]
    course = make_course(tmp_path_factory.mktemp("feedback"), {"hw": cells})
    (course.source("hw") / "given.png").write_bytes(b"given")
    for student, answers in STUDENTS.items():
        Copy(course, "hw", answers=answers).submit(student, **{"mine.png": b"mine"})
    explains = Copy(course, "hw", answers=STUDENTS["right"])
    explains.add("My *own* explanation.", after="square-test", kind="markdown").submit("explains")
    hand_in(course, "hw", "pdf", {"hw.pdf": "%PDF"})
    results(course, "hw")
    return course


def read(course, student):
    return BeautifulSoup(page(course, "hw", student), "html.parser")


def test_it_shows_the_score_by_task_and_the_answer(course):
    soup = read(course, "right")
    assert [row.select("td")[-1].text for row in soup.select(".summary tbody tr")] == [
        "2 / 2",
        "0 / 1",
        "0 / 1",
    ]
    assert SQUARE in soup.text
    assert soup.select("#task-2 math msup")


def test_a_visible_failure_is_quoted(course):
    assert "AssertionError: three squared is nine" in read(course, "fails-in-view").text
    assert "failed with AssertionError. It has a hidden part" in read(course, "fails-hidden").text


@pytest.mark.parametrize("student", STUDENTS)
def test_nothing_hidden_is_shown(course, student):
    text = read(course, student).text
    assert not any(secret in text for secret in ("1234", "hidden message", "model solution", "model essay"))


def test_a_students_markup_stays_text(course):
    soup = read(course, "markup")
    assert not soup.body.select("script, style, svg, iframe, [onerror]")
    assert all(tag["href"].startswith("#") for tag in soup.select("[href]"))
    assert [tag["src"][:15] for tag in soup.select("[src]")] == [
        "data:image/png;",
        "data:image/svg+",
        "data:image/png;",
    ]
    assert '<script>document.title = "ran"</script>' in soup.text


@pytest.mark.slow
def test_in_a_browser_it_runs_and_fetches_nothing(course, browser):
    tab = browser.new_context(
        bypass_csp=True, offline=True, viewport={"width": 360, "height": 800}
    ).new_page()
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    address = (course.feedback("markup", "hw") / "hw.html").as_uri()
    tab.goto(address)
    assert requests == [address]
    assert tab.title() == "Feedback: Squares"
    assert tab.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("tex", [r"\frac{", r"\newcommand{\a}{\a\a}\a", "{" * 1500, "x" * 3000])
def test_mathematics_that_cannot_be_typeset_is_shown_as_typed(tex):
    assert markup.maths(tex, False).startswith("<code>")


def test_notation_that_students_write_is_typeset():
    typeset = markup.maths(r"\begin{aligned} y &= \operatorname*{arg\,max}_k \text{a\_b} \end{aligned}", True)
    assert BeautifulSoup(typeset, "html.parser").text == "y=argmaxka_b"


def test_pictures_of_the_question_and_of_the_answer_are_in_the_page(course):
    found = [tag["src"] for tag in read(course, "pictures").select("[src]")]
    assert found[:2] == ["data:image/png;base64,Z2l2ZW4=", "data:image/png;base64,bWluZQ=="]
    assert [address[:18] for address in found[2:]] == ["data:image/svg+xml"]


def test_a_students_own_text_beside_a_task_is_shown_with_it(course):
    assert "My own explanation." in read(course, "explains").select_one("#task-1").text


def test_a_comment_is_shown_as_it_was_typed(course):
    typed = "Use 2*p*q, not <b>pq</b>.\nIt costs $5 and $6: see [this](https://example.org/a_b_c)."
    assert run("review", "hw", "right", "--task", "why", "--comment", typed, "--course", course.root)[0] == 0
    assert read(course, "right").select_one(".comment p").text == typed


def test_a_comment_from_formgrader_is_markdown(course):
    mark(course, "hw", "explains", "why", 1, "**Good**, but:\n\n- say why\n- <script>1</script>")
    results(course, "hw")
    comment = read(course, "explains").select_one(".comment")
    assert [tag.text for tag in comment.select("strong, li")] == ["Good", "say why", "<script>1</script>"]


def test_formgrader_gets_nothing_that_runs_fetches_or_links(course):
    def live(student):
        path = course.autograded(student, "hw") / "hw.ipynb"
        notebook = nbformat.read(path, 4)
        del notebook.cells[0]  # the instructor's own
        return BeautifulSoup(
            HTMLExporter(template_name="basic").from_notebook_node(notebook)[0], "html.parser"
        )

    soup = live("markup")
    assert not soup.select("script, style, svg, iframe, [onerror]")
    assert all(tag["href"] == tag.text for tag in soup.select("[href]"))  # a bare address hides nothing
    assert all(tag["src"].startswith("data:image/") for tag in soup.select("[src]"))
    assert "document.title" in soup.text and "\\href" not in soup.select_one(".text_cell_render").text
    assert live("pictures").select("img[src='mine.png']")


@pytest.mark.parametrize(
    "text",
    [
        "[a](own.html) [b]( own.html) [c](<own.html>) [d](own.png.html) [e](//host/a.png)",
        "[a]\n\n[a]: javascript:alert(1)",
        "\\![a](javascript:alert(1)) <javascript:alert(1)> `<b`<script>1</script>",
        "$a$<img\nsrc=x onerror=1> <!--><svg onload=1> <?<script>1</script>",
    ],
)
def test_no_spelling_of_a_tag_or_a_link_is_left_alive(text):
    assert {tag.name for tag in BeautifulSoup(markdown2html(inert_text(text)), "html.parser")()} <= {
        "p",
        "code",
    }


def test_a_file_that_could_not_be_graded_gets_a_page_a_mark_and_a_word(course):
    assert "is a PDF" in read(course, "pdf").text
    assert "this is not a 0" in read(course, "pdf").text
    decision = ["--points", "3", "--comment", "I read the PDF.", "--course", course.root]
    assert run("review", "hw", "pdf", *decision)[1].startswith("pdf: graded, 3 of 4\n")
    assert read(course, "pdf").select_one(".total strong").text == "3"
    assert not read(course, "pdf").select(".summary")  # nobody gave scores to the tasks
    assert "I read the PDF." in read(course, "pdf").text
    assert results(course, "hw", force=True)["pdf"].score == 3


def test_a_pictures_type_does_not_depend_on_the_computer(tmp_path, monkeypatch):
    monkeypatch.setattr("mimetypes.guess_type", lambda *_: ("text/plain", None))
    (tmp_path / "plot.WEBP").write_bytes(b"abc")
    assert Pictures({}, tmp_path).address("plot.WEBP") == "data:image/webp;base64,YWJj"
