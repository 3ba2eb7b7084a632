"""What a worker can be asked about a recording. A job's `repr` is its key in the cache."""

import hashlib
import logging
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import xxhash

from phonate.audio.decode import AudioSource, load_audio, stated_length
from phonate.audio.fingerprint import fingerprint
from phonate.audio.gate import room_of
from phonate.core.errors import AudioError
from phonate.core.progress import log
from phonate.features.alterations import Alteration
from phonate.features.analysis import Analysis
from phonate.features.cache import JobResult
from phonate.features.default.copies import features_of_copies
from phonate.features.facts import Facts
from phonate.features.preparation import SHORTEST_S
from phonate.features.recipe import Recipe
from phonate.features.tasks import TASKS, task_heard
from phonate.graph.run import Room


class Recording:
    """Audio, decoded when first needed and only once."""

    def __init__(
        self, source: AudioSource, room: AudioSource | None = None, channel: int | None = None
    ) -> None:
        self.source = source
        self._channel = channel
        self._room = room
        self._altered: dict[Alteration, Recording] = {}

    @property
    def name(self) -> str | None:
        return str(self.source) if isinstance(self.source, str | os.PathLike) else None

    @property
    def room(self) -> Room | None:
        """The same place with nobody speaking, if that was recorded."""
        try:
            return None if self._room is None else room_of(load_audio(self._room))
        except AudioError as error:
            raise AudioError(error.reason, f"The recording of the room is unusable. {error}") from error

    @cached_property
    def _decoded(self) -> Analysis | AudioError:
        try:
            return Analysis(load_audio(self.source, channel=self._channel))
        except AudioError as error:
            return error

    @property
    def analysis(self) -> Analysis:
        if isinstance(self._decoded, AudioError):
            raise self._decoded
        return self._decoded

    def altered(self, alteration: Alteration) -> "Recording":
        """Only the latest is kept, with its analyses: for a long recording they take much memory."""
        if alteration not in self._altered:
            self._altered = {alteration: Recording(alteration(self.analysis.audio))}
        return self._altered[alteration]


@dataclass(frozen=True)
class Probe:
    """The rate and duration alone."""

    def __call__(self, recording: Recording) -> JobResult:
        stated = stated_length(recording.source) if isinstance(recording.source, Path) else None
        rate, duration_s = stated or (recording.analysis.audio.rate, recording.analysis.audio.duration)
        return JobResult(facts={"rate": rate, "duration_s": duration_s})


@dataclass(frozen=True)
class Inspect:
    """The gate's verdict and the recording's conditions as facts, and its fingerprint as values."""

    task: str = "vowel"
    fingerprint: bool = True
    room: Room | None = None
    """In place of the recording's own."""

    def __call__(self, recording: Recording) -> JobResult:
        audio = recording.analysis.audio
        facts = Facts(rate=audio.rate, duration_s=audio.duration, codec=audio.codec)
        facts |= TASKS[self.task].gate(recording.analysis, self.room or recording.room)
        return JobResult(fingerprint(audio) if self.fingerprint else None, facts)


@dataclass(frozen=True)
class InspectRoom:
    """For a recording of the room alone: its overall level, and the fields of the gate's `Room`."""

    def __call__(self, recording: Recording) -> JobResult:
        audio = recording.analysis.audio
        room, power = room_of(audio), float(np.var(audio.samples))
        level_dbfs = 10 * float(np.log10(power + 1e-12))
        return JobResult(facts=Facts(dbfs=float(room.dbfs), too_loud=room.too_loud, room_dbfs=level_dbfs))


@dataclass(frozen=True)
class Extract:
    recipe: Recipe

    def __call__(self, recording: Recording) -> JobResult:
        return JobResult(self.recipe.compute(recording.analysis))


@dataclass(frozen=True)
class ExtractCopies:
    """The default features of copies of the recording in simulated rooms, one copy after another."""

    task: str = "vowel"

    def __call__(self, recording: Recording) -> JobResult:
        if recording.analysis.audio.duration < SHORTEST_S:
            raise AudioError("too-short", f"The recording is under {SHORTEST_S} s long.")
        return JobResult(features_of_copies(recording.analysis.audio, self.task).ravel())


@dataclass(frozen=True)
class TaskHeard:
    """Which task the recording seems to be."""

    def __call__(self, recording: Recording) -> JobResult:
        return JobResult(facts={"task": task_heard(recording.analysis)})


@dataclass(frozen=True)
class ClinicalMeasures:
    """The task's clinical measures, at the recording's own rate."""

    task: str = "vowel"

    def __call__(self, recording: Recording) -> JobResult:
        return Extract(Recipe.plan(TASKS[self.task].measures, rate=recording.analysis.audio.rate))(recording)


@dataclass(frozen=True)
class Altered:
    """Another job, on the recording as it would have been made elsewhere."""

    alteration: Alteration
    job: "Job"

    def __call__(self, recording: Recording) -> JobResult:
        return self.job(recording.altered(self.alteration))


Job = Probe | Inspect | InspectRoom | Extract | ExtractCopies | TaskHeard | ClinicalMeasures | Altered
Order = tuple[Path, tuple[Job, ...], int | None]
"""A file, what is asked of it, and any channel."""
Done = tuple[str | None, list[JobResult]]


def recipe_of(job: Job) -> Recipe | None:
    if isinstance(job, Altered):
        return recipe_of(job.job)
    return job.recipe if isinstance(job, Extract) else None


def is_cacheable(job: Job) -> bool:
    recipe = recipe_of(job)
    return recipe is None or recipe.is_cacheable


def content_digest(path: Path) -> str | None:
    """None for what is not a readable file."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()
    except OSError:
        return None


def attempt(job: Job, recording: Recording) -> JobResult:
    try:
        return job(recording)
    except AudioError as error:
        return JobResult(reason=error.reason, message=error.message)


def run_jobs(order: Order) -> Done:
    """Run in a worker: the digest of the file as it was once the outcomes were made, and the outcomes."""
    path, jobs, channel = order
    recording = Recording(path, channel=channel)
    log.addFilter(_first_of_its_kind)
    try:
        outcomes = [attempt(job, recording) for job in jobs]
    finally:
        log.removeFilter(_first_of_its_kind)
    return content_digest(path), outcomes


_LOGGED: set[str] = set()


def _first_of_its_kind(record: logging.LogRecord) -> bool:
    """A warning that fits most of a cohort is given once by each worker, not once for each recording."""
    is_new = record.msg not in _LOGGED
    _LOGGED.add(record.msg)
    return is_new
