"""The folder of a study, a validation or a replication: which files are phonate's."""

import json
from collections.abc import Iterator
from pathlib import Path
from zipfile import is_zipfile

from phonate.core.errors import UsageError
from phonate.core.files import PathLike
from phonate.core.outputs import Outputs
from phonate.core.spreadsheet import column_names
from phonate.model import training_record

# Every figure that a report can draw, so that a user's file of the same name is noticed before the work.
FIGURES = (
    *("auc", "roc", "predictive-value", "calibration", "decision", "features"),
    *("adjusted-auc", "added-value", "identity", "hold-out", "people-by-*", "score-by-*", "permuted-*"),
    *("error", "estimates", "bland-altman", "pairs"),
    *("c-gamma-*", "severity-by-*"),
    "clinical-features",  # version 0.1.0 drew this
)
RECALIBRATED = "recalibrated.phonate"
_FORMAT_1_PREDICTIONS = ["method", "repeat", "fold", "person", "file", "label", "score"]


def _unrecorded_report(folder: Path) -> Iterator[Path]:
    try:
        results = json.loads((folder / "results.json").read_bytes())
        kind, _ = results["kind"], results["versions"]["phonate"]
    except (OSError, ValueError, TypeError, KeyError):
        return
    yield folder / "results.json"
    if column_names(folder / "predictions.csv") == _FORMAT_1_PREDICTIONS:
        yield folder / "predictions.csv"
    if kind == "study" and is_zipfile(folder / "model.phonate"):
        yield folder / "model.phonate"
    report = folder / "report.html"
    page = report.read_bytes() if report.is_file() else b""
    if b"Made with phonate" in page:
        yield report
        for figure in filter(Path.is_file, folder.glob("figures/*.svg")):
            # The page holds each of its figures, with the figure's name in front of every id.
            drawing = figure.read_bytes().partition(b"<svg ")[2]
            if drawing and _without_prefix(drawing, figure.stem) in _without_prefix(page, figure.stem):
                yield figure


def _without_prefix(markup: bytes, name: str) -> bytes:
    return markup.replace(f"{name}-".encode(errors="replace"), b"")


REPORT = Outputs(
    "report",
    (
        *(
            "report.html",
            "results.json",
            "predictions.csv",
            "model.phonate",
            RECALIBRATED,
            training_record.FILE_NAME,
        ),
        *(f"figures/{name}.svg" for name in FIGURES),
    ),
    _unrecorded_report,
)


def require_no_model(directory: PathLike) -> None:
    """A study's results would be lost, and its model would seem to have earned another run's figures."""
    if (Path(directory) / "model.phonate").exists():
        raise UsageError(
            f"{directory} holds a study's model, whose report this would replace. Choose another folder."
        )
