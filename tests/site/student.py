"""What a student does in the lab, by keyboard and mouse, and what they then see."""

import json
import re

from playwright.sync_api import expect

from tests.sheets.notebooks import answers
from tests.site.serving import START

SHEET = "02-one-hot"
NOTEBOOK = "jupyterapp.shell.currentWidget"
CELL = f"""name => {NOTEBOOK}.content.widgets.findIndex(
    ({{model}}) => model.id === name || model.sharedModel.getSource().startsWith(name))"""


def banked(task, verdict):
    return next(entry["answer"] for entry in answers(SHEET)[task] if entry["verdict"] == verdict)


def sources(notebook):
    return {cell["id"]: "".join(cell["source"]) for cell in notebook["cells"]}


def without_python(context):
    """Python's start takes most of a visit's time, and a test of storage has no use for it."""
    context.add_init_script("window.Worker = class extends EventTarget { postMessage() {} terminate() {} }")


def downloaded(page, button):
    """Press a button, and return the name and the content of the file that arrives."""
    with page.expect_download() as download:
        page.get_by_text(button, exact=True).first.click()
    return download.value.suggested_filename, json.loads(download.value.path().read_text(encoding="utf-8"))


def bring_back(page, name, content):
    with page.expect_file_chooser() as chooser:
        page.get_by_text("Bring work back").click()
    text = content if isinstance(content, str) else json.dumps(content)
    chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": text.encode()})


def progress_of(page, task):
    return page.locator(f"[data-sheet='{SHEET}.ipynb'] [data-id={task}] .state")


class Lab:
    """A notebook's page. A cell is named by its id, or by how its text starts."""

    def __init__(self, page, site=None, path=f"{SHEET}.ipynb"):
        self.page = page
        if site:
            page.goto(f"{site.url}lab/notebooks/index.html?path={path}")
        self.wait()

    def wait(self):
        self.page.wait_for_selector(".jp-CodeCell .cm-content", timeout=START)

    def wait_for_python(self):
        self.wait()
        kernel = f"{NOTEBOOK}.sessionContext.session?.kernel"
        self.page.wait_for_function(f"{kernel}?.status === 'idle'", timeout=START)
        expect(self.notice("starting")).to_have_count(0, timeout=START)

    def reload(self):
        self.page.reload()
        self.wait()

    def notice(self, name):
        return self.page.locator(f"#course-{name}")

    def cell(self, name):
        self.page.wait_for_function(f"name => ({CELL})(name) >= 0", arg=name)
        return self.page.locator(".jp-Notebook .jp-Cell").nth(self.page.evaluate(CELL, name))

    def output(self, name):
        return self.cell(name).locator(".jp-OutputArea")

    def type(self, name, text):
        self.cell(name).locator(".cm-line").first.click(position={"x": 3, "y": 3})
        self.page.keyboard.press("ControlOrMeta+A")
        self.page.keyboard.insert_text(text)

    def add_cell(self, after, text):
        self.cell(after).locator(".cm-line").first.click(position={"x": 3, "y": 3})
        self.page.keyboard.press("Escape")
        self.page.keyboard.press("b")
        added = self.page.locator(".jp-Notebook .jp-Cell").nth(self.page.evaluate(CELL, after) + 1)
        added.locator(".cm-content").click()
        self.page.keyboard.insert_text(text)

    def start(self, name, text=None):
        """Run a cell, after typing `text` over its own, and do not wait for it."""
        if text is None:
            self.cell(name).locator(".cm-line").first.click(position={"x": 3, "y": 3})
        else:
            self.type(name, text)
        self.page.keyboard.press("ControlOrMeta+Enter")

    def finish(self):
        expect(self.page.locator(".jp-InputPrompt", has_text="[*]")).to_have_count(0, timeout=START)

    def run(self, name, text=None):
        prompt = self.cell(name).locator(".jp-InputPrompt")
        before = prompt.inner_text()
        self.start(name, text)
        expect(prompt).not_to_have_text(before)
        self.finish()
        return self.output(name)

    def menu(self, menu, item):
        self.page.get_by_role("menuitem", name=menu, exact=True).click()
        self.page.get_by_role("menuitem", name=re.compile(f"^{item}")).first.click()

    def stop(self):
        self.page.locator("[data-command='notebook:interrupt-kernel']").first.click()

    def download(self):
        return downloaded(self.page, "Download")

    def text(self, name):
        return self.cell(name).locator(".cm-content, .jp-RenderedMarkdown").filter(visible=True).first

    def stored(self):
        """The text of each cell, as the browser's storage has it now."""
        get = f"jupyterapp.serviceManager.contents.get({NOTEBOOK}.context.path, {{content: true}})"
        return sources(self.page.evaluate(get)["content"])

    def wait_until_saved(self):
        self.page.wait_for_function(f"!{NOTEBOOK}.context.model.dirty")
