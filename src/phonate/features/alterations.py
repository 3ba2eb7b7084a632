"""Changes of room and equipment: the ordinary ones under which a study tries its model, and those for training."""

from __future__ import annotations  # so that screening does not load numpy.random

import zlib
from dataclasses import dataclass

import numpy as np

from phonate.audio import surroundings
from phonate.audio.signal import Audio
from phonate.features.default.copies import DIRECT_DB, copy_of


@dataclass(frozen=True)
class Alteration:
    """The cache knows it by its fields, so its settings are fields."""

    name: str

    def __call__(self, audio: Audio) -> Audio:
        """A recording is always altered in the same way, and no other alteration or copy draws the same numbers."""
        seed = [zlib.crc32(audio.samples.data), zlib.crc32(self.name.encode())]
        return self._altered(audio, np.random.default_rng(seed))

    def _altered(self, audio: Audio, random: np.random.Generator) -> Audio:
        raise NotImplementedError


@dataclass(frozen=True)
class Room(Alteration):
    distance_m: float
    rt60_s: float = 0.5
    volume_m3: float = 45

    @property
    def direct_db(self) -> float:
        """The direct sound equals the echo at Sabine's critical distance, and falls 6 dB as the distance doubles."""
        critical_m = 0.057 * np.sqrt(self.volume_m3 / self.rt60_s)
        return float(20 * np.log10(critical_m / self.distance_m))

    def _altered(self, audio: Audio, random: np.random.Generator) -> Audio:
        return surroundings.in_room(audio, random, rt60_s=self.rt60_s, direct_db=self.direct_db)


@dataclass(frozen=True)
class Microphone(Alteration):
    ripple_db: float = 2
    cutoff_hz: float = 150

    def _altered(self, audio: Audio, random: np.random.Generator) -> Audio:
        return surroundings.through_microphone(
            audio, random, ripple_db=self.ripple_db, cutoff_hz=self.cutoff_hz
        )


@dataclass(frozen=True)
class Noise(Alteration):
    below_db: float = 30

    def _altered(self, audio: Audio, random: np.random.Generator) -> Audio:
        return surroundings.with_noise(audio, random, below_db=self.below_db)


@dataclass(frozen=True)
class Codec(Alteration):
    bit_rate: int = 24_000

    def _altered(self, audio: Audio, random: np.random.Generator) -> Audio:
        return surroundings.through_codec(audio, bit_rate=self.bit_rate)


@dataclass(frozen=True)
class TrainingCopy(Alteration):
    direct_db: float

    def _altered(self, audio: Audio, random: np.random.Generator) -> Audio:
        return copy_of(audio, random, self.direct_db)


TRAINING_COPIES = tuple(TrainingCopy(f"copy-{place}", db) for place, db in enumerate(DIRECT_DB))
"""For feature sets outside the graph, whose own features of copies come from `features_of_copies`."""
ALTERATIONS = (
    Room("room-30cm", distance_m=0.3),
    Room("room-60cm", distance_m=0.6),
    Microphone("microphone"),
    Noise("noise"),
    Codec("codec"),
)
