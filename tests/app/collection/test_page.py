"""The participant's page and the researcher's, in Chromium at 320 px. Set PHONATE_SCREENS to keep each screen."""

import os
import re
from pathlib import Path

import httpx
import numpy as np
import pandas as pd
import pytest

import phonate
from tests.app.collection.studies import Phone, collecting, protocol_file, voice
from tests.app.driving import Visit
from tests.voices import vowel

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("collection")]

SMALLEST = {"viewport": {"width": 320, "height": 568}, "ignore_https_errors": True}
ATTEMPTS = "**/participant/attempts?*"


@pytest.fixture
def sees(violations):
    """Waits for a heading, and checks its screen."""

    def check(visit, heading):
        visit.hears(heading)
        if folder := os.environ.get("PHONATE_SCREENS"):
            number = len(list(Path(folder).glob("*.png")))
            visit.page.screenshot(path=Path(folder, f"{number:02}.png"), full_page=True)
        assert violations(visit) == [], heading

    return check


def choose(visit, heading, label, onward="Continue"):
    visit.hears(heading)
    visit.page.locator("main:not(.settling)").get_by_text(label, exact=True).click()
    visit.press(onward)


def table(folder, name):
    return pd.read_csv(folder / f"{name}.csv")


def test_from_an_invitation_through_restarts_to_a_study(browser, sees, cli, tmp_path):
    same_day = ('name = "week 1"\nday = 7', 'name = "after the dose"\nday = 0')
    protocol, folder = protocol_file(tmp_path, ("seconds = 10", "seconds = 4"), same_day), tmp_path / "study"
    with collecting(protocol, folder, "--self-signed") as server:
        printed = cli(
            "invite", folder, *(f"P{number}" for number in range(10)), "-o", tmp_path / "sheet.html"
        )[1]
        first, *others = [line.split("\t")[1] for line in printed.splitlines()]
        visit = Visit(browser, first, **SMALLEST)
        sees(visit, "Voice study")
        visit.press("I do not agree")
        sees(visit, "That is fine")
        assert table(folder, "consents").empty
        visit.press("Go back")
        visit.press("I agree to take part")
        visit.page.get_by_role("button", name="Begin").wait_for()
        sees(visit, "Voice study")
        visit.press("Begin")
        visit.page.get_by_role("textbox").fill("7")
        visit.press("Continue")
        sees(visit, "How old are you?")
        assert "from 18 to 110" in visit.page.get_by_role("alert").inner_text()
        visit.page.get_by_role("textbox").fill(" 67,5")
        visit.press("Continue")
        sees(visit, "What is your sex?")
        visit.press("I prefer not to answer")
        choose(visit, "Has a doctor", "No")
        visit.hears("Someone asked me")
        visit.page.go_back()
        visit.hears("Has a doctor")
        assert visit.page.get_by_label("No", exact=True).is_checked()
        choose(visit, "Has a doctor", "Yes")
        visit.hears("Someone asked me")

        visit.page.reload()
        visit.press("Go on where I stopped")
        choose(visit, "Someone asked me", "Every day")
        visit.hears("Talking made me tired")
        visit.page.locator("main:not(.settling)").get_by_text("On some days").click()
        sees(visit, "Talking made me tired")
        visit.press("Continue")
        sees(visit, "Find a quiet place")
        visit.press("Turn on the microphone")
        visit.press("Start")
        sees(visit, "No voice was heard")

        # The server dies with the take stored but unanswered.
        visit.speaks(vowel(2.2, f0_hz=150))
        visit.page.evaluate(_LOSE_THE_NEXT_ANSWER)
        visit.press("Try again")
        visit.press("Start")
        visit.page.wait_for_function("() => window.loseIt")
        server.kill()
        visit.page.evaluate("loseIt()")
        sees(visit, "The connection was lost")
        assert "kept on this phone" in visit.text

    with collecting(protocol, folder, "--self-signed", port=server.port) as server:
        visit.press("Try again")
        sees(visit, "Your recording is saved")
        assert table(folder, "attempts")["verdict"].tolist() == ["no-voice", "accepted"]

        # It dies again halfway through an upload, and the page is closed.
        visit.press("Next recording")
        slow = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 50_000}
        visit.context.new_cdp_session(visit.page).send("Network.emulateNetworkConditions", slow)
        visit.press("Start")
        visit.page.get_by_text("Saving your recording").wait_for()
        server.kill()
        visit.hears("The connection was lost")
        visit.page.close()
        assert len(table(folder, "attempts")) == 2

    with collecting(protocol, folder, "--self-signed", port=server.port) as server:
        visit.page = visit.context.new_page()
        visit.page.goto(first)
        visit.page.get_by_text("Everything you gave us is saved").wait_for()
        sees(visit, "Thank you")
        visit.press("Continue")
        visit.page.get_by_text("Visit 2 of 3").wait_for()
        rows = table(folder, "cohort")
        assert rows[["person", "take", "age", "parkinsons", "voice_trouble"]].to_numpy().tolist() == [
            ["P0", take, 67.5, "yes", 4] for take in (1, 2)
        ]
        assert rows["sex"].isna().all() and len(table(folder, "attempts")) == 3
        pitches = [phonate.measure(folder / file).measures["f0_hz"] for file in rows["file"]]
        assert pitches == pytest.approx([150, 150], abs=0.5)

        check_recordings_that_cannot_be_saved(visit, sees)
        assert table(folder, "attempts")["visit"].tolist() == ["baseline"] * 3 + ["after the dose"]

        client = httpx.Client(base_url=server.address, verify=False, trust_env=False, timeout=60)
        for number, link in enumerate(others, 1):
            answers = {"parkinsons": ["yes", "no"][number % 2], "age": 60 + number - 12 * (number % 2)}
            sounds = [voice(4 * number + take, f0_hz=110 + 9 * number + take) for take in range(3)]
            Phone(client, link).visit(sounds[:2], **answers).begin().send(sounds[2])
        researcher = Visit(browser, server.link, **SMALLEST)
        researcher.page.get_by_text("Every participant").click()
        sees(researcher, "Balance between groups")
        assert "years older" in researcher.text and "token" not in researcher.page.url
    assert [error for error in visit.errors if not re.search("Failed to load|certificate", error)] == []

    small = ["--folds", 2, "--repeats", 1, "--jobs", 1]
    status, _, said = cli(
        "study", folder / "cohort.csv", "--target", "parkinsons", "-o", tmp_path / "out", *small
    )
    assert status == 0, said
    assert len(table(tmp_path / "out", "predictions")["file"].unique()) == 29
    status, _, said = cli("track", folder / "cohort.csv", "-o", tmp_path / "track", "--jobs", 1)
    assert status == 0, said
    changes = table(tmp_path / "track", "changes").query("measure == 'f0_hz'").dropna(subset="change")
    assert len(changes) == 9 and np.allclose(changes["change"], 1.5, atol=0.7)


