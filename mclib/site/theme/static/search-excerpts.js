// Sphinx cuts a search result's excerpt from the page's text, where each formula stands twice.
Search.htmlToText = (html, anchor) => {
  const page = new DOMParser().parseFromString(html, "text/html");
  for (const extra of page.querySelectorAll(".headerlink, .katex-html, .proof-source, script, style")) {
    extra.remove();
  }
  return (page.getElementById(anchor?.slice(1)) ?? page.querySelector("article")).textContent;
};
