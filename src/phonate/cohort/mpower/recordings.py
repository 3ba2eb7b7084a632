"""The voice table's rows, and their files."""

import pandas as pd

from phonate.cohort.mpower import schema
from phonate.cohort.mpower.audio_files import AudioFiles
from phonate.cohort.mpower.cells import read_answers, read_handles, read_ids, read_texts
from phonate.cohort.mpower.tally import Tally
from phonate.cohort.mpower.times import read_times
from phonate.cohort.table import Table

_TIMINGS = {answer: timing for timing, answer in schema.MEDICATION_TIMINGS.items()}


def read_voice(table: Table) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "time": read_times(table),
            "vowel": read_handles(table, schema.VOWEL, required=True),
            "countdown": read_handles(table, schema.COUNTDOWN),
            "device": read_texts(table, schema.PHONE),
            "medication_timing": read_answers(table, schema.MEDICATION, _TIMINGS).astype(object),
            "simulated": read_ids(table, schema.APP).str.contains(schema.SIMULATED),
        }
    )


def with_files(rows: pd.DataFrame, audio: AudioFiles, tally: Tally) -> pd.DataFrame:
    """The rows that have one `file` of their own, with their `room_file` or None."""
    # Record ids are UUIDs. Any that were replaced by numbers could be mistaken for handles in a file's name.
    records = rows["record"].mask(rows["record"].isin({*rows["vowel"], *rows["countdown"]}), "")
    found = {
        column: [
            audio.find(handle, record, countdown=column == "countdown")
            for handle, record in zip(rows[column], records, strict=True)
        ]
        for column in ("vowel", "countdown")
    }
    rows = rows.assign(
        fitting=[len(paths) for paths in found["vowel"]],
        file=[paths[0] if paths else None for paths in found["vowel"]],
        room_file=[paths[0] if len(paths) == 1 else None for paths in found["countdown"]],
    )
    rows = tally.drop(rows, rows["fitting"] == 0, "whose audio is missing")
    rows = tally.drop(rows, rows["fitting"] > 1, "whose audio could be either of two different files")
    return tally.drop(rows, rows.duplicated("file", keep=False), "that share their audio with another record")
