"""What the page does when its server restarts, its site is replaced or its files fail to arrive."""

import os
import shutil
import signal
import socket
import ssl
import time
from urllib.parse import urlsplit

import pytest

from phonate.app.export import export_site
from phonate.model.model import Model
from tests.app.driving import Visit, hosted, served, wav

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("page")]
# With a public address the server makes up a token. It still listens on loopback alone.
TRIAL = ("--self-signed", "--url", "https://localhost")


def shown_score(visit):
    return float(visit.page.locator("dt:has-text('Model score') + dd").text_content())


def test_a_recording_outlives_restarts_and_is_never_scored_by_a_model_that_was_not_agreed_to(
    browser, model, model_file, mood_model, voice, violations, tmp_path
):
    mood_model.save(tmp_path / "mood.phonate")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = (*TRIAL, "--port", port)

    def certificate():
        return ssl.get_server_certificate(("127.0.0.1", port))

    with served(model_file, *options) as first:
        link = f"https://127.0.0.1:{port}/#{urlsplit(first.link).fragment}"
        trusted, visits = certificate(), [Visit(browser, link, ignore_https_errors=True) for _ in range(2)]
        for visit in visits:
            visit.press("I agree")
        first.send_signal(signal.SIGSTOP)
        for visit in visits:
            visit.choose(wav(voice))
        visits[0].press("Stop waiting")
        assert visits[0].reaches("problem") == "No answer came"
        first.kill()
        assert visits[1].reaches("problem") == "The connection was lost"

    with served(model_file, *options) as second:
        assert (second.link, certificate()) == (first.link, trusted)
        visits[0].press("Send it again")
        visits[0].reaches("result")
        assert shown_score(visits[0]) == pytest.approx(model.screen(voice).score, abs=1e-3)

    with served(tmp_path / "mood.phonate", *options):
        visit = visits[1]
        visit.press("Send it again")
        visit.hears("This check has changed")
        assert violations(visit) == []
        visit.press("Continue")
        visit.reaches("welcome")
        assert "low mood" in visit.text
        visit.press("I agree")
        visit.page.get_by_label("Your total").fill(f"{mood_model.card.severity.high:g}")
        visit.press("Continue")
        visit.reaches("result")
    assert ("Screening for low mood" in visit.text, "Parkinson" in visit.text) == (True, False)
    expected = mood_model.screen(voice, severity=mood_model.card.severity.high).score
    assert shown_score(visit) == pytest.approx(expected, abs=1e-3)


def test_an_export_changes_over_only_when_it_is_whole_and_then_works_offline(
    browser, model, mfcc_model, runtime_folder, voice, violations, tmp_path
):
    site, newer = tmp_path / "site", tmp_path / "newer"
    for one, folder in ((model, site), (mfcc_model, newer)):
        export_site(one, folder, runtime=runtime_folder)
    updated = """async () => {
        const registration = await (await navigator.serviceWorker.ready).update();
        const worker = registration.installing;
        while (worker?.state === "installing") await new Promise((changed) => (worker.onstatechange = changed));
        return Boolean(registration.waiting);
    }"""

    def upload(names):
        for name in names:
            shutil.copy(newer / name, site)
            os.utime(site / name, (time.time() + 60,) * 2)  # the host's dates count whole seconds

    with hosted(site) as link:
        visit = Visit(browser, f"{link}index.html")
        visit.page.get_by_text("It now works without a connection").wait_for()
        upload(path.name for path in newer.iterdir() if path.name != "model.onnx")
        assert not visit.page.evaluate(updated)
        assert Visit(browser, link).reaches("welcome", "problem") == "The check could not start"
        visit.page.goto(f"{link}index.html")
        visit.reaches("welcome")
        assert visit.scored(voice)["score"] == pytest.approx(model.screen(voice).score, abs=1e-3)

        upload(["model.onnx"])
        assert visit.page.evaluate(updated)
        assert violations(visit) == []
        with visit.page.expect_event("load"):
            visit.press("Use the newer version")
    visit.context.set_offline(True)
    visit.page.goto(f"{link}index.html?from=home")
    visit.press("I agree")
    visit.upload(wav(voice))
    assert shown_score(visit) == pytest.approx(mfcc_model.screen(voice).score, abs=1e-3)


def test_a_browser_that_miscalculates_scores_nobody(browser, publish, model, monkeypatch):
    """The stored answer is made wrong, which to the page is the same."""
    margins = Model.margins
    monkeypatch.setattr(Model, "margins", lambda self, rows: margins(self, rows) + 0.2)
    assert Visit(browser, publish(model)).reaches("welcome", "problem") == "This browser cannot run the check"


def test_a_script_that_fails_to_arrive_and_a_file_that_has_gone_are_named(browser, server_link, voice):
    visit = Visit(browser, "about:blank", service_workers="block")
    visit.page.route("**/result.js", lambda route: route.abort(), times=1)
    visit.page.goto(server_link)
    assert visit.reaches("welcome", "problem") == "The check could not start"
    visit.press("Try again")
    visit.press("I agree")
    visit.page.evaluate(
        "File.prototype.arrayBuffer = () => Promise.reject(new DOMException('', 'NotFoundError')); 0"
    )
    assert visit.upload(wav(voice)) == "That file cannot be opened"
