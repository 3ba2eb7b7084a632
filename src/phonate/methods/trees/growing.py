"""Growing least-squares trees, and asking them.

A study grows tens of thousands of trees on a hundred rows each, and scikit-learn takes far longer to set up such
a tree than to grow it. So these kernels grow a whole ensemble in one call.
"""

import math
from typing import NamedTuple

import numpy as np

from phonate.dsp.jit import formula, kernel


class Trees(NamedTuple):
    """Trees whose answers are added up. Each array has shape (trees, nodes), and each tree's root comes first."""

    left: np.ndarray
    """The left child, which the right one follows. It is 0 for a leaf, and for the nodes that a tree does not use."""
    feature: np.ndarray
    threshold: np.ndarray
    """A row goes left if its feature, as float32, is at most this."""
    value: np.ndarray
    """Shape (trees, nodes, targets)."""

    def total(self, X: np.ndarray) -> np.ndarray:
        """Shape (rows, targets)."""
        total = np.zeros((len(X), self.value.shape[2]))
        _add_leaves(np.require(X, np.float32, ["C", "W"]), *self, total)
        return total


class Growth(NamedTuple):
    """At each node, a tree tries the square root of the number of features, drawn at random."""

    cuts: int
    """How many thresholds it tries on each. They lie evenly over the node's range, from a random start."""
    least_rows: int
    """In a leaf."""
    depth: int


