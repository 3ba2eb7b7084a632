"""How much a split by recording would overstate a result, by letting the model recognise people."""

from phonate.cohort.outcome import Binary
from phonate.core.records import Record
from phonate.evaluation.binary.auc import auc_draws
from phonate.evaluation.bootstrap import Bootstrap, Estimate
from phonate.evaluation.crossvalidation import HeldOut, Protocol, cross_validate
from phonate.evaluation.folds import Trial
from phonate.evaluation.splits import by_recording


class Inflation(Record):
    method: str
    auc_by_recording: Estimate
    auc_by_person: Estimate
    inflation: Estimate


def identity_inflation(
    trial: Trial, held: HeldOut, bootstrap: Bootstrap[Binary], protocol: Protocol
) -> Inflation | None:
    """One more cross-validation, with people on both sides. None if nobody has two recordings."""
    if not bootstrap.has_repeats:
        return None
    outcome, folds = bootstrap.outcome, bootstrap.split.folds.max() + 1
    split = by_recording(outcome, bootstrap.people, folds=folds, seed=protocol.seed)
    (leaky,) = cross_validate([trial], outcome, split, protocol).values()
    inflated, honest = auc_draws(leaky.margins, bootstrap, split=split), auc_draws(held.margins, bootstrap)
    return Inflation(
        method=trial.method.name,
        auc_by_recording=bootstrap.share(inflated),
        auc_by_person=bootstrap.share(honest),
        inflation=bootstrap.difference(inflated - honest),
    )
