"""One patient's recording, against the user's own controls."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from phonate.cohort.cohort import Cohort
from phonate.cohort.controls import Norms, read_norms
from phonate.cohort.covariate import AGE, SEX
from phonate.cohort.fields import sex_key
from phonate.core.arguments import argument
from phonate.core.errors import AudioError, UsageError
from phonate.core.files import PathLike, atomic_file, existing_path
from phonate.core.jsonable import plain
from phonate.core.options import require_within
from phonate.core.outputs import require_replaceable
from phonate.core.parallel import Workers
from phonate.core.progress import log
from phonate.evaluation.description import CHOSEN_EXCLUSIONS
from phonate.evaluation.measures import Measure
from phonate.evaluation.norms import LEAST_CONTROLS, Comparison, Percentile, age_window, percentile_among
from phonate.features.batch import Batch
from phonate.features.clinical.glossary import FORMANTS
from phonate.features.jobs import Extract, Recording, attempt
from phonate.features.recipe import common_bandwidth, common_rate
from phonate.features.tasks import VOWEL
from phonate.model.model import narrow_band
from phonate.report.patient import is_patient_page, patient_page
from phonate.workflows.clinical import (
    clinical_recipe,
    measured_in_recordings,
    measured_in_table,
    sampled,
    usable_recordings,
)
from phonate.workflows.cohort_inputs import inspected
from phonate.workflows.measure import Measurement, measure

# Men and women differ so much in these that a place among both would mislead.
_BY_SEX = ("f0_hz", *(f"f{number}_hz" for number in FORMANTS))


@dataclass(frozen=True)
class Patient:
    """One recording's measures, placed among controls by `measure_patient`.

    Attributes
    ----------
    measures : dict
        For each measure's name, an object with its `label`, `unit` and `value`, the controls' `median`, and the
        `percentile` with its 95% interval from `low` to `high`. Those three run from 0 to 100, and are NaN where
        there is no comparison.
    comparison : object or None
        The number of `controls`, and how they were chosen: `within_years` of the patient's `age`, and whether of
        the `same_sex`.
    measurement : Measurement
        What `measure` gives for the recording.

    Examples
    --------
    >>> patient.measures["cpps_db"].unit
    'dB'
    """

    measurement: Measurement
    measures: dict[str, Percentile]
    comparison: Comparison | None = None

    def to_json(self) -> dict[str, Any]:
        """Give the measures and percentiles as the command line prints them in JSON.

        Returns
        -------
        dict
            The measurement's fields, with `norms` and `percentiles`.

        Examples
        --------
        >>> patient.to_json()["norms"]["age"]
        60
        """
        norms = self.comparison and asdict(self.comparison)
        percentiles = {name: asdict(one) for name, one in self.measures.items()}
        return self.measurement.to_json() | plain({"norms": norms, "percentiles": percentiles})

    def save(self, path: PathLike) -> Path:
        """Write a page for the patient's notes. It is private, since it names the file and gives the age and sex.

        Parameters
        ----------
        path : path
            The .html file to write.

        Returns
        -------
        pathlib.Path
            That file.

        Examples
        --------
        >>> patient.save("patient.html").name
        'patient.html'
        """
        require_page(path)
        one = self.measurement
        with atomic_file(Path(path)) as scratch:
            scratch.write_bytes(
                patient_page(
                    Path(str(one.file)).name, one.recording, one.notes, self.measures, self.comparison
                )
            )
        return Path(path)


def require_page(path: PathLike) -> None:
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"A patient's page must be a file that ends in .html, not {path}.")
    require_replaceable(Path(path), is_patient_page)


def measure_patient(
    audio: PathLike,
    norms: Norms | PathLike | pd.DataFrame | None = None,
    *,
    age: float | None = None,
    sex: str | None = None,
    channel: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: bool = True,
) -> Patient:
    """Give each clinical measure of one held vowel as a percentile among controls of like age and sex.

    Parameters
    ----------
    audio : path
        The patient's recording.
    norms : path, pandas.DataFrame or the result of read_norms
        A table of the controls' recordings, or of their measures. Without one, there are values but no percentiles.
    age : float
        The patient's age in years. If the table lists this very file, it comes from there by default.
    sex : str
        The patient's sex, as "F", "M" or the table's own code. It has the same default.
    channel : int
        The channel to use, counting from 1. By default it is the one that sounds most like a microphone.
    jobs : int
        The number of worker processes; by default one for each core.
    scheduler : str
        The address of a Dask cluster to run on.
    cache : bool
        Whether to read and write the feature cache.

    Returns
    -------
    Patient
        The measures with their percentiles.

    Raises
    ------
    AudioError
        If the recording is refused.
    UsageError
        If fewer than five controls are like the patient.

    Examples
    --------
    >>> patient = phonate.measure_patient("aaah.wav", "sim/cohort.csv", age=60)
    >>> percentile = patient.measures["cpps_db"].percentile
    >>> patient.comparison.age
    60
    """
    require_within(age=age)
    path = existing_path(audio)
    own = measure(path, channel=channel)
    if own.reason:
        raise AudioError(own.reason, str(own.message))
    if norms is None:
        return Patient(
            own, {name: Percentile(*VOWEL.glossary[name][:2], one) for name, one in own.measures.items()}
        )
    norms = norms if isinstance(norms, Norms) else read_norms(norms)
    cohort = norms.cohort
    is_own = _rows_of(path, cohort)
    age = next(_stated(cohort, AGE.name, is_own), None) if age is None else age
    sex = next(_stated(cohort, SEX.name, is_own), None) if sex is None else sex_key(sex)
    controls, window, by_sex = _like(_vowels(cohort.take(norms.is_control & ~is_own)), age, sex)

    rate = None
    if controls.has_audio:
        batch = Batch(Workers(jobs, scheduler), cache)
        controls, rate = _at_one_rate(sampled(controls), own, batch)
        controls, measures = measured_in_recordings(controls, rate, batch)
        recipe = clinical_recipe(rate)
        values = attempt(Extract(recipe), Recording(path, channel=channel)).values
        assert values is not None
        own = replace(own, measures=dict(zip(recipe.names(), values.tolist(), strict=True)))
    else:
        measures = measured_in_table(controls)
    comparison = Comparison(
        age, sex, window, by_sex, controls.people_count, norms.column, rate, cohort.simulated
    )
    lost = Counter(one.reason for one in controls.excluded if one.reason not in CHOSEN_EXCLUSIONS)
    for reason, count in lost.items():
        log.warning(f"Left out {count:,} of the table's rows ({reason}).")
    _require_enough(controls, "usable ones")
    return Patient(own, _percentiles(own, measures, controls.people, by_sex), comparison)


def _rows_of(path: Path, cohort: Cohort) -> np.ndarray:
    """A mask of the rows of the person whose recording this is, who must not be their own control."""
    if cohort.has_audio:
        listed = [path.samefile(other) for other in cohort.recordings["path"]]
    else:
        listed = [
            path.resolve().as_posix().endswith(f"/{file.lstrip('/')}") for file in cohort.recordings["file"]
        ]
    return np.isin(cohort.people, cohort.people[np.array(listed, bool)])


def _stated(cohort: Cohort, name: str, rows: np.ndarray) -> Iterator[Any]:
    if name in cohort.covariates:
        yield from cohort.covariates[name].values[rows & cohort.covariates[name].present].tolist()


def _vowels(controls: Cohort) -> Cohort:
    tasks = controls.recordings.get("task")
    if tasks is None or tasks.nunique() <= 1:
        return controls
    if VOWEL.name not in set(tasks):
        raise UsageError(
            f"The table of norms has several tasks. Keep the held vowel with {argument('where', 'task=NAME')}."
        )
    return controls.take((tasks == VOWEL.name).to_numpy())


def _like(controls: Cohort, age: float | None, sex: str | None) -> tuple[Cohort, int | None, bool]:
    """The controls like the patient, the years within which their ages lie, and whether their sex is the same."""
    _require_enough(controls, "in all")
    sexes, window = controls.covariates.get(SEX.name), None
    by_sex = bool(sex and sexes and sexes.levels)
    if sexes and by_sex:
        if sex not in sexes.levels:
            raise UsageError(
                f"No control has the sex {sex!r}; theirs are {', '.join(sexes.levels[:5])}. Check {argument('sex')}."
            )
        controls = controls.take(sexes.values == sex)
        _require_enough(controls, "of that sex")
    ages = controls.covariates.get(AGE.name)
    if age is not None and ages and ages.present.any():
        gaps = np.abs(ages.values - age)
        window = age_window(gaps, controls.people)
        controls = controls.take(gaps <= window)
        _require_enough(controls, f"{'of that sex and ' * by_sex}near the age of {age:g}")
    return controls, window, by_sex


def _require_enough(controls: Cohort, which: str) -> None:
    if controls.people_count < LEAST_CONTROLS:
        raise UsageError(
            f"Too few controls: the table has {controls.people_count} {which}, and a percentile needs at least "
            f"{LEAST_CONTROLS}. Add controls like this patient, or leave {argument('norms')} out."
        )


def _at_one_rate(controls: Cohort, own: Measurement, batch: Batch) -> tuple[Cohort, int]:
    """The measures depend on the rate and the bandwidth, so both sides are brought to the lower rate."""
    facts = inspected(controls, batch).recordings
    rate = min(common_rate(facts["rate"].tolist()), own.recording["rate"])
    cut_off = min(common_bandwidth(facts["bandwidth_hz"].fillna(rate / 2).tolist()), rate / 2)
    if refusal := narrow_band(own.recording["bandwidth_hz"] or math.nan, cut_off):
        raise AudioError(str(refusal.reason), str(refusal.message))
    return usable_recordings(controls, batch, rate)


def _percentiles(
    own: Measurement, measures: list[Measure], people: np.ndarray, by_sex: bool
) -> dict[str, Percentile]:
    of_controls = {one.name.removeprefix("dysphonia."): one for one in measures}
    if of_controls.keys().isdisjoint(own.measures):
        raise UsageError(
            "The table of norms names no recordings, and holds none of phonate's clinical measures. Another "
            f"program's values cannot be compared with them. Give the controls' recordings with {argument('audio')}."
        )
    return {
        name: percentile_among(value, of_controls[name], people)
        if name in of_controls and (by_sex or name not in _BY_SEX)
        else Percentile(*VOWEL.glossary[name][:2], value)
        for name, value in own.measures.items()
    }
