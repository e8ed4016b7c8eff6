// The course's extension of JupyterLite. `jupyter` holds the packages of Jupyter that entry.js has found.
import "../../../_static/dom.js";
import "./notices.js";
import { bringBack, chooseFile, download, saveAll } from "../../../_static/work/backup.js";
import { fileDrafts } from "../../../_static/work/drafts.js";
import { CHECKED, STAMP, isCurrent, stampOf } from "../../../_static/work/notebook.js";
import { SITE, publishedNotebook, publishedSheets } from "../../../_static/work/published.js";
import { EARLIER, STORE_NAME, Shelf, baseName } from "../../../_static/work/shelf.js";
import { courseDrive } from "./drive.js";
import { announceCorrections, askToKeep, warnBlocked, warnUnsaved, watchStart } from "./messages.js";
import { Runner } from "./running.js";
import { Saver } from "./saving.js";

const IN_MEMORY = "memoryStorageDriver";
const PAUSE_SECONDS = 5; // before the lab is kept for use offline, since the first cells may need the connection
const pathInAddress = () => new URLSearchParams(location.search).get("path");

function showInAddress(path) {
  const address = new URL(location);
  address.searchParams.set("path", path);
  history.replaceState(history.state, "", address);
}

// After a rename Jupyter goes to an address that only its own server would understand.
function keepAddress(drive) {
  history.pushState = () => {};
  drive.fileChanged.connect((_, { type, oldValue, newValue }) => {
    if (type === "rename" && oldValue.path === pathInAddress()) showInAddress(newValue.path);
  });
}

// The book links to a sheet by its own name, which the student may have changed.
async function followRename(shelf) {
  const path = pathInAddress();
  if (!path || (await shelf.files.getItem(path))) return;
  const sheets = await publishedSheets();
  const sheet = sheets.find(({ sheet }) => sheet === path);
  const copy = sheet && (await shelf.copyOf(sheet, sheets));
  if (copy) showInAddress(copy.path);
}

// The progress page links to a task.
async function goToTask({ content, model, revealed }) {
  const name = new URLSearchParams(location.search).get("task");
  const task = model.getMetadata(STAMP)?.tasks.find((task) => task.name === name);
  if (!task) return;
  await revealed;
  const position = [...model.cells].findIndex((cell) => task.cells.includes(cell.getMetadata("nbgrader")?.grade_id));
  content.activeCellIndex = position;
  // The cells above grow as their formulas are typeset, so the task is held in view until the student takes over.
  const growth = new ResizeObserver(() => content.activeCell.node.scrollIntoView());
  for (const { node } of content.widgets.slice(0, position + 1)) growth.observe(node);
  for (const type of ["pointerdown", "wheel", "keydown"]) addEventListener(type, () => growth.disconnect(), { once: true, capture: true });
}

// Has the lab's service worker keep all that this page needs, so that it opens again with no connection.
async function keepForOffline() {
  const worker = (await navigator.serviceWorker?.ready)?.active;
  if (!worker) return;
  await new Promise((resolve) => setTimeout(resolve, PAUSE_SECONDS * 1000));
  navigator.serviceWorker.onmessage = () => document.documentElement.toggleAttribute("data-works-offline", true);
  worker.postMessage({ keep: [location.href, ...performance.getEntriesByType("resource").map(({ name }) => name)] });
}

// A grader knows a sheet by its name, whatever the student calls it here.
function handIn(saver) {
  const notebook = saver.current();
  delete stampOf(notebook)?.news;
  const isStale = (cell) => stampOf(notebook) && cell.metadata[CHECKED] && !isCurrent(cell, notebook, stampOf(notebook));
  for (const check of notebook.cells.filter(isStale)) Object.assign(check, { outputs: [], execution_count: null });
  download(baseName(stampOf(notebook)?.sheet ?? saver.context.path), `${JSON.stringify(notebook, null, 1)}\n`);
}

function offerReset(saver) {
  const { shelf, context } = saver;
  const sheet = stampOf(saver.current())?.sheet;
  async function reset() {
    const content = await publishedNotebook(sheet);
    await saver.save();
    await shelf.keepEarlier({ path: context.path, type: "notebook", content: saver.current() });
    await shelf.alone(() => shelf.putNotebook(context.path, content));
    await saver.save();
    location.reload(); // which also gives a new Python
  }
  const failed = (error) => mcNotices.tell("reset", `The notebook is as you left it: ${error.message}.`);
  const actions = { "Start again": () => reset().catch(failed), Cancel: () => mcNotices.hide("reset") };
  if (sheet) mcNotices.show("reset", `Go back to the book’s version? Yours is kept in “${EARLIER}”.`, { actions, urgent: true });
  else mcNotices.tell("reset", "This notebook is your own, so there is no version to go back to.");
  document.querySelector("#course-reset button").focus();
}

