"""A plain static host on loopback, and a browser page that records what goes wrong."""

import contextlib
import functools
import threading
from dataclasses import dataclass, field
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import Page

SUB_PATH = "/course/"
PATIENCE = 600_000  # milliseconds; a test waits for a state, and must not fail because the machine is busy


@dataclass(frozen=True)
class Site:
    url: str
    folder: Path


class _UnderSubPath(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        inside = path.removeprefix(SUB_PATH) if path.startswith(SUB_PATH) else "outside-the-site"
        return super().translate_path(f"/{inside}")

    def handle(self):
        with contextlib.suppress(ConnectionError):  # a closed page drops its downloads
            super().handle()

    def log_message(self, *args):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


@contextlib.contextmanager
def serve(folder):
    with _Server(("127.0.0.1", 0), functools.partial(_UnderSubPath, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield Site(f"http://127.0.0.1:{server.server_port}{SUB_PATH}", folder)
        server.shutdown()


@dataclass
class Visit:
    page: Page
    requests: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


@contextlib.contextmanager
def visit(browser, site, **options):
    """Open a new profile. Console errors, failed requests and requests that leave the site are faults."""
    with browser.new_context(**options) as context:
        context.set_default_timeout(PATIENCE)
        seen = Visit(context.new_page())

        def on_request(request):
            seen.requests.append(request.url)
            if not request.url.startswith((site.url.removesuffix(SUB_PATH) + "/", "blob:", "data:")):
                seen.faults.append(f"outside request: {request.url}")

        context.on("request", on_request)
        context.on("response", lambda r: r.status >= 400 and seen.faults.append(f"{r.status}: {r.url}"))
        context.on("console", lambda line: line.type == "error" and seen.faults.append(line.text))
        context.on("weberror", lambda event: seen.faults.append(str(event.error)))
        yield seen
