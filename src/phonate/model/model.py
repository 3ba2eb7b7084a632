"""A saved screener: ONNX Runtime and NumPy, with no training library."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from phonate.audio.advice import REFUSALS
from phonate.audio.decode import AudioSource
from phonate.core.arguments import argument
from phonate.core.errors import ModelError, UsageError
from phonate.core.files import PathLike, existing_path
from phonate.core.wording import listed
from phonate.features.batch import Batch
from phonate.features.cache import JobResult
from phonate.features.facts import Facts
from phonate.features.jobs import Extract, Inspect, Job, Recording, attempt
from phonate.features.recipe import feature_names
from phonate.graph.run import open_session
from phonate.model import screening
from phonate.model.archive import read_archive, write_archive
from phonate.model.card import Card, InputLimits, ModelTask
from phonate.model.screening import UNFAMILIAR, UNFAMILIAR_REASON, Screening, TakeOutcome
from phonate.model.training_record import TrainingRecord
from phonate.model.visits import Take, notes_on, task_of, visit_row

GRAPH_INPUT, GRAPH_OUTPUT = "features", "margin"
# A recording with less than this share of the cohort's bandwidth lacks what the model listens to.
LEAST_BANDWIDTH_SHARE = 0.75
_SCORING_ROWS = 256
_SEVERITY_STEP = 1e-4


def load_model(path: PathLike) -> "Model":
    """Open a saved model. Loading runs no code from the file.

    Parameters
    ----------
    path : path
        A model.phonate, as a study writes it.

    Returns
    -------
    Model
        Ready to screen.

    Raises
    ------
    ModelError
        If the file is damaged, is no model, or comes from a newer phonate.

    Examples
    --------
    >>> model = phonate.load_model("out/model.phonate")
    >>> model
    Model(auto, for Parkinson's disease)
    """
    file = existing_path(path)
    return Model(*read_archive(file), folder=file.absolute().parent)


def narrow_band(bandwidth_hz: float, cohort_hz: float) -> JobResult | None:
    """The refusal of a recording with clearly less bandwidth than its cohort."""
    if not bandwidth_hz < LEAST_BANDWIDTH_SHARE * cohort_hz:
        return None
    message = (
        f"The sound ends at {bandwidth_hz / 1000:.1f} kHz, but the cohort's recordings reach "
        f"{cohort_hz / 1000:.1f} kHz. {REFUSALS['narrow-band'].advice}"
    )
    return JobResult(reason="narrow-band", message=message)


def outside_limits(limits: InputLimits, facts: Facts, *, uses_voice: bool = True) -> JobResult | None:
    """Why a recording that passed the gate gets no score from a model with these limits."""
    narrow = narrow_band(facts["bandwidth_hz"], limits.bandwidth_hz)
    if narrow or not uses_voice or limits.timbre is None:
        return narrow
    if facts["echo"] > limits.max_echo:
        return JobResult(reason="echo", message=REFUSALS["echo"].message)
    if not limits.timbre.distance(np.array(facts["timbre"])) <= limits.timbre.limit:
        return JobResult(reason=UNFAMILIAR_REASON, message=UNFAMILIAR)
    return None


def take_of(
    task: ModelTask, file: str | None, results: Iterable[JobResult], *, uses_voice: bool = True
) -> Take:
    """From the gate's result and then each recipe's. It stops taking them at the first refusal."""
    assert task.limits is not None
    results = iter(results)
    inspected = next(results)
    if inspected.facts is None:
        return Take(task.name, file, (), inspected.reason, inspected.message)
    notes, values = tuple(inspected.facts["notes"]), []
    if outside := outside_limits(task.limits, inspected.facts, uses_voice=uses_voice):
        return Take(task.name, file, (), outside.reason, outside.message, notes)
    for result in results:
        if result.values is None:
            return Take(task.name, file, (), result.reason, result.message, notes)
        values.append(result.values)
    return Take(task.name, file, tuple(values), notes=notes)


class Model:
    """A trained model, from `load_model` or a `Study`. One model can serve many threads.

    Attributes
    ----------
    card : object
        What the model is: its `method` and `condition`, any `severity` or `tasks` that it needs, its `validated`
        figures, its audit's `findings`, and whether its voices were `simulated`.
    graph : bytes
        The ONNX graph that turns features into a margin.

    Examples
    --------
    >>> list(model.card.validated["auc"])
    ['value', 'low', 'high']
    """

    def __init__(self, card: Card, graph: bytes, *, folder: Path | None = None) -> None:
        self.card = card
        self.graph = graph
        # Neither is saved with the model. They let a validation find out who it learnt from.
        self.folder = folder
        self.training: TrainingRecord | None = None
        self._width = (
            len(feature_names(card.recipes))
            + len(card.predictors) * len(card.visit_tasks)
            + bool(card.severity)
        )
        try:
            self._session = open_session(graph)
            self.margins(np.zeros((1, self._width), np.float32))
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise ModelError(
                "The model's graph is damaged or does not fit its card. Run the study again."
            ) from error

    def save(self, path: PathLike) -> None:
        """Write the model to one file, which holds no audio, name or id.

        Parameters
        ----------
        path : path
            The file to write.

        Examples
        --------
        >>> model.save("copy.phonate")
        """
        write_archive(Path(path), self.card, self.graph)

    def margins(self, features: np.ndarray) -> np.ndarray:
        """One margin per row of the graph's input, or per row and group. `card.calibration` makes scores of them."""
        blocks = np.array_split(np.asarray(features, np.float32), -(-len(features) // _SCORING_ROWS))
        outputs = [self._session.run([GRAPH_OUTPUT], {GRAPH_INPUT: block})[0] for block in blocks]
        return np.concatenate(outputs).reshape(len(features), *self.card.calibration.margin_shape)

    def screen(
        self,
        audio: AudioSource,
        *,
        severity: float | None = None,
        room: AudioSource | None = None,
        channel: int | None = None,
    ) -> Screening:
        """Screen one recording.

        Parameters
        ----------
        audio : recording
            A path, a file's bytes, an open binary file or an `Audio`.
        severity : float
            The person's severity, on the scale of the model's study. It is required if `card.severity` is set.
        room : recording
            The same place with nobody speaking, by which the background noise is judged.
        channel : int
            The channel to use, counting from 1. By default it is the one that sounds most like a microphone.

        Returns
        -------
        Screening
            The answer. Unusable audio gives a refusal, and raises no error.

        Raises
        ------
        UsageError
            If the model needs a severity that was not given, takes several tasks, or was fitted to a table of features.

        Examples
        --------
        >>> answer = model.screen("aaah.wav")
        >>> answer.result in ("flagged", "not-flagged", "inconclusive")
        True
        >>> model.screen(phonate.Audio([0.0] * 48000, 16000)).result
        'refused'
        """
        self.check_severity(severity)
        recording = Recording(audio, room, channel)
        return self.decide(recording.name, (attempt(job, recording) for job in self.jobs), severity)

    def screen_files(
        self, paths: Sequence[Path], *, severity: float | None, batch: Batch
    ) -> Iterator[Screening]:
        self.check_severity(severity)
        for path, outcomes in zip(paths, batch.run(paths, self.jobs, "Screening"), strict=True):
            yield self.decide(str(path), outcomes, severity)

    def screen_visit(
        self,
        takes: Mapping[str, AudioSource | list[AudioSource]],
        *,
        severity: float | None = None,
        room: AudioSource | None = None,
        channel: int | None = None,
    ) -> Screening:
        """Give one answer for all the recordings of a visit.

        A task may be missing, and an unusable take is left out. The answer's `notes` and `takes` say so.

        Parameters
        ----------
        takes : dict
            For each task's name, a recording or a list of them.
        severity : float
            The person's severity, on the scale of the model's study. It is required if `card.severity` is set.
        room : recording
            The same place with nobody speaking, by which the background noise is judged.
        channel : int
            The channel to use, counting from 1. By default it is the one that sounds most like a microphone.

        Returns
        -------
        Screening
            The answer. It is a refusal only if no take is usable.

        Examples
        --------
        >>> visit = model.screen_visit({"vowel": ["aaah.wav", "lost.wav"]})
        >>> visit.takes[1].reason
        'missing'
        """
        self.require_audio()
        self.check_severity(severity)
        recordings = [
            (task_of(self.card, name), Recording(source, room, channel))
            for name, sources in takes.items()
            for source in (sources if isinstance(sources, list | tuple) else [sources])
        ]
        if not recordings:
            raise UsageError("A visit needs at least one recording.")
        found = [
            self.take(task, one.name, (attempt(job, one) for job in self.jobs_for(task)), severity)
            for task, one in recordings
        ]
        return self.decide_visit(found, severity)

    @property
    def jobs(self) -> list[Job]:
        """What must be known of a recording: the gate's verdict, then its features."""
        return self.jobs_for(self._only_task)

    def jobs_for(self, task: ModelTask) -> list[Job]:
        self.require_audio()
        return [Inspect(str(task.kind), fingerprint=False), *map(Extract, task.recipes)]

    @property
    def _only_task(self) -> ModelTask:
        self.require_audio()
        task, *others = self.card.visit_tasks
        if others:
            raise UsageError(
                f"This model takes a visit of the tasks {listed([one.name for one in (task, *others)])}, so it must "
                "be told which each recording is. In Python, use `screen_visit`."
            )
        return task

    def decide(self, file: str | None, results: Iterable[JobResult], severity: float | None) -> Screening:
        """The answer from the results of `jobs`. It stops taking them at the first refusal."""
        take = self.take(self._only_task, file, results, severity)
        return self._decided(file, [take], take.notes, severity)

    def take(
        self, task: ModelTask, file: str | None, results: Iterable[JobResult], severity: float | None
    ) -> Take:
        """From the results of `jobs_for(task)`."""
        return take_of(task, file, results, uses_voice=self.uses_voice(severity))

    def decide_visit(self, takes: Sequence[Take], severity: float | None) -> Screening:
        answer = self._decided(None, takes, notes_on(self.card.visit_tasks, takes), severity)
        outcomes = (TakeOutcome(one.task, one.file, one.reason, one.message, one.notes) for one in takes)
        return replace(answer, takes=tuple(outcomes))

    def _decided(
        self, file: str | None, takes: Sequence[Take], notes: tuple[str, ...], severity: float | None
    ) -> Screening:
        if all(take.reason == UNFAMILIAR_REASON for take in takes):
            return screening.inconclusive(self.card, file, notes)
        if all(take.reason for take in takes):
            first = next(take for take in takes if take.reason != UNFAMILIAR_REASON)
            return screening.refused(self.card, file, str(first.reason), str(first.message), notes)
        given = np.array([severity] if self.card.severity else [], np.float32)
        margin = self.margins(np.r_[visit_row(self.card.visit_tasks, takes), given][np.newaxis])[0]
        return self.answer(file, margin, notes, uses_voice=self.uses_voice(severity))

    def uses_voice(self, severity: float | None) -> bool:
        """Whether the voice has any say at this severity. A severity rule hears it only within its band."""
        if not (self.card.recipes and self.card.method.endswith("+severity")) or severity is None:
            return bool(self.card.recipes)
        # The band is known only to the graph. Within it, and nowhere else, the severity does not move the margin.
        rows = np.zeros((2, self._width), np.float32)
        rows[:, -1] = severity, severity + _SEVERITY_STEP * max(1, abs(severity))
        first, second = (self.margins(row[np.newaxis]).item() for row in rows)
        return first == second

    def answer(
        self, file: str | None, margin: ArrayLike, notes: tuple[str, ...] = (), *, uses_voice: bool = True
    ) -> Screening:
        if not np.isfinite(margin).all():
            return screening.inconclusive(self.card, file, notes)
        return screening.answered(self.card, file, notes, np.asarray(margin, float), uses_voice=uses_voice)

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

    def require_audio(self) -> InputLimits:
        if self.card.input_limits is None:
            raise UsageError(
                "This model was fitted on a table of ready features, so it cannot screen audio. "
                "Use `phonate validate` with such a table, or study the recordings themselves."
            )
        return self.card.input_limits

    def __repr__(self) -> str:
        return f"Model({self.card.method}, for {self.card.condition.name})"
