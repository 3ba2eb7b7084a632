"""Which covariates an audit tests and at what error rates, whatever the outcome."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Generic, Protocol, TypeVar

import numpy as np

from phonate.cohort.covariate import STANDARD, Covariate, Role
from phonate.core.records import Number, Record
from phonate.evaluation.bootstrap import Bootstrap
from phonate.evaluation.covariates import with_role

ALPHA = 0.05
# In thousands of people even a trivial imbalance is significant; below this it cannot explain a result.
LEAST_CONFOUNDING_AUC = 0.55
# For checks that nobody asked for, so that together they seldom hold back a sound study.
STRICT_ALPHA = 0.01
_LEAST_PRESENT_SHARE = 0.5


class AddedValueTest(Record):
    """Whether the voice adds to the covariates `given`. Nothing is `shown` while an essential one is `missing`."""

    given: list[str]
    missing: list[str]
    p: Number
    shown: bool


class Tested(Protocol):
    @property
    def p(self) -> float: ...

    @property
    def confounds(self) -> bool: ...


Test = TypeVar("Test", bound=Tested)


class CovariateAudit(ABC, Generic[Test]):
    def __init__(self, covariates: Sequence[Covariate], bootstrap: Bootstrap) -> None:
        self.bootstrap = bootstrap
        self._covariates = covariates
        self._varying = [one for one in map(_as_tested, covariates) if one.varies]
        self._confounders = with_role(self._varying, Role.CONFOUNDER)
        recorded = {one.name for one in with_role(covariates, Role.ESSENTIAL) if _mostly_present(one)}
        self._missing = [one.name for one in with_role(STANDARD, Role.ESSENTIAL) if one.name not in recorded]

    @abstractmethod
    def _test(self, covariate: Covariate, tests: int, alpha: float = ALPHA) -> Test:
        """Whether it goes with the outcome, with Bonferroni's correction for this many `tests`."""

    def _added_value_test(self, p: float) -> AddedValueTest:
        given = [one.name for one in self.rivals]
        return AddedValueTest(given=given, missing=self._missing, p=p, shown=p < ALPHA and not self._missing)

    def _baseline_members(self) -> dict[str, list[Covariate]]:
        members: dict[str, list[Covariate]] = {}
        for one in self._varying:
            if one.baseline:
                members.setdefault(one.baseline, []).append(one)
        return members

    def confounders(self) -> dict[str, Test]:
        """These share one error rate, so that naming more of them does not raise more false alarms."""
        return {one.name: self._test(one, len(self._confounders)) for one in self._confounders}

    def gaps(self) -> dict[str, Test]:
        """For each confounder with unknown values, whether having one goes with the outcome."""
        gaps = [_presence(one) for one in with_role(self._covariates, Role.CONFOUNDER)]
        gaps = [one for one in gaps if one.varies]
        return {one.name: self._test(one, len(gaps), STRICT_ALPHA) for one in gaps}

    def unnamed(self) -> dict[str, Test]:
        """Each column that was given no part, under the reading of it that best goes with the outcome."""
        columns = {one.name: _readings(one) for one in with_role(self._covariates, Role.UNNAMED)}
        tests = sum(map(len, columns.values()))
        return {
            name: min(
                (self._test(one, tests, STRICT_ALPHA) for one in readings),
                key=lambda test: (not test.confounds, test.p),
            )
            for name, readings in columns.items()
            if readings
        }

    @cached_property
    def conditions(self) -> dict[str, Test]:
        """Recording conditions and the forms of names, which share one error rate."""
        tested = with_role(self._varying, Role.CONDITION | Role.NAME_FORM)
        return {one.name: self._test(one, len(tested)) for one in tested}

    @cached_property
    def rivals(self) -> list[Covariate]:
        """What the voice must add to: the rivals that most rows have, and any condition that differs by class."""
        rivals = [one for one in with_role(self._varying, Role.RIVAL) if _mostly_present(one)]
        conditions = with_role(self._varying, Role.CONDITION)
        return rivals + [one for one in conditions if self.conditions[one.name].confounds]

    @property
    def rows_with_rivals(self) -> np.ndarray:
        # Only rows that have every rival are tested, since elsewhere the voice could stand in for the missing one.
        present = [one.present for one in with_role(self.rivals, Role.RIVAL)]
        return np.all([np.ones(len(self.bootstrap.people), bool), *present], axis=0)


def _as_tested(covariate: Covariate) -> Covariate:
    if not covariate.untested:
        return covariate
    return covariate.with_values(
        np.where(np.isin(covariate.values, covariate.untested), "", covariate.values)
    )


def _presence(covariate: Covariate) -> Covariate:
    return Covariate(covariate.name, Role.UNNAMED, covariate.present.astype(np.float64))


def _readings(column: Covariate) -> list[Covariate]:
    """Its values; where it has any; and, for whole numbers that repeat, the levels that they may be codes of."""
    values = column.values[column.present]
    is_coded = column.is_numeric and (values % 1 == 0).all() and 2 < len(np.unique(values)) <= len(values) / 2
    return [one for one in (column, _presence(column), *[column.as_levels()] * bool(is_coded)) if one.varies]


def _mostly_present(covariate: Covariate) -> bool:
    return bool(covariate.present.mean() >= _LEAST_PRESENT_SHARE)
