"""Commands on recordings: measure, features, screen, and the cache behind them."""

import json
import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from phonate.cli import options
from phonate.cli.options import WorkOptions
from phonate.cli.patient import NormsOptions, show_patient
from phonate.cli.printing import print_table, say
from phonate.cli.screening import SOME_UNANSWERED, screen_files, screen_visit
from phonate.core.errors import UsageError
from phonate.core.files import existing_path
from phonate.core.progress import log

if TYPE_CHECKING:
    from phonate.features.batch import Batch
    from phonate.features.clinical.glossary import Measure
    from phonate.workflows.measure import Measurement


def measure(
    sources: Annotated[list[Path], Argument(help="Recordings, or folders of them.", metavar="SOURCE...")],
    work: WorkOptions,
    norms: NormsOptions,
    task: Annotated[
        str,
        Option(
            help="What was recorded: a held vowel, syllables such as “pa-ta-ka”, or speech.",
            metavar="vowel|syllables|speech",
        ),
    ] = "vowel",
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            help="Write a table of all recordings, or a page for one.",
            metavar="OUT.csv|OUT.html",
        ),
    ] = None,
    channel: options.Channel = None,
    as_json: options.Json = False,
    plot: Annotated[
        Path | None,
        Option(help="Draw one file's waveform, spectrogram and pitch (.png, .svg, .pdf).", metavar="OUT"),
    ] = None,
    textgrid: Annotated[
        Path | None, Option(help="Write a Praat TextGrid of what was found in each recording.", metavar="DIR")
    ] = None,
    vowel_space: Annotated[
        bool, Option("--vowel-space", help="Give the vowel space of three recordings: /a/, /i/ and /u/.")
    ] = False,
) -> None:
    """Judge each recording's quality, and give its clinical voice measures."""
    from phonate.features.tasks import task_named
    from phonate.workflows.marks import write_textgrids
    from phonate.workflows.measure import find_recordings, measure_files, write_measures

    batch, task = _uncached(work, channel), task_named(task).name
    if vowel_space:
        if len(sources) != 3 or task != "vowel" or output or plot or textgrid:
            raise UsageError("--vowel-space takes three recordings, of /a/, /i/ and /u/, and writes no file.")
        return _print_vowel_space([*map(existing_path, sources)], channel, as_json)
    if plot or textgrid:
        sources = find_recordings(sources, batch)
    if plot:
        _plot(sources, plot, task, channel)
    if textgrid:
        write_textgrids(sources, textgrid, task=task, channel=channel)
    if norms.is_wanted(output):
        if task != "vowel":
            raise UsageError("Norms and the page for one recording are for the task vowel only.")
        is_usable = show_patient(find_recordings(sources, batch), norms, work, output, channel, as_json)
        raise Exit(0 if is_usable else SOME_UNANSWERED)
    measurements = (
        write_measures(sources, output, task=task, channel=channel, jobs=work.jobs, scheduler=work.scheduler)
        if output
        else measure_files(find_recordings(sources, batch), batch, task)
    )
    reasons: Counter[str] = Counter()
    for measurement in measurements:
        reasons[measurement.reason or ""] += 1
        if as_json:
            print(json.dumps(measurement.to_json()), flush=True)
        elif not output:
            _print_measurement(measurement)
    if output:
        _log_rows(reasons, output)
    raise Exit(SOME_UNANSWERED if any(reasons) else 0)


def features(
    sources: Annotated[
        list[Path], Argument(help="Audio files, folders or cohort tables.", metavar="SOURCE...")
    ],
    sets: Annotated[
        list[str], Option("--set", help="A feature set; see `phonate methods`. Repeatable.", metavar="NAME")
    ],
    output: Annotated[Path, Option("--output", "-o", help="A .csv or .parquet file.", metavar="OUT")],
    work: WorkOptions,
    trim: options.Trim = None,
    rate: options.Rate = None,
    audio: options.AudioFolder = None,
    file: options.FileColumn = None,
    sheet: options.Sheet = None,
    channel: options.Channel = None,
) -> None:
    """Write a table with one row of features per recording."""
    from phonate.workflows.features import write_features

    counts = write_features(
        sources,
        sets,
        output,
        trim=trim,
        rate=rate,
        audio=audio,
        file=file,
        sheet=sheet,
        channel=channel,
        **work.arguments,
    )
    _log_rows(counts, output)


