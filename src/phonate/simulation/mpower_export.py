"""Writing a simulated export: four tables, and ALAC audio laid out as in the Synapse client's cache."""

import json
import zlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from phonate.audio.encode import encode
from phonate.cohort.locate import files_below
from phonate.cohort.mpower import schema
from phonate.cohort.mpower.audio_files import CLIENT_CACHE
from phonate.cohort.mpower.tables import may_be_table
from phonate.core.errors import UsageError
from phonate.core.outputs import Outputs
from phonate.core.parallel import Workers
from phonate.core.progress import track
from phonate.core.spreadsheet import write_csv
from phonate.simulation import mpower_tables
from phonate.simulation.voices import Person, record, record_room

_TABLE_NAMES = ("voice.csv", "demographics.csv", "pdq8.csv", "updrs.csv")
_CACHE = "synapseCache"
_AUDIO_ENDING = f"-{schema.SIMULATED}.tmp"
_COUNTDOWN_S = 5.0
_FAULTY_FILES = 0.01


def write_export(
    directory: Path,
    people: Sequence[Person],
    *,
    recordings: int,
    seconds: float,
    rate: int,
    seed: int,
    workers: Workers,
) -> Path:
    """Write the export of `people`, who make `recordings` each on average, and return its folder."""
    outputs = Outputs("simulated-export", _TABLE_NAMES, _unrecorded_export)
    _require_no_real_export(directory)
    outputs.require_room(directory)
    random = np.random.default_rng([seed, 0, 1])  # apart from the streams that draw people and visits
    participants = mpower_tables.enrol(people, random)
    tables = [
        mpower_tables.demographics_table(participants, random),
        mpower_tables.pdq8_table(participants, random),
        mpower_tables.updrs_table(participants, random),
    ]
    voice = mpower_tables.voice_table(participants, recordings, random)
    by_code = {one.code: one.person for one in participants}
    visits = [(by_code[code], (seed, row, 2)) for row, code in enumerate(voice[schema.PERSON])]
    missing = mpower_tables.some(len(voice), _FAULTY_FILES, random)
    broken, no_room = np.roll(missing, 1), np.roll(missing, 2)  # as many again, on other rows
    files = workers.map(partial(_alac_files, seconds=seconds, rate=rate), visits)
    with outputs.writing(directory) as scratch:
        for row, (vowel, room) in enumerate(track(files, "Simulating", len(visits))):
            if not missing[row]:
                # MP4 keeps its index at the end, so a download that was cut short cannot be decoded.
                content = vowel[: len(vowel) // 2] if broken[row] else vowel
                _store(scratch, voice[schema.VOWEL][row], schema.VOWEL, content)
            if not no_room[row]:
                _store(scratch, voice[schema.COUNTDOWN][row], schema.COUNTDOWN, room)
        for name, table in zip(_TABLE_NAMES, [voice, *tables], strict=True):
            write_csv(table, scratch / name)
    return directory


def _unrecorded_export(directory: Path) -> list[Path]:
    audio = list(directory.glob(f"{_CACHE}/*/*/*{_AUDIO_ENDING}"))
    tables = [path for name in _TABLE_NAMES if (path := directory / name).is_file() and not _is_foreign(path)]
    return [*tables, *audio, *(path.with_name(".cacheMap") for path in audio)]


def _require_no_real_export(directory: Path) -> None:
    """Real tables or downloads must be neither replaced nor mixed with simulated ones."""
    foreign = [path for path in sorted(directory.glob("*")) if _is_foreign(path)]
    foreign += [path for path in files_below(directory / _CACHE) if not path.name.endswith(_AUDIO_ENDING)]
    if foreign:
        raise UsageError(
            f"{foreign[0]} is not simulated, and may be part of a real export. Choose another folder."
        )


def _is_foreign(path: Path) -> bool:
    if path.name not in _TABLE_NAMES:
        return path.name == CLIENT_CACHE or may_be_table(path)
    rows = path.read_bytes().splitlines()[1:]
    return not rows or not all(mpower_tables.APP_VERSION.encode() in row for row in rows)


def _alac_files(visit: tuple[Person, tuple[int, ...]], *, seconds: float, rate: int) -> tuple[bytes, bytes]:
    person, seed = visit
    random = np.random.default_rng(seed)
    vowel = record(person, random, seconds=seconds, rate=rate)
    room = record_room(person, random, seconds=min(seconds, _COUNTDOWN_S), rate=rate)
    return encode(vowel, container="ipod", codec="alac"), encode(room, container="ipod", codec="alac")


def _store(export: Path, handle: int, column: str, content: bytes) -> None:
    folder = export / _CACHE / str(handle % 1000) / str(handle)
    folder.mkdir(parents=True)
    # Named by content, so that a table imported before the folder was simulated again finds no wrong voice.
    name = f"{column}-{zlib.crc32(content):08x}{_AUDIO_ENDING}"
    (folder / name).write_bytes(content)
    (folder / ".cacheMap").write_text(json.dumps({name: "2016-03-03T00:00:00.000Z"}))
