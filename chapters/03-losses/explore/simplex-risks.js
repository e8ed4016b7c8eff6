// A prediction and the true distribution on the simplex, with the conditional risk under three losses.

customElements.define("mc-simplex-risks", class extends mcControls.Figure {
  how = "Drag the prediction π (the dot) or the truth P (the ring). With a keyboard, tab to a point and use the arrow keys.";

  initial() {
    return { P: [0.5, 0.3, 0.2], pi: [0.16, 0.24, 0.6] };
  }

  build() {
    const { argmax, conditionalRisk, zeroOneLoss, brierScore, logLoss } = mcMaths;
    const { tuple } = mcControls;
    const simplex = new mcDrawing.Simplex(this, "The simplex, coloured by the most probable class");
    simplex.handle("P", "The truth", { symbol: "P", className: "mc-ring", radius: 14, offset: [0, 30] });
    simplex.handle("pi", "The prediction", { symbol: "π", radius: 6, offset: [0, -19] });

    this.heading("Conditional risk of π; a tick marks the least possible");
    const losses = [["0-1 loss", zeroOneLoss, 1], ["Brier score", brierScore, 2], ["Log-loss", logLoss, 5]];
    for (const [name, loss, max] of losses) {
      this.bar(name, "plain", {
        max,
        value: ({ P, pi }) => conditionalRisk(loss, P, pi),
        tick: ({ P }) => conditionalRisk(loss, P, P),
      });
    }
    this.say(({ P, pi }) => `The truth is P = ${tuple(P)}. The prediction π = ${tuple(pi)} picks class ${argmax(pi) + 1}.`);
    this.button("Predict the truth", ({ P }) => ({ pi: P }));
  }
});
