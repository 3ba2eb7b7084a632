"""Putting held-out scores together into results.json, for a study and a validation alike."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from phonate.cohort.cohort import Cohort
from phonate.core.files import PathLike
from phonate.core.jsonable import write_json
from phonate.core.spreadsheet import write_csv
from phonate.core.version import __version__
from phonate.evaluation import curves
from phonate.evaluation.audit import Audit
from phonate.evaluation.crossvalidation import HeldOut
from phonate.evaluation.metrics import metrics, predictive_values, repeated_recordings, subgroups, two_by_two
from phonate.evaluation.resampling import Resampler
from phonate.model.card import Condition
from phonate.model.model import Model
from phonate.workflows import description
from phonate.workflows.report_folder import REPORT, require_no_model

FORMAT = 1
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "av", "onnxruntime")


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """A finished study or validation. `results` is the content of results.json."""

    results: dict[str, Any]
    predictions: pd.DataFrame
    model: Model | None = None

    def save(self, directory: PathLike) -> Path:
        """Write the report, its figures, the results, the predictions and the model. Returns the report's path.

        They replace an earlier run's files, all together or not at all, and never a file of the user's.
        """
        from phonate.report.study import write_report

        if self.results["kind"] != "study":
            require_no_model(directory)
        with REPORT.writing(directory) as scratch:
            write_json(self.results, scratch / "results.json")
            write_csv(self.predictions, scratch / "predictions.csv")
            write_report({key: value for key, value in self.results.items() if key != "excluded"}, scratch)
            if self.model:
                self.model.save(scratch / "model.phonate")
        return Path(directory) / "report.html"

    def __repr__(self) -> str:
        return f"Study({', '.join(self.results['methods'])}; {self.results['people']} people)"


def assemble(
    cohort: Cohort,
    held_out: Mapping[str, HeldOut],
    *,
    judge: Resampler,
    baseline_sample: Resampler | None,
    condition: Condition,
    prevalence: float | None,
    training_share: float | None = None,
) -> dict[str, Any]:
    """`judge` has the folds that `held_out` came from, and `baseline_sample` those to fit baselines in, if any."""
    context = description.context_of(cohort, condition)
    described = description.describe(cohort, context)
    training_share = training_share or described["share_of_cases"]
    source = (
        "given" if prevalence else "population" if condition.kind in description.PREVALENCES else "cohort"
    )
    prevalence = prevalence or description.PREVALENCES.get(condition.kind, training_share)
    audit = baseline_sample and Audit(context, baseline_sample)
    baselines = audit.baselines if audit else {}
    baseline_aucs = {name: audit.sample.auc(held.margins) for name, (_, held) in baselines.items() if audit}
    method_aucs = {name: judge.auc(held.margins) for name, held in held_out.items()}
    first = next(iter(held_out))

    figures, details = {}, {}
    for name, held in held_out.items():
        figures[name] = metrics(held, judge) | repeated_recordings(held, judge)
        rivals = baseline_aucs | ({first: method_aucs[first]} if name != first else {})
        details[name] = {
            "two_by_two": two_by_two(held, judge),
            "predictive_values": predictive_values(figures[name], prevalence),
            "auc_over": {
                rival: judge.difference(method_aucs[name] - draws) for rival, draws in rivals.items()
            },
            "adjusted": audit.adjusted(held, judge) if audit else {},
            "added_value": audit.added_value(held, judge) if audit and name != "severity" else None,
            "subgroups": subgroups(held, judge, description.groupings(context, cohort.people)),
            "roc": curves.roc(held, judge),
            "calibration": curves.calibration(held, judge),
            "decision": curves.decision(held, judge, prevalence, training_share),
        }
    return {
        "people": int(cohort.rows["person"].nunique()),
        "recordings": len(cohort.rows),
        "excluded": [asdict(exclusion) for exclusion in cohort.excluded],
        "methods": figures,
        "baselines": {name: metrics(held, audit.sample) for name, (_, held) in baselines.items() if audit},
        "findings": [],
        "simulated": cohort.simulated,
        "condition": asdict(condition),
        "prevalence": {"value": prevalence, "source": source},
        "cohort": described,
        "flow": description.flow(cohort),
        "details": details,
        "baseline_details": {
            name: {"covariates": used, "roc": curves.roc(held, audit.sample)}
            for name, (used, held) in baselines.items()
            if audit
        },
        "audit": {
            "covariates": audit.covariates() if audit else {},
            "conditions": audit.conditions if audit else {},
            "exclusion": description.exclusion_by_class(cohort),
        },
        "versions": library_versions(),
    }


def library_versions() -> dict[str, str]:
    return {"phonate": __version__} | {name: version(name) for name in _LIBRARIES}


def predictions_of(cohort: Cohort, held_out: Mapping[str, HeldOut], folds: np.ndarray) -> pd.DataFrame:
    """One row per method, repeat and recording."""
    rows = cohort.rows[["person", "file", "label"]]
    tables = [
        rows.assign(method=name, repeat=repeat, fold=assignment, score=held.scores[repeat])
        for name, held in held_out.items()
        for repeat, assignment in enumerate(folds)
    ]
    return pd.concat(tables, ignore_index=True)[
        ["method", "repeat", "fold", "person", "file", "label", "score"]
    ]
