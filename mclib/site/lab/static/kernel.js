// Runs in the kernel's worker, where JupyterLite takes it for Pyodide itself.
import { fetchNow, startPython } from "../../../_static/python.js";

const POLL = 250; // milliseconds
const SIGINT = 2;

// A busy worker hears no message, and shared memory needs headers that a plain host does not send.
// But it can ask whether a blob's address still leads anywhere, and the page can revoke that address.
let [address, nextPoll] = [undefined, 0];

const stop = {
  arm() {
    stop.disarm();
    address = URL.createObjectURL(new Blob(["running"]));
    nextPoll = Date.now() + POLL;
    return address;
  },
  disarm() {
    if (address) URL.revokeObjectURL(address);
    address = undefined;
  },
  // From a press of Stop until `disarm`, this is true at every poll.
  pressed() {
    if (!address || Date.now() < nextPoll) return false;
    const isPressed = !fetchNow(address);
    nextPoll = Date.now() + POLL;
    return isPressed;
  },
};

async function prepare(options) {
  const extension = fetch(new URL("in_kernel.py", import.meta.url), { cache: "no-cache" });
  const python = await startPython({ ...options, stdLibURL: new URL("../../pyodide/lab_stdlib.zip", import.meta.url).href });
  if (!(await extension).ok) throw new Error("the download of Python broke off");
  python.FS.writeFile(`${python.runPython("import site; site.getsitepackages()[0]")}/_mclib_lab.py`, await (await extension).text());
  python.FS.mkdirTree("/etc/ipython");
  python.FS.writeFile("/etc/ipython/ipython_config.py", "c.InteractiveShellApp.extensions = ['_mclib_lab']");
  // Where a blob cannot be read at all, every cell would seem stopped. The page then offers a restart.
  if (!fetchNow(stop.arm())) stop.pressed = () => false;
  stop.disarm();
  python.registerJsModule("_mclib_stop", stop);
  // Pyodide documents a typed array here, and reads only its first entry.
  python.setInterruptBuffer({
    get 0() {
      return stop.pressed() ? SIGINT : 0;
    },
    set 0(_) {},
  });
  python.runPython("import piplite, pyodide_kernel, numpy", { globals: python.toPy({}) });
  return python;
}

let prepared;

export function startEarly(packages) {
  prepared = prepare({ packages });
  prepared.catch(() => {}); // JupyterLite hears of it when it asks
}

export const loadPyodide = (options) => prepared ?? prepare(options);
