"""Where the server listens, and what that demands of it."""

import re
import socket
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from phonate.app.access import Access, address_of, is_loopback, origin_of
from phonate.app.credentials import kept_token
from phonate.core.errors import UsageError

_TOKEN = re.compile(r"[\w.~-]{16,256}", re.ASCII)
_URL = re.compile(r"https://([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?(/[\w./~-]*)?", re.ASCII)


@dataclass(frozen=True)
class Listening:
    """Raises `UsageError` for any way of listening that would send a voice over a network in the clear."""

    host: str = "127.0.0.1"
    port: int = 8000
    """0 takes any free one."""
    token: str | None = None
    """If one is needed and none is given, it is made up, and kept for the next start at this address."""
    cert: Path | None = None
    key: Path | None = None
    self_signed: bool = False
    behind_proxy: bool = False
    url: str | None = None
    """The address that people will open, if it is not the host's."""
    new_token: bool = False
    """Replace the kept token, so that earlier links stop working."""

    def __post_init__(self) -> None:
        ways = bool(self.cert) + self.self_signed + self.behind_proxy
        if ways > 1:
            raise UsageError("Give only one of --cert, --self-signed and --behind-proxy.")
        if self.key and not self.cert:
            raise UsageError("--key needs its certificate. Give that with --cert.")
        if self.public and not ways:
            raise UsageError(
                "Beyond this computer, voices must travel by HTTPS. Add --cert FILE --key FILE, or "
                "--self-signed for a trial on a local network, or --behind-proxy if a proxy provides HTTPS."
            )
        if self.token is not None and not _TOKEN.fullmatch(self.token):
            raise UsageError(
                "--token must have 16 to 256 letters, digits or -_.~ signs. Leave it out to get one."
            )
        if self.token and self.new_token:
            raise UsageError("Give only one of --token (or PHONATE_TOKEN) and --new-token.")
        if self.url and not _URL.fullmatch(self.url):
            raise UsageError(
                f"--url must be an address such as https://voice.example.org/, not {self.url!r}."
            )
        if not 0 <= self.port <= 65_535:
            raise UsageError(f"--port must be from 0 to 65,535, not {self.port}.")

    @property
    def public(self) -> bool:
        """Whether another machine may reach the server."""
        return not is_loopback(self.host) or self.behind_proxy or bool(self.url)

    def hosts(self) -> list[str]:
        """The names and addresses that reach it, the likeliest first."""
        address = address_of(self.host)
        own = _own_addresses() if address and address.is_unspecified else [self.host.lower()]
        return [str(urlsplit(self.url).hostname), *own] if self.url else own

    def access(self, port: int | None = None) -> Access:
        """`port` is the one that was taken, where any free one would do."""
        token = self.token
        if self.public and not token:
            token = kept_token(self.url or f"port {port or self.port}", renew=self.new_token)
        return Access(token, tuple(self.hosts()), self.url and origin_of(self.url))

    def links(self, port: int, token: str | None) -> list[str]:
        """The token follows a #, which browsers never send, so no proxy's log gets it."""
        scheme = "https" if self.cert or self.self_signed else "http"
        bare = [f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}" for host in self.hosts()]
        fragment = f"#token={token}" if token else ""
        return [f"{url.rstrip('/')}/{fragment}" for url in ([self.url] if self.url else bare)]


def _own_addresses() -> list[str]:
    states = psutil.net_if_stats()
    found = [
        one.address
        for name, addresses in psutil.net_if_addrs().items()
        for one in addresses
        if one.family == socket.AF_INET and name in states and states[name].isup
    ]
    # Home and office networks before those of containers, which mostly start with 172.
    outward = sorted((one for one in found if not is_loopback(one)), key=lambda one: one.startswith("172."))
    return outward or ["127.0.0.1"]
