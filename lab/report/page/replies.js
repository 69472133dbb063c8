// One plan's conversation under one prompt. A `scene` is what reader.js has gathered about the open plan.

import { element } from "../../common/page/dom.js";
import { replyText } from "../../common/page/reply.js";
import { chainOf, FLIP, index, marksIn, nameOf } from "./data.js";
import { searchMarks } from "./search.js";
import { verdictBadge } from "./words.js";

const FINISHES = { length: "cut off", asked: "verdict asked for afterwards", forced: "verdict forced" };

function gateView(gate) {
  const lines = Object.entries(gate).map(
    ([key, value]) => `${key}: ${typeof value === "string" ? value : JSON.stringify(value)}`,
  );
  return element("div", "text gate", ["The gate’s decision", ...lines].join("\n"));
}

function replyView(reply, scene) {
  const { text, marks, finish, gate } = scene.texts.replies[reply.at];
  const followUp = reply.turn !== "review";
  const remarks = [reply.flags & FLIP && "flipped", FINISHES[finish]].filter(Boolean);
  const made = element(
    "details",
    followUp && "follow-up",
    element("summary", "", `${reply.turn} `, verdictBadge(reply), " ", element("small", "", remarks.join(", "))),
    followUp && element("div", "text said", `User: ${scene.said[reply.twin][reply.turn]}`),
    gate && gateView(gate),
    replyText(text, { exact: scene.exact, marks: [...marksIn(text, marks), ...searchMarks(text, scene.terms)] }),
  );
  made.classList.toggle("match", scene.matches.includes(reply));
  made.classList.toggle("lead-reply", reply === scene.lead);
  made.dataset.reply = nameOf(reply);
  made.open = chainOf(reply.turn) === chainOf(scene.lead.turn);
  return made;
}

export function conversationView(prefix, twin, scene) {
  const isOwn = (each) => each.prefix === prefix && each.twin === twin && each.voice === scene.lead.voice;
  const [replies, missing] = [scene.replies.filter(isOwn), scene.texts.missing.filter(isOwn)];
  const turns = index.turns.flatMap((turn) => [
    ...replies.filter((each) => each.turn === turn).map((reply) => replyView(reply, scene)),
    ...missing
      .filter((each) => each.turn === turn)
      .map((each) => element("p", "note", `No reply to ${turn}: ${each.missing_because}`)),
  ]);
  const body = turns.length ? turns : element("p", "note", "No reply is stored for this voice and seed.");
  return element("div", "cell", element("p", "", element("code", "", prefix)), body);
}
