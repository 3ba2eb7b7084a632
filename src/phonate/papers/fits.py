"""Fitting many methods under several protocols, doing each piece of work once.

Unlike a study, a replication takes each classifier's own decision, as the papers do. So settings are
chosen for accuracy, no score is calibrated, and a method with nothing to tune is fitted once per split.
"""

import threading
import time
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from typing import Any

import numpy as np
import psutil
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

from phonate.cohort.outcome import Binary
from phonate.core.parallel import Workers
from phonate.core.statistics import sigmoid
from phonate.evaluation.bootstrap import Bootstrap
from phonate.evaluation.crossvalidation import HeldOut
from phonate.evaluation.folds import Fold, Trial, fit_in_folds, folds_of
from phonate.evaluation.splits import Split, by_person, fitted_elsewhere, held_out_once
from phonate.methods.fitted import choices_of
from phonate.methods.fitting.tuning import Tuned
from phonate.methods.fusion.severity import SeverityRule

FOLDS = 5
_MEMORY_POLL_S = 0.02


@dataclass(frozen=True)
class Design:
    """One of the protocols that a replication compares: an outcome, and who trains and who is tested."""

    outcome: Binary
    split: Split

    @classmethod
    def one_split(cls, outcome: Binary, test_share: float, seed: int) -> "Design":
        """As in both papers: one random split of the recordings, blind to whose they are."""
        rows = np.arange(len(outcome.values))
        _, test = train_test_split(
            rows, test_size=round(test_share * len(rows)), stratify=outcome.values, random_state=seed
        )
        return cls(outcome, held_out_once(np.isin(rows, test), rows, seed))

    @classmethod
    def by_person(cls, outcome: Binary, people: np.ndarray, seed: int) -> "Design":
        """The first repeat of a study with this seed."""
        return cls(outcome, by_person(outcome, people, folds=FOLDS, repeats=1, seed=seed))

    @property
    def tested(self) -> np.ndarray:
        return self.split.tested

    @cached_property
    def folds(self) -> list[Fold]:
        return folds_of(self.split, self.outcome)

    @property
    def tests(self) -> list[np.ndarray]:
        return [fold.test for fold in self.folds]

    @cached_property
    def bootstrap(self) -> Bootstrap[Binary]:
        """Over the tested rows."""
        if self.split.cross_validated:
            return Bootstrap(self.outcome, self.split)
        people = self.split.people[self.tested]
        return Bootstrap(self.outcome.take(self.tested), fitted_elsewhere(people, self.split.seed))


@dataclass(frozen=True, eq=False)
class SweptTrial(Trial):
    """`sweep` lists settings of the method's final SVM to score as well, on the same selection."""

    sweep: Sequence[Mapping[str, Any]] = ()


@dataclass
class Cost:
    cpu_s: float = 0.0
    peak_mb: float = 0.0
    """The fit's own rows, and the most that the process grew beyond them."""


@dataclass(frozen=True)
class Fit:
    """One trial in one split."""

    margins: np.ndarray
    """Shape (1 + settings swept, test rows)."""
    choices: dict[str, Any]
    cost: Cost
    reuses: str | None


@dataclass(frozen=True)
class Run:
    """One trial in every split of a design."""

    design: Design
    fits: list[Fit]

    def held_out(self, setting: int | None = None) -> HeldOut:
        """Of the tested rows: for the method itself, or for one setting of its sweep."""
        by_fold = [fit.margins[0 if setting is None else 1 + setting] for fit in self.fits]
        margins = self.design.split.gather(by_fold)[:, self.design.tested]
        return HeldOut(margins, sigmoid(margins), margins > 0)


Runs = dict[str, dict[str, Run]]  # by method, then by design


def run_trials(trials: Sequence[Trial], designs: Mapping[str, Design], workers: Workers) -> Runs:
    ruled = {trial.method.voice_only.name for trial in trials if trial.method.severity == "rule"}
    folds = [fold for design in designs.values() for fold in design.folds]
    fitted = fit_in_folds(
        _fit_family,
        trials,
        folds,
        workers,
        activity="Fitting",
        shared_work=partial(_shared_work, ruled=ruled),
    )
    remaining = {method: iter(fits) for method, fits in fitted.items()}
    return {
        method: {name: Run(design, list(islice(fits, len(design.folds)))) for name, design in designs.items()}
        for method, fits in remaining.items()
    }


def _shared_work(trial: Trial, ruled: set[str]) -> Hashable:
    """Equal for a voice method and its severity rule, and for untuned methods that prepare one input alike."""
    method = trial.method.voice_only
    preparation = method.steps()[:-1]
    if method.name in ruled or method.grid or method.counts or not preparation:
        return method.name
    return id(trial.inputs.matrix), repr(preparation)


def _fit_family(family: Sequence[Trial], fold: Fold) -> list[Fit]:
    labels, people, seed = fold.targets, fold.people, fold.seed
    has_rule = any(trial.method.severity == "rule" for trial in family)
    first: Tuned | None = None
    fits = []
    for trial in family:
        method = trial.method
        pipeline = method.pipeline(trial.inputs.layout, seed)
        if first and method.severity != "rule":
            pipeline = make_pipeline(*map(FrozenEstimator, first.best_estimator_[:-1]), pipeline[-1])
        tuned = Tuned(
            pipeline, method.grid, method.counts, random_state=seed, keep_held_out=has_rule, by_accuracy=True
        )
        estimator = (
            SeverityRule(FrozenEstimator(first) if first else tuned, trial.inputs.layout)
            if method.severity == "rule"
            else tuned
        )
        inputs, tested = fold.sides(trial.inputs)
        training = inputs.matrix
        with _measured(training.nbytes + tested.nbytes) as cost:
            margins = [estimator.fit(training, labels, people, inputs.fitting_only).decision_function(tested)]
        if isinstance(trial, SweptTrial):
            preparation, svm = tuned.best_estimator_[:-1], tuned.best_estimator_[-1]
            training, tested = preparation.transform(training), preparation.transform(tested)
            margins += list(svm.margins_over_grid(trial.sweep, training, labels, people, tested))
        fits.append(Fit(np.array(margins), choices_of(estimator), cost, first and family[0].method.name))
        first = first or tuned
    return fits


@contextmanager
def _measured(input_bytes: int) -> Iterator[Cost]:
    """Watches the process from a thread, since torch and libsvm allocate where tracemalloc cannot see."""
    process, finished, cost = psutil.Process(), threading.Event(), Cost()
    sizes, start_s = [process.memory_info().rss], time.thread_time()

    def watch() -> None:
        while not finished.wait(_MEMORY_POLL_S):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield cost
    finally:
        finished.set()
    cost.cpu_s, cost.peak_mb = time.thread_time() - start_s, (input_bytes + max(sizes) - sizes[0]) / 1e6
