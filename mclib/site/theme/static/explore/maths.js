// The few formulas that the figures recompute as the reader moves things. Tests compare them with mclib.

globalThis.mcMaths = (() => {
  const sum = (values) => values.reduce((a, b) => a + b, 0);
  const mean = (values) => sum(values) / values.length;
  const argmax = (values) => values.indexOf(Math.max(...values));
  const sigmoid = (z) => 1 / (1 + Math.exp(-z));
  const softplus = (z) => Math.max(z, 0) + Math.log1p(Math.exp(-Math.abs(z)));

  function softmax(scores) {
    const weights = scores.map((z) => Math.exp(z - Math.max(...scores)));
    return weights.map((weight) => weight / sum(weights));
  }

  const zeroOneLoss = (y, pi) => Number(argmax(pi) !== y);
  const brierScore = (y, pi) => sum(pi.map((value, k) => (Number(k === y) - value) ** 2));
  const logLoss = (y, pi) => -Math.log(pi[y]);
  const conditionalRisk = (loss, p, prediction) => sum(p.map((pk, k) => (pk ? pk * loss(k, prediction) : 0)));

  // Logistic regression on one feature x, with w = [intercept, slope].
  function logisticObjective({ x, y }, [w0, w1]) {
    return mean(x.map((xi, i) => softplus((1 - 2 * y[i]) * (w0 + w1 * xi))));
  }

  function logisticGradient({ x, y }, [w0, w1]) {
    const errors = x.map((xi, i) => sigmoid(w0 + w1 * xi) - y[i]);
    return [mean(errors), mean(errors.map((error, i) => error * x[i]))];
  }

  // The part of a convex polygon where the linear function f is at most 0.
  function clip(polygon, f) {
    return polygon.flatMap((a, i) => {
      const b = polygon[(i + 1) % polygon.length];
      const kept = f(a) <= 0 ? [a] : [];
      const share = f(a) / (f(a) - f(b));
      return f(a) * f(b) < 0 ? [...kept, a.map((value, k) => value + share * (b[k] - value))] : kept;
    });
  }

  return {
    sum, argmax, sigmoid, softmax, zeroOneLoss, brierScore, logLoss, conditionalRisk,
    logisticObjective, logisticGradient, clip,
  };
})();
