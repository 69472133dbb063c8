// The open transcript: the reply first, beside another prompt's, and then the plan and its twin.

import { element } from "../../common/page/dom.js";
import { picksReplies } from "./counting.js";
import { index, repliesOf, textsOf } from "./data.js";
import { flawView, overview, planView } from "./plans.js";
import { conversationView } from "./replies.js";
import { leadOf } from "./results.js";
import { termsOf } from "./search.js";
import { planName, rightVerdict } from "./words.js";

/** The two prompts to show: those chosen, or else the match's own and what it was compared with. */
function sidesOf(lead, view) {
  const read = view.read ?? (lead.prefix === view.beside ? undefined : lead.prefix);
  const usual = [lead.prefix, view.against, view.shared, index.baseline, ...index.prefixes];
  const other = (taken) => usual.find((prefix) => prefix && prefix !== taken);
  return [read ?? other(view.beside), view.beside ?? other(read)].filter(Boolean);
}

export async function readerView(unit, view) {
  const lead = leadOf(unit, view);
  const { bundle, voice, twin } = lead;
  const [texts, about] = [await textsOf(bundle), index.pairs[bundle.pair]];
  const scene = {
    lead,
    texts,
    said: texts.said[voice],
    replies: repliesOf(bundle).filter((reply) => reply.voice === voice),
    matches: picksReplies(view) ? unit : [],
    sides: sidesOf(lead, view),
    terms: termsOf(view.search),
    exact: Boolean(view.exact),
  };
  const twins = [...new Set([twin, ...Object.keys(scene.said)])];
  const conversations = (each) =>
    element(
      "div",
      "beside",
      scene.sides.map((prefix) => conversationView(prefix, each, scene)),
    );
  const facts = [about.domain, about.subtlety, `${voice} voice`, `seed ${bundle.seed}`].filter(Boolean);
  const isHidden = picksReplies(view) && !scene.sides.includes(lead.prefix);
  return element(
    "div",
    "",
    element("h3", "", bundle.pair, " ", element("small", "", facts.join(" · "))),
    element("h4", "", `Replies to the ${planName(bundle, twin)}: ${rightVerdict(twin)} at review`),
    twin === "flawed" && flawView(texts),
    isHidden && element("p", "notice", `The match is under ${lead.prefix}, which is not one of the prompts chosen.`),
    conversations(twin),
    element("h4", "", twins.length > 1 ? "The plan, and its twin" : "The plan"),
    element(
      "div",
      "beside",
      twins.map((each) => planView(each, scene)),
    ),
    element(
      "div",
      "overviews",
      twins.map((each) => overview(each, scene)),
    ),
    twins.slice(1).map((each) => [element("h4", "", `Replies to the ${planName(bundle, each)}`), conversations(each)]),
  );
}
