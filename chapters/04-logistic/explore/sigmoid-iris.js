// A sigmoid with two weights, over the petal widths of two species of iris.

customElements.define("mc-sigmoid-iris", class extends mcControls.Figure {
  how = "Move the two weights, and try to bring the mean log-loss down to the tick. A larger dot is more flowers.";

  initial() {
    return { w0: 1, w1: 2 };
  }

  still() {
    return { w0: 0, w1: 4 };
  }

  build() {
    const { x, y, centre, best } = this.given;
    const { format } = mcControls;
    const score = ({ w0, w1 }, width) => w0 + w1 * (width - centre);
    const plane = new mcDrawing.Plane(this, this.stage, {
      height: 270,
      label: "The probability of virginica against petal width, with the flowers at heights 0 and 1",
      x: { label: "petal width (cm)", limits: [0.9, 2.6], ticks: [1, 1.5, 2, 2.5] },
      y: { label: "probability of virginica", limits: [-0.08, 1.08], ticks: [0, 0.5, 1] },
    });
    plane.shape("polyline", "mc-guide", [[0, 0.5], [3, 0.5]]);
    const counts = new Map();
    for (const place of x.map((width, i) => `${width},${y[i]}`)) counts.set(place, (counts.get(place) ?? 0) + 1);
    for (const [place, count] of counts) {
      const [width, label] = place.split(",").map(Number);
      const gap = (state) => [[width, label], [width, mcMaths.sigmoid(score(state, width))]];
      plane.shape("polyline", `mc-gap mc-colour-${label + 1}`, gap);
      plane.marker(`mc-dot mc-colour-${label + 1}`, 2.2 * Math.sqrt(count), [width, label]);
    }
    const widths = Array.from({ length: 171 }, (_, i) => 0.9 + i / 100);
    plane.shape("polyline", "mc-line", (state) => widths.map((width) => [width, mcMaths.sigmoid(score(state, width))]));
    plane.text("virginica", plane.toScreen([1.15, 0.98]), { class: "mc-name mc-colour-2" });
    plane.text("versicolor", plane.toScreen([2.3, -0.02]), { class: "mc-name mc-colour-1" });

    this.heading(`Score = w₀ + w₁ · (petal width − ${format(centre, 3)})`);
    const [intercepts, slopes] = [[-8, 8], [-10, 40]];
    this.slider("Intercept w₀", "w0", { min: intercepts[0], max: intercepts[1], step: 0.1 });
    this.slider("Slope w₁", "w1", { min: slopes[0], max: slopes[1], step: 0.1 });
    const risk = (w) => mcMaths.logisticObjective({ x: x.map((width) => width - centre), y }, w);
    const max = Math.max(...intercepts.flatMap((w0) => slopes.map((w1) => risk([w0, w1])))); // the risk is convex
    const value = ({ w0, w1 }) => risk([w0, w1]);
    this.bar("Mean log-loss", "plain", { max, value, tick: () => risk(best), scale: Math.sqrt });
    this.say((state) => {
      const wrong = x.filter((width, i) => Number(score(state, width) > 0) !== y[i]).length;
      return `Cutting at probability 0.5 gets ${wrong} of the ${x.length} flowers wrong.`;
    });
    this.button("Best fit", () => ({ w0: best[0], w1: best[1] }));
  }
});
