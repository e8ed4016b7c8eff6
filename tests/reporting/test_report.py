from dataclasses import replace
from urllib.parse import unquote

import pytest
from bs4 import BeautifulSoup

from mclib.classroom.records import CellFinding, Concern, Doubt, Grading
from mclib.classroom.results import Result, TaskScore
from mclib.reporting.report import histogram, most_common, render_report, task_rates
from tests.lms.samples import run
from tests.site.serving import axe_script

MARKUP = '<img src="http://127.0.0.1:9/x"><script>document.title = 1</script>'


def result(id, code, proof, *findings, **fields):
    tasks = (
        TaskScore("code", "Task 1: Code", "ps1", ("code-test", "code-test-2"), 4, code),
        TaskScore("proof", "Task 2: Proof", "ps1", ("proof-test",), 6, proof, answered=len(findings) != 3),
    )
    score = None if code is None else code + proof
    return replace(
        Result(id, id, "graded", 10, tasks, score, score, grading=Grading(findings=findings)), **fields
    )


def mistake(name, cell="code-test"):
    return CellFinding("ps1", cell, "code", False, name, "Not right yet.")


def stuck(line, undecided=False):
    return CellFinding(
        "ps1", "proof-test", "proof", False, None if undecided else "false step", line, line, undecided
    )


CLASS = [
    result("a", 4, 6),
    result("b", 0, 0, mistake("sum for mean"), mistake("sum for mean", "code-test-2"), stuck("<= 0")),
    result("c", 2, 0, mistake("wrong axis"), stuck("= 1")),
    result("d", 0, 0, mistake("wrong axis"), stuck("=1  # surely")),
    result(
        "e",
        4,
        0,
        stuck(MARKUP + "x" * 300, True),
        status="review",
        name=MARKUP,
        concerns=(Concern(Doubt.UNDECIDED, MARKUP, ("ps1/proof-test",)),),
    ),
    result("f", None, None, status="failed", explanations=(f"`{MARKUP}` is a PDF.",)),
    result("g", None, None, status="missing"),
]


def ranked(groups):
    return [(group.text, [student.id for student in group.students]) for group in groups]


def test_students_without_a_score_are_in_no_average():
    assert histogram(CLASS) == [2, 0, 1, 0, 1, 0, 0, 0, 0, 1]
    rates = [(rate.full, rate.partial, rate.wrong, rate.blank, rate.mean) for rate in task_rates(CLASS)]
    assert rates == [(2, 1, 2, 0, 2.0), (1, 0, 3, 1, 1.2)]


def test_mistakes_and_proof_lines_are_ranked_by_students():
    assert ranked(most_common(CLASS, proofs=False)) == [
        ("false step", ["b", "c", "d"]),
        ("wrong axis", ["c", "d"]),
        ("sum for mean", ["b"]),
    ]
    assert ranked(most_common(CLASS, proofs=True))[:2] == [("= 1", ["c", "d"]), ("<= 0", ["b"])]


def test_a_students_text_stays_text(tmp_path):
    page = BeautifulSoup(render_report("ps1", CLASS, tmp_path), "html.parser")
    assert page.select("script, img") == []
    assert MARKUP in page.select_one("#proofs").text
    assert "mclib review ps1 e --task proof --points N" in page.select_one("#review").text


def test_a_class_with_no_score_still_gets_a_page(tmp_path):
    assert "Nobody has a score" in render_report("ps1", CLASS[-2:], tmp_path)


def test_the_command_prints_a_page_whose_links_lead_to_the_feedback(graded):
    path = graded.root / "reports" / "ps1.html"
    assert run("report", "ps1", "--course", graded.root) == (0, f"{path}\n")
    page = BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
    links = [(path.parent / unquote(link["href"])).resolve() for link in page.select("#students a")]
    assert links == [graded.feedback(id, "ps1") / "ps1.html" for id in ("alpha", "twin_a", "twin_b")]
    assert all(link.is_file() for link in links)


@pytest.mark.slow
@pytest.mark.parametrize(("width", "scheme"), [(1100, "light"), (360, "dark")])
def test_the_page_is_accessible_fits_and_asks_for_nothing(browser, tmp_path, width, scheme):
    path = tmp_path / "report.html"
    students = [replace(each, feedback=(tmp_path / "feedback.html",)) for each in CLASS]
    path.write_text(render_report("ps1", students, tmp_path), encoding="utf-8")
    page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    page.evaluate(axe_script())
    assert [violation["id"] for violation in page.evaluate("axe.run({preload: false})")["violations"]] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert requests == [path.as_uri()]
