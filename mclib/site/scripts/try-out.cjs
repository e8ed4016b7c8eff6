// usage: node try-out.cjs KATEX ENGINE... SCRIPT
// Runs a script of practice families or of a figure as a page would, and prints the names that it defines.
const assert = require("node:assert");
const { readFileSync } = require("node:fs");
const { runInThisContext } = require("node:vm");

const [katexFolder, ...files] = process.argv.slice(2);
const katex = require(katexFolder);
const names = [];
require("../theme/static/dom.js");
globalThis.HTMLElement = class {};
globalThis.customElements = { define: (tag) => names.push(tag) };

function tryProblem(problem) {
  const { question, working, answer, options, labels, mistakes } = problem;
  assert(question && working, "it needs a `question` and a `working`");
  assert(!options || answer in options, "its `answer` is not a position in its `options`");
  const typed = [answer].flat().map(String);
  assert(typed.length === (labels?.length ?? 1), "it needs one of `labels` for each number of its `answer`");
  assert(mcMarking.mark(problem, typed).verdict === mcMarking.Verdict.RIGHT, `its answer ${answer} is not marked right`);
  for (const text of [question, working, ...(options ?? labels ?? []), ...mistakes.map(([, advice]) => advice)]) {
    for (const tex of text.split("$").filter((_, i) => i % 2)) katex.renderToString(tex);
  }
}

let where = "";
try {
  for (const filename of files) runInThisContext(readFileSync(filename, "utf8"), { filename });
  for (const name of globalThis.mcFamilies?.all.keys() ?? []) {
    where = `in the family ${name}, `;
    const problems = Array.from({ length: 20 }, (_, i) => (i ? mcMarking.draw(name, i * 2654435761) : mcMarking.first(name)));
    problems.forEach(tryProblem);
    assert(new Set(problems.map(mcMarking.wording)).size > 1, "every problem is the same");
    names.push(name);
  }
  console.log(JSON.stringify(names));
} catch (error) {
  const line = error.stack?.split(`${files.at(-1)}:`)[1]?.match(/^\d+/);
  console.error(`${line ? `at line ${line}, ` : ""}${where}${error.message ?? error}`);
  process.exit(1);
}
