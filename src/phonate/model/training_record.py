"""Who a model learnt from. This is kept beside the model and never in it, since it shows who took part."""

import hashlib
from dataclasses import dataclass, fields
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

import numpy as np

from phonate.model.calibrations import AnyCalibration, Calibration

FILE_NAME = "training-record.npz"


@dataclass(frozen=True, eq=False, repr=False)
class TrainingRecord:
    """`signatures` has a row for each recording, and so have the four arrays after it."""

    model_digest: np.ndarray
    columns: np.ndarray
    """The places, among a table's predictors, of those in `signatures`. Empty for audio."""
    signatures: np.ndarray
    """Audio fingerprints, or some of a table's values."""
    ids: np.ndarray
    labels: np.ndarray
    ages: np.ndarray
    sexes: np.ndarray

    def save(self, path: Path) -> None:
        with ZipFile(path, "w") as archive:
            for field in fields(self):
                # Unlike np.savez, this writes no date, so that the same study is the same bytes.
                with archive.open(ZipInfo(f"{field.name}.npy"), "w", force_zip64=True) as entry:
                    np.lib.format.write_array(entry, getattr(self, field.name), allow_pickle=False)


def model_digest(graph: bytes, calibration: AnyCalibration) -> np.ndarray:
    """A recalibrated model has the same graph, but has learnt from more people."""
    fitted = float(calibration.cutoff).hex() if isinstance(calibration, Calibration) else repr(calibration)
    return np.array(hashlib.sha256(graph + fitted.encode()).hexdigest())


def read_record(folder: Path) -> TrainingRecord | None:
    """None if the folder has none that can be read."""
    try:
        with (folder / FILE_NAME).open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            return TrainingRecord(**{field.name: arrays[field.name] for field in fields(TrainingRecord)})
    except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile):
        return None
