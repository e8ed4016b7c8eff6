// A practice problem on the page. It is an ordinary form, so it works by keyboard, by touch and with a screen reader.

(() => {
  const { element, button, all, spoken } = mcDom;
  const { Kind, Verdict } = mcMarking;
  const OPENINGS = {
    [Verdict.RIGHT]: "Right.",
    [Verdict.CLOSE]: "Close.",
    [Verdict.MISTAKE]: "Not yet. Likely cause:",
    [Verdict.WRONG]: "Not yet.",
    [Verdict.UNREAD]: "",
  };
  const NOT_COUNTED = {
    helped: "You had seen the working, so it does not count yet. Press Another one.",
    guessed: "It was not your first try, so it does not count yet. Press Another one.",
  };

  function formula(tex, displayMode = false) {
    const node = element("span", { className: displayMode ? "formula" : "math", innerHTML: katex.renderToString(tex, { displayMode }) });
    node.querySelector("annotation").remove(); // the TeX, which would be copied with the text
    return node;
  }

  // A full stop or comma goes inside the formula before it, so that it cannot begin a line.
  const inline = (text) =>
    text.replace(/\$([.,;:?])(?=\s|$)/g, "\\text{$1}$$").split("$").map((part, i) => (i % 2 ? formula(part) : part));
  const typeset = (text) => text.split("$$").flatMap((part, i) => (i % 2 ? formula(part, true) : inline(part)));

  function fields({ kind, options, labels, letter }) {
    const box = { type: "text", maxLength: 200, autocomplete: "off", autocapitalize: "off", spellcheck: false };
    return (options ?? labels ?? [kind === Kind.FORMULA ? `A formula in $${letter}$` : "Answer"]).map((text, value) => {
      const words = element("span", {}, ...typeset(text));
      const input = element("input", { name: "answer", ariaLabel: spoken(words), ...(options ? { type: "radio", value } : box) });
      return element("label", {}, ...(options ? [input, words] : [words, input]));
    });
  }

  const points = (count) => (count === 1 ? "1 point" : `${count} points`);
  const fitFormulas = () => document.dispatchEvent(new Event("typeset"));
  globalThis.mcProblemText = { typeset, points }; // for exam.js

  function solution({ working, scheme, model }) {
    const earned = scheme?.map(([count, phrase]) => `${points(count)} for ${phrase}`).join("; ");
    return [
      element("p", {}, ...typeset(working)),
      earned ? element("p", { className: "problem-scheme" }, ...typeset(`Marking scheme: ${earned}.`)) : "",
      model ? element("details", { className: "proof-source" }, element("summary", {}, "As typed for the checker"), element("pre", {}, model)) : "",
    ];
  }

  function reveal(node) {
    node.hidden = false;
    node.focus();
    fitFormulas();
  }

  function another(box) {
    box.show(mcMarking.another(box.dataset.family, box.problem));
    box.question.focus();
  }

  // One question, alone or as a part of an <mc-parts>. A part that asks for a proof holds a proof box.
  customElements.define("mc-problem", class extends HTMLElement {
    connectedCallback() {
      if (this.form) return;
      const { family } = this.dataset;
      this.question = element("p", { className: "problem-question", tabIndex: -1 });
      this.fields = element("fieldset");
      this.verdict = element("p", { className: "problem-verdict", role: "status" });
      this.hint = element("p", { className: "problem-hint", tabIndex: -1 });
      this.working = element("div", { className: "problem-working", tabIndex: -1 });
      const proofBox = this.querySelector(".proof-block");
      const actions = element(
        "p",
        { className: "problem-actions" },
        proofBox ? "" : element("button", { className: "button primary" }, "Check"),
        family ? "" : button("Hint", () => reveal(this.hint)),
        button("Show the working", () => this.giveAway()),
        family ? button("Another one", () => another(this)) : "",
      );
      this.form = element("form", { onsubmit: (event) => this.check(event), oninput: () => this.say() }, this.fields, actions);
      if (!proofBox) this.replaceChildren();
      this.prepend(this.question);
      this.append(this.form, this.verdict, this.hint, this.working);
      if (family) this.show(mcMarking.first(family));
    }

    show(problem) {
      this.problem = problem;
      this.ifRight = "done"; // until the answer has been seen, or can be had by trying the other options
      const worth = this.dataset.part ? [element("strong", {}, `(${this.dataset.part})`), ` [${points(problem.points)}] `] : [];
      this.question.replaceChildren(...worth, ...typeset(problem.question));
      Object.assign(this.fields, { className: `problem-${problem.kind}`, ariaLabel: spoken(this.question) });
      this.fields.replaceChildren(...(problem.proof ? [] : fields(problem)));
      this.hint.replaceChildren(element("strong", {}, "Hint. "), ...typeset(problem.hint ?? ""));
      this.working.replaceChildren(...solution(problem));
      this.hint.hidden = this.working.hidden = true;
      this.say();
    }

    say({ verdict = Verdict.UNREAD, message = "", read } = {}) {
      this.verdict.dataset.verdict = verdict;
      const opening = OPENINGS[verdict] && element("strong", {}, `${OPENINGS[verdict]} `);
      this.verdict.replaceChildren(opening, ...typeset(read ? `${message} Your answer was read as $${read}$.` : message));
    }

    check(event) {
      event.preventDefault();
      const result = mcMarking.mark(this.problem, new FormData(this.form).getAll("answer"));
      const right = result.verdict === Verdict.RIGHT;
      const isDone = mcPractice.stateOf(this.parentElement.id) === "done";
      this.say(right && !isDone ? { ...result, message: NOT_COUNTED[this.ifRight] } : result);
      if (result.verdict === Verdict.UNREAD) return;
      mcPractice.record(this.parentElement.id, right ? this.ifRight : "tried");
      if (right) this.working.hidden = false;
      else if (this.problem.kind === Kind.CHOICE) this.ifRight = "guessed";
      fitFormulas();
    }

    giveAway() {
      this.ifRight = "helped";
      reveal(this.working);
    }
  });

  // A problem in parts. They share its values, so all are drawn again together.
  customElements.define("mc-parts", class extends HTMLElement {
    connectedCallback() {
      if (this.question) return;
      this.question = element("p", { className: "problem-setting", tabIndex: -1 });
      this.prepend(this.question);
      this.append(element("p", { className: "problem-actions" }, button("Another one", () => another(this)), "with other numbers in all parts"));
      this.show(mcMarking.first(this.dataset.family));
    }

    show(problem) {
      this.problem = problem;
      this.question.replaceChildren(...typeset(problem.question));
      for (const [i, part] of all("mc-problem", this).entries()) part.show(problem.parts[i]);
      fitFormulas();
    }
  });
})();
