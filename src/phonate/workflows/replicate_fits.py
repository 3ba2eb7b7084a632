"""Fitting many methods under several protocols, doing each piece of work once.

Unlike a study, a replication takes each classifier's own decision, as the papers do. So settings are
chosen for accuracy, no score is calibrated, and a method with nothing to tune is fitted once per split.
"""

import threading
import time
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import psutil
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

from phonate.core.progress import track
from phonate.core.statistics import sigmoid
from phonate.evaluation.crossvalidation import HeldOut, Protocol, repeated_folds
from phonate.evaluation.resampling import Resampler
from phonate.methods.method import Method, choices_of
from phonate.methods.severity import SeverityRule
from phonate.methods.tuning import Tuned

FOLDS = 5
_ONLY_TRAINS = -1
_MEMORY_POLL_S = 0.02


@dataclass(frozen=True)
class Design:
    """Who trains and who is tested. `folds` holds each recording's test fold, or −1 if it only trains."""

    labels: np.ndarray
    people: np.ndarray
    folds: np.ndarray
    seed: int

    @classmethod
    def one_split(cls, labels: np.ndarray, test_share: float, seed: int) -> "Design":
        """As in both papers: one random split of the recordings, blind to whose they are."""
        rows = np.arange(len(labels))
        _, test = train_test_split(
            rows, test_size=round(test_share * len(rows)), stratify=labels, random_state=seed
        )
        return cls(labels, rows, np.where(np.isin(rows, test), 0, _ONLY_TRAINS), seed)

    @classmethod
    def by_person(cls, labels: np.ndarray, people: np.ndarray, seed: int) -> "Design":
        """The first repeat of a study with this seed."""
        return cls(labels, people, repeated_folds(labels, people, folds=FOLDS, repeats=1, seed=seed)[0], seed)

    @property
    def tested(self) -> np.ndarray:
        return self.folds != _ONLY_TRAINS

    @property
    def tests(self) -> list[np.ndarray]:
        return [self.folds == fold for fold in range(self.folds.max() + 1)]

    @cached_property
    def sample(self) -> Resampler:
        """Over the tested rows."""
        folds = self.folds[np.newaxis] if self.tested.all() else None
        return Resampler(self.labels[self.tested], self.people[self.tested], folds, self.seed)


@dataclass(frozen=True)
class Trial:
    """A method with its input. `sweep` lists settings of its final SVM to score as well, on the same selection."""

    method: Method
    X: np.ndarray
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
class Outcome:
    """One trial in every split of a design."""

    design: Design
    fits: list[Fit] = field(default_factory=list)

    def held_out(self, setting: int | None = None) -> HeldOut:
        """Of the tested rows: for the method itself, or for one setting of its sweep."""
        margins = np.empty((1, len(self.design.labels)))
        for test, fit in zip(self.design.tests, self.fits, strict=True):
            margins[0, test] = fit.margins[0 if setting is None else 1 + setting]
        margins = margins[:, self.design.tested]
        return HeldOut(margins, sigmoid(margins), margins > 0)


Outcomes = dict[str, dict[str, Outcome]]  # by method, then by design


def run_trials(trials: Sequence[Trial], designs: Mapping[str, Design], protocol: Protocol) -> Outcomes:
    families: dict[Hashable, list[Trial]] = {}
    ruled = {trial.method.voice_only.name for trial in trials if trial.method.severity == "rule"}
    for trial in sorted(trials, key=lambda trial: trial.method.severity == "rule"):
        families.setdefault(_shared_work(trial, ruled), []).append(trial)
    places = [
        (family, name, test)
        for family in families.values()
        for name, design in designs.items()
        for test in design.tests
    ]
    tasks = [
        (family, designs[name].labels, designs[name].people, test, protocol.seed)
        for family, name, test in places
    ]
    outcomes = {trial.method.name: {name: Outcome(one) for name, one in designs.items()} for trial in trials}
    done = track(protocol.workers.map(_fit_family, tasks), "Fitting", len(tasks))
    for fits, (family, name, _) in zip(done, places, strict=True):
        for trial, fit in zip(family, fits, strict=True):
            outcomes[trial.method.name][name].fits.append(fit)
    return outcomes


def _shared_work(trial: Trial, ruled: set[str]) -> Hashable:
    """Equal for a voice method and its severity rule, and for untuned methods that prepare one input alike."""
    method = trial.method.voice_only
    preparation = method.steps()[:-1]
    if method.name in ruled or method.grid or method.counts or not preparation:
        return method.name
    return id(trial.X), repr(preparation)


def _fit_family(task: tuple[Sequence[Trial], np.ndarray, np.ndarray, np.ndarray, int]) -> list[Fit]:
    family, labels, people, test, seed = task
    labels, people = labels[~test], people[~test]
    has_rule = any(trial.method.severity == "rule" for trial in family)
    first: Tuned | None = None
    fits = []
    for trial in family:
        method = trial.method
        pipeline = method.pipeline(seed)
        if first and method.severity != "rule":
            pipeline = make_pipeline(*map(FrozenEstimator, first.best_estimator_[:-1]), pipeline[-1])
        tuned = Tuned(
            pipeline, method.grid, method.counts, random_state=seed, keep_held_out=has_rule, by_accuracy=True
        )
        estimator = (
            SeverityRule(FrozenEstimator(first) if first else tuned) if method.severity == "rule" else tuned
        )
        training, tested = trial.X[~test], trial.X[test]
        with _measured(training.nbytes + tested.nbytes) as cost:
            margins = [estimator.fit(training, labels, people).decision_function(tested)]
        if trial.sweep:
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
