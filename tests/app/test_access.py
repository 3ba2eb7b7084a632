import os
import socket
import ssl
from dataclasses import replace
from urllib.parse import urlsplit

import httpx
import pytest
from fastapi.testclient import TestClient

from phonate.app.certificate import self_signed
from phonate.app.credentials import kept_certificate
from phonate.app.listening import Listening
from phonate.app.server import create_app
from tests.app.driving import served, wav

TOKEN = "a-token-of-some-length"


def status(listening, path="/healthz", **headers):
    """In this process: no socket is opened, whatever the host."""
    return TestClient(create_app(None, listening.access())).get(path, headers=headers).status_code


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8000", "127.0.0.1:8000", "[::1]:8000"])
def test_by_default_it_answers_to_loopback(host):
    assert status(Listening(), host=host) == status(Listening(), host=host, origin=f"http://{host}") == 200


@pytest.mark.parametrize(
    "host", ["other.example", "localhost.other.example", "192.0.2.1", "a@localhost", "[", ""]
)
def test_by_default_it_answers_to_no_other_name(host):
    assert status(Listening(), host=host) == 400


@pytest.mark.parametrize("origin", ["https://other.example", "http://localhost:9", "null", ""])
def test_other_sites_pages_are_turned_away(origin):
    assert status(Listening(), host="localhost:8000", origin=origin) == 403


def test_a_public_server_needs_its_token_for_the_api_alone():
    listening = Listening("192.0.2.1", token=TOKEN, behind_proxy=True, url="https://Voice.example:443/check/")
    for host in ("192.0.2.1:8000", "voice.example"):
        own = {"host": host, "origin": "https://voice.example"}
        assert status(listening, "/", **own) == status(listening, **own) == 200
        for wrong in (
            {},
            {"authorization": "Bearer "},
            {"authorization": f"Bearer {TOKEN}x"},
            {"cookie": "a=b"},
        ):
            assert status(listening, "/api/model", **own, **wrong) == 401
        for right in ({"authorization": f"Bearer {TOKEN}"}, {"cookie": f"phonate-token={TOKEN}"}):
            assert status(listening, "/api/model", **own, **right) == 404  # it has no model
    assert status(listening, host="other.example") == 400
    assert listening.links(8000, TOKEN) == [f"https://Voice.example:443/check/#token={TOKEN}"]


@pytest.mark.parametrize("options", [{"host": "0.0.0.0", "self_signed": True}, {"behind_proxy": True}])
def test_a_token_is_made_whenever_others_can_reach_it_and_kept_until_it_is_renewed(options):
    listening = Listening(**options)
    first, again, elsewhere = (listening.access(port).token for port in (8000, 8000, 8001))
    renewed = replace(listening, new_token=True).access().token
    assert (again, listening.access().token) == (first, renewed)
    assert len({first, elsewhere, renewed, None}) == 4
    assert "0.0.0.0" not in listening.hosts()


def test_a_trial_certificate_is_kept_privately_and_replaced_if_damaged():
    path = kept_certificate(["192.0.2.1"])
    first = path.read_bytes()
    assert kept_certificate(["192.0.2.1", "192.0.2.7"]).read_bytes() == first
    assert kept_certificate(["192.0.2.2"]).read_bytes() != first
    assert os.name == "nt" or path.stat().st_mode & 0o077 == 0
    path.write_bytes(first[:100])
    ssl.create_default_context(ssl.Purpose.CLIENT_AUTH).load_cert_chain(kept_certificate(["192.0.2.1"]))


def test_the_server_sets_the_cookie_and_only_its_holder_gets_the_token_for_the_home_screen():
    client = TestClient(create_app(None, Listening(token=TOKEN).access()), "https://localhost")
    assert client.post("/session").status_code == 401
    assert client.get("/manifest.webmanifest").json()["start_url"] == "./"
    cookie = client.post("/session", headers={"authorization": f"Bearer {TOKEN}"}).headers["set-cookie"]
    assert all(part in cookie for part in ("HttpOnly", "Secure", "Max-Age=31536000", "SameSite=strict"))
    assert client.get("/manifest.webmanifest").json()["start_url"] == f"./#token={TOKEN}"


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"host": "0.0.0.0"}, "HTTPS"),
        ({"host": "", "token": TOKEN}, "HTTPS"),
        ({"url": "https://voice.example"}, "HTTPS"),
        ({"self_signed": True, "behind_proxy": True}, "only one"),
        ({"key": "key.pem"}, "--cert"),
        ({"token": "short"}, "--token"),
        ({"behind_proxy": True, "url": "http://voice.example"}, "--url"),
        ({"port": 70_000}, "--port"),
    ],
)
def test_unsafe_ways_of_listening_are_refused(options, named):
    with pytest.raises(ValueError, match=named):
        Listening(**options)


def test_a_taken_port_and_a_bad_certificate_are_explained(cli, tmp_path):
    (tmp_path / "cert.pem").write_text("not a certificate")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        for options, named in (
            ([], "another --port"),
            (["--cert", tmp_path / "cert.pem", "--port", 0], "PEM"),
        ):
            code, _, error = cli("serve", "--port", port, *options)
            assert (code, named in error) == (2, True)


@pytest.mark.slow
def test_a_real_https_server_keeps_nothing_and_outlasts_rude_clients(model, model_file, voice, tmp_path):
    cert, scratch = tmp_path / "cert.pem", tmp_path / "scratch"
    cert.write_bytes(self_signed(["127.0.0.1"]))
    scratch.mkdir()
    trust = ssl.create_default_context(cafile=cert)
    options = ("--cert", cert, "--url", "https://voice.example")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def sent(text):
        connection = trust.wrap_socket(
            socket.create_connection(("127.0.0.1", port), 60), server_hostname="127.0.0.1"
        )
        connection.sendall(text.encode())
        return connection

    # ONNX Runtime's telemetry would leave a file there too, unless phonate itself turns that off.
    env = {name: value for name, value in os.environ.items() if not name.startswith("ORT_")}
    with served(model_file, *options, "--port", port, env=env | {"TMPDIR": str(scratch)}) as server:
        bearer = "Bearer " + urlsplit(server.link).fragment.removeprefix("token=")
        start = (
            f"POST /api/screen HTTP/1.1\r\nHost: localhost\r\nAuthorization: {bearer}\r\n"
            "Content-Type: multipart/form-data; boundary=edge\r\nContent-Length: 1000\r\n"
        )
        sent(f"{start}\r\n--edge").close()
        with sent(start) as half_headers, sent(f"{start}\r\n--edge") as half_body:
            with httpx.Client(base_url=f"https://127.0.0.1:{port}", verify=trust, timeout=60) as client:
                assert client.post("/api/screen", files={"audio": b""}).status_code == 401
                client.headers["authorization"] = bearer
                assert client.post("/api/screen", files={"audio": bytes(17_000_000)}).status_code == 413
                answer = client.post("/api/screen", files={"audio": ("Ada.wav", wav(voice))}).json()
            assert half_body.recv(12) == b"HTTP/1.1 408"
            assert half_headers.recv(1) == b""
    assert answer["score"] == pytest.approx(model.screen(voice).score, abs=1e-6)
    assert not [path for path in scratch.rglob("*") if path.is_file()]
    assert (server.returncode, "█" in server.log) == (0, True)
    assert not any(word in server.log for word in ("Ada", "Traceback", "/api/"))
