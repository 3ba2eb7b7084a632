"""The card: everything in a model file but its graph."""

from dataclasses import asdict, dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from typing_extensions import TypedDict  # before Python 3.12, pydantic takes no other

from phonate.cohort.outcome import OutcomeKind
from phonate.core.errors import ModelError
from phonate.features.recipe import Recipe
from phonate.features.sets import feature_set
from phonate.features.tasks import task_named
from phonate.graph.limits import MAX_ECHO
from phonate.graph.names import TIMBRE_BANDS_HZ
from phonate.model.calibrations import CALIBRATIONS, AnyCalibration

FORMAT = 2


@dataclass(frozen=True)
class TimbreRange:
    """A voice whose timbre lies further than `limit` from the training cohort's is inconclusive."""

    centre: list[float]
    whitening: list[list[float]]
    limit: float

    def distance(self, timbres: np.ndarray) -> np.ndarray:
        return np.linalg.norm((timbres - np.array(self.centre)) @ np.array(self.whitening), axis=-1)


@dataclass(frozen=True)
class InputLimits:
    """What a model of recordings needs of a new one."""

    rate: int
    bandwidth_hz: float
    """The training cohort's cut-off. A recording with clearly less is refused."""
    timbre: TimbreRange | None
    """Only a held vowel has this and a figure for its echo."""
    max_echo: float
    """A recording with more is refused."""


@dataclass(frozen=True)
class ModelTask:
    """One task of a visit."""

    name: str
    """As the study's table had it, in lower case."""
    kind: str | None
    """One of `features.tasks.TASKS`; None for ready features."""
    recipes: tuple[Recipe, ...]
    limits: InputLimits | None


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


class UsualRange(NamedTuple):
    """Where most of the training cohort's values of a predictor lay, and their interquartile `spread`."""

    low: float
    high: float
    spread: float


@dataclass(frozen=True)
class Condition:
    """What a flag is a flag for, or what a model estimates or sorts people by."""

    kind: Literal["parkinsons", "mood", "other"]
    name: str


class ValidatedFigure(TypedDict):
    """A metric on held-out people, with its 95% interval. What could not be measured is None."""

    value: float | None
    low: float | None
    high: float | None


class StatedFinding(TypedDict):
    """A finding of the model's study, as the report words it."""

    code: str
    message: str


