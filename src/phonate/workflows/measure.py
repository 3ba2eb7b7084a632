"""Each recording's quality verdict and clinical voice measures."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phonate.audio.decode import AudioSource, load_audio
from phonate.core.errors import AudioError, UsageError
from phonate.core.files import PathLike, existing_path
from phonate.core.jsonable import plain
from phonate.core.outputs import record_table, require_replaceable
from phonate.core.parallel import Workers
from phonate.core.progress import log
from phonate.core.showing import Shown, as_html
from phonate.core.spreadsheet import column_names, write_csv
from phonate.features.batch import Batch
from phonate.features.cache import JobResult
from phonate.features.clinical.vowel_space import vowel_space_of
from phonate.features.jobs import ClinicalMeasures, Inspect, Job, Recording, attempt
from phonate.features.sets import feature_set
from phonate.features.tasks import TASKS, task_named
from phonate.workflows.folders import recordings_in

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_VERDICT_COLUMNS = ["file", "result", "reason", "message", "notes"]


@dataclass(frozen=True)
class Measurement(Shown):
    """What `measure` found in one recording.

    Its tables are `measures` and `recording`. Its figure is `voice`: the waveform, spectrogram and pitch.

    Attributes
    ----------
    result : str
        "usable" or "refused".
    measures : dict
        Each measure by name. A name ends in its unit, as in `f0_hz`, and what cannot be measured is NaN. A refused
        recording has none.
    reason : str or None
        A stable code for why the recording was refused, such as "no-voice".
    message : str or None
        What to do about a refusal.
    notes : tuple of str
        What was left out of the recording, and faults too slight to refuse it for.
    recording : dict
        Its rate, duration and codec, and the quality gate's figures.
    task : str
        What it was measured as.
    file : str or None
        Its path, if it came from one.

    Examples
    --------
    >>> phonate.measure("aaah.wav").to_frame().loc["hnr_db", "unit"]
    'dB'
    """

    file: str | None
    reason: str | None = None
    message: str | None = None
    notes: tuple[str, ...] = ()
    recording: dict[str, Any] = field(default_factory=dict)
    """Its rate, duration and codec, and the quality gate's figures."""
    measures: dict[str, float] = field(default_factory=dict)
    """Those of the task's glossary. NaN where a measure cannot be made."""
    task: str = "vowel"
    source: tuple[AudioSource, int | None] | None = field(default=None, repr=False, compare=False)
    """The recording and the channel that was asked for, kept for `plot`."""

    @property
    def result(self) -> str:
        return "refused" if self.reason else "usable"

    def to_json(self) -> dict[str, Any]:
        """Give the measurement as the command line prints it in JSON.

        Returns
        -------
        dict
            Plain values, with None in place of NaN.

        Examples
        --------
        >>> phonate.measure("aaah.wav").to_json()["task"]
        'vowel'
        """
        fields = {name: value for name, value in vars(self).items() if name != "source"}
        return plain({"file": self.file, "result": self.result} | fields)

    def tables(self) -> dict[str, "pd.DataFrame"]:
        """The `measures`, each with its name in words, unit and definition, and the figures of the `recording`."""
        import pandas as pd

        glossary = TASKS[self.task].glossary
        rows = {
            name: (glossary[name].label, value, glossary[name].unit, glossary[name].definition)
            for name, value in self.measures.items()
        }
        return {
            "measures": pd.DataFrame(
                list(rows.values()), list(rows), ["measure", "value", "unit", "definition"]
            ),
            "recording": pd.DataFrame([self.recording]),
        }

    def figures(self) -> dict[str, "Figure"]:
        """The `voice`: its waveform, spectrogram and pitch. A refused recording has it too, if it can be read."""
        from phonate.report.voice import voice_figure

        if self.source is None:
            return {}
        audio, channel = self.source
        return {"voice": voice_figure(load_audio(audio, channel=channel), self.task)}

    def _repr_html_(self) -> str:
        title = f"{self.file or 'Recording'} ({self.task}): {self.result}"
        measures = self.to_frame().drop(columns="definition")
        return as_html(title, self.message or "", *self.notes, measures)


def jobs_for(task: str) -> tuple[Job, ...]:
    return Inspect(task, fingerprint=False), ClinicalMeasures(task)


def measure(
    audio: AudioSource, *, task: str = "vowel", room: AudioSource | None = None, channel: int | None = None
) -> Measurement:
    """Judge the quality of one recording, and give its clinical measures.

    Parameters
    ----------
    audio : recording
        A path, a file's bytes, an open binary file or an `Audio`.
    task : {"vowel", "syllables", "speech"}
        What was recorded.
    room : recording
        The same place with nobody speaking, by which the background noise is judged.
    channel : int
        The channel to use, counting from 1. By default it is the one that sounds most like a microphone.

    Returns
    -------
    Measurement
        The measures, or the reason why the recording was refused. Unusable audio raises no error.

    Examples
    --------
    >>> measurement = phonate.measure("aaah.wav")
    >>> measurement.result
    'usable'
    >>> 60 < measurement.measures["f0_hz"] < 300
    True
    """
    recording, task = Recording(audio, room, channel), task_named(task).name
    found = measurement_of(recording.name, (attempt(job, recording) for job in jobs_for(task)), task)
    if recording.name:
        return replace(found, source=(Path(recording.name).absolute(), channel))
    try:  # an open file cannot be read twice, so the sound itself is kept
        return replace(found, source=(recording.analysis.audio, None))
    except AudioError:
        return found


