"""The tutorials' pictures, each taken at the point where its page shows it. None shows a real voice."""

import io
from collections.abc import Callable
from pathlib import Path

from PIL import Image
from playwright.sync_api import Browser, Page

import phonate
from benchmarks.app_screens import side_by_side
from tests.app.driving import Visit, room_noise, with_microphone
from tools.tutorials.reader import Reader

FOLDER = Path(__file__).parents[2] / "docs/tutorials/images"
_WIDTH_PX = 860
_COLOURS = 64  # plenty for text and plots, and a much smaller file


class Camera:
    def __init__(self, reader: Reader, browser: Browser) -> None:
        self._reader, self._browser = reader, browser

    def take(self, name: str) -> None:
        subjects: dict[str, Callable[[], Image.Image]] = {
            "uams-verdict": lambda: self._top_of("first-study/report.html", "#verdict ~ p.note"),
            "uams-score-by-age": lambda: self._plot("first-study/figures/score-by-age.svg"),
            "uams-predictive-value": lambda: self._plot("first-study/figures/predictive-value.svg"),
            "taking-part": self._taking_part,
            "researchers-page": lambda: self._top_of(self._reader.links["collect"], "h2:text('Overdue')"),
            "phone-result": self._phone_result,
            "reliability": lambda: self._plot("tracked/figures/reliability.svg"),
            "changed-person": lambda: self._top_of(self._page_of("sim002"), ".chart >> nth=6"),
            "own-method-auc": self._last_figure,
        }
        picture = subjects[name]().convert("RGB")
        small = picture.quantize(_COLOURS, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
        small.save(FOLDER / f"{name}.png", optimize=True)

    def _open(self, place: str) -> Page:
        page = self._browser.new_page(viewport={"width": _WIDTH_PX, "height": 800}, device_scale_factor=1.5)
        page.goto(place if "://" in place else Path(place).resolve().as_uri())
        return page

    def _top_of(self, place: str, down_to: str) -> Image.Image:
        page = self._open(place)
        end = page.locator(down_to).first.bounding_box()
        assert end
        return _image(
            page.screenshot(clip={"x": 0, "y": 0, "width": _WIDTH_PX, "height": end["y"]}, full_page=True)
        )

    def _plot(self, file: str) -> Image.Image:
        return _image(self._open(file).locator("svg").first.screenshot())

    def _page_of(self, person: str) -> str:
        link = self._open("tracked/private/index.html").get_by_role("link", name=person)
        return link.evaluate("link => link.href")

    def _last_figure(self) -> Image.Image:
        self._reader.result.savefig(file := io.BytesIO(), format="png", dpi=144)
        return Image.open(file)

    def _taking_part(self) -> Image.Image:
        with with_microphone(self._browser, Path(".microphone.wav").resolve(), room_noise()) as phone:
            visit = Visit(phone, self._reader.links["P002"])
            visit.hears("Voice study")
            screens = [_screen(visit)]
            visit.press("I agree to take part")
            visit.press("Begin")
            visit.page.get_by_role("textbox").fill("67")
            visit.press("Continue")
            visit.press("I prefer not to answer")
            for heading, answer in (
                ("Has a doctor", "No"),
                ("Someone asked", "Never"),
                ("Talking made", "Never"),
            ):
                visit.hears(heading)
                visit.page.locator("main:not(.settling)").get_by_text(answer, exact=True).click()
                if heading == "Has a doctor":
                    screens.append(_screen(visit))
                visit.press("Continue")
            visit.press("Turn on the microphone")
            visit.reaches("ready")
            return side_by_side([*screens, _screen(visit)])

    def _phone_result(self) -> Image.Image:
        with with_microphone(self._browser, Path(".microphone.wav").resolve(), room_noise()) as phone:
            visit = Visit(phone, self._reader.links["serve"])
            visit.speaks(phonate.load_audio("newcomers/audio/sim001_1.flac"), after_s=0.5)
            visit.press("I agree")
            visit.press("Turn on the microphone")
            visit.press("Start")
            visit.page.locator("[data-slot=count]:text-is('8')").wait_for()
            screens = [_screen(visit)]
            visit.reaches("result")
            screens.append(_screen(visit))
            heading = visit.page.get_by_role("heading", name="How often it was right")
            heading.evaluate("to => scrollBy(0, to.getBoundingClientRect().y - 24)")
            return side_by_side([*screens, _screen(visit)])


def _screen(visit: Visit) -> Image.Image:
    return _image(visit.page.screenshot())


def _image(content: bytes) -> Image.Image:
    return Image.open(io.BytesIO(content)).convert("RGB")
