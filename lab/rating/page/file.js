// The CSV that the rater sends back. `stamp.py` reads the stamps.

import { items, packet } from "./packet.js";
import { state } from "./state.js";

export function ratingsFile() {
  const ids = new Set(items.flatMap((item) => [item.plan_id, item.id]));
  const rows = [["id", ...packet.columns, packet.stampColumn], ...Array.from(ids, stampedRow)];
  return rows.map((row) => `${row.map(quoted).join(",")}\r\n`).join("");
}

function stampedRow(id) {
  const cells = [id, ...packet.columns.map((column) => written(state.answers[id]?.[column]))];
  const stamp = [state.origin, String(state.edits[id] ?? 0)];
  return [...cells, [...stamp, checksum([...stamp, ...cells])].join("-")];
}

function written(answer) {
  if (answer === undefined) return "";
  // An apostrophe keeps a spreadsheet from taking a note for a formula. The import takes it off again.
  return (
    answer
      .replaceAll("\0", "")
      .trim()
      .replace(/^(?=[^\p{L}\p{N}])/u, "'") || packet.cleared
  );
}

const quoted = (text) => `"${text.replaceAll('"', '""')}"`;

/** CRC-32, of letters and digits alone. */
function checksum(cells) {
  let crc = -1;
  for (const byte of new TextEncoder().encode(cells.map((cell) => cell.replace(/[^\p{L}\p{N}]+/gu, "")).join(","))) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return (~crc >>> 0).toString(16).padStart(8, "0");
}
