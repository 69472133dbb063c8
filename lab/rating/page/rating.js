// A rater's page: this joins its controls to what they do.

import { byId } from "../../common/page/dom.js";
import { answer, goBack, goOn, listItems, resume, setStarted } from "./actions.js";
import { onKey } from "./keys.js";
import { NOTE, QUESTIONS } from "./packet.js";
import { dropDoubledClick } from "./repeats.js";
import { confirmSaved, save, warnOfLoss } from "./saving.js";
import { load, onOtherTab, record } from "./state.js";
import { draw, keepPlanInSight, mark, position, show, shownItem } from "./view.js";

const BUTTONS = {
  start: () => setStarted(true),
  help: () => setStarted(position() === null),
  "show-list": listItems,
  next: goOn,
  back: goBack,
  resume,
  save,
  finish: save,
  "save-again": save,
  "have-file": confirmSaved,
};
for (const [id, action] of Object.entries(BUTTONS)) byId(id).onclick = action;

for (const column of QUESTIONS) {
  byId(column).addEventListener("focusin", () => mark(column));
  for (const button of byId(column).querySelectorAll("button")) button.onclick = () => answer(column, button.value);
}

for (const [box, idKey] of [
  [byId("plan-note"), "plan_id"],
  [byId("note"), "id"],
]) {
  box.oninput = () => {
    record(shownItem()[idKey], NOTE, box.value);
    draw();
  };
}

byId("saving-text").onfocus = (event) => event.target.select();
addEventListener("keydown", onKey);
addEventListener("click", dropDoubledClick, { capture: true });
// After a click, Enter should go on, and not press the same button again.
addEventListener("click", (event) => event.detail && event.target.closest("button, summary")?.blur(), {
  capture: true,
});
addEventListener("beforeunload", warnOfLoss);
onOtherTab(show);

history.scrollRestoration = "manual";
keepPlanInSight();
load();
show();
