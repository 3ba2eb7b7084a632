"""What the server says of an upload. It is decoded once, and each analysis of it runs once."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from phonate.app.advice_names import named_advice
from phonate.app.schema import NamedNote
from phonate.app.upload import MAX_RECORDING_S, Upload
from phonate.audio.decode import load_audio
from phonate.audio.signal import Audio
from phonate.core.errors import AudioError
from phonate.core.jsonable import plain
from phonate.dsp.pitch.track import FRAME_RATE_HZ
from phonate.features.cache import JobResult
from phonate.features.clinical.phonation import phonation
from phonate.features.jobs import Job, Recording, attempt
from phonate.features.recipe import Recipe
from phonate.features.tasks import task_named
from phonate.model.card import ModelTask
from phonate.model.model import Model
from phonate.model.visits import Take, task_of
from phonate.workflows.measure import jobs_for, measurement_of


class Answers:
    """The answers for one upload, each as JSON."""

    def __init__(self, upload: Upload, model: Model | None, described: dict[str, Any] | None = None) -> None:
        self._upload = upload
        self._model = model
        self._described = described
        self._done: dict[Job, JobResult] = {}
        self._recording = _decoded(upload)

    @property
    def readable(self) -> bool:
        return isinstance(self._recording, Recording)

    def screening(self) -> dict[str, Any] | None:
        if self._model is None:
            return None
        outcomes = self._outcomes(self._model.jobs)
        return self._model.decide(self._upload.name, outcomes, self._upload.severity).to_json()

    def measurement(self) -> dict[str, Any]:
        return self.measured_as(task_named(self._upload.task or "vowel").name)

    def measured_as(self, task: str) -> dict[str, Any]:
        return measurement_of(self._upload.name, self._outcomes(jobs_for(task)), task).to_json()

    def take(self, model: Model, task: ModelTask) -> Take:
        return model.take(
            task, self._upload.name, self._outcomes(model.jobs_for(task)), self._upload.severity
        )

    def report(self) -> dict[str, Any]:
        screening, measurement = self.screening(), self.measurement()
        answer = screening or measurement
        pitch = self.pitch() if measurement["measures"] and measurement["task"] == "vowel" else None
        return {
            "screening": screening,
            "measurement": measurement,
            "pitch": pitch,
            "model": self._described,
            "uses_voice": self._model is None or self._model.uses_voice(self._upload.severity),
            "advice": asdict(named_advice(answer["reason"], answer["message"], answer["notes"])),
        }

    def pitch(self) -> dict[str, Any] | None:
        assert isinstance(self._recording, Recording)
        analysis = self._recording.analysis
        held = Recipe.plan("dysphonia", rate=analysis.audio.rate).longest(analysis).of(phonation)
        return (
            None if held is None else {"step_s": 1 / FRAME_RATE_HZ, "f0_hz": plain(np.round(held.f0_hz, 1))}
        )

    def _outcomes(self, jobs: Sequence[Job]) -> Iterator[JobResult]:
        recording = self._recording
        for job in jobs:
            if job not in self._done:
                self._done[job] = attempt(job, recording) if isinstance(recording, Recording) else recording
            yield self._done[job]


class VisitAnswers:
    """The same for the takes of a visit. Raises `UsageError` for a task that the model does not have."""

    def __init__(self, upload: Upload, model: Model, described: dict[str, Any] | None = None) -> None:
        self._model, self._described, self._severity = model, described, upload.severity
        tasks = [task_of(model.card, str(take.task)) for take in upload.takes]
        self._each = [(task, Answers(take, model)) for task, take in zip(tasks, upload.takes, strict=True)]

    @property
    def readable(self) -> bool:
        return any(answers.readable for _, answers in self._each)

    def screening(self) -> dict[str, Any]:
        takes = [answers.take(self._model, task) for task, answers in self._each]
        return self._model.decide_visit(takes, self._severity).to_json()

    def report(self) -> dict[str, Any]:
        """Its measures are those of the first held vowel that was used, if there is one."""
        screening = self.screening()
        used = [one for one, take in zip(self._each, screening["takes"], strict=True) if not take["reason"]]
        vowel = next((answers for task, answers in used if task.kind == "vowel"), None)
        notes = dict.fromkeys(
            note for take in screening["takes"] if not take["reason"] for note in take["notes"]
        )
        advice = named_advice(screening["reason"], screening["message"], notes)
        if 0 < len({task.name for task, _ in used}) < len(self._model.card.visit_tasks):
            advice.notes.insert(0, NamedNote("fewer-tasks", None))
        return {
            "screening": screening,
            "measurement": vowel and vowel.measured_as("vowel"),
            "pitch": vowel and vowel.pitch(),
            "model": self._described,
            "uses_voice": self._model.uses_voice(self._severity),
            "advice": asdict(advice),
        }


def _decoded(upload: Upload) -> Recording | JobResult:
    """The recording, or its refusal."""
    preface = ""
    try:
        audio = _load(upload.audio, upload.channel)
        preface = "The recording of the room is unusable. "
        return Recording(audio, None if upload.room is None else _load(upload.room))
    except AudioError as error:
        return JobResult(reason=error.reason, message=preface + error.message)


def _load(file: bytes, channel: int | None = None) -> Audio:
    return load_audio(file, max_duration_s=MAX_RECORDING_S, channel=channel)
