"""A cohort's outcome, from its rows."""

from phonate.cohort.cohort import Cohort
from phonate.cohort.outcome import Binary


def outcome_of(cohort: Cohort) -> Binary:
    return Binary(cohort.labels, cohort.columns.target, cohort.positive)
