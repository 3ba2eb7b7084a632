"""Folds for what a validation has to fit: its baselines and its recalibration."""

from phonate.evaluation.bootstrap import AnyOutcome, Bootstrap
from phonate.evaluation.splits import by_person

FOLDS = REPEATS = 5


def in_folds(bootstrap: Bootstrap[AnyOutcome]) -> Bootstrap[AnyOutcome] | None:
    """A study's bootstrap as it is, and a validation's with folds of its own. None if there are too few people."""
    outcome, split = bootstrap.outcome, bootstrap.split
    if split.cross_validated:
        return bootstrap
    sizes = list(filter(None, outcome.people_per_class(split.people).values()))
    if min(sizes) < FOLDS or sum(sizes) < 2 * FOLDS or outcome.values.min() == outcome.values.max():
        return None
    return Bootstrap(outcome, by_person(outcome, split.people, folds=FOLDS, repeats=REPEATS, seed=split.seed))
