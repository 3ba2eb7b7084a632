"""Ozkanca et al. 2019 on any cohort: low mood from voice and severity, under its own protocol and a leak-free one."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from phonate.cohort.cohort import Cohort
from phonate.core.arguments import argument
from phonate.core.errors import UsageError
from phonate.core.options import require_within
from phonate.core.parallel import Workers
from phonate.core.progress import log
from phonate.core.statistics import turns
from phonate.evaluation.binary.auc import auc_draws
from phonate.evaluation.binary.metrics import Metrics
from phonate.evaluation.folds import Trial
from phonate.features.batch import Batch
from phonate.features.jobs import Inspect
from phonate.methods.catalogue import CATALOGUE
from phonate.methods.inputs import SEVERITY, Inputs, as_block
from phonate.methods.preparation.mrmr import MRMR
from phonate.methods.preparation.scaling import Scale
from phonate.papers.fits import FOLDS, Design, Run, run_trials
from phonate.papers.ozkanca.records import OzkancaResults, Tables, TopFeature
from phonate.papers.ozkanca.severity import describe_severity, distribution
from phonate.papers.records import ByProtocol, PublishedRow
from phonate.papers.results import (
    LEAK_FREE,
    PAPER,
    Replication,
    both_designs,
    common_results,
    listed_names,
    narrowed,
)
from phonate.workflows.checks import require_people
from phonate.workflows.cohort_inputs import measure_cohort, without_problems
from phonate.workflows.study import choose_methods, eligible, with_severity

TEST_SHARE = 0.24
MOODLESS_SCORES = ("severity_no_mood", "severity_part2")
OZKANCA_COLUMNS = (*MOODLESS_SCORES, "mood_frequency", "parkinsons")
"""The optional columns that this replication uses, for `read_cohort(extra=...)`."""

_VOICE = [
    CATALOGUE[f"{start}-{end}"] for start in ("avec2013-mrmr", "gemaps") for end in ("svm", "forest", "mlp")
]
_SUFFIXES = ("", "+severity", "+severity-feature")
_TOP_FEATURES = 10
# All that the paper's text gives. Its tables were not available.
_PUBLISHED: dict[str, dict[str, float]] = {
    "avec2013-mrmr-svm+severity": {"f_score_cases": 0.66},
    "avec2013-mrmr-forest+severity": {"accuracy": 0.77, "f_score_controls": 0.83},
    "gemaps-forest+severity": {"f_score_cases": 0.62},
    "gemaps-mlp+severity": {"f_score_controls": 0.83},
    "severity": {"accuracy": 0.76, "severity_threshold": 12},
}


def replicate_ozkanca(
    cohort: Cohort,
    methods: str | Sequence[str] | None = None,
    *,
    seed: int = 0,
    trim: str = "sohn",
    rate: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: bool = True,
) -> Replication:
    """Rerun the methods of Ozkanca et al. 2019 on one random recording of each person.

    They are tested in the paper's one split, which holds out 24% of the people, and in five folds.

    Parameters
    ----------
    cohort : Cohort
        With low mood as its target, and a severity. Read it with `extra=phonate.OZKANCA_COLUMNS`, as the command
        does. Those columns, where the table has them, restrict it to diagnosed people and give the severity without
        its mood items.
    methods : str or list of str
        Some of the voice methods, or a feature set for all that use it; by default all. Each is run alone and with
        both uses of severity, beside severity alone.
    seed : int
        The seed of all random choices.
    trim : {"ends", "sohn", "none"}
        Which stretch of each recording is measured. The paper used Sohn's detector.
    rate : int
        The sample rate to analyse at, in Hz. By default one is chosen that suits the recordings.
    jobs : int
        The number of worker processes; by default one for each core.
    scheduler : str
        The address of a Dask cluster to run on.
    cache : bool
        Whether to read and write the feature cache.

    Returns
    -------
    Replication
        The paper's tables for this cohort.

    Examples
    --------
    >>> table = phonate.simulate("mood", people=40, case_share=1, seconds=2, rate=8000)
    >>> patients = phonate.read_cohort(table, target="depressed", extra=phonate.OZKANCA_COLUMNS)
    >>> phonate.replicate_ozkanca(patients, "gemaps-svm").results["paper"]
    'ozkanca'
    """
    require_within(seed=seed)
    if cohort.severity is None:
        raise UsageError(
            f"This paper rests on a severity score. Name its column with {argument('severity')}."
        )
    named = listed_names(methods)
    voices = narrowed([*_VOICE, CATALOGUE["severity"]], [name.partition("+")[0] for name in named])
    names = [one.name + suffix for one in voices if one.features for suffix in _SUFFIXES]
    chosen = choose_methods(cohort, [*names, "severity"])
    batch = Batch(Workers(jobs, scheduler), cache)
    cohort, diagnosed = _diagnosed(cohort)
    cohort = with_severity(cohort)
    require_people(cohort, FOLDS)
    cohort = eligible(_one_usable_each(cohort, batch, seed), chosen, None, seed)
    measured = measure_cohort(cohort, chosen, trim=trim, rate=rate, batch=batch, takes=False)
    cohort = measured.cohort
    require_people(cohort, FOLDS)

    moodless = _moodless_trials(cohort)
    trials = [*(Trial(method, measured.inputs(method)) for method in chosen), *moodless]
    designs = both_designs(cohort, TEST_SHARE, seed)
    runs = run_trials(trials, designs, batch.workers)
    settings = {"seed": seed, "trim": trim, "rate": rate}
    common = common_results("ozkanca", measured, designs, runs, settings, named)
    selecting = next((method for method in chosen if method.counts), None)
    results = OzkancaResults(
        **common.fields_given(),
        paper="ozkanca",
        tables=Tables(
            methods=[PublishedRow(method=name, published=_PUBLISHED.get(name, {})) for name in runs]
        ),
        gains={
            name: ByProtocol[Metrics](
                **{key: _gain(runs[name][key], runs["severity"][key]) for key in designs}
            )
            for name in names
            if "+" in name
        },
        diagnosed_only=diagnosed,
        distribution=distribution(cohort, designs[PAPER].tested),
        severity=describe_severity(cohort, [trial.method.name for trial in moodless]),
        top_features=_top_features(measured.inputs(selecting).matrix, measured.names(selecting), designs)
        if selecting
        else None,
    )
    return Replication(results)


def _diagnosed(cohort: Cohort) -> tuple[Cohort, bool]:
    """Only the people with Parkinson's, if the table says who they are."""
    diagnosis = cohort.extra.get("parkinsons")
    if diagnosis is None or np.isnan(diagnosis).all():
        return cohort, False
    return cohort.without(diagnosis != 1, "not-diagnosed", "Not known to have Parkinson's disease."), True


