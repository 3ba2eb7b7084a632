"""The page's files, put together for the server or for a static export."""

import base64
import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict
from importlib.resources import files
from pathlib import PurePosixPath
from types import ModuleType
from typing import Any

import numpy as np

from phonate.app.answers import MAX_RECORDING_S
from phonate.app.upload import MAX_UPLOAD_BYTES
from phonate.audio.advice import NOTES, REFUSALS
from phonate.core.jsonable import plain
from phonate.features.clinical.glossary import GLOSSARY
from phonate.graph import limits
from phonate.model.model import Model

INDEX, SERVICE_WORKER = "index.html", "service-worker.js"
CONTENT_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "manifest-src 'self'; worker-src 'self'; base-uri 'none'; form-action 'none'"
)
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".png": "image/png",
    ".webmanifest": "application/manifest+json",
}

Files = dict[str, bytes]


def describe(model: Model) -> dict[str, Any]:
    """What someone who is given a result should know of the model."""
    card = model.card
    return plain(
        {
            "id": hashlib.sha256(repr(card).encode() + model.graph).hexdigest()[:16],
            "method": card.method,
            "summary": card.summary,
            "condition": asdict(card.condition),
            "uses_voice": bool(card.recipes),
            "severity": card.severity and asdict(card.severity) | {"admitted": card.severity.admitted},
            "threshold": card.calibration.threshold,
            "people": card.cohort.get("people"),
            "validated": card.validated,
            "findings": card.findings,
            "simulated": card.simulated,
            "phonate_version": card.phonate_version,
        }
    )


def server_files(token_cookie: str) -> Files:
    return assemble("server", {"tokenCookie": token_cookie}, {}, CONTENT_POLICY)


def assemble(scorer: str, settings: Mapping[str, Any], extra: Files, policy: str) -> Files:
    """The shared page, the folder of its `scorer` ("server" or "phone"), its `settings` and `extra` files."""
    page = files(__package__) / "page"
    found = {
        file.name: file.read_bytes()
        for folder in (page, page / scorer)
        for file in folder.iterdir()
        if file.is_file() and PurePosixPath(file.name).suffix in _MEDIA_TYPES
    }
    shared = {"limits": constants(limits), "maxBytes": MAX_UPLOAD_BYTES, "maxSeconds": MAX_RECORDING_S}
    shared["glossary"] = {name: measure._asdict() for name, measure in GLOSSARY.items()}
    shared["refusals"] = {name: refusal._asdict() for name, refusal in REFUSALS.items()}
    shared["noteWords"] = {name: note._asdict() for name, note in NOTES.items()}
    found["settings.js"] = f"export default {json.dumps(plain(shared | dict(settings)))};\n".encode()
    found[INDEX] = found[INDEX].replace(b"{{ policy }}", policy.encode())
    found |= extra

    # Browsers fetch the files anew when the service worker's text changes, so it holds their digest.
    version = hashlib.sha256(b"".join(found[name] for name in sorted(found))).hexdigest()[:16]
    kept = ["./", *sorted(found.keys() - {SERVICE_WORKER})]
    header = json.dumps({"version": version, "files": kept, "offlineFirst": scorer == "phone"})
    found[SERVICE_WORKER] = f"const site = {header};\n".encode() + found[SERVICE_WORKER]
    return found


def integrity(content: bytes) -> str:
    """A digest in the form that a browser's `fetch` checks."""
    return "sha256-" + base64.b64encode(hashlib.sha256(content).digest()).decode()


def constants(module: ModuleType) -> dict[str, Any]:
    """A module's named numbers, so that the page has no copies of them."""
    return {
        name.lstrip("_"): value
        for name, value in vars(module).items()
        if name.isupper() and isinstance(value, int | float | tuple | np.ndarray)
    }


def media_type(name: str) -> str:
    return _MEDIA_TYPES[PurePosixPath(name).suffix]
