"""The garbage collector's settings in the processes that phonate starts itself."""

import atexit
import gc

_OBJECTS_BETWEEN_SEARCHES = 20_000


def collect_rarely() -> None:
    """For a process that does one job and ends. The usual searches take a sixth of its time to start."""
    gc.set_threshold(_OBJECTS_BETWEEN_SEARCHES)
    atexit.register(gc.freeze)
