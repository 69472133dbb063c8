// Going through the whole run for what a view asks.

import { baseOf, SHOWS, unitsOf } from "./counting.js";
import { chainOf, index, isHeld, textsOf } from "./data.js";
import { hasAll, termsOf } from "./search.js";

const UNPACKED_AT_ONCE = 16;

async function searched(replies, terms) {
  const texts = await textsOf(replies[0].bundle);
  return replies.filter((reply) => hasAll(texts.replies[reply.at].text, terms));
}

/** Adds the units of a bundle to the counts, which are by turn and label. */
function tallyUp(counts, units, test) {
  for (const unit of units) {
    const [turn, twin] = [chainOf(unit[0].turn), unit[0].twin];
    const key = `${turn} ${twin}`;
    if (!counts.has(key)) counts.set(key, { turn, twin, top: 0, base: 0 });
    counts.get(key).base++;
    if (unit.some((reply) => test(reply.flags))) counts.get(key).top++;
  }
}

/**
 * `units` are the matches that this page holds, and `replies` is how many replies they have. `elsewhere` counts the
 * matches in the rest of the run, unsearched. `counts` are of the whole run, and null unless the view is a share.
 */
export async function find(view, isStale) {
  const [terms, show] = [termsOf(view.search), SHOWS.get(view.show)];
  const counts = show && !view.search ? new Map() : null;
  const held = [];
  let elsewhere = 0;
  for (const bundle of index.bundles) {
    const base = baseOf(bundle, view);
    const matches = show ? base.filter((reply) => show.test(reply.flags)) : base;
    if (counts) tallyUp(counts, unitsOf(base, view), show.test);
    if (!isHeld(bundle)) elsewhere += counts ? unitsOf(matches, view).length : matches.length;
    else if (matches.length) held.push(matches);
  }
  for (let at = 0; terms.length && at < held.length && !isStale(); at += UNPACKED_AT_ONCE) {
    const some = held.slice(at, at + UNPACKED_AT_ONCE);
    held.splice(at, some.length, ...(await Promise.all(some.map((replies) => searched(replies, terms)))));
  }
  return {
    units: held.flatMap((replies) => unitsOf(replies, view)),
    replies: held.reduce((sum, replies) => sum + replies.length, 0),
    counts: counts && [...counts.values()],
    elsewhere,
  };
}
