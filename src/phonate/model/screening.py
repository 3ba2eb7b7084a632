"""The answer for one recording, and the words that go with it."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

import numpy as np

from phonate.model.calibrations import COVERAGE, Calibration, GroupCalibration, ScoreCalibration
from phonate.model.card import Card, StatedFinding, ValidatedFigure

Result = Literal["flagged", "not-flagged", "estimated", "classified", "inconclusive", "refused"]
Notes = tuple[str, ...]
RESULTS: tuple[Result, ...] = ("flagged", "not-flagged", "inconclusive", "refused")

SIMULATED_NOTICE = (
    "This model was trained on simulated voices, so its answer says nothing about anyone's health."
)
UNFAMILIAR_REASON = "unfamiliar-voice"
UNFAMILIAR = (
    "This recording is too unlike those the model learnt from, in its vowel, voice or microphone, "
    "to be scored. That says nothing about health."
)
_HEADLINE_METRICS = {
    "binary": ("auc", "sensitivity", "specificity"),
    "score": ("mae", "spearman", "coverage", "gain_over_median"),
    "groups": ("auc", "balanced_accuracy"),
}


@dataclass(frozen=True)
class TakeOutcome:
    """A take with a `reason` had no part in its visit's answer."""

    task: str
    file: str | None
    reason: str | None
    message: str | None
    notes: Notes


@dataclass(frozen=True)
class Screening:
    """A model's answer for one recording or visit. It is a screening result, and never a diagnosis.

    An answer from a model of a score also has an `estimate`, and a range from `low` to `high` that should hold the
    true score for 90% of people. One from a model of groups also has the likeliest `group`, and the `chances` of
    each.

    Attributes
    ----------
    result : str
        "flagged" or "not-flagged"; "estimated" for a score; "classified" for groups; or, where there is no answer,
        "inconclusive" or "refused".
    answered : bool
        False if the result is inconclusive or refused.
    score : float or None
        From 0 to 1, for "flagged" and "not-flagged" only. It is not the person's risk.
    reason : str or None
        A stable code for why there is no answer.
    message : str
        The result in words.
    notes : tuple of str
        What was left out of the recording, and faults too slight to refuse it for.
    takes : tuple
        For a visit, each recording's `task` and `file`, and the `reason` if it was left out.
    validated : dict
        The model's main figures on held-out people, each with its `value`, `low` and `high`.
    findings : tuple of dict
        What the audit of the model's study found.
    simulated : bool
        Whether the model learnt from simulated voices.
    file : str or None
        The recording's path, if it came from one.

    Examples
    --------
    >>> answer.file, answer.simulated
    ('aaah.wav', True)
    """

    file: str | None
    result: Result
    score: float | None
    reason: str | None
    """A stable code for why there is no score."""
    message: str
    simulated: bool
    validated: dict[str, ValidatedFigure]
    findings: tuple[StatedFinding, ...]
    notes: tuple[str, ...] = ()
    """What was left out of the recording, and faults too slight to refuse it for."""
    takes: tuple[TakeOutcome, ...] = ()
    """For a visit, what became of each recording."""
    margin: Any = field(default=None, repr=False, compare=False)
    """What the graph gave, from which a validation recalibrates. It is not in the JSON."""

    @property
    def answered(self) -> bool:
        return self.reason is None

    def to_json(self) -> dict[str, Any]:
        """Give the answer as the command line prints it in JSON.

        Returns
        -------
        dict
            The attributes as plain values.

        Examples
        --------
        >>> answer.to_json()["result"] == answer.result
        True
        """
        return {name: value for name, value in asdict(self).items() if name != "margin"}


@dataclass(frozen=True)
class Estimation(Screening):
    """From a model of a score. If "estimated", 90% of new people score between their `low` and `high`."""

    estimate: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Classification(Screening):
    """From a model of groups. If "classified", `group` is the likeliest, were all groups equally common."""

    group: str | None = None
    chances: dict[str, float] | None = None


_TYPES: dict[str, type[Screening]] = {"binary": Screening, "score": Estimation, "groups": Classification}


def answered(
    card: Card, file: str | None, notes: Notes, margin: np.ndarray, *, uses_voice: bool
) -> Screening:
    basis = (
        "This voice"
        if card.severity is None
        else "This voice with this severity"
        if card.recipes and uses_voice
        else "This severity"
    )
    match card.calibration:
        case Calibration():
            result, message, fields = _flag(card.calibration, margin, basis, card.condition.name)
        case ScoreCalibration():
            result, message, fields = _estimate(card.calibration, margin, basis, card.condition.name)
        case GroupCalibration():
            result, message, fields = _group(card.calibration, margin, basis)
    return replace(_screening(card, file, result, None, message, notes), margin=margin, **fields)


_Answer = tuple[Result, str, dict[str, Any]]


def _flag(calibration: Calibration, margin: np.ndarray, basis: str, condition: str) -> _Answer:
    flagged = margin > calibration.cutoff
    message = (
        f"{basis} scores {'above' if flagged else 'below'} the threshold of a model that screens for {condition}. "
        "This is a screening result, not a diagnosis."
    )
    return "flagged" if flagged else "not-flagged", message, {"score": float(calibration.scores(margin))}


def _estimate(calibration: ScoreCalibration, margin: np.ndarray, basis: str, scale: str) -> _Answer:
    estimate, low, high = calibration.scores(margin).tolist()
    form = f".{calibration.decimals}f"
    message = (
        f"{basis} suggests that {scale} lies between {low:{form}} and {high:{form}}, with {estimate:{form}} as the "
        f"best guess. Such a range is meant to hold the true score for {COVERAGE:.0%} of people like those the "
        "model learnt from. This is an estimate, not an examination or a diagnosis."
    )
    return "estimated", message, {"estimate": estimate, "low": low, "high": high}


def _group(calibration: GroupCalibration, margin: np.ndarray, basis: str) -> _Answer:
    chances = dict(zip(calibration.groups, calibration.scores(margin).tolist(), strict=True))
    group = max(chances, key=chances.__getitem__)
    message = (
        f"{basis} is most like the group “{group}”, of the {len(chances)} that the model knows. It names one of "
        "them for everyone, even someone who belongs to none. This is a screening result, not a diagnosis."
    )
    return "classified", message, {"group": group, "chances": chances}


def inconclusive(card: Card, file: str | None, notes: Notes) -> Screening:
    return _screening(card, file, "inconclusive", UNFAMILIAR_REASON, UNFAMILIAR, notes)


def refused(card: Card, file: str | None, reason: str, message: str, notes: Notes = ()) -> Screening:
    return _screening(card, file, "refused", reason, message, notes)


def _screening(
    card: Card,
    file: str | None,
    result: Result,
    reason: str | None,
    message: str,
    notes: Notes,
) -> Screening:
    validated = {
        name: card.validated[name] for name in _HEADLINE_METRICS[card.outcome] if name in card.validated
    }
    words = f"{message} {SIMULATED_NOTICE}" if card.simulated else message
    return _TYPES[card.outcome](
        file, result, None, reason, words, card.simulated, validated, card.findings, notes
    )
