"""The options that commands share, each defined once."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

from typer import Argument, Option

from phonate.core.calls import Checklist
from phonate.core.errors import UsageError

if TYPE_CHECKING:
    from phonate.cohort.cohort import Cohort
    from phonate.features.batch import Batch

TABLE_HEADING = "Reading the table"


def _cohort(help: str, metavar: str = "COL") -> Any:
    return Option(help=help, metavar=metavar, rich_help_panel=TABLE_HEADING, show_default=False)


def _work(help: str, *names: str, metavar: str | None = None) -> Any:
    return Option(*names, help=help, metavar=metavar, rich_help_panel="Speed", show_default=False)


TableFile = Annotated[
    Path, Argument(help="CSV, TSV, xlsx or Parquet, with one row per recording.", metavar="TABLE")
]
ModelFile = Annotated[Path, Argument(help="A model.phonate from `phonate study`.", metavar="MODEL")]
OutputFolder = Annotated[Path, Option("--output", "-o", help="The folder to write to.", metavar="DIR")]
ResultsFolder = Annotated[
    Path | None,
    Option("--output", "-o", help="The folder to write to. Required.", metavar="DIR", show_default=False),
]
Json = Annotated[bool, Option("--json", help="Print one line of JSON per file.")]
Seed = Annotated[int, Option(help="The seed of all random choices.", metavar="N")]
Methods = Annotated[
    list[str] | None,
    Option("--method", help="A method from `phonate methods`; by default auto. Repeatable.", metavar="NAME"),
]
Trim = Annotated[
    str | None,
    Option(
        help="Which stretch is measured. In a study the default is take; otherwise it depends on the set.",
        metavar="take|ends|sohn|none",
    ),
]
Rate = Annotated[
    int | None,
    Option(help="The sample rate to analyse at. By default one that suits the recordings.", metavar="HZ"),
]
Channel = Annotated[
    int | None,
    Option(
        help="The channel to measure, counting from 1. By default, the microphone's is found.", metavar="N"
    ),
]
PerPerson = Annotated[
    int | None, Option(help="Draw at most this many recordings of each person.", metavar="N")
]
Prevalence = Annotated[
    float | None,
    Option(help="The share of cases (0 to 1) at which to give predictive values.", metavar="SHARE"),
]
HoldOut = Annotated[
    str | None,
    Option(help="Give figures with each level of this column held out. By default the site.", metavar="COL"),
]
AudioFolder = Annotated[Path | None, _cohort("The recordings' folder. By default the table's.", "DIR")]
FileColumn = Annotated[str | None, _cohort("The column with each recording's path, name or stem.")]
Sheet = Annotated[str | None, _cohort("The workbook's sheet.", "NAME")]
Jobs = Annotated[int | None, _work("The number of worker processes. By default one per core.", metavar="N")]


def filters(conditions: list[str] | None) -> dict[str, list[str]]:
    where: dict[str, list[str]] = {}
    for condition in conditions or ():
        column, equals, value = condition.partition("=")
        if not equals:
            raise UsageError(f"--where takes COL=VALUE, not {condition!r}.")
        where.setdefault(column.strip(), []).append(value)
    return where


@dataclass(frozen=True)
class LabelOptions:
    target: Annotated[str | None, _cohort("The column with the label or the score. Required.")] = None
    outcome: Annotated[
        str | None, _cohort("What the target holds, if that is not plain.", "binary|groups|score")
    ] = None
    positive: Annotated[
        list[str] | None, _cohort("The label of cases, unless it is 1, true or yes. Repeatable.", "VALUE")
    ] = None
    negative: Annotated[
        list[str] | None,
        _cohort("The label of controls, if the target has further labels. Repeatable.", "VALUE"),
    ] = None


@dataclass(frozen=True)
class TableOptions:
    """All that reads a table, but for its labels."""

    person: Annotated[str | None, _cohort("The column that says whose recording it is.")] = None
    person_pattern: Annotated[
        str | None,
        _cohort("A regular expression whose first group finds the person in that column.", "REGEX"),
    ] = None
    person_within: Annotated[
        str | None, _cohort("The column with the site, if each site numbers its people from 1.")
    ] = None
    similar_ids: Annotated[str | None, _cohort("Whether 007 and 7 are one person.", "same|different")] = None
    conflicting_ids: Annotated[
        str | None, _cohort("What to do with an id whose rows disagree on age or sex.", "same|exclude")
    ] = None
    audio: AudioFolder = None
    file: FileColumn = None
    severity: Annotated[str | None, _cohort("The column with a severity score.")] = None
    age: Annotated[str | None, _cohort("The column with age in years.")] = None
    sex: Annotated[str | None, _cohort("The column with sex.")] = None
    device: Annotated[list[str] | None, _cohort("The column with the device. Repeatable.")] = None
    site: Annotated[list[str] | None, _cohort("The column with the site. Repeatable.")] = None
    covariate: Annotated[list[str] | None, _cohort("A further column to audit. Repeatable.")] = None
    visit: Annotated[
        str | None, _cohort("The column with the visit: a label, a date or a number of days.")
    ] = None
    time: Annotated[str | None, _cohort("The column with the date or day, if visits are labels.")] = None
    task: Annotated[str | None, _cohort("The column that says which task was recorded.")] = None
    visit_order: Annotated[
        list[str] | None, _cohort("The visits' labels from first to last, if not plain. Repeatable.", "LABEL")
    ] = None
    date_order: Annotated[str | None, _cohort("How to read 03/04/2024.", "day-first|month-first")] = None
    predictors: Annotated[
        list[str] | None,
        _cohort("The columns that measure the voice: a name, a glob or FIRST:LAST. Repeatable.", "PATTERN"),
    ] = None
    ignore: Annotated[list[str] | None, _cohort("A column not to use. Repeatable.")] = None
    missing: Annotated[
        list[str] | None, _cohort("A code for a missing value, such as 999. Repeatable.", "[COL=]VALUE")
    ] = None
    real: Annotated[
        list[str] | None, _cohort("A value that only looks like such a code. Repeatable.", "[COL=]VALUE")
    ] = None
    where: Annotated[
        list[str] | None, _cohort("Keep only the rows with this value. Repeatable.", "COL=VALUE")
    ] = None
    sheet: Sheet = None

    def auditing(self, *columns: str | None) -> Self:
        """With these columns among the covariates."""
        return replace(self, covariate=[*(self.covariate or ()), *filter(None, columns)])

    def require_output(self, table: Path, output: Path | None) -> Path:
        """The output folder. If there is none, one error names that and all else that the call lacks."""
        checklist = Checklist()
        if output is None:
            checklist.note("Name the folder for the results with -o.", [("output", f"{table.stem}-results")])
            with checklist.item():
                self.read(table)
        checklist.require_clear()
        assert output
        return output

    def read(
        self,
        table: Path,
        *,
        ready_features: bool | tuple[str, ...] | None = None,
        extra: tuple[str, ...] = (),
    ) -> "Cohort":
        from phonate.cohort.read import read_cohort

        chosen: dict[str, Any] = {**vars(self), "where": filters(self.where)}
        labelled = isinstance(self, LabelOptions)
        return read_cohort(table, **chosen, ready_features=ready_features, extra=extra, labelled=labelled)


@dataclass(frozen=True)
class CohortOptions(TableOptions, LabelOptions):
    """The labels' options come first in the help, since a dataclass takes its last base's fields first."""


@dataclass(frozen=True)
class WorkOptions:
    jobs: Jobs = None
    scheduler: Annotated[str | None, _work("Run on the Dask cluster at this address.", metavar="ADDRESS")] = (
        None
    )
    no_cache: Annotated[bool, _work("Neither read nor write the feature cache.", "--no-cache")] = False

    @property
    def arguments(self) -> dict[str, Any]:
        """As the Python calls take them."""
        return {"jobs": self.jobs, "scheduler": self.scheduler, "cache": not self.no_cache}

    @property
    def batch(self) -> "Batch":
        from phonate.core.parallel import Workers
        from phonate.features.batch import Batch

        return Batch(Workers(self.jobs, self.scheduler), cache=not self.no_cache)


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of a command's dataclass parameters as options, and hand the command the dataclasses."""
    parameters = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: one.annotation for name, one in parameters.items() if is_dataclass(one.annotation)
    }
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}
    flat = [one for name, outer in parameters.items() for one in members.get(name, {name: outer}).values()]

    @functools.wraps(command)
    def run(**values: Any) -> None:
        built = {
            name: group(**{field: values.pop(field) for field in members[name]})
            for name, group in groups.items()
        }
        command(**values, **built)

    run.__annotations__ = {one.name: one.annotation for one in flat}
    setattr(run, "__signature__", inspect.Signature([one.replace(kind=one.KEYWORD_ONLY) for one in flat]))  # noqa: B010
    return run
