"""Both forms of the page in Chromium at a phone's size, with a recording as the microphone."""

from dataclasses import replace

import pytest

import phonate
from phonate.dsp.voice.synthesis import FORMANTS_HZ
from phonate.model.card import Condition
from phonate.model.model import Model
from tests.app.driving import Visit, room_noise, served, wav, with_microphone
from tests.voices import vowel

pytestmark = pytest.mark.slow
FORMS = ("server", "export")


@pytest.fixture(scope="module")
def visits(browser, server_link, export_link, voice, tmp_path_factory):
    """Recording takes real time, so all six visits go through it side by side."""
    folder = tmp_path_factory.mktemp("microphones")
    browsers = {
        "vowel": (quiet := with_microphone(browser, folder / "quiet.wav", room_noise())),
        "silence": quiet,
        "loud room": with_microphone(browser, folder / "loud.wav", room_noise(-20)),
    }
    links = dict(zip(FORMS, (server_link, export_link), strict=True))
    visits = {(sound, form): Visit(browsers[sound], links[form]) for sound in browsers for form in FORMS}
    for form in FORMS:
        visits["vowel", form].speaks(voice)
    for button in ("I agree", "Turn on the microphone"):
        for visit in visits.values():
            visit.press(button)
    for (sound, _), visit in visits.items():
        if sound != "loud room":
            visit.press("Start")
    for form in FORMS:
        visits["silence", form].press("I am out of breath")
    yield visits
    for one in browsers.values():
        one.close()


@pytest.mark.parametrize("form", FORMS)
def test_a_vowel_gets_a_result(visits, form, violations):
    visit = visits["vowel", form]
    assert visit.reaches("result", "problem") in ("Flagged", "Not flagged")
    for words in ("not a diagnosis", "What it does not mean", "Of 100 people", "few people", "simulated"):
        assert words in visit.text
    assert "chance" not in visit.text
    assert "Your pitch over time" in visit.text
    assert violations(visit) == visit.errors == []
    assert all(request.url.startswith(visit.page.url) for request in visit.requests)
    assert sum(request.method != "GET" for request in visit.requests) == (form == "server")
    assert not any("?" in request.url for request in visit.requests)


def test_the_server_is_sent_the_whole_unfaded_vowel(visits, voice):
    page = visits["vowel", "server"].page
    page.get_by_text("Details for your doctor").first.click()

    def shown(label):
        return float(page.locator(f"dt:text-is('{label}') + dd").inner_text().split()[0].replace("−", "-"))

    spoken = phonate.measure(voice)
    assert shown("Recording") == pytest.approx(spoken.recording["voice_s"], abs=0.2)
    assert shown("Loudness decay") == pytest.approx(spoken.measures["loudness_decay_db_per_s"], abs=0.3)


@pytest.mark.parametrize("form", FORMS)
def test_silence_is_refused_with_advice(visits, form):
    visit = visits["silence", form]
    assert visit.reaches("result", "problem") == "No voice was heard"
    assert "says nothing about your health" in visit.text


@pytest.mark.parametrize("form", FORMS)
def test_a_loud_room_is_caught_first_and_can_be_retried(visits, form):
    visit = visits["loud room", form]
    assert visit.reaches("ready", "problem") == "The room is too noisy"
    visit.press("Try again")
    assert visit.reaches("listening") == "Stay quiet"
    visit.press("Cancel")
    assert visit.reaches("microphone")
    assert all(request.method == "GET" for request in visit.requests)


def test_an_interruption_frees_the_microphone_and_offers_another_try(visits, violations):
    visit = visits["silence", "server"]
    visit.page.evaluate(
        """() => {
            const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
            navigator.mediaDevices.getUserMedia = async (wish) => (window.stream = await ask(wish));
        }"""
    )
    visit.press("Try again")
    visit.reaches("listening")
    assert violations(visit) == []
    visit.reaches("ready")
    assert violations(visit) == []
    visit.press("Start")
    visit.hears("Say “aaah”")
    assert violations(visit) == []
    visit.page.evaluate("stream.getTracks()[0].dispatchEvent(new Event('mute'))")
    assert visit.reaches("problem") == "The recording was interrupted"
    assert visit.page.evaluate("stream.active") is False
    assert visit.page.get_by_role("button", name="Try again").is_visible()


def test_denied_permission_and_a_lost_connection_each_have_a_way_forward(
    visits, server_link, model, voice, violations
):
    visit = Visit(visits["silence", "server"].context.browser, server_link, microphone=False)
    visit.press("I agree")
    visit.press("Turn on the microphone")
    assert visit.reaches("problem") == "The microphone is blocked"
    assert violations(visit) == []
    assert visit.upload(b"not sound") == "That file cannot be read"
    visit.context.set_offline(True)
    assert visit.upload(wav(voice)) == "The connection was lost"
    visit.context.set_offline(False)
    visit.press("Send it again")
    visit.reaches("result")
    assert f"{model.screen(voice).score:.3f}" in visit.page.locator("details").text_content()


def test_a_mood_model_asks_for_the_total_by_keyboard_and_always_points_to_help(
    browser, publish, mood_model, voice, violations
):
    card = replace(mood_model.card, condition=Condition("mood", "<b>low</b> mood"))
    small_and_dark = {"viewport": {"width": 320, "height": 560}, "color_scheme": "dark"}
    visit = Visit(browser, publish(Model(card, mood_model.graph)), **small_and_dark)
    keys, headings = visit.page.keyboard, []
    for total, audio in ((0, voice), (40, voice), (5, vowel(formants_hz=FORMANTS_HZ["i"]))):
        visit.reaches("welcome")
        assert headings or violations(visit) == []
        keys.press("Tab"), keys.press("Enter"), keys.press("Tab"), keys.type("5000\n")
        assert "Please check it" in visit.text
        assert headings or violations(visit) == []
        keys.press("Control+A"), keys.type(f"{total}\n")
        assert headings or violations(visit) == []
        headings.append(visit.upload(wav(audio)))
        assert "<b>low</b> mood" in visit.text
        assert "emergency number" in visit.text
        assert violations(visit) == []
        visit.press("Start again")
    assert headings == ["Not flagged", "Flagged", "Inconclusive"]


def test_a_measuring_server_opens_only_with_its_link_and_prints_everything(browser, violations):
    with served("--self-signed", "--token", "a-token-of-some-length") as server:
        visit = Visit(browser, server.link.partition("#")[0], ignore_https_errors=True)
        assert "invitation" in visit.reaches("locked")
        assert violations(visit) == []
        visit.page.goto(server.link)
        visit.press("I agree")
        assert visit.upload(wav(vowel(f0_hz=200))) == "Your voice was measured"
    assert "token" not in visit.page.url
    assert "about 200 hertz" in visit.page.locator("figure svg").get_attribute("aria-label")
    assert violations(visit) == []
    visit.page.pdf()
    visit.page.emulate_media(media="print")
    assert "Cepstral peak prominence" in visit.text
    assert "Start again" not in visit.text
