"""Writing a simulated cohort: a folder of recordings and its table."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from phonate.audio.encode import encode
from phonate.cohort.cohort import TABLE_NAME
from phonate.core.arguments import argument
from phonate.core.errors import UsageError
from phonate.core.files import PathLike
from phonate.core.options import require_within
from phonate.core.outputs import Outputs
from phonate.core.parallel import Workers
from phonate.core.progress import track
from phonate.core.spreadsheet import column_names, write_csv
from phonate.simulation.mpower_export import write_export
from phonate.simulation.voices import Person, draw_person, record

_FIRST_HEADER = "person,file,parkinsons,age,sex,device,severity,mood_frequency,depressed,simulated"


def _unrecorded_cohort(folder: Path) -> list[Path]:
    table = folder / TABLE_NAME
    if ",".join(column_names(table)) != _FIRST_HEADER:
        return []
    rows = table.read_bytes()
    return [table, *(path for path in folder.glob("audio/sim*_*.flac") if os.fsencode(path.name) in rows)]


SIMULATED = Outputs("simulation", (TABLE_NAME, "audio/sim[0-9]*_*.flac"), _unrecorded_cohort)


def simulate(
    directory: PathLike,
    *,
    people: int = 60,
    recordings: int = 1,
    effect: float = 1.0,
    confounding: float = 0.0,
    case_share: float = 0.5,
    seconds: float = 10.0,
    rate: int = 44_100,
    layout: str = "plain",
    seed: int = 0,
    jobs: int | None = None,
) -> Path:
    """Write `recordings` synthetic vowels of each of `people` into `directory`, and return their table's path.

    `effect` scales how much illness and mood change the voice: 0 is not at all. `confounding` makes cases
    older (by 20 years at 1), and more often male and on one phone. The table marks every row as simulated.

    `layout="mpower"` writes the same people as an mPower export, with its gaps and an uneven number of
    recordings each, and returns the folder, for `import_mpower`.
    """
    require_within(people=people, recordings=recordings, effect=effect, confounding=confounding)
    require_within(case_share=case_share, seconds=seconds, rate=rate, seed=seed)
    writers = {"plain": _write_plain, "mpower": write_export}
    if layout not in writers:
        raise UsageError(f"{argument('layout')} must be {' or '.join(writers)}, not {layout!r}.")
    random = np.random.default_rng(seed)
    is_case = random.permutation(people) < round(case_share * people)
    drawn = [
        draw_person(random, parkinsons=bool(case), effect=effect, confounding=confounding) for case in is_case
    ]
    return writers[layout](
        Path(directory),
        drawn,
        recordings=recordings,
        seconds=seconds,
        rate=rate,
        seed=seed,
        workers=Workers(jobs),
    )


def _write_plain(
    directory: Path,
    people: Sequence[Person],
    *,
    recordings: int,
    seconds: float,
    rate: int,
    seed: int,
    workers: Workers,
) -> Path:
    SIMULATED.require_room(directory)
    names = [f"sim{number:0{max(3, len(str(len(people))))}d}" for number in range(1, len(people) + 1)]
    visits = [
        (name, f"audio/{name}_{visit}.flac", person, (seed, number, visit))
        for number, (name, person) in enumerate(zip(names, people, strict=True))
        for visit in range(1, recordings + 1)
    ]
    files = workers.map(partial(_flac, seconds=seconds, rate=rate), [visit[2:] for visit in visits])
    with SIMULATED.writing(directory) as scratch:
        (scratch / "audio").mkdir()
        for content, (_, file, _, _) in zip(track(files, "Simulating", len(visits)), visits, strict=True):
            (scratch / file).write_bytes(content)
        write_csv(
            pd.DataFrame([_row(name, file, person) for name, file, person, _ in visits]), scratch / TABLE_NAME
        )
    return directory / TABLE_NAME


def _flac(visit: tuple[Person, tuple[int, ...]], *, seconds: float, rate: int) -> bytes:
    person, seed = visit
    return encode(record(person, np.random.default_rng(seed), seconds=seconds, rate=rate))


def _row(name: str, file: str, person: Person) -> dict[str, object]:
    return {
        "person": name,
        "file": file,
        "parkinsons": int(person.parkinsons),
        "age": person.age,
        "sex": person.sex,
        "device": person.device,
        "severity": person.severity,
        "mood_frequency": person.mood_frequency,
        "depressed": int(person.depressed),
        "simulated": "yes",
    }
