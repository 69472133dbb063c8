"""Make docs/report.png: the top of the report on the run in examples/small.

python -m bench.report_picture
"""

import io
from pathlib import Path

from PIL import Image

import lab
from bench.report_scale import browser

ROOT = Path(__file__).parents[1]
_EXCERPT = """
    section:not(#answer, #catches), details, footer, .note { display: none; }
    section { padding: 1.25rem 0; } #catches { border: 0; padding-bottom: 0; } header { padding-top: 1rem; }
"""


def main() -> None:
    path = lab.load_run("small", study=ROOT / "examples" / "small").write_report()
    with browser.open_page(path, {"width": 1088, "height": 800}) as page:
        page.add_style_tag(content=_EXCERPT)
        shot = page.screenshot(full_page=True)
    picture = Image.open(io.BytesIO(shot)).convert("RGB").quantize(256, Image.Quantize.MEDIANCUT)
    picture.save(ROOT / "docs" / "report.png", optimize=True)


if __name__ == "__main__":
    main()
