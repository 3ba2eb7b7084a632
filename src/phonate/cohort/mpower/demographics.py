"""Each person's diagnosis, age, sex and smoking."""

import pandas as pd

from phonate.cohort import fields
from phonate.cohort.mpower import schema
from phonate.cohort.mpower.cells import BOOLEANS, header_of, read_answers, refuse
from phonate.cohort.mpower.tables import read_records
from phonate.cohort.mpower.tally import Tally
from phonate.cohort.table import Table

_ANSWERS = ["age", "sex", "parkinsons", "smoked"]
_EARLIEST_YEAR = 1900  # people type 0 for "never"


def read_people(tables: list[Table], medicated: pd.Series) -> tuple[pd.DataFrame, Tally]:
    """One row per person. An answer on which their rows disagree is unknown, and `disagrees` is set.

    `contradicted` marks those who deny a diagnosis, but either report its year or treatment, or are among
    the `medicated` people. They are neither cases nor controls.
    """
    rows, tally = read_records(tables, _answers)
    by_person = rows.groupby("person")
    agreed = by_person[_ANSWERS].nunique() <= 1
    people = by_person[_ANSWERS].first().where(agreed)
    treated = by_person["treated"].any() | people.index.isin(medicated)
    contradicted = ((people["parkinsons"] == 0) & treated) | ~agreed["parkinsons"]
    return people.assign(
        parkinsons=people["parkinsons"].mask(contradicted),
        contradicted=contradicted,
        disagrees=~agreed.all(axis=1),
    ), tally


def _answers(table: Table) -> pd.DataFrame:
    answers = pd.DataFrame(index=table.lines, columns=_ANSWERS, dtype=float)
    if age := header_of(table, schema.AGE):
        unread = pd.Series(table.parse_numbers(age)[1], table.lines)
        if unread.any():
            refuse(table, age, unread, "is no age in years. Correct or empty the cell")
        table.declare_missing(age, ["0"])  # only adults could take part
        answers["age"] = fields.read_ages(table, age, table.lines)
    if gender := header_of(table, schema.GENDER):
        sexes = fields.read_sexes(table, gender, table.lines).str.strip('[]"')
        answers["sex"] = sexes.where(sexes.isin(["male", "female"]))
    treated = read_answers(table, schema.BRAIN_STIMULATION, BOOLEANS) == 1
    for name in (schema.DIAGNOSIS_YEAR, schema.MEDICATION_YEAR):
        if year := header_of(table, name):
            treated |= table.parse_numbers(year)[0] >= _EARLIEST_YEAR
    return answers.assign(
        parkinsons=read_answers(table, schema.DIAGNOSIS, BOOLEANS, required=True),
        smoked=read_answers(table, schema.SMOKED, BOOLEANS),
        treated=treated,
    )
