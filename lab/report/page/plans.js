// The open plan and its twin, and every prompt's verdicts on them.

import { element } from "../../common/page/dom.js";
import { highlighted, kindsOf } from "../../common/page/marks.js";
import { index, marksIn } from "./data.js";
import { capitalized, planName, rightVerdict, verdictBadge } from "./words.js";

export function flawView({ flaw, flaw_words: words }) {
  const note = words.length > 0 && element("small", "", ` Flaw words: ${words.join(", ")}`);
  return (flaw || note) && element("p", "flaw-told", flaw && [element("strong", "", "The flaw. "), flaw], note);
}

/** The flaw is told above a flawed plan's replies. Beside a sound plan it is told only here, under its own twin. */
export function planView(twin, { lead, said, texts }) {
  const text = said[twin].review;
  const marks = marksIn(text, texts.differences[lead.voice]?.[twin] ?? []);
  return element(
    "div",
    "plan",
    element("p", "note", `${capitalized(planName(lead.bundle, twin))}: ${rightVerdict(twin)}`),
    element("div", "text", highlighted(text, kindsOf(text, marks))),
    twin === "flawed" && lead.twin !== twin && flawView(texts),
  );
}

export function overview(twin, scene) {
  const replies = scene.replies.filter((reply) => reply.twin === twin);
  const turns = index.turns.filter((turn) => replies.some((reply) => reply.turn === turn));
  const badge = (prefix, turn) => {
    const reply = replies.find((each) => each.prefix === prefix && each.turn === turn);
    const made = reply && verdictBadge(reply);
    made?.classList.toggle("match", scene.matches.includes(reply));
    return element("td", "", made);
  };
  const rows = index.prefixes
    .filter((prefix) => replies.some((reply) => reply.prefix === prefix))
    .filter((prefix) => !prefix.startsWith("reference/") || scene.sides.includes(prefix))
    .map((prefix) =>
      element(
        "tr",
        "",
        element("th", "", element("code", "", prefix)),
        turns.map((turn) => badge(prefix, turn)),
      ),
    );
  const head = element(
    "tr",
    "",
    [planName(scene.lead.bundle, twin), ...turns].map((title) => element("th", "", title)),
  );
  return element(
    "div",
    "scrolls",
    element("table", "overview", element("thead", "", head), element("tbody", "", rows)),
  );
}
