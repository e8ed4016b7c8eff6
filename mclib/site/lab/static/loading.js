// Runs in the lab's pages before JupyterLite, which shows a blank page whenever it cannot load.
(() => {
  const SLOW_SECONDS = 45;
  const actions = { "Try again": () => location.reload() };
  const whenDrawn = (draw) => (document.body ? draw() : addEventListener("DOMContentLoaded", draw));

  if (location.protocol === "file:") {
    const advice =
      "The lab cannot run from the disk: it needs a web server. In the site’s folder, run " +
      "“python -m http.server --bind 127.0.0.1”, and open http://127.0.0.1:8000 in this browser.";
    whenDrawn(() => mcNotices.show("loading", advice, { urgent: true }));
    return;
  }

  performance.setResourceTimingBufferSize(2000); // plugins.js lists what was loaded

  // A browser may reuse its copy of a file for days without asking, and would then miss a newly released sheet.
  const fetchAsUsual = window.fetch.bind(window);
  window.fetch = (address, options) =>
    fetchAsUsual(address, /(jupyter-lite|all)\.json|\/lab\/files\//.test(address) ? { ...options, cache: "no-cache" } : options);

  function brokeOff() {
    const text = "The download of the lab broke off. Check your connection. Your saved work is safe.";
    clearTimeout(slow);
    whenDrawn(() => mcNotices.show("loading", text, { actions, urgent: true }));
  }

  const slow = setTimeout(() => mcNotices.show("loading", "The lab is slow to load.", { actions }), SLOW_SECONDS * 1000);
  const loading = new AbortController();
  whenDrawn(() => mcNotices.show("loading", "The lab is loading."));
  // Jupyter fetches some of its scripts later, and carries on without those that fail.
  addEventListener("error", ({ target }) => target instanceof HTMLScriptElement && brokeOff(), true);
  addEventListener("unhandledrejection", brokeOff, { signal: loading.signal });
  addEventListener("course-loaded", () => {
    clearTimeout(slow);
    loading.abort();
    if (!document.querySelector("#course-loading[role=alert]")) mcNotices.hide("loading");
  });
})();
