"""The graphs for syllable repetition and for speech: what their outputs mean, and running them."""

from dataclasses import dataclass

import numpy as np

from phonate.graph.run import Room, run_gate

TASKS = ("vowel", "syllables", "speech")
"""The output `heard` is the place in this list of the task that the recording seems to be."""

FAULTS = (
    "silence",
    "not-a-voice",
    "wrong-task",
    "too-short",
    "clipped",
    "noisy",
    "narrow-band",
    "glitches",
)
NOTES = ("other-sounds", "hum", "few-syllables", "clipped", "background")
"""`fault` and `notes` refer to these two lists as the voice graph's do to its own."""

MEASURES = {
    "syllables": (
        "syllable_count",
        "syllable_rate_hz",
        "articulation_rate_hz",
        "irregularity_pct",
        "acceleration_pct_per_s",
        "loudness_decay_db_per_s",
        "loudness_sd_db",
        "vowel_ms",
        "gap_ms",
        "pause_count",
        "pause_pct",
    ),
    "speech": (
        "syllable_count",
        "syllable_rate_hz",
        "articulation_rate_hz",
        "pause_count",
        "pauses_per_min",
        "pause_mean_s",
        "pause_pct",
        "f0_hz",
        "f0_sd_st",
        "f0_range_st",
        "loudness_sd_db",
        "cpps_db",
    ),
}
"""The values in each graph's output `measures`."""
FEATURES = {
    "syllables": (
        "log_articulation_rate_hz",
        "log_irregularity_pct",
        "acceleration_pct_per_s",
        "loudness_decay_db_per_s",
        "log_loudness_sd_db",
        "log_vowel_ms",
        "pause_pct",
    ),
    "speech": (
        "log_syllable_rate_hz",
        "log_articulation_rate_hz",
        "pauses_per_min",
        "pause_pct",
        "log_f0_sd_st",
        "log_f0_range_st",
        "loudness_sd_db",
        "cpps_db",
    ),
}
"""Those in its output `features`, for models. Counts are not among them, since they tell the recording's length."""

MIN_SYLLABLES, FEW_SYLLABLES = 5, 15
MIN_PAUSE_S = 0.25
PAUSE_DEPTH_DB = 25.0
MIN_VOICE_OVER_NOISE_DB = 12.0


@dataclass(frozen=True, eq=False)
class Utterance:
    """What a task's graph makes of a recording. Times are in seconds, and what cannot be known is NaN."""

    fault: str | None
    """One of `FAULTS`."""
    heard: str
    """One of `TASKS`."""
    notes: dict[str, float]
    span_s: np.ndarray
    """The start and the end of what was measured."""
    nuclei_s: np.ndarray
    """The loudest moment of each syllable."""
    vowels_s: np.ndarray
    """The start and the end of each syllable's vowel, shape (syllables, 2)."""
    pauses_s: np.ndarray
    level_dbfs: float
    noise_dbfs: float
    bandwidth_hz: float
    clipped_share: float
    measures: np.ndarray
    features: np.ndarray
    loudness_db: np.ndarray
    """For every 10 ms, the level in which the syllables were sought."""
    f0_hz: np.ndarray


def analyse_utterance(task: str, samples: np.ndarray, rate: int, band: np.ndarray, room: Room) -> Utterance:
    """`task` is "syllables" or "speech", and `band` is `samples` at RATE_HZ."""
    outputs = run_gate(task, samples, rate, band, room, faults=FAULTS, notes=NOTES)
    outputs["heard"] = TASKS[outputs["heard"]]
    return Utterance(**outputs)
