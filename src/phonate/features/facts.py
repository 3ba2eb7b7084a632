"""What a job can find out about a recording, beside its features."""

from typing import TypedDict


class Facts(TypedDict, total=False):
    """Each job gives some of these. The cache keeps them as JSON, and what cannot be known is NaN."""

    # The file
    rate: int
    duration_s: float
    codec: str

    # The gate of any task
    notes: list[str]
    voice_start_s: float
    voice_stop_s: float
    voice_s: float
    longest_take_s: float
    level_dbfs: float
    noise_dbfs: float
    bandwidth_hz: float
    clipped_share: float

    # The gate of a held vowel
    takes: int
    max_phonation_s: float
    echo: float
    timbre: list[float]

    # A recording of the room: its overall level, and the fields of the gate's `Room`
    room_dbfs: float
    dbfs: float
    too_loud: bool

    # The task that the recording seems to be
    task: str | None
