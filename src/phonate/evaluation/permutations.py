"""Chaibub Neto's two permutation tests. Every shuffle fits the whole method again."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from phonate.core.progress import track
from phonate.core.statistics import commonest_labels, person_folds, person_weights, weighted_auc
from phonate.evaluation.crossvalidation import Protocol
from phonate.methods.base import margins
from phonate.methods.method import Method

_TEST_FOLDS = 3  # one fixed split, with a third held out
_REDRAWS = 100


@dataclass(frozen=True)
class _Refit:
    method: Method
    X: np.ndarray
    people: np.ndarray
    test: np.ndarray
    seed: int

    def __call__(self, labels: np.ndarray) -> float:
        train, test = ~self.test, self.test
        fitted = self.method.fit(self.X[train], labels[train], self.people[train], seed=self.seed)
        return float(
            weighted_auc(
                margins(fitted.estimator, self.X[test]), labels[test], person_weights(self.people[test])
            )
        )


def identity_test(
    method: Method, X: np.ndarray, labels: np.ndarray, people: np.ndarray, count: int, protocol: Protocol
) -> dict[str, Any]:
    """Labels shuffled between people, under a split by recording: what recognising people alone achieves."""
    random = np.random.default_rng([protocol.seed, 1])
    test = person_folds(labels, np.arange(len(labels)), _TEST_FOLDS, random) == 0
    commonest = commonest_labels(labels, people)

    def shuffled() -> np.ndarray:
        for _ in range(_REDRAWS):
            drawn = random.permutation(commonest)[people]
            if all(len(np.unique(drawn[side])) == 2 for side in (test, ~test)):
                break
        return drawn

    refit = _Refit(method, X, people, test, protocol.seed)
    return _compared(refit, labels, [shuffled() for _ in range(count)], protocol)


def confounder_test(
    method: Method,
    X: np.ndarray,
    labels: np.ndarray,
    people: np.ndarray,
    strata: np.ndarray,
    count: int,
    protocol: Protocol,
) -> dict[str, Any]:
    """One row per person, labels shuffled only among people of one stratum: what the confounders alone achieve."""
    random = np.random.default_rng([protocol.seed, 2])
    order = random.permutation(len(people))
    rows = order[np.unique(people[order], return_index=True)[1]]
    labels = labels[rows]
    test = person_folds(labels, people[rows], _TEST_FOLDS, random) == 0
    blocks = pd.Series(labels).groupby([strata[rows], test])
    shuffles = [
        blocks.transform(lambda block: random.permutation(block.to_numpy())).to_numpy() for _ in range(count)
    ]
    result = _compared(_Refit(method, X[rows], people[rows], test, protocol.seed), labels, shuffles, protocol)
    gap = result["observed_auc"] - result["null_mean"]
    adjusted = (
        np.clip(0.5 + gap * result["chance_sd"] / result["null_sd"], 0, 1) if result["null_sd"] > 0 else None
    )
    return result | {"adjusted_auc": adjusted}


def _compared(
    refit: _Refit, labels: np.ndarray, shuffles: list[np.ndarray], protocol: Protocol
) -> dict[str, Any]:
    aucs = protocol.workers.map(refit, [labels, *shuffles])
    observed, *others = track(aucs, "Permuting", 1 + len(shuffles))
    null = np.array(others)
    controls, cases = np.bincount(labels[refit.test], minlength=2)
    chance_sd = float(np.sqrt((controls + cases + 1) / (12 * controls * cases)))
    return {
        "permutations": len(null),
        "observed_auc": observed,
        "null_aucs": np.sort(null).round(4).tolist(),
        "null_median": float(np.median(null)),
        "null_mean": float(null.mean()),
        "null_sd": float(null.std()),
        "chance_sd": chance_sd,
        "p_signal": float((1 + (null >= observed).sum()) / (1 + len(null))),
        "p_confounded": float(ndtr((0.5 - np.median(null)) / chance_sd)),
    }
