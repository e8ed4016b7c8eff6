// What the scripts of the pages and of the PDF use to make and to find elements.
globalThis.mcDom = {
  element(tag, properties = {}, ...children) {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
  },
  all: (selector, root = document) => [...root.querySelectorAll(selector)],
};
