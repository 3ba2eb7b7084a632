"""The page and the API, as an ASGI application."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Literal

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from joblib import cpu_count
from starlette.exceptions import HTTPException

from phonate.app import schema, site
from phonate.app.access import TOKEN_COOKIE, Access, Guard, refusal
from phonate.app.answers import Answers, VisitAnswers
from phonate.app.catalogue import Catalogue, load_catalogue
from phonate.app.check_page import SERVED, check_settings, describe
from phonate.app.passages import checked_passages
from phonate.app.upload import RequestError, Upload, read_upload
from phonate.audio.encode import encode
from phonate.audio.signal import Audio
from phonate.core.arguments import worded
from phonate.core.errors import UsageError
from phonate.core.version import __version__
from phonate.dsp.voice.synthesis import Vowel, synthesise
from phonate.features.jobs import Recording, attempt
from phonate.model.model import Model
from phonate.workflows.measure import Measurement

# Uploads being read, waiting or analysed. With the size limit, this bounds the memory.
MAX_UPLOADS = 24
MAX_TAKES = 12
_MAX_THREADS = 4  # more would only wait for the interpreter's lock
_COOKIE_S = 365 * 24 * 3600

Question = Literal["screening", "measurement", "report"]


class UploadQueue:
    """Takes a bounded number of uploads, and analyses them on a few threads in order of arrival."""

    def __init__(self, model: Model | None) -> None:
        self._model = model
        self.described = describe(model) if model else None
        self._threads = ThreadPoolExecutor(min(cpu_count(), _MAX_THREADS))
        self._uploads = 0

    @asynccontextmanager
    async def opened(self, app: FastAPI) -> AsyncIterator[None]:
        with self._threads:
            await asyncio.wrap_future(self._threads.submit(self._warm_up))
            yield

    async def answer(self, request: Request, question: Question) -> Response:
        if self._uploads >= MAX_UPLOADS:
            return refusal(RequestError(503, "busy", "The server is busy. Try again in a moment."))
        self._uploads += 1
        try:
            upload = await read_upload(request, MAX_TAKES if self._model and question != "measurement" else 0)
            if upload.model not in (None, self.described["id"] if self.described else "none"):
                raise RequestError(409, "model-changed", "The server now has another model. See /api/model.")
            if question != "measurement":
                self._check_severity(upload.severity)
            return await asyncio.wrap_future(self._threads.submit(self._analyse, upload, question))
        except RequestError as error:
            return refusal(error)
        finally:
            self._uploads -= 1

    def _analyse(self, upload: Upload, question: Question) -> Response:
        if upload.task and self._model and question != "measurement" and not upload.takes:
            upload = replace(upload, takes=(upload,))
        try:
            answers = (
                VisitAnswers(upload, self._model, self.described)
                if self._model and upload.takes
                else Answers(upload, self._model, self.described)
            )
            return JSONResponse(getattr(answers, question)(), 200 if answers.readable else 422)
        except UsageError as error:
            raise RequestError(
                422, "task", f"{error} Here, send each recording under its task's name."
            ) from error

    def _check_severity(self, severity: float | None) -> None:
        try:
            if self._model:
                self._model.check_severity(severity)
        except UsageError as error:
            message = worded(error.template, lambda name, _: f"the field `{name}`")
            raise RequestError(422, "severity", message) from error

    def _warm_up(self) -> None:
        """Load every kernel now, so that the first person waits no longer than the rest."""
        rate = 48_000
        vowel = Audio(synthesise(Vowel(), seconds=2, rate=rate, seed=0), rate)
        room = encode(vowel.with_samples(vowel.samples / 1000))
        Answers(Upload(encode(vowel, container="wav", codec="pcm_s16le"), room=room), None).report()
        recording = Recording(vowel)
        if model := self._model:
            for job in (job for task in model.card.visit_tasks for job in model.jobs_for(task)):
                attempt(job, recording)


def create_app(
    model: Model | None,
    access: Access | None = None,
    catalogue: Catalogue | None = None,
    passages: Mapping[str, str] | None = None,
) -> FastAPI:
    """With no `model`, it only measures. Raises `UsageError` for a model that cannot screen audio."""
    if model:
        model.require_audio()
    settings = check_settings() | {"passages": checked_passages(model, passages)}
    uploads, access, catalogue = UploadQueue(model), access or Access(), catalogue or load_catalogue()
    app = FastAPI(
        title="phonate",
        summary="Screening from the voice. A research tool, not a medical device.",
        version=__version__,
        lifespan=uploads.opened,
        # The interactive pages would load scripts from a third party.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
    )
    app.add_middleware(Guard, access=access)
    no_model = RequestError(404, "no-model", "This server has no model. Use /api/measure, or serve a model.")

    @app.exception_handler(HTTPException)
    async def wrong_route(request: Request, error: HTTPException) -> Response:
        response = refusal(
            RequestError(error.status_code, "no-such-route", f"{error.detail}. See /openapi.json.")
        )
        response.headers.update(error.headers or {})
        return response

    @app.post(
        "/api/screen", responses=schema.responses(schema.AnyScreening), openapi_extra=schema.UPLOAD_BODY
    )
    async def screen(request: Request) -> Response:
        """The JSON of `phonate screen`."""
        return await uploads.answer(request, "screening") if model else refusal(no_model)

    @app.post("/api/measure", responses=schema.responses(Measurement), openapi_extra=schema.UPLOAD_BODY)
    async def measure(request: Request) -> Response:
        """The JSON of `phonate measure`."""
        return await uploads.answer(request, "measurement")

    @app.post("/api/report", responses=schema.responses(schema.Report), openapi_extra=schema.UPLOAD_BODY)
    async def report(request: Request) -> Response:
        """Both, and the pitch trace, from one analysis."""
        return await uploads.answer(request, "report")

    @app.get("/api/model", name="model")
    async def describe_model() -> Response:
        """What the model screens for, what it needs, how often it was right, and its audit's findings."""
        return JSONResponse(uploads.described) if model else refusal(no_model)

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        """Answers once the server is warm."""
        return {"status": "ok"}

    _add_session(app, access, catalogue)
    add_page(app, site.assemble(SERVED, catalogue, settings))
    return app


def _add_session(app: FastAPI, access: Access, catalogue: Catalogue) -> None:
    """The routes by which a phone keeps the token."""

    @app.post("/session", include_in_schema=False)
    async def session(request: Request) -> Response:
        try:
            access.require_token(request)
        except RequestError as error:
            return refusal(error)
        response = JSONResponse({})
        if access.token:
            secure = request.headers.get("origin", "https:").startswith("https:")
            # With no path, the cookie belongs to the page's folder, wherever a proxy has put that.
            response.set_cookie(
                TOKEN_COOKIE,
                access.token,
                _COOKIE_S,
                path=None,
                secure=secure,
                httponly=True,
                samesite="strict",
            )
        return response

    @app.get(f"/{site.MANIFEST}", include_in_schema=False)
    async def manifest(request: Request) -> Response:
        start = f"./#token={access.token}" if access.token and access.admits(request) else "./"
        return Response(site.manifest(catalogue, start), media_type=site.media_type(site.MANIFEST))


def add_page(app: FastAPI, files: site.Files) -> None:
    """Serve the files from `site.assemble`. A route that was added earlier goes first."""

    async def page(request: Request) -> Response:
        name = request.scope["path"].removeprefix("/") or site.INDEX
        return Response(files[name], media_type=site.media_type(name))

    for name in ("", *files):
        app.add_route(f"/{name}", page, include_in_schema=False)
