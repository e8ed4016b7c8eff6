// Batch descent on a logistic regression: its path over the contours, and the objective by step.

customElements.define("mc-descent-step", class extends mcControls.Figure {
  how = "Change the step size, and drag the start (or tab to it and use the arrow keys). The ring is the minimum.";

  initial() {
    return { alpha: 1, start: [0, 0] };
  }

  still() {
    return { alpha: 10 };
  }

  build() {
    const STEPS = 25;
    const { limits, reach, best, contours } = this.given;
    const objective = (w) => mcMaths.logisticObjective(this.given, w);
    let path, values;
    this.watch(({ alpha, start }) => {
      path = [start];
      while (path.length <= STEPS) {
        const gradient = mcMaths.logisticGradient(this.given, path.at(-1));
        path.push(path.at(-1).map((weight, m) => weight - alpha * gradient[m]));
      }
      values = path.map(objective);
    });

    const plane = new mcDrawing.Plane(this, this.stage, {
      height: 296,
      label: "The path of descent over the contours of the objective",
      x: { label: "intercept w₀", limits: limits[0], reach: reach[0], ticks: [-4, -2, 0, 2] },
      y: { label: "slope w₁", limits: limits[1], reach: reach[1], ticks: [0, 2, 4] },
    });
    for (const line of contours) plane.shape("polyline", "mc-contour", line);
    plane.shape("polyline", "mc-line mc-colour-0", () => path);
    for (let t = 1; t <= STEPS; t++) plane.marker("mc-dot mc-colour-0", 2.5, () => path[t]);
    plane.marker("mc-goal", 6, best);
    plane.handle("start", "The start", { symbol: "start" });

    this.slider("Step size α", "alpha", { min: 0.1, max: 10, log: true, digits: 2 });
    const progress = new mcDrawing.Plane(this, this.side, {
      height: 220,
      label: "The objective after each step",
      x: { label: "step", limits: [0, STEPS], ticks: [0, 5, 10, 15, 20, 25] },
      y: { label: "objective", limits: [0.4, 2.7], ticks: [0.5, 1, 1.5, 2, 2.5] },
    });
    progress.shape("polyline", "mc-guide", [[0, objective(best)], [STEPS, objective(best)]]);
    progress.shape("polyline", "mc-line mc-colour-0", () => values.map((value, t) => [t, value]));
    this.say(() => {
      const [reached, least] = [values.at(-1), objective(best)].map((value) => mcControls.format(value, 4));
      const rises = values.filter((value, t) => value > values[t - 1] + 1e-9).length;
      const overshoot = rises ? ` It rose in ${rises} of the steps.` : "";
      return `After ${STEPS} steps the objective is ${reached}; its minimum is ${least}.${overshoot}`;
    });
  }
});
