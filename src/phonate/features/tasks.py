"""What a participant can be asked to do, and how a recording of it is judged and measured."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from phonate.audio.gate import analyse, notes_on, require_usable
from phonate.audio.signal import Audio
from phonate.features.analysis import Analysis
from phonate.features.preparation import voice_of

Facts = dict[str, Any]
"""A usable recording's `notes` and figures, as JSON."""


@dataclass(frozen=True)
class Task:
    name: str
    prompt: str
    gate: Callable[[Analysis, Audio | None], Facts]
    """From a recording and any recording of its room. It raises `AudioError` to refuse."""
    measures: str
    """The feature set of its clinical measures."""


def _vowel_gate(analysis: Analysis, room: Audio | None) -> Facts:
    audio = analysis.audio
    voice = analysis.of(voice_of) if room is None else analyse(audio, room)
    require_usable(voice)
    takes_s = voice.takes / audio.rate
    return {
        "notes": notes_on(audio, voice),
        "voice_start_s": float(takes_s[0, 0]),
        "voice_stop_s": float(takes_s[-1, 1]),
        "voice_s": voice.voice_s,
        "takes": len(takes_s),
        "longest_take_s": float(np.diff(takes_s).max()),
        "level_dbfs": voice.level_dbfs,
        "noise_dbfs": voice.noise_dbfs,
        "bandwidth_hz": voice.bandwidth_hz,
        "clipped_share": voice.clipped_share,
        "echo": voice.echo,
        "timbre": voice.timbre.tolist(),
    }


VOWEL = Task("vowel", "Say “aaah” in one long, steady sound.", _vowel_gate, "dysphonia")
TASKS = {task.name: task for task in (VOWEL,)}
