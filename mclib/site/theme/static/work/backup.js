// All of a reader's work in one file, and back: the lab's files, proofs typed in pages, and the record of practice.
import "../dom.js";
import "../storage.js";
import { givenOf, isNotebook, sheetOf, withIds } from "./notebook.js";
import { SITE, publishedSheets } from "./published.js";
import { EARLIER, baseName, isEarlier } from "./shelf.js";

const KIND = "multiclass-course-work";
const FORMAT = 1;
const MAX_MEGABYTES = 200;
// A note's key holds the site's path, which may be another where the file is brought back.
const NOTES = ["proof", "done"];
const prefixOf = (kind) => `multiclass-course:${kind}:${SITE.pathname}`;

export function download(name, content) {
  // With a more exact type, a phone would add an ending of its own to the name.
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  mcDom.element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// `unsaved` are the models of open notebooks that the store would not take.
export async function saveAll(shelf, unsaved = []) {
  const stored = await shelf.all().catch(() => []);
  const files = [...new Map([...stored, ...unsaved].map((model) => [model.path, model])).values()];
  const notes = Object.fromEntries(NOTES.map((kind) => [kind, Object.fromEntries(mcStorage.under(prefixOf(kind)))]));
  const day = new Date().toLocaleDateString("sv");
  download(`${KIND}-${day}.json`, JSON.stringify({ kind: KIND, format: FORMAT, files, notes }));
}

export function chooseFile() {
  const input = document.body.appendChild(mcDom.element("input", { type: "file", hidden: true }));
  input.click();
  return new Promise((resolve) => input.addEventListener("change", () => resolve(input.files[0])));
}

const isModel = (model) =>
  typeof model?.path === "string" &&
  model.path.split("/").every((part) => part && part !== "." && part !== "..") &&
  typeof model.last_modified === "string" &&
  model.content !== undefined;

async function read(file) {
  if (file.size > MAX_MEGABYTES * 1e6) throw new Error(`it is larger than ${MAX_MEGABYTES} MB`);
  const content = await new Response(file).json().catch(() => null);
  if (isNotebook(content)) {
    const path = `${file.name.replace(/\.ipynb.*/, "").replaceAll("%", "")}.ipynb`;
    const last_modified = new Date(file.lastModified).toISOString();
    return { files: [{ path, type: "notebook", content, last_modified }], notes: {}, isLoose: true };
  }
  if (content?.kind === KIND && content.format > FORMAT) throw new Error("it was saved by a newer version of this site");
  if (content?.kind !== KIND || !Array.isArray(content.files) || !content.files.every(isModel)) {
    throw new Error("it is not a whole file from “Save all work”, nor a notebook");
  }
  return content;
}

// Jupyter draws an SVG only in a trusted cell, where other outputs could run scripts. As an image it cannot.
const isInert = ({ data }) => Object.keys(data ?? {}).every((type) => /^(image\/|text\/plain$)/.test(type));

// Returns where a version was filed because this browser has another, or null.
async function bringFile(shelf, model, sheets, isLoose) {
  let { path } = model;
  if (isNotebook(model.content)) {
    model.content = withIds(model.content);
    for (const cell of model.content.cells) cell.metadata.trusted = Boolean(cell.outputs?.every(isInert));
    const sheet = isLoose && sheetOf(model.content, sheets);
    if (sheet) path = (await shelf.copyOf(sheet, sheets))?.path ?? sheet.sheet;
    const stored = await shelf.notebook(path);
    if (stored && isEarlier(path)) return null; // its name says when it was filed
    if (stored) return shelf.join(stored, givenOf(stored.content), model, givenOf(model.content));
  }
  const stored = await shelf.files.getItem(path);
  if (stored && JSON.stringify(stored.content) === JSON.stringify(model.content)) return null;
  if (stored && stored.last_modified > model.last_modified) return shelf.keepEarlier(model);
  const kept = stored && (await shelf.keepEarlier(stored));
  await shelf.put(path, model);
  return kept;
}

// A proof that differs from the one typed here goes below it, as comments. What is done in either place is done.
function joinNote(kind, here, there) {
  if (kind === "done") return here === "done" ? here : there;
  const commented = there.trim().replace(/^/gm, "# ");
  if (there.includes(here.trim())) return there;
  return here.includes(there.trim()) || here.includes(commented) ? here : `${here}\n\n# From your saved file:\n${commented}`;
}

// Adds the file's work to what this browser has, and returns a sentence on how it went. Nothing is overwritten unkept.
export async function bringBack(shelf, file) {
  let saved;
  try {
    saved = await read(file);
  } catch (error) {
    return `${file.name} was not brought back: ${error.message}. Nothing has changed.`;
  }
  const [sheets, kept] = [await publishedSheets(), []];
  const files = saved.files.filter(({ type }) => type !== "directory");
  const notes = NOTES.flatMap((kind) => Object.entries(saved.notes?.[kind] ?? {}).map((note) => [kind, ...note]));
  try {
    await shelf.alone(async () => {
      for (const model of files) kept.push(await bringFile(shelf, model, sheets, saved.isLoose));
    });
    for (const [kind, key, value] of notes) {
      const here = localStorage.getItem(prefixOf(kind) + key);
      localStorage.setItem(prefixOf(kind) + key, here === null ? value : joinNote(kind, here, String(value)));
    }
  } catch (error) {
    const isStorage = error instanceof DOMException;
    const cause = isStorage ? "this browser’s storage is full or blocked" : "the file is damaged";
    return `Not all of ${file.name} could be brought back, because ${cause}. Keep the file.`;
  }
  const count = files.filter(({ path }) => !isEarlier(path)).length;
  const parts = [count && `${count} ${count === 1 ? "file" : "files"} of the lab`, notes.length && "your practice and proofs"];
  const clashes = kept.filter(Boolean).map(baseName);
  return [
    count || notes.length ? `Brought back ${parts.filter(Boolean).join(", and ")}.` : `${file.name} holds no work.`,
    clashes.length && `Where both had changed, the later version won. The other is in the lab’s folder “${EARLIER}”: ${clashes.join(", ")}.`,
  ].filter(Boolean).join(" ");
}
