// A page that is closing cannot wait for the store. It leaves its last keystrokes in localStorage, for the next to file.
import { CHECKED } from "./notebook.js";
import { LAB } from "./published.js";

const PREFIX = `multiclass-course:unsaved:${LAB.pathname}:`;

// `base` has the digests of the cells as last stored. Returns whether the draft could be left.
export function leaveDraft(name, path, notebook, base) {
  const cells = notebook.cells.map((cell) =>
    cell.outputs ? { ...cell, outputs: [], execution_count: null, metadata: { ...cell.metadata, [CHECKED]: undefined } } : cell,
  );
  const draft = { path, base, type: "notebook", content: { ...notebook, cells }, last_modified: new Date().toISOString() };
  try {
    localStorage.setItem(PREFIX + name, JSON.stringify(draft));
    return true;
  } catch {
    return false;
  }
}

export function dropDraft(name) {
  try {
    localStorage.removeItem(PREFIX + name);
  } catch {
    // Storage is blocked, so there is no draft.
  }
}

export async function fileDrafts(shelf) {
  try {
    await shelf.alone(async () => {
      for (const key of Object.keys(localStorage).filter((key) => key.startsWith(PREFIX))) {
        const { base, ...draft } = JSON.parse(localStorage.getItem(key));
        const stored = await shelf.notebook(draft.path);
        await (stored ? shelf.join(stored, base, draft, base) : shelf.put(draft.path, draft));
        localStorage.removeItem(key);
      }
    });
  } catch {
    // Storage is blocked or full. The drafts wait.
  }
}
