// The course's Python proof checker, on the lab's copy of Pyodide. One message in, one report out.
import "./vendor/katex.min.js";
import { startPython } from "./python.js";

const CHECKER = `
import json
from mclib import proofs

def check(problem, proof, scheme, typeset):
    report = proofs.check(problem, proof, proofs.Scheme.from_json(scheme) if scheme else None)
    result = {"verdict": report.verdict, "credit": float(report.credit), "line": report.line}
    is_doubtful = report.needs_review and report.verdict == "undecided"
    return json.dumps(result | {"isDoubtful": is_doubtful, "html": report.to_html(typeset, problem=False)})

check
`;
const typeset = (tex) => katex.renderToString(tex, { throwOnError: false, strict: "ignore" });

async function start() {
  const python = await startPython({ packages: ["multiclass-course-student"], stdout: () => {} }, postMessage);
  postMessage({ progress: null, text: "Starting the checker…" });
  return python.runPython(CHECKER);
}

let started = start();
started.catch(() => {
  started = undefined; // the connection may be back by the first check
});

self.onmessage = async ({ data: { problem, proof, scheme } }) => {
  try {
    started ??= start();
    const check = await started;
    postMessage({ progress: null, text: "Checking…", checking: true });
    postMessage({ report: JSON.parse(check(problem, proof, scheme, typeset)) });
  } catch (error) {
    postMessage({ error: String(error.message).trim().split("\n").pop() });
  }
};
