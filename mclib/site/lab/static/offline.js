// Has the lab's service worker keep all that this page needs, so that it opens again with no connection.
export async function keepForOffline() {
  const worker = (await navigator.serviceWorker?.ready)?.active;
  if (!worker) return;
  // Unless it finds this, JupyterLite drops its worker on the second visit, and offline it cannot get another.
  const { appVersion } = JSON.parse(document.getElementById("jupyter-config-data").textContent);
  localStorage.setItem(`${worker.scriptURL}-version`, appVersion);
  navigator.serviceWorker.onmessage = () => document.documentElement.toggleAttribute("data-works-offline", true);
  worker.postMessage({ keep: [location.href, ...performance.getEntriesByType("resource").map(({ name }) => name)] });
}
