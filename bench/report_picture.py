"""Make docs/report.png: two sections of the report on a simulated run, under a label that says so.

python -m bench.report_picture
"""

import io
import tempfile
from pathlib import Path

from PIL import Image

from bench.report_scale import browser, simulated
from lab.analysis.analyse import analyse
from lab.report.write import write_report

LABEL = "Simulated data: a script with planted effects wrote these replies. No real model was measured."
_EXCERPT = """
    section:not(#answer, #catches), details, footer, .note { display: none; }
    section { padding: 1.25rem 0; } #catches { border: 0; padding-bottom: 0; } header { padding-top: 1rem; }
    body::before { content: "%s"; display: block; margin: 0 -2rem; padding: .6rem 2rem;
        background: #1c2430; color: #fff; font-weight: 600; }
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = write_report(analyse(simulated.simulate_run(Path(folder), "simulated-example")))
        with browser.open_page(path, {"width": 1088, "height": 800}) as page:
            page.add_style_tag(content=_EXCERPT % LABEL)
            shot = page.screenshot(full_page=True)
    picture = Image.open(io.BytesIO(shot)).convert("RGB").quantize(256, Image.Quantize.MEDIANCUT)
    picture.save(Path(__file__).parents[1] / "docs" / "report.png", optimize=True)


if __name__ == "__main__":
    main()
