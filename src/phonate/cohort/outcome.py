"""What a study predicts."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np

from phonate.core.statistics import commonest_labels

OutcomeKind = Literal["binary", "groups", "score"]
KINDS: tuple[OutcomeKind, ...] = ("binary", "groups", "score")

_SCORE_STRATA = 10


@dataclass(frozen=True, eq=False)
class Outcome(ABC):
    """One value for each visit of a cohort, read from the table's `column`.

    Wherever `people` is asked for, it numbers each row's person from 0.
    """

    kind: ClassVar[OutcomeKind]

    values: np.ndarray
    column: str = "label"

    @abstractmethod
    def strata(self, people: np.ndarray) -> np.ndarray:
        """A number for each person. Folds keep the share of people with each number."""

    @property
    @abstractmethod
    def classes(self) -> dict[str, np.ndarray]:
        """The groups by which the cohort is described and counted, each with a mask of its rows."""

    @abstractmethod
    def as_list(self) -> list[Any]:
        """The values as results.json holds them, with None for a row that has none."""

    def resampling_strata(self, people: np.ndarray) -> np.ndarray:
        """Those whose sizes the study's design fixed, and which a resample therefore keeps."""
        return self.strata(people)

    @property
    def codes(self) -> np.ndarray:
        """A whole number for each row's class."""
        return self.values

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, values=self.values[rows])

    def people_per_class(self, people: np.ndarray) -> dict[str, int]:
        return {name: len(np.unique(people[rows])) for name, rows in self.classes.items()}


@dataclass(frozen=True, eq=False)
class Binary(Outcome):
    """Cases are 1 and controls 0. `positive` lists the table's words for a case, if the user gave them."""

    kind = "binary"

    positive: tuple[str, ...] = ()
    pooled: np.ndarray | None = None
    """Where several of the table's labels count as a control, each row's own label."""

    def take(self, rows: np.ndarray) -> Self:
        pooled = None if self.pooled is None else self.pooled[rows]
        return replace(self, values=self.values[rows], pooled=pooled)

    def strata(self, people: np.ndarray) -> np.ndarray:
        return commonest_labels(self.values, people)

    @property
    def classes(self) -> dict[str, np.ndarray]:
        return {"cases": self.cases, "controls": self.controls}

    def as_list(self) -> list[int | None]:
        return [value if value in (0, 1) else None for value in self.values.tolist()]

    @property
    def cases(self) -> np.ndarray:
        return self.values == 1

    @property
    def controls(self) -> np.ndarray:
        return self.values == 0

    def changing(self, people: np.ndarray) -> np.ndarray:
        """A mask of the rows of people who are a case in one row and a control in another."""
        return np.isin(people, np.intersect1d(people[self.cases], people[self.controls]))


@dataclass(frozen=True, eq=False)
class Groups(Outcome):
    """Each value is a place in `names`, or is negative for a row that has none."""

    kind = "groups"

    names: tuple[str, ...] = ()

    def strata(self, people: np.ndarray) -> np.ndarray:
        """Each person's commonest group."""
        counts = np.zeros((people.max() + 1, len(self.names)))
        np.add.at(counts, (people, self.values), 1)
        return counts.argmax(axis=1)

    @property
    def classes(self) -> dict[str, np.ndarray]:
        return {name: self.values == place for place, name in enumerate(self.names)}

    def as_list(self) -> list[str | None]:
        return [self.names[value] if value >= 0 else None for value in self.values.tolist()]


@dataclass(frozen=True, eq=False)
class Score(Outcome):
    """A number on a scale, or NaN for a row that has none."""

    kind = "score"

    def strata(self, people: np.ndarray) -> np.ndarray:
        """The tenth of the cohort in which each person's mean lies."""
        means = np.bincount(people, self.values) / np.bincount(people)
        return np.searchsorted(np.sort(means), means) * _SCORE_STRATA // len(means)

    def resampling_strata(self, people: np.ndarray) -> np.ndarray:
        return np.zeros(people.max() + 1, int)

    @property
    def codes(self) -> np.ndarray:
        return np.zeros(len(self.values), np.int64)

    @property
    def classes(self) -> dict[str, np.ndarray]:
        return {"everyone": np.isfinite(self.values)}

    def as_list(self) -> list[float | None]:
        return [None if np.isnan(value) else value for value in self.values.tolist()]
