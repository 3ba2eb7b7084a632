"""The two papers, rerun on any cohort."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from phonate.cli import options
from phonate.cli.options import CohortOptions, WorkOptions
from phonate.cli.printing import print_cohort, print_table, say

if TYPE_CHECKING:
    from phonate.papers.results import Replication

Target = Annotated[
    str, typer.Option(help="The column with the label.", metavar="COL", rich_help_panel=options.TABLE_HEADING)
]
Methods = Annotated[
    list[str] | None,
    typer.Option(
        "--method", help="Only this method, or those of this feature set. Repeatable.", metavar="NAME"
    ),
]


@dataclass(frozen=True)
class _CasesAndControls(CohortOptions):
    outcome: Annotated[str | None, typer.Option(hidden=True)] = "binary"


@dataclass(frozen=True)
class _Diagnosis(_CasesAndControls):
    target: Target = "parkinsons"


@dataclass(frozen=True)
class _Mood(_CasesAndControls):
    target: Target = "depressed"


def singh_xu(
    table: options.TableFile,
    cohort: _Diagnosis,
    output: options.OutputFolder,
    work: WorkOptions,
    method: Methods = None,
    seed: options.Seed = 0,
    rate: options.Rate = None,
) -> None:
    """Singh & Xu 2020: twelve ways to detect Parkinson's disease."""
    from phonate.papers.singh_xu.replicate import replicate_singh_xu

    _require_room(output, table)
    _finish(replicate_singh_xu(cohort.read(table), method, seed=seed, rate=rate, **work.arguments), output)


def ozkanca(
    table: options.TableFile,
    cohort: _Mood,
    output: options.OutputFolder,
    work: WorkOptions,
    method: Methods = None,
    seed: options.Seed = 0,
    trim: Annotated[
        str,
        typer.Option(
            help="Which stretch of a recording is measured. The paper used Sohn's detector.",
            metavar="ends|sohn|none",
        ),
    ] = "sohn",
    rate: options.Rate = None,
) -> None:
    """Ozkanca et al. 2019: low mood in people with Parkinson's, from voice and severity."""
    from phonate.papers.ozkanca.replicate import OZKANCA_COLUMNS, replicate_ozkanca

    _require_room(output, table)
    rows = cohort.read(table, extra=OZKANCA_COLUMNS)
    _finish(replicate_ozkanca(rows, method, seed=seed, trim=trim, rate=rate, **work.arguments), output)


def _require_room(output: Path, table: Path) -> None:
    from phonate.workflows.report_folder import REPORT, require_no_model

    require_no_model(output)
    REPORT.require_room(output, inputs=[table])


def _finish(done: "Replication", output: Path) -> None:
    from phonate.papers.report import summary_of, tables_of

    report, results = done.save(output), done.record
    print_cohort(results, results.simulated)
    for table in tables_of(results).values():
        say()
        say(table.title)
        print_table(table.as_text(), indent=2)
        if table.note:
            say(table.note, indent=2)
    for paragraph in summary_of(results):
        say()
        say(paragraph)
    say()
    say(f"Report: {report}")
