"""From a cohort's files to its matrices: quality, duplicates, one rate and window, then features."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from phonate.audio.fingerprint import first_copies
from phonate.audio.signal import MAX_RATE_HZ, MIN_RATE_HZ
from phonate.cohort.cohort import Cohort
from phonate.core.arguments import argument
from phonate.core.errors import UsageError
from phonate.core.progress import log
from phonate.core.statistics import turns
from phonate.features.alterations import TRAINING_COPIES
from phonate.features.batch import Batch
from phonate.features.cache import JobResult
from phonate.features.default.copies import DIRECT_DB
from phonate.features.jobs import Altered, Extract, ExtractCopies, Inspect, Job, Probe
from phonate.features.own import with_function
from phonate.features.recipe import Recipe, common_bandwidth, common_rate, feature_names
from phonate.features.sets import ENCODER, feature_set
from phonate.features.table import describe_recipes
from phonate.features.tasks import TASKS
from phonate.graph import utterance
from phonate.graph.names import FEATURES
from phonate.methods.inputs import COPIES, SEVERITY, TABLE, Inputs, as_block
from phonate.methods.method import Method
from phonate.model.model import narrow_band
from phonate.workflows.rooms import in_their_rooms, inspected_rooms

FACTS = (
    "rate",
    "duration_s",
    "codec",
    "voice_s",
    "voice_start_s",
    "voice_stop_s",
    "level_dbfs",
    "noise_dbfs",
    "bandwidth_hz",
    "longest_take_s",
    "echo",
    "timbre",
)
# What rooms do to the features is known well enough from this many recordings.
_COPIED_RECORDINGS = 400
_PROBED_RECORDINGS = 40
# Two rows that agree on this many different numbers are one recording, not a coincidence.
_IDENTIFYING_VALUES = 8


@dataclass(frozen=True)
class MeasuredCohort:
    """A cohort of usable recordings, with each method's recipes and their values."""

    cohort: Cohort
    recipes: dict[str, tuple[Recipe, ...]] = field(default_factory=dict)
    rates: dict[str, int] = field(default_factory=dict)
    values: dict[Recipe, np.ndarray] = field(default_factory=dict)
    copies: dict[Recipe | None, np.ndarray] = field(default_factory=dict)
    """Each recipe's values in other rooms. The graph gives all of its sets at once, which stand under None."""

    def inputs(self, method: Method) -> Inputs:
        return Inputs.of(
            {name: self._block(method, name) for name in method.blocks},
            fitting_only={name: self._block(method, name) for name in method.fitting_only},
        )

    def _block(self, method: Method, name: str) -> np.ndarray:
        if name == SEVERITY:
            return as_block(self.cohort.severity)
        if name == COPIES:
            return np.concatenate([self.copies[one] for one in _copied(self.recipes[method.name])], axis=-1)
        if name == TABLE:
            assert self.cohort.features is not None
            return self.cohort.features
        return self.values[self.recipes[method.name][method.features.index(name)]]

    def names(self, method: Method) -> list[str]:
        predictors = self.cohort.predictors if method.features else ()
        return [
            *feature_names(self.recipes.get(method.name, ())),
            *predictors,
            *[SEVERITY] * bool(method.severity),
        ]

    def bandwidth_hz(self, rate: int) -> float:
        """The cohort's cut-off, as far as it matters at this rate."""
        return _bandwidth_hz(self.cohort, rate)

    def with_values(self, wanted: Sequence[Recipe], batch: Batch) -> "MeasuredCohort":
        """With these recipes' values too, less any recording that cannot give them."""
        fresh, problems = batch.matrices(self.cohort.recordings["path"].tolist(), wanted)
        values = self.values | fresh
        copies = self.copies
        if any(problems):
            usable = np.array([problem is None for problem in problems])
            values = {recipe: rows[usable] for recipe, rows in values.items()}
            copies = {recipe: rows[usable] for recipe, rows in copies.items()}
        return replace(self, cohort=without_problems(self.cohort, problems), values=values, copies=copies)

    def with_copies(self, recipes: Sequence[Recipe], batch: Batch) -> "MeasuredCohort":
        """With these recipes' values for copies in other rooms, for recordings drawn evenly over people."""
        paths = self.cohort.recordings["path"].tolist()
        rows = np.sort(turns(self.cohort.people, 0).argsort()[:_COPIED_RECORDINGS])
        kind, copies = kinds_of(self.cohort)[0], {}
        for recipe in _copied(recipes):
            jobs = (
                [Altered(one, Extract(recipe)) for one in TRAINING_COPIES]
                if recipe
                else [ExtractCopies(kind)]
            )
            shape = (
                len(paths),
                len(DIRECT_DB),
                len(recipe.names() if recipe else utterance.FEATURES.get(kind, FEATURES)),
            )
            copies[recipe] = np.full(shape, np.nan, np.float32)
            results = batch.run([paths[row] for row in rows], jobs, "Simulating rooms")
            for row, own in zip(rows, results, strict=True):
                for part, result in zip(np.split(copies[recipe][row], len(jobs)), own, strict=True):
                    if result.values is not None:
                        part[:] = result.values.reshape(part.shape)
        return replace(self, copies=copies)


