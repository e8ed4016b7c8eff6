// Runs in an empty page at the site's root, and lays the whole book, or an exam, out for printing.

const { element, all, spoken } = mcDom;
const ownStyle = element("style");
const indexEntries = [];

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
    ".only-dark, .only-narrow, .headerlink, .toctree-wrapper, .proof-source:not([open], .declarations), details.above-input",
    ".try-proof-editor, .try-proof-actions, .try-proof-result, mc-problem .proof-block",
  ];
  for (const node of article.querySelectorAll(screenOnly.join())) node.remove();
  for (const summary of all(".sheet-text details > summary", article)) {
    if (!summary.textContent.startsWith("Hint")) summary.parentElement.remove();
  }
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

// Adds each stylesheet and script once, in order. The rules for print stay last, so that they win.
async function load(styles, scripts) {
  const printRules = all("style", document.head);
  const nodes = [...styles.map((href) => [href, element("link", { rel: "stylesheet", href })]), ...scripts.map((script) => [script.src, element("script", script)])];
  for (const [address, node] of new Map(nodes)) {
    await new Promise((onload, reject) => {
      document.head.append(Object.assign(node, { onload, onerror: () => reject(new Error(`no ${address}`)) }));
    });
  }
  document.head.append(...printRules, ownStyle);
}

// Unfolds everything, gives each formula its words for screen readers, and waits for pictures and fonts.
async function settle() {
  for (const details of all("details")) details.open = true;
  for (const mathml of all(".katex-mathml")) {
    Object.assign(mathml.parentElement, { role: "img", ariaLabel: spoken(mathml) });
    mathml.remove();
  }
  await Promise.all([...document.images].map((image) => image.decode()));
  document.body.getBoundingClientRect(); // a layout, which starts the fonts loading
  await document.fonts.ready;
  document.dispatchEvent(new Event("typeset"));
}

function frontMatter({ title, author, url, contents }) {
  const cover = element(
    "div",
    { className: "cover" },
    element("img", { src: "_static/logo.svg", alt: "" }),
    element("h1", {}, title),
    element("p", {}, "A course with computed figures, machine-checked proofs and graded exercises"),
    element("p", {}, author),
    element("p", {}, url ?? ""),
  );
  const list = element("nav", { className: "printed-contents" }, element("h1", {}, "Contents"));
  contents.forEach(({ id, number, title, part, inChapter }, position) => {
    if (part && part !== contents[position - 1]?.part) list.append(element("h2", {}, part));
    const cells = [number, title].map((text) => element("span", {}, text));
    list.append(element("a", { href: `#${id}`, className: inChapter ? "" : "chapter-entry" }, ...cells, backMatter.pageOf(id)));
  });
  return [cover, list];
}

async function joinPages({ first, url }) {
  const pages = await fetchPages(first);
  const from = (selector) => [...pages.values()].flatMap(({ html }) => all(selector, html));
  const scripts = from("script[src]:not([src*='try-proof'], [src*='_static/practice.js'])").map(({ src, type }) => ({ src, type }));
  const drawsProblems = ({ src }) => /_static\/problems\/(problem|exam)\.js/.test(src); // these expect their page to be there
  await load(from("link[rel=stylesheet]").map(({ href }) => href), scripts.filter((script) => !drawsProblems(script)));
  const contents = [];
  const main = element("main", { className: "body" });
  function add(article, entry) {
    contents.push(entry);
    if (entry.inChapter) {
      for (const heading of all("h1, h2, h3, h4", article)) heading.ariaLevel = Number(heading.tagName[1]) + 1;
    } else {
      const runningHead = CSS.escape(`${entry.number}\u2003${entry.title}`.trim());
      ownStyle.append(`@page ${entry.id} { @top-right { content: "${runningHead}"; } }`);
      main.append(element("div", { className: "chapter", style: `page: ${entry.id}` }));
    }
    main.lastChild.append(Object.assign(article, { id: entry.id }));
  }
  function addAtBack(title, list) {
    if (list.children.length) add(element("article", {}, element("h1", {}, title), list), { id: title.toLowerCase(), number: "", title, part: "At the back" });
  }
  document.body.append(main);
  for (const page of pages.values()) {
    const article = page.html.querySelector("article");
    forPaper(article);
    relink(article, page.id, pages, url);
    add(article, describe(page));
  }
  main.hidden = true; // or each problem would lay the whole book out
  await load([], scripts.filter(drawsProblems));
  main.hidden = false;
  for (const figure of main.querySelectorAll(".mc-explore")) figure.change(figure.still());

  const { hints, answers } = backMatter.gather(main.children);
  addAtBack("Hints", hints);
  addAtBack("Answers", answers);
  const glossary = main.querySelector("dl.glossary");
  const numbered = contents.filter(({ number }) => number).map(({ id }) => document.getElementById(id));
  const sections = numbered.filter((article) => !article.querySelector(".worked"));
  if (glossary) indexEntries.push(...backMatter.terms(sections, glossary));
  addAtBack("Index", backMatter.index(indexEntries, () => 0));

  const { html } = pages.values().next().value;
  const book = { title: html.title, author: html.querySelector("meta[name=author]").content, url, contents };
  document.title = book.title;
  document.body.prepend(...frontMatter(book));
  await settle();
  for (const chapter of main.children) pageBreaks.improve(chapter);
  document.body.style.visibility = "hidden"; // the first print only finds the pages, and blank ones take half the time
  return book;
}

// `places` says how many pages come before each id. Nothing that is filled in here can move a page break before the index.
function numberPages(places) {
  const page = (id) => places[id] - places.page0 + 1;
  for (const blank of all("[data-page-of]")) blank.textContent = page(blank.dataset.pageOf);
  document.querySelector(".printed-index")?.replaceWith(backMatter.index(indexEntries, page));
  document.body.style.visibility = "";
}

// One version of an exam, as its paper or as its key.
async function showExam(exam, version, isKey) {
  const name = `${isKey ? "Key to version" : "Version"} ${version}`;
  document.title = `${exam.title}: ${name}`;
  ownStyle.textContent = `@page exam { @top-left { content: "${CSS.escape(exam.title)}"; } @top-right { content: "${name}"; } }`;
  const problems = mcExam.draw(exam, version);
  const opening = [element("h1", {}, exam.title), element("p", { className: "exam-version" }, name)];
  const spare = element("div", { className: "exam-problem" }, element("h2", {}, "More room"));
  const origin = element("p", {}, `Drawn with the seed ${exam.seed}, for ${exam.minutes} minutes. Any right route earns full points. A slip costs its points only once.`);
  const body = isKey ? [origin, ...mcExam.key(problems)] : [mcExam.cover(exam, problems), ...mcExam.paper(problems), spare];
  document.body.replaceChildren(element("main", { className: isKey ? "exam" : "exam to-write-on" }, ...opening, ...body));
  await settle();
}

Object.assign(globalThis, { load, joinPages, numberPages, showExam }); // Python calls these
