// Saving. A page is never told whether a download arrived, so the rater says.

import { byId } from "../../common/page/dom.js";
import { ratingsFile } from "./file.js";
import { packet } from "./packet.js";
import { change, isForgetful, load, ratedOfAll, state } from "./state.js";
import { draw } from "./view.js";

let offered = "";

export function save() {
  load();
  offered = ratingsFile();
  byId("saving-count").textContent = ratedOfAll();
  byId("saving-text").value = offered;
  byId("by-text").open = false;
  if (!byId("saving").open) byId("saving").showModal();
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["\ufeff", offered], { type: "text/csv" }));
  link.download = packet.file;
  link.click();
}

export function confirmSaved() {
  byId("saving").close();
  if (offered === ratingsFile()) change({ unsaved: false });
  draw();
}

export function warnOfLoss(event) {
  if (isForgetful() && state.unsaved) event.preventDefault();
}
