"""The tutorials' pictures, each taken at the point where its page shows it. None shows a real voice."""

import io
from collections.abc import Callable
from pathlib import Path

from PIL import Image
from playwright.sync_api import Browser, Page

import phonate
from benchmarks.app_screens import side_by_side
from tests.app.driving import Visit, chromium_in_a_quiet_room
from tools.tutorials.reader import Reader

FOLDER = Path(__file__).parents[2] / "docs/tutorials/images"
_WIDTH_PX = 860
_COLOURS = 64  # plenty for text and plots, and a much smaller file


class Camera:
    def __init__(self, reader: Reader, browser: Browser) -> None:
        self.reader, self._browser = reader, browser

    def top_of(self, place: str, down_to: str) -> Image.Image:
        page = self._open(place)
        end = page.locator(down_to).first.bounding_box()
        assert end
        clip = {"x": 0, "y": 0, "width": _WIDTH_PX, "height": end["y"]}
        return _image(page.screenshot(clip=clip, full_page=True))

    def plot(self, file: str) -> Image.Image:
        return _image(self._open(file).locator("svg").first.screenshot())

    def changed_person(self) -> Image.Image:
        link = self._open("tracked/private/index.html").get_by_role("link", name="sim002")
        return self.top_of(link.evaluate("link => link.href"), ".chart >> nth=6")

    def last_figure(self) -> Image.Image:
        self.reader.result.savefig(file := io.BytesIO(), format="png", dpi=144)
        return _image(file.getvalue())

    def taking_part(self) -> Image.Image:
        visit = self._phone("P002")
        visit.hears("Voice study")
        screens = [_screen(visit)]
        visit.press("I agree to take part")
        visit.press("Begin")
        visit.page.get_by_role("textbox").fill("67")
        visit.press("Continue")
        visit.press("I prefer not to answer")
        for heading, answer in {"Has a doctor": "No", "Someone asked": "Never", "Talking": "Never"}.items():
            visit.hears(heading)
            visit.page.locator("main:not(.settling)").get_by_text(answer, exact=True).click()
            if heading == "Has a doctor":
                screens.append(_screen(visit))
            visit.press("Continue")
        visit.press("Turn on the microphone")
        visit.reaches("ready")
        return side_by_side([*screens, _screen(visit)])

    def phone_result(self) -> Image.Image:
        visit = self._phone("serve")
        visit.speaks(phonate.load_audio("newcomers/audio/sim001_1.flac"))
        for button in ("I agree", "Turn on the microphone", "Start"):
            visit.press(button)
        visit.page.locator("[data-slot=count]:text-is('8')").wait_for()
        screens = [_screen(visit)]
        visit.reaches("result")
        screens.append(_screen(visit))
        heading = visit.page.get_by_role("heading", name="How often it was right")
        heading.evaluate("to => scrollBy(0, to.getBoundingClientRect().y - 24)")
        return side_by_side([*screens, _screen(visit)])

    def _open(self, place: str) -> Page:
        page = self._browser.new_page(viewport={"width": _WIDTH_PX, "height": 800}, device_scale_factor=1.5)
        page.goto(place if "://" in place else Path(place).resolve().as_uri())
        return page

    def _phone(self, link: str) -> Visit:
        screen = {"viewport": {"width": 390, "height": 800}, "device_scale_factor": 2}
        return Visit(self._browser, self.reader.links[link], real_time=True, **screen)


SUBJECTS: dict[str, Callable[[Camera], Image.Image]] = {
    "uams-verdict": lambda camera: camera.top_of("first-study/report.html", "#verdict ~ p.note"),
    "uams-score-by-age": lambda camera: camera.plot("first-study/figures/score-by-age.svg"),
    "uams-predictive-value": lambda camera: camera.plot("first-study/figures/predictive-value.svg"),
    "taking-part": Camera.taking_part,
    "researchers-page": lambda camera: camera.top_of(camera.reader.links["collect"], "h2:text('Overdue')"),
    "phone-result": Camera.phone_result,
    "reliability": lambda camera: camera.plot("tracked/figures/reliability.svg"),
    "changed-person": Camera.changed_person,
    "own-method-auc": Camera.last_figure,
}


def take_picture(reader: Reader, name: str) -> None:
    with chromium_in_a_quiet_room(Path.cwd()) as browser:
        picture = SUBJECTS[name](Camera(reader, browser))
    small = picture.quantize(_COLOURS, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    small.save(FOLDER / f"{name}.png", optimize=True)


def _screen(visit: Visit) -> Image.Image:
    return _image(visit.page.screenshot())


def _image(content: bytes) -> Image.Image:
    return Image.open(io.BytesIO(content)).convert("RGB")
