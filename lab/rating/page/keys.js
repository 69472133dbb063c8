// The keyboard. Keys that scroll are left to the browser.

import { byId } from "../../common/page/dom.js";
import { answer, answerAndGoOn, goBack, goOn, listItems, setStarted, startNote, step } from "./actions.js";
import { isDoubledKey } from "./repeats.js";
import { save } from "./saving.js";
import { markedQuestion, position, shownItem } from "./view.js";

/** These change no answer, so they may be pressed as fast as one likes. */
const MOVES = ["arrowleft", "j", "k"];

export function onKey(event) {
  const key = event.key.toLowerCase();
  const doubled = isDoubledKey(event);
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches("textarea")) {
    if (key === "escape") event.target.blur();
    return;
  }
  const pressesControl = ["enter", " "].includes(key) && event.target.matches("button, summary");
  const action = pressesControl || document.querySelector("dialog[open]") ? null : actionFor(key);
  if (doubled && !MOVES.includes(key)) {
    if (action || pressesControl) event.preventDefault();
  } else if (action) {
    event.preventDefault();
    action();
  }
}

function actionFor(key) {
  if (key === "l") return listItems;
  if (position() === null) return { enter: () => setStarted(true) }[key];
  if (!shownItem()) return { enter: save, arrowleft: goBack }[key];
  return answerFor(key) ?? ITEM_KEYS[key];
}

const ITEM_KEYS = {
  enter: goOn,
  arrowright: goOn,
  arrowleft: goBack,
  j: () => step(1),
  k: () => step(-1),
  "/": startNote,
};

function answerFor(key) {
  const column = markedQuestion();
  if (!column) return null;
  if (["backspace", "delete"].includes(key)) return () => answer(column, "");
  const choice = [...byId(column).querySelectorAll(".choice")].find((button) => button.dataset.key === key);
  return choice && (() => answerAndGoOn(column, choice.value));
}
