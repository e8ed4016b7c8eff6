// The record of a reader's exercises and proofs, for the page "Your progress". It stays in this browser.
globalThis.mcPractice = (() => {
  const { element, button, all } = mcDom;
  const SITE = new URL("..", document.currentScript.src).pathname;
  const PREFIX = `multiclass-course:done:${SITE}`;

  // "seen" (the answer was unfolded), "tried", "done", or null. A right answer that does not count is "helped" or "guessed".
  const stateOf = (id) => mcStorage.get(PREFIX + id);
  const set = (id, state) => mcStorage.set(PREFIX + id, state);
  // What was once done stays done.
  const record = (id, state) => stateOf(id) === "done" || set(id, state);
  // What the reader has typed in proof boxes. `box` is the box's problem, a colon, and its starting text.
  const drafts = () => mcStorage.under(`multiclass-course:proof:${SITE}`).map(([key, text]) => ({ box: key.slice(key.indexOf(":") + 1), text }));

  function offerMarks(details) {
    const { id } = details.parentElement.previousElementSibling;
    const note = element("span", { role: "status" });
    const buttons = [button("I had it right", mark, { value: "done" }), button("Not yet", mark, { value: "tried" })];
    function show() {
      for (const each of buttons) each.setAttribute("aria-pressed", stateOf(id) === each.value);
    }
    function mark({ currentTarget }) {
      note.textContent = set(id, currentTarget.value) ? "" : "This cannot be saved: the browser’s storage is blocked or full.";
      show();
    }
    details.addEventListener("toggle", () => details.open && !stateOf(id) && set(id, "seen"));
    details.append(element("p", { className: "self-mark" }, ...buttons, note));
    show();
  }

  all("div.exercise[id] + div.solution > details").forEach(offerMarks);
  return { stateOf, record, drafts };
})();
