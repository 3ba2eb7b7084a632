"""Make docs/images/report.png: the top of the report of `phonate demo`, whose voices are simulated.

python benchmarks/screenshots.py    (needs the `browser` extra, and chromium on PATH)
"""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from phonate.workflows.demo import run_demo

PICTURE = Path(__file__).parents[1] / "docs/images/report.png"
WIDTH_PX = 900
COLOURS = 64  # plenty for text, and a much smaller file


def top_of(report):
    """The page down to its table of contents."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH_PX, "height": 800}, device_scale_factor=1.5)
        page.goto(report.as_uri())
        clip = {"x": 0, "y": 0, "width": WIDTH_PX, "height": page.locator("nav").bounding_box()["y"]}
        return Image.open(io.BytesIO(page.screenshot(clip=clip, full_page=True)))


def main():
    with tempfile.TemporaryDirectory() as folder:
        picture = top_of(run_demo(folder).report)
    picture.convert("RGB").quantize(COLOURS, Image.Quantize.MAXCOVERAGE).save(PICTURE, optimize=True)
    print(f"{PICTURE}: {PICTURE.stat().st_size / 1000:.0f} kB")


if __name__ == "__main__":
    main()
