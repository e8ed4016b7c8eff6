// Has the lab's service worker keep all that this page needs, so that it opens again with no connection.
import { SITE } from "../../../_static/work/published.js";

const PAUSE_SECONDS = 5; // the first cells may need the connection

export async function keepForOffline() {
  const worker = (await navigator.serviceWorker?.ready)?.active;
  if (!worker) return;
  await new Promise((resolve) => setTimeout(resolve, PAUSE_SECONDS * 1000));
  navigator.serviceWorker.onmessage = () => document.documentElement.toggleAttribute("data-works-offline", true);
  worker.postMessage({ keep: [location.href, ...performance.getEntriesByType("resource").map(({ name }) => name)] });
}

// The student's work comes first, and the next attempt to save it may then succeed.
export const makeRoom = () => window.caches?.delete(`multiclass-course:${SITE}`).catch(() => {});