def grow(
    columns: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    samples: np.ndarray,
    growth: Growth,
    random: np.random.Generator,
) -> Trees:
    """One tree for each line of `samples`, which lists its rows. A leaf's value is their weighted mean target.

    `columns` is float32 with shape (features, rows), and `targets` has shape (rows, targets).
    """
    most_leaves = min(max(1, samples.shape[1] // growth.least_rows), 2**growth.depth)
    shape = (len(samples), 2 * most_leaves - 1)
    left, feature, threshold = (
        np.zeros(shape, np.int64),
        np.zeros(shape, np.int64),
        np.zeros(shape, np.float32),
    )
    terms = np.ones((2 + targets.shape[1], len(targets)))
    terms[_WEIGHT], terms[_TARGETS:] = weights, targets.T * weights
    sums = np.zeros((*shape, len(terms)))
    scratch = _Scratch(
        order=np.arange(len(columns)),
        places=np.zeros((shape[1], 3), np.int64),
        values=np.zeros(samples.shape[1], np.float32),
        own_terms=np.zeros((len(terms), samples.shape[1])),
        bin_of=np.zeros(samples.shape[1], np.uint32),
        bins=np.zeros((len(terms), growth.cuts + 1)),
    )
    _grow(
        columns, terms, samples.astype(np.uint32), *growth, random, *scratch, left, feature, threshold, sums
    )
    weight = sums[..., [_WEIGHT]]
    return Trees(left, feature, threshold, sums[..., _TARGETS:] / np.where(weight > 0, weight, 1))


# What is summed over a node's rows: their number, their weights, and each target times the weight.
_COUNT, _WEIGHT, _TARGETS = 0, 1, 2
# A split must gain more than rounding can, so that a node whose rows all agree stays a leaf.
_LEAST_GAIN = 1e-12


class _Scratch(NamedTuple):
    order: np.ndarray
    """The features, shuffled a little further at each node."""
    places: np.ndarray
    """For each node, where its rows start and stop in the tree's sample, and its depth."""
    values: np.ndarray
    own_terms: np.ndarray
    """With `values`, those of the node's rows, side by side."""
    bin_of: np.ndarray
    bins: np.ndarray
    """The sums of the terms between each two thresholds."""


@kernel
def _grow(
    columns: np.ndarray,
    terms: np.ndarray,
    samples: np.ndarray,
    cuts: int,
    least_rows: int,
    most_depth: int,
    random: np.random.Generator,
    order: np.ndarray,
    places: np.ndarray,
    values: np.ndarray,
    own_terms: np.ndarray,
    bin_of: np.ndarray,
    bins: np.ndarray,
    left: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    sums: np.ndarray,
) -> None:
    tried = int(math.sqrt(len(columns)))
    for tree in range(len(samples)):
        places[0, 1] = samples.shape[1]
        node, nodes = 0, 1
        while node < nodes:
            start, stop, depth = places[node, 0], places[node, 1], places[node, 2]
            rows, own = samples[tree, start:stop], sums[tree, node]
            for term in range(len(terms)):
                for place in range(len(rows)):
                    own_terms[term, place] = terms[term, rows[place]]
                    own[term] += own_terms[term, place]
            best, varied = 0.0, False
            for draw in range(len(columns) if depth < most_depth and len(rows) >= 2 * least_rows else 0):
                if draw >= tried and varied:
                    break
                other = draw + int(random.random() * (len(columns) - draw))
                order[draw], order[other] = order[other], order[draw]
                low, high = _gather(columns[order[draw]], rows, values)
                if high > low:
                    varied, step = True, (high - low) / cuts
                    first = low + random.random() * step
                    _fill_bins(values[: len(rows)], own_terms, first, step, bin_of, bins)
                    gain, cut = _best_cut(bins, own, least_rows)
                    if gain > best:
                        best, feature[tree, node] = gain, order[draw]
                        threshold[tree, node] = first + cut * step
            # Rounding the threshold to float32 can move a row across it, so the sides are counted again.
            middle = _partition(columns[feature[tree, node]], threshold[tree, node], rows) if best > 0 else 0
            if least_rows <= middle <= len(rows) - least_rows:
                left[tree, node] = nodes
                places[nodes, 0], places[nodes, 1] = start, start + middle
                places[nodes + 1, 0], places[nodes + 1, 1] = start + middle, stop
                places[nodes, 2] = places[nodes + 1, 2] = depth + 1
                nodes += 2
            node += 1


@formula
def _gather(column: np.ndarray, rows: np.ndarray, values: np.ndarray) -> tuple[float, float]:
    """Copy the rows' values side by side, and return their range."""
    low = high = column[rows[0]]
    for place in range(len(rows)):
        value = values[place] = column[rows[place]]
        low, high = value if value < low else low, value if value > high else high
    return np.float64(low), np.float64(high)


@formula
def _fill_bins(
    values: np.ndarray, terms: np.ndarray, first: float, step: float, bin_of: np.ndarray, bins: np.ndarray
) -> None:
    """Between the thresholds `first` + n · `step`."""
    last, per_unit = bins.shape[1] - 1.0, 1 / step
    for place in range(len(values)):
        position = (values[place] - first) * per_unit + 1
        bin_of[place] = np.int32(position if position < last else last)
    for term in range(len(bins)):
        for cut in range(bins.shape[1]):
            bins[term, cut] = 0
    # Three sums in one loop take little longer than one, since each waits for its own last addition.
    for place in range(len(values)):
        own = bin_of[place]
        bins[_COUNT, own] += 1
        bins[_WEIGHT, own] += terms[_WEIGHT, place]
        bins[_TARGETS, own] += terms[_TARGETS, place]
    for term in range(_TARGETS + 1, len(bins)):
        for place in range(len(values)):
            bins[term, bin_of[place]] += terms[term, place]


@formula
def _best_cut(bins: np.ndarray, whole: np.ndarray, least_rows: int) -> tuple[float, int]:
    """By how much the best threshold lowers the squared error, and its number."""
    best, best_cut = 0.0, 0
    for cut in range(bins.shape[1] - 1):
        if least_rows <= bins[_COUNT, cut] <= whole[_COUNT] - least_rows:
            weight, others = bins[_WEIGHT, cut], whole[_WEIGHT] - bins[_WEIGHT, cut]
            gain = size = 0.0
            for term in range(_TARGETS, len(whole)):
                excess = bins[term, cut] * whole[_WEIGHT] - whole[term] * weight
                gain += excess * excess
                size += whole[term] * whole[term]
            gain /= weight * others
            if gain > best and gain > _LEAST_GAIN * size:
                best, best_cut = gain, cut
        for term in range(len(whole)):
            bins[term, cut + 1] += bins[term, cut]
    return best / whole[_WEIGHT], best_cut


@formula
def _partition(column: np.ndarray, threshold: float, rows: np.ndarray) -> int:
    """Move the rows that go left to the front, and return their number."""
    middle = 0
    for place in range(len(rows)):
        if column[rows[place]] <= threshold:
            rows[middle], rows[place] = rows[place], rows[middle]
            middle += 1
    return middle


@kernel
def _add_leaves(
    X: np.ndarray,
    left: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    value: np.ndarray,
    total: np.ndarray,
) -> None:
    for row in range(len(X)):
        for tree in range(len(left)):
            node = 0
            while left[tree, node]:
                node = left[tree, node] + (X[row, feature[tree, node]] > threshold[tree, node])
            for target in range(total.shape[1]):
                total[row, target] += value[tree, node, target]
