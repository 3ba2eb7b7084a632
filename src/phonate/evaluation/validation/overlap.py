"""Finding, in a new cohort, the recordings and the people that a model learnt from."""

import numpy as np
import pandas as pd
from scipy.special import bdtrc
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from phonate.methods.preparation.scaling import Scale

_BLOCK_ROWS = 256
_SAMPLED_ROWS = 500
_FALSE_MATCHES = 0.005  # expected in a whole cohort of new people
_HIGHEST_RATIO = 0.5
_MOST_TIED_SHARE = 0.01
_NO_DISTANCE = 1e-5  # in spreads of a column
_YEARS_LATER = (1, 2, 5, 10)
_ALPHA = 0.001


def rows_seen(new: np.ndarray, training: np.ndarray, people: np.ndarray) -> np.ndarray | None:
    """A mask of the `new` rows that repeat a training row, even if rounded. None if rows are too coarse to tell.

    A stranger is about as far from the nearest training person as from the second nearest: the ratio of the two
    distances, raised to the data's dimension, is uniform (Facco et al. 2017). A copy's ratio is close to zero.
    """
    # The arcsinh keeps a long tail from deciding the distance, and yet keeps extreme rows apart.
    scale = make_pipeline(Scale("robust", limit=1e6), FunctionTransformer(np.arcsinh)).fit(training)
    order = np.argsort(people, kind="stable")
    training, people = scale.transform(training)[order].astype(float), people[order]
    starts = np.unique(people, return_index=True)[1]
    # A training row's nearest person is its own, and the next two are strangers.
    _, first, second = _nearest_people(training[:: -(-len(training) // _SAMPLED_ROWS)], training, starts, 3)
    apart = first > _NO_DISTANCE
    if apart.mean() < 1 - _MOST_TIED_SHARE:
        return None
    dimension = min(training.shape[1], 1 / max(np.log(second[apart] / first[apart]).mean(), 1e-9))
    limit = min(_HIGHEST_RATIO, (_FALSE_MATCHES / len(new)) ** (1 / dimension))
    first, second = _nearest_people(scale.transform(new).astype(float), training, starts, 2)
    return first <= np.maximum(limit * second, _NO_DISTANCE)


def _nearest_people(rows: np.ndarray, training: np.ndarray, starts: np.ndarray, count: int) -> np.ndarray:
    """The distances to the `count` nearest people, shape (count, rows). Each person's rows begin at `starts`."""
    nearest = []
    for start in range(0, len(rows), _BLOCK_ROWS):
        squares = euclidean_distances(rows[start : start + _BLOCK_ROWS], training, squared=True)
        by_person = np.minimum.reduceat(squares, starts, axis=1)
        nearest.append(np.partition(by_person, range(count), axis=1)[:, :count])
    return np.sqrt(np.concatenate(nearest)).T


def ids_seen(new: pd.DataFrame, training: pd.DataFrame) -> tuple[list[str], list[str]]:
    """The shared ids that are the same people, and those that have no age to tell by.

    Both tables have one row per id, with `age`, `sex` and `label`. Two sites may each number from 1, so shared
    ids are taken for the same people only if their ages agree, or have all gone up by a few years.
    """
    shared = new.join(training.add_suffix("_then"), how="inner")
    same_sex = (shared["sex"] == shared["sex_then"]) | (shared["sex"] == "") | (shared["sex_then"] == "")
    shared = shared[same_sex]
    aged = shared.dropna(subset=["age", "age_then"])
    undecided = shared.index.difference(aged.index).tolist()
    if aged.empty:
        return [], undecided

    def within(gaps: pd.Series, years: int) -> pd.Series:
        return gaps.between(-1, years)

    gaps = aged["age"] - aged["age_then"]
    are_same = within(gaps, 1).mean() > 0.5
    peers = {key: np.sort(ages.dropna()) for key, ages in training.groupby(["sex", "label"])["age"]}
    for years in _YEARS_LATER:
        # How many would agree by chance, given the ages of training people of that sex and class.
        expected = 0.0
        for key, ages in aged.groupby(["sex_then", "label_then"])["age"]:
            agreeing = np.searchsorted(peers[key], ages + 1, "right") - np.searchsorted(
                peers[key], ages - years
            )
            expected += agreeing.sum() / len(peers[key])
        p = bdtrc(within(gaps, years).sum() - 1, len(aged), expected / len(aged))
        are_same |= p < _ALPHA / len(_YEARS_LATER)
    return (aged.index[within(gaps, _YEARS_LATER[-1])].tolist() if are_same else []), undecided
