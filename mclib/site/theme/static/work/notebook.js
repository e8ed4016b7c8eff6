// Questions about a notebook, as plain JSON: which sheet it is, what the student changed, where each task stands.
import md5 from "../vendor/md5.js";

// In a notebook's metadata: its entry of lab/sheets.json, and `given`, a digest of each cell as handed out.
export const STAMP = "mclib_lab";
// In a check's metadata: `inputs`, a digest of all that its output depends on, and `most`, the points that this output allows.
export const CHECKED = "mclib_checked";

export const text = (cell) => [cell.source ?? ""].flat().join("");
export const gradeId = (cell) => cell.metadata?.nbgrader?.grade_id;
export const stampOf = (notebook) => notebook.metadata?.[STAMP];
export const isNotebook = (content) => Array.isArray(content?.cells) && content.nbformat >= 4;
export const digest = (words) => md5(words).slice(0, 12);
export const digests = (notebook) => Object.fromEntries(notebook.cells.map((cell) => [cell.id, digest(text(cell))]));

export function isLocked(cell) {
  const { solution, grade, locked } = cell.metadata?.nbgrader ?? {};
  return !solution && Boolean(grade || locked);
}

// nbgrader's own checksum, by which a grader tells whether a cell was edited.
export function checksum(cell) {
  const { grade, solution, grade_id, points } = cell.metadata.nbgrader;
  const flags = [grade, solution, isLocked(cell)].map((flag) => (flag ? "True" : "False"));
  const worth = Number.isInteger(points) ? points.toFixed(1) : points;
  return md5([text(cell), cell.cell_type, ...flags, grade_id, grade ? worth : ""].join(""));
}

// Cells are told apart by their ids, which a notebook from an older Jupyter lacks.
export function withIds(notebook) {
  const seen = new Set();
  const cells = notebook.cells.map((cell, position) => {
    let id = cell.id ?? `cell-at-${position}`;
    while (seen.has(id)) id = digest(id);
    seen.add(id);
    return { ...cell, id, metadata: cell.metadata ?? {} };
  });
  return { ...notebook, metadata: notebook.metadata ?? {}, nbformat_minor: Math.max(5, notebook.nbformat_minor ?? 0), cells };
}

// A notebook with no stamp came from a download, or from the first release of the lab. nbgrader's marks say the same.
export function givenOf(notebook) {
  const intact = (cell) => isLocked(cell) || (gradeId(cell) && cell.metadata.nbgrader.checksum === checksum(cell));
  return stampOf(notebook)?.given ?? digests({ cells: notebook.cells.filter(intact) });
}

export const differs = (cell, base) => digest(text(cell)) !== base[cell.id];

// The entry of `sheets` that the notebook is a copy of, whatever it is called now.
export function sheetOf(notebook, sheets) {
  if (stampOf(notebook)) return sheets.find(({ sheet }) => sheet === stampOf(notebook).sheet);
  const answers = new Set(notebook.cells.filter((cell) => cell.metadata?.nbgrader?.solution).map(gradeId));
  const shared = ({ tasks }) => tasks.flatMap((task) => task.answers).filter((id) => answers.has(id)).length;
  const [best] = sheets.toSorted((a, b) => shared(b) - shared(a));
  return best && shared(best) > answers.size / 2 ? best : undefined;
}

const cellsNamed = (cells, ids) => cells.filter((cell) => ids.includes(gradeId(cell)));

// `checks` is the version of the checking code.
export function inputsOf(check, task, cells, checks) {
  return digest(JSON.stringify([checks, ...[check, ...cellsNamed(cells, task.answers)].map(text)]));
}

// `state` is new, started (not checked as it stands), answered (there is no check), failed, partly or done.
export function standing(notebook, task, checksVersion) {
  const given = givenOf(notebook);
  if (!cellsNamed(notebook.cells, task.answers).some((cell) => differs(cell, given))) return { state: "new" };
  if (!task.checks.length) return { state: "answered" };
  const isCurrent = (check) => check.metadata[CHECKED]?.inputs === inputsOf(check, task, notebook.cells, checksVersion);
  const checks = task.checks.map((id) => cellsNamed(notebook.cells, [id]).find(isCurrent));
  const run = checks.filter(Boolean).map(({ metadata }) => ({ most: metadata[CHECKED].most, points: metadata.nbgrader.points }));
  const earned = run.reduce((sum, { most, points }) => sum + Math.min(most, points), 0);
  const passed = ({ most, points }) => most > 0 && most >= points; // a check that is worth no points fails by showing 0
  if (run.every(passed)) return { state: run.length === checks.length ? "done" : "started" };
  return { state: earned ? "partly" : "failed", earned };
}
