"""The steps from a table's cells to a cohort's rows."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from phonate.cohort import fields, people, recordings
from phonate.cohort.cohort import Cohort
from phonate.cohort.columns import Columns, is_collected, why_not_voice
from phonate.cohort.covariate import STANDARD
from phonate.cohort.further import as_further, audited_unasked, read_column, read_levels, unnamed_columns
from phonate.cohort.locate import AudioFolder
from phonate.cohort.missing_codes import MissingCodes
from phonate.cohort.outcome import Binary, Outcome
from phonate.cohort.predictors import IGNORED, Selection, choose_predictors, read_features
from phonate.cohort.table import Table, name_key, value_key
from phonate.cohort.take_ids import require_not_takes
from phonate.cohort.target import Target, read_outcome
from phonate.core.arguments import argument
from phonate.core.calls import Checklist
from phonate.core.errors import UsageError


@dataclass(frozen=True)
class Reader:
    """A step that fails is noted on the checklist, and lets the next ones run."""

    table: Table
    columns: Columns
    ignored: set[str]
    codes: MissingCodes
    checklist: Checklist
    has_labels: bool = True

    def labelled(
        self, kind: str | None, positive: list[str], negative: list[str], where: Mapping[str, list[str]]
    ) -> Cohort:
        table, columns = self.table, self.columns
        by_line = pd.Series([f"line {line}" for line in table.lines], table.lines, dtype=object)
        files = table.text(columns.file, normalise=False) if columns.file else by_line
        ids = table.text(columns.person) if columns.person else by_line
        cohort = Cohort(
            visits=pd.DataFrame({"person": ids}),
            recordings=pd.DataFrame({"visit": table.lines, "file": files.where(files != "", by_line)}),
            outcome=Binary(np.full(len(ids), fields.MISSING_LABEL), columns.target, tuple(positive)),
            columns=columns,
        )
        cohort = cohort.without(
            people.is_summary(ids), "missing-person", "The row is a summary, and no person's."
        )
        for name, wanted in where.items():
            with self.checklist.item():
                cohort = self._filtered(cohort, name, wanted)
        if not columns.target:
            return cohort
        lines = cohort.visits.index
        values = table.values(columns.target)[lines]
        # For the later checks, should this one fail.
        outcome: Outcome = replace(cohort.outcome, values=pd.factorize(values.mask(values == ""))[0])
        with self.checklist.item():
            outcome = read_outcome(Target(table, columns.target, lines, positive, negative, self.codes), kind)
        cohort = replace(cohort, outcome=outcome)
        unlabelled = (outcome.codes == fields.MISSING_LABEL) | np.isnan(outcome.values)
        cohort = cohort.without(unlabelled, "missing-label", "The row has no label.")
        return cohort.without(
            cohort.outcome.codes == fields.OTHER_LABEL, "other-label", "Neither a case nor a control."
        )

    def with_people(
        self, cohort: Cohort, pattern: str | None, site: str | None, similar: str | None
    ) -> Cohort:
        table, column, lines = self.table, self.columns.person, cohort.visits.index
        if column and len(lines):
            with self.checklist.item():
                ids = people.read_people(table, column, lines, pattern)
                if pattern is None and not is_collected(table, self.columns):
                    with self.checklist.item():
                        require_not_takes(ids, cohort.outcome)
                if site:
                    ids = people.within(ids, table.values(site)[lines])
                cohort = cohort.with_visits(person=ids)
                cohort = cohort.with_visits(person=people.settle_similar_ids(table, column, ids, similar))
        cohort = cohort.without(cohort.visits["person"] == "", "missing-person", "The row names no person.")
        if cohort.visits.empty:
            if not self.columns.target:
                raise UsageError(f"No row of {table.name} names a person. Check {argument('person')}.")
            raise UsageError(
                f"No row of {table.name} has both a label and a person. Check {argument('target')} and "
                f"{argument('person')}."
            )
        return cohort

    def with_covariates(self, cohort: Cohort, extra: Sequence[str], given: Columns) -> Cohort:
        """`given` has the columns that the user named."""
        table, columns, lines = self.table, self.columns, cohort.visits.index
        read, further = {}, {}
        for name in extra:
            for header in set(table.named([name_key(name)])) - {*self.ignored, columns.target}:
                with self.checklist.item():
                    further[name] = self._numbers_or_answers(header, lines)
        if columns.age:
            with self.checklist.item():
                read["age"] = ages = fields.read_ages(table, columns.age, lines)
                among_adults = (ages >= 18).sum() > (ages < 18).sum() - (ages == 0).sum()
                if not is_collected(table, columns):  # where each age was typed within the protocol's range
                    self.codes.check(columns.age, lines, ages, also=[0] * bool(among_adults))
        if columns.sex:
            read["sex"] = fields.read_sexes(table, columns.sex, lines).to_numpy(object)
        for name, column in (("device", columns.device), ("site", columns.site)):
            if column:
                read[name] = read_levels(table, column, lines)
        if columns.severity:
            with self.checklist.item():
                read["severity"] = self._scores(columns.severity, lines)
        covariates = {
            one.name: replace(
                one, values=read[one.name], chosen=one.name in given.roles(), column=columns.roles()[one.name]
            )
            for one in STANDARD
            if one.name in read
        }
        return replace(cohort, covariates=covariates, extra=further)

    @property
    def _spoken_for(self) -> set[str]:
        """The columns with a role. Those of the visit, its time and the task may be audited like any other."""
        return {
            header for role, header in self.columns.roles().items() if role not in ("visit", "time", "task")
        }

    def with_further(self, cohort: Cohort, named: Collection[str], categories: Collection[str]) -> Cohort:
        """With the covariates that have no part of their own. Those in `categories` are levels even if numbered."""
        table, lines = self.table, cohort.visits.index
        covariates = {
            name: replace(one, chosen=one.chosen or one.column in named)
            for name, one in cohort.covariates.items()
        }
        unasked = set(audited_unasked(table)) - self.ignored
        for header in sorted({*named, *categories, *unasked} - self._spoken_for):
            column = read_column(table, header, lines)
            if header in categories or why_not_voice(header) in ("device", "site"):
                column = column.with_values(read_levels(table, header, lines))
            elif column.is_numeric and np.isfinite(table.parse_numbers(header, lines, units=True)[0]).any():
                with self.checklist.item():
                    self._scores(header, lines)  # stops at a stray word, or a code for a missing value
            added = as_further(column, chosen=header in (*named, *categories))
            covariates[added.name] = added
        return replace(cohort, covariates=covariates)

    def with_unnamed(self, cohort: Cohort, extra: Sequence[str]) -> Cohort:
        taken = {*self._spoken_for, *self.ignored, *cohort.predictors}
        taken |= {
            *(one.column for one in cohort.covariates.values()),
            *self.table.named(set(map(name_key, extra))),
        }
        columns = unnamed_columns(self.table, cohort.visits.index, taken, self.columns.person)
        return replace(cohort, unnamed=tuple(columns))

    def without_conflicts(self, cohort: Cohort, answer: str | None) -> Cohort:
        """Stop at ids whose age or sex shows two people, unless the user has said what to do with them."""
        if answer == "same":
            return cohort
        rows = replace(cohort, extra={}).rows.assign(label=cohort.outcome.codes)
        if "age" in rows:
            rows = rows.assign(age=rows["age"].mask(rows["age"] == 0))
        conflicting = rows["person"].isin(people.conflicts(rows).index)
        if answer is None and conflicting.any():
            with self.checklist.item():
                people.require_no_conflict(self.table, rows, self.columns)
            return cohort
        if conflicting.all():
            raise UsageError(
                f"Every id seems to be more than one person. Check {argument('person')}, or see "
                f"{argument('person_within')}."
            )
        return cohort.without(conflicting, "conflicting-id", "The id's rows disagree on age or sex.")

    def with_features(
        self, cohort: Cohort, of_model: Sequence[str], patterns: Sequence[str], folder: AudioFolder
    ) -> Cohort:
        table, lines = self.table, cohort.visits.index
        if of_model:
            chosen = Selection([table.column(name, "a predictor of the model") for name in of_model])
        else:
            taken = dict.fromkeys(self.ignored, IGNORED)
            taken |= {one.column: "a covariate" for one in cohort.covariates.values()}
            taken |= {header: role for role, header in self.columns.roles().items()}
            chosen = choose_predictors(
                table, lines, taken, patterns, self.checklist, acoustic_only=self.has_labels
            )
        if not chosen.used:
            raise recordings.no_recordings(table, folder)
        features = read_features(table, lines, chosen.used, self.codes)
        cohort = replace(
            cohort,
            features=features,
            predictors=tuple(chosen.used),
            on_trust=tuple(chosen.on_trust),
            unused=chosen.unused,
        )
        return cohort.without(np.isnan(features).all(axis=1), "no-features", "The row has no feature values.")

    def _filtered(self, cohort: Cohort, name: str, wanted: list[str]) -> Cohort:
        header = self.table.column(name, argument("where"))
        keys = [fields.yes_or_no(value_key(value)) for value in wanted]
        kept = self.table.values(header)[cohort.visits.index].map(fields.yes_or_no).isin(keys)
        if not kept.any():
            raise UsageError(f"No row has {header} = {' or '.join(wanted)}. Check {argument('where')}.")
        return cohort.without(~kept, "filtered", f"Left out by the filter on {header}.")

    def _numbers_or_answers(self, header: str, lines: pd.Index) -> np.ndarray:
        answers = self.table.values(header)[lines].map(fields.yes_or_no)
        if answers.isin(["1", "0", ""]).all():
            return answers.map({"1": 1, "0": 0}).to_numpy(np.float64)
        return self._scores(header, lines)

    def _scores(self, header: str, lines: pd.Index) -> np.ndarray:
        scores = self.table.numbers(header, lines, units=True)
        self.codes.check(header, lines, scores)
        return scores
