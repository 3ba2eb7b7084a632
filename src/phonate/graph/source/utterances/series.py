"""Summaries of one value for each syllable or frame. Each is NaN where there are too few values."""

import ndonnx as ndx
from ndonnx import Array

from phonate.graph.source.arrays import count


def mean(values: Array, among: Array) -> Array:
    return ndx.sum(ndx.where(among, values, 0.0)) / count(among)


def deviation(values: Array, among: Array) -> Array:
    """The standard deviation."""
    centred = values - mean(values, among)
    return ndx.sqrt(mean(centred * centred, among) * count(among) / (count(among) - 1))


def slope(values: Array, times: Array, among: Array) -> Array:
    centred = times - mean(times, among)
    return mean(centred * (values - mean(values, among)), among) / mean(centred * centred, among)
