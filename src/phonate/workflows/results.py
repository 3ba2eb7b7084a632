"""A finished study or validation, and the files that it writes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from phonate.cohort.cohort import Cohort
from phonate.core.files import PathLike
from phonate.core.jsonable import write_json
from phonate.core.showing import Shown
from phonate.core.spreadsheet import write_csv
from phonate.core.version import __version__
from phonate.evaluation.crossvalidation import HeldOut
from phonate.evaluation.features import leading_features
from phonate.evaluation.multivalued.evaluate import figures_of
from phonate.evaluation.multivalued.predictions import Predictions
from phonate.evaluation.results import MethodDescription, Predictors
from phonate.evaluation.splits import Split
from phonate.evaluation.stored import AnyResults
from phonate.methods.method import Choices, Method
from phonate.model import training_record
from phonate.model.model import Model
from phonate.workflows.cohort_inputs import MeasuredCohort
from phonate.workflows.report_folder import RECALIBRATED, REPORT, require_no_model

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "av", "onnxruntime")


@dataclass(frozen=True, eq=False, repr=False)
class Study(Shown):
    """A finished study or validation.

    Its main table is `metrics`, and its figures are those of its report.

    Attributes
    ----------
    record : object
        The results as typed attributes, with the names that they have in results.json. What cannot be measured
        is NaN.
    results : dict
        The content of results.json.
    predictions : pandas.DataFrame
        The content of predictions.csv, which has the held-out scores and names people.
    model : Model or None
        The first method, fitted to everyone. It is None after a validation, or if no model could be written.
    recalibrated : Model or None
        After a validation, the model with its score and threshold fitted to the new cohort.

    Examples
    --------
    >>> auc = study.record.methods["auto"]["auc"]
    >>> auc.low <= auc.value <= auc.high
    True
    >>> study.results["verdict"]["standing"]  # as for all simulated voices
    'unsupported'
    """

    record: AnyResults
    predictions: pd.DataFrame
    model: Model | None = None
    recalibrated: Model | None = None
    """From a validation: the model with its score and threshold fitted to the new cohort."""

    @cached_property
    def results(self) -> dict[str, Any]:
        """The content of results.json."""
        return self.record.to_json()

    def save(self, directory: PathLike) -> Path:
        """Write the report, its figures, the results, the predictions and the model.

        They replace the files of an earlier run, all together or not at all, and never a file of your own.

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
        >>> study.save("out").name
        'report.html'
        """
        from phonate.report import study
        from phonate.report.multivalued import page

        if self.record.kind != "study":
            require_no_model(directory)
        with REPORT.writing(directory) as scratch:
            write_json(self.record.to_json(), scratch / "results.json")
            write_csv(self.predictions, scratch / "predictions.csv")
            if self.record.outcome == "binary":
                study.write_report(self.record, scratch)
            else:
                page.write_report(self.record, scratch)
            if self.model:
                self.model.save(scratch / "model.phonate")
            if self.recalibrated:
                self.recalibrated.save(scratch / RECALIBRATED)
            if (kept := self.model or self.recalibrated) and kept.training:
                kept.training.save(scratch / training_record.FILE_NAME)
        return Path(directory) / "report.html"

    def tables(self) -> dict[str, pd.DataFrame]:
        """`metrics`, the first method's audit, `excluded` and `predictions`. The last two name people."""
        from phonate.report import notebook

        return notebook.tables(self.record) | {"predictions": self.predictions.copy()}

    def figures(self) -> dict[str, "Figure"]:
        """The report's figures, by the names of their files."""
        from phonate.report import notebook

        return dict(notebook.figures(self.record))

    def _repr_html_(self) -> str:
        from phonate.report import notebook

        return notebook.html(repr(self), self.record)

    def __repr__(self) -> str:
        return f"Study({', '.join(self.record.methods)}; {self.record.people} people)"


def library_versions() -> dict[str, str]:
    return {"phonate": __version__} | {name: version(name) for name in _LIBRARIES}


def predictions_of(
    cohort: Cohort, held_out: Mapping[str, HeldOut | Predictions], split: Split
) -> pd.DataFrame:
    """One row per method, repeat and recording; or visit, whose `file` then lists its recordings."""
    files = cohort.recordings.get("files", cohort.recordings["file"])
    rows = {"person": cohort.visits["person"], "file": files, "label": cohort.outcome.as_list()}
    visit = {"visit": cohort.visits["visit"]} if "visit" in cohort.visits else {}

    def answers(scores: np.ndarray) -> dict[str, np.ndarray]:
        is_binary = cohort.outcome.kind == "binary"
        return {"score": scores} if is_binary else dict(figures_of(cohort.outcome).columns(scores))

    tables = [
        pd.DataFrame(
            {"method": name, "repeat": repeat, "fold": folds, **rows, **answers(held.scores[repeat]), **visit}
        )
        for name, held in held_out.items()
        for repeat, folds in enumerate(split.folds)
    ]
    return pd.concat(tables, ignore_index=True)


def describe_method(
    method: Method, measured: MeasuredCohort, fits: list[Choices], patterns: np.ndarray | None
) -> MethodDescription:
    assert patterns is not None
    names = measured.names(method)
    grid = {**method.grid, "k": method.counts} if method.counts else method.grid
    return MethodDescription(
        summary=method.summary,
        recipes=list(measured.recipes.get(method.name, ())),
        feature_count=len(names),
        grid={setting: list(values) for setting, values in grid.items()},
        max_rows=method.max_rows,
        severity=method.severity,
        is_own=method.is_own,
        fits=fits,
        leading_features=leading_features(patterns, names),
    )


def predictors_of(cohort: Cohort) -> Predictors | None:
    if not cohort.predictors:
        return None
    return Predictors(used=list(cohort.predictors), unused=cohort.unused, on_trust=list(cohort.on_trust))
