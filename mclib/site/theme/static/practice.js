// The record of a reader's exercises and proofs, for the page "Your progress". It stays in this browser.
globalThis.mcPractice = (() => {
  const SITE = new URL("..", document.currentScript.src).pathname;
  const PREFIX = `multiclass-course:done:${SITE}`;

  // "seen" (the answer was unfolded), "tried", "done", or null.
  function stateOf(id) {
    try {
      return localStorage.getItem(PREFIX + id);
    } catch {
      return null;
    }
  }

  function set(id, state) {
    try {
      localStorage.setItem(PREFIX + id, state);
      return true;
    } catch {
      return false;
    }
  }

  // What was once done stays done.
  const record = (id, state) => stateOf(id) === "done" || set(id, state);

  // What the reader has typed in proof boxes. `box` is the box's problem, a colon, and its starting text.
  function drafts() {
    try {
      const keys = Object.keys(localStorage).filter((key) => key.startsWith(`multiclass-course:proof:${SITE}`));
      return keys.map((key) => ({ box: key.split(":").slice(3).join(":"), text: localStorage.getItem(key) }));
    } catch {
      return [];
    }
  }

  function offerMarks(details) {
    const { id } = details.parentElement.previousElementSibling;
    const row = Object.assign(document.createElement("p"), { className: "self-mark" });
    const note = Object.assign(document.createElement("span"), { role: "status" });
    const buttons = Object.entries({ done: "I had it right", tried: "Not yet" }).map(([value, textContent]) =>
      Object.assign(document.createElement("button"), { type: "button", className: "button", value, textContent }),
    );
    const show = () => {
      for (const button of buttons) button.setAttribute("aria-pressed", stateOf(id) === button.value);
    };
    for (const button of buttons) {
      button.addEventListener("click", () => {
        note.textContent = set(id, button.value) ? "" : "This cannot be saved: the browser’s storage is blocked or full.";
        show();
      });
    }
    details.addEventListener("toggle", () => details.open && !stateOf(id) && set(id, "seen"));
    row.append(...buttons, note);
    details.append(row);
    show();
  }

  document.querySelectorAll("div.exercise[id] + div.solution > details").forEach(offerMarks);
  return { stateOf, record, drafts };
})();
