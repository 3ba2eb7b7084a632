"""Recording who a model learnt from, and keeping those people out of its validations."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from phonate.audio.fingerprint import first_copies
from phonate.cohort.cohort import Cohort
from phonate.cohort.covariate import AGE, SEX
from phonate.core.arguments import argument
from phonate.core.errors import UsageError
from phonate.core.files import PathLike, existing_path
from phonate.evaluation.covariates import audited_covariates
from phonate.evaluation.description import IN_TRAINING, ClassDescription, describe_classes
from phonate.evaluation.validation.checks import Overlap
from phonate.evaluation.validation.overlap import ids_seen, rows_seen
from phonate.model.card import Card
from phonate.model.model import Model
from phonate.model.training_record import FILE_NAME, TrainingRecord, model_digest, read_record

_SIGNATURE_COLUMNS = 64
_LEAST_COMPARED_MEANS = 4
_SAME_COHORT_GAP = 0.3  # in standard errors
_PER_RECORDING = ("signatures", "ids", "labels", "ages", "sexes")


def record_of(model: Model, cohort: Cohort, columns: np.ndarray | None = None) -> TrainingRecord:
    """For a cohort that has been inspected, or whose predictors are the model's."""
    if columns is None:
        columns = signature_columns(cohort) if model.card.predictors else np.array([], int)
    rows = cohort.rows
    return TrainingRecord(
        model_digest=model_digest(model.graph, model.card.calibration),
        columns=columns,
        signatures=np.stack(rows["fingerprint"]) if cohort.features is None else cohort.features[:, columns],
        ids=rows["person"].str.casefold().to_numpy(str),
        labels=cohort.outcome.codes,
        ages=rows[AGE.name].to_numpy(float) if AGE.name in rows else np.full(len(rows), np.nan),
        sexes=rows[SEX.name].fillna("").to_numpy(str) if SEX.name in rows else np.full(len(rows), ""),
    )


def extended(earlier: TrainingRecord, model: Model, cohort: Cohort) -> TrainingRecord:
    """For a model that has also learnt from `cohort`."""
    later = record_of(model, cohort, earlier.columns)
    return replace(
        later,
        **{name: np.concatenate([getattr(earlier, name), getattr(later, name)]) for name in _PER_RECORDING},
    )


def find_record(model: Model, study: PathLike | None) -> TrainingRecord | None:
    """From the folder that the user names, or else the model's own study or folder."""
    folder = model.folder if study is None else existing_path(study)
    record = model.training if study is None else None
    if record is None and folder is not None:
        record = read_record(Path(folder))
    if record and record.model_digest == model_digest(model.graph, model.card.calibration):
        return record
    if study is not None:
        raise UsageError(
            f"{study} holds no {FILE_NAME} for this model. Give {argument('study')} the folder of the study that "
            "made it, or run that study again."
        )
    return None


def without_overlap(
    model: Model, cohort: Cohort, record: TrainingRecord | None, off_scale: list[int]
) -> tuple[Cohort, Overlap]:
    """The cohort less everyone whom the model learnt from. Predictors that are `off_scale` are not compared."""
    if record is None:
        return cohort, Overlap(unchecked="no-record")
    new = record_of(model, cohort, record.columns)
    comparable = ~np.isin(record.columns, off_scale)
    if cohort.has_audio:
        known = len(record.ids)
        copies: np.ndarray | None = (
            first_copies(np.vstack([record.signatures, new.signatures]))[known:] < known
        )
    elif comparable.any():
        copies = rows_seen(new.signatures[:, comparable], record.signatures[:, comparable], record.ids)
    else:
        copies = None
    copied = np.zeros(len(new.ids), bool) if copies is None else copies
    shares_recording = np.isin(cohort.people, cohort.people[copied])
    same_ids, undecided = ids_seen(_people(new), _people(record))
    seen = shares_recording | np.isin(new.ids, same_ids)
    if seen.all():
        raise UsageError(
            f"The model learnt from all {cohort.people_count:,} people in this cohort, so it cannot validate the "
            "model. The study's own report has their held-out figures. Validate on other people."
        )
    overlap = Overlap(
        unchecked="coarse-rows" if copies is None else None,
        recordings=int(seen.sum()),
        people=len(set(new.ids[seen])),
        undecided_ids=len(set(undecided) - set(new.ids[seen])),
    )
    messages = np.select(
        [copied, shares_recording],
        ["The model learnt from this recording.", "The model learnt from another recording of this person."],
        "The model learnt from a person of this id, age and sex.",
    )
    return cohort.without(seen, IN_TRAINING, messages.tolist()), overlap


def without_people_left_out_of(checked: Cohort, cohort: Cohort) -> Cohort:
    """`cohort`, less everyone whom `without_overlap` took out of `checked`."""
    seen = {one.person for one in checked.excluded if one.reason == IN_TRAINING}
    return cohort.without(
        cohort.visits["person"].isin(seen), IN_TRAINING, "The model learnt from this person."
    )


def is_training_cohort(cohort: Cohort, card: Card) -> bool:
    """A model holds no ids, so its cohort is recognised as a whole: two samples' means are never this close."""
    new, old = (
        describe_classes(cohort, audited_covariates(cohort, card.condition)),
        card.cohort.get("classes", card.cohort),
    )
    sides = [(side, ClassDescription.model_validate(old[name])) for name, side in new.items()]
    shared = [
        (summary, before.summaries[name], side.people)
        for side, before in sides
        for name, summary in side.summaries.items()
        if name in before.summaries
    ]
    gaps_in_standard_errors = [
        (now.mean - then.mean) / (then.sd * np.sqrt(2 / people))
        for now, then, people in shared
        if now.sd > 0 and then.sd > 0
    ]
    if len(gaps_in_standard_errors) >= _LEAST_COMPARED_MEANS:
        return bool(np.sqrt(np.mean(np.square(gaps_in_standard_errors))) < _SAME_COHORT_GAP)
    same_sizes = all(
        (side.people, side.recordings) == (before.people, before.recordings) for side, before in sides
    )
    return same_sizes and all(now.to_json() == then.to_json() for now, then, _ in shared)


def signature_columns(cohort: Cohort) -> np.ndarray:
    """The predictors with the most different values to two significant digits, which rounding harms least."""
    assert cohort.features is not None
    fractions, powers = np.frexp(cohort.features[:: -(-len(cohort.features) // 1000)])
    sample = pd.DataFrame(np.ldexp(fractions.round(2), powers))
    return np.sort(np.argsort(-sample.nunique().to_numpy(), kind="stable")[:_SIGNATURE_COLUMNS])


def _people(record: TrainingRecord) -> pd.DataFrame:
    rows = pd.DataFrame({"age": record.ages, "sex": record.sexes, "label": record.labels}, record.ids)
    return rows.groupby(level=0).first()
