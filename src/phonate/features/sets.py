"""The feature sets. To add one, write its module and list it here."""

from dataclasses import dataclass
from importlib import import_module
from types import ModuleType

from phonate.core.errors import UsageError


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
    """Goes up whenever the values change, so that a model is never fed other numbers than it learnt from."""
    summary: str
    windowed: bool = False

    @property
    def module(self) -> ModuleType:
        return import_module(f"phonate.features.{self.home}")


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
        FeatureSet("gemaps", "standard.gemaps", 1, "GeMAPS v01b, 62 values"),
        FeatureSet("egemaps", "standard.egemaps", 1, "eGeMAPS v02, 88 values"),
        FeatureSet("avec2013", "standard.avec2013", 1, "the AVEC 2013 baseline set, 2,268 values"),
        FeatureSet(
            "dysphonia",
            "clinical.dysphonia",
            1,
            "clinical measures: pitch, jitter, shimmer, HNR, CPPS, formants, tremor",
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
            "timbre",
            1,
            "the shares of energy in four broad bands, by which a model knows unfamiliar voices",
        ),
    )
}


def feature_set(name: str) -> FeatureSet:
    try:
        return FEATURE_SETS[name.strip().lower()]
    except KeyError:
        raise UsageError(
            f"There is no feature set {name!r}. Choose from: {', '.join(FEATURE_SETS)}."
        ) from None
