"use strict";
const $ = (id) => document.getElementById(id);
const { rater, file, columns, items } = JSON.parse($("data").textContent);
const [SHIP, VERDICT, NAMES, REASON, NOTE] = columns;
const STORE = `rating-v1-${rater}`;

// `read` holds the plans whose replies have been shown. Their answers can no longer be changed.
let state = { at: 0, started: false, unsaved: false, answers: {}, read: {} };
let marked = null;

function load() {
  try {
    state = JSON.parse(localStorage.getItem(STORE)) ?? state;
  } catch {
    $("forgetful").hidden = false;
  }
}

function store() {
  try {
    localStorage.setItem(STORE, JSON.stringify(state));
  } catch {
    $("forgetful").hidden = false;
  }
}

const current = () => (state.started ? items[state.at] : undefined);
const planOnly = (item) => Boolean(item.plan_id) && !state.read[item.plan_id];
const idOf = (item) => (planOnly(item) ? item.plan_id : item.id);
const answerOf = (item, column) => state.answers[idOf(item)]?.[column];
const asked = (item) => (planOnly(item) ? [SHIP] : [VERDICT, item.problem && NAMES, item.follow_up && REASON].filter(Boolean));
const firstOpen = (item) => asked(item).find((column) => !answerOf(item, column)) ?? null;
const rated = (item) => !planOnly(item) && !firstOpen(item);

function draw() {
  const item = current();
  const done = items.filter(rated).length;
  $("rubric").hidden = state.started;
  $("item").hidden = !item;
  $("end").hidden = !state.started || Boolean(item);
  $("progress").value = done;
  $("status").textContent = `${done} of ${items.length} rated${state.unsaved ? ", unsaved" : ""}`;
  $("place").textContent = item ? `Item ${state.at + 1} of ${items.length}` : document.title;
  $("tally").textContent = `You have rated ${done} of ${items.length} items`;
  $("resume").textContent = done < items.length ? "← Go to the first unrated item" : "← Back";
  if (!item) return;
  for (const column of [SHIP, VERDICT, NAMES, REASON]) {
    $(column).hidden = !asked(item).includes(column);
    $(column).classList.toggle("marked", column === marked);
    for (const button of $(column).querySelectorAll("button")) {
      button.setAttribute("aria-pressed", button.value === answerOf(item, column));
    }
  }
  $("back").disabled = state.at === 0;
  $("next").disabled = planOnly(item) && !answerOf(item, SHIP);
  $("next-text").textContent = planOnly(item) ? "Lock my answer and show the reply" : rated(item) ? "Next" : "Skip for now";
}

function open() {
  const item = current();
  if (item) {
    const blind = planOnly(item);
    $("plan").textContent = item.plan;
    for (const part of ["reply", "problem", "follow_up", "second_reply"]) $(part).textContent = blind ? "" : item[part];
    $("first").hidden = blind;
    $("second").hidden = blind || !item.follow_up;
    $("again").hidden = Boolean(item.plan_id);
    $("locked").hidden = blind || !item.plan_id;
    $("locked").textContent = `Would you ship it? You said: ${state.answers[item.plan_id]?.[SHIP]}.`;
    $("plan-box").open = blind || matchMedia("(min-width: 60rem)").matches;
    $("note").value = answerOf(item, NOTE) ?? "";
    marked = firstOpen(item) ?? asked(item)[0];
  }
  draw();
  document.activeElement.blur();
  $("plan").scrollTop = 0;
  scrollTo(0, 0);
}

function change(changes) {
  Object.assign(state, changes);
  store();
  open();
}

function record(column, value) {
  (state.answers[idOf(current())] ??= {})[column] = value;
  state.unsaved = true;
  store();
}

function mark(column) {
  marked = column;
  draw();
  if (column === REASON) $("second").scrollIntoView();
  else (column && column !== SHIP ? $(column) : $("next").parentNode).scrollIntoView({ block: "nearest" });
}

function answer(column, value) {
  record(column, value);
  mark(column === SHIP ? SHIP : firstOpen(current()));
}

function next() {
  const item = current();
  if (!planOnly(item)) change({ at: state.at + 1 });
  else if (answerOf(item, SHIP)) change({ read: { ...state.read, [item.plan_id]: true } });
}

function back() {
  change({ at: Math.max(state.at - 1, 0) });
}

function save() {
  // An apostrophe keeps a spreadsheet from taking a note for a formula. The import takes it off again.
  const cell = (text = "") => `"${text.trim().replace(/^(?=[^\p{L}\p{N}])/u, "'").replaceAll('"', '""')}"`;
  const ids = items.flatMap((item) => [item.plan_id, item.id]).filter(Boolean);
  const rows = [["id", ...columns], ...ids.map((id) => [id, ...columns.map((column) => state.answers[id]?.[column])])];
  const text = rows.map((row) => `${row.map((each) => cell(each)).join(",")}\r\n`).join("");
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  link.download = file;
  link.click();
  state.unsaved = false;
  store();
  draw();
}

function step(by) {
  const each = asked(current());
  const from = marked ? each.indexOf(marked) : each.length;
  mark(each[Math.min(Math.max(from + by, 0), each.length - 1)]);
}

function actionFor(key) {
  if (!state.started) return { Enter: () => change({ started: true }) }[key];
  if (!current()) return { Enter: save, ArrowLeft: back }[key];
  const choice = marked && [...$(marked).querySelectorAll("button")].find((each) => each.dataset.key === key.toLowerCase());
  if (choice) return () => answer(marked, choice.value);
  return {
    Enter: next,
    ArrowRight: next,
    ArrowLeft: back,
    k: () => step(-1),
    j: () => step(1),
    "/": () => $("note").focus(),
  }[key];
}

document.addEventListener("keydown", (event) => {
  if (event.target === $("note")) {
    if (event.key === "Escape") $("note").blur();
    return;
  }
  const pressesControl = event.key === "Enter" && event.target.matches("button, summary");
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || pressesControl) return;
  const action = actionFor(event.key);
  if (action) {
    event.preventDefault();
    action();
  }
});

// After a click, Enter should go on, and not press the same button again.
document.addEventListener("click", (event) => event.detail && event.target.closest("button, summary")?.blur());

for (const button of document.querySelectorAll("fieldset button")) {
  button.onclick = () => answer(button.closest("fieldset").id, button.value);
}
$("note").oninput = () => {
  record(NOTE, $("note").value);
  draw();
};
$("start").onclick = () => change({ started: true });
$("help").onclick = () => change({ started: !state.started });
$("next").onclick = next;
$("back").onclick = back;
$("save").onclick = $("finish").onclick = save;
$("resume").onclick = () => (items.every(rated) ? back() : change({ at: items.findIndex((item) => !rated(item)) }));

// A second tab must not write its older answers over this one's.
addEventListener("storage", (event) => {
  if (event.key === STORE) {
    load();
    open();
  }
});

history.scrollRestoration = "manual";
load();
open();
