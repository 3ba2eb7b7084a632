"""Running the server: warm first, then listening, until interrupted."""

import asyncio
import socket
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import uvicorn
from starlette.types import ASGIApp
from threadpoolctl import threadpool_limits
from uvicorn.protocols.http.h11_impl import H11Protocol

from phonate.app.catalogue import Catalogue
from phonate.app.certificate import fingerprint
from phonate.app.credentials import kept_certificate
from phonate.app.listening import Listening
from phonate.app.server import create_app
from phonate.core.errors import UsageError
from phonate.core.files import existing_path
from phonate.core.progress import log
from phonate.model.model import Model

MAX_HEADERS_S = 10.0
_SHUTDOWN_S = 3


def serve(
    model: Model | None,
    listening: Listening,
    ready: Callable[[list[str]], None],
    catalogue: Catalogue | None = None,
    passages: Mapping[str, str] | None = None,
) -> None:
    """`ready` is given the links to the page once the server answers."""
    with bind(listening) as bound:
        port = bound.getsockname()[1]
        access = listening.access(port)
        app = create_app(model, access, catalogue, passages)
        run(app, listening, bound, lambda: ready(listening.links(port, access.token)))


def run(app: ASGIApp, listening: Listening, bound: socket.socket, ready: Callable[[], None]) -> None:
    """Serve any application on a socket from `bind`, with the HTTPS that `listening` asks for."""
    cert, key = (path and existing_path(path) for path in (listening.cert, listening.key))
    if listening.self_signed:
        cert = kept_certificate(listening.hosts())
        log.info(
            f"Browsers will warn of this certificate. Its SHA-256 fingerprint is {fingerprint(cert.read_bytes())}."
        )
    config = uvicorn.Config(
        app,
        http=_HeaderTimeout,
        ws="none",
        lifespan="on",
        ssl_certfile=cert,
        ssl_keyfile=key,
        access_log=False,  # who took a health check, and when, is private too
        log_level="error",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_SHUTDOWN_S,
    )
    try:
        config.load()
    except OSError as error:
        raise UsageError(
            f"{cert} and its key cannot be used. Give a matching pair of PEM files with --cert and --key."
        ) from error

    # Requests run side by side, so each takes one core.
    with threadpool_limits(1), suppress(KeyboardInterrupt):
        _Server(config, ready).run([bound])


def bind(listening: Listening) -> socket.socket:
    """A socket that holds the port, so that a clash shows at once, but takes no connection yet."""
    family = socket.AF_INET6 if ":" in listening.host else socket.AF_INET
    bound = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    # On Windows, SO_REUSEADDR would let a second server take a port that is in use.
    bound.setsockopt(socket.SOL_SOCKET, getattr(socket, "SO_EXCLUSIVEADDRUSE", socket.SO_REUSEADDR), 1)
    try:
        bound.bind((listening.host, listening.port))
    except OSError as error:
        bound.close()
        raise UsageError(
            f"Cannot listen on {listening.host} port {listening.port}: {error.strerror}. "
            "Choose another --port or --host."
        ) from error
    return bound


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, ready: Callable[[], None]) -> None:
        super().__init__(config)
        self._ready = ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._ready()


class _HeaderTimeout(H11Protocol):
    """Closes a connection that starts no request. uvicorn would wait for its headers for ever."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._await_request()

    def on_response_complete(self) -> None:
        self._await_request()
        super().on_response_complete()

    def shutdown(self) -> None:
        super().shutdown()
        if self.transport.is_closing():
            self.transport.abort()  # an idle browser never answers the message that closes TLS

    def _await_request(self) -> None:
        self.loop.call_later(MAX_HEADERS_S, self._close_if_still_at, self.cycle)

    def _close_if_still_at(self, cycle: Any) -> None:
        if self.cycle is cycle:
            self.transport.close()
