"""Running the graphs in ONNX Runtime."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from phonate.graph import names
from phonate.graph.limits import RATE_HZ

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

_LONGEST_POOLED_S = 60


@dataclass(frozen=True)
class Room:
    """What a recording of the room shows."""

    dbfs: float = math.nan
    too_loud: bool = False


@dataclass(frozen=True, eq=False)
class Voice:
    """What the voice graph makes of a recording. A figure that cannot be known is NaN."""

    fault: str | None
    """One of `names.FAULTS`."""
    notes: dict[str, float]
    """Those of `names.NOTES` that apply, each with its number."""
    takes: np.ndarray
    """The first sample of each take and the one after its last, shape (takes, 2)."""
    surroundings: np.ndarray
    """The same, widened to the end of the recording on each side where nothing else sounds."""
    take_f0_hz: np.ndarray
    offset: float
    """0 where it is too small to matter."""
    hum: np.ndarray
    """At RATE_HZ."""
    voice_s: float
    level_dbfs: float
    noise_dbfs: float
    bandwidth_hz: float
    clipped_share: float
    echo: float
    timbre: np.ndarray
    features: np.ndarray
    """The values of `names.FEATURES`."""
    f0_hz: np.ndarray
    """For every 10 ms of the recording; NaN where it is not the participant's voiced vowel."""
    weights: np.ndarray
    """How much each 10 ms counts in the features."""


def analyse_voice(samples: np.ndarray, rate: int, band: np.ndarray, room: Room) -> Voice:
    """`band` is `samples` at RATE_HZ."""
    return Voice(**run_gate("voice", samples, rate, band, room, faults=names.FAULTS, notes=names.NOTES))


def run_gate(
    name: str,
    samples: np.ndarray,
    rate: int,
    band: np.ndarray,
    room: Room,
    *,
    faults: Sequence[str],
    notes: Sequence[str],
) -> dict[str, Any]:
    """The outputs of a graph that judges a recording, with its `fault` and its `notes` by name."""
    room_dbfs, too_loud = np.array(room.dbfs, np.float32), np.array(room.too_loud, np.float32)
    outputs = run_graph(
        name, samples=samples, rate=np.array(rate), band=band, room_dbfs=room_dbfs, room_too_loud=too_loud
    )
    numbers = zip(notes, outputs["notes"].tolist(), strict=True)
    return outputs | {
        "fault": (*faults, None)[outputs["fault"]],
        "notes": {note: number for note, number in numbers if not math.isnan(number)},
    }


def voice_features(band: np.ndarray) -> np.ndarray:
    """`Voice.features` of a sound at RATE_HZ, in less time."""
    return np.asarray(run_graph("voice_features", band=band)["features"])


def analyse_room(samples: np.ndarray, band: np.ndarray) -> Room:
    outputs = run_graph("room", samples=samples, band=band)
    return Room(outputs["room_dbfs"], bool(outputs["room_too_loud"]))


def microphone_merit(samples: np.ndarray, rate: int) -> float:
    """Highest for the channel that is most likely the microphone."""
    return float(run_graph("microphone", samples=samples, rate=np.array(rate))["merit"])


def graph_path(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.onnx")


def open_session(graph: bytes, *, pooled: bool = True) -> "InferenceSession":
    """On one thread, so that the number of cores changes no digit."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    options.enable_cpu_mem_arena = options.enable_mem_pattern = pooled
    # Optimising takes longer than it ever saves, and ONNX Runtime 1.32 breaks the voice graph in doing so.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    # A graph may name files to take its weights from. Under this folder there are none to take.
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", os.devnull)
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"], enable_fallback=False)


@cache
def _session(name: str, pooled: bool) -> "InferenceSession":
    return open_session(graph_path(name).read_bytes(), pooled=pooled)


def run_graph(name: str, **inputs: np.ndarray) -> dict[str, Any]:
    # A pool of memory is a third faster, but it reserves twice what a long recording needs, and keeps it.
    session = _session(name, pooled=len(inputs.get("band", ())) <= _LONGEST_POOLED_S * RATE_HZ)
    values = session.run(None, inputs)
    return {
        output.name: value if value.ndim else value.item()
        for output, value in zip(session.get_outputs(), values, strict=True)
    }
