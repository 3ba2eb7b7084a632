"""Both forms of the page in Chromium at a phone's size, with a simulated voice at the microphone."""

import re
from dataclasses import replace

import pytest

import phonate
from phonate.app.catalogue import load_catalogue
from phonate.audio.signal import Audio
from phonate.dsp.voice.synthesis import FORMANTS_HZ
from phonate.model.card import Condition
from phonate.model.model import Model
from tests.app.driving import ROOM_DBFS, Visit, served, wav
from tests.voices import RATE, mixed, noise, vowel

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("page")]
SMALL = {"viewport": {"width": 320, "height": 568}}
FORMS = ("server", "export")


@pytest.mark.parametrize("form", FORMS)
def test_from_a_loud_room_and_a_silence_to_a_result(form, browser, request, voice, violations):
    """One page takes every step, since an exported one needs seconds to start."""
    visit = Visit(browser, request.getfixturevalue(f"{form}_link"))
    visit.press("I agree")
    check_that_a_loud_room_is_caught_first(visit)
    check_that_silence_is_refused_with_advice(visit)
    visit.speaks(voice)
    visit.press("Try again")
    visit.press("Start")
    check_the_result(visit, violations)
    assert [request.url.rpartition("/")[2] for request in visit.requests if request.method != "GET"] == (
        ["session", "report", "report"] if form == "server" else []
    )
    if form == "server":
        check_that_the_whole_vowel_arrived_unfaded(visit, voice)
    check_that_back_stays_in_the_app_and_drops_no_result(visit, violations)
    visit.context.close()


def check_that_a_loud_room_is_caught_first(visit):
    visit.paces(roomDbfs=-20)
    visit.press("Turn on the microphone")
    assert visit.reaches("ready", "problem") == "The room is too noisy"
    visit.paces(roomDbfs=ROOM_DBFS, extra=0)
    visit.press("Try again")
    assert visit.reaches("listening") == "Stay quiet"
    visit.press("Cancel")
    assert visit.reaches("microphone")
    assert not any(request.url.endswith("report") for request in visit.requests)


def check_that_silence_is_refused_with_advice(visit):
    visit.paces(extra=15, holdS=10)
    visit.press("Turn on the microphone")
    visit.press("Start")
    visit.press("I am out of breath")
    assert visit.reaches("result", "problem") == "No voice was heard"
    assert "says nothing about your health" in visit.text


def check_the_result(visit, violations):
    assert visit.reaches("result", "problem") in ("Flagged", "Not flagged")
    for words in ("not a diagnosis", "What it does not mean", "Of 100 people", "few people", "simulated"):
        assert words in visit.text
    assert "chance" not in visit.text
    assert "Your pitch over time" in visit.text
    assert violations(visit) == visit.errors == []
    assert all(request.url.startswith((visit.page.url, "blob:")) for request in visit.requests)
    assert not any("?" in request.url for request in visit.requests)


def check_that_the_whole_vowel_arrived_unfaded(visit, voice):
    visit.page.get_by_text("Details for your doctor").first.click()

    def shown(label):
        return float(
            visit.page.locator(f"dt:text-is('{label}') + dd").inner_text().split()[0].replace("−", "-")
        )

    spoken = phonate.measure(voice)
    assert shown("Recording") == pytest.approx(spoken.recording["voice_s"], abs=0.2)
    assert shown("Loudness decay") == pytest.approx(spoken.measures["loudness_decay_db_per_s"], abs=0.3)


def check_that_back_stays_in_the_app_and_drops_no_result(visit, violations):
    heading = visit.reaches("result")
    assert visit.page.title() == "Voice check"
    for _ in range(2):
        visit.goes_back()
        visit.reaches("discard")
        visit.goes_back()
        assert visit.reaches("result") == heading
        visit.page.reload()
        assert visit.reaches("result", "welcome") == heading
    visit.press("Start again")
    assert violations(visit) == []
    visit.press("Delete it")
    visit.press("I agree")
    visit.reaches("microphone")
    visit.goes_back()
    visit.reaches("welcome")
    visit.page.reload()
    assert visit.reaches("result", "working", "welcome") != heading


