"""A model's answer and its validated figures, as `phonate screen` prints them for each kind of outcome."""

from typing import TYPE_CHECKING

from phonate.core.wording import with_interval

if TYPE_CHECKING:
    from phonate.model.card import Card
    from phonate.model.screening import Screening


def answer_in_figures(screening: "Screening", card: "Card") -> str:
    from phonate.model.calibrations import COVERAGE, Calibration, ScoreCalibration

    answer = screening.to_json()
    match card.calibration:
        case Calibration(threshold=threshold):
            return f"score {answer['score']:.2f}, threshold {threshold:.2f}"
        case ScoreCalibration(decimals=decimals):
            estimate, low, high = (f"{answer[part]:.{decimals}f}" for part in ("estimate", "low", "high"))
            return f"{estimate}, {COVERAGE:.0%} interval {low} to {high}"
    return ", ".join(f"{group} {chance:.2f}" for group, chance in answer["chances"].items())


def record_in_words(card: "Card") -> str:
    """The end of a sentence whose subject is the model."""

    def figure(name: str, form: str = ".2f") -> str:
        return with_interval(card.validated.get(name), form)

    match card.outcome:
        case "score":
            return (
                f"was off by {figure('mae', '.3g')} on average, and its gain over guessing the median was "
                f"{figure('gain_over_median', '+.2g')}. Its intervals held {figure('coverage', '.0%')} of the scores."
            )
        case "groups":
            return (
                f"named the right group for {figure('balanced_accuracy', '.0%')} of a group's people on average. "
                f"Its AUC was {figure('auc')}."
            )
    return (
        f"flagged {figure('sensitivity', '.0%')} of the cases and cleared {figure('specificity', '.0%')} of the "
        f"controls. Its AUC was {figure('auc')}."
    )
