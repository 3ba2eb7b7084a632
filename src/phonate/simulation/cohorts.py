"""Writing a simulated cohort: a folder of recordings and its table."""

import datetime
import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from phonate.audio.encode import encode
from phonate.cohort.cohort import TABLE_NAME
from phonate.cohort.outcome import KINDS
from phonate.core.arguments import argument
from phonate.core.errors import UsageError
from phonate.core.files import PathLike
from phonate.core.options import require_within
from phonate.core.outputs import Outputs
from phonate.core.parallel import Workers
from phonate.core.progress import track
from phonate.core.spreadsheet import column_names, write_csv
from phonate.core.wording import listed
from phonate.simulation.mpower_export import write_export
from phonate.simulation.tasks import TASKS, record_task, with_rhythm
from phonate.simulation.voices import (
    DIAGNOSES,
    SEVERITY_SD,
    Person,
    draw_diagnosed_person,
    draw_person,
    draw_rated_person,
    on_one_day,
)

_FIRST_DAY, _BETWEEN_VISITS = datetime.date(2025, 1, 6), datetime.timedelta(weeks=4)
_SHORTEST_UTTERANCE_S = 3
_FIRST_HEADER = "person,file,parkinsons,age,sex,device,severity,mood_frequency,depressed,simulated"
_COLUMNS = {
    "binary": _FIRST_HEADER.split(","),
    "score": ["person", "file", "severity", "age", "sex", "device", "simulated"],
    "groups": ["person", "file", "diagnosis", "age", "sex", "device", "simulated"],
}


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
    outcome: str = "binary",
    people: int = 60,
    recordings: int = 1,
    visits: int = 1,
    drift: float = 0.0,
    tasks: str | Sequence[str] = (),
    effect: float = 1.0,
    confounding: float = 0.0,
    case_share: float = 0.5,
    seconds: float = 10.0,
    rate: int = 44_100,
    layout: str = "plain",
    seed: int = 0,
    jobs: int | None = None,
) -> Path:
    """Write a cohort of simulated voices, whose truth is known. Its table marks every row as simulated.

    Parameters
    ----------
    directory : path
        The folder to write to.
    outcome : {"binary", "groups", "score"}
        "binary" gives cases and controls in the column `parkinsons`. "groups" gives three groups of one size in
        `diagnosis`. With "score", everyone has Parkinson's and the voice follows `severity`.
    people : int
        How many people.
    recordings : int
        The takes of each person at each visit. For an mPower export it is the mean.
    visits : int
        The visits of each person, four weeks apart. The takes of one visit agree better than visits do.
    drift : float
        How far the cases' voices worsen by the last visit, where 1 is as far as a typical illness moves them. The
        table's column `drift` holds that truth, and a simulated `severity` as outcome rises with it.
    tasks : str or list of str
        What everyone records, from "vowel", "a", "i", "u", "syllables" and "speech"; by default the vowel.
    effect : float
        How much illness and mood change the voice, where 0 is not at all.
    confounding : float
        At 1, cases are 20 years older, and more often male and on one phone.
    case_share : float
        The share of people with Parkinson's, from 0 to 1.
    seconds : float
        The length of each recording, in seconds.
    rate : int
        The sample rate, in Hz.
    layout : {"plain", "mpower"}
        "mpower" writes the same people as an mPower export, with its gaps, for `import_mpower`.
    seed : int
        The seed of all random choices.
    jobs : int
        The number of worker processes; by default one for each core.

    Returns
    -------
    pathlib.Path
        The cohort's table, or the folder of an mPower export.

    Examples
    --------
    >>> phonate.simulate("few", people=2, seconds=2, rate=16000).name
    'cohort.csv'
    """
    require_within(people=people, recordings=recordings, effect=effect, confounding=confounding)
    require_within(case_share=case_share, seconds=seconds, rate=rate, seed=seed)
    require_within(visits=visits, drift=drift)
    if drift and visits == 1:
        raise UsageError(f"{argument('drift')} needs two {argument('visits')} or more.")
    if visits > 1 and layout == "mpower":
        raise UsageError(f"{argument('visits')} is for the plain layout. An mPower export has its own dates.")
    if outcome not in KINDS or (outcome != "binary" and layout == "mpower"):
        raise UsageError(
            f"{argument('outcome')} must be {' or '.join(KINDS)}, and binary for an mPower export."
        )
    tasks = list(dict.fromkeys([tasks] if isinstance(tasks, str) else tasks))
    if not set(tasks) <= set(TASKS) or (tasks and layout == "mpower"):
        raise UsageError(
            f"The plain layout can simulate the tasks {listed(TASKS)}, and the mPower layout none."
        )
    if {"syllables", "speech"} & set(tasks) and seconds < _SHORTEST_UTTERANCE_S:
        raise UsageError(
            f"Syllables and speech need {argument('seconds')} of {_SHORTEST_UTTERANCE_S} or more."
        )
    writers: dict[str, Callable[..., Path]] = {
        "plain": partial(_write_plain, columns=_COLUMNS[outcome], visits=visits, drift=drift, tasks=tasks),
        "mpower": write_export,
    }
    if layout not in writers:
        raise UsageError(f"{argument('layout')} must be {' or '.join(writers)}, not {layout!r}.")
    random = np.random.default_rng(seed)
    places, sizes = random.permutation(people), {"effect": effect, "confounding": confounding}
    if outcome == "score":
        drawn = [draw_rated_person(random, **sizes) for _ in places]
    elif outcome == "groups":
        drawn = [
            draw_diagnosed_person(random, DIAGNOSES[place % len(DIAGNOSES)], **sizes) for place in places
        ]
    else:
        drawn = [
            draw_person(random, parkinsons=bool(place < round(case_share * people)), **sizes)
            for place in places
        ]
    if tasks:
        drawn = [with_rhythm(person, random, effect) for person in drawn]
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
    columns: Sequence[str],
    recordings: int,
    visits: int,
    drift: float,
    tasks: Sequence[str],
    seconds: float,
    rate: int,
    seed: int,
    workers: Workers,
) -> Path:
    SIMULATED.require_room(directory)
    names = [f"sim{number:0{max(3, len(str(len(people))))}d}" for number in range(1, len(people) + 1)]
    takes = [
        take
        for number, (name, person) in enumerate(zip(names, people, strict=True))
        for take in _takes(name, person, (seed, number), recordings, visits, drift)
    ]
    if tasks:
        takes = [_of_task(take, task) for take in takes for task in tasks]
    files = workers.map(partial(_flac, seconds=seconds, rate=rate), takes)
    with SIMULATED.writing(directory) as scratch:
        (scratch / "audio").mkdir()
        for content, take in zip(track(files, "Simulating", len(takes)), takes, strict=True):
            (scratch / str(take.row["file"])).write_bytes(content)
        table = pd.DataFrame([take.row for take in takes])
        if "parkinsons" not in columns and "drift" in table:
            table["severity"] += SEVERITY_SD * table["drift"]
        write_csv(
            table[[*columns, *["visit", "date", "drift"] * (visits > 1), *["task"] * bool(tasks)]],
            scratch / TABLE_NAME,
        )
    return directory / TABLE_NAME


