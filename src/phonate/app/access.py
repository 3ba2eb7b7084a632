"""Who may use the server, and the headers that keep a browser from doing more than the page needs."""

import ipaddress
import re
import secrets
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from phonate.app.site import CONTENT_POLICY
from phonate.app.upload import RequestError

TOKEN_COOKIE = "phonate-token"
_HOST = re.compile(r"(?:\[(?P<v6>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::\d{1,5})?")
_HEADERS = {
    "Content-Security-Policy": f"{CONTENT_POLICY}; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "microphone=(self), camera=(), geolocation=()",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Access:
    """By default, this computer alone."""

    token: str | None = None
    """What every call of the API must carry. Without one, the server answers only to loopback's names."""
    names: tuple[str, ...] = ()
    """Host names to answer to, besides localhost and addresses."""
    origin: str | None = None
    """The page's origin, if a proxy gives it another than the Host header's."""

    def check(self, request: HTTPConnection) -> None:
        """Raises `RequestError`."""
        host = request.headers.get("host", "").lower()
        if not self._answers_to(host):
            raise RequestError(
                400, "wrong-host", "The server does not answer to this name. Give it with --url."
            )
        origin = request.headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}", self.origin):
            raise RequestError(403, "wrong-origin", "Pages of other sites may not use this server.")
        if request.scope["path"].startswith("/api/"):
            self.require_token(request)

    def admits(self, request: HTTPConnection) -> bool:
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        given = bearer if scheme.lower() == "bearer" else request.cookies.get(TOKEN_COOKIE, "")
        return not self.token or secrets.compare_digest(given.encode(), self.token.encode())

    def require_token(self, request: HTTPConnection) -> None:
        if not self.admits(request):
            raise RequestError(401, "no-token", "Send the access token as `Authorization: Bearer TOKEN`.")

    def _answers_to(self, host: str) -> bool:
        """Another site can point a name of its own at this server, but it cannot own a bare address."""
        match = _HOST.fullmatch(host)
        name = match and (match["v6"] or match["name"])
        if not name:
            return False
        return is_loopback(name) or name in self.names or bool(self.token and address_of(name))


def address_of(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    address = address_of(host)
    return address.is_loopback if address else host == "localhost"


def origin_of(url: str) -> str:
    """As a browser writes it.

    >>> origin_of("https://Voice.example:443/check/")
    'https://voice.example'
    """
    return f"https://{urlsplit(url).netloc.lower().removesuffix(':443')}"


def refusal(error: RequestError) -> JSONResponse:
    headers = {401: {"WWW-Authenticate": "Bearer"}, 408: {"Connection": "close"}, 503: {"Retry-After": "2"}}
    return JSONResponse(
        {"reason": error.reason, "message": str(error)}, error.status, headers.get(error.status)
    )


class Guard:
    """Middleware that applies an `Access` before anything of a request's body is read."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        respond = self._app
        try:
            if scope["type"] != "lifespan":
                self._access.check(HTTPConnection(scope))
        except RequestError as error:
            respond = refusal(error)
        await respond(scope, receive, send_with_headers)
