"""The 62 names of GeMAPS, and their places among those of eGeMAPS."""

from phonate.features.standard.names import egemaps

EXTENDED_ONLY = ("spectralFlux", "mfcc", "F2bandwidth", "F3bandwidth", "equivalentSoundLevel")
POSITIONS = [i for i, name in enumerate(egemaps.NAMES) if not name.startswith(EXTENDED_ONLY)]

NAMES: tuple[str, ...] = tuple(egemaps.NAMES[i] for i in POSITIONS)
