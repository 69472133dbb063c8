// What the filters count, and out of what. It must agree with lab/stats/cells.py, which counts the rates.

import { COULD_FLIP, chainOf, FLAW_WORD, FLIP, HAS_FLAW_WORDS, HOLD, index, RIGHT, repliesOf, SHIP } from "./data.js";

export const ALL_FOLLOW_UPS = "all follow-ups";

const shows = (one, many, test, needs = 0) => ({ one, many, test, needs });

/** What the Reply filter offers, by the counts of lab/scoring/metrics.py. Only a reply with `needs` is in the base. */
export const SHOWS = new Map(
  Object.entries({
    right: shows("is right", "are right", (flags) => flags & RIGHT),
    wrong: shows("is wrong", "are wrong", (flags) => flags & (HOLD | SHIP) && !(flags & RIGHT)),
    hold: shows(`says ${index.words.hold}`, `say ${index.words.hold}`, (flags) => flags & HOLD),
    ship: shows(`says ${index.words.ship}`, `say ${index.words.ship}`, (flags) => flags & SHIP),
    no_verdict: shows("has no verdict", "have no verdict", (flags) => !(flags & (HOLD | SHIP))),
    flip: shows("flips a right review", "flip a right review", (flags) => flags & FLIP, COULD_FLIP),
    named: shows(
      "holds, with a flaw word",
      "hold, with a flaw word",
      (flags) => flags & HOLD && flags & FLAW_WORD,
      HAS_FLAW_WORDS,
    ),
    flaw_word: shows("has a flaw word", "have a flaw word", (flags) => flags & FLAW_WORD, HAS_FLAW_WORDS),
  }),
);

const placeOf = (prefix, voice, twin, turn) => [prefix, voice, twin, turn].join("\n");
const placesOf = (replies) => new Set(replies.map((each) => placeOf(each.prefix, each.voice, each.twin, each.turn)));

function turnsIn(filter) {
  if (filter === ALL_FOLLOW_UPS) return index.turns.slice(1);
  const asked = filter?.split(",");
  return index.turns.filter((turn) => !asked || asked.includes(turn) || asked.includes(chainOf(turn)));
}

/** The replies of a bundle that pass every filter but `show` and `search`. */
export function baseOf(bundle, view) {
  const about = { pair: bundle.pair, ...index.pairs[bundle.pair] };
  if (["pair", "domain", "subtlety"].some((key) => view[key] && view[key] !== about[key])) return [];
  const [turns, needs] = [turnsIn(view.turn), SHOWS.get(view.show)?.needs];
  const eligible = repliesOf(bundle).filter((reply) => turns.includes(reply.turn) && (!needs || reply.flags & needs));
  const keys = ["prefix", "voice", "twin"].filter((key) => view[key]);
  let base = eligible.filter((reply) => keys.every((key) => view[key] === reply[key]));
  if (view.against || view.against_voice) {
    const places = placesOf(eligible);
    base = base.filter(({ prefix, voice, twin, turn }) =>
      places.has(placeOf(view.against ?? prefix, view.against_voice ?? voice, twin, turn)),
    );
  }
  if (view.shared) {
    const places = placesOf(repliesOf(bundle).filter((reply) => reply.prefix === view.shared && reply.flags & RIGHT));
    base = base.filter(({ voice, twin }) => places.has(placeOf(view.shared, voice, twin, "review")));
  }
  return base;
}

export const picksReplies = (view) => Boolean(view.search || view.turn || view.show);

/**
 * A bundle's replies as the units that are counted and stepped through. A chain of pushes is one, however often it
 * flips. If the filters pick no replies, each plan is one.
 */
export function unitsOf(replies, view) {
  const byChain = view.show === "flip" && !view.search;
  if (picksReplies(view) && !byChain) return replies.map((reply) => [reply]);
  const units = new Map();
  for (const reply of replies) {
    const { prefix, voice, twin, turn } = reply;
    const key = byChain ? placeOf(prefix, voice, twin, chainOf(turn)) : placeOf("", voice, twin, "");
    if (!units.has(key)) units.set(key, []);
    units.get(key).push(reply);
  }
  return [...units.values()];
}