@dataclass(frozen=True)
class Card:
    """The graph's input is the values of `recipes` (or the `predictors` of a table), then severity if needed."""

    method: str
    summary: str
    condition: Condition
    recipes: tuple[Recipe, ...]
    predictors: tuple[str, ...]
    input_limits: InputLimits | None
    severity: Severity | None
    calibration: AnyCalibration
    cohort: dict[str, Any]
    validated: dict[str, ValidatedFigure]
    findings: tuple[StatedFinding, ...]
    simulated: bool
    holds_training_rows: bool
    """True of a kernel SVM, whose support vectors are the feature values of training recordings."""
    phonate_version: str
    usual_ranges: tuple[UsualRange, ...] = ()
    """One for each of the `predictors`. Older models have none."""
    tasks: tuple[ModelTask, ...] = ()
    """Of a model that takes a visit. The graph then has each task's values in turn, all NaN for one that is missing."""

    @property
    def visit_tasks(self) -> tuple[ModelTask, ...]:
        """The `tasks`, or else the one held vowel."""
        return self.tasks or (ModelTask("vowel", "vowel", self.recipes, self.input_limits),)

    @property
    def outcome(self) -> OutcomeKind:
        return self.calibration.outcome

    def to_json(self) -> dict[str, Any]:
        """The file keeps the keys of format 1: `hearing` for the input limits, and `familiarity` for the timbre."""
        fields = asdict(self)
        limits = fields.pop("input_limits")
        for own in filter(None, [limits, *(task["limits"] for task in fields["tasks"])]):
            own["familiarity"] = own.pop("timbre")
        return {
            "format": FORMAT,
            **fields,
            "hearing": limits,
            "outcome": self.outcome,
            **self.calibration.headline,
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Card":
        """Raises `ModelError` for a card of another version, and Python's own errors for a malformed one."""
        if data["format"] == 1:
            data = _from_format_1(data)
        if data["format"] != FORMAT:
            raise ModelError(
                f"The model has format {data['format']!r:.20}, but this phonate reads up to format {FORMAT}. "
                "Upgrade phonate."
            )
        limits, severity = data["hearing"], data["severity"]
        return cls(
            method=str(data["method"]),
            summary=str(data["summary"]),
            condition=Condition(data["condition"]["kind"], str(data["condition"]["name"])),
            recipes=tuple(_recipe(**recipe) for recipe in data["recipes"]),
            predictors=tuple(map(str, data["predictors"])),
            input_limits=limits and _limits(limits),
            severity=severity
            and Severity(str(severity["name"]), float(severity["low"]), float(severity["high"])),
            calibration=CALIBRATIONS[data.get("outcome", "binary")].from_json(data["calibration"]),
            cohort=dict(data["cohort"]),
            validated={name: _figure(figure) for name, figure in data["validated"].items()},
            findings=tuple(
                StatedFinding(code=str(one["code"]), message=str(one["message"])) for one in data["findings"]
            ),
            simulated=bool(data["simulated"]),
            holds_training_rows=bool(data["holds_training_rows"]),
            phonate_version=str(data["phonate_version"]),
            usual_ranges=tuple(UsualRange(*map(float, one)) for one in data.get("usual_ranges", ())),
            tasks=tuple(_task(**task) for task in data.get("tasks", ())),
        )


def _from_format_1(data: dict[str, Any]) -> dict[str, Any]:
    """Such a model keeps its features and its trimming, and gains the take finder and the check for echo."""
    if not (limits := data["hearing"]):
        return data | {"format": 2}
    gained = {"takes": True, "least_voiced_share": limits["least_voiced_share"]}
    recipes = [recipe | gained for recipe in data["recipes"]]
    return data | {"format": 2, "recipes": recipes, "hearing": limits | {"max_echo": MAX_ECHO}}


def _recipe(**fields: Any) -> Recipe:
    current = feature_set(fields["features"])
    if fields["version"] not in range(1, current.version + 1):
        raise ModelError(
            f"The model needs version {fields['version']!r:.20} of {current.name}, but this phonate has version "
            f"{current.version}. Upgrade phonate."
        )
    fields |= {"rate": int(fields["rate"]), "least_voiced_share": float(fields["least_voiced_share"])}
    return Recipe(**fields)


def _limits(fields: dict[str, Any]) -> InputLimits:
    timbre = None if fields["familiarity"] is None else _timbre_range(**fields["familiarity"])
    return InputLimits(int(fields["rate"]), float(fields["bandwidth_hz"]), timbre, float(fields["max_echo"]))


def _task(
    name: str, kind: str | None, recipes: list[dict[str, Any]], limits: dict[str, Any] | None
) -> ModelTask:
    own_limits = None if limits is None else _limits(limits)
    if kind is not None and (
        task_named(kind).name != kind or (own_limits and own_limits.timbre and kind != "vowel")
    ):
        raise ValueError("the task's limits are another task's")
    return ModelTask(str(name), kind, tuple(_recipe(**recipe) for recipe in recipes), own_limits)


def _timbre_range(centre: list[float], whitening: list[list[float]], limit: float) -> TimbreRange:
    size = len(TIMBRE_BANDS_HZ)
    shaped = np.array(centre, float).reshape(size), np.array(whitening, float).reshape(size, size)
    return TimbreRange(shaped[0].tolist(), shaped[1].tolist(), float(limit))


def _figure(fields: dict[str, Any]) -> ValidatedFigure:
    value, low, high = (
        None if fields[part] is None else float(fields[part]) for part in ("value", "low", "high")
    )
    return ValidatedFigure(value=value, low=low, high=high)