def _one_usable_each(cohort: Cohort, batch: Batch, seed: int) -> Cohort:
    """One random recording a person. If the gate refuses it, their next is tried, so that nobody is lost by chance."""
    order = pd.Series(turns(cohort.people, seed), cohort.visits.index)
    passed: set[int] = set()
    while True:
        by_person = order[cohort.visits.index].groupby(cohort.people)
        drawn = by_person.idxmin()
        doubtful = [line for line in drawn[by_person.size() > 1] if line not in passed]
        if not doubtful:
            message = "Not the one drawn at random for this person."
            return cohort.without(~cohort.visits.index.isin(drawn), "not-sampled", message)
        verdicts = batch.run(cohort.recordings["path"][doubtful].tolist(), [Inspect()], "Drawing")
        refused = {line: one for (one,), line in zip(verdicts, doubtful, strict=True) if one.reason}
        passed |= set(doubtful) - set(refused)
        cohort = without_problems(cohort, [refused.get(line) for line in cohort.visits.index])


def _moodless_trials(cohort: Cohort) -> list[Trial]:
    """The single threshold on each score that leaves out mood, if everyone has it: figures must be paired."""
    trials = []
    for name in filter(cohort.extra.__contains__, MOODLESS_SCORES):
        if missing := int(np.isnan(cohort.extra[name]).sum()):
            log.warning(f"{name} is not shown, since {missing:,} of the people have no value for it.")
        else:
            inputs = Inputs.of({SEVERITY: as_block(cohort.extra[name])})
            trials.append(Trial(replace(CATALOGUE["severity"], name=name), inputs))
    return trials


def _gain(method: Run, alone: Run) -> Metrics:
    """What a method scores above severity alone, on the same people."""
    bootstrap = method.design.bootstrap
    held, base = method.held_out(), alone.held_out()
    better = (held.flagged[0] == bootstrap.outcome.values).astype(int) - (
        base.flagged[0] == bootstrap.outcome.values
    )
    by_class = [bootstrap.mean(better, rows) for rows in bootstrap.outcome.classes.values()]
    return {
        "accuracy": bootstrap.difference(bootstrap.mean(better)),
        "balanced_accuracy": bootstrap.difference(np.mean(by_class, axis=0)),
        "auc": bootstrap.difference(auc_draws(held.margins, bootstrap) - auc_draws(base.margins, bootstrap)),
    }


def _top_features(X: np.ndarray, names: Sequence[str], designs: Mapping[str, Design]) -> list[TopFeature]:
    """mRMR's first picks on the paper's training set, and in how many of the five folds each is among the first."""

    def picks(design: Design) -> list[int]:
        return [
            int(column)
            for fold in design.folds
            for column in MRMR(_TOP_FEATURES).fit(Scale().fit_transform(X[~fold.test]), fold.targets).ranking_
        ]

    folds = Counter(picks(designs[LEAK_FREE]))
    return [TopFeature(feature=names[column], folds=folds[column]) for column in picks(designs[PAPER])]
