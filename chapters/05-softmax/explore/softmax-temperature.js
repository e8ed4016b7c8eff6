// Three scores and a temperature, and the probabilities that softmax makes of them.

customElements.define("mc-softmax-temperature", class extends mcControls.Figure {
  how = "Move the scores and the temperature. The line shows where all the other temperatures lead.";

  initial() {
    return { z0: 2, z1: 1, z2: -0.5, temperature: 1 };
  }

  build() {
    const LIMIT = 6;
    const classes = [0, 1, 2];
    const scores = (state) => classes.map((k) => state[`z${k}`]);
    const probabilities = (state, T = state.temperature) => mcMaths.softmax(scores(state).map((z) => z / T));
    const temperatures = Array.from({ length: 121 }, (_, i) => 10 ** (i / 20 - 3));
    const simplex = new mcDrawing.Simplex(this, "The probabilities as a point of the simplex");
    simplex.shape("polyline", "mc-line", (state) => temperatures.map((T) => probabilities(state, T)));
    simplex.marker("mc-dot", 6, probabilities);

    for (const k of classes) this.slider(`Score ${k + 1}`, `z${k}`, { min: -LIMIT, max: LIMIT, step: 0.1 });
    this.slider("Temperature T", "temperature", { min: 0.1, max: 10, log: true, digits: 2 });
    this.heading("Softmax of the scores divided by T");
    for (const k of classes) this.bar(`Class ${k + 1}`, k, { max: 1, value: (state) => probabilities(state)[k] });
    this.say((state) => `The probabilities are ${mcControls.tuple(probabilities(state))}.`);
    for (const [text, shift] of [["Add 1 to every score", 1], ["Subtract 1", -1]]) {
      const shifted = (state) => scores(state).map((z) => z + shift);
      const button = this.button(text, (state) => Object.fromEntries(shifted(state).map((z, k) => [`z${k}`, z])));
      this.watch((state) => {
        button.disabled = shifted(state).some((z) => Math.abs(z) > LIMIT + 1e-9);
      });
    }
  }
});
