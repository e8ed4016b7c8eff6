// A threshold on the probability of damage, with its confusion matrix, its point on the ROC curve and its cost.

customElements.define("mc-threshold-roc", class extends mcControls.Figure {
  how = "Move the threshold, and look for the lowest cost. Then change the cost of a miss; a false alarm costs 1.";

  initial() {
    return { threshold: 0.25, miss: 9 };
  }

  still() {
    return { threshold: 0.1 };
  }

  build() {
    const { counts } = this.given;
    const { format } = mcControls;
    const steps = counts.length - 1;
    const at = (threshold) => counts[Math.round(threshold * steps)];
    const [negatives, positives] = counts[0].map(mcMaths.sum);
    const rates = ([[, fp], [, tp]]) => [fp / negatives, tp / positives];
    const cost = ([[, fp], [fn]], miss) => (fp + miss * fn) / (negatives + positives);
    const fromCosts = (miss) => Math.round(steps / (1 + miss)) / steps;

    const roc = new mcDrawing.Plane(this, this.stage, {
      height: 300,
      label: "The ROC curve, with the point of the threshold and the line of equal cost through it",
      x: { label: "false positive rate", limits: [-0.02, 1.02], ticks: [0, 0.5, 1] },
      y: { label: "true positive rate", limits: [-0.02, 1.02], ticks: [0, 0.5, 1] },
    });
    roc.shape("polyline", "mc-guide", [[0, 0], [1, 1]]);
    roc.shape("polyline", "mc-line mc-colour-0", counts.map(rates));
    roc.shape("polyline", "mc-line mc-colour-1", ({ threshold, miss }) => {
      const [x, y] = rates(at(threshold));
      return [-1, 2].map((end) => [end, y + ((end - x) * negatives) / (miss * positives)]);
    });
    roc.marker("mc-dot", 6, ({ threshold }) => rates(at(threshold)));
    roc.text("ROC curve", roc.toScreen([0.8, 0.2]), { class: "mc-name mc-colour-0" });
    roc.text("equal cost", roc.toScreen([0.8, 0.1]), { class: "mc-name mc-colour-1" });

    this.slider("Threshold τ", "threshold", { min: 0, max: 0.8, step: 1 / steps, digits: 3 });
    this.slider("Cost of a miss", "miss", { min: 1, max: 19, step: 1, digits: 0 });
    this.matrix(({ threshold }) => at(threshold));
    const costs = new mcDrawing.Plane(this, this.side, {
      height: 170,
      label: "The mean cost at each threshold, with a dashed line at the threshold that follows from the costs",
      x: { label: "threshold τ", limits: [-0.02, 0.82], ticks: [0, 0.2, 0.4, 0.6, 0.8] },
      y: { label: "mean cost", limits: [0, 2], ticks: [0, 1, 2] },
    });
    costs.shape("polyline", "mc-guide", ({ miss }) => [[fromCosts(miss), 0], [fromCosts(miss), 2]]);
    costs.shape("polyline", "mc-line mc-colour-1", ({ miss }) => counts.map((one, i) => [i / steps, cost(one, miss)]));
    costs.marker("mc-dot", 6, ({ threshold, miss }) => [threshold, cost(at(threshold), miss)]);

    this.say(({ threshold, miss }) => {
      const [[, fp], [, tp]] = at(threshold);
      const precision = fp + tp ? `precision ${format(tp / (fp + tp))}` : "nothing flagged";
      return `Mean cost ${format(cost(at(threshold), miss), 3)}, recall ${format(tp / positives)}, ${precision}.`;
    });
    this.button("Set the threshold from the costs", ({ miss }) => ({ threshold: fromCosts(miss) }));
  }

  matrix(countsOf) {
    const table = this.side.appendChild(mcDom.element("table", { className: "mc-matrix" }));
    const header = (row, scope, text) => row.append(mcDom.element("th", { scope }, text));
    const top = table.insertRow();
    for (const text of ["aircraft", "not flagged", "flagged"]) header(top, "col", text);
    ["unharmed", "damaged"].forEach((name, k) => {
      const row = table.insertRow();
      header(row, "row", name);
      for (const j of [0, 1]) {
        const cell = row.insertCell();
        this.watch((state) => {
          cell.textContent = countsOf(state)[k][j];
        });
      }
    });
  }
});
