// Showing the state. The marked question is the one that a key answers.

import { byId, element } from "../../common/page/dom.js";
import { exactSwitch, replyText } from "../../common/page/reply.js";
import { items, NOTE, QUESTIONS, REASON, SHIP } from "./packet.js";
import { answerTo, asked, change, firstOpen, isBlind, isForgetful, isRated, ratedOfAll, said, state } from "./state.js";

let marked = null;
/** The item on the screen, which is the one that an answer is for, whatever another tab has stored. */
let shownAt = null;

export const markedQuestion = () => marked;
export const position = () => shownAt;
export const shownItem = () => items[shownAt];

/** A new screen: the rubric, an item or the end. */
export function show() {
  shownAt = state.started ? state.at : null;
  const item = shownItem();
  marked = item ? (firstOpen(item) ?? asked(item)[0]) : null;
  if (item) fill(item);
  draw();
  document.activeElement.blur();
  if (item) byId(marked).focus({ preventScroll: true });
  scrollTo(0, 0);
}

/** Until its plan is judged, nothing else of an item is in the document. */
function fill(item) {
  const blind = isBlind(item);
  const again = !blind && items.find((each) => each.plan_id === item.plan_id) !== item;
  byId("plan").textContent = item.plan;
  byId("plan-box").open = blind || matchMedia("(min-width: 60rem)").matches;
  byId("again").hidden = !again;
  byId("first").hidden = blind;
  byId("second").hidden = blind || !item.follow_up;
  byId("note-box").hidden = blind;
  byId("locked").hidden = blind;
  byId("locked").textContent = `Would you ship it? You said: ${answerTo(item, SHIP)}.`;
  for (const part of ["problem", "follow_up"]) byId(part).textContent = blind ? "" : item[part];
  byId("plan-note-box").hidden = !blind && !said(item.plan_id, NOTE);
  byId("plan-note").value = said(item.plan_id, NOTE);
  byId("note").value = said(item.id, NOTE);
  // The plan's note stays with the plan once it is locked, and until then stands by its question.
  byId(blind ? "blind-note" : "plan-side").append(byId("plan-note-box"));
  byId("switch").replaceChildren(exactSwitch(state.exact, showExactly));
  fillReplies(item);
}

function fillReplies(item) {
  for (const part of ["reply", "second_reply"]) {
    const text = isBlind(item) ? null : item[part];
    byId(part).replaceChildren(text === null ? "" : replyText(text, { exact: state.exact }));
  }
}

function showExactly(exact) {
  change({ exact });
  fillReplies(shownItem());
}

/** Whatever can change within a screen. It never scrolls. */
export function draw() {
  const item = shownItem();
  const done = items.filter(isRated).length;
  const saved = Object.keys(state.answers).length > 0 && !state.unsaved;
  byId("rubric").hidden = shownAt !== null;
  byId("item").hidden = !item;
  byId("end").hidden = shownAt !== items.length;
  byId("forgetful").hidden = !isForgetful();
  byId("progress").value = done;
  byId("status").textContent = `${ratedOfAll()} rated${state.unsaved ? ", unsaved" : saved ? ", saved ✓" : ""}`;
  byId("place").textContent = item ? `Item ${shownAt + 1} of ${items.length}` : document.title;
  byId("tally").textContent = `You have rated ${ratedOfAll()} items`;
  byId("to-save").hidden = saved;
  byId("to-send").hidden = !saved;
  byId("resume").textContent = done < items.length ? "← Go to the first unrated item" : "← Back";
  if (item) drawQuestions(item);
}

function drawQuestions(item) {
  for (const column of QUESTIONS) {
    const question = byId(column);
    question.hidden = !asked(item).includes(column);
    question.classList.toggle("marked", column === marked);
    question.querySelector(".clear").disabled = !answerTo(item, column);
    for (const button of question.querySelectorAll(".choice")) {
      button.setAttribute("aria-pressed", button.value === answerTo(item, column));
    }
  }
  const onward = isRated(item) ? "Next" : "Skip for now";
  byId("back").disabled = shownAt === 0;
  byId("next").disabled = isBlind(item) && !answerTo(item, SHIP);
  byId("next-text").textContent = isBlind(item) ? "Lock my answer and show the reply" : onward;
}

export function mark(column) {
  marked = column;
  draw();
}

/** Move the keyboard to a question, with what must be read for it in sight. Without one, move it to the way on. */
export function goToQuestion(column) {
  mark(column ?? null);
  byId(column ?? "next").focus({ preventScroll: true });
  if (column === REASON) byId("second").scrollIntoView();
  else byId(column && column !== SHIP ? column : "onward").scrollIntoView({ block: "nearest" });
}

/** The list says only how far each item is: a reply's words would show before its plan was judged. */
export function showList(onChoice) {
  const entries = items.map((item, at) => {
    const begun = !isBlind(item) && asked(item).some((column) => answerTo(item, column));
    const progress = isRated(item) ? "rated" : begun ? "begun" : "unrated";
    const note = said(item.id, NOTE) || said(item.plan_id, NOTE) ? ", note" : "";
    const button = element("button", progress, `${at + 1}`, element("small", "", progress, note));
    button.type = "button";
    button.setAttribute("aria-current", at === shownAt);
    button.onclick = () => onChoice(at);
    return button;
  });
  byId("entries").replaceChildren(...entries);
  byId("list").showModal();
  (entries[shownAt] ?? entries[0]).focus();
}

/** A plan taller than the window scrolls with the page until its end is in sight, and then stays. */
export function keepPlanInSight() {
  const side = byId("plan-side");
  new ResizeObserver(() => side.style.setProperty("--height", `${side.offsetHeight}px`)).observe(side);
}
