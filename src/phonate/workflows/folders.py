"""Which of a folder's files are recordings."""

from pathlib import Path

from phonate.cohort.locate import AUDIO_SUFFIXES, RARE_AUDIO_SUFFIXES, TABLE_SUFFIXES, files_below
from phonate.core.errors import UsageError
from phonate.core.progress import log
from phonate.features.batch import Batch
from phonate.features.jobs import Probe

# A file that is refused for one of these reasons is a recording all the same.
_REFUSALS_OF_AUDIO = ("too-long", "unsupported-rate")


def recordings_in(folder: Path, batch: Batch) -> list[Path]:
    """The files below `folder` that are named like audio or hold some. Every other file is named in the log."""
    files = files_below(folder)
    found = set(filter(_is_named_like_audio, files))
    unknown = [path for path in files if path not in found and path.suffix.lower() not in TABLE_SUFFIXES]
    for path, (outcome,) in zip(unknown, batch.run(unknown, [Probe()], "Opening other files"), strict=True):
        if outcome.facts or outcome.reason in _REFUSALS_OF_AUDIO:
            found.add(path)
    if skipped := [path.relative_to(folder).as_posix() for path in files if path not in found]:
        log.warning(
            f"Skipped {len(skipped):,} {'file' if len(skipped) == 1 else 'files'} in {folder} with no audio that "
            f"can be read: {', '.join(skipped)}"
        )
    if not found:
        raise UsageError(f"{folder} holds no recording. Check the path.")
    return sorted(found)


def _is_named_like_audio(path: Path) -> bool:
    suffix = path.suffix.lower()
    # mPower's downloads are named audio_audio.m4a-<random>.tmp.
    return suffix in AUDIO_SUFFIXES or suffix in RARE_AUDIO_SUFFIXES or ".m4a-" in path.name
