"""From an mPower export to one cohort table."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from phonate.cohort.mpower import schema, surveys
from phonate.cohort.mpower.audio_files import AudioFiles, export_files, is_mapping
from phonate.cohort.mpower.demographics import read_people
from phonate.cohort.mpower.recordings import read_voice, with_files
from phonate.cohort.mpower.tables import find_tables, read_records
from phonate.cohort.mpower.tally import Tally
from phonate.core.arguments import argument
from phonate.core.errors import UsageError
from phonate.core.files import PathLike, existing_path
from phonate.core.options import require_within
from phonate.core.outputs import record_table, require_replaceable
from phonate.core.spreadsheet import column_names, write_csv

_COLUMNS = (
    *("person", "file", "age", "sex", "device", "parkinsons", "depressed", "mood_frequency"),
    *(
        "severity",
        "severity_no_mood",
        "severity_part2",
        "smoked",
        "medication_timing",
        "room_file",
        "simulated",
    ),
)
_TARGETS = {
    "parkinsons": "cases and controls",
    "depressed": "cases and controls",
    "mood_frequency": "a score from 0 to 4",
    "severity": "a score, the UPDRS survey's total",
    "severity_no_mood": "a score, that total less its mood item",
    "severity_part2": "a score, its motor items' total",
}
_SURVEYS = {schema.PDQ8: surveys.read_moods, schema.UPDRS: surveys.read_severities}

Counts = dict[str, int]


@dataclass(frozen=True)
class Imported:
    """What `import_mpower` wrote, and what became of every row.

    Attributes
    ----------
    path : pathlib.Path
        The cohort table.
    people : int
        How many people it has.
    recordings : int
        How many rows it has.
    targets : dict
        For each column that a study can take as its target, the number of people who have a value.
    simulated : bool
        Whether the export was simulated.

    Examples
    --------
    >>> imported.path.name
    'mpower.csv'
    """

    path: Path
    people: int
    recordings: int
    simulated: bool
    tables: dict[str, Tally]
    """For each kind of table that was found, how many rows were kept and why the others were not."""
    matches: dict[str, Counts]
    """For each thing joined to the recordings, counts that add up to `recordings`."""
    targets: Counts
    """For each column that a study can take as its target, the people who have a value."""

    def summary(self) -> Iterator[str]:
        """Say how many rows were kept, and why the others were not.

        Returns
        -------
        iterator of str
            The lines that `phonate import mpower` prints.

        Examples
        --------
        >>> "People with each target:" in imported.summary()
        True
        """
        for kind in schema.TELLING_COLUMNS:
            tally = self.tables.get(kind)
            if tally is None:
                yield f"No {kind} table was found, so its columns are left out."
                continue
            yield f"Rows of the {kind} table ({', '.join(tally.sources)}): {tally.rows:,}"
            dropped = {f"dropped: rows {reason}": count for reason, count in tally.dropped.items()}
            yield from _counted({"kept": tally.kept, **dropped})
        for subject, counts in self.matches.items():
            yield f"Recordings by {subject}: {self.recordings:,}"
            yield from _counted(counts)
        yield "People with each target:"
        yield from _counted({f"{name}: {_TARGETS[name]}": people for name, people in self.targets.items()})
        kind = "simulated recordings" if self.simulated else "recordings"
        yield f"Wrote {self.recordings:,} {kind} of {self.people:,} people to {self.path}"


def import_mpower(
    directory: PathLike,
    output: PathLike,
    *,
    audio: PathLike | None = None,
    window_days: float = schema.WINDOW_DAYS,
) -> Imported:
    """Join the tables and the audio of an mPower export into one cohort table.

    Parameters
    ----------
    directory : path
        The folder with the exported tables.
    output : path
        The .csv file to write. It gets one row for each recording whose audio is found.
    audio : path
        The recordings' folder, such as ~/.synapseCache; by default `directory`.
    window_days : float
        A recording gets the scores of its person's nearest complete surveys, if they lie within this many days
        before or after it.

    Returns
    -------
    Imported
        What was written, and what became of every row.

    Examples
    --------
    >>> export = phonate.simulate("export", layout="mpower", people=6, seconds=2, rate=16000)
    >>> imported = phonate.import_mpower(export, "mpower.csv")
    >>> imported.simulated
    True
    """
    require_within(window_days=window_days)
    folder, target = _folder(directory), Path(output).expanduser()
    audio_folder = folder if audio is None else _folder(audio)
    files = export_files(folder)
    _check_output(target)
    tables = find_tables(files)
    if schema.VOICE not in tables:
        raise UsageError(
            f"No table in {folder} has the columns {schema.PERSON} and {schema.VOWEL}. "
            "Save mPower's Voice Activity table there as CSV, TSV, xlsx or Parquet."
        )
    voice, tally = read_records(tables[schema.VOICE], read_voice)
    audio_files = files if audio_folder == folder else export_files(audio_folder)
    mappings = sorted({path for path in (*files, *audio_files) if is_mapping(path)})
    rows = with_files(voice, AudioFiles(audio_folder, audio_files, mappings), tally)
    if rows.empty:
        reasons = "; ".join(f"{count:,} rows {reason}" for reason, count in tally.dropped.items())
        raise UsageError(
            f"No recording in {audio_folder} can be used ({reasons}). Give the audio's folder with "
            f"{argument('audio')}: the Synapse client keeps it in ~/.synapseCache."
        )

    tallies = {schema.VOICE: tally}
    matches = {"room file": _split({"found": rows["room_file"].notna()}, "missing")}
    if schema.DEMOGRAPHICS in tables:
        medicated = voice["person"][voice["medication_timing"].isin(["before", "after"])]
        people, tallies[schema.DEMOGRAPHICS] = read_people(tables[schema.DEMOGRAPHICS], medicated)
        rows = rows.join(people, on="person")
        matches |= _demographic_matches(rows)
    for kind, read in _SURVEYS.items():
        if kind in tables:
            answered, tallies[kind] = read(tables[kind])
            scores = surveys.nearest_scores(rows, answered, window_days)
            matches[f"{kind} survey"] = _survey_matches(rows, answered, scores, window_days)
            rows = rows.join(scores)
    write_csv(_cohort_table(rows, target), target)
    record_table(target)
    targets = {name: rows["person"][rows[name].notna()].nunique() for name in _TARGETS if name in rows}
    return Imported(
        target, rows["person"].nunique(), len(rows), bool(rows["simulated"].any()), tallies, matches, targets
    )


def _folder(path: PathLike) -> Path:
    if not existing_path(path).is_dir():
        raise UsageError(f"{path} is a file. Give the folder that holds it.")
    return existing_path(path).resolve()


def _check_output(target: Path) -> None:
    if target.suffix.lower() != ".csv" or target.is_dir():
        raise UsageError(
            f"The cohort is written as one CSV file. Give {argument('output')} a name such as cohort.csv, not {target}."
        )
    require_replaceable(target, _is_imported_table)


def _is_imported_table(path: Path) -> bool:
    return {"person", "file", "medication_timing"} <= set(column_names(path)) <= set(_COLUMNS)


def _demographic_matches(rows: pd.DataFrame) -> dict[str, Counts]:
    diagnoses = {
        "Parkinson's": rows["parkinsons"] == 1,
        "control": rows["parkinsons"] == 0,
        "unknown: the person's answers contradict each other": rows["contradicted"].eq(True),
    }
    people = {
        "matched": rows["disagrees"].eq(False),
        "matched, less the answers on which the person's rows differ": rows["disagrees"].eq(True),
    }
    return {
        "demographics": _split(people, "the person has none"),
        "diagnosis": _split(diagnoses, "unknown: not answered"),
    }


def _survey_matches(rows: pd.DataFrame, answered: pd.DataFrame, scores: pd.DataFrame, days: float) -> Counts:
    groups = {
        f"matched within {days:g} days": scores.notna().all(axis=1),
        "the person has none that was kept": ~rows["person"].isin(answered["person"]),
        "the recording has no date": rows["time"].isna(),
    }
    return _split(groups, f"the nearest is over {days:g} days away, outside the window")


def _split(groups: dict[str, pd.Series], rest: str) -> Counts:
    """How many rows are in each group. A row counts in the first that fits it."""
    names = np.select([mask.to_numpy(bool) for mask in groups.values()], list(groups), rest)
    return {name: int((names == name).sum()) for name in (*groups, rest)}


def _cohort_table(rows: pd.DataFrame, target: Path) -> pd.DataFrame:
    table = rows.sort_values(["person", "time", "record", "vowel"])
    table = table[[name for name in _COLUMNS if name in table]].drop(columns="simulated")
    # Relative where the audio lies below the table, so that the two can move together.
    home = f"{target.parent.resolve().as_posix()}/"
    for name in ("file", "room_file"):
        table[name] = table[name].map(lambda path: path.as_posix().removeprefix(home), na_action="ignore")
    if rows["simulated"].any():
        table["simulated"] = rows["simulated"].map({True: "yes", False: "no"})
    return table.convert_dtypes()


def _counted(counts: Counts) -> Iterator[str]:
    return (f"{count:>9,}  {name}" for name, count in counts.items() if count)
