"""The environment of all tests, and fixtures for those that read the built site in a real browser."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock

from tests.site.serving import serve

# As in `mclib.cli.main`: without this optional package, importing nbformat takes seconds less.
sys.modules.setdefault("rfc3987_syntax", None)

pytest_plugins = ["tests.grading.warm", "tests.lms.fixtures"]

# Stock nbgrader looks for `alembic` and the kernel's `python` on PATH, and `make test` activates nothing.
os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    for item in items:
        if {"site", "browser"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)
    # One worker builds the site for its first file, while the other runs all that needs no site. The files
    # without slow tests come last, so that neither worker is left alone with a long one.
    on_site = {item.path for item in items if "site" in item.fixturenames}
    slow = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(
        key=lambda item: (item.path.name != "test_pages.py", item.path not in slow, item.path in on_site)
    )


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The whole site, served under /course/: `site.url` and `site.folder`.

    It is built once for all of xdist's workers. To reuse a build, set MCLIB_TEST_SITE to its folder.
    """
    folder = os.environ.get("MCLIB_TEST_SITE") or _build_once(tmp_path_factory.getbasetemp())
    with serve(Path(folder).resolve()) as served:
        yield served


def _build_once(scratch):
    if "PYTEST_XDIST_WORKER" in os.environ:
        scratch = scratch.parent
    folder, failure = scratch / "site", scratch / "site-failure.txt"
    with FileLock(scratch / "site.lock"):
        if not folder.exists() and not failure.exists():
            command = [sys.executable, "-m", "mclib.cli", "build", "--out", str(folder)]
            done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
            if done.returncode or "Left out" in done.stderr:
                failure.write_text(done.stderr, encoding="utf-8")
    if failure.exists():
        pytest.fail(
            f"The whole site could not be built:\n{failure.read_text(encoding='utf-8')}", pytrace=False
        )
    return folder


# One for each module: while Playwright runs it holds the thread's event loop, which other tests need.
@pytest.fixture(scope="module")
def browser():
    from mclib.site import chromium

    with chromium.launch() as running:
        yield running
