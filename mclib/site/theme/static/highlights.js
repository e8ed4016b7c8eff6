// Marks the words that a search found. The browser paints them over the text, so nothing in the page changes.
(() => {
  const address = new URL(location);
  const words = (address.searchParams.get("found") ?? "").split(" ").filter((word) => /^[\p{L}\p{N}]+$/u.test(word));
  if (!words.length) return;
  address.searchParams.delete("found");
  history.replaceState(history.state, "", address); // a link that the reader passes on is a plain one
  if (!CSS.highlights) return;

  const pattern = new RegExp(`(?<![\\p{L}\\p{N}])(${words.join("|")})(?![\\p{L}\\p{N}])`, "giu");
  const found = new Highlight();
  const texts = document.createTreeWalker(document.querySelector("article"), NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const node = texts.currentNode;
    if (node.parentElement.closest(".math, .katex, .mc-explore, svg, textarea")) continue;
    for (const { index, 0: word } of node.data.matchAll(pattern)) {
      found.add(new StaticRange({ startContainer: node, startOffset: index, endContainer: node, endOffset: index + word.length }));
    }
  }
  if (!found.size) return;
  CSS.highlights.set("found", found);

  const button = mcDom.button("Clear highlights", clear, { className: "button clear-highlights" });
  function clear() {
    CSS.highlights.delete("found");
    button.remove();
  }
  addEventListener("keydown", ({ key }) => key === "Escape" && clear());
  document.querySelector("main").append(button);
})();