def _copied(recipes: Sequence[Recipe]) -> list[Recipe | None]:
    return list(dict.fromkeys(None if feature_set(one.features).in_graph else one for one in recipes))


def measure_cohort(
    cohort: Cohort,
    methods: Sequence[Method],
    *,
    trim: str | None,
    rate: int | None,
    batch: Batch,
    takes: bool = True,
    described: bool = False,
) -> MeasuredCohort:
    """Without `takes`, each recording is measured whole and judged without its room, as the papers did.

    `described` says that the caller will go on to ask for every recording's clinical measures.
    """
    if not cohort.has_audio:
        return MeasuredCohort(without_repeated_rows(cohort))
    for method in methods:  # report a wrong option before the slow reading of files
        for name in method.features:
            Recipe.plan(name, rate=rate or 16_000, durations=[1], trim=trim)
    if "fingerprint" not in cohort.recordings:
        likely = _likely_jobs(cohort, methods, trim, rate, batch, takes=takes, described=described)
        cohort = inspected(cohort, batch, ahead={"vowel": likely}, in_rooms=takes)
    run_rate = rate or common_rate(cohort.recordings["rate"].tolist())
    rates = {method.name: min(run_rate, method.max_rate or run_rate) for method in methods}
    cut_off = _bandwidth_hz(cohort, max(rates.values()))
    cohort = without_problems(cohort, [narrow_band(hz, cut_off) for hz in cohort.recordings["bandwidth_hz"]])
    untrimmed = trim == "none" or (trim is None and not takes)
    durations = cohort.recordings["duration_s" if untrimmed else "longest_take_s"].tolist()
    recipes = {
        method.name: tuple(
            Recipe.plan(name, rate=rates[method.name], durations=durations, trim=trim, takes=takes)
            for name in method.features
        )
        for method in methods
    }
    paths = cohort.recordings["path"].tolist()
    for method in methods:
        if method.function:
            recipes[method.name] = (
                with_function(recipes[method.name][0], method.function, paths, batch.channel),
            )
    wanted = [recipe for own in recipes.values() for recipe in own]
    if wanted:
        log.info(describe_recipes(wanted))
    measured = MeasuredCohort(cohort, recipes, rates).with_values(wanted, batch)
    copied = [one for method in methods if COPIES in method.fitting_only for one in recipes[method.name]]
    return measured.with_copies(copied, batch)


