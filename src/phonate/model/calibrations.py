"""From a graph's margins to what a model answers, for each kind of outcome."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from phonate.cohort.outcome import OutcomeKind
from phonate.core.statistics import sigmoid

COVERAGE = 0.9
"""The share of new people whose score lies within their estimate's interval."""


@dataclass(frozen=True)
class Calibration:
    """score = sigmoid(`slope` · margin + `intercept`); a margin above `cutoff` is flagged."""

    outcome: ClassVar[OutcomeKind] = "binary"
    margin_shape: ClassVar[tuple[int, ...]] = ()

    slope: float
    intercept: float
    cutoff: float

    def log_odds(self, margins: np.ndarray) -> np.ndarray:
        return self.slope * margins + self.intercept

    def scores(self, margins: np.ndarray) -> np.ndarray:
        return sigmoid(self.log_odds(margins))

    @property
    def threshold(self) -> float:
        """The cutoff on the scale of the score."""
        return float(self.scores(np.array(self.cutoff)))

    @property
    def headline(self) -> dict[str, float]:
        """What a card and a study's results state beside the parameters."""
        return {"threshold": self.threshold}

    @property
    def for_display(self) -> dict[str, Any]:
        """What a page needs to show an answer."""
        return self.headline

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(**{name: float(value) for name, value in data.items()})


@dataclass(frozen=True)
class ScoreCalibration:
    """estimate = `slope` · margin + `intercept`, kept between the training cohort's `least` and `most`.

    Its interval has `reach` on either side, and stops at zero on a scale that had no negative score.
    """

    outcome: ClassVar[OutcomeKind] = "score"
    margin_shape: ClassVar[tuple[int, ...]] = ()

    slope: float
    intercept: float
    reach: float
    least: float
    most: float

    def scores(self, margins: np.ndarray) -> np.ndarray:
        """Along a new last axis: the estimate, and its interval's two ends."""
        estimates = np.clip(self.slope * margins + self.intercept, self.least, self.most)
        lows = np.maximum(estimates - self.reach, 0 if self.least >= 0 else -np.inf)
        return np.stack([estimates, lows, estimates + self.reach], axis=-1)

    def changes(self, versions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For versions of the same recordings: the estimates, and which lie over half a reach from the first's."""
        estimates = self.scores(versions)[..., 0]
        return estimates, np.abs(estimates - estimates[0]) > self.reach / 2

    @property
    def headline(self) -> dict[str, float]:
        return {"reach": self.reach}

    @property
    def for_display(self) -> dict[str, Any]:
        return {"decimals": self.decimals}

    @property
    def decimals(self) -> int:
        """Enough to show the reach to two digits, and so no more than an estimate can bear."""
        return int(np.clip(1 - np.floor(np.log10(self.reach)), 0, 9)) if self.reach > 0 else 2

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(**{name: float(value) for name, value in data.items()})


@dataclass(frozen=True)
class GroupCalibration:
    """chances = softmax(margins · `weights` + `intercepts`), as if all `groups` were equally common."""

    outcome: ClassVar[OutcomeKind] = "groups"

    groups: tuple[str, ...]
    weights: list[list[float]]
    intercepts: list[float]

    @property
    def margin_shape(self) -> tuple[int, ...]:
        return (len(self.groups),)

    def scores(self, margins: np.ndarray) -> np.ndarray:
        """Along the last axis, each group's chance."""
        logits = margins @ np.array(self.weights) + self.intercepts
        return np.exp(logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True))

    def changes(self, versions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For versions of the same recordings: the chance of the first's group, and which name another."""
        chances = self.scores(versions)
        named = chances.argmax(axis=-1)
        return chances[:, np.arange(chances.shape[1]), named[0]], named != named[0]

    @property
    def headline(self) -> dict[str, float]:
        return {}

    @property
    def for_display(self) -> dict[str, Any]:
        return {"groups": self.groups}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        groups = tuple(map(str, data["groups"]))
        weights = np.array(data["weights"], float).reshape(len(groups), len(groups))
        return cls(
            groups, weights.tolist(), np.array(data["intercepts"], float).reshape(len(groups)).tolist()
        )


AnyCalibration = Calibration | ScoreCalibration | GroupCalibration
CALIBRATIONS: dict[str, type[AnyCalibration]] = {
    "binary": Calibration,
    "score": ScoreCalibration,
    "groups": GroupCalibration,
}
