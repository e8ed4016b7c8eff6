// Runs in an empty page at the site's root, and lays the whole book out for printing.

const { element, all } = mcDom;

// Every page in reading order, by following the links to the next. The software's manual is not part of the book.
async function fetchPages(first) {
  const pages = new Map();
  for (let address = new URL(first, location); address; ) {
    const html = new DOMParser().parseFromString(await (await fetch(address)).text(), "text/html");
    html.head.prepend(element("base", { href: address }));
    if (!address.pathname.startsWith("/docs/")) pages.set(address.pathname, { html, id: `page${pages.size}` });
    const next = html.querySelector("link[rel=next]");
    address = next && new URL(next.href);
  }
  return pages;
}

// Two pages may use the same id, so each gets its page's as a prefix.
function relink(article, id, pages, url) {
  for (const node of article.querySelectorAll("[id]:not(svg *)")) node.id = `${id}-${node.id}`;
  for (const link of article.querySelectorAll("a[href]")) {
    if (link.origin !== location.origin) continue;
    const target = pages.get(link.pathname);
    if (target) link.href = `#${target.id}${link.hash.replace("#", "-")}`;
    else if (url) link.href = url + link.pathname.slice(1) + link.search;
    else if (link.matches(".button")) link.remove();
    else link.removeAttribute("href");
  }
  for (const image of article.querySelectorAll("img")) {
    Object.assign(image, { src: image.src, loading: "eager" });
  }
}

function forPaper(article) {
  for (const editor of article.querySelectorAll("try-proof")) {
    const start = editor.querySelector("textarea").value.trim();
    editor.querySelector(".proof-source").replaceWith(start ? element("pre", {}, start) : "");
  }
  const screenOnly = [
    ".only-dark, .only-narrow, .headerlink, .katex-mathml, .toctree-wrapper, .proof-source:not([open]), details.above-input",
    ".try-proof-editor, .try-proof-actions, .try-proof-result, .sheet-text details, .sheet-text > summary",
  ];
  for (const node of article.querySelectorAll(screenOnly.join())) node.remove();
  for (const details of article.querySelectorAll("details")) details.open = true;
}

function describe({ html, id }) {
  const heading = html.querySelector("h1").cloneNode(true);
  const number = heading.querySelector(".section-number");
  number?.remove();
  return {
    id,
    number: number?.textContent.trim() ?? "",
    title: id === "page0" ? "Welcome" : heading.textContent,
    part: html.querySelector(".contents > ul.current")?.previousElementSibling?.textContent ?? "",
    inChapter: html.querySelector(".chapter-of") !== null,
  };
}

async function loadAssets(pages) {
  const from = (selector) => [...pages.values()].flatMap(({ html }) => all(selector, html));
  const styles = from("link[rel=stylesheet]").map(({ href }) => [href, element("link", { rel: "stylesheet", href })]);
  const scripts = from("script[src]:not([src*='try-proof'], [src*='_static/practice.js'])").map(({ src, type }) => [
    src,
    element("script", { src, type }),
  ]);
  for (const [address, node] of new Map([...styles, ...scripts])) {
    await new Promise((onload, reject) => {
      document.head.append(Object.assign(node, { onload, onerror: () => reject(new Error(`no ${address}`)) }));
    });
  }
}

async function settle() {
  await Promise.all([...document.images].map((image) => image.decode()));
  document.body.getBoundingClientRect(); // a layout, which starts the fonts loading
  await document.fonts.ready;
  document.dispatchEvent(new Event("typeset"));
}

async function joinPages({ first, url, style }) {
  const pages = await fetchPages(first);
  await loadAssets(pages);
  const contents = [];
  const main = element("main", { className: "body" });
  function add(article, entry) {
    contents.push(entry);
    if (!entry.inChapter) {
      const runningHead = JSON.stringify(`${entry.number}\u2003${entry.title}`.trim());
      style += `@page ${entry.id} { @top-right { content: ${runningHead}; } }`;
      main.append(element("div", { className: "chapter", style: `page: ${entry.id}` }));
    }
    main.lastChild.append(Object.assign(article, { id: entry.id }));
  }
  document.body.append(main);
  for (const page of pages.values()) {
    const article = page.html.querySelector("article");
    forPaper(article);
    relink(article, page.id, pages, url);
    add(article, describe(page));
  }
  for (const figure of main.querySelectorAll(".mc-explore")) figure.change(figure.still());

  const answers = backMatter.answers(main.children);
  const part = contents.at(-1).part;
  if (answers.children.length) {
    add(element("article", {}, element("h1", {}, "Answers"), answers), { id: "answers", number: "", title: "Answers", part });
  }
  const glossary = main.querySelector("dl.glossary");
  const numbered = contents.filter(({ number }) => number).map(({ id }) => document.getElementById(id));
  const sections = numbered.filter((article) => !article.querySelector(".worked"));
  const index = glossary ? backMatter.terms(sections, glossary) : [];
  // Chromium records the place of an id only if something links to it.
  const places = [...contents, ...index.flatMap(({ places }) => places)];
  main.lastChild.append(...places.map(({ id }) => element("a", { href: `#${id}` })));

  document.head.append(element("style", {}, style));
  await settle();
  const { html } = pages.values().next().value;
  return { title: html.title, author: html.querySelector("meta[name=author]").content, url, contents, index };
}

async function showIndex({ index, contents }) {
  const note = "A page in bold is the one on which the term is defined.";
  document.head.append(element("style", {}, `@page index:first { counter-increment: page ${contents.at(-1).page}; }`));
  document.body.replaceChildren(element("div", { className: "printed-index" }, element("h1", {}, "Index"), element("p", {}, note), backMatter.index(index)));
  await settle();
}

async function showFrontMatter({ title, author, url, contents }) {
  const cover = element(
    "div",
    { className: "cover" },
    element("img", { src: "_static/logo.svg", alt: "" }),
    element("h1", {}, title),
    element("p", {}, "A course with computed figures, machine-checked proofs and graded exercises"),
    element("p", {}, author),
    element("p", {}, url ?? ""),
  );
  const list = element("div", { className: "printed-contents" }, element("h1", {}, "Contents"));
  contents.forEach(({ id, number, title, part, page, inChapter }, position) => {
    if (part && part !== contents[position - 1]?.part) list.append(element("h2", {}, part));
    const cells = [number, title, page].map((text) => element("span", {}, String(text)));
    list.append(element("a", { href: id, className: inChapter ? "" : "chapter-entry" }, ...cells));
  });
  document.body.replaceChildren(cover, list);
  await settle();
}

Object.assign(globalThis, { joinPages, showIndex, showFrontMatter }); // pdf.py calls these
