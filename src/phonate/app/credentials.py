"""The token and the trial certificate outlive a restart, so that a page that is open can still send its recording."""

import hashlib
import secrets
from collections.abc import Callable, Sequence
from pathlib import Path

from phonate.app.certificate import is_good_for, self_signed
from phonate.core.errors import UsageError
from phonate.core.files import atomic_file, cache_directory


def kept_token(address: str, *, renew: bool = False) -> str:
    """Each `address` has its own, so that one study's link does not open another's server."""
    path = _path(f"{hashlib.sha256(address.encode()).hexdigest()[:16]}.token")
    _keep(path, lambda token: bool(token) and not renew, lambda: secrets.token_urlsafe(16).encode())
    return path.read_text("ascii")


def kept_certificate(hosts: Sequence[str]) -> Path:
    """A PEM file with a key and its self-signed certificate."""
    path = _path(f"{hashlib.sha256(hosts[0].encode()).hexdigest()[:16]}.pem")
    _keep(path, lambda pem: is_good_for(pem, hosts[0]), lambda: self_signed(hosts))
    return path


def _path(name: str) -> Path:
    return cache_directory() / "server" / name


def _keep(path: Path, is_good: Callable[[bytes], bool], make: Callable[[], bytes]) -> None:
    try:
        if path.exists() and is_good(path.read_bytes()):
            return
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with atomic_file(path) as scratch:
            scratch.touch(0o600)
            scratch.write_bytes(make())
    except OSError as error:
        raise UsageError(
            f"The server's token and certificate cannot be kept in {path.parent}: {error.strerror}. "
            "Set PHONATE_CACHE to a folder that you can write to, or give --token and --cert."
        ) from error
