"""Singh & Xu 2020 on any cohort: its three tables and its C–γ figure, under its own protocol and a leak-free one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from phonate.cohort.cohort import Cohort
from phonate.core.errors import UsageError
from phonate.core.options import require_within
from phonate.core.parallel import Workers
from phonate.core.progress import log
from phonate.evaluation.binary.metrics import Metrics
from phonate.evaluation.folds import Trial
from phonate.features.batch import Batch
from phonate.features.recipe import Recipe
from phonate.methods.catalogue import CATALOGUE, SINGH_XU, mfcc_svm
from phonate.methods.fitting.base import seeded
from phonate.methods.inputs import Inputs
from phonate.methods.method import Method
from phonate.methods.preparation.selection import L1_COST, L2_COST, l1_selection, l2_selection
from phonate.papers.fits import FOLDS, Design, Run, SweptTrial, run_trials
from phonate.papers.records import PublishedRow
from phonate.papers.results import (
    PAPER,
    Replication,
    both_designs,
    common_results,
    figures_of,
    listed_names,
    narrowed,
)
from phonate.papers.singh_xu.records import (
    FrameRow,
    Leak,
    SelectedOn,
    SelectionRow,
    SinghXuResults,
    Surface,
    Sweep,
    Tables,
)
from phonate.workflows.checks import require_people
from phonate.workflows.cohort_inputs import MeasuredCohort, measure_cohort
from phonate.workflows.study import choose_methods

MAIN = "mfcc-l1-svm"
RECORDINGS, TEST_SHARE = 1_000, 0.2
# The paper's text does not give the axes of its figure. These surround both of its stated settings.
COSTS, GAMMAS = (0.1, 1.0, 5.0, 15.0, 100.0), (0.0005, 0.001, 0.005, 0.01, 0.05, 0.1)

# Its Table 1: accuracy by frame and stride, in seconds.
_SECONDS = (0.01, 0.02, 0.03)
_FRAMES = dict(
    zip(
        product(_SECONDS, _SECONDS),
        (0.98, 0.95, 0.98, 0.99, 0.98, 0.95, 0.98, 0.97, 0.95),
        strict=True,
    )
)
# Its Table 2: the method, the selector's C, the features kept and the accuracy.
_SELECTIONS = (
    ("mfcc-svm", None, 13_000, 0.93),
    ("mfcc-tree-svm", None, 1_378, 0.86),
    (MAIN, 0.01, 252, 0.90),
    (MAIN, 0.1, 578, 0.98),
    (MAIN, 1, 995, 0.99),
    (MAIN, 5, 1_638, 0.98),
    (MAIN, 10, 2_219, 0.97),
    ("mfcc-l2-svm", 0.05, 5_264, 0.96),
    ("mfcc-l2-svm", 5, 5_265, 0.96),
)
_SELECTORS = {MAIN: (l1_selection, L1_COST), "mfcc-l2-svm": (l2_selection, L2_COST)}
# Its Table 3.
_ACCURACIES = {
    MAIN: 0.99,
    "mfcc-l2-svm": 0.96,
    "mfcc-svm": 0.93,
    "mfcc-tree-svm": 0.86,
    "waveform-image-autoencoder-linear-svm": 0.81,
    "mfcc-linear-svm": 0.74,
    "waveform-image-autoencoder-svm": 0.73,
    "waveform-image-svm": 0.73,
    "samples-l1-svm": 0.55,
    "waveform-image-linear-svm": 0.52,
    "waveform-image-logistic": 0.46,
    "waveform-image-cnn": 0.46,
}


def replicate_singh_xu(
    cohort: Cohort,
    methods: str | Sequence[str] | None = None,
    *,
    seed: int = 0,
    rate: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: bool = True,
) -> Replication:
    """Rerun the methods of Singh & Xu 2020, by the paper's own split and by a split that keeps people apart.

    The paper's split tests 20% of at most 1,000 random recordings.

    Parameters
    ----------
    cohort : Cohort
        Cases and controls, from `read_cohort`.
    methods : str or list of str
        Some of the twelve methods, or a feature set such as "mfcc" for all that use it; by default all. The table
        of frames, the C–γ figure and the demonstration of a leak come with "mfcc-l1-svm".
    seed : int
        The seed of all random choices.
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
    >>> cohort = phonate.read_cohort("sim/cohort.csv", target="parkinsons")
    >>> replication = phonate.replicate_singh_xu(cohort, "mfcc-linear-svm")
    >>> replication
    Replication(singh-xu; 24 people)
    """
    require_within(seed=seed)
    named = listed_names(methods)
    wanted = narrowed(SINGH_XU, named)
    not_run = {} if named else _not_installed(wanted)
    chosen = choose_methods(cohort, [method.name for method in wanted if method.name not in not_run])
    # Recordings are drawn, not people, so that those who recorded most weigh as they did in the paper.
    undrawn = np.random.default_rng(seed).permutation(len(cohort.recordings)) >= RECORDINGS
    cohort = cohort.without(
        undrawn, "not-sampled", f"Not among the {RECORDINGS:,} recordings drawn at random."
    )
    require_people(cohort, FOLDS)
    batch = Batch(Workers(jobs, scheduler), cache)
    measured, framings = _with_framings(
        measure_cohort(cohort, chosen, trim=None, rate=rate, batch=batch, takes=False), batch
    )
    require_people(measured.cohort, FOLDS)

    sweep = [{"C": cost, "gamma": gamma} for cost, gamma in product(COSTS, GAMMAS)]
    trials = {one.name: Trial(one, measured.inputs(one)) for one in chosen}
    if MAIN in trials:
        trials[MAIN] = SweptTrial(trials[MAIN].method, trials[MAIN].inputs, sweep)
    tables = Tables(
        methods=[
            PublishedRow(method=name, published={"accuracy": accuracy})
            for name, accuracy in _ACCURACIES.items()
            if name in trials or name in not_run
        ],
        frames=_frame_rows(trials, measured, framings),
        selection=_selection_rows(trials),
    )
    designs = both_designs(measured.cohort, TEST_SHARE, seed)
    runs = run_trials(list(trials.values()), designs, batch.workers)
    settings = {"seed": seed, "rate": rate}
    common = common_results("singh-xu", measured, designs, runs, settings, named)
    swept = leak = None
    if MAIN in trials:
        surfaces = {name: _surface(run) for name, run in runs[MAIN].items()}
        swept = Sweep(C=list(COSTS), gamma=list(GAMMAS), **surfaces)
        leak = selection_leak(trials[MAIN].inputs.matrix, runs[MAIN][PAPER], batch.workers)
    return Replication(
        SinghXuResults(
            **common.fields_given(), paper="singh-xu", tables=tables, not_run=not_run, sweep=swept, leak=leak
        )
    )


def selection_leak(X: np.ndarray, sound: Run, workers: Workers) -> Leak:
    """The paper's split scored after L1 selection on the training rows, and after selection on all rows.

    `sound` is the main method in that split. Shuffled labels hold no signal, so all they score is the leak.
    """
    design, seed = sound.design, sound.design.split.seed
    random = np.random.default_rng([seed, 1])
    labels = design.outcome.values.copy()
    for side in (design.tested, ~design.tested):  # each keeps its share of cases
        labels[side] = random.permutation(labels[side])
    shuffled = replace(design, outcome=replace(design.outcome, values=labels))

    def scored(name: str, values: np.ndarray, under: Design) -> Metrics:
        trial = Trial(CATALOGUE[name], Inputs.of({"mfcc": values}))
        run = run_trials([trial], {PAPER: under}, workers)[name][PAPER]
        return figures_of(run.held_out(), under)

    def leaky(under: Design) -> Metrics:
        return scored("mfcc-svm", seeded(l1_selection(), seed).fit_transform(X, under.outcome.values), under)

    return Leak(
        real=SelectedOn(training_rows=figures_of(sound.held_out(), design), all_rows=leaky(design)),
        shuffled=SelectedOn(training_rows=scored(MAIN, X, shuffled), all_rows=leaky(shuffled)),
    )


def _not_installed(methods: Sequence[Method]) -> dict[str, str]:
    reasons = {}
    for method in methods:
        try:
            method.check_installed()
        except UsageError as error:
            log.warning(error)
            reasons[method.name] = str(error)
    return reasons


def _with_framings(
    measured: MeasuredCohort, batch: Batch
) -> tuple[MeasuredCohort, dict[tuple[float, float], Recipe]]:
    """With the main method's MFCCs at every frame and stride of the paper's first table."""
    if MAIN not in measured.recipes:
        return measured, {}
    (main,) = measured.recipes[MAIN]
    framings = {key: replace(main, frame_s=key[0], stride_s=key[1]) for key in _FRAMES}
    others = [recipe for recipe in framings.values() if recipe != main]
    return measured.with_values(others, batch), framings


def _frame_rows(
    trials: dict[str, Trial], measured: MeasuredCohort, framings: Mapping[tuple[float, float], Recipe]
) -> list[FrameRow]:
    """The rows of the first table. What they need is added to `trials`."""
    rows = []
    for (frame_s, stride_s), recipe in framings.items():
        name = MAIN if recipe in measured.recipes[MAIN] else f"{MAIN}[frame={frame_s},stride={stride_s}]"
        inputs = Inputs.of({"mfcc": measured.values[recipe]})
        trials.setdefault(name, Trial(replace(CATALOGUE[MAIN], name=name), inputs))
        published = {"accuracy": _FRAMES[frame_s, stride_s]}
        rows.append(FrameRow(method=name, frame_s=frame_s, stride_s=stride_s, published=published))
    return rows


def _selection_rows(trials: dict[str, Trial]) -> list[SelectionRow]:
    """The rows of the second table. What they need is added to `trials`."""
    rows = []
    for base, cost, kept, accuracy in _SELECTIONS:
        if base not in trials:
            continue
        name = base
        if cost and cost != _SELECTORS[base][1]:
            name = f"{base}[C={cost}]"
            trials[name] = Trial(mfcc_svm(name, partial(_SELECTORS[base][0], cost), ""), trials[base].inputs)
        published = {"accuracy": accuracy, "features_kept": kept}
        offered = trials[base].inputs.matrix.shape[1]
        rows.append(SelectionRow(method=name, base=base, C=cost, features=offered, published=published))
    return rows


def _surface(run: Run) -> Surface:
    figures = [figures_of(run.held_out(place), run.design) for place in range(len(COSTS) * len(GAMMAS))]
    grids = {
        name: np.reshape([one[name].value for one in figures], (len(COSTS), -1))
        for name in Surface.model_fields
    }
    return Surface(**{name: grid.tolist() for name, grid in grids.items()})
