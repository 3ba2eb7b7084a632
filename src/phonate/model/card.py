"""The card: everything in a model file but its graph."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np

from phonate.core.errors import ModelError
from phonate.core.statistics import sigmoid
from phonate.features.recipe import Recipe
from phonate.features.sets import feature_set

FORMAT = 1


@dataclass(frozen=True)
class Calibration:
    """score = sigmoid(`slope` · margin + `intercept`); a margin above `cutoff` is flagged."""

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


@dataclass(frozen=True)
class Familiarity:
    """A voice whose timbre lies further than `limit` from the training cohort's is inconclusive."""

    centre: list[float]
    whitening: list[list[float]]
    limit: float

    def distance(self, timbres: np.ndarray) -> np.ndarray:
        return np.linalg.norm((timbres - np.array(self.centre)) @ np.array(self.whitening), axis=-1)


@dataclass(frozen=True)
class Hearing:
    """What a model of recordings needs of a new one."""

    rate: int
    bandwidth_hz: float
    """The training cohort's cut-off. A recording with clearly less is refused."""
    familiarity: Familiarity
    least_voiced_share: float
    """Untrimmed features would score quiet as voice, so more of it than the cohort had is inconclusive."""


@dataclass(frozen=True)
class Severity:
    """The severity score that a model needs, and its range in the training cohort."""

    name: str
    low: float
    high: float

    @property
    def admitted(self) -> tuple[float, float]:
        """Questionnaires have room above any cohort's highest score, but a value far outside is a slip."""
        return min(self.low, 0), self.high + 2 * (self.high - self.low)

    def admits(self, severity: float) -> bool:
        return self.admitted[0] <= severity <= self.admitted[1]


@dataclass(frozen=True)
class Condition:
    """What a flag is a flag for."""

    kind: Literal["parkinsons", "mood", "other"]
    name: str


@dataclass(frozen=True)
class Card:
    """The graph's input is the values of `recipes` (or the `predictors` of a table), then severity if needed."""

    method: str
    summary: str
    condition: Condition
    recipes: tuple[Recipe, ...]
    predictors: tuple[str, ...]
    hearing: Hearing | None
    severity: Severity | None
    calibration: Calibration
    cohort: dict[str, Any]
    validated: dict[str, dict[str, float | None]]
    """Each metric's `value`, `low` and `high` on held-out people."""
    findings: tuple[dict[str, str], ...]
    simulated: bool
    holds_training_rows: bool
    """True of a kernel SVM, whose support vectors are the feature values of training recordings."""
    phonate_version: str

    def to_json(self) -> dict[str, Any]:
        recipes = [
            asdict(recipe) | {"version": feature_set(recipe.features).version} for recipe in self.recipes
        ]
        return {"format": FORMAT, **asdict(self), "recipes": recipes, "threshold": self.calibration.threshold}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Card":
        """Raises `ModelError` for a card of another version, and Python's own errors for a malformed one."""
        if data["format"] != FORMAT:
            raise ModelError(
                f"The model has format {data['format']!r:.20}, but this phonate reads format {FORMAT}. Upgrade phonate."
            )
        hearing, severity = data["hearing"], data["severity"]
        return cls(
            method=str(data["method"]),
            summary=str(data["summary"]),
            condition=Condition(data["condition"]["kind"], str(data["condition"]["name"])),
            recipes=tuple(_recipe(**recipe) for recipe in data["recipes"]),
            predictors=tuple(map(str, data["predictors"])),
            hearing=hearing
            and Hearing(
                int(hearing["rate"]),
                float(hearing["bandwidth_hz"]),
                _familiarity(**hearing["familiarity"]),
                float(hearing["least_voiced_share"]),
            ),
            severity=severity
            and Severity(str(severity["name"]), float(severity["low"]), float(severity["high"])),
            calibration=Calibration(**{name: float(value) for name, value in data["calibration"].items()}),
            cohort=dict(data["cohort"]),
            validated={name: _estimate(figure) for name, figure in data["validated"].items()},
            findings=tuple(
                {key: str(finding[key]) for key in ("code", "message")} for finding in data["findings"]
            ),
            simulated=bool(data["simulated"]),
            holds_training_rows=bool(data["holds_training_rows"]),
            phonate_version=str(data["phonate_version"]),
        )


def _recipe(version: int, **fields: Any) -> Recipe:
    current = feature_set(fields["features"])
    if version != current.version:
        raise ModelError(
            f"The model needs version {version!r:.20} of {current.name}, but this phonate has version "
            f"{current.version}. Upgrade phonate."
        )
    fields["rate"] = int(fields["rate"])
    return Recipe(**fields)


def _familiarity(centre: list[float], whitening: list[list[float]], limit: float) -> Familiarity:
    size = len(feature_set("timbre").module.NAMES)
    shaped = np.array(centre, float).reshape(size), np.array(whitening, float).reshape(size, size)
    return Familiarity(shaped[0].tolist(), shaped[1].tolist(), float(limit))


def _estimate(figure: dict[str, Any]) -> dict[str, float | None]:
    return {part: None if figure[part] is None else float(figure[part]) for part in ("value", "low", "high")}
