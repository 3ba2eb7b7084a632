"""How far a model's answers move when the same voices are recorded in another room or with other equipment."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.stats import binom, binomtest

from phonate.core.records import Number, Record
from phonate.evaluation.bootstrap import UNMEASURED, Estimate
from phonate.evaluation.crossvalidation import Protocol
from phonate.evaluation.folds import Fold, Trial, fit_in_folds
from phonate.methods.fitting.base import margins
from phonate.model.calibrations import Calibration

# A voice near the threshold changes sides at the least touch, so even a steady model changes some answers.
TOLERATED_SHARE = 0.1
_ALPHA = 0.05


class Response(Record):
    """What one alteration did to the recordings that had a score as they were, one recording to a person."""

    alteration: str
    settings: dict[str, float]
    lost: int
    """Those that the gate or the model's limits left without a score."""
    lost_share: Estimate
    compared: int
    """The rest, on which the other figures rest."""
    median_move: Number
    changed: int
    newly_flagged: int | None
    """None for a model that flags nobody."""
    changed_share: Estimate
    too_many_changed: bool
    """Whether more than `TOLERATED_SHARE` change, beyond what chance explains in this many alterations."""


class Steadiness(Record):
    people: int
    scored: int
    """Those whose recording had a score as it was."""
    fits: int
    responses: list[Response]


@dataclass(frozen=True, eq=False)
class Answers:
    """Shape (versions of a recording, recordings). The first version is the recording as it is.

    For a score or for groups, `flagged` says whether the answer differs from the first version's.
    """

    scores: np.ndarray
    flagged: np.ndarray


def answers_held_out(
    trial: Trial, folds: Sequence[Fold], versions: np.ndarray, fold_of: np.ndarray, protocol: Protocol
) -> Answers:
    """`versions` has shape (versions, recordings, features). Each recording is answered by the fit of its fold."""
    fit = partial(_answer, versions=versions, sensitivity=protocol.sensitivity)
    (by_fold,) = fit_in_folds(fit, [trial], folds, protocol.workers, activity="Trying other rooms").values()
    scores, flagged = np.array(by_fold)[fold_of, :, :, np.arange(len(fold_of))].transpose(1, 2, 0)
    return Answers(scores, flagged.astype(bool))


def _answer(
    family: Sequence[Trial], fold: Fold, versions: np.ndarray, sensitivity: float | None
) -> list[np.ndarray]:
    (trial,) = family
    fitted = trial.method.fit(
        trial.inputs.take(~fold.test), fold.targets, fold.people, seed=fold.seed, sensitivity=sensitivity
    )
    found = np.array([margins(fitted.estimator, version) for version in versions])
    if not isinstance(fitted.calibration, Calibration):
        return [np.array(fitted.calibration.changes(found))]
    return [np.array([fitted.calibration.scores(found), found > fitted.calibration.cutoff])]


def responses(
    answers: Answers, has_score: np.ndarray, alterations: dict[str, dict[str, float]], *, flags: bool = True
) -> list[Response]:
    """`has_score` has the shape of the answers, and `alterations` gives the later versions' names and settings."""
    found = []
    for version, (name, settings) in enumerate(alterations.items(), 1):
        both = has_score[0] & has_score[version]
        before, after = answers.flagged[0, both], answers.flagged[version, both]
        scored, compared, changed = int(has_score[0].sum()), int(both.sum()), int((before != after).sum())
        moves = np.abs(answers.scores[version, both] - answers.scores[0, both])
        found.append(
            Response(
                alteration=name,
                settings=settings,
                lost=scored - compared,
                lost_share=_share(scored - compared, scored),
                compared=compared,
                median_move=np.median(moves) if compared else np.nan,
                changed=changed,
                newly_flagged=int((after & ~before).sum()) if flags else None,
                changed_share=_share(changed, compared),
                too_many_changed=bool(
                    binom.sf(changed - 1, compared, TOLERATED_SHARE) < _ALPHA / len(alterations)
                ),
            )
        )
    return found


def _share(count: int, total: int) -> Estimate:
    if not total:
        return UNMEASURED
    low, high = binomtest(count, total).proportion_ci(method="wilson")
    return Estimate(value=count / total, low=low, high=high)
