"""How much one link may ask of the server."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from phonate.app.upload import RequestError

BURST = 100
REQUESTS_PER_S = 2.0
MAX_JSON_BYTES = 20_000


class LinkLimits:
    """A token bucket for each person, and one upload at a time. Use it from the event loop alone."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._buckets: dict[int, tuple[float, float]] = {}
        self._uploading: set[int] = set()

    def count_request(self, person_id: int) -> None:
        now = self._clock()
        left, then = self._buckets.get(person_id, (BURST, now))
        left = min(BURST, left + (now - then) * REQUESTS_PER_S)
        if left < 1:
            raise RequestError(429, "busy", "This link has made too many requests. Try again in a moment.")
        self._buckets[person_id] = (left - 1, now)

    @contextmanager
    def uploading(self, person_id: int) -> Iterator[None]:
        if person_id in self._uploading:
            raise RequestError(429, "busy", "This link is sending another recording. Try again in a moment.")
        self._uploading.add(person_id)
        try:
            yield
        finally:
            self._uploading.remove(person_id)
