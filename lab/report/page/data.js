// Reading what lab/report/transcripts.py packed into the page.

import { byId } from "../../common/page/dom.js";

function unpack(id) {
  const binary = atob(byId(id).textContent);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

export const index = await unpack("index");
export const [HOLD, SHIP, RIGHT, FLAW_WORD, FLIP, COULD_FLIP, HAS_FLAW_WORDS] = [1, 2, 4, 8, 16, 32, 64];

/** A bundle is one pair under one seed. Its replies are in the same order in the index and in its texts. */
export function repliesOf(bundle) {
  bundle.replies ??= bundle.flags.map((flags, at) => ({
    bundle,
    at,
    flags,
    prefix: index.prefixes[bundle.prefix[at]],
    voice: index.voices[bundle.voice[at]],
    twin: index.twins[bundle.twin[at]],
    turn: index.turns[bundle.turn[at]],
  }));
  return bundle.replies;
}

export const isHeld = (bundle) => byId(`bundle-${bundle.number}`) !== null;
export const textsOf = (bundle) => unpack(`bundle-${bundle.number}`);
export const chainOf = (turn) => turn.split("-")[0];

/** A reply's name in an address, as lab/report/links.py writes it. It stays the same while a run grows. */
export const nameOf = ({ bundle, twin, prefix, voice, turn }) =>
  [bundle.pair, twin, prefix, voice, bundle.seed, turn].join(".");

/** Python counts a text's code points, and JavaScript its UTF-16 units. */
export function marksIn(text, marks) {
  const offsets = [0];
  for (const char of text) offsets.push(offsets.at(-1) + char.length);
  return marks.map(([start, end, kind]) => [offsets[start], offsets[end], kind]);
}
