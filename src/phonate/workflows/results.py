"""A finished study or validation, and the files that it writes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from phonate.cohort.cohort import Cohort
from phonate.core.files import PathLike
from phonate.core.jsonable import write_json
from phonate.core.showing import Shown
from phonate.core.spreadsheet import write_csv
from phonate.core.version import __version__
from phonate.evaluation.crossvalidation import HeldOut
from phonate.evaluation.results import Results
from phonate.evaluation.splits import Split
from phonate.model import training_record
from phonate.model.model import Model
from phonate.workflows.report_folder import RECALIBRATED, REPORT, require_no_model

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "av", "onnxruntime")


@dataclass(frozen=True, eq=False, repr=False)
class Study(Shown):
    """A finished study or validation. `record` has its results as typed attributes."""

    record: Results
    predictions: pd.DataFrame
    model: Model | None = None
    recalibrated: Model | None = None
    """From a validation: the model with its score and threshold fitted to the new cohort."""

    @cached_property
    def results(self) -> dict[str, Any]:
        """The content of results.json."""
        return self.record.to_json()

    def save(self, directory: PathLike) -> Path:
        """Write the report, its figures, the results, the predictions and the model. Returns the report's path.

        They replace an earlier run's files, all together or not at all, and never a file of the user's.
        """
        from phonate.report.study import write_report

        if self.record.kind != "study":
            require_no_model(directory)
        with REPORT.writing(directory) as scratch:
            write_json(self.record.to_json(), scratch / "results.json")
            write_csv(self.predictions, scratch / "predictions.csv")
            write_report(self.record, scratch)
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


def predictions_of(cohort: Cohort, held_out: Mapping[str, HeldOut], split: Split) -> pd.DataFrame:
    """One row per method, repeat and recording."""
    visit = ["visit"] * ("visit" in cohort.visits)
    rows = cohort.rows[["person", "file", "label", *visit]]
    tables = [
        rows.assign(method=name, repeat=repeat, fold=assignment, score=held.scores[repeat])
        for name, held in held_out.items()
        for repeat, assignment in enumerate(split.folds)
    ]
    return pd.concat(tables, ignore_index=True)[
        ["method", "repeat", "fold", "person", "file", "label", "score", *visit]
    ]
