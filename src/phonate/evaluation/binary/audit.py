"""Whether a score hears the condition, or something that goes with it in this cohort."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from phonate.cohort.covariate import LEAST_LEVEL_PEOPLE, STANDARD, Covariate, Role
from phonate.cohort.outcome import Binary
from phonate.core.records import Number, Record
from phonate.evaluation.binary.added_value import added_value_p
from phonate.evaluation.binary.adjustment import adjusted_auc, matched_rows
from phonate.evaluation.binary.auc import auc_draws
from phonate.evaluation.binary.baselines import fit_baseline, has_many_levels, separation
from phonate.evaluation.binary.bins import Bin, people_by_bin, scores_by_bin
from phonate.evaluation.bootstrap import Bootstrap, Estimate
from phonate.evaluation.covariates import with_role
from phonate.evaluation.crossvalidation import HeldOut

ALPHA = 0.05
# In thousands of people even a trivial imbalance is significant; below this it cannot explain a result.
LEAST_CONFOUNDING_AUC = 0.55
# For checks that nobody asked for, so that together they seldom hold back a sound study.
STRICT_ALPHA = 0.01
_LEAST_PRESENT_SHARE = 0.5


class CovariateTest(Record):
    """Whether a covariate by itself tells cases from controls."""

    auc: Number
    p: Number
    confounds: bool
    people: list[Bin] | None
    """None where the values are never shown, as for the form of a name."""


class Adjustment(Record):
    """A method's AUC among people who are alike in one covariate."""

    adjusted_auc: Estimate
    matched_pairs: int
    matched_auc: Estimate | None
    scores: list[Bin]


class AddedValue(Record):
    """Whether the score adds to the covariates `given`. Nothing is `shown` while an essential one is `missing`."""

    given: list[str]
    missing: list[str]
    p: Number
    shown: bool
    auc_without_voice: Estimate
    auc_with_voice: Estimate
    gain: Estimate


@dataclass(frozen=True)
class Baseline:
    covariates: list[str]
    held_out: HeldOut


