// The sheets as the site has them now. The host is asked each time, or a correction would wait in the browser's cache.
import { STAMP, checksum, digests, gradeId, text, withIds } from "./notebook.js";

export const SITE = new URL("../..", import.meta.url);
export const LAB = new URL("lab/", SITE);
const STAND_IN = "https://book.invalid/";

async function fetchFile(address) {
  const response = await fetch(new URL(address, LAB), { cache: "no-cache", signal: AbortSignal.timeout(30_000) });
  if (!response.ok) throw new Error(`${address} could not be fetched (${response.status})`);
  return response;
}

// With no connection the list is empty, or the copy that was kept. That may be old, so it brings no news.
export async function publishedSheets() {
  try {
    const response = await fetchFile("sheets.json");
    const isUnconfirmed = response.headers.has("X-Unconfirmed");
    return (await response.json()).map((sheet) => ({ ...sheet, isUnconfirmed }));
  } catch {
    return [];
  }
}

export const addressOf = (path) => new URL(`notebooks/index.html?path=${encodeURIComponent(path)}`, LAB).href;

// A static site does not know its own address until now, so this is when a sheet's links to the book get theirs.
function relink(cell) {
  if (!text(cell).includes(STAND_IN)) return cell;
  const linked = { ...structuredClone(cell), source: text(cell).replaceAll(STAND_IN, SITE.href) };
  if (gradeId(linked)) linked.metadata.nbgrader.checksum = checksum(linked); // or a grader would call it edited
  return linked;
}

export async function publishedNotebook(path) {
  const response = await fetchFile(`files/${path.split("/").map(encodeURIComponent).join("/")}`);
  const notebook = withIds(await response.json());
  notebook.cells = notebook.cells.map(relink);
  notebook.metadata[STAMP].given = digests(notebook);
  return notebook;
}
