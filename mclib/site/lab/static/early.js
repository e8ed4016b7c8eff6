// Runs in the lab's pages before JupyterLite, which would start Python only when it has drawn every cell.
(() => {
  const { src, dataset } = document.currentScript;
  const { serviceWorker } = navigator;
  let early;

  // JupyterLite gets the worker that is already running, in place of its first one.
  window.Worker = new Proxy(Worker, {
    construct(Usual, [address, options]) {
      if (!String(address).endsWith(dataset.worker)) return new Usual(address, options);
      const worker = early || new Usual(address, options);
      early = false;
      return worker;
    },
  });

  // Python reaches the student's files through the service worker, so that has to come first.
  async function start() {
    const address = new URL("../../service-worker.js?enableCache=false", src);
    // Unless it finds this, JupyterLite drops the service worker, and offline it cannot get another.
    localStorage.setItem(`${address}-version`, dataset.version);
    if (!serviceWorker.controller) {
      serviceWorker.register(address).catch(() => {});
      await new Promise((resolve) => serviceWorker.addEventListener("controllerchange", resolve));
    }
    // On an isolated page JupyterLite uses a worker of another kind.
    if (location.pathname.includes("/lab/notebooks/") && !crossOriginIsolated) early ??= new Worker(new URL("early-worker.js", src), { type: "module" });
  }

  start().catch(() => {}); // then JupyterLite starts Python as usual
})();