class Audit:
    """The checks of one cohort. `bootstrap` must be of a cross-validation, since baselines are fitted in its folds.

    Checks of a method take the bootstrap of the split that its scores came from, which differs in a validation.
    """

    def __init__(self, covariates: Sequence[Covariate], bootstrap: Bootstrap[Binary]) -> None:
        self.bootstrap = bootstrap
        self._covariates = covariates
        self._varying = [one for one in map(_as_tested, covariates) if one.varies]
        self._confounders = with_role(self._varying, Role.CONFOUNDER)
        recorded = {one.name for one in with_role(covariates, Role.ESSENTIAL) if _mostly_present(one)}
        self._missing = [one.name for one in with_role(STANDARD, Role.ESSENTIAL) if one.name not in recorded]

    @cached_property
    def baselines(self) -> dict[str, Baseline]:
        """Those that this cohort's covariates allow."""
        members: dict[str, list[Covariate]] = {}
        for one in self._varying:
            if one.baseline:
                members.setdefault(one.baseline, []).append(one)
        return {
            name: Baseline([one.name for one in used], fit_baseline(used, self.bootstrap))
            for name, used in members.items()
        }

    def confounders(self) -> dict[str, CovariateTest]:
        """These share one error rate, so that naming more of them does not raise more false alarms."""
        return {one.name: self._test(one, len(self._confounders)) for one in self._confounders}

    def gaps(self) -> dict[str, CovariateTest]:
        """For each confounder with unknown values, whether having one tells cases from controls."""
        gaps = [_known(one) for one in with_role(self._covariates, Role.CONFOUNDER)]
        gaps = [one for one in gaps if one.varies]
        return {one.name: self._test(one, len(gaps), STRICT_ALPHA) for one in gaps}

    def unnamed(self) -> dict[str, CovariateTest]:
        """Each column that was given no part, under the reading of it that best tells cases from controls."""
        columns = {one.name: _readings(one) for one in with_role(self._covariates, Role.UNNAMED)}
        tests = sum(map(len, columns.values()))
        return {
            name: min(
                (self._test(one, tests, STRICT_ALPHA) for one in readings),
                key=lambda test: (not test.confounds, test.p),
            )
            for name, readings in columns.items()
            if readings
        }

    @cached_property
    def conditions(self) -> dict[str, CovariateTest]:
        """Recording conditions and the forms of names, which share one error rate."""
        tested = with_role(self._varying, Role.CONDITION | Role.NAME_FORM)
        return {one.name: self._test(one, len(tested)) for one in tested}

    def adjusted(self, held: HeldOut, bootstrap: Bootstrap[Binary]) -> dict[str, Adjustment]:
        adjusted = {}
        for covariate in self._confounders:
            alike = [one for one in self._confounders if one.name in covariate.matched_with]
            exact, near = (alike, covariate) if covariate.is_numeric else ([covariate, *alike], None)
            rows, pairs = matched_rows(bootstrap, exact, near)
            enough = pairs >= LEAST_LEVEL_PEOPLE
            adjusted[covariate.name] = Adjustment(
                adjusted_auc=bootstrap.share(adjusted_auc(held.margins, covariate, bootstrap)),
                matched_pairs=pairs,
                matched_auc=bootstrap.share(auc_draws(held.margins, bootstrap, rows), rows)
                if enough
                else None,
                scores=scores_by_bin(held, covariate, bootstrap),
            )
        return adjusted

    def added_value(self, held: HeldOut, bootstrap: Bootstrap[Binary]) -> AddedValue:
        """Whether the score tells more than everything else that is known, and the paired gain in AUC."""
        # Only rows that have every rival are tested, since elsewhere the voice could stand in for the missing one.
        present = [one.present for one in with_role(self._rivals, Role.RIVAL)]
        rows = np.all([np.ones(len(bootstrap.people), bool), *present], axis=0)
        p = added_value_p(held.margins, self._rivals, rows, bootstrap)
        with_voice = auc_draws(fit_baseline(self._rivals, self.bootstrap, held).margins, self.bootstrap)
        return AddedValue(
            given=[one.name for one in self._rivals],
            missing=self._missing,
            p=p,
            shown=p < ALPHA and not self._missing,
            auc_without_voice=self.bootstrap.share(self._auc_without_voice),
            auc_with_voice=self.bootstrap.share(with_voice),
            gain=self.bootstrap.difference(with_voice - self._auc_without_voice),
        )

    @cached_property
    def _rivals(self) -> list[Covariate]:
        """What the voice must add to: the rivals that most rows have, and any condition that differs by class."""
        rivals = [one for one in with_role(self._varying, Role.RIVAL) if _mostly_present(one)]
        conditions = with_role(self._varying, Role.CONDITION)
        return rivals + [one for one in conditions if self.conditions[one.name].confounds]

    @cached_property
    def _auc_without_voice(self) -> np.ndarray:
        return auc_draws(fit_baseline(self._rivals, self.bootstrap).margins, self.bootstrap)

    def _test(self, covariate: Covariate, tests: int, alpha: float = ALPHA) -> CovariateTest:
        """With Bonferroni's correction for this many `tests`."""
        found = separation(covariate, self.bootstrap.outcome, self.bootstrap.people)
        auc = found.auc
        if has_many_levels(covariate):  # many small levels would fit even random labels
            auc = float(auc_draws(fit_baseline([covariate], self.bootstrap).margins, self.bootstrap)[0])
        shown = covariate.roles & (Role.CONFOUNDER | Role.CONDITION)
        return CovariateTest(
            auc=auc,
            p=min(1.0, found.p * tests),
            confounds=found.p * tests < alpha and auc >= LEAST_CONFOUNDING_AUC,
            people=people_by_bin(covariate, self.bootstrap) if shown else None,
        )


def _as_tested(covariate: Covariate) -> Covariate:
    if not covariate.untested:
        return covariate
    return covariate.with_values(
        np.where(np.isin(covariate.values, covariate.untested), "", covariate.values)
    )


def _known(covariate: Covariate) -> Covariate:
    return Covariate(covariate.name, Role.UNNAMED, covariate.present.astype(np.float64))


def _readings(column: Covariate) -> list[Covariate]:
    """Its values; where it has any; and, for whole numbers that repeat, the levels that they may be codes of."""
    values = column.values[column.present]
    is_coded = column.is_numeric and (values % 1 == 0).all() and 2 < len(np.unique(values)) <= len(values) / 2
    return [one for one in (column, _known(column), *[column.as_levels()] * bool(is_coded)) if one.varies]


def _mostly_present(covariate: Covariate) -> bool:
    return bool(covariate.present.mean() >= _LEAST_PRESENT_SHARE)
