"""A reader's first proof check and a student's first check in the lab, beside the start of bare Pyodide.

python benchmarks/browser.py [--site FOLDER] [--megabits N]

The site is built if need be, and served on loopback with gzip, as GitHub Pages would. Each visit has a new
profile and loses no time in reading. Bytes are counted at the server, up to the verdict.
"""

import argparse
import functools
import gzip
import statistics
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from measuring import ROOT, measure
from playwright.sync_api import Page, Playwright, expect, sync_playwright

from mclib.proofs import make_scheme
from mclib.site import chromium

PATIENCE = 60_000  # milliseconds
PROBLEM = (
    "index k in 1..g\nvar p[k], theta[k]\ngiven: p[k] > 0\ngiven: theta[k] > 0\ngiven: sum_k(p[k]) = 1\n"
    "given: sum_k(theta[k]) = 1\nallow log_bound\ngoal: sum_k(p[k]*log(theta[k]/p[k])) <= 0"
)
PROOF = "show: sum_k(p[k]*log(theta[k]/p[k])) <= sum_k(p[k]*(theta[k]/p[k] - 1)) by log_bound\n  = 0"
BARE = """folder => new Promise(done => {
    const code = `import("${folder}pyodide.mjs").then(m => m.loadPyodide()).then(() => postMessage(0))`;
    const address = URL.createObjectURL(new Blob([code], {type: "text/javascript"}));
    new Worker(address, {type: "module"}).onmessage = done;
}).then(() => 0)"""
RUN_TO_FIRST_CHECK = """async () => {
    const panel = jupyterapp.shell.currentWidget;
    await panel.sessionContext.ready;
    const cells = panel.content.widgets;
    const check = cells.findIndex(({model}) => model.getMetadata("nbgrader")?.grade);
    for (let place = 0; place <= check; place++) {
        if (cells[place].model.type !== "code") continue;
        panel.content.activeCellIndex = place;
        await jupyterapp.commands.execute("notebook:run-cell").catch(() => {});
    }
    return JSON.stringify(cells[check].model.toJSON().outputs);
}"""


@functools.cache
def as_sent(path: Path) -> bytes:
    return path.read_bytes() if is_packed(path) else gzip.compress(path.read_bytes(), 6)


def is_packed(path: Path) -> bool:
    return path.suffix in (".whl", ".zip", ".woff", ".woff2", ".png")


