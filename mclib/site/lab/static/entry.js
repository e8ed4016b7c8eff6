// What JupyterLite loads an extension by: a module federation container. This one is small enough to need no bundler.
(() => {
  const folder = new URL(".", document.currentScript.src);
  const PACKAGES = {
    localforage: "@jupyterlite/localforage",
    lite: "@jupyterlite/services",
    lumino: "@lumino/coreutils",
    notebook: "@jupyterlab/notebook",
    services: "@jupyterlab/services",
  };
  let shared;

  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB["mclib-lab"] = {
    init(scope) {
      shared = scope;
    },
    async get() {
      const load = async ([name, id]) => [name, (await Object.values(shared[id])[0].get())()];
      const jupyter = Object.fromEntries(await Promise.all(Object.entries(PACKAGES).map(load)));
      const { plugins } = await import(new URL("plugins.js", folder));
      return () => plugins(jupyter);
    },
  };
})();
