"""A measure of the voice, and the scale on which its noise is the same for high values as for low ones."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import expit, logit

from phonate.cohort.table import name_words

ScaleName = Literal["linear", "log", "log-odds"]

# Sizes of perturbation and of variability, and pitch in hertz. Their noise grows with their value.
_PROPORTIONAL = re.compile(
    r"jitter|shimmer|\b(rap|ppq\d*|apq\d*|ddp|dda|nhr|sd|spread)\b|\bf0 range|tremor (st|db)|\bf[0o] hz"
)


@dataclass(frozen=True)
class Scale:
    name: ScaleName
    apply: Callable[[np.ndarray], np.ndarray]
    undo: Callable[[np.ndarray], np.ndarray]


LINEAR = Scale("linear", np.asarray, np.asarray)
LOG = Scale("log", np.log, np.exp)
LOG_ODDS = Scale("log-odds", lambda shares: logit(np.clip(shares, 1e-15, 1 - 1e-15)), expit)


@dataclass(frozen=True, eq=False)
class Measure:
    """One value for each recording, NaN where it could not be measured."""

    name: str
    label: str
    unit: str
    values: np.ndarray
    scale: Scale

    def of_task(self, task: str, tasks: np.ndarray) -> "Measure":
        """The measure in one of several `tasks`, which must not be pooled."""
        name = task or "no task"
        values = np.where(tasks == task, self.values, np.nan)
        return replace(self, name=f"{name}.{self.name}", label=f"{self.label}, {name}", values=values)


def scale_of(name: str, values: np.ndarray) -> Scale:
    """
    >>> [scale_of(name, np.array([0.3, 2])).name for name in ("Jitter(%)", "MDVP:Fo(Hz)", "hnr_db")]
    ['log', 'log', 'linear']
    """
    return LOG if _PROPORTIONAL.search(" ".join(name_words(name))) and not (values <= 0).any() else LINEAR