def _log_rows(counts: Mapping[str, int], output: Path) -> None:
    problems = ", ".join(f"{count} {reason}" for reason, count in counts.items() if reason)
    total = sum(counts.values())
    log.info(
        f"Wrote {total:,} {'row' if total == 1 else 'rows'} to "
        f"{output}{f'; without values: {problems}' * bool(problems)}."
    )


def screen(
    model: options.ModelFile,
    work: WorkOptions,
    files: Annotated[
        list[Path] | None, Argument(help="Recordings, each of which gets its own answer.", metavar="FILE...")
    ] = None,
    take: Annotated[
        list[str] | None,
        Option(help="A recording of one visit, which gets one answer. Repeatable.", metavar="TASK=FILE"),
    ] = None,
    severity: Annotated[
        float | None, Option(help="The person's severity score, if the model needs it.", metavar="N")
    ] = None,
    channel: options.Channel = None,
    as_json: options.Json = False,
) -> None:
    """Screen recordings with a saved model."""
    if take:
        # As in `--take vowel=a.wav speech=b.wav`, the option need be written only once.
        takes = [*take, *map(str, files or ())]
        raise Exit(screen_visit(model, takes, severity=severity, channel=channel, as_json=as_json))
    if not files:
        raise UsageError("Give the recordings to screen, or one visit's as --take TASK=FILE.")
    raise Exit(screen_files(model, files, _uncached(work, channel), severity=severity, as_json=as_json))


def cache(clear: Annotated[bool, Option("--clear", help="Delete every cached feature.")] = False) -> None:
    """Show the feature cache, or clear it."""
    from phonate.features.cache import FeatureCache

    store = FeatureCache()
    entries, size = store.usage()
    if clear:
        store.clear()
    say(f"{store.folder}: {'removed ' * clear}{entries:,} entries, {size / 1e6:,.1f} MB")


def _plot(paths: list[Path], output: Path, task: str, channel: int | None) -> None:
    from phonate.audio.decode import load_audio
    from phonate.report.voice import plot_voice

    if len(paths) > 1:
        raise UsageError(f"--plot draws one recording, but {len(paths)} were given.")
    plot_voice(load_audio(paths[0], channel=channel), output, task)


def _print_measurement(measurement: "Measurement") -> None:
    from phonate.audio.advice import task_heard
    from phonate.features.tasks import TASKS

    if measurement.reason:
        say(f"{measurement.file}: refused ({measurement.reason})")
        say(str(measurement.message), indent=2)
        if heard := task_heard(str(measurement.message)):
            say(f"If that was the task, add --task {heard}.", indent=2)
        return
    facts = measurement.recording
    say(
        f"{measurement.file}: usable ({facts['voice_s']:.1f} s of voice at {facts['level_dbfs']:.0f} dBFS, "
        f"{facts['rate']:,} Hz {facts['codec']})"
    )
    for note in measurement.notes:
        say(note, indent=2)
    _print_measures(measurement.measures, TASKS[measurement.task].glossary)


def _print_vowel_space(paths: list[Path], channel: int | None, as_json: bool) -> None:
    from phonate.core.jsonable import plain
    from phonate.features.clinical.vowel_space import GLOSSARY
    from phonate.workflows.measure import vowel_space

    measures = vowel_space(*paths, channel=channel)
    if as_json:
        print(json.dumps(plain({"files": [*map(str, paths)], "task": "vowel", "measures": measures})))
    else:
        _print_measures(measures, GLOSSARY)


def _print_measures(measures: Mapping[str, float], glossary: Mapping[str, "Measure"]) -> None:
    rows = [
        (
            glossary[name].label,
            "not measurable" if math.isnan(value) else f"{float(f'{value:.3g}'):g} {glossary[name].unit}",
        )
        for name, value in measures.items()
    ]
    print_table(rows, indent=2)


def _uncached(work: WorkOptions, channel: int | None) -> "Batch":
    """A person's one-off recording leaves nothing behind."""
    return replace(work.batch, cache=False, channel=channel)
