"""The collection's pages and API, as an ASGI application. No route reads a recording."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import Annotated, Any, TypeVar

from fastapi import Depends, FastAPI, Request, Response
from fastapi.responses import HTMLResponse
from joblib import cpu_count
from pydantic import StrictFloat, StrictStr, TypeAdapter, ValidationError
from starlette.requests import ClientDisconnect

from phonate.app.access import Access, Guard, refusal
from phonate.app.catalogue import Catalogue
from phonate.app.collection import pages
from phonate.app.collection.limits import MAX_JSON_BYTES, LinkLimits
from phonate.app.collection.messages import Agreement, AttemptLabel, Receipt, State
from phonate.app.collection.participation import Participation
from phonate.app.collection.progress import progress_of
from phonate.app.collection.roster import Roster
from phonate.app.collection.store import DiskFullError, Store
from phonate.app.collection.takes import judged, warm_up
from phonate.app.server import add_page
from phonate.app.upload import MAX_SILENCE_S, RequestError, read_upload
from phonate.core.progress import log

# Uploads in memory. Others wait their turn with their bodies unread, so a crowd costs time and no memory.
MAX_UPLOADS = 16
_MAX_THREADS = 4
_ANSWERS = TypeAdapter(dict[str, StrictStr | StrictFloat | None])

Result = TypeVar("Result")


def create_app(store: Store, access: Access, catalogue: Catalogue) -> FastAPI:
    """`access.token` is the researcher's credential, and guards /api. Links open /participant and nothing else."""
    assert access.token
    roster, limits, upload_slots = Roster(store), LinkLimits(), asyncio.Semaphore(MAX_UPLOADS)
    gate_threads = ThreadPoolExecutor(min(cpu_count(), _MAX_THREADS))
    # The store has one thread of its own: its writes take turns anyway, and a slow gate must not hold up an answer.
    store_thread = ThreadPoolExecutor(1)

    async def run(threads: ThreadPoolExecutor, work: Callable[..., Result], *arguments: Any) -> Result:
        return await asyncio.wrap_future(threads.submit(work, *arguments))

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with gate_threads, store_thread:
            await run(gate_threads, warm_up, store.protocol.tasks)
            await run(store_thread, roster.everyone)
            yield

    async def linked(request: Request) -> Participation:
        participation = Participation(store, request.headers.get("authorization", "").removeprefix("Bearer "))
        request.state.person_id = (await run(store_thread, participation.person)).id
        limits.count_request(request.state.person_id)
        return participation

    Linked = Annotated[Participation, Depends(linked)]
    app = FastAPI(lifespan=lifespan, openapi_url=None, redirect_slashes=False)
    app.add_middleware(Guard, access=access)
    for error in (RequestError, DiskFullError, ValidationError, ClientDisconnect):
        app.add_exception_handler(error, _refused)

    @app.get("/participant")
    async def state(link: Linked) -> State:
        return await run(store_thread, link.state)

    @app.put("/participant/consent")
    async def consent(link: Linked, request: Request) -> State:
        await run(store_thread, link.consent, Agreement.model_validate_json(await _json(request)))
        return await run(store_thread, link.state)

    @app.put("/participant/answers")
    async def answer(link: Linked, request: Request, visit: str = "") -> State:
        await run(store_thread, link.answer, visit, _ANSWERS.validate_json(await _json(request)))
        return await run(store_thread, link.state)

    @app.put("/participant/attempts")
    async def attempt(link: Linked, request: Request) -> Receipt:
        label = AttemptLabel.model_validate(dict(request.query_params))
        with limits.uploading(request.state.person_id):
            async with upload_slots:
                upload = await read_upload(request)
                task = await run(store_thread, link.expecting, label)
                if isinstance(task, Receipt):
                    return task
                return await run(
                    store_thread, link.keep, label, await run(gate_threads, judged, upload, task)
                )

    @app.delete("/participant")
    async def withdraw(link: Linked) -> dict[str, str]:
        await run(store_thread, link.withdraw)
        return {"status": "withdrawn"}

    @app.get("/api/progress")
    def progress() -> HTMLResponse:
        store.catch_up()
        return HTMLResponse(pages.progress_page(store, progress_of(roster)))

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    add_page(app, pages.site_files(catalogue))
    return app


async def _json(request: Request) -> bytes:
    body = b""
    try:
        async with asyncio.timeout(MAX_SILENCE_S):
            async for chunk in request.stream():
                body += chunk
                if len(body) > MAX_JSON_BYTES:
                    raise RequestError(413, "too-large", f"The request is over {MAX_JSON_BYTES:,} bytes.")
    except TimeoutError as error:
        raise RequestError(408, "too-slow", "The request was too slow.") from error
    return body


async def _refused(request: Request, error: Exception) -> Response:
    if isinstance(error, DiskFullError):
        log.error(str(error))
        error = RequestError(507, "disk-full", "The server's disk is full, so this was not saved.")
    if not isinstance(error, RequestError):
        error = RequestError(422, "malformed", "The request is not one that the page sends.")
    return refusal(error)
