"""Results kept by the content of the audio and by what was asked of it."""

import hashlib
import io
import json
import os
import zlib
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from phonate.audio.advice import NOTES, PROMPTS, REFUSALS, UTTERANCE_NOTES, UTTERANCE_REFUSALS, WRONG_TASKS
from phonate.core.files import atomic_file, cache_directory, sweep_leftovers
from phonate.core.progress import log
from phonate.features.facts import Facts
from phonate.graph.run import graph_path

# Goes up when decoding, trimming, the fingerprint, the copies or the facts of a job change.
_READING_VERSION = 3
_SHARD, _ENTRY = "[0-9a-f]" * 2, "[0-9a-f]" * 62


@dataclass(frozen=True)
class JobResult:
    """What a job made of one recording: `values` and `facts`, or the `reason` why there are none."""

    values: np.ndarray | None = None
    facts: Facts | None = None
    reason: str | None = None
    message: str | None = None


class FeatureCache:
    """One checksummed file per entry, renamed into place: a crash or a second run cannot leave half of one."""

    def __init__(self, channel: int | None = None) -> None:
        self._channel = channel
        self.folder = cache_directory() / "features"
        self._writable = True

    def has(self, digest: str, job: object) -> bool:
        return os.access(self._path(digest, job), os.R_OK)

    def get(self, digest: str, job: object) -> JobResult | None:
        path = self._path(digest, job)
        try:
            entry = path.read_bytes()
        except OSError:
            return None
        if entry[:4] != _checksum(path, entry[4:]):
            return None
        body = io.BytesIO(entry[4:])
        fields = json.loads(body.readline())
        values = body.read()
        return JobResult(np.frombuffer(values, "<f4") if values else None, **fields)

    def put(self, digest: str, job: object, outcome: JobResult) -> None:
        if not self._writable:
            return
        fields = {"facts": outcome.facts, "reason": outcome.reason, "message": outcome.message}
        values = b"" if outcome.values is None else outcome.values.astype("<f4").tobytes()
        body = json.dumps(fields).encode() + b"\n" + values
        path = self._path(digest, job)
        try:
            for folder in (self.folder, path.parent):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with atomic_file(path) as scratch:
                scratch.touch(mode=0o600)
                scratch.write_bytes(_checksum(path, body) + body)
        except OSError as error:
            self._writable = False
            log.warning(
                f"The cache at {self.folder} cannot be written ({error.strerror}); going on without it."
            )

    def usage(self) -> tuple[int, int]:
        """The number of entries and their size in bytes."""
        sizes = [path.stat().st_size for path in self._entries()]
        return len(sizes), sum(sizes)

    def clear(self) -> None:
        """Remove the entries, and nothing else that the folder may hold."""
        for path in self._entries():
            path.unlink(missing_ok=True)
        for shard in self.folder.glob(_SHARD):
            sweep_leftovers(shard)
            with suppress(OSError):
                shard.rmdir()

    def _entries(self) -> list[Path]:
        return [path for path in self.folder.glob(f"{_SHARD}/{_ENTRY}") if path.is_file()]

    def _path(self, digest: str, job: object) -> Path:
        key = hashlib.sha256(f"{_shared_key()} {digest} {self._channel} {job!r}".encode()).hexdigest()
        return self.folder / f"{key[:2]}/{key[2:]}"


def _checksum(path: Path, body: bytes) -> bytes:
    return zlib.crc32(body, zlib.crc32(path.name.encode())).to_bytes(4)


@cache
def _shared_key() -> str:
    """What decides every job's result, beside the job itself, which names its feature set's version."""
    from importlib.metadata import version

    graphs = [
        zlib.crc32(graph_path(name).read_bytes()) for name in ("voice", "microphone", "syllables", "speech")
    ]
    words = (REFUSALS, NOTES, UTTERANCE_REFUSALS, UTTERANCE_NOTES, WRONG_TASKS, PROMPTS)
    parts = (_READING_VERSION, *map(version, ("av", "soundfile", "soxr")), graphs, words)
    return hashlib.sha256(repr(parts).encode()).hexdigest()
