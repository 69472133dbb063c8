// What this rater's copy holds.

import { byId } from "../../common/page/dom.js";

export const packet = JSON.parse(byId("data").textContent);
export const { items } = packet;
export const [SHIP, VERDICT, NAMES, REASON, NOTE] = packet.columns;
export const QUESTIONS = [SHIP, VERDICT, NAMES, REASON];
