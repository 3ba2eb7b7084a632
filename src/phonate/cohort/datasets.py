"""Public cohorts, downloaded and written as a ready table."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pooch

from phonate.cohort.cohort import TABLE_NAME
from phonate.cohort.read import read_cohort
from phonate.core.errors import UsageError
from phonate.core.files import PathLike
from phonate.core.outputs import Outputs
from phonate.core.progress import log
from phonate.core.spreadsheet import write_csv


@dataclass(frozen=True)
class Dataset:
    credit: str
    files: Mapping[str, tuple[str, str]]
    """Each file's address and SHA-256. Zip files are unpacked."""
    table: str
    sheet: str
    target: str
    positive: str
    recording: str
    """The column that names each person's one recording."""


_FIGSHARE = "https://ndownloader.figshare.com/files"
DATASETS = {
    "uams": Dataset(
        credit="Prior et al. 2023, doi:10.6084/m9.figshare.23849127.v1, CC BY 4.0",
        files={
            "PD_AH.zip": (
                f"{_FIGSHARE}/41836710",
                "58cb6cc7e5cbc4d714de313b1ff8c612b13ddde4f096f5925593a8d9b3e9ca33",
            ),
            "HC_AH.zip": (
                f"{_FIGSHARE}/41836713",
                "b380943e2b49d15a3ff4b13fe2bc4aad50cf42d3a45a3239b14f26b8ba36f7db",
            ),
            "Demographics_age_sex.xlsx": (
                f"{_FIGSHARE}/41836707",
                "af622ccbd8b8051f19326688ad4138c4c72983f4b21aaae3ca58f6e1566a7305",
            ),
        },
        table="Demographics_age_sex.xlsx",
        sheet="Parselmouth",
        target="Label",
        positive="PwPD",
        recording="Sample ID",
    )
}


def download_dataset(name: str, directory: PathLike) -> Path:
    """Fetch a public cohort into `directory`, and return the path of its table."""
    dataset = DATASETS.get(name.lower())
    if dataset is None:
        raise UsageError(f"There is no data set {name!r}. Choose from: {', '.join(DATASETS)}.")
    # Each zip file unpacks into a folder of its own name.
    names = (file.replace(".zip", "/*.wav") for file in dataset.files)
    outputs = Outputs(name.lower(), (TABLE_NAME, *names))
    outputs.require_room(directory)
    pooch.get_logger().setLevel("WARNING")
    with outputs.writing(directory) as scratch:
        for file, (address, digest) in dataset.files.items():
            log.info(f"Downloading {file}.")
            unpack = pooch.Unzip(extract_dir=".") if file.endswith(".zip") else None
            try:
                pooch.retrieve(address, f"sha256:{digest}", file, scratch, processor=unpack)
            except OSError as error:
                raise UsageError(
                    f"{file} could not be downloaded from {address}. Check the connection."
                ) from error
            except ValueError as error:
                raise UsageError(
                    f"{address} did not send the expected {file}: its checksum differs."
                ) from error
            if unpack:
                (scratch / file).unlink()
        write_csv(_ready_table(dataset, scratch), scratch / TABLE_NAME)
    log.info(f"Credit: {dataset.credit}.")
    return Path(directory) / TABLE_NAME


def _ready_table(dataset: Dataset, folder: Path) -> pd.DataFrame:
    column = dataset.recording
    cohort = read_cohort(
        folder / dataset.table,
        sheet=dataset.sheet,
        target=dataset.target,
        positive=dataset.positive,
        person=column,
        file=column,
    )
    for exclusion in cohort.excluded:
        log.warning(f"Left out {exclusion.file}: {exclusion.message}")
    rows = cohort.rows.assign(file=[path.relative_to(folder).as_posix() for path in cohort.rows["path"]])
    return rows.drop(columns="path").rename(columns={"label": "parkinsons"})
