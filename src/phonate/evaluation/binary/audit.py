"""Whether a score hears the condition, or something that goes with it in this cohort."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from phonate.cohort.covariate import LEAST_LEVEL_PEOPLE, Covariate, Role
from phonate.cohort.outcome import Binary
from phonate.core.records import Number, Record
from phonate.evaluation.binary.added_value import added_value_p, with_curves
from phonate.evaluation.binary.adjustment import adjusted_auc, matched_rows
from phonate.evaluation.binary.auc import at_least_chance, auc_draws
from phonate.evaluation.binary.baselines import fit_baseline, separation
from phonate.evaluation.binary.bins import Bin, people_by_bin, scores_by_bin
from phonate.evaluation.bootstrap import Bootstrap, Estimate
from phonate.evaluation.covariate_audit import ALPHA, LEAST_CONFOUNDING_AUC, AddedValueTest, CovariateAudit
from phonate.evaluation.crossvalidation import HeldOut
from phonate.evaluation.many_levels import has_many_levels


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


class AddedValue(AddedValueTest):
    auc_without_voice: Estimate
    auc_with_voice: Estimate
    gain: Estimate


@dataclass(frozen=True)
class Baseline:
    covariates: list[str]
    held_out: HeldOut


class Audit(CovariateAudit[CovariateTest]):
    """The checks of one cohort. `bootstrap` must be of a cross-validation, since baselines are fitted in its folds.

    Checks of a method take the bootstrap of the split that its scores came from, which differs in a validation.
    """

    @cached_property
    def baselines(self) -> dict[str, Baseline]:
        """Those that this cohort's covariates allow."""
        return {
            name: Baseline([one.name for one in used], fit_baseline(used, self.bootstrap))
            for name, used in self._baseline_members().items()
        }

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
        p = added_value_p(held.margins, self.rivals, self.rows_with_rivals, bootstrap)
        terms, without_voice = self._without_voice
        with_voice = self._baseline_auc(terms, held)
        return AddedValue(
            **self._added_value_test(p).fields_given(),
            auc_without_voice=self.bootstrap.share(without_voice),
            auc_with_voice=self.bootstrap.share(with_voice),
            gain=self._gain(with_voice, without_voice),
        )

    @cached_property
    def _without_voice(self) -> tuple[list[Covariate], np.ndarray]:
        """The rivals' model and its AUC. It has curves and interactions only where they clearly raise that."""
        curved = with_curves(self.rivals, len(self.bootstrap.people))
        plain_auc, curved_auc = self._baseline_auc(self.rivals), self._baseline_auc(curved)
        is_better = self._gain(curved_auc, plain_auc).low > 0
        return (curved, curved_auc) if is_better else (self.rivals, plain_auc)

    def _gain(self, auc: np.ndarray, rival: np.ndarray) -> Estimate:
        return self.bootstrap.difference(at_least_chance(auc) - at_least_chance(rival))

    def _baseline_auc(self, covariates: list[Covariate], voice: HeldOut | None = None) -> np.ndarray:
        return auc_draws(fit_baseline(covariates, self.bootstrap, voice).margins, self.bootstrap)

    def _test(self, covariate: Covariate, tests: int, alpha: float = ALPHA) -> CovariateTest:
        """With Bonferroni's correction for this many `tests`."""
        found = separation(covariate, self.bootstrap.outcome, self.bootstrap.people)
        auc = found.auc
        if has_many_levels(covariate):  # many small levels would fit even random labels
            auc = float(self._baseline_auc([covariate])[0])
        shown = covariate.roles & (Role.CONFOUNDER | Role.CONDITION)
        return CovariateTest(
            auc=auc,
            p=min(1.0, found.p * tests),
            confounds=found.p * tests < alpha and auc >= LEAST_CONFOUNDING_AUC,
            people=people_by_bin(covariate, self.bootstrap) if shown else None,
        )