def vowel_space(
    a: AudioSource, i: AudioSource, u: AudioSource, *, channel: int | None = None
) -> dict[str, float]:
    """Measure how far apart one speaker's three corner vowels lie.

    Parameters
    ----------
    a : recording
        A held /a/, as in "father".
    i : recording
        A held /i/, as in "see".
    u : recording
        A held /u/, as in "too".
    channel : int
        The channel to use, counting from 1. By default it is the one that sounds most like a microphone.

    Returns
    -------
    dict
        `vowel_space_area_hz2` in Hz², and `vowel_articulation_index`, which has no unit.

    Raises
    ------
    AudioError
        If one of the recordings is refused.
    UsageError
        If they do not sound like those vowels in that order.

    Examples
    --------
    >>> list(phonate.vowel_space("aaah.wav", "eee.wav", "ooo.wav"))
    ['vowel_space_area_hz2', 'vowel_articulation_index']
    """
    corners = {name: measure(audio, channel=channel) for name, audio in zip("aiu", (a, i, u), strict=True)}
    for name, corner in corners.items():
        if corner.reason:
            raise AudioError(corner.reason, f"The recording of /{name}/ is unusable. {corner.message}")
    return vowel_space_of(*(corner.measures for corner in corners.values()))


def write_measures(
    sources: PathLike | Sequence[PathLike],
    output: PathLike,
    *,
    task: str = "vowel",
    channel: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> list[Measurement]:
    """Judge and measure many recordings, and write a table with one row for each.

    Parameters
    ----------
    sources : path or list of paths
        Audio files, or folders of them.
    output : path
        The .csv file to write.
    task : {"vowel", "syllables", "speech"}
        What was recorded.
    channel : int
        The channel to use, counting from 1. By default it is the one that sounds most like a microphone.
    jobs : int
        The number of worker processes; by default one for each core.
    scheduler : str
        The address of a Dask cluster to run on.

    Returns
    -------
    list of Measurement
        One for each row, refused recordings included.

    Examples
    --------
    >>> len(phonate.write_measures(["aaah.wav", "eee.wav"], "measures.csv"))
    2
    """
    import pandas as pd

    target, task = Path(output), task_named(task).name
    if target.suffix.lower() != ".csv":
        raise UsageError(f"The output must be a file that ends in .csv, not {target}.")
    require_replaceable(target, lambda path: column_names(path)[: len(_VERDICT_COLUMNS)] == _VERDICT_COLUMNS)
    batch = Batch(Workers(jobs, scheduler), cache=False, channel=channel)
    paths = find_recordings([sources] if isinstance(sources, str | os.PathLike) else sources, batch)
    measurements = list(measure_files(paths, batch, task))
    if task == "vowel" and len({one.recording["rate"] for one in measurements if not one.reason}) > 1:
        log.warning(
            "These recordings differ in sample rate, and each was measured at its own. To compare them at one "
            "rate, extract the feature set dysphonia (`phonate features`)."
        )
    rows = pd.DataFrame(map(_row, measurements))
    details = [name for name in rows if name.startswith("recording.")]
    write_csv(rows.reindex(columns=[*_VERDICT_COLUMNS, *TASKS[task].glossary, *details]), target)
    record_table(target)
    return measurements


def _row(one: Measurement) -> dict[str, Any]:
    name = str(one.file).encode(errors="replace").decode()
    verdict = (name, one.result, one.reason, one.message, " ".join(one.notes))
    details = {f"recording.{fact}": value for fact, value in one.recording.items()}
    return dict(zip(_VERDICT_COLUMNS, verdict, strict=True)) | one.measures | details


def find_recordings(sources: Sequence[PathLike], batch: Batch) -> list[Path]:
    """The files given, with each folder's recordings in its place."""
    paths = [existing_path(source) for source in sources]
    return [file for path in paths for file in (recordings_in(path, batch) if path.is_dir() else [path])]


def measure_files(paths: Sequence[Path], batch: Batch, task: str = "vowel") -> Iterator[Measurement]:
    for path, outcomes in zip(paths, batch.run(paths, jobs_for(task), "Measuring"), strict=True):
        yield replace(measurement_of(str(path), outcomes, task), source=(path.absolute(), batch.channel))


def measurement_of(file: str | None, results: Iterable[JobResult], task: str = "vowel") -> Measurement:
    """From the results of `jobs_for(task)`. It stops taking them at the first refusal."""
    facts: dict[str, Any] = {}
    for result in results:
        if result.reason:
            return Measurement(file, result.reason, result.message, task=task)
        facts |= result.facts or {}
    assert result.values is not None
    glossary, names = TASKS[task].glossary, feature_set(TASKS[task].measures).module.NAMES
    values = facts | dict(zip(names, result.values.tolist(), strict=True))
    return Measurement(
        file,
        notes=tuple(facts["notes"]),
        recording={
            name: value for name, value in facts.items() if name not in ("notes", "timbre", *glossary)
        },
        measures={name: values[name] for name in glossary},
        task=task,
    )
