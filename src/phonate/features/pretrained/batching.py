"""On a GPU, the workers only cut recordings into windows, and one process encodes many recordings at a time.

Without one, each worker encodes its own recording's windows, which keeps every core busy.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import islice

import numpy as np

from phonate.features.cache import JobResult
from phonate.features.jobs import Altered, Done, Extract, Job, Order, Recording, recipe_of
from phonate.features.pretrained import encoder
from phonate.features.recipe import Recipe

_RECORDINGS_AT_ONCE = 16


@dataclass(frozen=True)
class _CutWindows(Extract):
    def __call__(self, recording: Recording) -> JobResult:
        return JobResult(encoder.windows([take.audio for take in self.recipe.prepared(recording.analysis)]))


def has_gpu() -> bool:
    return import_module("phonate.features.pretrained.network").device() != "cpu"


def encoded_in_batches(
    orders: Sequence[Order], compute: Callable[[list[Order]], Iterator[Done]]
) -> Iterator[Done]:
    """What `compute` would give for these orders, with the encoders' part done in this process."""
    done = zip(
        compute([(path, tuple(map(_cutting, jobs)), channel) for path, jobs, channel in orders]),
        orders,
        strict=True,
    )
    while chunk := list(islice(done, _RECORDINGS_AT_ONCE)):
        waiting: dict[Recipe, list[tuple[list[JobResult], int]]] = {}
        for (_, results), (_, jobs, _) in chunk:
            for place, job in enumerate(jobs):
                if (recipe := _encoder_of(job)) and results[place].values is not None:
                    waiting.setdefault(recipe, []).append((results, place))
        for recipe, slots in waiting.items():
            windows = [np.asarray(results[place].values) for results, place in slots]
            for (results, place), values in zip(slots, encoder.encoded(windows, recipe), strict=True):
                results[place] = JobResult(values)
        yield from (finished for finished, _ in chunk)


def _encoder_of(job: Job) -> Recipe | None:
    recipe = recipe_of(job)
    return recipe if recipe and recipe.weights else None


def _cutting(job: Job) -> Job:
    if isinstance(job, Altered):
        return replace(job, job=_cutting(job.job))
    recipe = _encoder_of(job)
    return _CutWindows(recipe) if recipe else job
