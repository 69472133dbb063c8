// Highlights. A mark is [start, end, kind] in a string's own indices. Where marks overlap, the later one wins.

import { element } from "./dom.js";

/** The kind of mark, or "", at each index of a text. */
export function kindsOf(text, marks) {
  const kinds = new Array(text.length).fill("");
  for (const [start, end, kind] of marks) kinds.fill(kind, start, end);
  return kinds;
}

/** A text as strings and mark elements. */
export function highlighted(text, kinds) {
  const pieces = [];
  for (let start = 0, end = 0; start < text.length; start = end) {
    while (end < text.length && kinds[end] === kinds[start]) end++;
    const piece = text.slice(start, end);
    pieces.push(kinds[start] ? element("mark", kinds[start], piece) : piece);
  }
  return pieces;
}
