"""Whether the model's errors fall evenly on the levels of each covariate."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import combine_pvalues

from phonate.cohort.covariate import Covariate, Role
from phonate.cohort.outcome import Binary
from phonate.core.records import Number, Record
from phonate.evaluation.association import association
from phonate.evaluation.binary.metrics import Subgroup
from phonate.evaluation.bootstrap import Bootstrap
from phonate.evaluation.covariate_audit import ALPHA
from phonate.evaluation.covariates import with_role
from phonate.evaluation.crossvalidation import HeldOut

NOTABLE_GAP = 0.25
"""In sensitivity or specificity, between two subgroups."""


class RateRange(Record):
    """A rate in the subgroups where it is lowest and highest."""

    lowest: Number
    lowest_in: str
    highest: Number
    highest_in: str


class Evenness(Record):
    """`p` is for flags that depend on the covariate among cases or among controls."""

    p: Number
    uneven: bool
    sensitivity: RateRange | None
    specificity: RateRange | None


def evenness(
    held: HeldOut, bootstrap: Bootstrap[Binary], covariates: Sequence[Covariate], groups: Sequence[Subgroup]
) -> dict[str, Evenness]:
    """For each confounder. They share one error rate."""
    tested = [one for one in with_role(covariates, Role.CONFOUNDER) if one.varies]
    flagged, found = held.flagged.mean(axis=0), {}
    for covariate in tested:
        sides = [rows & covariate.present for rows in bootstrap.outcome.classes.values()]
        each = [association(covariate.take(rows), flagged[rows], bootstrap.people[rows]).p for rows in sides]
        p = min(1.0, float(combine_pvalues(np.maximum(each, 1e-300)).pvalue) * len(tested))
        own = [group for group in groups if group.by == covariate.name]
        rates = {rate: _range(own, rate) for rate in ("sensitivity", "specificity")}
        # Where the levels are too small to show, the test stands by itself.
        gap = max((one.highest - one.lowest for one in rates.values() if one), default=1)
        found[covariate.name] = Evenness(p=p, uneven=p < ALPHA / 2 and gap >= NOTABLE_GAP, **rates)
    return found


def _range(groups: Sequence[Subgroup], rate: str) -> RateRange | None:
    known = sorted((figure.value, one.level) for one in groups if (figure := getattr(one, rate)))
    if len(known) < 2:
        return None
    (lowest, lowest_in), *_, (highest, highest_in) = known
    return RateRange(lowest=lowest, lowest_in=lowest_in, highest=highest, highest_in=highest_in)
