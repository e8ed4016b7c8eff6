// <try-proof>: the reader types a proof, and the checker marks it. Python loads once they go into a box.
(() => {
  const { element, button, all } = mcDom;
  const STATIC = new URL(".", document.currentScript.src);
  const CHECK_SECONDS = 330; // the checker has its own limit; this one is for when it cannot keep to it
  let worker = null;
  let queue = Promise.resolve(); // the editors of a page share the worker, and take turns

  function startWorker() {
    worker = new Worker(new URL("proof-worker.js", STATIC), { type: "module" });
    worker.onerror = dropWorker;
  }

  // The next check starts afresh.
  function dropWorker() {
    worker?.terminate();
    worker = null;
  }

  function ask({ problem, scheme = "" }, proof, onProgress) {
    let timer;
    const answer = new Promise((resolve, reject) => {
      if (!worker) startWorker();
      worker.onerror = () => reject(new Error("a file did not load"));
      worker.onmessage = ({ data }) => {
        if (data.report) resolve(data.report);
        else if (data.error) reject(new Error(data.error));
        else onProgress(data);
        if (data.checking) timer = setTimeout(reject, CHECK_SECONDS * 1000, new Error("it took too long"));
      };
      worker.postMessage({ problem, proof, scheme });
    });
    return answer.finally(() => clearTimeout(timer));
  }

  class TryProof extends HTMLElement {
    connectedCallback() {
      this.input = this.querySelector("textarea");
      this.lines = this.querySelector(".try-proof-lines");
      this.result = this.querySelector(".try-proof-result");
      this.key = `multiclass-course:proof:${location.pathname}:${this.dataset.problem}:${this.input.defaultValue}`;
      this.input.value = mcStorage.get(this.key) ?? this.earlierDraft() ?? this.input.value;
      this.numberLines();
      addEventListener("storage", ({ key, newValue }) => {
        if (key !== this.key || newValue === null) return;
        this.input.value = newValue; // from another tab, which the next keystroke here would overwrite
        this.edited();
      });
      this.input.addEventListener("focus", () => worker || location.protocol === "file:" || startWorker(), { once: true });
      this.input.addEventListener("input", () => this.edited());
      this.input.addEventListener("keydown", (event) => {
        if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey || event.shiftKey)) return;
        event.preventDefault();
        this.check();
      });
      this.querySelector("[name=check]").addEventListener("click", () => this.check());
      this.querySelector("[name=reset]").addEventListener("click", () => this.reset());
    }

    // A draft from before the book moved this problem to another page, or corrected its starting text.
    earlierDraft() {
      const sameProblem = `${this.dataset.problem}:`;
      const boxes = all("try-proof textarea").filter((box) => box !== this.input);
      const others = boxes.map((box) => sameProblem + box.defaultValue);
      return mcPractice.drafts().find(({ box }) => box.startsWith(sameProblem) && !others.includes(box))?.text;
    }

    // Each number stands beside an unseen copy of its line, which wraps as the line does and sets the box's height.
    numberLines(faulty) {
      const parts = this.input.value.split("\n").flatMap((line, i) => [
        element("div", { textContent: i + 1, className: i + 1 === faulty ? "faulty" : "" }),
        element("span", { textContent: line }),
      ]);
      this.lines.replaceChildren(...parts);
    }

    edited() {
      this.numberLines();
      if (this.dataset.verdict) this.show("Changed since the last check.");
      delete this.dataset.verdict;
      const isSaved = mcStorage.set(this.key, this.input.value);
      if (!isSaved) this.show("Your text is not being saved, because this browser’s storage is blocked or full.");
    }

    reset() {
      // As an edit, so that Undo brings the reader's text back.
      this.input.focus();
      this.input.select();
      if (!document.execCommand("insertText", false, this.input.defaultValue)) {
        this.input.value = this.input.defaultValue;
      }
      this.edited();
      this.result.replaceChildren();
      this.show("");
    }

    // `progress` is a share from 0 to 1, null for "busy", or left out for no bar.
    show(text, progress) {
      const bar = this.querySelector("progress");
      const status = this.querySelector("[role=status]");
      bar.hidden = progress === undefined;
      if (progress) bar.value = progress;
      else bar.removeAttribute("value");
      if (status.textContent !== text) status.textContent = text;
    }

    async check() {
      if (location.protocol === "file:") {
        return this.show("The checker needs a web server. In the site's folder, run: python -m http.server");
      }
      if (this.busy) return;
      this.busy = true;
      this.show("Starting…", null);
      const proof = this.input.value;
      const answer = queue.then(() => ask(this.dataset, proof, (at) => this.show(at.text, at.progress)));
      queue = answer.catch(dropWorker);
      try {
        this.mark(await answer);
        if (proof !== this.input.value) this.edited();
      } catch (error) {
        this.show(`The checker stopped (${error.message}). Your text is safe; press Check to try again.`);
      }
      this.busy = false;
    }

    mark({ verdict, credit, line, html, isDoubtful }) {
      const record = (state) => mcPractice.record(this.closest(".proof-block").id, state);
      record(credit === 1 ? "done" : "tried");
      this.result.innerHTML = html; // the checker escapes the reader's text
      // On a sheet, a person decides what the checker cannot. Here that person is the reader.
      if (isDoubtful) {
        const ownMark = button("I had it right", () => record("done") && this.show("Counted as done."));
        this.result.append(element("p", { className: "self-mark" }, "Compare your proof with the solution. Does it give every reason?", ownMark));
      }
      this.dataset.verdict = verdict;
      this.numberLines(line);
      this.show("");
      document.dispatchEvent(new Event("typeset"));
    }
  }

  customElements.define("try-proof", TryProof);
})();
