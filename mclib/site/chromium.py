"""Find and start the Chromium, Chrome or Edge that is already on this machine."""

import contextlib
import os
import shutil
from collections.abc import Iterator

from playwright.sync_api import Browser, Error, sync_playwright

from mclib.files.tools import Unavailable

_CANDIDATES = (
    "chromium",
    "google-chrome",
    "chromium-browser",
    "microsoft-edge",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    r"%ProgramFiles%\Google\Chrome\Application\chrome.exe",
    r"%ProgramFiles(x86)%\Microsoft\Edge\Application\msedge.exe",
)


def find() -> str | None:
    """Return the browser that `MCLIB_CHROMIUM` names, or else the first usual one."""
    chosen = os.environ.get("MCLIB_CHROMIUM")
    names = [chosen] if chosen else map(os.path.expandvars, _CANDIDATES)
    return next(filter(None, map(shutil.which, names)), None)


@contextlib.contextmanager
def launch() -> Iterator[Browser]:
    path = find()
    if path is None:
        raise Unavailable("Chromium was not found; install it or Chrome, or set MCLIB_CHROMIUM to its path")
    with sync_playwright() as playwright:
        try:
            # Hinting would space the letters of a PDF unevenly.
            browser = playwright.chromium.launch(executable_path=path, args=["--font-render-hinting=none"])
        except Error as error:
            raise Unavailable(f"{path} did not start ({error.message.splitlines()[0]})") from error
        with browser:
            yield browser
