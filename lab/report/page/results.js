// The list of matches: one page of it, with a snippet of each.

import { element } from "../../common/page/dom.js";
import { picksReplies } from "./counting.js";
import { index, textsOf } from "./data.js";
import { snippet, termsOf } from "./search.js";
import { planName, verdictBadge } from "./words.js";

export const PAGE_SIZE = 6;
export const pageStart = (at) => at - (at % PAGE_SIZE);

/** The reply that stands for a unit. Of a whole plan's, that is a review under a prompt being tested. */
export function leadOf(unit, view) {
  const reviews = picksReplies(view) ? [] : unit.filter((reply) => reply.turn === "review");
  const wanted = [view.read, ...index.prefixes.filter((prefix) => prefix !== index.baseline)];
  return wanted.flatMap((prefix) => reviews.filter((reply) => reply.prefix === prefix))[0] ?? unit[0];
}

async function resultRow(reply, terms) {
  const { bundle, twin, prefix, voice, turn } = reply;
  const { text } = (await textsOf(bundle)).replies[reply.at];
  const facts = [planName(bundle, twin), prefix, turn, `${voice}, seed ${bundle.seed}`].join(" · ");
  return element(
    "button",
    "",
    element("span", "", element("strong", "", bundle.pair), " ", element("small", "", facts), " ", verdictBadge(reply)),
    element("span", "snippet", snippet(text, terms)),
  );
}

/** The rows of the page that holds unit `at`. `onChoose` is given a row's number among all units. */
export async function resultRows(units, at, view, onChoose) {
  const [start, terms] = [pageStart(at), termsOf(view.search)];
  const rows = await Promise.all(
    units.slice(start, start + PAGE_SIZE).map((unit) => resultRow(leadOf(unit, view), terms)),
  );
  for (const [n, row] of rows.entries()) {
    row.ariaCurrent = String(start + n === at);
    row.onclick = () => onChoose(start + n);
  }
  return rows;
}
