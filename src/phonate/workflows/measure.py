"""One recording's quality verdict and clinical voice measures."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from phonate.audio.decode import AudioSource
from phonate.core.jsonable import plain
from phonate.features.batch import Batch
from phonate.features.cache import Outcome
from phonate.features.glossary import GLOSSARY
from phonate.features.jobs import Inspect, Job, Measure, Recording, attempt


@dataclass(frozen=True)
class Measurement:
    """A refused recording has a `reason` and a `message` that says what to do, and no measures."""

    file: str | None
    reason: str | None = None
    message: str | None = None
    notes: tuple[str, ...] = ()
    recording: dict[str, Any] = field(default_factory=dict)
    """Its rate, duration and codec, and the quality gate's figures."""
    measures: dict[str, float] = field(default_factory=dict)
    """The `dysphonia` set, at the recording's own rate. NaN where a measure cannot be made."""

    @property
    def result(self) -> str:
        return "refused" if self.reason else "usable"

    def to_json(self) -> dict[str, Any]:
        return plain({"file": self.file, "result": self.result} | asdict(self))


JOBS: tuple[Job, ...] = (Inspect(), Measure())


def measure(audio: AudioSource, *, room: AudioSource | None = None) -> Measurement:
    """Judge and measure a path, a file's bytes or `Audio`. `room` is the same place with nobody speaking."""
    recording = Recording(audio, room)
    return measurement_of(recording.name, (attempt(job, recording) for job in JOBS))


def measure_files(paths: Sequence[Path], batch: Batch) -> Iterator[Measurement]:
    for path, outcomes in zip(paths, batch.run(paths, JOBS, "Measuring"), strict=True):
        yield measurement_of(str(path), outcomes)


def measurement_of(file: str | None, outcomes: Iterable[Outcome]) -> Measurement:
    """From the outcomes of `JOBS`. It stops taking them at the first refusal."""
    facts: dict[str, Any] = {}
    for outcome in outcomes:
        if outcome.values is None:
            return Measurement(file, outcome.reason, outcome.message)
        facts |= outcome.facts or {}
        values = outcome.values
    figures = {name: value for name, value in facts.items() if name not in ("reason", "message", "notes")}
    return Measurement(
        file,
        notes=tuple(facts["notes"]),
        recording=figures,
        measures=dict(zip(GLOSSARY, values.tolist(), strict=True)),
    )
