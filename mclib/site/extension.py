"""The Sphinx extension: every directive, and every step of a build in its order."""

import inspect
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging

from mclib.authoring.wheel import build_student_wheel
from mclib.files import cache, tools
from mclib.files.trees import digest
from mclib.site import assets, lab, markup, maths, narrow, page_scripts, pdf, publish, running, search
from mclib.site.exam import MockExam
from mclib.site.explore import Explore, find_figures
from mclib.site.figures import TwinFigures
from mclib.site.listings import BookListing, fill_listings
from mclib.site.parts import cleanup, parts_of
from mclib.site.problems import Practice, find_families, number_problems
from mclib.site.progress import progress_page
from mclib.site.proof_blocks import CheckedProof, TryProof
from mclib.site.sections import add_notebook
from mclib.site.sheet_blocks import SheetBlock, TaskRole
from mclib.site.sheets import book_sheets, class_sheets
from mclib.site.solutions import list_solutions, write_solutions
from mclib.site.typeset import KaTeX
from mclib.site.unlisted import find_unlisted

logger = logging.getLogger(__name__)

# The theme styles these extensions' markup itself, in both colour modes.
_REPLACED_STYLES = ("pygments", "basic", "mystnb", "proof", "exercise")


def _configure(app: Sphinx, config: Config) -> None:
    if config.html_baseurl:
        config.html_baseurl = config.html_baseurl.rstrip("/") + "/"
    config.html_math_renderer = "mclib"
    config.html_show_search_summary = False  # Sphinx's excerpts flatten a formula into a false one
    config.html_additional_pages["index"] = "redirect.html"
    # The cache of executed pages knows only their cells, so each version of the library gets its own.
    versions = map(version, ("numpy", "sympy", "matplotlib", "scikit-learn"))
    key = digest(cache.library_digest(), inspect.getsource(narrow), *versions)
    config.nb_execution_cache_path = str(cache.entry("executed", key, lambda folder: None))


def _keep_manifest(app: Sphinx) -> None:
    """Record the files written, so that `mclib build` may replace those of a `jupyter-book build`."""
    out = Path(app.outdir)
    foreign = publish.files_of(out) - publish.read_manifest(out)

    def record(app: Sphinx, error: Exception | None) -> None:
        publish.write_manifest(out, publish.files_of(out) - foreign)

    app.connect("build-finished", record, priority=999)


class _ReferencesInWords(SphinxPostTransform):
    default_priority = 5  # before MyST and Sphinx report them as leading nowhere

    def run(self, **kwargs: Any) -> None:
        unlisted = parts_of(self.app).unlisted
        for reference in list(self.document.findall(pending_xref)):
            page = unlisted.page_of(reference)
            if page and page not in self.env.found_docs:  # a page of solutions is built without being listed
                reference.replace_self(unlisted.in_words(reference, page))


def _prepare(app: Sphinx) -> None:
    """Find the sheets to publish, and what this machine can provide. Meanwhile the pages' code runs."""
    running.start_pages(app)
    parts, course = parts_of(app), app.config.mclib_course
    parts.unlisted = find_unlisted(Path(app.srcdir))
    for name, sheet in (class_sheets(Path(course)) if course else book_sheets()).items():
        if course or ("sheet", name) not in parts.unlisted.targets:
            parts.sheets[name] = parts.unlisted.unlinked(sheet)
    if app.builder.format != "html":
        return
    with parts.optional(
        "KaTeX and the book's fonts (formulas are plain MathML), the search's definitions and excerpts, "
        "the practice problems, the sections' notebooks, the lab, and proofs in the page"
    ):
        node_modules = tools.node_modules()
        parts.typeset = cleanup.enter_context(closing(KaTeX(node_modules)))
        parts.node_modules = node_modules
        if app.config.mclib_handouts:
            with parts.optional("the lab, and proofs in the page"):
                parts.lab = lab.lab_files(node_modules)


