// The address is `#place?view`: a section, and all that the viewer shows. Each entry of the history keeps its scroll.

export const FILTERS = [
  "search",
  "prefix",
  "twin",
  "turn",
  "show",
  "voice",
  "pair",
  "domain",
  "subtlety",
  "shared",
  "against",
  "against_voice",
];
export const VIEWER = "transcripts";
const VIEW = [...FILTERS, "open", "read", "beside", "exact"];
const SCROLL_SETTLES_MS = 150;

export const only = (keys, view) => Object.fromEntries(keys.filter((key) => view[key]).map((key) => [key, view[key]]));

/** As a string, which is equal for views that have the same matches. */
export const filtersOf = (view) => JSON.stringify(only(FILTERS, view));

export function parseAddress(hash) {
  const [, place, query] = hash.match(/^#?([^?]*)\??(.*)$/s);
  return { place, view: only(VIEW, Object.fromEntries(new URLSearchParams(query))) };
}

export function addressOf({ place, view }) {
  const query = String(new URLSearchParams(only(VIEW, view)));
  return `#${place}${query && "?"}${query}`;
}

let settling;
const saveScroll = () => history.replaceState({ scroll: scrollY }, "");

export function writeAddress(address, isNewEntry) {
  clearTimeout(settling);
  if (isNewEntry) saveScroll();
  history[isNewEntry ? "pushState" : "replaceState"](null, "", addressOf(address));
}

/** Calls `arrive` now and whenever the browser moves, with the address and where it was last scrolled to, if anywhere. */
export function followAddress(arrive) {
  const moved = () => {
    clearTimeout(settling);
    arrive(parseAddress(location.hash), history.state?.scroll);
  };
  // The browser would restore the scroll before the transcript is unpacked, when the page has another length.
  history.scrollRestoration = "manual";
  addEventListener("scroll", () => {
    clearTimeout(settling);
    settling = setTimeout(saveScroll, SCROLL_SETTLES_MS);
  });
  addEventListener("popstate", moved);
  moved();
}

const placeLinks = [...document.querySelectorAll('a[href*="#"]:not([href*="?"])')].map((link) => [
  link,
  link.hash.slice(1),
]);

export const leadsToPlace = (link) => placeLinks.some(([each]) => each === link);

/** Links to sections carry the view with them, also when they are copied or opened in another tab. */
export function carryView(view) {
  for (const [link, place] of placeLinks) {
    link.setAttribute("href", link.getAttribute("href").split("#")[0] + addressOf({ place, view }));
  }
}
