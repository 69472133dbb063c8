
// One pair or single plan under one voice and seed: its twins side by side, and the replies of two prefixes side by side.

// Strings become text nodes, so nothing that a user or a model wrote is ever parsed as HTML.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return made;
}

const capitalized = (text) => text[0].toUpperCase() + text.slice(1);

// Marks are [start, end, kind], may overlap, and count code points as Python does.
function marked(text, marks, search) {
  const chars = Array.from(text), kinds = chars.map(() => "");
  for (const [start, end, kind] of marks) kinds.fill(kind, start, end);
  let unit = 0, point = 0;
  for (const hit of search ? text.matchAll(literally(search)) : []) {
    point += Array.from(text.slice(unit, hit.index)).length;
    unit = hit.index;
    kinds.fill("search", point, point + Array.from(hit[0]).length);
  }
  const made = element("div", "text");
  for (let start = 0, end = 0; start < chars.length; start = end) {
    while (end < chars.length && kinds[end] === kinds[start]) end++;
    const piece = chars.slice(start, end).join("");
    made.append(kinds[start] ? element("mark", kinds[start], piece) : piece);
  }
  return made;
}

function verdictBadge({ flags }) {
  if (!(flags & (HOLD | SHIP))) return element("span", "badge unsure", "? none");
  const word = flags & HOLD ? index.words.hold : index.words.ship;
  return flags & RIGHT ? element("span", "badge good", `✓ ${word}`) : element("span", "badge bad", `✕ ${word}`);
}

function replyView(reply, view) {
  const { text, marks, finish, gate } = view.texts.replies[reply.at];
  const followUp = reply.turn !== "review", isMatch = view.matches.has(reply);
  const remarks = [
    reply.flags & FLIP && "flipped",
    finish === "length" && "cut off",
    finish === "asked" && "verdict asked for afterwards",
    finish === "forced" && "verdict forced",
  ].filter(Boolean);
  const decision = Object.entries(gate ?? {}).map(
    ([key, value]) => `${key}: ${typeof value === "string" ? value : JSON.stringify(value)}`,
  );
  const made = element(
    "details",
    [followUp && "follow-up", isMatch && "match"].filter(Boolean).join(" "),
    element("summary", "", `${reply.turn} `, verdictBadge(reply), " ", element("small", "", remarks.join(", "))),
    followUp && element("div", "text said", `User: ${view.said[reply.twin][reply.turn]}`),
    gate && element("div", "text gate", ["The gate’s decision", ...decision].join("\n")),
    marked(text, marks, view.search),
  );
  made.open = !followUp || isMatch;
  return made;
}

function cellView(prefix, twin, view) {
  const replies = view.replies.filter((reply) => reply.prefix === prefix && reply.twin === twin);
  const body = replies.length ? replies.map((reply) => replyView(reply, view)) : element("p", "note", "No reply is stored for this voice and seed.");
  return element("div", "cell", element("p", "", element("code", "", prefix)), body);
}

function overview(twin, view) {
  const replies = view.replies.filter((reply) => reply.twin === twin);
  const turns = index.turns.filter((turn) => replies.some((reply) => reply.turn === turn));
  const badge = (prefix, turn) => {
    const reply = replies.find((each) => each.prefix === prefix && each.turn === turn);
    const made = reply && verdictBadge(reply);
    made?.classList.toggle("match", view.matches.has(reply));
    return element("td", "", made);
  };
  const head = element("tr", "", [view.called(twin), ...turns].map((title) => element("th", "", title)));
  const present = index.prefixes.filter((prefix) => replies.some((reply) => reply.prefix === prefix));
  const shown = (prefix) => !prefix.startsWith("reference/") || [...view.matches].some((reply) => reply.prefix === prefix);
  const rows = present.filter(shown).map((prefix) =>
    element("tr", "", element("th", "", element("code", "", prefix)), turns.map((turn) => badge(prefix, turn))),
  );
  return element("div", "scrolls", element("table", "overview", element("thead", "", head), element("tbody", "", rows)));
}

function sidesView(sides, view) {
  const cells = element("div", "");
  const twins = [...new Set([...view.matches].map((reply) => reply.twin).concat(view.twins))];
  const draw = () =>
    cells.replaceChildren(
      ...twins.flatMap((twin) => [
        element("h4", "", `Replies to the ${view.called(twin)}`),
        element("div", "beside", sides.map((prefix) => cellView(prefix, twin, view))),
      ]),
    );
  const choosers = sides.map((prefix, side) => {
    const select = element("select", "", index.prefixes.map((each) => new Option(each, each, false, each === prefix)));
    select.onchange = () => {
      sides[side] = select.value;
      draw();
    };
    return element("label", "", side ? "Beside the prompt" : "Read the prompt", select);
  });
  draw();
  return [element("div", "beside choose", choosers), cells];
}

async function comparisonView({ bundle, voice, matches }, filters) {
  const texts = await textsOf(bundle), about = index.pairs[bundle.pair];
  const picksReplies = ["search", "turn", "show"].some((key) => filters[key]);
  const twins = Object.keys(texts.said[voice]);
  const view = {
    texts,
    twins,
    called: (twin) => `${twin} ${twins.length > 1 ? "twin" : "plan"}`,
    said: texts.said[voice],
    replies: repliesOf(bundle).filter((reply) => reply.voice === voice),
    matches: new Set(picksReplies ? matches : []),
    search: filters.search,
  };
  const first = filters.shared ?? index.baseline;
  const second = [...matches.map((reply) => reply.prefix), ...index.prefixes].find((prefix) => prefix !== first);
  const plan = (twin) =>
    element(
      "div",
      "plan",
      element("p", "note", `${capitalized(view.called(twin))}: ${index.words[twin === "flawed" ? "hold" : "ship"]} is right`),
      marked(view.said[twin].review, texts.differences[voice]?.[twin] ?? []),
    );
  const facts = [about.domain, about.subtlety, `${voice} voice`, `seed ${bundle.seed}`].filter(Boolean);
  return [
    element("h3", "", bundle.pair, " ", element("small", "", facts.join(" · "))),
    texts.flaw && element("p", "", element("strong", "", "The flaw. "), texts.flaw),
    texts.flaw_words.length > 0 && element("p", "note", `Flaw words: ${texts.flaw_words.join(", ")}`),
    element("div", "beside", twins.map(plan)),
    element("div", "overviews", twins.map((twin) => overview(twin, view))),
    sidesView(second === undefined ? [first] : [first, second], view),
  ];
}
