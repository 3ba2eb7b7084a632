"""The answer for one recording, and the words that go with it."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from phonate.model.card import Card

Result = Literal["flagged", "not-flagged", "inconclusive", "refused"]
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
_HEADLINE_METRICS = ("auc", "sensitivity", "specificity")


@dataclass(frozen=True)
class Screening:
    """A screening flag, never a diagnosis. Only "flagged" and "not-flagged" come with a `score`."""

    file: str | None
    result: Result
    score: float | None
    reason: str | None
    """A stable code for why there is no score."""
    message: str
    simulated: bool
    validated: dict[str, dict[str, float | None]]
    findings: tuple[dict[str, str], ...]
    notes: tuple[str, ...] = ()
    """What was left out of the recording, and faults too slight to refuse it for."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def scored(
    card: Card, file: str | None, notes: Notes, *, flagged: bool, score: float, uses_voice: bool
) -> Screening:
    basis = (
        "This voice"
        if card.severity is None
        else "This voice with this severity"
        if card.recipes and uses_voice
        else "This severity"
    )
    side = "above" if flagged else "below"
    message = (
        f"{basis} scores {side} the threshold of a model that screens for {card.condition.name}. "
        "This is a screening result, not a diagnosis."
    )
    return _screening(card, file, "flagged" if flagged else "not-flagged", score, None, message, notes)


def inconclusive(card: Card, file: str | None, notes: Notes) -> Screening:
    return _screening(card, file, "inconclusive", None, UNFAMILIAR_REASON, UNFAMILIAR, notes)


def refused(card: Card, file: str | None, reason: str, message: str, notes: Notes = ()) -> Screening:
    return _screening(card, file, "refused", None, reason, message, notes)


def _screening(
    card: Card,
    file: str | None,
    result: Result,
    score: float | None,
    reason: str | None,
    message: str,
    notes: Notes,
) -> Screening:
    validated = {name: card.validated[name] for name in _HEADLINE_METRICS if name in card.validated}
    words = f"{message} {SIMULATED_NOTICE}" if card.simulated else message
    return Screening(file, result, score, reason, words, card.simulated, validated, card.findings, notes)
