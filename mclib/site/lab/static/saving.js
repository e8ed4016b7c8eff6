// Keeps one open notebook and its stored copy alike: soon after each edit, across tabs, and as the page closes.
import { dropDraft, leaveDraft } from "../../../_static/work/drafts.js";
import { combine } from "../../../_static/work/merge.js";
import { CHECKED, STAMP, digests, stampOf, text, withIds } from "../../../_static/work/notebook.js";
import { addressOf } from "../../../_static/work/published.js";

const DELAY = 400; // milliseconds from an edit to its save

export class Saver {
  // `onSaved` hears of each attempt, with the error if it failed.
  constructor(context, drive, equal, onSaved) {
    Object.assign(this, { context, drive, equal, onSaved, shelf: drive.shelf, name: Math.random().toString(36).slice(2) });
    context.model.sharedModel.nbformat_minor = 5; // an earlier format has no ids
    this.remember(this.current());
    context.model.dirty = false;
    // Jupyter's own save can only overwrite what another tab has stored, or drop this tab's work.
    context.save = () => this.save();
    context.model.contentChanged.connect(() => {
      this.timer ??= setTimeout(() => this.save(), DELAY);
    });
    const open = new AbortController();
    const { signal } = open;
    context.disposed.connect(() => open.abort());
    drive.channel.addEventListener("message", ({ data }) => data.saved === context.path && this.save(), { signal });
    addEventListener("beforeunload", (event) => this.leave() || event.preventDefault(), { signal });
    // A phone may end a hidden page with no further word.
    document.addEventListener("visibilitychange", () => (document.hidden ? this.leave() : this.save()), { signal });
  }

  current() {
    return withIds(JSON.parse(JSON.stringify(this.context.model.toJSON())));
  }

  // `mine` is how the notebook read here when it last agreed with the store, which then held `stored`.
  remember(mine, stored = mine) {
    Object.assign(this, { mine, stored, base: digests(mine) });
  }

  get isSaved() {
    return this.equal(this.current(), this.mine);
  }

  // Returns whether the work is safe.
  leave() {
    return this.isSaved || leaveDraft(this.name, this.context.path, this.current(), this.base);
  }

  // Never rejects: a failure goes to `onSaved`, and Jupyter's autosave tries again.
  save() {
    clearTimeout(this.timer);
    this.timer = undefined;
    return this.shelf.alone(() => this.context.isDisposed || this.exchange()).then(() => this.onSaved(), this.onSaved);
  }

  async exchange() {
    const { path, model } = this.context;
    const stored = (await this.shelf.notebook(path))?.content;
    if (stored && !this.equal(stored, this.stored)) await this.takeIn(path, stored);
    if (!this.isSaved) {
      const notebook = this.current();
      await this.shelf.putNotebook(path, notebook);
      this.remember(notebook);
      this.drive.channel.postMessage({ saved: path });
    }
    if (!this.isSaved) return; // the student typed meanwhile, and the next save is due
    model.dirty = false;
    dropDraft(this.name);
  }

  // Another tab has stored something else.
  async takeIn(path, stored) {
    if (!this.isSaved && combine(this.current(), this.base, stored, this.base).clash) {
      const kept = await this.shelf.keepEarlier({ path, type: "notebook", content: stored });
      const words = "The same cell was changed in another tab. This tab’s text stays, and the other’s is kept as a copy.";
      mcNotices.tell("clash", words, { "Open the copy": addressOf(kept) });
    }
    const { sharedModel } = this.context.model;
    const wasSaved = this.isSaved;
    const { cells } = wasSaved ? stored : combine(this.current(), this.base, stored, this.base).notebook;
    this.show(cells);
    if (stampOf(stored) && !this.equal(stampOf(stored), sharedModel.getMetadata(STAMP) ?? {})) {
      this.context.model.setMetadata(STAMP, stampOf(stored));
    }
    this.remember(wasSaved ? this.current() : stored, stored);
  }

  // Replaces only the cells that differ, so that the cursor and a running cell stay as they are.
  show(cells) {
    const { sharedModel } = this.context.model;
    const gist = ({ metadata, ...cell }) => [cell.cell_type, text(cell), cell.outputs, metadata.nbgrader, metadata[CHECKED]].map((part) => part ?? null);
    const shown = new Map(this.current().cells.map((cell) => [cell.id, gist(cell)]));
    const same = new Set(cells.filter((cell) => this.equal(shown.get(cell.id) ?? [], gist(cell))).map(({ id }) => id));
    const remove = (cell) => sharedModel.deleteCell(sharedModel.cells.indexOf(cell));
    if (same.size === cells.length && this.equal([...same], [...shown.keys()])) return;
    for (const cell of sharedModel.cells.filter(({ id }) => !same.has(id))) remove(cell);
    cells.forEach((cell, position) => {
      if (sharedModel.cells[position]?.id === cell.id) return;
      const moved = sharedModel.cells.find(({ id }) => id === cell.id);
      if (moved) remove(moved);
      sharedModel.insertCell(position, structuredClone(cell));
    });
    // A notebook that was empty for a moment has been given a blank cell.
    if (sharedModel.cells.length > cells.length) sharedModel.deleteCellRange(cells.length, sharedModel.cells.length);
    sharedModel.clearUndoHistory(); // or Undo would take the other tab's work out again
  }
}
