// A page that is closing cannot wait for the store. It leaves its last keystrokes in localStorage, for the next to file.
import "../storage.js";
import { CHECKED } from "./notebook.js";
import { LAB } from "./published.js";

const PREFIX = `multiclass-course:unsaved:${LAB.pathname}:`;

// `base` has the digests of the cells as last stored. Returns whether the draft could be left.
export function leaveDraft(name, path, notebook, base) {
  const cells = notebook.cells.map((cell) =>
    cell.outputs ? { ...cell, outputs: [], execution_count: null, metadata: { ...cell.metadata, [CHECKED]: undefined } } : cell,
  );
  const draft = { path, base, type: "notebook", content: { ...notebook, cells }, last_modified: new Date().toISOString() };
  return mcStorage.set(PREFIX + name, JSON.stringify(draft));
}

export const dropDraft = (name) => mcStorage.remove(PREFIX + name);

// If storage is full, the drafts wait.
export function fileDrafts(shelf) {
  async function fileAll() {
    for (const [name] of mcStorage.under(PREFIX)) {
      const { base, ...draft } = JSON.parse(mcStorage.get(PREFIX + name));
      const stored = await shelf.notebook(draft.path);
      await (stored ? shelf.join(stored, base, draft, base) : shelf.put(draft.path, draft));
      dropDraft(name);
    }
  }
  return shelf.alone(fileAll).catch(() => {});
}
