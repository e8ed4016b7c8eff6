// What the lab tells a student about corrections, storage and the start of Python.
import { STAMP } from "../../../_static/work/notebook.js";
import { addressOf, publishedSheets } from "../../../_static/work/published.js";
import { EARLIER, isEarlier } from "../../../_static/work/shelf.js";
import { isOutdated } from "./drive.js";

const { element } = mcDom;
const SLOW_SECONDS = 90;
const reload = () => location.reload(); // what is not saved yet is left as a draft

function listed({ where, what, removed, added }) {
  const sentence = `${where.replaceAll("`", "")} ${what}.`;
  const lines = [...removed.map((line) => element("del", {}, line)), ...added.map((line) => element("ins", {}, line))];
  return element("li", {}, lines.length ? element("details", {}, element("summary", {}, sentence), ...lines) : sentence);
}

export function announceCorrections(context) {
  const { model, path } = context;
  if (isEarlier(path)) {
    mcNotices.tell("earlier", `This is a copy in “${EARLIER}”. It gets no corrections, and does not count as progress.`);
    return;
  }
  const stamp = model.getMetadata(STAMP);
  if (!stamp) return;
  const { news } = stamp;
  if (news) {
    const text = "This notebook has been corrected since you last opened it. Your answers and your own cells are in place.";
    const markRead = () => {
      model.setMetadata(STAMP, { ...model.getMetadata(STAMP), news: null });
      mcNotices.hide("corrected");
    };
    const details = [element("ul", {}, ...news.changes.map(listed))];
    mcNotices.show("corrected", text, { details, actions: { "Open the version before": addressOf(news.earlier), OK: markRead } });
  }
  // A tab may stay open for weeks.
  document.addEventListener("visibilitychange", async () => {
    const sheet = !document.hidden && (await publishedSheets()).find(({ sheet }) => sheet === stamp.sheet);
    if (!sheet || !isOutdated(stamp, sheet)) return;
    mcNotices.tell("outdated", "This notebook has been corrected. Reload to get the new version, with your work in it.", { Reload: reload });
  });
}

export function watchStart(kernel) {
  const actions = { "Try again": reload };
  mcNotices.show("starting", "Python is starting in your browser. The first time can take a minute.");
  const slow = setTimeout(() => mcNotices.show("starting", "Python is slow to start.", { actions }), SLOW_SECONDS * 1000);
  const failed = () => {
    if (kernel.isDisposed) return; // a restart has taken over
    const text = "Python could not start, because its download broke off. Check your connection. Your work is saved.";
    mcNotices.show("starting", text, { actions, urgent: true });
  };
  kernel.ready.then(() => mcNotices.hide("starting"), failed).finally(() => clearTimeout(slow));
}

export function warnBlocked(saveAll) {
  const text =
    "This browser blocks storage for this site, so your work will be gone when you leave or reload this page. " +
    "Allow site data (cookies) in its settings, or save your work to a file before you go.";
  mcNotices.show("storage", text, { actions: { "Save all work": saveAll, OK: () => mcNotices.hide("storage") }, urgent: true });
}

export function warnUnsaved(error, saveAll) {
  const cause = error.name === "QuotaExceededError" ? "is full" : "has failed";
  const text =
    `Your work is not being saved, because this browser’s storage ${cause}. ` +
    "Save it to a file now. Then free some space on this device, or delete notebooks that you do not need.";
  mcNotices.show("unsaved", text, { actions: { "Save all work": saveAll }, urgent: true });
}

// Without this promise a browser may clear its storage when space is short, and Safari after a week without a visit.
export async function askToKeep(saveAll) {
  const KEY = "multiclass-course:warned";
  const WEEK = 7 * 24 * 3600 * 1000;
  if ((await navigator.storage?.persist?.()) || Date.now() - Number(localStorage.getItem(KEY)) < WEEK) return;
  localStorage.setItem(KEY, Date.now());
  const text = "Your work is saved in this browser, which does not promise to keep it. Save it to a file when you stop.";
  mcNotices.tell("keep", text, { "Save all work": saveAll });
}
