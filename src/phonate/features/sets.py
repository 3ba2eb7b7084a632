"""The feature sets. To add one, write its module and list it here."""

from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import cast

from phonate.core.errors import UsageError

ENCODER = "encoder:"
"""Followed by a pretrained encoder's name or folder, this names a feature set."""
FUNCTION = "function:"
"""Followed by a method's name, this stands for the user's own function, which only its study has."""


@dataclass(frozen=True)
class FeatureSet:
    """A set's module has `NAMES` and `compute(analysis)`, and `contours(analysis)` if it has frames.

    A `windowed` set has a value for each moment of a fixed window, so its module has `names(recipe)`
    and its functions take the recipe too.
    """

    name: str
    home: str
    """Its module, within this package."""
    version: int
    """Goes up whenever the values change. Models and the cache name it, and `Recipe` still computes the older ones."""
    summary: str
    windowed: bool = False
    of_vowel: bool = False
    """Its values mean something only for a held vowel, so by default it measures the takes and refuses speech."""
    in_graph: bool = False
    """Its task's graph computes it from the whole recording, at its own rate and with its own trimming."""
    task: str = "vowel"
    named_in: str | None = None
    """The module from which one with kernels takes its `NAMES`."""

    @property
    def module(self) -> ModuleType:
        return import_module(f"phonate.features.{self.home}")

    @property
    def names(self) -> tuple[str, ...]:
        """The module's `NAMES`. They are read without loading any kernel."""
        home = self.named_in or self.home
        return cast(tuple[str, ...], import_module(f"phonate.features.{home}").NAMES)


FEATURE_SETS = {
    entry.name: entry
    for entry in (
        FeatureSet(
            "mfcc",
            "windowed.mfcc",
            1,
            "13 cepstral coefficients every 10 ms, as in Singh & Xu",
            windowed=True,
        ),
        FeatureSet(
            "gemaps", "standard.gemaps", 1, "GeMAPS v01b, 62 values", named_in="standard.names.gemaps"
        ),
        FeatureSet(
            "egemaps", "standard.egemaps", 1, "eGeMAPS v02, 88 values", named_in="standard.names.egemaps"
        ),
        FeatureSet(
            "avec2013",
            "standard.avec2013",
            1,
            "the AVEC 2013 baseline set, 2,268 values",
            named_in="standard.names.avec2013",
        ),
        FeatureSet(
            "dysphonia",
            "clinical.dysphonia",
            2,
            "clinical measures: pitch, jitter, shimmer, HNR, CPPS, formants, tremor",
            of_vowel=True,
            named_in="clinical.glossary",
        ),
        FeatureSet(
            "pitch-swings",
            "default.pitch_swings",
            1,
            "the pitch and its swings at six rates, 8 values",
            of_vowel=True,
            in_graph=True,
        ),
        FeatureSet(
            "sound-swings",
            "default.sound_swings",
            1,
            "the same for level, clarity and 11 cepstra, 111 values",
            of_vowel=True,
            in_graph=True,
        ),
        FeatureSet(
            "syllables",
            "utterances.syllables",
            1,
            "clinical measures of syllable repetition: count, rate, rhythm, fading",
            in_graph=True,
            task="syllables",
        ),
        FeatureSet(
            "speech",
            "utterances.speech",
            1,
            "clinical measures of speech: rate, pauses, monopitch, monoloudness, CPPS",
            in_graph=True,
            task="speech",
        ),
        FeatureSet(
            "rhythm",
            "utterances.rhythm",
            1,
            "those of syllable repetition that a model takes, 7 values",
            in_graph=True,
            task="syllables",
        ),
        FeatureSet(
            "prosody",
            "utterances.prosody",
            1,
            "those of speech that a model takes, 8 values",
            in_graph=True,
            task="speech",
        ),
        FeatureSet(
            "waveform-image",
            "windowed.waveform_image",
            1,
            "a 592 × 192 greyscale picture of the waveform",
            windowed=True,
        ),
        FeatureSet("samples", "windowed.samples", 1, "the samples themselves", windowed=True),
        FeatureSet(
            "timbre",
            "default.timbre",
            2,
            "the shares of energy in four broad bands, by which a model knows unfamiliar voices",
            in_graph=True,
        ),
    )
}


def feature_set(name: str) -> FeatureSet:
    if name.startswith(ENCODER):
        return FeatureSet(name, "pretrained.encoder", 1, "a pretrained encoder's hidden states")
    if name.startswith(FUNCTION):
        return FeatureSet(name, "own", 1, "a user's own function")
    try:
        return FEATURE_SETS[name.strip().lower()]
    except KeyError:
        raise UsageError(
            f"There is no feature set {name!r}. Choose from: {', '.join(FEATURE_SETS)}, or {ENCODER}NAME."
        ) from None
