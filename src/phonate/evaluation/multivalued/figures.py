"""What the evaluation needs to know of a kind of outcome."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from phonate.cohort.cohort import Cohort
from phonate.cohort.covariate import Covariate
from phonate.evaluation.binary.metrics import Metrics
from phonate.evaluation.bootstrap import Bootstrap, Estimate
from phonate.methods.heads import Head

Rows = np.ndarray | bool


@dataclass(frozen=True)
class Link:
    """How far a covariate goes with an outcome."""

    p: float
    strength: float
    """A rank correlation's size for a score; for groups, the AUC for the pair that it best tells apart."""


class Figures(ABC):
    """`scores` are as in `Predictions`, and draws as in `Bootstrap`."""

    lead: ClassVar[str]
    """The figure by which methods and baselines are compared."""
    better: ClassVar[int]
    """1 if a higher `lead` is better, and -1 if a lower one is."""
    ranking: ClassVar[str]
    """The figure that says how well people are put in order. No shift of a site's answers changes it."""
    chance: ClassVar[float]
    """The `ranking` of a model that knows nothing. A perfect one has 1."""
    least_confounding: ClassVar[float]
    """The weakest `Link` that could explain a result."""
    blind_baseline: ClassVar[str | None] = None
    """The name of the baseline that knows nothing of a person, if its figures are not plain in advance."""

    head: Head

    @abstractmethod
    def metrics(self, scores: np.ndarray, bootstrap: Bootstrap, rows: Rows = True) -> Metrics: ...

    @abstractmethod
    def lead_draws(self, scores: np.ndarray, bootstrap: Bootstrap) -> np.ndarray: ...

    @abstractmethod
    def ranking_draws(self, scores: np.ndarray, bootstrap: Bootstrap, rows: Rows) -> np.ndarray: ...

    @abstractmethod
    def link(self, covariate: Covariate, values: np.ndarray, people: np.ndarray) -> Link:
        """The covariate is known in every row."""

    @abstractmethod
    def added_value_p(
        self, scores: np.ndarray, rivals: Sequence[Covariate], rows: np.ndarray, bootstrap: Bootstrap
    ) -> float:
        """One-sided, for whether the scores tell anything of these rows that the rivals do not."""

    @abstractmethod
    def particulars(
        self,
        scores: np.ndarray,
        cohort: Cohort,
        bootstrap: Bootstrap,
        rivals: Sequence[Covariate],
        rows: np.ndarray,
    ) -> dict[str, Any]:
        """The parts of a method's details that only this kind has. `rivals` are known in `rows`."""

    @abstractmethod
    def falls_short(self, subgroup: Metrics, overall: Metrics) -> bool:
        """Whether the model clearly fails a subgroup."""

    @abstractmethod
    def values_of(self, labels: Sequence[object]) -> np.ndarray:
        """The reverse of `Outcome.as_list`."""

    @abstractmethod
    def columns(self, scores: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
        """Those of predictions.csv, from one repeat's scores."""

    def baseline_draws(self, scores: np.ndarray, bootstrap: Bootstrap) -> np.ndarray:
        """A baseline's `lead`, as a gain is measured from it."""
        return self.lead_draws(scores, bootstrap)

    def gain(self, draws: np.ndarray, rival: np.ndarray, bootstrap: Bootstrap) -> Estimate:
        """In `lead`, and positive where the first is the better."""
        return bootstrap.difference(self.better * (draws - rival))
