import asyncio
import io
import tempfile
import tracemalloc

import av
import httpx
import numpy as np
import pytest

from phonate.app import server, upload
from phonate.audio.encode import encode
from phonate.audio.signal import Audio
from tests.app.driving import wav
from tests.mutation import mutated
from tests.voices import vowel

HEADERS = {"content-type": "multipart/form-data; boundary=edge"}
VOWEL = vowel(1.2, 8000)


def form(**files):
    return httpx.Request("POST", "/", files=files, headers=HEADERS).read()


GOOD = form(audio=wav(VOWEL))


def talk(conversation, model=None):
    """Hold `conversation` with a server through a `post` function. The server must work afterwards."""

    async def run():
        transport = httpx.ASGITransport(server.create_app(model))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:

            def post(body, headers=HEADERS):
                return client.post("/api/report", content=body, headers=headers)

            outcome = await conversation(post)
            assert (await post(GOOD)).json()["measurement"]["result"] == "usable"
            return outcome

    return asyncio.run(run())


async def endless(chunk, pause_s=0.0):
    yield GOOD[:200]
    while True:
        yield chunk
        await asyncio.sleep(pause_s)


@pytest.mark.parametrize(
    ("body", "headers", "status"),
    [
        (GOOD, {"content-type": "audio/wav"}, 415),
        (GOOD, {}, 415),
        (GOOD, {"content-type": "multipart/form-data"}, 400),
        (GOOD, {"content-type": "multipart/form-data; boundary=" + "x" * 5000}, 400),
        (GOOD, HEADERS | {"content-length": str(upload.MAX_UPLOAD_BYTES + 1)}, 413),
        (b"anything", HEADERS, 400),
        (b"", HEADERS, 400),
        (GOOD[:-500], HEADERS, 400),
        (form(audio=wav(VOWEL), room=wav(VOWEL))[:-500], HEADERS, 400),
        (form(room=b"x"), HEADERS, 422),
        (form(audio=wav(VOWEL), rom=b"x"), HEADERS, 422),
        (form(audio=(None, "text")), HEADERS, 422),
        (form(audio=b""), HEADERS, 422),
        (form(audio=b"a", room=b"b", more=b"c"), HEADERS, 400),
    ],
    ids=lambda value: len(value) if isinstance(value, bytes | dict) else None,
)
def test_a_malformed_upload_is_turned_away(body, headers, status):
    assert talk(lambda post: post(body, headers)).status_code == status


def test_an_endless_upload_is_cut_off():
    assert talk(lambda post: post(endless(bytes(1 << 20)))).json()["reason"] == "too-large"


@pytest.mark.parametrize("pause_s", [0.01, 3600])
def test_a_trickling_or_stalled_upload_is_cut_off(monkeypatch, pause_s):
    async def conversation(post):
        with monkeypatch.context() as patch:
            patch.setattr(upload, "MAX_SILENCE_S", 0.1)
            return await post(endless(b"x", pause_s))

    assert talk(conversation).status_code == 408


def test_overload_gets_a_503_and_those_already_in_are_answered():
    async def conversation(post):
        reading, released = asyncio.Semaphore(0), asyncio.Event()

        async def held():
            reading.release()
            await released.wait()
            yield GOOD

        waiting = [asyncio.create_task(post(held())) for _ in range(server.MAX_UPLOADS)]
        for _ in waiting:
            await reading.acquire()
        extra = await post(GOOD)
        released.set()
        return extra, await asyncio.gather(*waiting)

    extra, admitted = talk(conversation)
    assert (extra.status_code, "retry-after" in extra.headers) == (503, True)
    assert {response.status_code for response in admitted} == {200}
    assert len({response.text for response in admitted}) == 1


def test_a_large_upload_never_reaches_the_disk(monkeypatch):
    monkeypatch.setattr(tempfile.SpooledTemporaryFile, "rollover", lambda file: pytest.fail("spooled"))
    padded = wav(VOWEL) + b"JUNK" + (15_000_000).to_bytes(4, "little") + bytes(15_000_000)
    assert talk(lambda post: post(form(audio=padded))).status_code == 200


def packed_silence(seconds, rate, layout, frame_size):
    file = io.BytesIO()
    with av.open(file, "w", format="flac") as output:
        stream = output.add_stream("flac", rate=rate, layout=layout, options={"frame_size": str(frame_size)})
        second = np.zeros((1, rate * stream.codec_context.layout.nb_channels), np.int16)
        for n in range(seconds):
            frame = av.AudioFrame.from_ndarray(second, format="s16", layout=layout)
            frame.sample_rate, frame.pts = rate, n * rate
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return file.getvalue()


@pytest.mark.parametrize(
    "shape", [(590, 8000, "mono", 8000), (6, 384_000, "7.1", 32_000), (16, 48_000, "mono", 16)]
)
def test_a_small_file_cannot_unpack_without_bound(shape):
    body = form(audio=packed_silence(*shape))

    async def conversation(post):
        tracemalloc.start()
        response = await post(body)
        peak_bytes = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return response, peak_bytes

    response, peak_bytes = talk(conversation)
    assert len(body) < 1e6
    assert (response.status_code, response.json()["measurement"]["reason"]) == (422, "too-long")
    assert peak_bytes < 100e6


@pytest.mark.parametrize("rounds", [15, pytest.param(150, marks=pytest.mark.slow)])
def test_damaged_uploads_get_an_answer_or_a_4xx(model, voice, rounds):
    random = np.random.default_rng(rounds)
    room = wav(Audio(random.normal(0, 1e-4, 4000), 8000))
    files = [wav(voice), encode(voice), encode(voice, container="ipod", codec="aac")]

    async def conversation(post):
        statuses = set()
        for n in range(rounds):
            file = files[n % len(files)]
            whole = form(audio=file, room=room, severity=(None, "12"))
            # Headers are a small part of a body, so they are also damaged on their own.
            for body in (
                mutated(whole, random),
                mutated(whole[:200], random) + whole[200:],
                whole[:-120] + mutated(whole[-120:], random),
                form(audio=mutated(file[:64], random) + file[64:-800] + mutated(file[-800:], random)),
            ):
                response = await post(body)
                assert response.json()
                statuses.add(response.status_code)
        return statuses

    assert talk(conversation, model) == {200, 400, 422}
