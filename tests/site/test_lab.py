"""The lab in Chromium, as a student uses it."""

import json
import subprocess
import sys

import nbformat
import pytest
from playwright.sync_api import expect

from mclib.course.new_class import init
from mclib.course.sheets import source_notebook
from tests.sheets.notebooks import SHEETS, answers, cells, task_ids
from tests.site.serving import PATIENCE, visit

SHEET = "02-one-hot"
NOTEBOOK = "jupyterapp.shell.currentWidget"

RUN_IN_KERNEL = f"""async code => {{
    const kernel = {NOTEBOOK}.sessionContext.session.kernel;
    const {{content}} = await kernel.requestExecute({{code}}).done;
    return content.status === "ok" ? null : `${{content.ename}}: ${{content.evalue}}`;
}}"""


@pytest.fixture(scope="module")
def lab(browser, site):
    """The sheet, opened from its chapter. Starting Python is slow, so the tests share it."""
    with visit(browser, site, viewport={"width": 1280, "height": 900}) as seen:
        seen.page.goto(f"{site.url}chapters/{SHEET}/summary.html")
        seen.page.get_by_role("link", name="Open in your browser").click()
        seen.page.wait_for_selector(".jp-CodeCell")
        seen.page.wait_for_selector("#course-starting", state="detached")
        yield seen.page
    assert seen.faults == []


def cell(page, name):
    position = [cell.id for cell in source_notebook(SHEET).cells].index(name)
    return page.locator(".jp-Notebook .jp-Cell").nth(position)


def run(page, name, answer=None):
    """Run a cell from the keyboard, after typing `answer` over its text, and return its output."""
    target = cell(page, name)
    prompt = target.locator(".jp-InputPrompt")
    before = prompt.inner_text()
    target.locator(".cm-content").click()
    if answer is not None:
        page.keyboard.press("ControlOrMeta+A")
        page.keyboard.insert_text(answer)
    page.keyboard.press("ControlOrMeta+Enter")
    page.wait_for_function(
        r"([prompt, before]) => /\d/.test(prompt.innerText) && prompt.innerText !== before",
        arg=[prompt.element_handle(), before],
    )
    return target.locator(".jp-OutputArea")


def passes(page, task):
    """Run a task's checks, and return the points that they show it to have earned."""
    earned = 0
    for name, test in cells(SHEET).items():
        if name.startswith(f"{task}-test"):
            failed = run(page, name).locator("[data-mime-type='application/vnd.jupyter.stderr']").count()
            earned += 0 if failed else test.metadata.nbgrader.points
    return earned


def banked(task, verdict):
    return next(entry["answer"] for entry in answers(SHEET)[task] if entry["verdict"] == verdict)


def test_links_to_the_book_lead_to_this_site(lab, site):
    link = lab.locator(".jp-RenderedMarkdown a[href*='chapters/']").first
    with lab.expect_popup() as opened:
        link.click()
    opened.value.wait_for_selector("article h1")
    assert opened.value.url.startswith(f"{site.url}chapters/{SHEET}/")
    opened.value.close()


@pytest.mark.parametrize("sheet", SHEETS)
def test_every_solution_passes_every_check_in_the_browser(lab, sheet):
    assert lab.evaluate(RUN_IN_KERNEL, "%reset -f") is None
    for source in source_notebook(sheet).cells:
        if source.cell_type == "code":
            assert lab.evaluate(RUN_IN_KERNEL, source.source) is None, source.id


def test_answer_reload_download_and_grade(lab, tmp_path):
    lab.evaluate(RUN_IN_KERNEL, "%reset -f")
    run(lab, "imports")
    feedback = cell(lab, "encode-test").locator(".jp-OutputArea")

    run(lab, "encode", "def encode(y, g):\n    return np.eye(y.max() + 1)[y]")
    assert passes(lab, "encode") == 0
    expect(feedback).to_contain_text("need not contain every class", timeout=PATIENCE)
    run(lab, "encode", banked("encode", "right"))
    earned = passes(lab, "encode")
    expect(feedback).to_contain_text("✓", timeout=PATIENCE)

    proof = next(t for t in task_ids(SHEET) if any(a["verdict"] == "refuted" for a in answers(SHEET)[t]))
    feedback = cell(lab, f"{proof}-test").locator(".jp-OutputArea")
    run(lab, proof, banked(proof, "refuted"))
    assert passes(lab, proof) == 0
    expect(feedback).to_contain_text("is false", timeout=PATIENCE)
    run(lab, proof, banked(proof, "right"))
    earned += passes(lab, proof)
    expect(feedback).to_contain_text("Proved", timeout=PATIENCE)

    lab.wait_for_function(f"!{NOTEBOOK}.context.model.dirty")  # saved with no help from the student
    lab.reload()
    lab.wait_for_selector(".jp-CodeCell")
    with lab.expect_download() as download:
        lab.get_by_text("Download", exact=True).click()
    course = tmp_path / "class"
    init(course)
    handed_in = course / "submitted" / "synthetic" / SHEET / download.value.suggested_filename
    download.value.save_as(handed_in)
    lab.goto("about:blank")  # stops the second Python, which is still starting
    kept = {cell.id: cell.source for cell in nbformat.read(handed_in, 4).cells}
    assert kept[proof] == banked(proof, "right")

    command = [sys.executable, "-m", "mclib.cli", "grade", SHEET, "--json", "--course", course]
    (student,) = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["students"]
    assert (student["status"], student["score"]) == ("graded", earned)
    assert earned > 1
