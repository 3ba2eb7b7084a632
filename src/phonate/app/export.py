"""A static site that scores on the phone, so that the voice never leaves it."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from phonate.app import site
from phonate.app.phone_graph import INPUT_RATES_HZ, phone_graph
from phonate.app.runtime import runtime_files
from phonate.audio import channel, quality, trim, vowel
from phonate.core.errors import UsageError
from phonate.core.files import PathLike
from phonate.core.outputs import Outputs
from phonate.dsp.pitch import track
from phonate.model.card import Card
from phonate.model.model import LEAST_BANDWIDTH_SHARE, Model

GRAPH = "model.onnx"
_POLICY = site.CONTENT_POLICY.replace("script-src 'self'", "script-src 'self' 'wasm-unsafe-eval'")


def export_site(
    model: Model, directory: PathLike, *, runtime: PathLike | None = None, publish_training_rows: bool = False
) -> Path:
    """Write the site into `directory`, and return the path of its page.

    `runtime` is a folder with onnxruntime-web; by default that is downloaded.
    """
    graph = phone_graph(model)
    if model.card.holds_training_rows and not publish_training_rows:
        raise UsageError(
            f"The graph of {model.card.method} holds the feature values of training participants' recordings, "
            "and every visitor of the site would receive them. If their consent covers that, add "
            "--publish-training-rows. mfcc-logistic and mfcc-linear-svm hold none."
        )
    files = site.assemble("phone", _settings(model.card), {GRAPH: graph} | runtime_files(runtime), _POLICY)
    outputs = Outputs("site", tuple(files), _unrecorded_site)
    outputs.require_room(directory)
    with outputs.writing(directory) as scratch:
        for name, content in files.items():
            (scratch / name).write_bytes(content)
    return Path(directory) / site.INDEX


def _unrecorded_site(folder: Path) -> list[Path]:
    """The files that the service worker's first line names, if they still have the digest that it gives."""
    try:
        first_line, _, worker = (folder / site.SERVICE_WORKER).read_bytes().partition(b"\n")
        header = json.loads(first_line.removeprefix(b"const site = ").removesuffix(b";"))
        files = {name: (folder / name).read_bytes() for name in header["files"][1:]}
        files[site.SERVICE_WORKER] = worker
        digest = hashlib.sha256(b"".join(files[name] for name in sorted(files))).hexdigest()
        return [folder / name for name in files] if digest[:16] == header["version"] else []
    except (OSError, ValueError, TypeError, KeyError):
        return []


def _settings(card: Card) -> dict[str, Any]:
    assert card.hearing is not None
    return {
        "model": site.describe(card),
        "calibration": asdict(card.calibration),
        "farthest": card.hearing.familiarity.limit,
        "leastBandwidthHz": LEAST_BANDWIDTH_SHARE * card.hearing.bandwidth_hz,
        "leastVoicedShare": card.hearing.least_voiced_share,
        "windowS": card.recipes[0].window_s,
        "rates": INPUT_RATES_HZ,
        "channel": site.constants(channel),
        "quality": site.constants(quality),
        "trim": site.constants(trim),
        "vowel": site.constants(vowel),
        "pitch": site.constants(track),
    }
