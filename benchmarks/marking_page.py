"""How long the marking page takes to open with 500 answers, beside the same page with 5.

python benchmarks/marking_page.py [--keep FILE.html]

The answers are the proofs of a few synthetic students on sheet 3, each repeated under a code of its own.
The time runs until a typed mark has been counted and drawn. The target is 2 seconds.
"""

import argparse
import shutil
import tempfile
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from grading_classes import make_class
from playwright.sync_api import Browser

from mclib.classroom.opening import open_classroom
from mclib.classroom.results import class_results
from mclib.grading import grader
from mclib.grading.answers import distinct_answers
from mclib.grading.briefing import briefings
from mclib.grading.sheet_source import load_sheet
from mclib.reporting.marking import write_page
from mclib.site import chromium

SHEET = "03-losses"


def seconds_to_open(browser: Browser, page: Path, count: int) -> float:
    with browser.new_context(offline=True) as context:
        tab = context.new_page()
        started = time.perf_counter()
        tab.goto(page.as_uri())
        tab.keyboard.type("0")
        tab.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        assert tab.inner_text("#status") == f"1 of {count} marked"
        return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--keep", type=Path, metavar="FILE.html", help="Keep the large page.")
    keep = parser.parse_args().keep
    with tempfile.TemporaryDirectory() as scratch:
        make_class(Path(scratch, "class"), SHEET, 6)
        classroom, page = open_classroom(Path(scratch, "class")), Path(scratch, "page.html")
        grader.grade(classroom, SHEET)
        sheet, results = load_sheet(classroom, SHEET), class_results(classroom, SHEET)
        proofs = {finding.task for result in results for finding in result.findings if finding.milestones}
        found = distinct_answers(
            classroom, sheet, results, lambda r: [t for t in r.tasks if t.name in proofs]
        )
        with chromium.launch() as browser:
            for count in (5, 500):
                answers = [replace(each, code=f"a{n}") for n, each in enumerate(islice(cycle(found), count))]
                answers.sort(key=lambda answer: answer.task.key)
                write_page(page, classroom, SHEET, answers, briefings(classroom, SHEET, answers))
                seconds = sorted(seconds_to_open(browser, page, count) for _ in range(5))
                size = page.stat().st_size / 2**20
                print(f"{count} answers, {size:.1f} MB: {seconds[2]:.2f} s, at worst {seconds[-1]:.2f} s")
        if keep:
            shutil.copy(page, keep)


if __name__ == "__main__":
    main()
