"""Run the pages' code side by side, into the cache where MyST-NB looks before it runs a page itself."""

import os
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock
from jupyter_cache import get_cache
from jupyter_cache.base import CacheBundleIn, CachingError
from jupyter_cache.executors.utils import ExecutionResult, single_nb_execution
from myst_nb.core.read import create_nb_reader
from nbformat import NotebookNode
from sphinx.application import Sphinx

from mclib.files import cache
from mclib.files.trees import digest
from mclib.files.writing import write_whole
from mclib.grading.grader import cores
from mclib.site import narrow
from mclib.site.parts import cleanup

_MOST_KERNELS = 8  # each takes up to 200 MB


def _isolate_kernels() -> None:
    """Give the kernels a profile of our own: quiet, and drawing figures for phones too."""
    start = f"__import__('runpy').run_path({narrow.__file__!r})['install'](get_ipython())"
    settings = f"c.IPKernelApp.exec_lines = {[start]!r}\nc.IPKernelApp.log_level = 'ERROR'\n"
    file = "profile_default/ipython_kernel_config.py"
    profile = cache.entry("ipython", digest(settings), lambda folder: write_whole(folder / file, settings))
    if "IPYTHONDIR" in os.environ:
        cleanup.callback(os.environ.update, IPYTHONDIR=os.environ["IPYTHONDIR"])
    cleanup.callback(os.environ.pop, "IPYTHONDIR")
    os.environ["IPYTHONDIR"] = str(profile)


def start_pages(app: Sphinx) -> None:
    """Start every page that is not in the cache. One that fails is left to MyST-NB, which says why."""
    _isolate_kernels()
    env: Any = app.env
    settings = env.mystnb_config
    if settings.execution_mode != "cache":
        return
    executed = get_cache(settings.execution_cache_path)
    lock = FileLock(Path(settings.execution_cache_path, "pages.lock"))  # two checkouts may share the cache
    pool = ThreadPoolExecutor(min(cores(), _MOST_KERNELS))
    cleanup.callback(pool.shutdown, cancel_futures=True)
    running: dict[str, Future[ExecutionResult]] = {}

    def run(notebook: NotebookNode) -> ExecutionResult:
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # Windows may still hold it
            return single_nb_execution(notebook, folder, settings.execution_timeout, allow_errors=False)

    def collect(app: Sphinx, page: str, source: list[str]) -> None:
        if (future := running.pop(page, None)) and not future.exception() and not future.result().err:
            with lock, suppress(CachingError):  # the other build was first
                executed.cache_notebook_bundle(CacheBundleIn(future.result().nb, page), check_validity=False)

    for page in sorted(app.config.external_site_map):  # the order in which Sphinx reads them
        if (notebook := page_notebook(env, Path(app.srcdir, f"{page}.md"))) is not None:
            try:
                with lock:
                    executed.match_cache_notebook(notebook)
            except KeyError:
                running[page] = pool.submit(run, notebook)
    app.connect("source-read", collect, priority=900)


def page_notebook(env: Any, path: Path) -> NotebookNode | None:
    """Return the cells of a page, if it has code."""
    with suppress(Exception):  # Sphinx meets the same fault, and reports it with its place
        text = path.read_text(encoding="utf-8-sig")
        reader = create_nb_reader(str(path), env.myst_config, env.mystnb_config, text)
        return reader.read(text) if reader else None
    return None
