// What the scripts of the pages, the lab and the PDF use to make and to find elements.
globalThis.mcDom = {
  element(tag, properties = {}, ...children) {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
  },
  button: (text, onclick, properties) => mcDom.element("button", { type: "button", className: "button", onclick, ...properties }, text),
  all: (selector, root = document) => [...root.querySelectorAll(selector)],
  // A node in words. A browser leaves MathML out of the name of a control, and out of a PDF.
  spoken(node) {
    if (node.nodeType === Node.TEXT_NODE) return node.data;
    const parts = node.matches(".katex-html") ? [] : [...node.childNodes].map(mcDom.spoken);
    if (node.matches("msubsup, munderover")) return `${parts[0]} sub ${parts[1]} super ${parts[2]}`;
    const isCompound = (child) => child.childElementCount > 1 && child.matches("mrow");
    const grouped = node.matches("mfrac, msup, msqrt") ? parts.map((part, i) => (isCompound(node.childNodes[i]) ? `(${part})` : part)) : parts;
    const between = { mfrac: " over ", msup: " to the power ", msub: " sub ", munder: " sub ", mtable: "; " }[node.localName] ?? " ";
    return `${node.matches("msqrt") ? "the root of " : ""}${grouped.join(between)}`.replace(/\s+/g, " ").trim();
  },
};
