"""Whether some people are in a cohort under several ids, so that a split by id does not keep them apart."""

import numpy as np
import pandas as pd
from scipy.special import bdtrc
from sklearn.neighbors import NearestNeighbors

from phonate.cohort.cohort import Cohort
from phonate.cohort.covariate import AGE, SEX
from phonate.core.records import Number, Record
from phonate.methods.preparation.scaling import Scale

_MOST_PEOPLE, _MOST_FEATURES = 6000, 500
_LEAST_AGES = 10  # with fewer, the ages are bands, which a voice can give away
_NEARBY_YEARS = 2
_LEAST_EXCESS, _ALPHA = 0.1, 1e-4


class Twins(Record):
    """The share of ids whose most similar voice, among other ids, has the very same age and sex."""

    share: Number
    expected: Number
    p: Number
    suspected: bool


def find_twins(cohort: Cohort, features: np.ndarray) -> Twins | None:
    """A voice tells age to within years, never to the year.

    So a nearest neighbour should be exactly as old no more often than one or two years older or younger.
    """
    if AGE.name not in cohort.covariates:
        return None
    ages = cohort.covariates[AGE.name].values
    known = np.flatnonzero(np.isfinite(ages))
    rows = known[np.unique(cohort.people[known], return_index=True)[1]][:_MOST_PEOPLE]
    years = np.floor(ages[rows]).astype(int)
    if len(np.unique(years)) < _LEAST_AGES or not features.shape[1]:
        return None
    sex = cohort.covariates.get(SEX.name)
    sexes = pd.factorize(sex.values[rows])[0] if sex else np.zeros(len(rows), int)
    voices = Scale("robust").fit_transform(features[rows, :: -(-features.shape[1] // _MOST_FEATURES)])
    nearest = NearestNeighbors(n_neighbors=1, algorithm="brute").fit(voices).kneighbors()[1][:, 0]
    close = (sexes == sexes[nearest]) & (np.abs(years - years[nearest]) <= _NEARBY_YEARS)
    same = close & (years == years[nearest])
    # How likely an exact match is among the others of that sex and about that age, since ages may be rounded.
    cells = pd.Series(list(zip(sexes, years, strict=True))).value_counts().to_dict()
    nearby = range(-_NEARBY_YEARS, _NEARBY_YEARS + 1)
    chances = [
        (cells[sex, year] - 1) / (sum(cells.get((sex, year + step), 0) for step in nearby) - 1)
        for sex, year in zip(sexes[close], years[close], strict=True)
    ]
    share, expected = float(same.mean()), sum(chances) / len(rows)
    # Two ids are often each other's nearest, so only half of the matches count as separate evidence.
    p = float(bdtrc(same.sum() // 2 - 1, len(chances) // 2, np.mean(chances))) if same.sum() > 1 else 1.0
    return Twins(
        share=share, expected=expected, p=p, suspected=p < _ALPHA and share - expected >= _LEAST_EXCESS
    )
