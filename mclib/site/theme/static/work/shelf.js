// The student's files, in the store that JupyterLite keeps them in. The lab and the progress page share it.
import { combine } from "./merge.js";
import { isNotebook, sheetOf, withIds } from "./notebook.js";
import { LAB } from "./published.js";

export const STORE_NAME = `JupyterLite Storage - ${LAB.pathname}`;
export const EARLIER = "Earlier versions";
export const isEarlier = (path) => path.startsWith(`${EARLIER}/`);
export const baseName = (path) => path.split("/").pop();

export class Shelf {
  // `files` is a localForage store of Jupyter's content models, by path.
  constructor(files) {
    this.files = files;
    this.turn = Promise.resolve();
  }

  // No other tab reads or writes in between. A page with no locks (on plain http, or with storage blocked) only takes turns itself.
  alone(action) {
    this.hasLocks ??= navigator.locks?.request(STORE_NAME, () => true).catch(() => false);
    const done = this.turn.then(async () => ((await this.hasLocks) ? navigator.locks.request(STORE_NAME, action) : action()));
    this.turn = done.catch(() => {});
    return done;
  }

  async all() {
    const models = [];
    await this.files.iterate((model) => void models.push(model));
    return models;
  }

  // The model of the notebook stored at `path`, or null.
  async notebook(path) {
    const model = await this.files.getItem(path);
    return isNotebook(model?.content) ? { ...model, content: withIds(model.content) } : null;
  }

  // The student's copy of a sheet: the one with the sheet's own name, or else the latest that was renamed.
  async copyOf(sheet, sheets) {
    const isCopy = ({ path, content }) => isNotebook(content) && !isEarlier(path) && sheetOf(content, sheets) === sheet;
    const copies = (await this.all()).filter(isCopy).sort((a, b) => b.last_modified.localeCompare(a.last_modified));
    const copy = copies.find(({ path }) => path === sheet.sheet) ?? copies[0];
    return copy ? this.notebook(copy.path) : null;
  }

  async put(path, fields) {
    const folder = path.split("/").slice(0, -1).join("/");
    if (folder && !(await this.files.getItem(folder))) await this.put(folder, { type: "directory", content: null });
    const now = new Date().toISOString();
    const usual = { created: now, last_modified: now, format: "json", mimetype: "application/json", writable: true };
    const model = { ...usual, size: JSON.stringify(fields.content).length, ...fields, name: baseName(path), path };
    return this.files.setItem(path, model);
  }

  putNotebook(path, content) {
    return this.put(path, { type: "notebook", content });
  }

  // Files a version that is about to be replaced, and returns its new path.
  async keepEarlier({ path, ...model }) {
    const [, stem, ending] = baseName(path).match(/^(.+?)(\.[^.]*)?$/);
    const time = new Date().toLocaleString("sv").slice(0, 16).replace(":", "."); // Swedish dates sort, and are local
    for (let count = 1; ; count++) {
      const place = `${EARLIER}/${stem} ${time}${count > 1 ? ` (${count})` : ""}${ending ?? ""}`;
      if (!(await this.files.getItem(place))) return (await this.put(place, model)).path;
    }
  }

  // Joins a copy from elsewhere with the stored notebook. Each comes with the digests that it started from.
  // Where both changed a cell the later one wins, and the path at which the other is kept is returned.
  async join(stored, storedBase, copy, copyBase) {
    const sides = [[stored, storedBase], [copy, copyBase]];
    const [[later, laterBase], [earlier, earlierBase]] = copy.last_modified > stored.last_modified ? sides.reverse() : sides;
    const { notebook, clash } = combine(later.content, laterBase, earlier.content, earlierBase);
    const kept = clash ? await this.keepEarlier({ ...earlier, path: stored.path }) : null;
    await this.put(stored.path, { type: "notebook", content: notebook, last_modified: later.last_modified });
    return kept;
  }
}
