"""Repeated cross-validation by person. A method sees its fold's training rows and nothing else."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from phonate.core.parallel import Workers
from phonate.core.progress import track
from phonate.core.statistics import person_folds, person_weights
from phonate.methods.base import margins
from phonate.methods.method import Fitted, Method
from phonate.methods.scaling import Scale

_PATTERN_ROWS = 2000


@dataclass(frozen=True)
class HeldOut:
    """What each recording got while its person was held out, shape (repeats, recordings)."""

    margins: np.ndarray
    scores: np.ndarray
    flagged: np.ndarray
    known: np.ndarray | None = None
    """Shape (repeats, folds, recordings): each fold's test margins, beside its training rows' inner ones."""
    fits: list[dict[str, Any]] = field(default_factory=list)
    """The settings and threshold that each fold chose."""
    patterns: np.ndarray | None = None
    """Shape (fits, features): each feature's correlation with the margin, over the fold's training rows."""


@dataclass(frozen=True)
class Protocol:
    """How methods are fitted, and where."""

    seed: int = 0
    sensitivity: float | None = None
    workers: Workers = field(default_factory=Workers)


@dataclass(frozen=True)
class _Fold:
    """Methods that share one voice model, with their inputs and one fold's test rows."""

    inputs: Sequence[tuple[Method, np.ndarray]]
    labels: np.ndarray
    people: np.ndarray
    test: np.ndarray
    seed: int
    sensitivity: float | None


@dataclass(frozen=True)
class _FoldResult:
    known: np.ndarray
    scores: np.ndarray
    flagged: np.ndarray
    fit: dict[str, Any]
    pattern: np.ndarray


def repeated_folds(
    labels: np.ndarray, people: np.ndarray, *, folds: int, repeats: int, seed: int
) -> np.ndarray:
    """Each recording's fold, shape (repeats, recordings), stratified by each person's commonest label."""
    return np.array(
        [person_folds(labels, people, folds, np.random.default_rng([seed, r])) for r in range(repeats)]
    )


def cross_validate(
    inputs: Sequence[tuple[Method, np.ndarray]],
    labels: np.ndarray,
    people: np.ndarray,
    folds: np.ndarray,
    protocol: Protocol,
) -> Mapping[str, HeldOut]:
    """Fit each method on its matrix in every fold of every repeat."""
    families: dict[str, list[tuple[Method, np.ndarray]]] = {}
    for method, X in sorted(inputs, key=lambda pair: pair[0].severity == "rule"):
        families.setdefault(method.voice_only.name, []).append((method, X))
    tests = [assignment == fold for assignment in folds for fold in range(folds.max() + 1)]
    tasks = [
        _Fold(family, labels, people, test, protocol.seed, protocol.sensitivity)
        for family in families.values()
        for test in tests
    ]
    done = iter(track(protocol.workers.map(_run_fold, tasks), "Cross-validating", len(tasks)))
    held_out = {}
    for family in families.values():
        by_method = zip(*itertools.islice(done, len(tests)), strict=True)
        for (method, _), results in zip(family, by_method, strict=True):
            held_out[method.name] = _gathered(results, folds)
    next(done, None)  # lets the pool and the progress bar close
    return {method.name: held_out[method.name] for method, _ in inputs}


def _run_fold(fold: _Fold) -> list[_FoldResult]:
    train = ~fold.test
    labels, people = fold.labels[train], fold.people[train]
    results = []
    voice: Fitted | None = None
    for method, X in fold.inputs:
        rows = X[train]
        fitted = method.fit(rows, labels, people, seed=fold.seed, sensitivity=fold.sensitivity, voice=voice)
        voice = fitted
        known = np.empty(len(X))
        known[train], known[fold.test] = fitted.held_out_margins, margins(fitted.estimator, X[fold.test])
        calibration, tested = fitted.calibration, known[fold.test]
        pattern = _pattern(rows, fitted.held_out_margins, people)
        results.append(
            _FoldResult(
                known, calibration.scores(tested), tested > calibration.cutoff, fitted.choices(), pattern
            )
        )
    return results


def _gathered(results: Sequence[_FoldResult], folds: np.ndarray) -> HeldOut:
    known = np.array([result.known for result in results]).reshape(len(folds), -1, folds.shape[1])
    scores, flagged = np.empty(folds.shape), np.empty(folds.shape, bool)
    for (repeat, fold), result in zip(np.ndindex(known.shape[:2]), results, strict=True):
        test = folds[repeat] == fold
        scores[repeat, test], flagged[repeat, test] = result.scores, result.flagged
    tested = np.take_along_axis(known, folds[:, np.newaxis], axis=1)[:, 0]
    patterns = np.array([result.pattern for result in results])
    return HeldOut(tested, scores, flagged, known, [result.fit for result in results], patterns)


def _pattern(X: np.ndarray, held_out_margins: np.ndarray, people: np.ndarray) -> np.ndarray:
    """Correlations, not weights: a model gives large weights to features that only cancel noise (Haufe 2014)."""
    rows = slice(None, None, -(-len(X) // _PATTERN_ROWS))
    weights = person_weights(people[rows]).astype(np.float32)
    weights /= weights.sum()
    values = Scale("standard").fit_transform(X[rows])
    values -= weights @ values
    margin = held_out_margins[rows] - weights @ held_out_margins[rows]
    spread = np.sqrt(np.einsum("i,ij,ij->j", weights, values, values) * (weights @ margin**2))
    return np.divide((weights * margin) @ values, spread, out=np.zeros_like(spread), where=spread > 0).astype(
        np.float32
    )
