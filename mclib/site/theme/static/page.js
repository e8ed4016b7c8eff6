// Small improvements to a page that reads well without them.
(() => {
  const { all } = mcDom;
  const overflows = (box) => box.scrollWidth > box.clientWidth + 1;
  const FORMULAS = ".formula, .mc-proof-math";
  const SMALLEST_OUTPUT = 10; // pixels

  // Shrinks a formula that is a little too wide, and breaks a wider one at its operators.
  // What still overflows scrolls, by keyboard too.
  function fit() {
    const smallest = Number(getComputedStyle(document.body).getPropertyValue("--smallest-formula"));
    const needed = (box) => box.clientWidth / (box.scrollWidth + 4);
    const [formulas, outputs] = [all(FORMULAS), all(".cell_output pre")];
    for (const box of [...formulas, ...outputs]) {
      box.style.fontSize = "";
      box.classList.remove("broken");
    }
    for (const box of formulas.filter((box) => overflows(box) && needed(box) < 0.84)) box.classList.add("broken");
    const shrunk = formulas.filter(overflows).map((box) => [box, needed(box)]);
    for (const [box, scale] of shrunk) box.style.fontSize = `${Math.max(smallest, scale)}em`;
    const sized = (box) => [box, needed(box) * Number.parseFloat(getComputedStyle(box).fontSize)];
    for (const [box, pixels] of outputs.filter(overflows).map(sized)) {
      if (pixels >= SMALLEST_OUTPUT) box.style.fontSize = `${pixels}px`;
      else box.classList.add("broken");
    }
    const boxes = all(`${FORMULAS}, pre, .table-scroll`).map((box) => [box, overflows(box)]);
    for (const [box, scrolls] of boxes) {
      if (scrolls) box.tabIndex = 0;
      else box.removeAttribute("tabindex");
    }
  }

  function addCopyButton(block) {
    async function copy() {
      const code = block.querySelector("pre").textContent.trimEnd();
      const copied = navigator.clipboard.writeText(code.replace(/^\$ /gm, "")); // without a shell's prompts
      button.textContent = await copied.then(() => "Copied", () => "Not allowed");
      setTimeout(() => (button.textContent = "Copy"), 1500);
    }
    const button = mcDom.button("Copy", copy, { className: "button copy" });
    block.append(button);
  }

  function markCurrentSection() {
    const links = all(".on-page li li a");
    const top = (link) => document.getElementById(link.hash.slice(1))?.getBoundingClientRect().top;
    const current = links.findLast((link) => top(link) < innerHeight / 3);
    for (const link of links) link.classList.toggle("current", link === current);
  }

  fit();
  document.fonts.addEventListener("loadingdone", fit);
  document.addEventListener("toggle", fit, true);
  document.addEventListener("typeset", fit);
  let width = innerWidth;
  addEventListener("resize", () => {
    if (width !== innerWidth) fit(); // a phone's address bar changes the height all the time
    width = innerWidth;
  });
  addEventListener("scroll", markCurrentSection, { passive: true });
  if (navigator.clipboard) all("div.highlight:not(.cell_output *)").forEach(addCopyButton);

  const contents = document.getElementById("contents");
  const here = contents?.querySelector("a.current");
  here?.setAttribute("aria-current", "page");
  if (here) contents.scrollTop = here.offsetTop - contents.clientHeight / 2;
})();
