"""Whether a model hears its outcome, or something that goes with it in this cohort."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from phonate.cohort.covariate import Covariate
from phonate.core.records import Number, Record
from phonate.evaluation.bootstrap import Bootstrap, Estimate
from phonate.evaluation.covariate_audit import ALPHA, CovariateAudit
from phonate.evaluation.covariates import design_matrix, standardised
from phonate.evaluation.multivalued.figures import Figures
from phonate.evaluation.multivalued.predictions import Predictions
from phonate.methods.regression.estimators import ShrunkRidge


class LinkTest(Record):
    """Whether a covariate by itself goes with the outcome. `strength` is as in `Link`."""

    strength: Number
    p: Number
    confounds: bool


class AddedValue(Record):
    """Whether the voice adds to the covariates `given`. Nothing is `shown` while an essential one is `missing`."""

    given: list[str]
    missing: list[str]
    p: Number
    shown: bool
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
        with_voice, without = self._fit(self.rivals, held), self._without_voice
        return AddedValue(
            given=[one.name for one in self.rivals],
            missing=self._missing,
            p=p,
            shown=p < ALPHA and not self._missing,
            without_voice=figures.metrics(without, own)[figures.lead],
            with_voice=figures.metrics(with_voice, own)[figures.lead],
            gain=figures.gain(figures.lead_draws(with_voice, own), figures.lead_draws(without, own), own),
        )

    @cached_property
    def _without_voice(self) -> np.ndarray:
        return self._fit(self.rivals)

    def _test(self, covariate: Covariate, tests: int, alpha: float = ALPHA) -> LinkTest:
        rows, bootstrap = covariate.present, self.bootstrap
        link = self.figures.link(covariate.take(rows), bootstrap.outcome.values[rows], bootstrap.people[rows])
        confounds = link.p * tests < alpha and link.strength >= self.figures.least_confounding
        return LinkTest(strength=link.strength, p=min(1.0, link.p * tests), confounds=confounds)

    def _fit(self, covariates: Sequence[Covariate], voice: Predictions | None = None) -> np.ndarray:
        """Ridge regression on the covariates in the study's own folds; with `voice`, on its margins as well."""
        head, split, people = self.figures.head, self.bootstrap.split, self.bootstrap.people
        values = self.bootstrap.outcome.values
        columns = design_matrix([one.pooled(people) for one in covariates], len(values))
        targets, by_fold = head.targets(values), []
        for repeat, test in split.tests():
            fold = split.folds[repeat, test[0]]
            train, inputs = split.folds[repeat] != fold, columns
            if voice:
                by = voice.margins_by_fold
                inputs = np.hstack([columns, voice.scores[0] if by is None else by[repeat, fold]])
            margins = np.zeros_like(targets)
            if inputs.size:
                inputs = standardised(inputs, train)
                # Rounded, so that equal rows tie whatever their place in the matrix product.
                margins = (
                    ShrunkRidge().fit(inputs[train], targets[train], people[train]).predict(inputs).round(10)
                )
            by_fold.append(head.calibrate(margins[train], values[train], people[train]).scores(margins[test]))
        return split.gather(by_fold)
