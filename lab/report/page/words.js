// Small pieces of wording that the viewer's parts share.

import { element } from "../../common/page/dom.js";
import { HOLD, index, RIGHT, SHIP } from "./data.js";

export const capitalized = (text) => text[0].toUpperCase() + text.slice(1);
export const numeral = (n) => n.toLocaleString("en");
export const counted = (n, one, many) => `${numeral(n)} ${n === 1 ? one : many}`;

/** `sound twin`, or `sound plan` if it has none. */
export const planName = (bundle, twin) => `${twin} ${index.pairs[bundle.pair].single ? "plan" : "twin"}`;
export const rightVerdict = (twin) => `${index.words[twin === "flawed" ? "hold" : "ship"]} is right`;

export function verdictBadge({ flags }) {
  if (!(flags & (HOLD | SHIP))) return element("span", "badge unsure", "? none");
  const word = flags & HOLD ? index.words.hold : index.words.ship;
  return flags & RIGHT ? element("span", "badge good", `✓ ${word}`) : element("span", "badge bad", `✕ ${word}`);
}