def _likely_jobs(
    cohort: Cohort,
    methods: Sequence[Method],
    trim: str | None,
    rate: int | None,
    batch: Batch,
    *,
    takes: bool,
    described: bool,
) -> list[Job]:
    """What will be asked of the vowels if a few of them show the common rate. A wrong guess only costs time."""
    paths = cohort.recordings["path"].tolist()
    if rate is None:
        probed = batch.run(paths[:: -(-len(paths) // _PROBED_RECORDINGS)], [Probe()], "Reading")
        rates = [one.facts["rate"] for (one,) in probed if one.facts]
        rate = common_rate([one for one in rates if MIN_RATE_HZ <= one <= MAX_RATE_HZ] or [MIN_RATE_HZ])
    recipes = [
        Recipe.plan(name, rate=min(rate, method.max_rate or rate), trim=trim, takes=takes)
        for method in methods
        for name in method.features
        # A window depends on every recording's length, and an encoder is too slow to run on a guess.
        if not (method.function or name.startswith(ENCODER) or feature_set(name).windowed)
    ]
    jobs: list[Job] = [Extract(recipe) for recipe in recipes]
    if len(paths) <= _COPIED_RECORDINGS and any(COPIES in method.fitting_only for method in methods):
        jobs += [ExtractCopies()] * (None in _copied(recipes))
    return [*jobs, Extract(Recipe.plan(TASKS["vowel"].measures, rate=rate))] if described else jobs


def inspected(
    cohort: Cohort, batch: Batch, ahead: Mapping[str, Sequence[Job]] | None = None, *, in_rooms: bool = True
) -> Cohort:
    """The cohort less what the quality gate refuses and less shared audio, with each recording's `FACTS`.

    `ahead` holds, for each kind of task, the jobs that will probably follow. With `in_rooms`, the gate also goes
    by any recording of the room.
    """
    if "fingerprint" in cohort.recordings:
        return cohort
    kinds, paths = kinds_of(cohort), cohort.recordings["path"]
    outcomes = [JobResult()] * len(kinds)
    for kind in dict.fromkeys(kinds):
        rows, later = np.flatnonzero(kinds == kind), (ahead or {}).get(kind, ())
        checked = batch.run(paths.iloc[rows].tolist(), [Inspect(kind)], "Checking", ahead=later)
        for row, (outcome,) in zip(rows, checked, strict=True):
            outcomes[row] = outcome
    if "room_path" in cohort.recordings:
        rooms = inspected_rooms(cohort.recordings["room_path"], batch)
        cohort = cohort.with_recordings(room_dbfs=rooms["room_dbfs"].astype(float))
        if in_rooms:
            outcomes = in_their_rooms(outcomes, cohort.recordings, kinds, rooms, batch)
    cohort = without_problems(cohort, [outcome if outcome.reason else None for outcome in outcomes])
    usable = [outcome for outcome in outcomes if not outcome.reason]
    cohort = cohort.with_recordings(
        **{name: [(outcome.facts or {}).get(name, np.nan) for outcome in usable] for name in FACTS},
        fingerprint=[outcome.values for outcome in usable],
    )
    return _without_shared(cohort, first_copies(np.array([outcome.values for outcome in usable])))


def kinds_of(cohort: Cohort) -> np.ndarray:
    """Each recording's kind of task. It is a held vowel unless `with_kinds` found otherwise."""
    return np.asarray(cohort.recordings.get("kind", ["vowel"] * len(cohort.recordings)), object)


def without_problems(cohort: Cohort, problems: Sequence[JobResult | None]) -> Cohort:
    if all(problems):
        first = problems[0]
        raise UsageError(
            f"No recording is usable. The first, {cohort.recordings['file'].iloc[0]}: {first and first.message}"
        )
    return cohort.without(
        [problem is not None for problem in problems],
        [problem.reason if problem else "" for problem in problems],
        [problem.message if problem else "" for problem in problems],
    )


def without_repeated_rows(cohort: Cohort) -> Cohort:
    """A table of ready features, less rows that are one recording under two people."""
    assert cohort.features is not None
    first: dict[bytes, int] = {}
    copies = np.array(
        [first.setdefault(hashlib.sha256(row).digest(), index) for index, row in enumerate(cohort.features)]
    )
    for index in np.flatnonzero(copies != np.arange(len(copies))):
        if len(np.unique(cohort.features[index])) < _IDENTIFYING_VALUES:
            copies[index] = index
    return _without_shared(cohort, copies)


def _without_shared(cohort: Cohort, copies: np.ndarray) -> Cohort:
    """Drop every copy of a shared recording, since its owner is unclear, and keep its owners in one fold."""
    people = cohort.people
    owners = pd.DataFrame({"person": people, "label": cohort.labels}).groupby(copies)
    shared = (owners.transform("nunique") > 1).any(axis=1).to_numpy()
    if not shared.any():
        return cohort
    if shared.all():
        raise UsageError(
            f"Every recording is filed under more than one person or label. Check {argument('file')} and "
            f"{argument('person')}."
        )
    links = coo_array((np.ones(len(people)), (people, people[copies])), shape=(people.max() + 1,) * 2)
    files = cohort.recordings["file"].to_numpy()
    _, from_end = np.unique(copies[::-1], return_index=True)
    last = dict(zip(np.unique(copies), len(copies) - 1 - from_end, strict=True))
    twins = [files[last[first] if first == row else first] for row, first in enumerate(copies)]
    messages = [f"The same recording as {twin}, under another person or label." for twin in twins]
    merged = cohort.with_visits(linked=connected_components(links, directed=False)[1][people])
    return merged.without(shared, "duplicate-audio", messages)


def _bandwidth_hz(cohort: Cohort, rate: int) -> float:
    return min(common_bandwidth(cohort.recordings["bandwidth_hz"].fillna(rate / 2).tolist()), rate / 2)
