"""Every page of the book in Chromium: wide and narrow, light and dark."""

import functools
import gzip
import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from sphinx_external_toc.parsing import parse_toc_yaml

from mclib import _sources
from mclib.site import tools
from tests.site.serving import PATIENCE, SUB_PATH, visit

PAGES = [*parse_toc_yaml(_sources.root() / "_toc.yml"), "search"]
DESKTOP, PHONE = {"width": 1360, "height": 900}, {"width": 360, "height": 740}

# The other rules look at the markup alone, which is the same in every view.
RULES_OF_THE_VIEW = [
    "color-contrast",
    "link-in-text-block",
    "scrollable-region-focusable",
    "button-name",
    "link-name",
]

AXE = """async rules => {
    const options = {resultTypes: ["violations"], preload: false, ...(rules && {runOnly: rules})};
    // Formulas and code are thousands of like spans, and would take most of the time. A formula has the
    // colour of the text around it, and one token of each kind stands for the rest.
    for (const formula of document.querySelectorAll(".katex")) formula.replaceChildren("formula");
    const tokens = [...document.querySelectorAll("pre span")];
    const samples = new Set(new Map(tokens.map(token => [token.className, token])).values());
    for (const token of tokens) if (!samples.has(token)) token.replaceWith(token.textContent);
    const {violations} = await axe.run(document, options);
    return violations.filter(v => ["serious", "critical"].includes(v.impact))
        .map(v => `${v.id}: ${v.nodes[0].html.slice(0, 200)} ${v.nodes[0].failureSummary}`);
}"""

PROSE = """() => {
    const text = document.querySelector("main").cloneNode(true);
    for (const node of text.querySelectorAll("pre, code, textarea, script, style")) node.remove();
    return text.textContent;
}"""

SETTLE = """async () => {
    const frame = () => new Promise(requestAnimationFrame);
    await frame(); await document.fonts.ready; await frame(); await frame();
}"""

UNFOLD = "for (const details of document.querySelectorAll('details')) details.open = true"
LOAD_SHOWN_IMAGES = """Promise.all([...document.images].filter(image => image.checkVisibility())
    .map(image => Object.assign(image, {loading: "eager"}).decode()))"""
SIDEWAYS = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


@functools.cache
def compressed_size(file):
    return len(gzip.compress(file.read_bytes(), 6))


@pytest.fixture(scope="module")
def axe():
    return (tools.node_modules() / "axe-core" / "axe.min.js").read_text(encoding="utf-8")


@pytest.fixture
def reader(browser, site):
    with visit(browser, site, viewport=DESKTOP) as seen:
        yield seen
    assert seen.faults == []


def show(page, viewport, scheme):
    page.set_viewport_size(viewport)
    page.emulate_media(color_scheme=scheme)
    page.wait_for_selector(f"html[data-theme={scheme}]")
    page.evaluate(LOAD_SHOWN_IMAGES)
    page.evaluate(SETTLE)


@pytest.mark.parametrize("name", PAGES)
def test_page_is_light_typeset_accessible_and_fits(reader, site, axe, name):
    page = reader.page
    page.goto(f"{site.url}{name}.html")
    page.evaluate(UNFOLD)
    show(page, DESKTOP, "light")

    paths = {urlsplit(url).path.removeprefix(SUB_PATH) for url in reader.requests if url.startswith(site.url)}
    assert sum(compressed_size(site.folder / path) for path in paths) < 1_000_000
    assert not [path for path in paths if path.startswith("lab/") or path.endswith(".dark.svg")]
    assert (
        re.findall(r".{0,30}(?:\\[a-zA-Z]{2,}|\\[(\[]|\$|[_^]\{|\{[\w:-]+\}`).{0,30}", page.evaluate(PROSE))
        == []
    )

    assert page.evaluate(SIDEWAYS) == 0
    show(page, PHONE, "dark")  # the colour mode changes no layout, so two views cover all four
    assert page.evaluate(SIDEWAYS) == 0
    page.evaluate(axe)
    assert page.evaluate(AXE, RULES_OF_THE_VIEW) == []
    show(page, DESKTOP, "light")
    assert page.evaluate(AXE, None) == []


def test_search_leads_to_the_section(reader, site):
    page = reader.page
    page.goto(site.url)
    page.get_by_role("searchbox").fill("Brier score")
    page.keyboard.press("Enter")
    page.locator("ul.search a[href*='03-losses/brier.html']").first.click()
    expect(page.locator("h1")).to_contain_text("Brier", timeout=PATIENCE)


def test_colour_mode_swaps_the_figures_and_is_remembered(reader, site):
    page = reader.page
    page.goto(f"{site.url}chapters/01-risk/classifiers.html")
    shown = page.locator("figure img:visible").first
    assert not shown.get_attribute("src").endswith(".dark.svg")
    page.get_by_role("button", name="Dark mode").click()
    page.reload()
    assert shown.get_attribute("src").endswith(".dark.svg")


def test_contents_open_on_a_phone(reader, site):
    page = reader.page
    page.set_viewport_size(PHONE)
    page.goto(f"{site.url}chapters/index.html")
    contents = page.get_by_role("navigation", name="Contents")
    assert not contents.is_visible()
    page.get_by_role("button", name="Contents").click()
    contents.get_by_role("link", name="Glossary").click()
    page.wait_for_url("**/glossary.html")
