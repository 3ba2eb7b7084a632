"""What a participant can be asked to do, and how a recording of it is judged, measured and marked."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from phonate.audio import utterances
from phonate.audio.advice import PROMPTS, wrong_task
from phonate.audio.gate import analyse, notes_on, require_usable
from phonate.core.errors import UsageError
from phonate.core.wording import listed
from phonate.features.analysis import Analysis
from phonate.features.clinical.glossary import GLOSSARY, Measure
from phonate.features.facts import Facts
from phonate.features.preparation import voice_of
from phonate.features.textgrid import Tier
from phonate.features.utterances import glossary
from phonate.features.utterances.shared import utterance_of
from phonate.graph.limits import FRAME_RATE_HZ
from phonate.graph.run import Room
from phonate.graph.utterance import Utterance

# What the vowel's gate says of syllables and speech.
_TALKING = ("speech", "not-a-vowel")
_MAY_BE_ANOTHER_TASK = (*_TALKING, "too-short", "several-voices", "not-a-voice")
_CLEAR_SYLLABLES, _CLEAR_RANGE_DB = 8, 15.0
_CUT_OFF_S = 0.05  # a vowel this near an end of the recording may have gone on beyond it


class Marks(NamedTuple):
    """What was found in a recording, for users to check."""

    tiers: list[Tier]
    """The first holds the stretches that were measured."""
    f0_hz: np.ndarray
    """For every 10 ms; NaN where there is none."""
    loudness_db: np.ndarray | None = None


@dataclass(frozen=True)
class Task:
    name: str
    gate: Callable[[Analysis, Room | None], Facts]
    """From a recording and what is known of its room. It raises `AudioError` to refuse."""
    measures: str
    """The feature set of its clinical measures."""
    glossary: Mapping[str, Measure]
    """That set's values, then any of the gate's figures that are measures too."""
    marks: Callable[[Analysis], Marks]
    features: str = ""
    """The set that a method takes in place of any that needs a held vowel."""

    @property
    def prompt(self) -> str:
        return PROMPTS[self.name]


def task_named(name: str) -> Task:
    if task := TASKS.get(str(name).strip().lower()):
        return task
    raise UsageError(f"There is no task {name!r}. The tasks are {listed(list(TASKS))}.")


def task_heard(analysis: Analysis) -> str | None:
    """The task that a recording seems to be, or None if it holds too little voice to tell."""
    fault = analysis.of(voice_of).fault
    if fault not in _MAY_BE_ANOTHER_TASK:
        return None if fault == "silence" else "vowel"
    utterance = analysis.of(utterance_of, "syllables")
    if utterance.fault in ("silence", "not-a-voice", "too-short"):
        return None
    return utterance.heard if fault in _TALKING or _has_clear_syllables(utterance) else None


def _has_clear_syllables(utterance: Utterance) -> bool:
    """A broken vowel has peaks too, but few or shallow ones."""
    start, stop = (utterance.span_s * FRAME_RATE_HZ).astype(int)
    low_db, high_db = np.quantile(utterance.loudness_db[start : stop + 1], [0.1, 0.9])
    return len(utterance.nuclei_s) >= _CLEAR_SYLLABLES and bool(high_db - low_db > _CLEAR_RANGE_DB)


def _vowel_gate(analysis: Analysis, room: Room | None) -> Facts:
    audio = analysis.audio
    voice = analysis.of(voice_of) if room is None else analyse(audio, room)
    if voice.fault and (heard := task_heard(analysis)) not in (None, "vowel"):
        raise wrong_task("vowel", str(heard)).error()
    require_usable(voice)
    takes_s = voice.takes / audio.rate
    start_s, stop_s = takes_s[np.diff(takes_s).argmax()].tolist()
    return {
        "notes": notes_on(audio, voice),
        "voice_start_s": float(takes_s[0, 0]),
        "voice_stop_s": float(takes_s[-1, 1]),
        "voice_s": voice.voice_s,
        "takes": len(takes_s),
        "longest_take_s": stop_s - start_s,
        "max_phonation_s": stop_s - start_s
        if min(start_s, audio.duration - stop_s) > _CUT_OFF_S
        else math.nan,
        "level_dbfs": voice.level_dbfs,
        "noise_dbfs": voice.noise_dbfs,
        "bandwidth_hz": voice.bandwidth_hz,
        "clipped_share": voice.clipped_share,
        "echo": voice.echo,
        "timbre": voice.timbre.tolist(),
    }


def _utterance_gate(task: str, analysis: Analysis, room: Room | None) -> Facts:
    audio = analysis.audio
    utterance = analysis.of(utterance_of, task) if room is None else utterances.analyse(task, audio, room)
    utterances.require_usable(task, utterance)
    start_s, stop_s = utterance.span_s.tolist()
    return {
        "notes": utterances.notes_on(audio, utterance),
        "voice_start_s": start_s,
        "voice_stop_s": stop_s,
        "longest_take_s": stop_s - start_s,
        "voice_s": stop_s - start_s - float(np.diff(utterance.pauses_s).sum()),
        "level_dbfs": utterance.level_dbfs,
        "noise_dbfs": utterance.noise_dbfs,
        "bandwidth_hz": utterance.bandwidth_hz,
        "clipped_share": utterance.clipped_share,
    }


def _vowel_marks(analysis: Analysis) -> Marks:
    voice = analysis.of(voice_of)
    takes_s = [] if voice.fault else voice.takes / analysis.audio.rate
    voiced = np.flatnonzero(np.diff(np.isfinite(voice.f0_hz), prepend=False, append=False)).reshape(-1, 2)
    return Marks(
        [_tier("takes", "take", takes_s), _tier("voicing", "voiced", voiced / FRAME_RATE_HZ)], voice.f0_hz
    )


def _utterance_marks(task: str, analysis: Analysis) -> Marks:
    utterance = analysis.of(utterance_of, task)
    numbered = [(time_s, time_s, str(number)) for number, time_s in enumerate(utterance.nuclei_s.tolist(), 1)]
    tiers = [
        _tier("takes", "take", [] if utterance.fault else [utterance.span_s]),
        _tier("pauses", "pause", utterance.pauses_s),
        _tier("vowels", "vowel", utterance.vowels_s),
        Tier("syllables", numbered, points=True),
    ]
    return Marks(tiers, utterance.f0_hz, utterance.loudness_db)


def _tier(name: str, label: str, spans_s: Any) -> Tier:
    return Tier(name, [(float(start_s), float(stop_s), label) for start_s, stop_s in spans_s])


def _utterance_task(name: str, measures: Mapping[str, Measure], features: str) -> Task:
    return Task(
        name, partial(_utterance_gate, name), name, measures, partial(_utterance_marks, name), features
    )


_PHONATION_TIME = Measure(
    "Maximum phonation time",
    "s",
    "Length of the longest take, if the recording holds both its start and its end.",
)
VOWEL = Task("vowel", _vowel_gate, "dysphonia", GLOSSARY | {"max_phonation_s": _PHONATION_TIME}, _vowel_marks)
TASKS = {
    task.name: task
    for task in (
        VOWEL,
        _utterance_task("syllables", glossary.SYLLABLES, "rhythm"),
        _utterance_task("speech", glossary.SPEECH, "prosody"),
    )
}