export function plugins(jupyter) {
  const { lite, localforage, lumino, notebook, services } = jupyter;
  const [savers, runners] = [new Map(), new Map()]; // by the model of each open notebook
  let drive;
  const isBlocked = () => drive.shelf.files.driver() === IN_MEMORY;

  async function backUp() {
    await Promise.all([...savers.values()].map((saver) => saver.save()));
    const last_modified = new Date().toISOString();
    const model = (saver) => ({ path: saver.context.path, type: "notebook", content: saver.current(), last_modified });
    await saveAll(drive.shelf, [...savers.values()].filter((saver) => !saver.isSaved).map(model));
  }

  async function restore(app) {
    mcNotices.tell("restored", await bringBack(drive.shelf, await chooseFile()));
    for (const saver of savers.values()) saver.save();
    if (app.commands.hasCommand("filebrowser:refresh")) app.commands.execute("filebrowser:refresh");
  }

  async function adopt(panel) {
    const { context } = panel;
    await context.ready;
    const { model } = context;
    if (savers.has(model)) return; // a second view of one notebook
    const onSaved = (error) => {
      // The student's work comes before the copy for use offline, and the next attempt to save it may then succeed.
      if (error?.name === "QuotaExceededError") window.caches?.delete(`multiclass-course:${SITE}`).catch(() => {});
      return error ? warnUnsaved(error, backUp) : mcNotices.hide("unsaved");
    };
    savers.set(model, new Saver(context, drive, lumino.JSONExt.deepEqual, onSaved));
    runners.set(model, new Runner(panel, notebook.runCell));
    panel.disposed.connect(() => runners.delete(model));
    context.disposed.connect(() => savers.delete(model));
    // Firefox puts the question to the student, so it waits until there is something to keep.
    panel.node.addEventListener("keydown", () => isBlocked() || askToKeep(backUp).catch(() => {}), { once: true, capture: true });
    announceCorrections(context);
    goToTask(panel);
  }

  function addCommands(app, tracker) {
    const visit = (page) => () => void open(new URL(page, SITE));
    const commands = {
      download: ["Download", "Download this notebook, to hand it in", () => handIn(savers.get(tracker.currentWidget.model))],
      reset: ["Reset", "Go back to the book’s version of this notebook", () => offerReset(savers.get(tracker.currentWidget.model))],
      backup: ["Save all work", "Save all your notebooks, proofs and practice to one file", backUp],
      restore: ["Bring work back", "Add the work in a saved file to this browser", () => restore(app)],
      progress: ["Progress", "See what you have done, in a new tab", visit("progress.html")],
      book: ["The book", "Open the book in a new tab", visit("index.html")],
    };
    for (const [name, [label, caption, execute]] of Object.entries(commands)) {
      app.commands.addCommand(`mclib:${name}`, { label, caption, execute, describedBy: { args: {} } });
    }
  }

  return [
    {
      id: "mclib-lab:drive",
      autoStart: true,
      provides: services.IDefaultDrive,
      requires: [localforage.ILocalForage],
      async activate(_, forage) {
        const { contentsStorageDrivers } = JSON.parse(document.getElementById("jupyter-config-data").textContent);
        const Drive = courseDrive(jupyter);
        drive = new Drive({ localforage: forage.localforage, storageName: STORE_NAME, storageDrivers: contentsStorageDrivers });
        drive.shelf = new Shelf(await drive.storage);
        await drive.shelf.files.ready();
        if (isBlocked()) {
          warnBlocked(backUp);
          addEventListener("beforeunload", (event) => savers.size && event.preventDefault());
        } else await fileDrafts(drive.shelf);
        await followRename(drive.shelf);
        if (pathInAddress()) keepAddress(drive);
        return drive;
      },
    },
    {
      id: "mclib-lab:cell-executor",
      autoStart: true,
      provides: notebook.INotebookCellExecutor,
      activate: () => ({ runCell: (options) => runners.get(options.notebook)?.run(options) ?? notebook.runCell(options) }),
    },
    {
      id: "mclib-lab:notebooks",
      autoStart: true,
      requires: [notebook.INotebookTracker, lite.IKernelClient],
      activate(app, tracker, kernels) {
        addCommands(app, tracker);
        tracker.widgetAdded.connect((_, panel) => adopt(panel));
        kernels.changed.connect((_, { type, newValue }) => {
          if (type !== "add") return;
          watchStart(newValue);
          newValue.ready.then(keepForOffline).catch(() => {});
        });
        // JupyterLite's own interrupt only drops the cells that are waiting.
        const interrupt = kernels.interrupt.bind(kernels);
        kernels.interrupt = async (id) => {
          const own = [...runners.values()].filter(({ panel }) => panel.sessionContext.session?.kernel?.id === id);
          for (const runner of own) runner.stop();
          if (!own.length) await interrupt(id);
        };
        app.started.then(() => dispatchEvent(new Event("course-loaded")));
      },
    },
  ];
}
