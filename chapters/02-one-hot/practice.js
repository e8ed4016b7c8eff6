// Problems for Chapter 2. In `given`, classes count from 0.

(() => {
  const { sum } = mcMaths;
  const { family, text, is, terms, scaled } = mcFamilies;

  family("frequencies", (draw) => {
    const absent = draw.int(0, 3);
    const y = draw.list(draw.pick([5, 8, 10]), () => draw.pick([0, 1, 2, 3].filter((k) => k !== absent)));
    const counts = [0, 1, 2, 3].map((k) => y.filter((label) => label === k).length);
    const answer = scaled(counts, 1 / y.length);
    return {
      given: { y },
      question: text`A problem has four classes. The labels $${y.map((label) => label + 1)}$ are written as a one-hot matrix. What are the means of its four columns?`,
      labels: ["$p_1$", "$p_2$", "$p_3$", "$p_4$"],
      answer,
      working: text`A column has a 1 for each member of its class, so the columns sum to the counts $${counts}$. Dividing by $n = ${y.length}$ gives the frequencies $${answer}$.`,
      mistakes: [
        [counts, "those are the sums of the columns. Divide by the number of rows."],
        [scaled(counts, 1 / 4), "you divided by the number of classes. A column has one entry for each observation."],
      ],
    };
  });

  family("indicator-sum", (draw) => {
    const [a, y] = [draw.distinct(4, 1, 12), draw.int(0, 3)];
    const answer = sum(a) - a[y];
    return {
      given: { a, y },
      question: text`Let $a = ${a}$ and $y = ${y + 1}$. Work out $\sum_k \big(1 - [y = k]\big)\, a_k$.`,
      answer,
      working: text`The bracket is 0 for $k = ${y + 1}$ and 1 for every other class, so the sum is $${terms(a.filter((_, k) => k !== y))} = ${answer}$.`,
      mistakes: [
        [a[y], "that is the sum against the indicator itself. One minus the indicator keeps the other terms."],
        [1 - a[y], "the 1 is inside the sum too, and multiplies every $a_k$."],
      ],
    };
  });

  family("in-the-simplex", (draw) => {
    const [inside, p, q] = draw.list(3, () => draw.distribution(3));
    const vectors = [
      [draw.pick([inside, draw.shuffle([...draw.distribution(2), 0])]), ""],
      [p.map((value, k) => value + 0.1 * (k === 1)), "you did not add it up. Its entries sum to 1.1."],
      [draw.shuffle([q[0] + q[2] + 0.1, q[1], -0.1]), "you checked only the sum. No probability may be negative."],
    ];
    const offered = draw.shuffle(vectors);
    return {
      given: { vectors: offered.map(([vector]) => vector) },
      question: "Which of these vectors lies in the simplex?",
      options: offered.map(([vector]) => text`$${vector}$`),
      answer: offered.indexOf(vectors[0]),
      working: text`Only $${vectors[0][0]}$ has no negative entry and sums to 1. An entry of zero is allowed, and puts a point on an edge.`,
      mistakes: vectors.slice(1).map((wrong) => [offered.indexOf(wrong), wrong[1]]),
    };
  });

  family("smoothed-label", (draw) => {
    const [g, epsilon] = [draw.pick([2, 3, 4, 5, 6]), draw.int(2, 12) / 20];
    const answer = [1 - epsilon + epsilon / g, epsilon / g];
    return {
      given: { g, epsilon },
      question: text`A label is smoothed with $\varepsilon = ${epsilon}$, in a problem with ${g} classes. What does the soft label give to the true class, and to each of the others?`,
      labels: ["the true class", "each other class"],
      answer,
      working: text`Every class gets $\varepsilon / g ${is(answer[1])}$. The true class also keeps $1 - \varepsilon$, which makes $${1 - epsilon} + ${answer[1]} ${is(answer[0])}$.`,
      mistakes: [
        [[1 - epsilon, epsilon / (g - 1)], "you shared $\\varepsilon$ among the wrong classes only. The true class gets its part too."],
        [[1 - epsilon, epsilon / g], "the true class has not got its own part of $\\varepsilon$, so your label does not sum to 1."],
      ],
    };
  });

  family("reference-class", (draw) => {
    const means = draw.distinct(3, 2, 15);
    const [reference, k] = draw.distinct(2, 0, 2);
    const answer = [means[reference], means[k] - means[reference]];
    return {
      given: { means, reference, k },
      question: text`A model with an intercept and dummy variables predicts $${means}$ for the three classes. Class ${reference + 1} is the reference class. Find the intercept and the weight of class ${k + 1}.`,
      labels: ["$w_0$", `$w_${k + 1}$`],
      answer,
      working: text`The reference class has the weight 0, so its prediction is the intercept: $w_0 = ${answer[0]}$. Then $w_${k + 1} = ${means[k]} - ${answer[0]} = ${answer[1]}$.`,
      mistakes: [
        [[answer[0], means[k]], "that is the prediction for the class. Its weight is what has to be added to the intercept."],
        [[answer[0], -answer[1]], "you subtracted the wrong way round. Intercept plus weight must give the prediction."],
      ],
    };
  });

  family("rank-of-dummies", (draw) => {
    const sizes = [draw.int(2, 6), draw.int(3, 9)];
    const answer = sum(sizes) - 1;
    return {
      given: { sizes },
      question: text`A model has an intercept, and a dummy variable for each of ${sizes[0]} species and each of ${sizes[1]} islands. Every species lives on every island. What is the rank of its matrix of features?`,
      answer,
      working: text`There are $1 + ${terms(sizes)} = ${answer + 2}$ columns. The species' columns add up to the column of ones, and so do the islands'. That makes two of them redundant, and the rank is ${answer}.`,
      mistakes: [
        [answer + 2, "that is the number of columns, but they are not independent."],
        [answer + 1, "you removed one redundant column. Each of the two codes sums to 1, so each sets a trap of its own."],
      ],
    };
  });
})();
