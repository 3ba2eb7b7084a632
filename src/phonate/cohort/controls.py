"""A table of norms: a cohort, and which of its rows are controls."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from phonate.cohort import fields
from phonate.cohort.cohort import Cohort
from phonate.cohort.columns import LIKELY_TARGET, recognised
from phonate.cohort.predictors import is_from_phonate
from phonate.cohort.read import read_cohort
from phonate.cohort.sheet_choice import choose_sheet
from phonate.cohort.sheets import read_sheets
from phonate.cohort.table import Table, name_key, name_words
from phonate.core.arguments import argument
from phonate.core.calls import SOME_LABEL, Checklist
from phonate.core.errors import UsageError
from phonate.core.files import PathLike
from phonate.core.wording import first_few

_MOST_LABELS = 30
_ILLNESS_WORDS = {"diagnosis", "dx", "parkinson", "parkinsons", "pd", "disorder", "disease", "ill", "case"}


@dataclass(frozen=True, eq=False)
class Norms:
    """`cohort` keeps the rows that are no controls too, since the patient may be among them."""

    cohort: Cohort
    is_control: np.ndarray
    column: str | None
    """The one that shows who is a control. Without one, everybody is taken for a control."""


def read_norms(table: PathLike | pd.DataFrame, **options: Any) -> Norms:
    """Read a table of controls that needs options, for `measure_patient`.

    Parameters
    ----------
    table : path or pandas.DataFrame
        One row for each recording, with its file or its measures, and the person's age and sex.
    **options
        Any of the parameters of `read_cohort`. Without a `target`, a column that plainly marks the controls is
        looked for. If there is none, everybody counts as a control.

    Returns
    -------
    object
        To pass to `measure_patient` as `norms`.

    Examples
    --------
    >>> norms = phonate.read_norms("sim/cohort.csv", where={"parkinsons": "0"})
    >>> int(norms.is_control.sum())
    12
    """
    if options.get("target") and options.get("negative") and not options.get("positive"):
        options["where"] = {**(options.get("where") or {}), options.pop("target"): options.pop("negative")}
    checklist = Checklist()
    named = [options[role] for role in ("target", "person", "file") if options.get(role)]
    cells = choose_sheet(read_sheets(table, expect=named, sheet=options.get("sheet")), named, True, checklist)
    checklist.require_clear()
    options["sheet"] = cells.sheet
    if not (options.get("person") or recognised(cells, "person")):  # then each recording is another person's
        options["person"] = options.get("file") or next(iter(recognised(cells, "file")), None)
        if options["person"] and not is_from_phonate(cells, set()):
            options["file"] = options["person"]
    if options.get("target"):
        options["outcome"] = "binary"
        cohort = read_cohort(table, **options)
        return Norms(cohort, cohort.binary.controls, cohort.columns.target)
    cohort = read_cohort(table, **options, labelled=False, needs_visits=False)
    filtered = cells.named([name_key(name) for name in options.get("where") or ()])
    return Norms(cohort, *_plain_controls(cells, cohort.visits.index, filtered))


def _plain_controls(table: Table, lines: pd.Index, filtered: list[str]) -> tuple[np.ndarray, str | None]:
    """A mask of the controls, and the column that shows them. Patients must never pass for controls unseen."""
    if chosen := next(filter(_is_label, filtered), None):
        return np.ones(len(lines), bool), chosen
    masks = {
        header: mask for header in table.columns if (mask := _controls_by(table, header, lines)) is not None
    }
    if masks:
        return np.all(list(masks.values()), axis=0), next(iter(masks))
    for header in filter(_is_label, table.columns):
        if 0 < len(labels := table.labels(header, lines)) <= _MOST_LABELS:
            raise UsageError(
                f"The column {header!r} holds {first_few([repr(one) for one in labels], 6)}. Say which are the "
                f"controls with {argument('where', f'{header}={SOME_LABEL}')}."
            )
    return np.ones(len(lines), bool), next(iter(filtered), None)


def _is_label(header: str) -> bool:
    return bool(LIKELY_TARGET.fullmatch(name_key(header)) or _ILLNESS_WORDS.intersection(name_words(header)))


def _controls_by(table: Table, header: str, lines: pd.Index) -> np.ndarray | None:
    """A mask of the rows that this column plainly calls controls, if it says who is one."""
    marks_controls = fields.LIKELY_CONTROL.fullmatch(name_key(header).removeprefix("is"))
    if not (marks_controls or _is_label(header) or table.parse_numbers(header)[1].any()):
        return None
    values = table.values(header)[lines].map(fields.yes_or_no)
    labels = set(values) - {""}
    if labels and labels <= {"0", "1"} and (marks_controls or _is_label(header)):
        return (values == ("1" if marks_controls else "0")).to_numpy()
    controls = {label for label in labels if fields.LIKELY_CONTROL.fullmatch(name_key(label))}
    if not _is_label(header):
        controls -= {"normal", "negative"}  # these may be the result of any test
    return values.isin(controls).to_numpy() if controls else None
