// Each answer's draft is stored under a key of its own, so that two tabs lose nothing of each other's.
const { sheet } = document.body.dataset;
const [marker, status] = ["marker", "status"].map((id) => document.getElementById(id));
const answers = [...document.querySelectorAll(".answer")].map((card) => ({
  ...card.dataset,
  card,
  key: `mclib-mark ${card.dataset.code} ${card.dataset.students}`,
  points: card.querySelector("[name=points]"),
  comment: card.querySelector("[name=comment]"),
  boxes: [...card.querySelectorAll("fieldset input")],
}));
let isKept = true;

// Reads a key, after writing it if there is a value.
function stored(key, value) {
  try {
    if (value !== undefined) localStorage.setItem(key, JSON.stringify(value));
    return JSON.parse(localStorage.getItem(key));
  } catch {
    isKept = false;
    return null;
  }
}

function restore() {
  marker.value = stored("mclib-marker") ?? "";
  for (const answer of answers) {
    const draft = stored(answer.key);
    if (!draft) continue;
    answer.points.value = draft.points;
    answer.comment.value = draft.comment;
    for (const [place, box] of answer.boxes.entries()) box.checked = draft.ticks[place];
  }
  refresh();
}

function keep({ key, points, comment, boxes }) {
  stored(key, { points: points.value, comment: comment.value, ticks: boxes.map((box) => box.checked) });
  refresh();
}

function refresh() {
  let marked = 0;
  for (const { card, points, most } of answers) {
    const text = points.value.trim();
    const fits = /^\d*[.,]?\d+$/.test(text) && Number(text.replace(",", ".")) <= Number(most);
    points.setCustomValidity(fits || !text ? "" : `Give a number from 0 to ${Number(most)}.`);
    marked += card.classList.toggle("marked", fits);
  }
  const warning = isKept ? "" : ". This browser keeps nothing: save the table before you leave.";
  status.textContent = `${marked} of ${answers.length} marked${warning}`;
}

// The ticked items of the best route give the points.
function addUp({ card, points, most }) {
  const sums = [...card.querySelectorAll("fieldset")].map((route) =>
    [...route.querySelectorAll(":checked")].reduce((sum, box) => sum + Number(box.value), 0),
  );
  points.value = Math.min(most, Number(Math.max(0, ...sums).toFixed(2)));
}

function offerComments({ comment, task }) {
  const used = new Set(answers.filter((other) => other.task === task).map((other) => other.comment.value));
  comment.list.replaceChildren(...[...used].filter(Boolean).map((text) => new Option(text)));
}

function goTo(answer) {
  answer?.points.focus({ preventScroll: true });
  answer?.points.select();
  answer?.card.scrollIntoView();
}

function onKey(event, answer, place) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || !event.target.matches("input")) return;
  const box = answer.boxes.find((each) => each.dataset.key === event.key);
  if (event.key === "Enter") {
    if (answer.points.reportValidity()) goTo(answers[place + (event.shiftKey ? -1 : 1)]);
  } else if (event.target !== answer.comment && box) {
    box.click();
  } else if (event.target !== answer.comment && event.key === "=") {
    answer.points.value = answer.score;
    keep(answer);
  } else {
    return;
  }
  event.preventDefault();
}

// A quote in front keeps a spreadsheet from running a text as a formula.
const cell = (text) => `"${text.trim().replace(/^(?=[=+\-@＝＋－＠])/, "'").replaceAll('"', '""')}"`;

function save() {
  if (!answers.every((answer) => answer.points.reportValidity())) return;
  const rubric = ({ boxes }) => boxes.flatMap(({ checked, dataset }) => (dataset.item ? `[${checked ? "x" : " "}] ${dataset.item}` : [])).join("\n");
  const rows = answers.map((each) => [sheet, each.task, each.students, each.points.value, each.comment.value, marker.value, rubric(each), each.code]);
  const lines = ["sheet,task,students,points,comment,marker,rubric,code", ...rows.map((row) => row.map(cell).join(","))];
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([`\ufeff${lines.join("\r\n")}\r\n`], { type: "text/csv" }));
  link.download = `${[sheet, "marks", marker.value.trim()].filter(Boolean).join("-")}.csv`;
  link.click();
}

for (const [place, answer] of answers.entries()) {
  answer.card.addEventListener("keydown", (event) => onKey(event, answer, place));
  answer.comment.addEventListener("focus", () => offerComments(answer));
  answer.card.addEventListener("input", (event) => {
    if (answer.boxes.includes(event.target)) addUp(answer);
    keep(answer);
  });
}
marker.addEventListener("input", () => stored("mclib-marker", marker.value));
document.getElementById("save").addEventListener("click", save);
window.addEventListener("storage", restore);
restore();
const next = answers.find((answer) => !answer.points.value);
if (next === answers[0]) next?.points.focus({ preventScroll: true });
else goTo(next);
