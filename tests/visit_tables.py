"""A table of one simulated measure over visits, whose noise and whose changes are known exactly."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class VisitDesign:
    """The standard deviations are in the measure's unit. Their sizes are like those of HNR recorded at home."""

    people: int = 60
    visits: int = 4
    takes: int = 3
    person_sd: float = 3.5
    day_sd: float = 1.5
    take_sd: float = 1.7
    tail_df: float = math.inf
    """Below infinity, days follow Student's t with these degrees of freedom, so that some are very bad."""
    unevenness: float = 0.0
    """The standard deviation of the log of each person's own noise."""
    changed_share: float = 0.0
    """The share of people whose voice has fallen by twice the true limit at the last visit."""
    gradual: bool = False

    @property
    def mdc95(self) -> float:
        return 1.96 * math.sqrt(2 * (self.day_sd**2 + self.take_sd**2 / self.takes))

    def table(self, seed: int) -> pd.DataFrame:
        """With the columns `person`, `day`, `hnr`, `simulated`, and `changed`, which is "yes" or "no"."""
        random, shape = np.random.default_rng(seed), (self.people, self.visits, self.takes)
        person, visit, _ = np.indices(shape)
        days = random.normal(size=(*shape[:2], 1))
        if math.isfinite(self.tail_df):
            days *= np.sqrt((self.tail_df - 2) / random.chisquare(self.tail_df, days.shape))
        noise = self.day_sd * days + self.take_sd * random.normal(size=shape)
        noise *= random.lognormal(-(self.unevenness**2), self.unevenness, (self.people, 1, 1))
        changed = person < round(self.changed_share * self.people)
        progress = visit / max(1, self.visits - 1) if self.gradual else visit == self.visits - 1
        values = (
            random.normal(22, self.person_sd, (self.people, 1, 1))
            + noise
            - 2 * self.mdc95 * changed * progress
        )
        return pd.DataFrame(
            {
                "person": [f"sim{number:04d}" for number in person.ravel()],
                "day": 28 * visit.ravel(),
                "hnr": values.ravel(),
                "changed": np.where(changed.ravel(), "yes", "no"),
                "simulated": "yes",
            }
        )
