// Keeps a copy of each file that the lab loads, and uses it when the host says it is current or cannot be reached.
const SITE = new URL("..", location).href;
const STORE = `multiclass-course:${SITE}`; // plugins.js deletes it when storage is full
const NEVER_CHANGES = /\/lab\/build\/[\w-]+\.[0-9a-f]{7,}\.js$/;
const RESERVE = 200e6; // bytes of the browser's allowance that are left for the student's work

async function keep(store, key, response) {
  const { quota = Infinity, usage = 0 } = (await navigator.storage?.estimate?.()) ?? {};
  await (quota - usage > RESERVE ? store.put(key, response) : store.delete(key));
}

function askIfChanged(request, { headers }) {
  const [tag, date] = [headers.get("ETag"), headers.get("Last-Modified")];
  const conditions = { ...(tag && { "If-None-Match": tag }), ...(date && { "If-Modified-Since": date }) };
  return fetch(request.url, { headers: conditions, cache: "no-store", redirect: request.redirect });
}

async function answer(event, request) {
  const key = request.url.split(/[?#]/)[0];
  const store = await caches.open(STORE).catch(() => {});
  const kept = await store?.match(key).catch(() => {});
  if (kept && NEVER_CHANGES.test(key)) return kept;
  const response = await (kept ? askIfChanged(request, kept).catch(() => {}) : fetch(request, { cache: "no-cache" }));
  if (kept && response?.status === 304) return kept;
  if (kept && (!response || response.status >= 500)) {
    return new Response(kept.body, { headers: [...kept.headers, ["X-Unconfirmed", "1"]] }); // published.js reads it
  }
  const isStandIn = response.redirected || (key.endsWith(".js") && /html/.test(response.headers.get("Content-Type")));
  if (store && response.status === 200 && !isStandIn) event.waitUntil(keep(store, key, response.clone()).catch(() => {}));
  return response;
}

// The page names the files that it loaded before this worker ran. offline.json names those that it may need later.
async function keepAll(event) {
  const listed = await (await answer(event, new Request("offline.json"))).json();
  const wanted = new Set([...event.data.keep, ...listed].map((address) => new URL(address, location).href));
  for (const address of wanted) if (address.startsWith(SITE)) await (await answer(event, new Request(address))).blob();
  const store = await caches.open(STORE);
  for (const old of await store.keys()) if (old.url.endsWith(".whl") && !wanted.has(old.url)) await store.delete(old);
  event.source.postMessage("kept");
}

addEventListener("message", (event) => event.data.keep && event.waitUntil(keepAll(event).catch(() => {})));

addEventListener("fetch", (event) => {
  const { request } = event;
  const isFile = request.method === "GET" && request.url.startsWith(SITE) && !request.url.endsWith("-heartbeat");
  if (isFile) event.respondWith(answer(event, request));
});

// JupyterLite's own worker gets the other requests: its heartbeat, and those by which Python reaches the student's files.
importScripts("jupyterlite-worker.js");
