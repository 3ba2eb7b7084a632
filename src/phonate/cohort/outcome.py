"""What a study predicts."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from phonate.core.statistics import commonest_labels


@dataclass(frozen=True, eq=False)
class Outcome(ABC):
    """One value for each visit of a cohort, read from the table's `column`.

    Wherever `people` is asked for, it numbers each row's person from 0.
    """

    values: np.ndarray
    column: str = "label"

    @abstractmethod
    def strata(self, people: np.ndarray) -> np.ndarray:
        """A number for each person. Folds and resamples keep the share of people with each number."""

    @property
    @abstractmethod
    def classes(self) -> dict[str, np.ndarray]:
        """The groups by which the cohort is described and counted, each with a mask of its rows."""

    @abstractmethod
    def as_list(self) -> list[Any]:
        """The values as results.json holds them, with None for a row that has none."""

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, values=self.values[rows])

    def people_per_class(self, people: np.ndarray) -> dict[str, int]:
        return {name: len(np.unique(people[rows])) for name, rows in self.classes.items()}


@dataclass(frozen=True, eq=False)
class Binary(Outcome):
    """Cases are 1 and controls 0. `positive` lists the table's words for a case, if the user gave them."""

    positive: tuple[str, ...] = ()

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
