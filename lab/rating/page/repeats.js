// A double click or a doubled key counts once. Its second half would land on whatever the first brought up, unread.

/** The longest gap in a double click, by the default of Windows. */
const DOUBLED_MS = 500;
const SAME_SPOT_PX = 24;

let lastKey = null;
let lastClick = null;

const isSoonAfter = (event, last) => last !== null && event.timeStamp - last.timeStamp < DOUBLED_MS;

/** Every key press must pass through here, so that another key between two ends the doubling. */
export function isDoubledKey(event) {
  const doubled = event.repeat || (isSoonAfter(event, lastKey) && event.key === lastKey.key);
  lastKey = event;
  return doubled;
}

/** `detail` counts a mouse's clicks. A second tap may not raise it, and a key's click has none. */
export function dropDoubledClick(event) {
  if (!event.detail) return;
  const last = lastClick;
  lastClick = event;
  const again =
    isSoonAfter(event, last) && Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY) < SAME_SPOT_PX;
  if ((event.detail > 1 || again) && event.target.closest("button, summary")) {
    event.preventDefault();
    event.stopPropagation();
  }
}
