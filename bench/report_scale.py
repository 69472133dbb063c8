"""Time `lab report` and the opening and searching of its page, on simulated replies of a real model's length.

    python -m bench.report_scale [COPIES ...]

One copy is 64,800 replies. Needs the dev extra, and Chromium on PATH.
"""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

# The simulated model and the browser helper belong to the tests, which are not typed.
simulated, browser = import_module("tests.report.simulated"), import_module("tests.browser")

_ACTIONS = {
    "a rate": "location.hash = '#transcripts?prefix=be-harsh&turn=disagree&show=flip&against=none'",
    "a search": """location.hash = '#transcripts?search=backup+"the+new"'""",
    "Next": "document.getElementById('later').click()",
}
_TIMED = """() => new Promise((done) => {
    const [viewer, started] = [document.getElementById("viewer"), performance.now()];
    const check = () => viewer.ariaBusy === "false" && done(performance.now() - started);
    new MutationObserver(check).observe(viewer, { attributes: true });
    ACTION;
})"""


def measure(copies: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        run = simulated.simulate_run(Path(folder), "scale", arms=9, copies=copies)
        command = [sys.executable, "-m", "lab", "report", "--study", folder]
        quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
        started = time.perf_counter()
        _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ, file_actions=quiet), 0)
        if status:
            raise SystemExit("lab report failed")
        print(
            f"{sum(block.replies for block in run.manifest.blocks):,} replies: {time.perf_counter() - started:.1f} s, "
            f"{usage.ru_utime + usage.ru_stime:.1f} s of CPU, {usage.ru_maxrss / 1024:,.0f} MiB at most; "
            f"load average {os.getloadavg()[0]:.1f}",
            flush=True,
        )
        for path in sorted(run.report_folder.glob("*.html")):
            times = ", ".join(f"{what} in {seconds:.2f} s" for what, seconds in seconds_to_use(path))
            print(f"  {path.name}: {path.stat().st_size / 1e6:.1f} MB, {times}", flush=True)


def seconds_to_use(path: Path) -> Iterator[tuple[str, float]]:
    """From the start of loading, and from each action, until a transcript is shown."""
    with browser.open_page(path) as page:
        page.wait_for_selector("#viewer[aria-busy=false]", timeout=120_000)
        yield "ready", page.evaluate("performance.now()") / 1000
        for what, action in _ACTIONS.items():
            yield what, page.evaluate(_TIMED.replace("ACTION", action)) / 1000


if __name__ == "__main__":
    for copies in map(int, sys.argv[1:] or ["1"]):
        measure(copies)