class Host(ThreadingHTTPServer):
    request_queue_size = 128
    sent = 0
    is_up = True
    bytes_a_second = float("inf")
    line = threading.Lock()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}/"


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self) -> None:
        path = Path(self.translate_path(self.path))
        if self.server.is_up and path.is_file():
            self.send_file(path)
        elif self.server.is_up:
            self.send_error(404)

    def send_file(self, path: Path) -> None:
        date = self.date_time_string(path.stat().st_mtime)
        body = b"" if self.headers["If-Modified-Since"] == date else as_sent(path)
        self.send_response(304 if self.headers["If-Modified-Since"] == date else 200)
        headers = {"Content-Type": self.guess_type(path), "Last-Modified": date, "Content-Length": len(body)}
        for name, value in (headers | ({} if is_packed(path) else {"Content-Encoding": "gzip"})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.server.sent += len(body)
        with suppress(ConnectionError):
            for start in range(0, len(body), 1 << 16):
                with self.server.line:
                    time.sleep(len(piece := body[start : start + (1 << 16)]) / self.server.bytes_a_second)
                self.wfile.write(piece)

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def hosting(site: Path, megabits: float) -> Iterator[Host]:
    for path in filter(Path.is_file, site.rglob("*")):
        as_sent(path)  # or the first visit would wait for gzip
    with Host(("127.0.0.1", 0), functools.partial(Handler, directory=site)) as host:
        host.bytes_a_second = megabits * 1e6 / 8
        threading.Thread(target=host.serve_forever, daemon=True).start()
        yield host
        host.shutdown()


@contextmanager
def new_profile(playwright: Playwright) -> Iterator[Page]:
    """On disk, since a private window keeps no large file in its cache."""
    with (
        tempfile.TemporaryDirectory() as folder,
        playwright.chromium.launch_persistent_context(folder, executable_path=chromium.find()) as context,
    ):
        context.set_default_timeout(PATIENCE)
        context.pages[0].wait_for_timeout(1500)  # the browser is busy with its own start
        yield context.pages[0]


def timed(host: Host, action: Callable[[], object]) -> tuple[float, float]:
    sent, started = host.sent, time.perf_counter()
    action()
    return time.perf_counter() - started, (host.sent - sent) / 1e6


def bare_pyodide(page: Page, host: Host) -> dict[str, tuple[float, float]]:
    page.goto(f"{host.url}chapters/writing-proofs.html")
    return {"bare Pyodide": timed(host, lambda: page.evaluate(BARE, f"{host.url}lab/pyodide/"))}


def first_proof(page: Page, host: Host) -> dict[str, tuple[float, float]]:
    page.goto(f"{host.url}chapters/writing-proofs.html")
    box = page.locator("try-proof").first
    task = {"problem": PROBLEM, "scheme": make_scheme(PROBLEM, [PROOF]).to_json()}
    box.evaluate("(box, task) => void Object.assign(box.dataset, task)", task)
    box.scroll_into_view_if_needed()

    def check() -> None:
        box.get_by_role("textbox").fill(PROOF)
        box.get_by_role("textbox").press("Control+Enter")
        page.wait_for_function("box => box.dataset.verdict", arg=box.element_handle(), polling=20)

    cost = timed(host, check)
    expect(box).to_have_attribute("data-verdict", "proved")
    return {"first proof": cost}


def first_check(sheet: str, page: Page, host: Host) -> dict[str, tuple[float, float]]:
    def visit() -> None:
        page.goto(f"{host.url}lab/notebooks/index.html?path={sheet}.ipynb")
        page.wait_for_selector(".jp-CodeCell .cm-content")
        if "is not written yet" not in (said := page.evaluate(RUN_TO_FIRST_CHECK)):
            sys.exit(f"The first check of {sheet} said: {said}")

    costs = {f"{sheet}, first visit": timed(host, visit)}
    is_kept = "'worksOffline' in document.documentElement.dataset"
    costs[f"{sheet}, kept afterwards"] = timed(host, lambda: page.wait_for_function(is_kept))
    costs[f"{sheet}, second visit"] = timed(host, visit)
    host.is_up = False
    costs[f"{sheet}, offline"] = timed(host, visit)
    host.is_up = True
    return costs


def built() -> Path:
    measure(ROOT, ["mclib.cli", "build", "--out", "_build/html"])
    return ROOT / "_build" / "html"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--site", type=Path, help="the site, if it is built already")
    parser.add_argument("--megabits", type=float, default=float("inf"), help="the speed of the line")
    parser.add_argument("--sheets", nargs="*", default=["02-one-hot", "03-losses"])
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    cases = [bare_pyodide, first_proof, *(functools.partial(first_check, sheet) for sheet in options.sheets)]
    runs: dict[str, list[tuple[float, float]]] = defaultdict(list)
    with hosting(options.site or built(), options.megabits) as host, sync_playwright() as playwright:
        for case in cases * options.repeats:  # in turns, so that a busy minute slows all alike
            with new_profile(playwright) as page:
                for title, cost in case(page, host).items():
                    runs[title].append(cost)
    medians = {title: [*map(statistics.median, zip(*costs, strict=True))] for title, costs in runs.items()}
    print(f"{'medians':30}{'s':>8}{'MB':>8}{'x bare':>8}")
    for title, (seconds, megabytes) in medians.items():
        print(f"{title:30}{seconds:8.2f}{megabytes:8.2f}{seconds / medians['bare Pyodide'][0]:8.2f}")


if __name__ == "__main__":
    main()
