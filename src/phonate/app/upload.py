"""Reading an upload into memory, within limits of size and time. No part of it touches the disk."""

import asyncio
import time
from collections.abc import AsyncGenerator
from dataclasses import dataclass, replace

from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect, Request

from phonate.core.errors import PhonateError

MAX_UPLOAD_BYTES = 16_000_000
MAX_RECORDING_S = 60
MAX_SILENCE_S = 5.0
MIN_BYTES_PER_S = 16_000  # a poor mobile connection
MAX_UPLOAD_S = 180.0
_MAX_FIELD_BYTES = 100
_FIELDS = ("audio", "room", "severity", "channel", "model", "task")
_FORM = (
    "Send multipart/form-data with the file `audio`, and optionally the file `room` and the numbers `severity` "
    "and `channel`. For a visit, send each recording under its task's name in place of `audio`."
)


class RequestError(PhonateError):
    """A request that is turned away with an HTTP `status`. `reason` is a stable code."""

    def __init__(self, status: int, reason: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.reason = reason


@dataclass(frozen=True)
class Upload:
    audio: bytes
    name: str | None = None
    room: bytes | None = None
    severity: float | None = None
    channel: int | None = None
    model: str | None = None
    """The id of the model that the sender expects."""
    task: str | None = None
    takes: tuple["Upload", ...] = ()
    """Of a visit, each with its `task`. There is then no `audio`."""


class _InMemoryParser(MultiPartParser):
    spool_max_size = MAX_UPLOAD_BYTES  # Starlette moves larger parts to temporary files
    ended = False

    def on_end(self) -> None:
        self.ended = True


async def read_upload(request: Request, most_takes: int = 0) -> Upload:
    """A visit may have `most_takes`. Raises `RequestError` for one that is too large, too slow or malformed."""
    _check_size(int(request.headers.get("content-length", 0)))
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise RequestError(415, "malformed", _FORM)
    parser = _InMemoryParser(
        request.headers,
        _bounded(request),
        max_files=1 + max(1, most_takes),
        max_fields=len(_FIELDS),
        max_part_size=_MAX_FIELD_BYTES,
    )
    try:
        form = await parser.parse()
    except (MultiPartException, ClientDisconnect, ValueError) as error:
        raise RequestError(400, "malformed", f"The upload cannot be read. {_FORM}") from error
    try:
        if not parser.ended:  # Starlette would silently drop the unfinished part
            raise RequestError(400, "malformed", "The upload is cut short. Send it again.")
        return await _fields(form, visits=most_takes > 0)
    finally:
        await form.close()


async def _bounded(request: Request) -> AsyncGenerator[bytes, None]:
    chunks, size, start = request.stream(), 0, time.monotonic()
    while True:
        allowed_s = min(MAX_SILENCE_S + size / MIN_BYTES_PER_S, MAX_UPLOAD_S)
        try:
            async with asyncio.timeout(min(MAX_SILENCE_S, start + allowed_s - time.monotonic())):
                chunk = await anext(chunks, None)
        except TimeoutError as error:
            raise RequestError(
                408, "too-slow", "The upload was too slow. Find a better connection."
            ) from error
        if chunk is None:
            return
        size += len(chunk)
        _check_size(size)
        yield chunk


def _check_size(size: int) -> None:
    if size > MAX_UPLOAD_BYTES:
        message = f"The upload is over {MAX_UPLOAD_BYTES / 1e6:g} MB. Cut the recording to the held vowel."
        raise RequestError(413, "too-large", message)


async def _fields(form: FormData, *, visits: bool) -> Upload:
    # Forms send what was left blank as an empty field. A misspelt `room` must not pass as no room.
    given = [(name, value) for name, value in form.multi_items() if value != ""]
    takes = []
    if visits and "audio" not in dict(given):
        takes = [
            (name, value) for name, value in given if name not in _FIELDS and isinstance(value, UploadFile)
        ]
        given = [field for field in given if field not in takes]
    fields = dict(given)
    audio, room, severity, channel, model, task = (fields.pop(name, None) for name in _FIELDS)
    repeated = len(dict(given)) < len(given)
    if fields or repeated or not (takes or isinstance(audio, UploadFile)) or isinstance(room, str):
        raise RequestError(422, "malformed", _FORM)
    upload = Upload(
        await audio.read() if isinstance(audio, UploadFile) else b"",
        getattr(audio, "filename", None),
        await room.read() if room else None,
        _number(severity),
        _channel(channel),
        None if model is None else str(model),
        None if task is None else str(task),
    )
    each = [replace(upload, audio=await file.read(), name=file.filename, task=name) for name, file in takes]
    return replace(upload, takes=tuple(each))


def _channel(channel: UploadFile | str | None) -> int | None:
    try:
        return None if channel is None else int(str(channel))
    except ValueError as error:
        raise RequestError(
            422, "no-channel", "The channel must be a whole number, counting from 1."
        ) from error


def _number(severity: UploadFile | str | None) -> float | None:
    try:
        return None if severity is None else float(str(severity))
    except ValueError as error:
        raise RequestError(422, "severity", "The severity must be a number, such as 12.") from error
