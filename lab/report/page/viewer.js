// What each control does. A new question is an entry in the history, and a step within its answer is not.

import { byId } from "../../common/page/dom.js";
import { exactSwitch } from "../../common/page/reply.js";
import {
  carryView,
  filtersOf,
  followAddress,
  leadsToPlace,
  only,
  parseAddress,
  VIEWER,
  writeAddress,
} from "./address.js";
import { index, nameOf } from "./data.js";
import { display } from "./display.js";
import { setUpFilters } from "./filters.js";
import { isReading, landOnPlace, landOnReply } from "./landing.js";
import { PAGE_SIZE, pageStart } from "./results.js";
import "./print.js";

const STEPS = { ArrowLeft: -1, k: -1, ArrowRight: 1, j: 1 };
const now = { place: "", view: {}, units: [], at: 0, isTyping: false };

const isOnReply = ({ place, view }) => place === VIEWER && Object.keys(view).length > 0;

async function showAddress({ place, view }, land) {
  if (filtersOf(view) !== filtersOf(now.view)) now.units = [];
  Object.assign(now, { place, view, isTyping: false });
  const shown = await display(view, (at) => openUnit(at, landOnReply));
  if (!shown) return;
  Object.assign(now, shown);
  // The first match is named too, since a later report of the same run may put another first.
  if (isOnReply(now) && !view.open && now.units.length) {
    now.view = { ...view, open: nameOf(now.units[0][0]) };
    writeAddress(now, false);
  }
  carryView(now.view);
  land?.();
}

function go(address, { isNewEntry = false, land }) {
  writeAddress(address, isNewEntry || address.place !== now.place);
  showAddress(address, land);
}

const change = (changes, land) => go({ place: VIEWER, view: { ...now.view, ...changes } }, { land });

function openUnit(at, land) {
  if (!now.units[at]) return;
  now.at = at;
  change({ open: nameOf(now.units[at][0]) }, land);
}

function filtersChanged(filters, how) {
  const isSame = filtersOf(filters) === filtersOf(now.view);
  const view = isSame ? now.view : { ...filters, ...only(["read", "beside", "exact"], now.view) };
  const isNewEntry = !isSame && !(now.isTyping && how !== "chosen");
  const isTyping = how === "typed" && (now.isTyping || !isSame);
  go({ place: VIEWER, view }, { isNewEntry, land: how === "entered" ? landOnReply : undefined });
  now.isTyping = isTyping;
}

function arrive(address, scroll) {
  // A search of a large run takes seconds, in which the reader should see that it goes on.
  if (isOnReply(address) && address.view.search) landOnPlace(VIEWER);
  showAddress(address, () => {
    if (scroll !== undefined) scrollTo(0, scroll);
    else if (isOnReply(address)) landOnReply();
    else if (address.place || scrollY === 0) landOnPlace(address.place);
  });
}

addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  const address = parseAddress(link.hash);
  if (!leadsToPlace(link)) return go(address, { isNewEntry: true, land: landOnReply });
  writeAddress({ place: address.place, view: now.view }, true);
  now.place = address.place;
  landOnPlace(now.place);
});

addEventListener("keydown", (event) => {
  const isTaken = event.ctrlKey || event.metaKey || event.altKey || event.shiftKey || event.repeat;
  if (isTaken || !STEPS[event.key] || event.target.closest("input, select, .scrolls, table") || !isReading()) return;
  event.preventDefault();
  openUnit(now.at + STEPS[event.key], landOnReply);
});

byId("earlier").onclick = () => openUnit(now.at - 1, landOnReply);
byId("later").onclick = () => openUnit(now.at + 1, landOnReply);
byId("earlier-rows").onclick = () => openUnit(pageStart(now.at) - PAGE_SIZE);
byId("later-rows").onclick = () => openUnit(pageStart(now.at) + PAGE_SIZE);
byId("steps").append(exactSwitch(false, (exact) => change({ exact: exact ? "1" : undefined })));
for (const side of ["read", "beside"]) {
  for (const prefix of index.prefixes) byId(side).add(new Option(prefix, prefix));
  byId(side).onchange = () => change({ [side]: byId(side).value || undefined });
}
setUpFilters(filtersChanged);
byId("viewer").hidden = false;
followAddress(arrive);
