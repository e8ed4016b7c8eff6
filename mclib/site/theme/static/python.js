// Starts Pyodide in a worker, for the lab and for proofs in the page.
// By itself it reports no progress, and waits for ever when a download breaks off.
const FOLDER = new URL("../lab/pyodide/", import.meta.url).href;
const SILENT_SECONDS = 40;

// `onProgress` is told the bytes of the large files that have arrived, and their total.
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
        if (size) onProgress(arrived, Object.values(sizes).reduce((sum, each) => sum + each));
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
