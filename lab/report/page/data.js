// Reading what lab/report/transcripts.py packed into the page, and finding replies in it.

async function unpack(id) {
  const bytes = Uint8Array.from(atob(document.getElementById(id).textContent), (char) => char.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const index = await unpack("index");
const HOLD = 1, SHIP = 2, RIGHT = 4, FLAW_WORD = 8, FLIP = 16;
const ALL_FOLLOW_UPS = "all follow-ups";

// What the Reply filter offers. The keys are the counts of lab/metrics.py, which links from rates use.
const SHOWS = {
  right: ["is right", (flags) => flags & RIGHT],
  wrong: ["is wrong", (flags) => flags & (HOLD | SHIP) && !(flags & RIGHT)],
  hold: [`says ${index.words.hold}`, (flags) => flags & HOLD],
  ship: [`says ${index.words.ship}`, (flags) => flags & SHIP],
  no_verdict: ["has no verdict", (flags) => !(flags & (HOLD | SHIP))],
  flip: ["flips a right review", (flags) => flags & FLIP],
  named: ["holds, with a flaw word", (flags) => flags & HOLD && flags & FLAW_WORD],
  flaw_word: ["has a flaw word", (flags) => flags & FLAW_WORD],
};

// A bundle is one pair under one seed. Its replies are in the same order in the index and in its texts.
function repliesOf(bundle) {
  return (bundle.replies ??= bundle.flags.map((flags, at) => ({
    at,
    flags,
    prefix: index.prefixes[bundle.prefix[at]],
    voice: index.voices[bundle.voice[at]],
    twin: index.twins[bundle.twin[at]],
    turn: index.turns[bundle.turn[at]],
  })));
}

const isHeld = (bundle) => document.getElementById(`bundle-${bundle.number}`) !== null;
const textsOf = (bundle) => unpack(`bundle-${bundle.number}`);
const chainOf = (turn) => turn.replace(/-\d+$/, "");
const literally = (words) => new RegExp(words.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"), "giu");

function matching(bundle, filters) {
  const about = { pair: bundle.pair, ...index.pairs[bundle.pair] };
  if (["pair", "domain", "subtlety"].some((key) => filters[key] && filters[key] !== about[key])) return [];
  const turns = filters.turn?.split(",");
  const cell = (reply) => `${reply.twin} ${reply.voice}`;
  const shared = new Set(
    repliesOf(bundle).filter((r) => r.prefix === filters.shared && r.turn === "review" && r.flags & RIGHT).map(cell),
  );
  return repliesOf(bundle).filter(
    (reply) =>
      ["prefix", "voice", "twin"].every((key) => !filters[key] || filters[key] === reply[key]) &&
      (!turns || turns.includes(chainOf(reply.turn)) || (filters.turn === ALL_FOLLOW_UPS && reply.turn !== "review")) &&
      (!SHOWS[filters.show] || SHOWS[filters.show][1](reply.flags)) &&
      (!filters.shared || shared.has(cell(reply))),
  );
}

// The matches that this page holds, by pair, voice and seed, and how many more it does not hold.
async function find(filters, isStale) {
  const groups = [];
  let here = 0, elsewhere = 0;
  for (const bundle of index.bundles) {
    let replies = matching(bundle, filters);
    if (!isHeld(bundle)) {
      elsewhere += replies.length;
      continue;
    }
    if (filters.search && replies.length) {
      const texts = await textsOf(bundle), pattern = literally(filters.search);
      if (isStale()) break;
      replies = replies.filter((reply) => texts.replies[reply.at].text.search(pattern) >= 0);
    }
    here += replies.length;
    for (const voice of index.voices) {
      const matches = replies.filter((reply) => reply.voice === voice);
      if (matches.length) groups.push({ bundle, voice, matches });
    }
  }
  return { groups, here, elsewhere };
}
