"""Which of a person's recordings were made in the same way. A change of phone or room is no change of voice."""

import numpy as np
import pandas as pd

from phonate.cohort.cohort import Cohort
from phonate.cohort.columns import why_not_voice
from phonate.cohort.covariate import DEVICE, SEX, SITE, Covariate

LOUDER_ROOM_DB = 10
# Further below the voice than this, the background hardly moves a measure.
_HARMLESS_BACKGROUND_DB = 35


def setups(cohort: Cohort) -> np.ndarray:
    """A number for each recording, by its device and site, its sample rate and whether its room was unusually loud."""
    people, recordings = cohort.visits["person"], cohort.recordings
    parts = pd.DataFrame({"person": people})
    in_turn = cohort.visits["order"].sort_values(kind="stable").index
    for place, covariate in enumerate(filter(_is_of_the_setup, cohort.covariates.values())):
        # An empty cell is taken for the level of the visit before, or failing that the one after.
        levels = pd.Series(covariate.values, people.index, "string").where(covariate.present)[in_turn]
        parts[place] = levels.groupby(people).ffill().groupby(people).bfill().fillna("")
    if "rate" in recordings:
        parts["rate"] = recordings["rate"]
        loudness = recordings[["noise_dbfs", "level_dbfs"]].astype(float)
        visit = loudness.groupby(cohort.occasions).transform("median")
        louder = visit["noise_dbfs"] > visit["noise_dbfs"].groupby(people).transform("min") + LOUDER_ROOM_DB
        parts["loud"] = louder & (visit["level_dbfs"] - visit["noise_dbfs"] < _HARMLESS_BACKGROUND_DB)
    return parts.groupby(list(parts)).ngroup().to_numpy()


def _is_of_the_setup(covariate: Covariate) -> bool:
    """Every device and site, and any other category that the user named."""
    is_usual = {covariate.name, why_not_voice(covariate.name)} & {DEVICE.name, SITE.name}
    return not covariate.is_numeric and bool(is_usual or (covariate.chosen and covariate.name != SEX.name))
