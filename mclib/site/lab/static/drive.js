// JupyterLite's storage, made to bring a sheet up to date as it opens, and to lose nothing in a rename.
import { correct } from "../../../_static/work/merge.js";
import { STAMP, sheetOf, stampOf } from "../../../_static/work/notebook.js";
import { publishedNotebook, publishedSheets } from "../../../_static/work/published.js";
import { STORE_NAME, isEarlier } from "../../../_static/work/shelf.js";

export const isOutdated = (stamp, sheet) => !sheet.isUnconfirmed && ["version", "checks"].some((key) => stamp?.[key] !== sheet[key]);

// Replaces the stored notebook by its corrected self. The news stays in its stamp until the student has read it.
async function bringUpToDate(shelf, path, sheets) {
  const stored = await shelf.notebook(path);
  const sheet = stored && !isEarlier(path) && sheetOf(stored.content, sheets);
  if (!sheet || !isOutdated(stampOf(stored.content), sheet)) return;
  const published = await publishedNotebook(sheet.sheet);
  if (isOutdated(stampOf(published), sheet)) throw new Error("the new version did not arrive");
  const { notebook, news } = correct(stored.content, published);
  const unread = stampOf(stored.content)?.news;
  if (news.length) {
    notebook.metadata[STAMP].news = { changes: [...(unread?.changes ?? []), ...news], earlier: await shelf.keepEarlier(stored) };
  } else if (unread) notebook.metadata[STAMP].news = unread;
  await shelf.putNotebook(path, notebook);
}

export function courseDrive({ lite, services }) {
  return class extends lite.BrowserStorageDrive {
    // Tells the other tabs of saves and renames.
    channel = new BroadcastChannel(STORE_NAME);

    constructor(options) {
      super(options);
      this.channel.addEventListener("message", ({ data }) => data.renamed && this._fileChanged.emit(data.renamed));
    }

    async get(path, options) {
      if (!options?.content || !path.endsWith(".ipynb")) return super.get(path, options);
      const place = decodeURIComponent(path.replace(/^\//, ""));
      const sheets = await publishedSheets();
      if (options.type === "notebook") {
        await this.shelf.alone(() => bringUpToDate(this.shelf, place, sheets)).catch((error) => {
          const text = `This notebook has been corrected, but your copy could not be updated (${error.message}). It is as you left it.`;
          mcNotices.tell("not-updated", text, { "Try again": () => location.reload() });
        });
      }
      if (options.format && options.format !== "json") return super.get(path, options);
      const stored = await this.shelf.notebook(place);
      if (stored) return stored;
      if ((await this.shelf.files.getItem(place)) || !sheets.some(({ sheet }) => sheet === place)) return super.get(path, options);
      return { ...(await super.get(path)), format: "json", content: await publishedNotebook(place) };
    }

    async rename(from, wanted) {
      if (wanted.includes("%")) throw new Error("A name in the lab cannot hold the sign %.");
      // Without its ending, a notebook would open as raw text.
      const to = from.endsWith(".ipynb") && !wanted.includes(".ipynb") ? `${wanted}.ipynb` : wanted;
      if (to === from) return this.get(from);
      if (await this.shelf.files.getItem(to)) {
        // On status 409 Jupyter asks whether to replace the file that it named.
        const response = new Response(null, { status: to === wanted ? 409 : 400 });
        throw new services.ServerConnection.ResponseError(response, `${to} already exists.`);
      }
      const model = await super.rename(from, to);
      this.channel.postMessage({ renamed: { type: "rename", oldValue: { path: from }, newValue: { ...model, content: null } } });
      return model;
    }

    // Jupyter makes a checkpoint as it opens a file, and would refuse to open it when storage is full.
    createCheckpoint(path) {
      return super.createCheckpoint(path).catch(() => ({ id: "0", last_modified: new Date().toISOString() }));
    }
  };
}
