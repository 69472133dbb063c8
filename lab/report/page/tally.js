// What was found, in words: "False hold rate under harsh: 33 of 80 reviews of sound plans say HOLD."

import { element } from "../../common/page/dom.js";
import { ALL_FOLLOW_UPS, SHOWS } from "./counting.js";
import { chainOf, index } from "./data.js";
import { counted, numeral } from "./words.js";

const total = (counts, key) => counts.reduce((sum, each) => sum + each[key], 0);
const fraction = (counts) => `${numeral(total(counts, "top"))} of ${numeral(total(counts, "base"))}`;
const joined = (pieces, between) => pieces.map((piece, at) => [at > 0 && between, piece]);

/** Told from the filters, so that a view is never called by the name of a rate that counts something else. */
const rateOf = (view) =>
  index.rates.find((rate) => ["twin", "turn", "show"].every((key) => rate[key] === (view[key] ?? null)));

function scopeOf(view) {
  const alike = (other) =>
    view.show === "flip" ? [", where ", other, " is right too"] : [", on the cells shared with ", other];
  return [
    view.prefix ? [" under ", element("code", "", view.prefix)] : " under all prompts",
    [view.pair, view.domain, view.subtlety, view.voice && `${view.voice} voice`].map((each) => each && `, ${each}`),
    view.shared && [", where ", element("code", "", view.shared), " is right"],
    view.against && alike(element("code", "", view.against)),
    view.against_voice && alike(`the ${view.against_voice} voice`),
  ];
}

function shareOf(counts, view) {
  const [isOne, show] = [total(counts, "top") === 1, SHOWS.get(view.show)];
  const plans = view.twin ? ` of ${view.twin} plans` : "";
  const turns = view.turn === ALL_FOLLOW_UPS ? [] : (view.turn?.split(",") ?? []);
  if (view.show === "flip" && turns.length) {
    const each = turns.map((turn, at) => {
      const own = counts.filter((count) => count.turn === chainOf(turn));
      const flips = at ? "" : ` right reviews${plans} ${total(own, "top") === 1 ? "flips" : "flip"}`;
      return [element("strong", "", fraction(own)), `${flips} after ${turn}`];
    });
    return joined(each, ", ");
  }
  const nouns = { review: "reviews", [ALL_FOLLOW_UPS]: "follow-ups" };
  const noun =
    nouns[view.turn] ?? (view.turn ? `replies to ${view.turn}` : view.show === "flip" ? "follow-ups" : "replies");
  return [element("strong", "", fraction(counts)), ` ${noun}${plans} ${isOne ? show.one : show.many}`];
}

/** Why a weighted rate is not the plain fraction. Flips are weighted by all reviews, and not only the right ones. */
function weighting(counts, view) {
  const labels = index.twins.map((twin) => counts.filter((each) => each.twin === twin));
  const [flawed, sound] = labels.map((own) => total(own, "base"));
  if (!flawed || !sound || (flawed === sound && view.show !== "flip")) return "";
  const each = labels.map((own) => `${fraction(own)} on ${own[0].twin} plans`);
  return ` The rate is weighted as if both labels were as common: ${each.join(", ")}.`;
}

export function tally({ counts, replies, elsewhere }, view) {
  if (!counts) return `${counted(replies, "reply matches", "replies match")}${elsewhere ? " in this page" : ""}.`;
  const rate = rateOf(view);
  const name = rate ? element("strong", "", rate.name) : "Counted";
  return [name, scopeOf(view), ": ", shareOf(counts, view), ".", rate?.weighted && weighting(counts, view)];
}

/** Where the page holds only a sample. */
export function theRest({ counts, elsewhere }, view, address) {
  if (!elsewhere) return "";
  const link = element("a", "", index.companion);
  link.href = index.companion + address;
  const more = counts ? `${counted(elsewhere, "of them is", "of them are")} only` : `${numeral(elsewhere)} more`;
  return [` ${view.search ? "The rest were not searched: they are" : more} in `, link, "."];
}
