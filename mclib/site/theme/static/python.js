// Starts Pyodide in a worker, for the lab and for proofs in the page.
// By itself it reports no progress, and waits for ever when a download breaks off.
const FOLDER = new URL("../lab/pyodide/", import.meta.url).href;
const SILENT_SECONDS = 40;
const BLOCKING_SECONDS = 180;

const ON_IMPORT = `
import io, sys, zipfile
from importlib.machinery import PathFinder

def on_import(fetch):
    class Finder:
        def find_spec(self, name, path=None, target=None):
            if name == "sympy":
                if (wheel := fetch()) is None:
                    raise ImportError("the download of SymPy broke off")
                # Off the path, so that no import finds what a press of Stop has left half unpacked.
                zipfile.ZipFile(io.BytesIO(wheel.to_bytes())).extractall("/lib/fetched")
                return PathFinder.find_spec(name, ["/lib/fetched"])

    sys.meta_path.append(Finder())

on_import
`;

// For Python, which cannot wait for a promise: a request that blocks, as a worker's may. Returns the bytes, if they arrive.
export function fetchNow(address) {
  try {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "arraybuffer", timeout: BLOCKING_SECONDS * 1000 });
    request.open("GET", address, false);
    request.send();
    return request.status === 200 ? request.response : undefined;
  } catch {
    return undefined;
  }
}

// SymPy is as large as all the rest that a proof needs, and few proofs or sheets use it.
function fetchSympyOnImport(python, onProgress) {
  python.runPython(ON_IMPORT, { globals: python.toPy({}) })(() => {
    onProgress({ progress: null, text: "Loading SymPy, which this proof needs…" });
    return fetchNow(FOLDER + python.lockfile.packages.sympy.file_name);
  });
}

// `onProgress` is told a `text`, and the `progress` as a share of the large files or null.
export async function startPython(options, onProgress = () => {}) {
  let [pending, arrived, sizes, timer, fail] = [0, 0, {}, undefined, undefined];
  const failure = new Promise((_, reject) => {
    fail = () => reject(new Error("the download of Python broke off"));
  });

  function heard() {
    clearTimeout(timer);
    if (pending) timer = setTimeout(fail, SILENT_SECONDS * 1000);
  }

  async function watch(download) {
    pending++;
    heard();
    try {
      return await download;
    } catch {
      fail();
      return failure;
    } finally {
      pending--;
      heard();
    }
  }

  const fetchAsUsual = self.fetch.bind(self);
  async function fetchWatched(address) {
    // The host is asked whether the cached copy is current, since the course's package changes with a correction.
    const response = await fetchAsUsual(address, { cache: "no-cache" });
    if (!response.ok) throw new Error(response.statusText);
    const size = sizes[decodeURIComponent(address.split("/").pop())];
    let length = 0;
    const counter = new TransformStream({
      transform(chunk, stream) {
        heard();
        length += chunk.length;
        arrived += size ? chunk.length : 0;
        const total = Object.values(sizes).reduce((sum, each) => sum + each, 0);
        if (size) onProgress({ progress: arrived / total, text: `Loading Python (${Math.round(total / 1e6)} MB, once)…` });
        stream.enqueue(chunk);
      },
      flush() {
        if (size && length !== size) throw new Error("cut short");
      },
    });
    watch(response.body.pipeTo(counter.writable)).catch(() => {});
    return new Response(counter.readable, { headers: response.headers });
  }

  async function load() {
    sizes = await (await self.fetch(`${FOLDER}checker.json`)).json();
    const { loadPyodide } = await watch(import(`${FOLDER}pyodide.mjs`));
    const createPyodideModule = async (settings) => (await watch(import(`${FOLDER}pyodide.asm.mjs`))).default(settings);
    const python = await loadPyodide({ ...options, indexURL: FOLDER, createPyodideModule });
    fetchSympyOnImport(python, onProgress);
    if (options.packages.every((name) => name in python.loadedPackages)) return python;
    fail(); // a damaged package is only logged
    return failure;
  }

  self.fetch = (address, ...rest) =>
    String(address).startsWith(FOLDER) ? watch(fetchWatched(String(address))) : fetchAsUsual(address, ...rest);
  try {
    return await Promise.race([failure, load()]);
  } finally {
    self.fetch = fetchAsUsual;
  }
}
