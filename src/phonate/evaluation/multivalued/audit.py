"""Whether a model hears its outcome, or something that goes with it in this cohort."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from phonate.cohort.covariate import Covariate
from phonate.core.records import Number, Record
from phonate.evaluation.binary.added_value import with_curves
from phonate.evaluation.bootstrap import Bootstrap, Estimate
from phonate.evaluation.covariate_audit import ALPHA, AddedValueTest, CovariateAudit
from phonate.evaluation.covariates import design_matrix, standardised
from phonate.evaluation.many_levels import has_many_levels, level_effect
from phonate.evaluation.multivalued.figures import Figures
from phonate.evaluation.multivalued.predictions import Predictions
from phonate.methods.regression.estimators import ShrunkRidge


class LinkTest(Record):
    """Whether a covariate by itself goes with the outcome. `strength` is as in `Link`."""

    strength: Number
    p: Number
    confounds: bool


class AddedValue(AddedValueTest):
    without_voice: Estimate
    with_voice: Estimate
    gain: Estimate
    """These three are of the leading figure: the mean absolute error, or the AUC."""


class Audit(CovariateAudit[LinkTest]):
    """`bootstrap` must be of a cross-validation, since baselines are fitted in its folds."""

    def __init__(self, covariates: Sequence[Covariate], bootstrap: Bootstrap, figures: Figures) -> None:
        super().__init__(covariates, bootstrap)
        self.figures = figures

    @cached_property
    def baselines(self) -> dict[str, tuple[list[str], np.ndarray]]:
        """For each, the covariates that it uses and its held-out scores."""
        blind: dict[str, list[Covariate]] = (
            {self.figures.blind_baseline: []} if self.figures.blind_baseline else {}
        )
        return {
            name: ([one.name for one in used], self._fit(used))
            for name, used in (blind | self._baseline_members()).items()
        }

    def added_value(self, held: Predictions, bootstrap: Bootstrap) -> AddedValue:
        """`bootstrap` is of the split that the scores came from, which differs in a validation."""
        figures, own = self.figures, self.bootstrap
        p = figures.added_value_p(held.scores, self.rivals, self.rows_with_rivals, bootstrap)
        terms, without = self._without_voice
        with_voice = self._fit(terms, held)
        return AddedValue(
            **self._added_value_test(p).fields_given(),
            without_voice=figures.metrics(without, own)[figures.lead],
            with_voice=figures.metrics(with_voice, own)[figures.lead],
            gain=self._gain(with_voice, without),
        )

    @cached_property
    def _without_voice(self) -> tuple[list[Covariate], np.ndarray]:
        """The rivals' model and its scores. It has curves and interactions only where they clearly improve it."""
        curved = with_curves(self.rivals, len(self.bootstrap.people))
        plain_scores, curved_scores = self._fit(self.rivals), self._fit(curved)
        is_better = self._gain(curved_scores, plain_scores).low > 0
        return (curved, curved_scores) if is_better else (self.rivals, plain_scores)

    def _gain(self, scores: np.ndarray, rival: np.ndarray) -> Estimate:
        figures, bootstrap = self.figures, self.bootstrap
        return figures.gain(
            figures.baseline_draws(scores, bootstrap), figures.baseline_draws(rival, bootstrap), bootstrap
        )

    def _test(self, covariate: Covariate, tests: int, alpha: float = ALPHA) -> LinkTest:
        rows, bootstrap = covariate.present, self.bootstrap
        link = self.figures.link(covariate.take(rows), bootstrap.outcome.values[rows], bootstrap.people[rows])
        confounds = link.p * tests < alpha and link.strength >= self.figures.least_confounding
        return LinkTest(strength=link.strength, p=min(1.0, link.p * tests), confounds=confounds)

    def _fit(self, covariates: Sequence[Covariate], voice: Predictions | None = None) -> np.ndarray:
        """Ridge regression on the covariates in the study's own folds; with `voice`, on its margins as well."""
        head, split, people = self.figures.head, self.bootstrap.split, self.bootstrap.people
        values = self.bootstrap.outcome.values
        crowded = [one for one in covariates if has_many_levels(one)]
        columns = design_matrix([one for one in covariates if one not in crowded], len(values))
        targets, by_fold = head.targets(values), []
        for repeat, test in split.tests():
            fold = split.folds[repeat, test[0]]
            train = split.folds[repeat] != fold
            further = [
                level_effect(one, own, self.bootstrap, train) for one in crowded for own in np.c_[targets].T
            ]
            if voice:
                by = voice.margins_by_fold
                further.append(voice.scores[0] if by is None else by[repeat, fold])
            inputs = np.column_stack([columns, *further])
            margins = np.zeros_like(targets)
            if inputs.size:
                inputs = standardised(inputs, train)
                # Rounded, so that equal rows tie whatever their place in the matrix product.
                margins = (
                    ShrunkRidge().fit(inputs[train], targets[train], people[train]).predict(inputs).round(10)
                )
            by_fold.append(head.calibrate(margins[train], values[train], people[train]).scores(margins[test]))
        return split.gather(by_fold)
