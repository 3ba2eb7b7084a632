"""The figures of three or more groups: each against the rest, each pair, and the confusion matrix."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from phonate.cohort.cohort import Cohort
from phonate.cohort.covariate import Covariate
from phonate.cohort.outcome import Binary
from phonate.core.records import Number, Record
from phonate.core.statistics import weighted_auc
from phonate.evaluation.binary.added_value import added_value_p
from phonate.evaluation.binary.auc import at_least_chance, mean_over_folds
from phonate.evaluation.binary.baselines import separation
from phonate.evaluation.binary.metrics import Metrics
from phonate.evaluation.bootstrap import Bootstrap, Estimate
from phonate.evaluation.covariate_audit import LEAST_CONFOUNDING_AUC
from phonate.evaluation.multivalued.figures import Figures, Link, Rows
from phonate.methods.heads import GroupsHead

_NEITHER = -1


class AgainstTheRest(Record):
    auc: Estimate
    sensitivity: Estimate
    """The share of the group for whom it is named."""
    specificity: Estimate


class Pair(Record):
    """Among the people of two groups, by which of the two the model finds likelier."""

    groups: tuple[str, str]
    auc: Estimate
    balanced_accuracy: Estimate
    added_value_p: Number
    """For whether the voice tells the two apart beyond the covariates."""


class ByGroup(Record):
    each: dict[str, AgainstTheRest]
    pairs: list[Pair]
    confusion: dict[str, dict[str, Number]]
    """People by their own group and then by the one named, each shared between their recordings."""


class GroupFigures(Figures):
    lead, better, ranking, chance = "auc", 1, "auc", 0.5
    least_confounding = LEAST_CONFOUNDING_AUC

    def __init__(self, names: tuple[str, ...]) -> None:
        self.names = names
        self.head = GroupsHead(names)

    def metrics(self, scores: np.ndarray, bootstrap: Bootstrap, rows: Rows = True) -> Metrics:
        values = bootstrap.outcome.values
        right = _named(scores)[np.arange(len(values)), values]
        recalls = [
            bootstrap.mean(right, rows & (values == one)) for one in np.unique(values[_mask(rows, values)])
        ]
        return {
            "auc": bootstrap.share(self.ranking_draws(scores, bootstrap, rows), rows),
            "balanced_accuracy": bootstrap.share(mean_over_folds(recalls), rows),
            "accuracy": bootstrap.share(bootstrap.mean(right, rows), rows),
        }

    def lead_draws(self, scores: np.ndarray, bootstrap: Bootstrap) -> np.ndarray:
        return self.ranking_draws(scores, bootstrap, True)

    def baseline_draws(self, scores: np.ndarray, bootstrap: Bootstrap) -> np.ndarray:
        return at_least_chance(self.lead_draws(scores, bootstrap))

    def ranking_draws(self, scores: np.ndarray, bootstrap: Bootstrap, rows: Rows) -> np.ndarray:
        labels = self.head.targets(bootstrap.outcome.values).T
        return mean_over_folds(list(_aucs(np.moveaxis(scores, -1, 0), labels, bootstrap, rows)))

    def link(self, covariate: Covariate, values: np.ndarray, people: np.ndarray) -> Link:
        found = []
        for _, labels in self._pairs(values):
            rows = labels != _NEITHER
            found.append(separation(covariate.take(rows), Binary(labels[rows]), people[rows]))
        best = min(found, key=lambda one: one.p)
        return Link(min(1.0, best.p * len(found)), best.auc)

    def added_value_p(
        self, scores: np.ndarray, rivals: Sequence[Covariate], rows: np.ndarray, bootstrap: Bootstrap
    ) -> float:
        """For any pair, by Simes's rule."""
        each = [
            _pair_p(_log_odds(scores, *pair), labels, rivals, rows, bootstrap)
            for pair, labels in self._pairs(bootstrap.outcome.values)
        ]
        return float(min(np.sort(each) * len(each) / np.arange(1, len(each) + 1)))

    def particulars(
        self,
        scores: np.ndarray,
        cohort: Cohort,
        bootstrap: Bootstrap,
        rivals: Sequence[Covariate],
        rows: np.ndarray,
    ) -> dict[str, Any]:
        members, named = self.head.targets(bootstrap.outcome.values).T.astype(bool), _named(scores).T
        aucs = _aucs(np.moveaxis(scores, -1, 0), members, bootstrap, True)

        def rate(answers: np.ndarray, among: np.ndarray) -> Estimate:
            return bootstrap.share(bootstrap.mean(answers, among), among)

        each = {
            name: AgainstTheRest(
                auc=bootstrap.share(auc), sensitivity=rate(answers, own), specificity=rate(1 - answers, ~own)
            )
            for name, auc, answers, own in zip(self.names, aucs, named, members, strict=True)
        }
        pairs = []
        for (first, second), labels in self._pairs(bootstrap.outcome.values):
            odds, both = _log_odds(scores, first, second), labels != _NEITHER
            chosen = ((np.sign(odds) + 1) / 2).mean(axis=0)
            balanced = (bootstrap.mean(chosen, labels == 1) + bootstrap.mean(1 - chosen, labels == 0)) / 2
            pairs.append(
                Pair(
                    groups=(self.names[first], self.names[second]),
                    auc=bootstrap.share(
                        _aucs(odds[np.newaxis], labels[np.newaxis], bootstrap, both)[0], both
                    ),
                    balanced_accuracy=bootstrap.share(balanced, both),
                    added_value_p=_pair_p(odds, labels, rivals, rows, bootstrap),
                )
            )
        counts = ((members * bootstrap.weights) @ named.T).tolist()
        confusion = {
            name: dict(zip(self.names, row, strict=True))
            for name, row in zip(self.names, counts, strict=True)
        }
        return {"by_group": ByGroup(each=each, pairs=pairs, confusion=confusion)}

    def falls_short(self, subgroup: Metrics, overall: Metrics) -> bool:
        return subgroup["auc"].high < overall["auc"].low

    def values_of(self, labels: Sequence[object]) -> np.ndarray:
        return np.array([self.names.index(str(label)) for label in labels], np.int64)

    def columns(self, scores: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
        yield "group", np.array(self.names, object)[scores.argmax(axis=1)]
        yield from zip((f"chance_{name}" for name in self.names), scores.T, strict=True)

    def _pairs(self, values: np.ndarray) -> Iterator[tuple[tuple[int, int], np.ndarray]]:
        """Each pair, with 1 for the rows of its first group and 0 for those of its second."""
        for first, second in itertools.combinations(range(len(self.names)), 2):
            yield (first, second), np.select([values == first, values == second], [1, 0], _NEITHER)


def _mask(rows: Rows, values: np.ndarray) -> np.ndarray:
    return np.broadcast_to(rows, values.shape)


def _named(scores: np.ndarray) -> np.ndarray:
    """Shape (recordings, groups): the share of the repeats in which a group is named. A tie is shared out."""
    leading = scores == scores.max(axis=-1, keepdims=True)
    return (leading / leading.sum(axis=-1, keepdims=True)).mean(axis=0)


def _log_odds(scores: np.ndarray, first: int, second: int) -> np.ndarray:
    logs = np.log(np.maximum(scores[..., [first, second]], 1e-300))
    return logs[..., 0] - logs[..., 1]


def _aucs(scores: np.ndarray, labels: np.ndarray, bootstrap: Bootstrap, rows: Rows) -> np.ndarray:
    """The draws of several comparisons, each within folds. Both arrays have the comparisons on their first axis."""
    by_fold = []
    for repeat, test in bootstrap.split.tests(rows):
        weights = bootstrap.draw_weights(test)
        sides = zip(scores[:, repeat, test], labels[:, test], strict=True)
        by_fold.append(np.array([weighted_auc(own, truth, weights) for own, truth in sides]))
    return mean_over_folds(by_fold)


def _pair_p(
    odds: np.ndarray, labels: np.ndarray, rivals: Sequence[Covariate], rows: np.ndarray, bootstrap: Bootstrap
) -> float:
    if not {0, 1} <= set(labels):
        return 1.0
    both, split = labels != _NEITHER, bootstrap.split
    folds = np.array([np.unique(row[both], return_inverse=True)[1] for row in split.folds])
    if np.ptp(folds.max(axis=1)):  # some fold has nobody of either group
        return 1.0
    own = Bootstrap(Binary(labels[both]), replace(split, folds=folds, people=split.people[both]))
    return added_value_p(odds[:, both], [one.take(both) for one in rivals], rows[both], own)
