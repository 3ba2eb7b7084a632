"""Which of a person's recordings were made in the same way. A change of phone or room is no change of voice."""

import numpy as np
import pandas as pd

from phonate.cohort.cohort import Cohort
from phonate.cohort.covariate import DEVICE

LOUDER_ROOM_DB = 10
# Further below the voice than this, the background hardly moves a measure.
_HARMLESS_BACKGROUND_DB = 35


def setups(cohort: Cohort) -> np.ndarray:
    """A number for each recording, by its device, its sample rate and whether its room was unusually loud."""
    people, recordings = cohort.visits["person"], cohort.recordings
    parts = pd.DataFrame({"person": people})
    if DEVICE.name in cohort.covariates:
        # An empty cell is taken for the device of the visit before, or failing that the one after.
        devices = pd.Series(cohort.covariates[DEVICE.name].values, people.index)
        in_turn = devices.mask(devices == "")[cohort.visits["order"].sort_values(kind="stable").index]
        devices = in_turn.astype("string").groupby(people).ffill().groupby(people).bfill()
        parts["device"] = devices.fillna("")
    if "rate" in recordings:
        parts["rate"] = recordings["rate"]
        levels = recordings[["noise_dbfs", "level_dbfs"]].astype(float)
        visit = levels.groupby(cohort.occasions).transform("median")
        louder = visit["noise_dbfs"] > visit["noise_dbfs"].groupby(people).transform("min") + LOUDER_ROOM_DB
        parts["loud"] = louder & (visit["level_dbfs"] - visit["noise_dbfs"] < _HARMLESS_BACKGROUND_DB)
    return parts.groupby(list(parts)).ngroup().to_numpy()
