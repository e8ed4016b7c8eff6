// The frame of an interactive figure and its HTML controls. Sliders and buttons are the browser's own,
// so they work by keyboard, by touch and with a screen reader.

globalThis.mcControls = (() => {
  const ROUND_NUMBERS = [-3, -2, -1, 0, 1, 2].flatMap((power) =>
    [1, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9].map((digits) => Number(`${digits}e${power}`)),
  );

  const add = (parent, tag, className = "", text = "") => parent.appendChild(mcDom.element(tag, { className }, text));

  function format(value, digits = 2) {
    if (!Number.isFinite(value)) return "∞";
    return Number(value.toFixed(digits)).toFixed(digits).replace("-", "−");
  }

  const tuple = (values) => `(${values.map((value) => format(value)).join(", ")})`;

  // A figure keeps all that the reader can change in `state`. Whatever shows it registers with `watch`.
  class Figure extends HTMLElement {
    connectedCallback() {
      if (this.state) return;
      this.given = JSON.parse(this.dataset.given);
      this.state = this.initial();
      this.watchers = [];
      this.replaceChildren();
      add(this, "p", "mc-how", this.how);
      this.stage = add(this, "div", "mc-stage");
      this.side = add(this, "div", "mc-side");
      this.status = Object.assign(add(this, "p", "mc-status"), { role: "status" });
      this.buttons = add(this, "div", "mc-buttons");
      this.build();
      this.button("Reset", () => this.initial());
      this.change({});
    }

    // The changes that make the figure worth printing.
    still() {
      return {};
    }

    watch(show) {
      this.watchers.push(show);
    }

    change(changes) {
      Object.assign(this.state, changes);
      for (const show of this.watchers) show(this.state);
    }

    heading(text) {
      add(this.side, "p", "mc-heading", text);
    }

    say(sentence) {
      this.watch((state) => {
        this.status.textContent = sentence(state);
      });
    }

    button(text, changes) {
      return this.buttons.appendChild(mcDom.button(text, () => this.change(changes(this.state))));
    }

    // One of several options, each in the colour of a class.
    choice(text, key, options) {
      const group = add(this.side, "fieldset", "mc-choice");
      add(group, "legend", "mc-heading", text);
      options.forEach((option, value) => {
        const label = add(group, "label", `mc-colour-${value}`);
        const input = Object.assign(add(label, "input"), { type: "radio", name: `${this.localName}-${key}` });
        label.append(option);
        input.addEventListener("change", () => this.change({ [key]: value }));
        this.watch((state) => {
          input.checked = state[key] === value;
        });
      });
    }

    // On a log scale there is no `step`: the slider stops at round numbers, such as a caption would name.
    slider(text, key, { min, max, step = 1, log = false, digits = 1 }) {
      const stops = log ? ROUND_NUMBERS.filter((number) => min <= number && number <= max) : [];
      const [place, value] = log ? [(number) => stops.indexOf(number), (at) => stops[at]] : [Number, Number];
      const row = add(this.side, "label", "mc-row");
      add(row, "span", "", text);
      const input = Object.assign(add(row, "input"), { type: "range", min: place(min), max: place(max), step });
      input.setAttribute("aria-label", text);
      input.addEventListener("input", () => this.change({ [key]: value(input.value) }));
      const shown = add(row, "span", "mc-number");
      this.watch((state) => {
        input.value = place(state[key]);
        shown.textContent = format(state[key], digits);
        input.setAttribute("aria-valuetext", shown.textContent);
      });
    }

    // `max` is the largest finite value, or a function from the state to it. `scale` spreads out the small ones.
    bar(text, colour, { value, max, tick, scale = Number, digits = 3 }) {
      const row = add(this.side, "div", `mc-row mc-bar mc-colour-${colour}`);
      add(row, "span", "", text);
      const track = add(row, "span", "mc-track");
      const [fill, mark] = [add(track, "span", "mc-fill"), tick && add(track, "span", "mc-tick")];
      const shown = add(row, "span", "mc-number");
      this.watch((state) => {
        const share = (amount) => `${100 * scale(Math.min(1, amount / (typeof max === "function" ? max(state) : max)))}%`;
        fill.style.width = share(value(state));
        if (tick) mark.style.left = share(tick(state));
        shown.textContent = format(value(state), digits);
      });
    }
  }

  return { Figure, format, tuple };
})();
