// Where the page scrolls to.

import { byId } from "../../common/page/dom.js";

/** The share of the window above which a reply must start, if it is to be read without scrolling. */
const IN_SIGHT = 0.7;

export function landOnPlace(place) {
  if (byId(place)) byId(place).scrollIntoView();
  else scrollTo(0, 0);
}

/** On the top of the transcript, or further down if the reply, or the word searched for, would be out of sight. */
export function landOnReply() {
  const reader = byId("reader");
  if (reader.hidden) return byId("found").scrollIntoView({ block: "center" });
  reader.scrollIntoView();
  if (!reader.contains(document.activeElement)) reader.focus({ preventScroll: true });
  const clear = byId("bar").getBoundingClientRect().bottom;
  const reply = reader.querySelector(".lead-reply");
  const topOf = (target) => target?.getBoundingClientRect().top ?? 0;
  if (topOf(reply) > innerHeight * IN_SIGHT) scrollBy(0, topOf(reply) - clear);
  const hit = reply?.querySelector("mark.search");
  if (topOf(hit) > innerHeight * 0.9) scrollBy(0, topOf(hit) - innerHeight * IN_SIGHT);
}

export function isReading() {
  const { top, bottom } = byId("viewer").getBoundingClientRect();
  return top < innerHeight * IN_SIGHT && bottom > innerHeight * (1 - IN_SIGHT);
}
