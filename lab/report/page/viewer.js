
// The filters and the list of matches. The filters live in the address, so a view can be linked to.

const PAGE_SIZE = 5;
const ROUTE = "#transcripts?";
const byId = (id) => document.getElementById(id);
const counted = (n, one, many) => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;
const form = byId("filters");
const state = { filters: {}, groups: [], chosen: 0, searches: 0, openings: 0 };

function offer(key, values, title = (value) => value) {
  const distinct = [...new Set(values)].filter(Boolean);
  for (const value of distinct) form.elements[key].add(new Option(title(value), value));
  form.elements[key].parentElement.hidden = distinct.length < 2;
}

function readAddress() {
  const asked = new URLSearchParams(location.hash.startsWith(ROUTE) ? location.hash.slice(ROUTE.length) : "");
  for (const field of form.querySelectorAll("[name]")) {
    const value = asked.get(field.name) ?? "";
    if (field.options && ![...field.options].some((option) => option.value === value)) field.add(new Option(value, value));
    field.value = value;
  }
}

function status({ here, elsewhere }) {
  const line = [`${counted(here, "reply matches", "replies match")}${elsewhere ? " in this page" : ""}. `];
  if (elsewhere) {
    const link = element("a", "", byId("viewer").dataset.companion);
    link.href = link.textContent + ROUTE + new URLSearchParams(state.filters);
    const more = state.filters.search ? "The rest were not searched: they are" : `${elsewhere.toLocaleString("en")} more`;
    line.push(`${more} in `, link, ".");
  }
  return line;
}

async function refresh() {
  const search = ++state.searches, isStale = () => search !== state.searches;
  const filters = Object.fromEntries([...new FormData(form)].filter(([, value]) => value));
  for (const select of form.querySelectorAll("select")) select.classList.toggle("chosen", select.value !== "");
  byId("viewer").ariaBusy = "true";
  byId("found").textContent = "Searching…";
  const found = await find(filters, isStale);
  if (isStale()) return;
  Object.assign(state, { filters, groups: found.groups });
  byId("found").replaceChildren(...status(found));
  await choose(0);
  if (!isStale()) byId("viewer").ariaBusy = "false";
}

function resultView({ bundle, voice, matches }, at) {
  const prefixes = [...new Set(matches.map((reply) => reply.prefix))];
  const under = prefixes.length > 2 ? `${prefixes.length} prompts` : prefixes.join(" and ");
  const cells = [bundle.pair, `${voice}, seed ${bundle.seed}`, `${counted(matches.length, "reply", "replies")} under ${under}`];
  const button = element("button", "", cells.map((text) => element("span", "", text)));
  button.ariaCurrent = String(at === state.chosen);
  button.onclick = () => choose(at, true);
  return button;
}

async function choose(at, keepFocus = false) {
  const opening = ++state.openings, { groups } = state, start = at - (at % PAGE_SIZE);
  state.chosen = at;
  byId("results").replaceChildren(...groups.slice(start, start + PAGE_SIZE).map((group, n) => resultView(group, start + n)));
  if (keepFocus) byId("results").children[at - start].focus();
  byId("pager").hidden = groups.length < 2;
  byId("place").textContent = `${(at + 1).toLocaleString("en")} of ${groups.length.toLocaleString("en")}`;
  byId("earlier").disabled = at === 0;
  byId("later").disabled = at + 1 >= groups.length;
  const shown = groups.length ? await comparisonView(groups[at], state.filters) : [];
  if (opening === state.openings) byId("comparison").replaceChildren(element("div", "", shown));
}

function filtersChanged() {
  history.replaceState(null, "", ROUTE + new URLSearchParams([...new FormData(form)].filter(([, value]) => value)));
  refresh();
}

function followAddress() {
  readAddress();
  refresh();
  if (location.hash.startsWith(ROUTE)) byId("transcripts").scrollIntoView();
}

if (form) {
  const pairs = Object.values(index.pairs);
  form.elements.pair.previousSibling.data = `${capitalized(index.unit)} `;
  offer("prefix", index.prefixes);
  offer("shared", index.prefixes);
  offer("twin", index.twins);
  offer("voice", index.voices);
  offer("turn", [...index.turns.map(chainOf), index.turns.length > 1 && ALL_FOLLOW_UPS]);
  offer("show", Object.keys(SHOWS), (key) => SHOWS[key][0]);
  offer("pair", Object.keys(index.pairs).sort());
  offer("domain", pairs.map((pair) => pair.domain).sort());
  offer("subtlety", pairs.map((pair) => pair.subtlety));
  form.oninput = filtersChanged;
  form.onsubmit = (event) => event.preventDefault();
  byId("clear").onclick = () => (form.reset(), filtersChanged());
  byId("earlier").onclick = () => choose(state.chosen - 1);
  byId("later").onclick = () => choose(state.chosen + 1);
  addEventListener("hashchange", () => location.hash.startsWith(ROUTE) && followAddress());
  // A second click on the same rate changes no address, but should still lead to its replies.
  addEventListener("click", ({ target }) => {
    if (location.hash.startsWith(ROUTE) && target.closest("a")?.href === location.href) followAddress();
  });
  byId("viewer").hidden = false;
  followAddress();
}

let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll("section > details:not([open])")];
  for (const details of unfolded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of unfolded) details.open = false;
});
