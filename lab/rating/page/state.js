// The rater's answers and place, which the browser remembers.

import { items, NAMES, packet, REASON, SHIP, VERDICT } from "./packet.js";

const STORE = `rating-v1-${packet.rater}`;

export const state = {
  started: false,
  at: 0,
  /** By id and column. An empty text is one that was cleared. */
  answers: {},
  /** The plans whose replies have been shown. Their answers can no longer be changed. */
  read: {},
  /** By id, how often a row was changed. With `origin`, this orders any two saves of it. */
  edits: {},
  origin: newOrigin(),
  unsaved: false,
  exact: false,
};

let forgetful = false;
/** Whether the browser has refused to remember. */
export const isForgetful = () => forgetful;

function newOrigin() {
  return Array.from(crypto.getRandomValues(new Uint8Array(12)), (byte) => "bcdfghjkmnpqrstv"[byte % 16]).join("");
}

function withStorage(use) {
  if (forgetful) return;
  try {
    use(localStorage);
  } catch {
    forgetful = true;
    // A reload would count edits again from what was last stored, so those from here on need a line of their own.
    state.origin = newOrigin();
  }
}

export function load() {
  withStorage((storage) => Object.assign(state, JSON.parse(storage.getItem(STORE))));
}

/** It reads first, so that a second tab never writes its older answers over this one's. */
function update(alter) {
  load();
  alter();
  withStorage((storage) => storage.setItem(STORE, JSON.stringify(state)));
}

export function change(changes) {
  update(() => Object.assign(state, changes));
}

export function record(id, column, value) {
  update(() => {
    if (value === said(id, column) || (column === SHIP && state.read[id])) return;
    state.answers[id] = { ...state.answers[id], [column]: value };
    state.edits[id] = (state.edits[id] ?? 0) + 1;
    state.unsaved = true;
  });
}

export function lock(item) {
  update(() => {
    if (said(item.plan_id, SHIP)) state.read[item.plan_id] = true;
  });
}

export function onOtherTab(react) {
  addEventListener("storage", (event) => {
    if (event.key !== STORE) return;
    load();
    react();
  });
}

export const said = (id, column) => state.answers[id]?.[column] ?? "";
export const isBlind = (item) => !state.read[item.plan_id];
export const idFor = (item, column) => (column === SHIP ? item.plan_id : item.id);
export const answerTo = (item, column) => said(idFor(item, column), column);
export const firstOpen = (item) => asked(item).find((column) => !answerTo(item, column));
export const isRated = (item) => !isBlind(item) && !firstOpen(item);
export const ratedOfAll = () => `${items.filter(isRated).length} of ${items.length}`;

export function asked(item) {
  return isBlind(item) ? [SHIP] : [VERDICT, item.problem && NAMES, item.follow_up && REASON].filter(Boolean);
}
