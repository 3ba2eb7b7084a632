"""A static site that scores on the phone, so that the voice never leaves it."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from phonate.app import site
from phonate.app.advice_names import NAMED_NOTES, NAMED_REFUSALS
from phonate.app.catalogue import Catalogue, load_catalogue
from phonate.app.check_page import EXPORTED, check_settings, describe
from phonate.app.passages import checked_passages
from phonate.app.phone_graphs import INPUT_RATES_HZ, graph_columns, mfcc_recipe, phone_graphs
from phonate.app.runtime import runtime_files
from phonate.app.self_test import self_test_files
from phonate.audio.signal import MAX_AMPLITUDE, MAX_CHANNELS
from phonate.core.errors import UsageError
from phonate.core.files import PathLike
from phonate.core.outputs import Outputs
from phonate.features.recipe import feature_names
from phonate.graph import names, utterance
from phonate.model.card import ModelTask
from phonate.model.model import LEAST_BANDWIDTH_SHARE, Model

_POLICY = site.CONTENT_POLICY.replace("script-src 'self'", "script-src 'self' 'wasm-unsafe-eval'")


def export_site(
    model: Model,
    directory: PathLike,
    *,
    runtime: PathLike | None = None,
    publish_training_rows: bool = False,
    catalogue: Catalogue | None = None,
    passages: Mapping[str, str] | None = None,
) -> Path:
    """Write the site into `directory`, and return the path of its page.

    `runtime` is a folder with onnxruntime-web; by default that is downloaded. `passages` has, for each speech
    task, the text to read or the topic to speak on.
    """
    graphs = phone_graphs(model)
    settings = check_settings() | {"passages": checked_passages(model, passages)}
    if model.card.holds_training_rows and not publish_training_rows:
        raise UsageError(
            f"The graph of {model.card.method} holds the feature values of training participants' recordings, "
            "and every visitor of the site would receive them. If their consent covers that, add "
            "--publish-training-rows. auto, mfcc-logistic and mfcc-linear-svm hold none."
        )
    checked = graphs | self_test_files(model)
    files = site.assemble(
        EXPORTED,
        catalogue or load_catalogue(),
        settings | _settings(model, checked),
        extra=checked | runtime_files(runtime),
        policy=_POLICY,
        offline=True,
    )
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


def _settings(model: Model, graphs: site.Files) -> dict[str, Any]:
    card = model.card
    return {
        "model": describe(model),
        "calibration": asdict(card.calibration),
        "tasks": [_task_settings(task) for task in card.visit_tasks],
        "rates": INPUT_RATES_HZ,
        "maxAmplitude": MAX_AMPLITUDE,
        "maxChannels": MAX_CHANNELS,
        "kinds": utterance.TASKS,
        "reasons": {name: refusal.reason for name, refusal in NAMED_REFUSALS.items()},
        "featureCount": len(feature_names(card.recipes)),
        "mfcc": (recipe := mfcc_recipe(card)) and asdict(recipe),
        "digests": {name: site.integrity(content) for name, content in graphs.items()},
    }


def _task_settings(task: ModelTask) -> dict[str, Any]:
    """`faults` and `notes` are the catalogue's names for those of the task's graph."""
    assert task.limits is not None

    def spoken(own: tuple[str, ...], named: Mapping[str, object]) -> list[str]:
        return [f"spoken-{name}" if f"spoken-{name}" in named else name for name in own]

    is_held = task.kind == "vowel"
    return {
        "name": task.name,
        "kind": task.kind,
        "columns": graph_columns(task.recipes, task.kind),
        "faults": names.FAULTS if is_held else spoken(utterance.FAULTS, NAMED_REFUSALS),
        "notes": names.NOTES if is_held else spoken(utterance.NOTES, NAMED_NOTES),
        "timbre": task.limits.timbre and asdict(task.limits.timbre),
        "maxEcho": task.limits.max_echo,
        "leastBandwidthHz": LEAST_BANDWIDTH_SHARE * task.limits.bandwidth_hz,
    }