class _Take(NamedTuple):
    person: Person
    seed: tuple[int, ...]
    row: dict[str, object]


def _takes(
    name: str, person: Person, seed: tuple[int, int], recordings: int, visits: int, drift: float
) -> Iterator[_Take]:
    """Without visits, each recording is made on a day of its own."""
    days = np.random.default_rng((*seed, 0, 1))
    for visit in range(visits):
        speaker, when = person, {}
        if visits > 1:
            worsening = drift * visit / (visits - 1) if person.parkinsons else 0.0
            speaker = on_one_day(person, days, worsening=worsening)
            when = {"visit": visit + 1, "date": _FIRST_DAY + visit * _BETWEEN_VISITS, "drift": worsening}
        for number in range(visit * recordings + 1, (visit + 1) * recordings + 1):
            yield _Take(speaker, (*seed, number), _row(name, f"audio/{name}_{number}.flac", person) | when)


def _of_task(take: _Take, task: str) -> _Take:
    file = str(take.row["file"]).replace(".flac", f"_{task}.flac")
    return _Take(take.person, (*take.seed, 1 + TASKS.index(task)), take.row | {"file": file, "task": task})


def _flac(take: _Take, *, seconds: float, rate: int) -> bytes:
    task, random = str(take.row.get("task", "vowel")), np.random.default_rng(take.seed)
    return encode(record_task(task, take.person, random, seconds=seconds, rate=rate))


def _row(name: str, file: str, person: Person) -> dict[str, object]:
    return {
        "person": name,
        "file": file,
        "parkinsons": int(person.parkinsons),
        "diagnosis": DIAGNOSES[person.parkinsons + 2 * person.other_disorder],
        "age": person.age,
        "sex": person.sex,
        "device": person.device,
        "severity": person.severity,
        "mood_frequency": person.mood_frequency,
        "depressed": int(person.depressed),
        "simulated": "yes",
    }
