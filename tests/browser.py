"""Opening a page in the Chromium that is on PATH. Without one, the test is skipped.

with open_page(path) as page:
    assert page.locator("h1").inner_text() == "..."
"""

import shutil
from contextlib import contextmanager

import pytest

LAPTOP = {"width": 1280, "height": 800}
PHONE = {"width": 375, "height": 720}


def chromium():
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    return found or pytest.skip("Chromium is not on PATH")


@contextmanager
def open_page(path, viewport=LAPTOP, **context):
    """The page, offline. The test fails if it throws, logs an error, opens a dialog or asks the network."""
    executable = chromium()
    playwright = pytest.importorskip("playwright.sync_api")
    faults = []
    with playwright.sync_playwright() as driver, driver.chromium.launch(executable_path=executable) as browser:
        page = browser.new_context(viewport=viewport, offline=True, **context).new_page()
        page.set_default_timeout(15_000)
        page.on("pageerror", lambda error: faults.append(f"threw {error}"))
        page.on("console", lambda said: said.type == "error" and faults.append(f"logged {said.text}"))
        page.on("dialog", lambda dialog: (faults.append(f"opened the dialog {dialog.message}"), dialog.dismiss()))
        page.on("request", lambda asked: asked.url.startswith(("http", "ws")) and faults.append(f"asked {asked.url}"))
        page.goto(path.resolve().as_uri(), timeout=120_000)
        yield page
    assert faults == []
