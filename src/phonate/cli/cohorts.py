"""Commands that make a cohort table."""

from typing import Annotated

from typer import Argument, Option

from phonate.cli import options
from phonate.cli.printing import say


def dataset(
    name: Annotated[str, Argument(help="uams", metavar="NAME")], output: options.OutputFolder
) -> None:
    """Download a public cohort, and write its table."""
    from phonate.cohort.datasets import download_dataset

    say(str(download_dataset(name, output)))


def simulate(
    output: options.OutputFolder,
    people: Annotated[int, Option(help="How many people.")] = 60,
    recordings: Annotated[int, Option(help="Recordings of each person.")] = 1,
    effect: Annotated[
        float, Option(help="How much illness and mood change the voice; 0 is not at all.")
    ] = 1.0,
    confounding: Annotated[
        float, Option(help="At 1, cases are 20 years older, and differ in sex and phone.")
    ] = 0.0,
    case_share: Annotated[float, Option(help="The share of people with Parkinson's.")] = 0.5,
    seconds: Annotated[float, Option(help="Each recording's length.")] = 10.0,
    rate: Annotated[int, Option(help="The sample rate in Hz.")] = 44_100,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
) -> None:
    """Write a cohort of simulated voices, whose truth is known."""
    from phonate.cohort import simulate as simulator

    table = simulator.simulate(
        output,
        people=people,
        recordings=recordings,
        effect=effect,
        confounding=confounding,
        case_share=case_share,
        seconds=seconds,
        rate=rate,
        seed=seed,
        jobs=jobs,
    )
    say(str(table))
