// The search page. A term's definition comes first; MiniSearch ranks the rest, with one passage from each page.
(() => {
  const EXCERPT = 260; // characters
  const FORMULA = 12; // characters that a formula counts for
  const MAX_QUERY = 200;
  const WORD = /[\p{L}\p{N}]+/gu;
  const { element } = mcDom;
  const { titles, passages, otherNames } = mcBook;
  const stemmer = new Stemmer(); // Sphinx's, with its `stopwords`
  const small = new Set([...stopwords, "what", "how", "define", "definition", "meaning"]);

  const wordsOf = (text) => text.replace(/['’]s\b/g, "").match(WORD) ?? [];
  const stems = new Map();
  function stem(word) {
    if (!stems.has(word)) {
      const plain = word.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
      const american = plain.replace(/(?<=...)is(?=e[sdr]?$|ing$|ations?$)/, "iz").replace(/(?<=...)our/, "or");
      stems.set(word, stemmer.stemWord(american.replace(/^matrices$/, "matrix").replace(/^simplices$/, "simplex")));
    }
    return stems.get(word);
  }
  const termOf = (word) => (small.has(word.toLowerCase()) ? null : stem(word));
  const termsOf = (text) => wordsOf(text).map(termOf).filter(Boolean);
  const keyOf = (name) => stem(wordsOf(name).filter(termOf).join("")); // "log loss" is "logloss"
  const isSame = (a, b) => keyOf(a) === keyOf(b) || termsOf(a).join() === termsOf(b).join();
  const prose = (text = []) => text.filter((_, position) => position % 2 === 0).join(" ");
  const linkOf = ({ page, anchor }) => `${page}#${anchor}`;

  const glossary = passages.filter(({ names }) => names);
  const namesOf = ({ names }) => [...names, ...otherNames.filter(([term]) => names.includes(term.replace("'", "’"))).flat()];
  const bolding = (name) => passages.filter(({ bold }) => bold?.some((words) => isSame(words, name)));

  // The passage that introduces a term: where the glossary points, and there where the term is in bold.
  function introduction(entry, query) {
    const inBox = (passage) => entry.see.includes(linkOf(passage));
    const onPage = ({ page }) => entry.see.some((link) => link.split("#")[0] === page);
    const ownName = entry.names.some((name) => isSame(name, query));
    const [asked, named] = [ownName ? [] : bolding(query), entry.names.flatMap(bolding)];
    const bold = [...asked, ...named, ...namesOf(entry).flatMap(bolding).filter(onPage)];
    const mentions = ({ text }) => ` ${termsOf(prose(text)).join(" ")} `.includes(` ${termsOf(entry.names[0]).join(" ")} `);
    return (
      asked.find(onPage) ??
      bold.find(inBox) ??
      named.find(onPage) ??
      passages.find((passage) => inBox(passage) && /definition|algorithm/.test(passage.box)) ??
      bold[0] ??
      passages.find(inBox) ??
      passages.filter(onPage).find(mentions)
    );
  }

  // The very spelling decides first, since "logit" and "logits" are different things.
  function entryNamed(query) {
    const by = (matches) => glossary.find(({ names }) => names.some(matches)) ?? glossary.find((entry) => namesOf(entry).some(matches));
    return by((name) => name.toLowerCase() === query.toLowerCase()) ?? by((name) => isSame(name, query));
  }

  // The term that the query names. Failing that, one that shares half of its words with it: "Brier", "the softmax function".
  function definitions(query) {
    const exact = entryNamed(query);
    const inBold = bolding(query).filter(({ page }) => page.startsWith("chapters/"));
    if (!exact && inBold.length) return inBold.slice(0, 1);
    const asked = termsOf(query);
    const overlap = (name) => {
      const [few, many] = [asked, termsOf(name)].sort((a, b) => a.length - b.length);
      return few.every((term) => many.includes(term)) ? few.length / many.length : 0;
    };
    const closeness = (entry) => Math.max(...entry.names.map(overlap));
    const entry = exact ?? glossary.filter((entry) => closeness(entry) >= 0.5).sort((a, b) => closeness(b) - closeness(a))[0];
    return entry ? [introduction(entry, query), entry].filter(Boolean) : [];
  }

  const index = new MiniSearch({
    fields: ["title", "section", "text"],
    extractField: (id, field) => (field === "id" ? id : field === "title" ? titles[passages[id].page] : prose(passages[id][field])),
    tokenize: wordsOf,
    processTerm: termOf,
    searchOptions: { combineWith: "AND", boost: { section: 1.5 } },
  });
  index.addAll([...passages.keys()]);

  // Whole words only. A slip of the finger, or the beginning of a word, is tried when nothing else is found.
  function search(query) {
    let defining = definitions(query);
    let hits = index.search(query);
    let terms = termsOf(query);
    if (!hits.length && !entryNamed(query)) {
      const near = (slips) => index.search(query, { fuzzy: (term) => (term.length > 4 ? slips : 0), prefix: (term) => term.length > 2 });
      hits = near(1); // one letter first, and only then a quarter of them: "decent" is not "depends"
      if (!hits.length) hits = near(0.25);
      terms = hits[0]?.terms ?? terms;
      const meant = hits.length && wordsOf(prose(passages[hits[0].id].text)).filter((word) => terms.includes(stem(word)));
      if (meant.length) defining = definitions([...new Map(meant.map((word) => [stem(word), word])).values()].join(" "));
    }
    const pages = new Set(defining.map(({ page }) => page));
    const others = hits.map(({ id }) => passages[id]).filter(({ page }) => !pages.has(page) && pages.add(page));
    const named = defining.flatMap(({ names }) => (names ? termsOf(names[0]) : []));
    return [
      ...defining.map((passage) => ({ passage, terms: [...terms, ...named], kind: passage.names ? "Glossary" : "Definition" })),
      ...others.map((passage) => ({ passage, terms })),
    ];
  }

  // Words, the gaps between them, and whole formulas.
  const atomsOf = (text) =>
    text.flatMap((piece, position) => (position % 2 ? { tex: piece } : piece.split(/([\p{L}\p{N}]+)/u).filter(Boolean)));

  function typeset(atom, isFound) {
    if (!atom.tex) return isFound(atom) ? element("mark", {}, atom) : atom;
    try {
      return element("span", { innerHTML: katex.renderToString(atom.tex, { strict: "ignore" }) });
    } catch {
      return "…";
    }
  }

  // From the start of the first sentence that holds a word of the query, and cut only at a space.
  function excerpt(text, isFound) {
    const atoms = atomsOf(text);
    const length = (some) => some.reduce((sum, atom) => sum + (atom.tex ? FORMULA : atom.length), 0);
    const hit = Math.max(0, atoms.findIndex(isFound));
    const isNear = length(atoms.slice(0, hit)) < EXCERPT / 2;
    const start = isNear ? 0 : atoms.findLastIndex((atom, at) => at < hit && /[.?!] $/.test(atom)) + 1;
    const end = atoms.findIndex((atom, at) => at > hit && atom === " " && length(atoms.slice(start, at)) > EXCERPT);
    const shown = atoms.slice(start, end < 0 ? undefined : end).map((atom) => typeset(atom, isFound));
    return element("p", {}, start ? "… " : "", ...shown, end < 0 ? "" : " …");
  }

  function result({ passage, terms, kind }) {
    const isFound = (atom) => !atom.tex && terms.includes(termOf(atom));
    const found = [...new Set(atomsOf(passage.text).filter(isFound).map((word) => word.toLowerCase()))];
    const href = `${passage.page}${found.length ? `?found=${encodeURIComponent(found.join(" "))}` : ""}#${passage.anchor}`;
    const section = passage.section ? [" › ", ...atomsOf(passage.section).map((atom) => typeset(atom, () => false))] : [];
    const link = element("a", { href }, ...(passage.names ? [passage.names.join(", ")] : [titles[passage.page], ...section]));
    return element("li", {}, kind ? element("span", { className: "kind" }, `${kind} `) : "", link, excerpt(passage.text, isFound));
  }

  const form = document.querySelector(".search-form");
  function show() {
    const query = (new URLSearchParams(location.search).get("q") ?? "").trim().slice(0, MAX_QUERY);
    const results = termsOf(query).length ? search(query) : [];
    form.q.value = query;
    document.getElementById("search-results").replaceChildren(element("ul", { className: "search" }, ...results.map(result)));
    const count = results.length ? `${results.length} ${results.length === 1 ? "result" : "results"}` : "Nothing was found";
    document.getElementById("search-progress").textContent = query ? `${count} for “${query}”.` : "Type a term, or some words.";
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    history.pushState(null, "", `?${new URLSearchParams({ q: form.q.value })}`);
    show();
  });
  addEventListener("popstate", show);
  show();
})();
