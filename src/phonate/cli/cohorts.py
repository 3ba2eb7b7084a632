"""Commands that make a cohort table."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from phonate.cli import options
from phonate.cli.printing import printable, say
from phonate.cohort.mpower.schema import WINDOW_DAYS


def dataset(
    name: Annotated[str, Argument(help="The cohort. So far there is one: uams.", metavar="NAME")],
    output: options.OutputFolder,
) -> None:
    """Download a public cohort, and write its table."""
    from phonate.cohort.datasets import download_dataset

    say(str(download_dataset(name, output)))


def simulate(
    output: options.OutputFolder,
    outcome: Annotated[
        str,
        Option(
            help="Cases and controls, three diagnoses, or a severity score.", metavar="binary|groups|score"
        ),
    ] = "binary",
    people: Annotated[int, Option(help="How many people.", metavar="N")] = 60,
    recordings: Annotated[
        int, Option(help="Recordings of each person at each visit; for mpower, on average.", metavar="N")
    ] = 1,
    visits: Annotated[int, Option(help="Visits of each person, four weeks apart.", metavar="N")] = 1,
    drift: Annotated[
        float,
        Option(
            help="How far cases' voices worsen by the last visit; 1 is as far as a typical illness.",
            metavar="SIZE",
        ),
    ] = 0.0,
    task: Annotated[
        list[str] | None,
        Option(
            help="A task that everyone does: vowel, a, i, u, syllables or speech. Repeatable.", metavar="NAME"
        ),
    ] = None,
    effect: Annotated[
        float, Option(help="How much illness and mood change the voice; 0 is not at all.", metavar="SIZE")
    ] = 1.0,
    confounding: Annotated[
        float, Option(help="At 1, cases are 20 years older, and differ in sex and phone.", metavar="SIZE")
    ] = 0.0,
    case_share: Annotated[
        float, Option(help="The share (0 to 1) of people with Parkinson's.", metavar="SHARE")
    ] = 0.5,
    seconds: Annotated[float, Option(help="Each recording's length.", metavar="SECONDS")] = 10.0,
    rate: Annotated[int, Option(help="The sample rate.", metavar="HZ")] = 44_100,
    layout: Annotated[
        str, Option(help="A cohort table, or an export for `phonate import mpower`.", metavar="plain|mpower")
    ] = "plain",
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
) -> None:
    """Write a cohort of simulated voices, whose truth is known."""
    from phonate.core.parallel import Workers

    with Workers(jobs).starting(["phonate.simulation.cohorts"]):
        from phonate.simulation import cohorts as simulator
    written = simulator.simulate(
        output,
        outcome=outcome,
        people=people,
        recordings=recordings,
        visits=visits,
        drift=drift,
        tasks=task or (),
        effect=effect,
        confounding=confounding,
        case_share=case_share,
        seconds=seconds,
        rate=rate,
        layout=layout,
        seed=seed,
        jobs=jobs,
    )
    say(str(written))


def mpower(
    directory: Annotated[Path, Argument(help="The folder with the exported tables.", metavar="DIR")],
    output: Annotated[Path, Option("--output", "-o", help="The cohort table to write.", metavar="OUT.csv")],
    audio: Annotated[
        Path | None,
        Option(help="The recordings' folder, such as ~/.synapseCache. By default DIR.", metavar="DIR"),
    ] = None,
    window: Annotated[
        float, Option(help="How far from a recording a survey may lie, before or after.", metavar="DAYS")
    ] = WINDOW_DAYS,
) -> None:
    """Join mPower's tables and audio into one cohort table."""
    from phonate.cohort.mpower.importer import import_mpower

    for line in import_mpower(directory, output, audio=audio, window_days=window).summary():
        print(printable(line))
