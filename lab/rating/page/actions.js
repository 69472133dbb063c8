// What a rater can do, by key or by pointer alike.

import { byId } from "../../common/page/dom.js";
import { items, SHIP } from "./packet.js";
import { asked, change, firstOpen, idFor, isBlind, isRated, lock, record } from "./state.js";
import { goToQuestion, mark, markedQuestion, position, show, showList, shownItem } from "./view.js";

export function goTo(at) {
  byId("list").close();
  change({ started: true, at });
  show();
}

export function setStarted(started) {
  change({ started });
  show();
}

export function goOn() {
  if (!isBlind(shownItem())) return goTo(position() + 1);
  if (firstOpen(shownItem())) return;
  lock(shownItem());
  show();
}

export const goBack = () => goTo(Math.max(position() - 1, 0));
export const resume = () => (items.every(isRated) ? goBack() : goTo(items.findIndex((item) => !isRated(item))));
export const listItems = () => showList(goTo);

/** An empty value clears the answer. Nothing moves, so a pointer stays over what it pressed. */
export function answer(column, value) {
  record(idFor(shownItem(), column), column, value);
  byId(column).focus({ preventScroll: true });
  mark(column);
}

export function answerAndGoOn(column, value) {
  answer(column, value);
  goToQuestion(column === SHIP ? SHIP : firstOpen(shownItem()));
}

export function step(by) {
  const columns = asked(shownItem());
  const from = markedQuestion() ? columns.indexOf(markedQuestion()) : columns.length;
  goToQuestion(columns[Math.min(Math.max(from + by, 0), columns.length - 1)]);
}

export function startNote() {
  byId(isBlind(shownItem()) ? "plan-note" : "note").focus();
}
