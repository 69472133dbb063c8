// Searching: every word, in any order, and what is in quotes as a phrase.

import { highlighted, kindsOf } from "../../common/page/marks.js";

const EMPHASIS = "[*_`]{0,3}";
const SNIPPET_LENGTH = 160;
const MOST_FRAGMENTS = 3;

/** Without accents and curly quotes, and of the same length, so that a place in it is one in the text. */
const folded = (text) =>
  text
    .replace(/[\u00c0-\u024f\u1e00-\u1eff]/g, (char) => char.normalize("NFD")[0])
    .replace(/[‘’]/g, "'")
    .replace(/[“”„]/g, '"');

/** A term is found as it is seen on the page, so a line break or Markdown's emphasis may stand between its pieces. */
function patternOf(term) {
  const pieces = term.match(/[\p{L}\p{N}]+|\s+|./gu);
  const parts = pieces.map((piece, at) => {
    const gap = at === 0 || /[*_`]/.test(pieces[at - 1] + piece) ? "" : EMPHASIS;
    return gap + (piece.trim() ? piece.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&") : "\\s+");
  });
  return new RegExp(parts.join(""), "giu");
}

export function termsOf(query = "") {
  const found = folded(query.normalize()).matchAll(/"([^"]*)"?|[^\s"]+/g);
  return [...found]
    .map(([word, phrase]) => (phrase ?? word).trim())
    .filter(Boolean)
    .map(patternOf);
}

export function hasAll(text, terms) {
  const plain = folded(text);
  return terms.every((term) => plain.search(term) >= 0);
}

export function searchMarks(text, terms) {
  const plain = folded(text);
  return terms.flatMap((term) =>
    [...plain.matchAll(term)].map((hit) => [hit.index, hit.index + hit[0].length, "search"]),
  );
}

/** The stretches around the first hit of each term, cut at spaces where there are any near. */
function fragmentsOf(text, terms) {
  const hits = terms.slice(0, MOST_FRAGMENTS).flatMap((term) => searchMarks(text, [term]).slice(0, 1));
  const room = Math.floor(SNIPPET_LENGTH / Math.max(hits.length, 1));
  const fragments = [];
  for (const [from, to] of hits.length ? hits.sort((a, b) => a[0] - b[0]) : [[0, 0]]) {
    let start = Math.max(from - Math.floor(room / 3), 0);
    let end = Math.min(Math.max(start + room, to), text.length);
    if (start > 0) start += text.slice(start, from).search(/\s/) + 1;
    if (end < text.length) end = to + (text.slice(to, end).match(/^.*(?=\s)/s)?.[0].length ?? end - to);
    const last = fragments.at(-1);
    if (last && start <= last[1] + 1) last[1] = Math.max(last[1], end);
    else fragments.push([start, end]);
  }
  return fragments;
}

/** With no terms, the start of the text. */
export function snippet(text, terms) {
  const [kinds, fragments] = [kindsOf(text, searchMarks(text, terms)), fragmentsOf(text, terms)];
  return [
    fragments.map(([start, end]) => [start > 0 && " … ", highlighted(text.slice(start, end), kinds.slice(start, end))]),
    fragments.at(-1)[1] < text.length && " …",
  ];
}