def _before_reading(app: Sphinx, env: Any, *changes: set[str]) -> set[str]:
    """Try the scripts beside the pages, and return the pages to read."""
    find_figures(app)
    find_families(app)
    # A page holds checked proofs, task lists and links to optional parts. Sphinx tracks none of them.
    return set(env.found_docs)


def _complete_tree(app: Sphinx, doctree: nodes.document, page: str) -> None:
    maths.keep_short_formulas_whole(doctree)
    fill_listings(app, doctree, page)
    number_problems(app, doctree, page)
    markup.fold_dropdowns(app, doctree)


def _fill_page(app: Sphinx, page: str, template: str, context: Any, doctree: nodes.document | None) -> None:
    page_scripts.link(app, doctree)
    body = context.get("body", "")
    context["notebook"] = add_notebook(app, page, body)  # before the formulas lose their TeX
    context.update(body=markup.repair(body), repair=markup.repair, parts=parts_of(app))
    context.update(author=app.config.author, pdf_name=pdf.FILE_NAME if app.config.mclib_pdf else None)
    scripts, styles = context["script_files"], context["css_files"]
    if page != "search":  # it would rewrite the text of the interactive figures, and of the site's title
        context["script_files"] = [js for js in scripts if "sphinx_highlight" not in str(js.filename)]
    context["css_files"] = [
        css for css in styles if Path(css.filename).name.split(".")[0] not in _REPLACED_STYLES
    ]


def _finish(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    parts, out = parts_of(app), Path(app.outdir)
    if parts.node_modules:
        assets.copy_vendor(parts.node_modules, out / "_static" / "vendor")
        search.write_passages(app)
    if app.config.mclib_handouts:
        wheel = build_student_wheel(out / "downloads")
        handouts = [*parts.sheets.values(), *parts.sections]
        for handout in handouts:
            handout.write_download(out / "downloads", wheel, app.config.html_baseurl)
        if parts.lab:
            lab.write_lab(out / "lab", parts.lab, handouts)
    (out / ".nojekyll").touch()  # or GitHub Pages drops the folders that start with an underscore
    for line in parts.left_out:
        logger.info("Left out %s", line)


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_config_value("mclib_handouts", True, "html")
    app.add_config_value("mclib_course", "", "html")
    app.add_config_value("mclib_pdf", False, "html")
    app.add_config_value("mclib_solutions", [], "env")
    app.add_html_theme("course", str(Path(__file__).parent / "theme"))
    app.add_html_math_renderer("mclib", (maths.visit_inline, None), (maths.visit_block, None))
    app.add_directive("checked-proof", CheckedProof)
    app.add_directive("try-proof", TryProof)
    app.add_directive("sheet", SheetBlock)
    app.add_directive("explore", Explore)
    app.add_directive("practice", Practice)
    app.add_directive("mock-exam", MockExam)
    app.add_directive("formula-sheet", BookListing)
    app.add_directive("figure-files", BookListing)
    app.add_role("task", TaskRole())
    app.add_transform(TwinFigures)
    app.add_post_transform(_ReferencesInWords)
    app.connect("config-inited", _configure)
    app.connect("config-inited", list_solutions, priority=950)  # after _toc.yml has been read
    app.connect("builder-inited", _keep_manifest, priority=1)
    app.connect("builder-inited", _prepare)
    app.connect("env-get-outdated", _before_reading)
    app.connect("source-read", write_solutions, priority=400)
    app.connect("env-updated", search.pass_on_nosearch)
    app.connect("doctree-resolved", search.collect_passages, priority=400)  # before any box is rebuilt
    app.connect("doctree-resolved", _complete_tree)
    app.connect("html-collect-pages", progress_page)
    app.connect("html-page-context", _fill_page, priority=900)
    app.connect("build-finished", lambda *_: cleanup.close(), priority=1)
    app.connect("build-finished", _finish)
    return {"parallel_read_safe": False, "parallel_write_safe": False}  # there is one KaTeX process
