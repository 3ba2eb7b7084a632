"""Judging a cohort's recordings together with those of their rooms, as the app and screening do."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from phonate.core.progress import log
from phonate.features.batch import Batch
from phonate.features.cache import JobResult
from phonate.features.jobs import Inspect, InspectRoom
from phonate.graph import limits, utterance
from phonate.graph.run import Room

# No gate objects to a room this far below the voice, so the recording need not be analysed again.
_HARMLESS_DB = max(limits.MIN_VOICE_OVER_NOISE_DB, utterance.MIN_VOICE_OVER_NOISE_DB) + 1


def inspected_rooms(paths: pd.Series, batch: Batch) -> pd.DataFrame:
    """For each recording whose room can be read: its `room_dbfs`, and the gate's `dbfs` and `too_loud`."""
    paths = paths.dropna()
    files = list(dict.fromkeys(paths))  # the takes of a visit share one
    batch = batch if batch.channel is None else replace(batch, channel=None)
    found = dict(zip(files, (one for (one,) in batch.run(files, [InspectRoom()], "Rooms")), strict=True))
    if unread := [file for file in files if found[file].reason]:
        log.warning(
            f"{len(unread):,} of the recordings of rooms cannot be read, so their takes are judged without them. "
            f"The first is {unread[0]}."
        )
    facts = {row: found[file].facts for row, file in paths.items() if found[file].facts}
    return pd.DataFrame(list(facts.values()), list(facts), ["room_dbfs", "dbfs", "too_loud"])


def in_their_rooms(
    verdicts: Sequence[JobResult],
    recordings: pd.DataFrame,
    kinds: np.ndarray,
    rooms: pd.DataFrame,
    batch: Batch,
) -> list[JobResult]:
    """From the gate's `verdicts` on the `recordings` alone to those with their `inspected_rooms`."""
    verdicts, doubtful = list(verdicts), {}
    places = recordings.index.get_indexer(rooms.index)
    for place, room in zip(places, map(Room, rooms["dbfs"], rooms["too_loud"]), strict=True):
        if (facts := verdicts[place].facts) is None:
            continue
        if room.too_loud or facts["level_dbfs"] - room.dbfs < _HARMLESS_DB:
            doubtful[place] = Inspect(kinds[place], room=room)
        else:
            noise_dbfs = float(np.fmax(facts["noise_dbfs"], room.dbfs))
            verdicts[place] = replace(verdicts[place], facts=facts | {"noise_dbfs": noise_dbfs})
    if doubtful:
        paths = recordings["path"].iloc[list(doubtful)].tolist()
        again = batch.run_each(paths, list(doubtful.values()), "Checking in loud rooms")
        for place, verdict in zip(doubtful, again, strict=True):
            verdicts[place] = verdict
    return verdicts
