// The form of filters.

import { byId } from "../../common/page/dom.js";
import { FILTERS, only } from "./address.js";
import { ALL_FOLLOW_UPS, SHOWS } from "./counting.js";
import { chainOf, index } from "./data.js";
import { capitalized } from "./words.js";

const TYPING_PAUSE_MS = 200;
const form = byId("filters");
let typing;

function offer(key, values, title = (value) => value) {
  for (const value of new Set(values.filter(Boolean))) form.elements[key].add(new Option(title(value), value));
}

/** Also for a value that only the address has. */
export function choose(select, value = "") {
  if (![...select.options].some((option) => option.value === value)) select.add(new Option(value, value));
  select.value = value;
}

export function showFilters(view) {
  clearTimeout(typing);
  if (form.elements.search.value.trim() !== (view.search ?? "")) form.elements.search.value = view.search ?? "";
  for (const select of form.querySelectorAll("select")) {
    choose(select, view[select.name]);
    select.classList.toggle("chosen", select.value !== "");
    select.parentElement.hidden = select.value === "" && select.options.length < 3;
  }
}

/** `onChange` is given the filters, and how they were changed: `typed`, `entered` or `chosen`. */
export function setUpFilters(onChange) {
  const pairs = Object.values(index.pairs);
  form.elements.pair.previousSibling.data = `${capitalized(index.unit)} `;
  offer("prefix", index.prefixes);
  offer("shared", index.prefixes);
  offer("twin", index.twins);
  offer("voice", index.voices);
  offer("turn", [...index.turns.map(chainOf), index.turns.length > 1 && ALL_FOLLOW_UPS]);
  offer("show", [...SHOWS.keys()], (key) => SHOWS.get(key).one);
  offer("pair", Object.keys(index.pairs).sort());
  offer("domain", pairs.map((pair) => pair.domain).sort());
  offer(
    "subtlety",
    pairs.map((pair) => pair.subtlety),
  );

  const changed = (how) => {
    const values = Object.fromEntries(new FormData(form));
    onChange(only(FILTERS, { ...values, search: values.search.trim() }), how);
  };
  form.oninput = ({ target }) => {
    clearTimeout(typing);
    byId("viewer").ariaBusy = "true";
    if (target.name === "search") typing = setTimeout(changed, TYPING_PAUSE_MS, "typed");
    else changed("chosen");
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    changed("entered");
  };
  byId("clear").onclick = () => onChange({}, "chosen");
}
