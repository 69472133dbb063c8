// Drawing a view: finding its matches, and filling the viewer with them.

import { byId, element } from "../../common/page/dom.js";
import { addressOf, filtersOf, VIEWER } from "./address.js";
import { nameOf } from "./data.js";
import { choose, showFilters } from "./filters.js";
import { find } from "./find.js";
import { readerView } from "./reader.js";
import { PAGE_SIZE, pageStart, resultRows } from "./results.js";
import { tally, theRest } from "./tally.js";
import { numeral } from "./words.js";

const NOT_HERE = "The reply that the address names is not among this page’s matches.";
let latest = { filters: null, finding: null };
let drawings = 0;
let drawnUnit;

const fill = (id, ...children) => byId(id).replaceChildren(element("div", "", children));

/** Stepping through the matches does not search again. */
function matchesOf(view) {
  if (filtersOf(view) !== latest.filters) {
    const started = { filters: filtersOf(view) };
    latest = started;
    if (view.search) fill("found", "Searching…");
    started.finding = find(view, () => latest !== started);
  }
  return latest.finding;
}

/** −1 if the view names a reply that is not there. */
function placeOfOpen(units, { open }) {
  const hasIt = (unit) => open.startsWith(unit[0].bundle.pair) && unit.some((reply) => nameOf(reply) === open);
  return open ? units.findIndex(hasIt) : 0;
}

function keepFolds(reader) {
  const foldsIn = (root) => [...root.querySelectorAll("details")];
  const wasOpen = new Map(foldsIn(byId("comparison")).map((each) => [each.dataset.reply, each.open]));
  for (const each of foldsIn(reader)) each.open = wasOpen.get(each.dataset.reply) ?? each.open;
}

function showControls(view, at, size) {
  const [start, end] = [pageStart(at), Math.min(pageStart(at) + PAGE_SIZE, size)];
  byId("reader").hidden = size === 0;
  choose(byId("read"), view.read);
  choose(byId("beside"), view.beside);
  byId("bar").querySelector(".exact-switch").setAttribute("aria-pressed", Boolean(view.exact));
  byId("place").textContent = `Match ${numeral(at + 1)}/${numeral(size)}`;
  byId("earlier").disabled = at === 0;
  byId("later").disabled = at + 1 >= size;
  byId("pages").hidden = size <= PAGE_SIZE;
  byId("rows").textContent = `${numeral(start + 1)} to ${numeral(end)} of ${numeral(size)}`;
  byId("earlier-rows").disabled = start === 0;
  byId("later-rows").disabled = end === size;
}

/** Gives the units and which of them is open, or null if another view was asked for meanwhile. */
export async function display(view, onChoose) {
  const drawing = ++drawings;
  byId("viewer").ariaBusy = "true";
  showFilters(view);
  const found = await matchesOf(view);
  const { units } = found;
  const asked = placeOfOpen(units, view);
  const at = Math.max(asked, 0);
  const [rows, reader] = await Promise.all([
    resultRows(units, at, view, onChoose),
    units[at] && readerView(units[at], view),
  ]);
  if (drawing !== drawings) return null;
  if (reader && units[at] === drawnUnit) keepFolds(reader);
  drawnUnit = units[at];
  for (const id of ["found", "tally"])
    fill(id, tally(found, view), theRest(found, view, addressOf({ place: VIEWER, view })));
  fill("results", rows);
  fill("comparison", asked < 0 && element("p", "notice", NOT_HERE), reader);
  showControls(view, at, units.length);
  byId("viewer").ariaBusy = "false";
  return { units, at };
}
