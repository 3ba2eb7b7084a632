"""A saved screener: ONNX Runtime and NumPy, with no training library."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from numbers import Real
from pathlib import Path

import numpy as np
import onnxruntime

from phonate.audio.decode import AudioSource
from phonate.core.arguments import argument
from phonate.core.errors import ModelError, UsageError
from phonate.core.files import PathLike, existing_path
from phonate.features.batch import Batch
from phonate.features.cache import JobResult
from phonate.features.jobs import Extract, Inspect, Job, Recording, attempt
from phonate.features.recipe import Recipe, feature_names
from phonate.model import screening
from phonate.model.archive import read_archive, write_archive
from phonate.model.card import Card, Hearing
from phonate.model.screening import Screening

GRAPH_INPUT, GRAPH_OUTPUT = "features", "margin"
# A recording with less than this share of the cohort's bandwidth lacks what the model listens to.
LEAST_BANDWIDTH_SHARE = 0.75
_SCORING_ROWS = 256


def load_model(path: PathLike) -> "Model":
    """Open a model.phonate. Raises `ModelError` if it is damaged, foreign or from a newer phonate."""
    return Model(*read_archive(existing_path(path)))


def timbre_recipe(rate: int) -> Recipe:
    return Recipe("timbre", rate, "none")


def narrow_band(bandwidth_hz: float, cohort_hz: float) -> JobResult | None:
    """The refusal of a recording with clearly less bandwidth than its cohort."""
    if not bandwidth_hz < LEAST_BANDWIDTH_SHARE * cohort_hz:
        return None
    message = (
        f"The sound ends at {bandwidth_hz / 1000:.1f} kHz, but the cohort's recordings reach "
        f"{cohort_hz / 1000:.1f} kHz. "
        "Use the phone's own microphone, not a headset or a call, at a higher quality setting."
    )
    return JobResult(reason="narrow-band", message=message)


class Model:
    """A `card` and the ONNX `graph` that turns features into a margin. Safe to share between threads."""

    def __init__(self, card: Card, graph: bytes) -> None:
        self.card = card
        self.graph = graph
        width = len(feature_names(card.recipes)) + len(card.predictors) + bool(card.severity)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        # A graph may name files to take its weights from. Under this folder there are none to take.
        options.add_session_config_entry("session.model_external_initializers_file_folder_path", os.devnull)
        try:
            self._session = onnxruntime.InferenceSession(
                graph, options, ["CPUExecutionProvider"], enable_fallback=False
            )
            self.margins(np.zeros((1, width), np.float32))
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise ModelError(
                "The model's graph is damaged or does not fit its card. Run the study again."
            ) from error

    def save(self, path: PathLike) -> None:
        write_archive(Path(path), self.card, self.graph)

    def margins(self, features: np.ndarray) -> np.ndarray:
        """One margin per row of the graph's input; `card.calibration` makes scores of them."""
        blocks = np.array_split(np.asarray(features, np.float32), -(-len(features) // _SCORING_ROWS))
        outputs = [self._session.run([GRAPH_OUTPUT], {GRAPH_INPUT: block})[0] for block in blocks]
        return np.concatenate(outputs).reshape(len(features))

    def screen(
        self, audio: AudioSource, *, severity: float | None = None, room: AudioSource | None = None
    ) -> Screening:
        """Screen one recording: a path, a file's bytes or `Audio`. Unusable audio is a refusal, not an error.

        `severity` is required if `card.severity` is set. `room` is the same place with nobody speaking.
        """
        self.check_severity(severity)
        recording = Recording(audio, room)
        return self.decide(recording.name, (attempt(job, recording) for job in self.jobs), severity)

    def screen_files(
        self, paths: Sequence[Path], *, severity: float | None, batch: Batch
    ) -> Iterator[Screening]:
        self.check_severity(severity)
        for path, outcomes in zip(paths, batch.run(paths, self.jobs, "Screening"), strict=True):
            yield self.decide(str(path), outcomes, severity)

    @property
    def jobs(self) -> list[Job]:
        """What must be known of a recording: its quality, its timbre, then its features."""
        return [Inspect(), *map(Extract, (timbre_recipe(self._hearing.rate), *self.card.recipes))]

    def decide(self, file: str | None, outcomes: Iterable[JobResult], severity: float | None) -> Screening:
        """The answer from the outcomes of `jobs`. It stops taking them at the first refusal."""
        values, facts = [], {}
        for outcome in outcomes:
            if outcome.facts:
                facts = outcome.facts
                outcome = narrow_band(outcome.facts["bandwidth_hz"], self._hearing.bandwidth_hz) or outcome
            if outcome.values is None:
                return screening.refused(self.card, file, str(outcome.reason), str(outcome.message))
            values.append(outcome.values)
        _, timbre, *features = values
        familiarity = self._hearing.familiarity
        if features and not familiarity.distance(timbre) <= familiarity.limit:
            return screening.inconclusive(self.card, file)
        if any(recipe.voiced_share(facts) < self._hearing.least_voiced_share for recipe in self.card.recipes):
            return screening.inconclusive(self.card, file, screening.TOO_MUCH_QUIET)
        row = np.concatenate([*features, np.array([severity] if self.card.severity else [], np.float32)])
        return self.answer(file, float(self.margins(row[np.newaxis])[0]))

    def answer(self, file: str | None, margin: float) -> Screening:
        if not math.isfinite(margin):
            return screening.inconclusive(self.card, file)
        score = float(self.card.calibration.scores(np.array(margin)))
        return screening.scored(self.card, file, flagged=margin > self.card.calibration.cutoff, score=score)

    def check_severity(self, severity: float | None) -> None:
        needed = self.card.severity
        if needed is None:
            return
        described = f"{needed.name!r}, which ran from {needed.low:g} to {needed.high:g} in its study"
        if not isinstance(severity, Real):
            raise UsageError(
                f"This model needs the person's severity score ({described}). Give that number with "
                f"{argument('severity')}."
            )
        if not needed.admits(float(severity)):
            raise UsageError(
                f"A severity of {severity:g} is off the model's scale ({described}). Check the total."
            )

    @property
    def _hearing(self) -> Hearing:
        if self.card.hearing is None:
            raise UsageError(
                "This model was fitted on a table of ready features, so it cannot screen audio. "
                "Use `phonate validate` with such a table, or study the recordings themselves."
            )
        return self.card.hearing

    def __repr__(self) -> str:
        return f"Model({self.card.method}, for {self.card.condition.name})"
