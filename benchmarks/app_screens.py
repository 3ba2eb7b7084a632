"""Draws docs/images/app.png: the app in Chromium at a phone's size, with a simulated voice and model.

python -m benchmarks.app_screens
"""

import io
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw

from benchmarks.api import simulated_model, simulated_visits
from tests.app.driving import Visit, chromium_in_a_quiet_room, served

PICTURE = Path(__file__).parents[1] / "docs/images/app.png"
SCREEN = (390, 780)
SCALE = 0.55  # of the phone's doubled pixels
GAP, CORNER, BEZEL = 44, 44, 10


def screens(visit):
    def shot():
        return Image.open(io.BytesIO(visit.page.screenshot())).convert("RGB")

    def scrolled_to(heading):
        visit.page.get_by_role("heading", name=heading).evaluate(
            "to => scrollBy(0, to.getBoundingClientRect().y - 24)"
        )
        return shot()

    visit.press("I agree")
    visit.press("Turn on the microphone")
    visit.reaches("ready")
    yield shot()
    visit.press("Start")
    visit.page.locator("[data-slot=count]:text-is('6')").wait_for()
    yield shot()
    visit.reaches("result")
    yield shot()
    yield scrolled_to("How often it was right")
    yield scrolled_to("Your voice, measured")


def side_by_side(shots):
    width, height = shots[0].size
    sheet = Image.new("RGB", (len(shots) * (width + GAP) + GAP, height + 2 * GAP), "white")
    rounded = Image.new("L", (width, height))
    ImageDraw.Draw(rounded).rounded_rectangle((0, 0, width - 1, height - 1), CORNER, fill=255)
    for n, shot in enumerate(shots):
        left = GAP + n * (width + GAP)
        frame = (left - BEZEL, GAP - BEZEL, left + width + BEZEL, GAP + height + BEZEL)
        ImageDraw.Draw(sheet).rounded_rectangle(frame, CORNER + BEZEL, fill="#17262b")
        sheet.paste(shot, (left, GAP), rounded)
    return sheet.resize([round(side * SCALE) for side in sheet.size], Image.LANCZOS)


def main():
    [(vowel, _)] = simulated_visits(1)
    with tempfile.TemporaryDirectory() as name, chromium_in_a_quiet_room(Path(name)) as phone:
        folder = Path(name)
        simulated_model(folder).save(folder / "model.phonate")
        with served(folder / "model.phonate") as server:
            viewport = dict(zip(("width", "height"), SCREEN, strict=True))
            visit = Visit(phone, server.link, real_time=True, viewport=viewport, device_scale_factor=2)
            visit.speaks(vowel, 0.5)
            sheet = side_by_side(list(screens(visit)))
    sheet.quantize(48, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE).save(PICTURE, optimize=True)
    print(f"{PICTURE}: {PICTURE.stat().st_size / 1000:.0f} kB")


if __name__ == "__main__":
    main()
