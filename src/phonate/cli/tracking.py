"""The command that follows people over visits."""

from pathlib import Path
from typing import Annotated

from typer import Option

from phonate.cli import options
from phonate.cli.options import TableOptions, WorkOptions
from phonate.cli.printing import log_exclusions, print_table, say
from phonate.core.files import existing_path

_SHOWN_MEASURES = 50


def track(
    table: options.TableFile,
    cohort: TableOptions,
    work: WorkOptions,
    output: options.ResultsFolder = None,
    model: Annotated[
        Path | None, Option("--model", help="Follow this model's score too.", metavar="MODEL")
    ] = None,
    rate: options.Rate = None,
    channel: options.Channel = None,
) -> None:
    """Give each measure's reliability over visits, and who has changed by more than its noise."""
    from phonate.model.model import load_model
    from phonate.report import tracking as words
    from phonate.workflows import track as workflow

    output = cohort.require_output(table, output)
    workflow.TRACKING.require_room(output, inputs=[existing_path(table)])
    done = workflow.track(
        cohort.read(table), load_model(model) if model else None, rate=rate, channel=channel, **work.arguments
    )
    report, results = done.save(output), done.record
    log_exclusions(done.excluded, "private/index.html")
    say(words.size(results) + " · simulated voices" * results.simulated)
    say()
    rows = [
        [name, words.icc(one), words.limit(one), f"{one.beyond_noise:,} of {one.comparisons:,}"]
        for name, one in results.reliability.items()
    ]
    print_table([["", "ICC", "minimal detectable change", "beyond it"], *rows[:_SHOWN_MEASURES]])
    if rows[_SHOWN_MEASURES:]:
        say(f"The report has {len(rows) - _SHOWN_MEASURES:,} more.")
    say()
    for sentence in (words.people_changed(results), *words.cautions(results)):
        say(sentence)
    say()
    say(f"Report:  {report}")
    say(f"Private: {output / 'private' / 'index.html'} and {output / 'changes.csv'} name people.")
