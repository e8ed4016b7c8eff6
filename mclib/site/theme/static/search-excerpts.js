// Sphinx cuts a search result's excerpt from the page's text, which has code, and each formula twice.
Search.htmlToText = (html, anchor) => {
  const page = new DOMParser().parseFromString(html, "text/html");
  for (const extra of page.querySelectorAll("h1, .headerlink, .katex-html, .cell, .proof-source, script")) {
    extra.remove();
  }
  for (const term of page.querySelectorAll("dt")) term.append(": ");
  return (page.getElementById(anchor?.slice(1)) ?? page.querySelector("article")).textContent;
};
