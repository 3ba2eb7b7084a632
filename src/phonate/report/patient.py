"""The page for one patient's notes."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from phonate.evaluation.norms import ENOUGH_CONTROLS, Comparison, Percentile
from phonate.report.numbers import counted
from phonate.report.page import rendered

OUTER_PERCENT = 5
_KICKER = "Private · one patient"
_LONGEST_HEAD = 1 << 16


def is_patient_page(path: Path) -> bool:
    with path.open("rb") as file:
        return f"phonate · {_KICKER}".encode() in file.read(_LONGEST_HEAD)


def patient_page(
    file: str,
    recording: Mapping[str, Any],
    notes: Sequence[str],
    measures: Mapping[str, Percentile],
    comparison: Comparison | None,
) -> bytes:
    compared = [one for one in measures.values() if one.percentile > 0]
    context = {
        "kicker": _KICKER,
        "file": file,
        "recording": recording,
        "measures": list(measures.values()),
        "compared": compared,
        "outer": [one for one in compared if min(one.percentile, 100 - one.percentile) < OUTER_PERCENT],
        "outer_percent": OUTER_PERCENT,
        "comparison": comparison,
        "controls": comparison and controls(comparison),
        "cautions": [*(cautions(comparison) if comparison else ()), *notes],
        "simulated": bool(comparison and comparison.simulated),
    }
    return rendered("patient.html", context)


def controls(comparison: Comparison) -> str:
    age, years = comparison.age, comparison.within_years
    likeness = ["of the same sex"] * comparison.same_sex
    likeness += [f"aged within {years} years of {age:g}"] if years else []
    return " ".join([counted(comparison.controls, "control"), ", ".join(likeness)]).strip()


def cautions(comparison: Comparison) -> Iterator[str]:
    for name, is_matched, stated in (
        ("age", comparison.within_years, comparison.age),
        ("sex", comparison.same_sex, comparison.sex),
    ):
        if not is_matched:
            why = "the patient’s was not given" if stated is None else "the table does not give theirs"
            withheld = " Pitch and formants therefore have no percentile." * (name == "sex")
            yield f"The controls are not matched for {name}, since {why}.{withheld}"
    if comparison.controls < ENOUGH_CONTROLS:
        yield f"With only {comparison.controls} controls, each percentile is rough. Read its interval."
    if comparison.column is None:
        yield "No column of the table shows who is a control, so everybody in it was taken for one."
    if comparison.rate is None:
        yield "The controls’ values came from a table. They compare only if measured at this recording’s sample rate."
