"""Running jobs over many recordings: in order, streamed, cached, and proof against any one file."""

import os
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

import numpy as np

from phonate.core.errors import UsageError
from phonate.core.parallel import Workers
from phonate.core.progress import track
from phonate.features.cache import FeatureCache, JobResult
from phonate.features.jobs import Done, Extract, Job, Order, content_digest, is_cacheable, recipe_of, run_jobs
from phonate.features.recipe import Recipe

_LOSSES = {
    "crashed": "The worker died while reading this recording.",
    "timed-out": "Reading this recording took too long.",
}


@dataclass(frozen=True)
class Batch:
    """How one run reads its recordings: on which `workers`, and whether through the `cache`."""

    workers: Workers = field(default_factory=Workers)
    cache: bool = True
    timeout_s: float = 300
    """For one file. It allows for the longest recording and a first compilation on a slow machine."""
    channel: int | None = None
    """The channel to take from every file, counting from 1; by default, each one's microphone."""
    _digests: dict[Path, str | None] = field(default_factory=dict, init=False, repr=False, compare=False)
    _done_ahead: dict[tuple[Path, Job], JobResult] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    def run(
        self, paths: Sequence[Path], jobs: Sequence[Job], description: str, *, ahead: Sequence[Job] = ()
    ) -> Iterator[list[JobResult]]:
        """For each path, one outcome per job.

        `ahead` are jobs that a later pass will probably ask for. They are done now and kept until then, since
        decoding a file and finding its takes cost more than most feature sets do.
        """
        files, later = [path.absolute() for path in paths], [job for job in ahead if job not in jobs]
        every = list(dict.fromkeys([*jobs, *later]))
        kept = [
            {job: self._done_ahead.pop((file, job)) for job in every if (file, job) in self._done_ahead}
            for file in files
        ]
        wanted = [tuple(job for job in every if job not in own) for own in kept]
        digests = self._digests_of(files) if self.cache else [None] * len(files)
        with closing(self._outcomes(files, digests, wanted)) as outcomes:
            for file, own, fresh in zip(files, kept, track(outcomes, description, len(files)), strict=True):
                found = own | fresh
                own.clear()
                self._done_ahead.update({(file, job): found[job] for job in later})
                yield [found[job] for job in jobs]

    def run_each(self, paths: Sequence[Path], jobs: Sequence[Job], description: str) -> list[JobResult]:
        """For each path, the outcome of its own job."""
        files = [path.absolute() for path in paths]
        digests = self._digests_of(files) if self.cache else [None] * len(files)
        outcomes = track(self._outcomes(files, digests, [(job,) for job in jobs]), description, len(files))
        return [found[job] for found, job in zip(outcomes, jobs, strict=True)]

    def matrices(
        self, paths: Sequence[Path], recipes: Sequence[Recipe]
    ) -> tuple[dict[Recipe, np.ndarray], list[JobResult | None]]:
        """A (recordings, features) matrix for each recipe, and each recording's first problem."""
        values = {recipe: np.zeros((len(paths), len(recipe.names())), np.float32) for recipe in recipes}
        problems = []
        for row, outcomes in enumerate(self.run(paths, [Extract(recipe) for recipe in values], "Measuring")):
            problems.append(next((outcome for outcome in outcomes if outcome.reason), None))
            if not problems[-1]:
                for matrix, outcome in zip(values.values(), outcomes, strict=True):
                    matrix[row] = outcome.values
        return values, problems

    def _digests_of(self, files: list[Path]) -> list[str | None]:
        """Hashing is most of a cached run, so it is done on threads, and once for all of a run's passes."""
        new = [file for file in dict.fromkeys(files) if file not in self._digests]
        threads = ThreadPoolExecutor(self.workers.jobs or os.cpu_count())
        try:
            self._digests.update(
                zip(new, track(threads.map(content_digest, new), "Reading", len(new)), strict=True)
            )
        finally:
            threads.shutdown(cancel_futures=True)
        return [self._digests[file] for file in files]

    def _outcomes(
        self, paths: list[Path], digests: Sequence[str | None], asked: Sequence[tuple[Job, ...]]
    ) -> Generator[dict[Job, JobResult], None, None]:
        store = FeatureCache(self.channel)
        lacking = [
            tuple(job for job in jobs if not (digest and store.has(digest, job)))
            for digest, jobs in zip(digests, asked, strict=True)
        ]
        orders = [(path, wanted, self.channel) for path, wanted in zip(paths, lacking, strict=True) if wanted]
        with closing(cast(Any, self._compute(orders))) as computed:
            for path, digest, jobs, wanted in zip(paths, digests, asked, lacking, strict=True):
                known = {job: store.get(digest, job) for job in jobs if digest and job not in wanted}
                seen, fresh = next(computed) if wanted else (digest, [])
                if None in known.values() or (known and seen and seen != digest):
                    # An entry is damaged, or the file changed after it was looked up.
                    known, wanted = {}, jobs
                    seen, fresh = run_jobs((path, jobs, self.channel))
                if digest and seen == digest:
                    for job, outcome in zip(wanted, fresh, strict=True):
                        if is_cacheable(job):
                            store.put(digest, job, outcome)
                yield cast(dict[Job, JobResult], known) | dict(zip(wanted, fresh, strict=True))

    def _compute(self, orders: list[Order]) -> Iterator[Done]:
        recipes = {recipe_of(job) for job in {job for _, jobs, _ in orders for job in jobs}}
        if any(recipe and recipe.weights for recipe in recipes) and not self.workers.scheduler:
            from phonate.features.pretrained import batching

            if batching.has_gpu():
                return batching.encoded_in_batches(orders, self._on_workers)
        return self._on_workers(orders)

    def _on_workers(self, orders: list[Order]) -> Iterator[Done]:
        if not orders:
            return
        results: Iterator[Any] = self.workers.map_guarded(
            run_jobs, orders, timeout_s=self.timeout_s, on_loss=str
        )
        for result, (path, jobs, _) in zip(results, orders, strict=True):
            if isinstance(result, str):
                yield None, [JobResult(reason=result, message=_LOSSES[result])] * len(jobs)
                continue
            if self.workers.scheduler and result[0] is None and content_digest(path):
                raise UsageError(
                    f"The cluster's workers cannot read {path}. Put the audio where they all see it at the same path."
                )
            yield result