def test_an_interruption_frees_the_microphone_and_offers_another_try(browser, server_link, violations):
    visit = Visit(browser, server_link)
    visit.press("I agree")
    visit.page.evaluate(
        """() => {
            const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
            navigator.mediaDevices.getUserMedia = async (wish) => (window.stream = await ask(wish));
            navigator.wakeLock.request = async () => (window.awake = { release: () => (window.awake = false) });
        }"""
    )
    visit.context.set_offline(True)  # the recorder needs no connection
    visit.paces(extra=0, holdS=10)
    visit.press("Turn on the microphone")
    visit.reaches("listening")
    assert violations(visit) == []
    visit.paces(extra=15)
    visit.reaches("ready")
    assert violations(visit) == []
    visit.press("Start")
    visit.hears("Say “aaah”")
    assert violations(visit) == []
    assert visit.page.evaluate("Boolean(awake)")
    visit.page.evaluate("stream.getTracks()[0].dispatchEvent(new Event('mute'))")
    assert visit.reaches("problem") == "The recording was interrupted"
    assert visit.page.evaluate("[stream.active, awake]") == [False, False]
    assert visit.page.get_by_role("button", name="Try again").is_visible()


def test_denied_permission_and_a_lost_connection_each_have_a_way_forward(
    browser, server_link, model, voice, violations
):
    visit = Visit(browser, server_link, microphone=False)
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


def test_a_mood_model_queries_an_odd_total_and_points_to_help_on_the_first_screen(
    browser, publish, with_band, voice, violations
):
    banded = with_band(8, 14)
    card = replace(banded.card, condition=Condition("mood", "<b>low</b> mood"))
    words = load_catalogue().replaced({"total.questionnaire": "GDS-30"}, "a test")
    visit = Visit(browser, publish(Model(card, banded.graph), catalogue=words), **SMALL, color_scheme="dark")
    keys = visit.page.keyboard

    def in_sight(selector):
        box = visit.page.locator(selector).bounding_box()
        return box["y"] + box["height"] <= SMALL["viewport"]["height"]

    def types(total):
        visit.reaches("severity")
        keys.press("Tab"), keys.press("Control+A"), keys.type(f"{total}\n")

    visit.reaches("welcome")
    assert (in_sight("[data-choice=agree]"), violations(visit)) == (True, [])
    keys.press("Tab"), keys.press("Enter"), types(5000)
    assert ("Please check it" in visit.text, "GDS-30" in visit.text, "gds_total" in visit.text) == (
        True,
        True,
        False,
    )
    assert violations(visit) == []
    keys.press("Control+A"), keys.type("72\n")
    assert (visit.reaches("query"), violations(visit)) == ("Is 72 right?", [])
    visit.press("Change my total"), types(25)
    assert visit.upload(wav(vowel(0.5))) == "That was a little short"
    assert (in_sight(".help [data-say='help.advice']"), violations(visit)) == (True, [])

    assert visit.upload(wav(vowel(formants_hz=FORMANTS_HZ["i"]))) == "Flagged"
    assert "Your total was more like the study’s group with <b>low</b> mood" in visit.text
    assert (in_sight(".help h2"), violations(visit)) == (True, [])
    for total, heading in ((3, "Not flagged"), (10, "Inconclusive")):
        visit.press("Change my total"), types(total)
        assert visit.reaches("result", "problem") == heading
        assert "emergency number" in visit.text


def test_spanish_is_spoken_throughout_and_marked_as_unchecked(browser, model_file, voice, violations):
    with served(model_file, "--language", "es") as server:
        visit = Visit(browser, server.link, **SMALL)
        visit.press("Acepto")
        assert visit.upload(wav(Audio(noise(2), RATE))) in (
            "No se oyó ninguna voz",
            "Había un zumbido, un tono o ruido, pero no una voz",
        )
        assert visit.upload(wav(mixed(voice, 0.05))) in ("Con indicios", "Sin indicios")
    assert "desplazamiento constante del 5,0 %" in visit.text
    assert "enfermedad de Parkinson" in visit.text
    assert not {"the", "and", "of", "undefined", "NaN"} & set(visit.text.split())
    assert "Ningún hablante nativo" in visit.page.locator("footer").inner_text()
    assert (visit.page.locator("html").get_attribute("lang"), violations(visit)) == ("es", [])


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
    assert visit.text.startswith("Name:")
    assert re.search(r"\d:\d\d", visit.page.locator("#step").inner_text())
