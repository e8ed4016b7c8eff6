// The course's Python proof checker, on the lab's copy of Pyodide. One message in, one report out.
const FOLDER = new URL("../lab/pyodide/", import.meta.url).href;

const CHECKER = `
import html
from mclib import proofs

def check(problem, proof):
    report = proofs.check(problem, proof)
    marked = report.to_html(lambda tex: f'<span data-tex="{html.escape(tex)}"></span>', problem=False)
    return {"verdict": report.verdict, "line": report.line, "html": marked}

check
`;

// Reports the share of the large files that has arrived, since Pyodide itself reports nothing.
function watchDownloads(sizes) {
  const total = Object.values(sizes).reduce((sum, size) => sum + size);
  const fetchAsUsual = self.fetch.bind(self);
  let arrived = 0;
  self.fetch = async (...request) => {
    const response = await fetchAsUsual(...request);
    if (!response.ok || !(response.url.split("/").pop() in sizes)) return response;
    const counter = new TransformStream({
      transform(chunk, stream) {
        arrived += chunk.length;
        postMessage({ progress: arrived / total, text: `Loading Python (${Math.round(total / 1e6)} MB, once)…` });
        stream.enqueue(chunk);
      },
    });
    return new Response(response.body.pipeThrough(counter), { headers: response.headers });
  };
}

async function start() {
  const sizes = await (await fetch(`${FOLDER}checker.json`)).json();
  watchDownloads(sizes);
  const { loadPyodide } = await import(`${FOLDER}pyodide.mjs`);
  const python = await loadPyodide({ packages: ["multiclass-course-student"], stdout: () => {} });
  postMessage({ progress: null, text: "Starting the checker…" });
  return python.runPython(CHECKER);
}

let started;

onmessage = async ({ data: { problem, proof } }) => {
  try {
    const check = await (started ??= start());
    postMessage({ progress: null, text: "Checking…", checking: true });
    const report = check(problem, proof);
    postMessage({ report: report.toJs({ dict_converter: Object.fromEntries }) });
    report.destroy();
  } catch (error) {
    postMessage({ error: String(error.message).trim().split("\n").pop() });
  }
};