def check_recordings_that_cannot_be_saved(visit, sees):
    visit.press("Begin")
    choose(visit, "Someone asked me", "Never")
    choose(visit, "Talking made me tired", "Never")
    visit.context.route(ATTEMPTS, lambda route: route.fulfill(status=413, body="A proxy's own page"))
    visit.press("Turn on the microphone")
    visit.press("Start")
    sees(visit, "This could not be saved")
    assert all(words in visit.text for words in ("too large", "kept on this phone", "voice@example.org"))

    visit.context.route(ATTEMPTS, lambda route: route.fulfill(status=409, json={"reason": "out-of-step"}))
    visit.press("Try again")
    sees(visit, "That recording was not saved")
    visit.press("Continue")

    visit.page.evaluate("indexedDB.open = () => { throw new DOMException('', 'SecurityError') }; 0")
    visit.context.route(ATTEMPTS, lambda route: route.abort())
    for button in ("Go on where I stopped", "Turn on the microphone", "Start"):
        visit.press(button)
    sees(visit, "The connection was lost")
    assert "keep this page open" in visit.text
    visit.context.unroute(ATTEMPTS)
    visit.press("Try again")
    visit.hears("No voice was heard")


def test_in_spanish_a_passage_an_unsent_take_and_leaving(browser, sees, tmp_path):
    passage = "Ayer fuimos al mercado <b>temprano</b>. Compramos pan, queso y naranjas, y volvimos a casa por el río."
    protocol = tmp_path / "protocol.toml"
    protocol.write_text(
        f"""title = "Estudio <i>piloto</i>"
        contact = "voz@example.org"
        consent = {{ version = 1, text = "Su voz se guarda." }}
        tasks = [{{ name = "speech", seconds = 4, attempts = 2, text = "{passage}" }}]
        visits = [{{ name = "inicio", day = 0 }}, {{ name = "mes 1", day = 30 }}]
        words.collect.visit.done = "Mil gracias"
        """,
        "utf-8",
    )
    folder = tmp_path / "study"
    with collecting(protocol, folder, "--language", "es") as server:
        (invitation,) = phonate.invite(folder, "P1", sheet=tmp_path / "sheet.html")
        visit = Visit(browser, (tmp_path / "sheet.html").as_uri(), **SMALLEST)
        visit.page.get_by_text("Para el participante P1").wait_for()
        sees(visit, "Estudio <i>piloto</i>")
        visit.page.goto(server.address)
        sees(visit, "Necesita su propio enlace")
        visit.page.goto(invitation.link)
        visit.press("Acepto participar")
        visit.press("Empezar")
        visit.speaks(vowel(2.5))
        visit.press("micrófono")
        visit.page.locator("[data-screen=ready]").get_by_text(passage).wait_for()
        sees(visit, visit.reaches("ready"))
        visit.press("Empezar")
        sees(visit, "Hable ahora")
        assert passage in visit.text
        sees(visit, "Sonó como una vocal sostenida")

        visit.press("Intentarlo de nuevo")
        visit.page.evaluate("navigator.serviceWorker.ready")
        visit.context.route(ATTEMPTS, lambda route: route.fulfill(status=507, json={"reason": "disk-full"}))
        visit.press("Empezar")
        sees(visit, "No se pudo guardar")
        visit.context.unroute(ATTEMPTS)
        visit.context.set_offline(True)
        visit.page.reload()
        visit.page.get_by_text("se conserva en este teléfono").wait_for()
        visit.context.set_offline(False)
        sees(visit, "Mil gracias")
        assert "Ningún hablante nativo" in visit.page.locator("footer").inner_text()
        assert table(folder, "attempts")["in_cohort"].tolist() == [0, 1]

        visit.press("Sobre este estudio")
        sees(visit, "Estudio <i>piloto</i>")
        visit.press("Dejar el estudio")
        sees(visit, "¿Dejar el estudio?")
        visit.press("Sí, borrarlo todo")
        sees(visit, "Ha dejado el estudio")
        assert table(folder, "attempts").empty and not list(folder.rglob("*.flac"))


_LOSE_THE_NEXT_ANSWER = """() => {
    const real = fetch;
    window.fetch = async (...request) => {
        window.fetch = real;
        await real(...request);
        await new Promise((resolve) => (window.loseIt = resolve));
        throw new TypeError("The connection broke");
    };
}"""
