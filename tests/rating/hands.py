"""A rater's hands. Each key and click is a real one, but carries its own time, so a slow machine changes no gap."""

import time

_CODES = {"Enter": 13, "Backspace": 8, "Tab": 9, "Escape": 27, "ArrowLeft": 37, "ArrowRight": 39, "PageDown": 34}
_TEXTS = {"Enter": "\r"}
READING, DOUBLING = 2, 0.12


class Hands:
    def __init__(self, page):
        self.page, self.now = page, time.time()
        self.browser = page.context.new_cdp_session(page)

    def _send(self, method, kinds, after, **event):
        self.now += after
        for kind in kinds:
            self.browser.send(f"Input.{method}", {"type": kind, "timestamp": self.now, **event})

    def press(self, *keys, after=READING):
        for key in keys:
            code, text = _CODES.get(key) or ord(key.upper()[0]), _TEXTS.get(key, key if len(key) == 1 else "")
            self._send("dispatchKeyEvent", ("keyDown", "keyUp"), after, key=key, text=text, windowsVirtualKeyCode=code)

    def press_twice(self, key):
        self.press(key)
        self.press(key, after=DOUBLING)

    def click(self, selector, counts=(1,)):
        """`counts` is (1, 2) for a double click, and (1, 1) for a double tap that the browser does not count."""
        target = self.page.locator(selector)
        target.scroll_into_view_if_needed()
        box = target.bounding_box()
        at = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2, "button": "left"}
        for n, count in enumerate(counts):
            kinds = ("mousePressed", "mouseReleased")
            self._send("dispatchMouseEvent", kinds, DOUBLING if n else READING, clickCount=count, **at)
