"""From a table to a cohort."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from phonate.cohort import fields, people, recordings, visits
from phonate.cohort.cohort import Cohort
from phonate.cohort.columns import ROOM_NAMES, Columns, assign_columns, find_column
from phonate.cohort.dates import DATE_ORDERS
from phonate.cohort.missing_codes import MissingCodes
from phonate.cohort.outcome import KINDS
from phonate.cohort.predictors import is_from_phonate
from phonate.cohort.reader import Reader
from phonate.cohort.repeats import in_one_order, without_repeats
from phonate.cohort.sheet_choice import choose_sheet
from phonate.cohort.sheets import read_sheets
from phonate.cohort.table import Table, name_key, value_key
from phonate.core.arguments import argument
from phonate.core.calls import Checklist, Option
from phonate.core.errors import UsageError
from phonate.core.files import PathLike

Values = str | float | bool | Sequence[str | float | bool] | None
Names = str | Sequence[str] | None

_FEW = 5
_OPTIONS_THAT_NEED_AN_OVERVIEW = set(Columns.__annotations__) | {
    *("positive", "negative", "ignore", "audio", "person_within", "covariate")
}


def read_cohort(
    table: PathLike | pd.DataFrame,
    *,
    target: str | None = None,
    outcome: str | None = None,
    positive: Values = None,
    negative: Values = None,
    person: str | None = None,
    person_pattern: str | None = None,
    person_within: str | None = None,
    similar_ids: str | None = None,
    conflicting_ids: str | None = None,
    audio: PathLike | None = None,
    file: str | None = None,
    severity: str | None = None,
    age: str | None = None,
    sex: str | None = None,
    device: Names = None,
    site: Names = None,
    covariate: Names = None,
    visit: str | None = None,
    time: str | None = None,
    task: str | None = None,
    visit_order: Values = None,
    date_order: str | None = None,
    predictors: str | Sequence[str] | None = None,
    ignore: Values = None,
    missing: Values = None,
    real: Values = None,
    where: Mapping[str, Values] | None = None,
    sheet: str | None = None,
    ready_features: bool | Sequence[str] | None = None,
    extra: Sequence[str] = (),
    labelled: bool = True,
    needs_visits: bool | None = None,
) -> Cohort:
    """Read a cohort from a table with one row for each recording.

    Columns with usual headers are recognised, so most tables need only `target`. Whatever could be read in two ways
    is an error, and one error names all of it.

    Parameters
    ----------
    table : path or pandas.DataFrame
        A CSV, TSV, workbook or Parquet file, or a data frame.
    target : str
        The column to predict. It is required unless `labelled` is false.
    outcome : {"binary", "groups", "score"}
        What the target holds, where that is not plain.
    positive : value or list
        The label of cases, unless it is 1, true or yes.
    negative : value or list
        The label of controls, if the target has further labels.
    person : str
        The column that says whose recording it is.
    person_pattern : str
        A regular expression whose first group finds the person within that column's cells.
    person_within : str
        The column with the site, if each site numbers its people from 1.
    similar_ids : {"same", "different"}
        Whether ids such as 007 and 7 are one person.
    conflicting_ids : {"same", "exclude"}
        What to do with an id whose rows disagree on age or sex.
    audio : path
        The recordings' folder; by default the table's.
    file : str
        The column with each recording's path, name or stem.
    severity : str
        The column with a rating of severity.
    age : str
        The column with age in years.
    sex : str
        The column with sex.
    device : str or list of str
        The columns with the phone or microphone.
    site : str or list of str
        The columns with the clinic or other site.
    covariate : str or list of str
        Further columns for the audit to test.
    visit : str
        The column with the visit, as a label, a date or a number of days.
    time : str
        The column with the date or day, if visits are labels.
    task : str
        The column that says which task was recorded.
    visit_order : list
        The visits' labels from first to last, if their order is not plain.
    date_order : {"day-first", "month-first"}
        How to read a date such as 03/04/2024.
    predictors : str or list of str
        In a table of ready features, the columns that measure the voice, each as a name, a glob or "FIRST:LAST".
        Without it, the numeric columns must be recognisably acoustic.
    ignore : str or list of str
        Columns not to use.
    missing : value or list
        Codes for a missing value, such as 999, or "shimmer=999" for one column.
    real : value or list
        Values that only look like such codes, in the same form.
    where : dict
        For each column, the value or values of the rows to keep.
    sheet : str
        The sheet to read, if the table is a workbook.
    ready_features : bool or list of str
        Whether the table holds features instead of naming recordings; by default, if it names none. A list gives
        the very predictors of a model.
    extra : list of str
        Numeric or yes/no columns to carry along in `Cohort.rows`, if the table has them.
    labelled : bool
        False reads a cohort for `track`, which needs no target.
    needs_visits : bool
        Whether the table must have a column of visits; by default, only if `labelled` is false.

    Returns
    -------
    Cohort
        The rows that can be used, and the reason for each that cannot.

    Raises
    ------
    UsageError
        If the table cannot be read, or leaves something in doubt. The message says which arguments to add.

    Examples
    --------
    >>> cohort = phonate.read_cohort("sim/cohort.csv", target="parkinsons")
    >>> cohort
    Cohort(24 people, 24 recordings, 0 excluded)
    """
    _require_choice("outcome", outcome, KINDS)
    _require_choice("similar_ids", similar_ids, people.SIMILAR_IDS)
    _require_choice("conflicting_ids", conflicting_ids, people.CONFLICTING_IDS)
    _require_choice("date_order", date_order, DATE_ORDERS)
    checklist = Checklist()
    filters = {name: _listed(values) for name, values in (where or {}).items()}
    devices, sites = _listed(device), _listed(site)
    first_device, first_site = (next(iter(names), None) for names in (devices, sites))
    given = Columns(
        target or "",
        person,
        file,
        age,
        sex,
        first_device,
        severity,
        site=first_site,
        visit=visit,
        time=time,
        task=task,
    )
    sheets = read_sheets(table, expect=_listed(target or visit), sheet=sheet)
    of_model = [] if isinstance(ready_features, bool | None) else ready_features
    patterns = _listed(predictors)
    if patterns and (audio or ready_features is False):
        raise UsageError(
            f"{argument('predictors')} is for a table of ready features, and not for a cohort of recordings."
        )
    cells = choose_sheet(sheets, [*given.roles().values(), *of_model], bool(audio or file), checklist)
    ignored = {find_column(cells, name, "ignore", checklist) or "" for name in _listed(ignore)} - {""}
    columns = assign_columns(cells, given, ignored, checklist, labelled=labelled)
    spoken_for = {*ignored, *cells.named([name_key(name) for name in (*extra, *of_model, *patterns)])}
    needs_visits = not labelled if needs_visits is None else needs_visits
    columns = visits.with_usual_columns(cells, columns, spoken_for, needed=needs_visits)
    if needs_visits and not visit:
        visits.require_visit_column(columns, checklist)
    within = find_column(cells, person_within, "person_within", checklist) if person_within else None
    further = {
        option: _covariate_headers(cells, names, option, columns, ignored, checklist)
        for option, names in (("device", devices[1:]), ("site", sites[1:]), ("covariate", _listed(covariate)))
    }
    if ready_features is None:
        names_recordings = audio or file or (columns.file and not is_from_phonate(cells, ignored))
        ready_features = bool(patterns) or not names_recordings

    with checklist.item():
        folder = recordings.audio_folder(table, audio)
        if not ready_features and columns.file is None and file is None:
            with checklist.item():
                columns = replace(columns, file=recordings.find_file_column(cells, folder))
        codes = MissingCodes(cells, _listed(missing), _listed(real), ids=(columns.person, columns.file))
        reader = Reader(cells, columns, ignored, codes, checklist, labelled)
        cohort = reader.labelled(outcome, _listed(positive), _listed(negative), filters)
        cohort = reader.with_people(cohort, person_pattern, within, similar_ids)
        with checklist.item():
            visit_reader = visits.VisitReader(cells, given, _listed(visit_order), date_order)
            cohort = visit_reader.with_visits(cohort, needed=needs_visits)
        cohort = reader.with_covariates(cohort, extra, given)
        rooms = set(cells.named(ROOM_NAMES) if needs_visits else ()) - ignored
        cohort = reader.with_further(
            cohort, further["covariate"], [*further["device"], *further["site"], *rooms]
        )
        cohort = reader.without_conflicts(cohort, conflicting_ids)
        with checklist.item():
            if ready_features:
                cohort = reader.with_features(cohort, of_model, patterns, folder)
            elif columns.file:
                cohort = recordings.with_paths(cohort, cells, folder)
        codes.require_settled()
    needs_overview = not _OPTIONS_THAT_NEED_AN_OVERVIEW.isdisjoint(dict(checklist.added))
    checklist.require_clear(cells.overview(*columns.roles().values()) if needs_overview else "")

    if labelled:
        fields.warn_of_unused_demographics(cells, columns, ignored)
        cohort = reader.with_unnamed(cohort, extra)
    settings: dict[str, Values] = {role: getattr(columns, role) for role in given.roles()}
    settings |= {option: [*_listed(settings.get(option)), *headers] for option, headers in further.items()}
    settings |= {
        "outcome": None if cohort.outcome.kind == "binary" else cohort.outcome.kind,
        "positive": positive,
        "negative": negative,
        "person_pattern": None if person_pattern is None else "PATTERN",
        "person_within": within,
        "similar_ids": similar_ids,
        "conflicting_ids": conflicting_ids,
        "visit_order": visit_order,
        "date_order": date_order,
        "predictors": patterns,
        "ignore": sorted(ignored),
        "missing": missing,
        "real": real,
        "where": [_shareable(cells, cohort, name, one) for name, some in filters.items() for one in some],
        "sheet": sheet and cells.sheet,
    }
    options: list[Option] = [(name, value) for name, values in settings.items() for value in _listed(values)]
    simulated = any(cells.values(header).isin(fields.YES).any() for header in cells.named(["simulated"]))
    return replace(without_repeats(in_one_order(cohort), cells), options=tuple(options), simulated=simulated)


def _covariate_headers(
    table: Table, names: Sequence[str], option: str, columns: Columns, ignored: set[str], checklist: Checklist
) -> list[str]:
    """A name may also be that of a part, such as "age", which some column already has."""
    roles, headers = columns.roles(), []
    barred = {header: role for role, header in roles.items() if role in ("target", "person", "file")}
    barred |= dict.fromkeys(ignored, "ignore")
    for name in names:
        is_role = name_key(name) in roles and not table.named([name_key(name)])
        header = roles[name_key(name)] if is_role else find_column(table, name, option, checklist)
        if header in barred:
            checklist.note(
                f"The column {header!r} cannot be both {argument(barred[header])} and a covariate."
            )
        elif header:
            headers.append(header)
    return list(dict.fromkeys(headers))


def _require_choice(option: str, answer: str | None, choices: Sequence[str]) -> None:
    if answer is not None and answer not in choices:
        raise UsageError(f"{argument(option)} must be {' or '.join(choices)}, not {answer!r}.")


def _shareable(table: Table, cohort: Cohort, name: str, value: str) -> str:
    """A filter, its value hidden if the column is varied enough, or the value rare enough, to identify someone."""
    header = table.column(name, argument("where"))
    values = table.values(header).map(fields.yes_or_no)
    holders = cohort.visits["person"][values[cohort.visits.index] == fields.yes_or_no(value_key(value))]
    return f"{header}={value if values.nunique() <= _FEW <= holders.nunique() else 'VALUE'}"


def _listed(values: Values) -> list[str]:
    if values is None:
        return []
    return [str(values)] if isinstance(values, str | int | float) else [str(value) for value in values]
