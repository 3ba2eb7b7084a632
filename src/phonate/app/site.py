"""A page's files, put together for a server or for a static export."""

import base64
import hashlib
import json
from collections.abc import Mapping, Sequence
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import PurePosixPath
from typing import Any

from jinja2 import DictLoader, Environment, StrictUndefined

from phonate.app.advice_names import NAMED_NOTES
from phonate.app.catalogue import Catalogue
from phonate.app.upload import MAX_RECORDING_S, MAX_UPLOAD_BYTES
from phonate.cohort.locate import AUDIO_SUFFIXES
from phonate.core.jsonable import plain
from phonate.graph import limits

PAGE = files(__package__) / "page"
INDEX, MANIFEST, SERVICE_WORKER = "index.html", "manifest.webmanifest", "service-worker.js"
# The recorder's worklet is started from a blob, so that it needs no connection.
CONTENT_POLICY = (
    "default-src 'none'; script-src 'self' blob:; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "manifest-src 'self'; worker-src 'self'; base-uri 'none'; form-action 'none'"
)
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".png": "image/png",
    ".webmanifest": "application/manifest+json",
}
_PAPER = "#faf7f1"

Files = dict[str, bytes]


def assemble(
    folders: Sequence[Traversable],
    catalogue: Catalogue,
    settings: Mapping[str, Any],
    *,
    extra: Files | None = None,
    policy: str = CONTENT_POLICY,
    offline: bool = False,
) -> Files:
    """The shared modules and the files of `folders`, side by side, with their `settings` and `extra` files.

    The folders bring main.js, and an index.html that extends frame.html. An `offline` site opens from the
    phone's own copy even when there is a connection.
    """
    found = {
        file.name: file.read_bytes()
        for folder in (PAGE, *folders)
        for file in folder.iterdir()
        if file.is_file() and PurePosixPath(file.name).suffix in _MEDIA_TYPES
    }
    templates = {name: found.pop(name).decode() for name in list(found) if name.endswith(".html")}
    pages = Environment(loader=DictLoader(templates), autoescape=True, undefined=StrictUndefined)
    index = pages.get_template(INDEX).render(
        say=catalogue.say, policy=policy, suffixes=sorted(AUDIO_SUFFIXES)
    )
    shared = {
        "words": dict(catalogue.words),
        "noteDecimals": {name: note.decimals for name, note in NAMED_NOTES.items()},
        "limits": {name: value for name, value in vars(limits).items() if name.isupper()},
        "maxBytes": MAX_UPLOAD_BYTES,
        "maxSeconds": MAX_RECORDING_S,
    }
    found[INDEX] = index.encode()
    found["settings.js"] = f"export default {json.dumps(plain(shared | dict(settings)))};\n".encode()
    found |= {MANIFEST: manifest(catalogue)} | (extra or {})
    found[SERVICE_WORKER] = _worker_header(found, offline) + found[SERVICE_WORKER]
    return found


def _worker_header(found: Files, offline: bool) -> bytes:
    """Browsers fetch the files anew when the service worker's text changes, so it holds their digests."""
    version = hashlib.sha256(b"".join(found[name] for name in sorted(found))).hexdigest()[:16]
    # A server's manifest differs with who asks.
    kept = sorted(found.keys() - ({SERVICE_WORKER} if offline else {SERVICE_WORKER, MANIFEST}))
    digests = {"./": integrity(found[INDEX])} | {name: integrity(found[name]) for name in kept}
    header = {"version": version, "files": list(digests), "digests": digests, "offlineFirst": offline}
    return f"const site = {json.dumps(header)};\n".encode()


def manifest(catalogue: Catalogue, start: str = "./") -> bytes:
    """What a phone needs to put the page on its home screen, from where it opens at `start`."""
    icon = {"src": "icon.png", "sizes": "512x512", "type": "image/png"}
    described = {
        "name": catalogue.say("page.name"),
        "description": catalogue.say("page.footer"),
        "lang": catalogue.language,
        "start_url": start,
        "display": "standalone",
        "background_color": _PAPER,
        "theme_color": _PAPER,
        "icons": [icon | {"purpose": purpose} for purpose in ("any", "maskable")],
    }
    return json.dumps(described).encode()


def integrity(content: bytes) -> str:
    """A digest in the form that a browser's `fetch` checks."""
    return "sha256-" + base64.b64encode(hashlib.sha256(content).digest()).decode()


def media_type(name: str) -> str:
    return _MEDIA_TYPES[PurePosixPath(name).suffix]
