"""`measure` for one patient: a page for the notes, and percentiles among controls."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from phonate.cli.options import WorkOptions, filters
from phonate.cli.printing import print_table, say
from phonate.core.errors import AudioError, UsageError
from phonate.core.progress import log


def _norms(help: str, metavar: str = "COL") -> Any:
    return Option(help=help, metavar=metavar, rich_help_panel="Norms", show_default=False)


# The table's reader names these when it needs them.
_Setting = Annotated[str | None, Option(hidden=True)]
_Settings = Annotated[list[str] | None, Option(hidden=True)]


@dataclass(frozen=True)
class NormsOptions:
    norms: Annotated[Path | None, _norms("Give percentiles among this table's controls.", "TABLE")] = None
    age: Annotated[float | None, _norms("The patient's age.", "YEARS")] = None
    sex: Annotated[str | None, _norms("The patient's sex, as F, M or the table's code.", "SEX")] = None
    where: Annotated[list[str] | None, _norms("The rows that are controls. Repeatable.", "COL=VALUE")] = None
    audio: Annotated[
        Path | None, _norms("The controls' recordings. By default the table's folder.", "DIR")
    ] = None
    person: Annotated[str | None, _norms("The column that says whose recording it is.")] = None
    file: Annotated[str | None, _norms("The column with each recording's path, name or stem.")] = None
    target: _Setting = None
    positive: _Settings = None
    negative: _Settings = None
    sheet: _Setting = None
    person_pattern: _Setting = None
    person_within: _Setting = None
    similar_ids: _Setting = None
    conflicting_ids: _Setting = None
    ignore: _Settings = None
    missing: _Settings = None
    real: _Settings = None

    def is_wanted(self, output: Path | None) -> bool:
        if not self.norms and any(value not in (None, []) for value in vars(self).values()):
            raise UsageError("--age, --sex and the options for a table of controls need --norms TABLE.")
        return bool(self.norms or (output and output.suffix.lower() in (".html", ".htm")))


def show_patient(
    paths: list[Path],
    chosen: NormsOptions,
    work: WorkOptions,
    output: Path | None,
    channel: int | None,
    as_json: bool,
) -> bool:
    """Whether the recording was usable."""
    from phonate.cohort.controls import read_norms
    from phonate.report import patient as words
    from phonate.report.numbers import significant
    from phonate.workflows.measure import Measurement
    from phonate.workflows.patient import measure_patient, require_page

    if len(paths) > 1:
        raise UsageError(
            f"A patient's page or percentiles are for one recording, but {len(paths)} were given."
        )
    if output:
        require_page(output)
    reading = {**vars(chosen), "where": filters(chosen.where)}
    table, age, sex = (reading.pop(name) for name in ("norms", "age", "sex"))
    norms = read_norms(table, **reading) if table else None
    try:
        patient = measure_patient(paths[0], norms, age=age, sex=sex, channel=channel, **work.arguments)
    except AudioError as error:
        refusal = Measurement(str(paths[0]), error.reason, error.message)
        if as_json:
            print(json.dumps(refusal.to_json()))
        else:
            say(f"{paths[0]}: refused ({error.reason}). {error.message}")
        return False
    if patient.comparison:
        log.info(f"Compared with {words.controls(patient.comparison)}.")
        for caution in words.cautions(patient.comparison):
            log.warning(caution)
        if patient.comparison.age is None or patient.comparison.sex is None:
            log.warning("Give the patient's age and sex with --age and --sex.")
    if output:
        log.info(f"Wrote {patient.save(output)}, which is private.")
    if as_json:
        print(json.dumps(patient.to_json()))
    elif not output:
        rows = [
            [
                one.label,
                f"{significant(one.value)} {one.unit}",
                ""
                if math.isnan(one.percentile)
                else f"{one.percentile:.0f} ({one.low:.0f} to {one.high:.0f})",
            ]
            for one in patient.measures.values()
        ]
        print_table([["", "value", "percentile"], *rows])
    return True
