// A model's reply, formatted or exactly as it was written.

import { element } from "./dom.js";
import { renderMarkdown } from "./markdown.js";
import { highlighted, kindsOf } from "./marks.js";

/** A text that cannot be formatted whole is shown exactly. */
export function replyText(text, { exact = false, marks = [] } = {}) {
  const kinds = kindsOf(text, marks);
  const made = (!exact && renderMarkdown(text, kinds)) || element("div", "exact", highlighted(text, kinds));
  made.classList.add("reply");
  return made;
}

/** The button that chooses between the two. `onSwitch` is given whether the exact text is now wanted. */
export function exactSwitch(exact, onSwitch) {
  const button = element("button", "exact-switch", "Exact text");
  button.type = "button";
  button.setAttribute("aria-pressed", exact);
  button.onclick = () => {
    const wanted = button.getAttribute("aria-pressed") !== "true";
    button.setAttribute("aria-pressed", wanted);
    onSwitch(wanted);
  };
  return button;
}
