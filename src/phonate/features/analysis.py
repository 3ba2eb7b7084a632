"""One recording and the analyses already made of it."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from phonate.audio.signal import Audio

T = TypeVar("T")


class Analysis:
    """Lets several feature sets share work: each step runs once for each set of arguments."""

    def __init__(self, audio: Audio, f0_hz: float | None = None) -> None:
        self.audio = audio
        self.f0_hz = f0_hz
        """The pitch that the take finder heard, if this is one of its takes."""
        self._done: dict[Hashable, Any] = {}

    def of(self, step: Callable[..., T], *arguments: Hashable) -> T:
        """The result of ``step(self, *arguments)``. Callers must not change it in place."""
        key = (step, arguments)
        if key not in self._done:
            self._done[key] = step(self, *arguments)
        return self._done[key]
