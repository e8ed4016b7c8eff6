"""The report names pairs whose answers agree where few others' do."""

from bs4 import BeautifulSoup

from mclib.reporting.report import write_report
from tests.grading.classes import Copy, answer, grade, make_course
from tests.lms.term import mclib

USUAL = "def mean(xs):\n    total = 0\n    for x in xs:\n        total += x\n    return total / len(xs)"
ODD = """def mean(values):
    stack, seen = list(reversed(values)), {}
    while stack != []:
        top = stack.pop()
        seen[top] = seen.get(top, 0) + 1
    weights = [key * seen[key] for key in sorted(seen, reverse=True)]
    return float(sum(weights)) / max(1, sum(seen.values())) if "<b>" else None"""
DISGUISED = (
    ODD.replace("values)", "data)")
    .replace("stack", "todo")
    .replace("seen", "counts")
    .replace("    top", "    # next\n\n        top")
)


def test_a_disguised_copy_is_shown_beside_its_source_but_no_usual_answer_and_no_partner(tmp_path):
    course = make_course(tmp_path / "class", {"hw": [answer("mean", "pass", points=1)]})
    answers = {f"usual{number}": USUAL for number in range(8)} | {"source": ODD, "copy": DISGUISED}
    for student, source in (answers | {"short": "mean = abs", "shorter": "mean = abs"}).items():
        Copy(course, "hw", answers={"mean": source}).submit(student)

    def pairs():
        page = write_report(course, "hw", grade(course, "hw").results).read_text(encoding="utf-8")
        return BeautifulSoup(page, "html.parser").select("#shared .pair")

    (pair,) = pairs()
    assert pair.summary.text.split()[:3] == ["copy", "and", "source"]
    assert [side.text for side in pair.select("pre")] == [DISGUISED, ODD]
    (tmp_path / "groups.csv").write_text("Member 1,Member 2\ncopy,source\n")
    mclib(course, "groups", "hw", tmp_path / "groups.csv")
    assert pairs() == []
