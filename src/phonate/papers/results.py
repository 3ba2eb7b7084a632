"""What both replications share: choosing methods, the two protocols' figures, and the files they write."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from phonate.cohort.cohort import Cohort
from phonate.cohort.covariate import AGE, Covariate
from phonate.core.errors import UsageError
from phonate.core.files import PathLike
from phonate.core.jsonable import plain, write_json
from phonate.evaluation import description
from phonate.evaluation.binary.audit import Audit
from phonate.evaluation.binary.metrics import Metrics, metrics
from phonate.evaluation.covariates import audited_covariates
from phonate.evaluation.crossvalidation import HeldOut
from phonate.evaluation.results import FORMAT
from phonate.methods.method import Method
from phonate.papers.fits import Design, Run, Runs
from phonate.papers.ozkanca.records import OzkancaResults
from phonate.papers.records import (
    Baseline,
    ByProtocol,
    MethodCost,
    ProtocolFacts,
    ReplicationChecks,
    ReplicationResults,
    Scored,
)
from phonate.papers.singh_xu.records import SinghXuResults
from phonate.report.command import command
from phonate.workflows.cohort_inputs import MeasuredCohort
from phonate.workflows.condition import condition_of
from phonate.workflows.report_folder import REPORT, require_no_model
from phonate.workflows.results import library_versions

PAPER, LEAK_FREE = "paper", "leak_free"


@dataclass(frozen=True, eq=False, repr=False)
class Replication:
    """A finished replication of a paper. It never has a model.

    Attributes
    ----------
    record : object
        The results as typed attributes.
    results : dict
        The content of results.json.

    Examples
    --------
    >>> replication.record.paper, replication.results["simulated"]
    ('singh-xu', True)
    """

    record: SinghXuResults | OzkancaResults

    @cached_property
    def results(self) -> dict[str, Any]:
        """The content of results.json."""
        return self.record.to_json()

    def save(self, directory: PathLike) -> Path:
        """Write the report, its figures and the results.

        Parameters
        ----------
        directory : path
            The folder to write to.

        Returns
        -------
        pathlib.Path
            The report.

        Examples
        --------
        >>> replication.save("replicated").name
        'report.html'
        """
        from phonate.papers.report import write_report

        require_no_model(directory)
        with REPORT.writing(directory) as scratch:
            write_json(self.results, scratch / "results.json")
            write_report(self.record, scratch)
        return Path(directory) / "report.html"

    def __repr__(self) -> str:
        return f"Replication({self.record.paper}; {self.record.people} people)"


def listed_names(methods: str | Sequence[str] | None) -> Sequence[str]:
    return [methods] if isinstance(methods, str) else methods or ()


def narrowed(offered: Sequence[Method], names: Sequence[str]) -> list[Method]:
    """The paper's methods that are named, by themselves or by their feature set; all if none is."""
    by_key: dict[str, set[str]] = {}
    for method in offered:
        for key in (*method.features, method.name):
            by_key.setdefault(key, set()).add(method.name)
    wanted = set()
    for name in names or by_key:
        key = name.strip().lower()
        if key not in by_key:
            raise UsageError(f"The paper has no method {name!r}. Choose from: {', '.join(by_key)}.")
        wanted |= by_key[key]
    return [method for method in offered if method.name in wanted]


def both_designs(cohort: Cohort, test_share: float, seed: int) -> dict[str, Design]:
    return {
        PAPER: Design.one_split(cohort.binary, test_share, seed),
        LEAK_FREE: Design.by_person(cohort.binary, cohort.people, seed),
    }


def figures_of(held: HeldOut, design: Design) -> Metrics:
    """Without the Brier score, which means nothing for margins that were never calibrated."""
    return {name: value for name, value in metrics(held, design.bootstrap).items() if name != "brier"}


def common_results(
    paper: str,
    measured: MeasuredCohort,
    designs: Mapping[str, Design],
    runs: Runs,
    settings: Mapping[str, Any],
    named: Sequence[str],
) -> ReplicationResults:
    cohort = measured.cohort
    condition = condition_of(cohort.outcome, None)
    covariates = audited_covariates(cohort, condition)
    return ReplicationResults(
        format=FORMAT,
        kind="replication",
        people=cohort.people_count,
        recordings=len(cohort.recordings),
        excluded=list(cohort.excluded),
        simulated=cohort.simulated,
        condition=condition,
        protocols=ByProtocol[ProtocolFacts](**{name: _facts(one, cohort) for name, one in designs.items()}),
        methods={
            method: ByProtocol[Scored](**{name: _scored(run) for name, run in by_design.items()})
            for method, by_design in runs.items()
        },
        baselines=_baselines(covariates, designs[LEAK_FREE]),
        costs={method: _cost(by_design) for method, by_design in runs.items()},
        cohort=description.describe(cohort, covariates),
        flow=description.flow(cohort),
        audit=ReplicationChecks(exclusion=description.losses(cohort)),
        recipes=list(dict.fromkeys(sum(measured.recipes.values(), ()))),
        settings={**settings, "command": command(f"replicate {paper} TABLE", cohort, settings, named)},
        versions=library_versions(),
    )


def _baselines(covariates: Sequence[Covariate], design: Design) -> dict[str, Baseline]:
    """Age and sex alone. Like the methods, this baseline answers with the likelier class."""
    name = str(AGE.baseline)
    found = Audit(covariates, design.bootstrap).baselines.get(name)
    if not found:
        return {}
    held = replace(found.held_out, flagged=found.held_out.margins > 0)
    return {name: Baseline(covariates=found.covariates, leak_free=figures_of(held, design))}


def _facts(design: Design, cohort: Cohort) -> ProtocolFacts:
    share = float(design.bootstrap.mean(design.bootstrap.outcome.values)[0])
    people = cohort.people
    return ProtocolFacts(
        tested=int(design.tested.sum()),
        splits=len(design.tests),
        majority_rate=max(share, 1 - share),
        tested_on_known_people=sum(int(np.isin(people[test], people[~test]).sum()) for test in design.tests),
    )


def _scored(run: Run) -> Scored:
    return Scored(**figures_of(run.held_out(), run.design), fits=plain([fit.choices for fit in run.fits]))


def _cost(by_design: Mapping[str, Run]) -> MethodCost:
    fits = [fit for run in by_design.values() for fit in run.fits]
    return MethodCost(
        splits=len(fits),
        cpu_s=sum(fit.cost.cpu_s for fit in fits),
        peak_mb=max(fit.cost.peak_mb for fit in fits),
        reuses=fits[0].reuses,
    )
