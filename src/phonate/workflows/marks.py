"""Writing what was found in each recording, for checking in Praat."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from phonate.audio.decode import AudioSource, load_audio
from phonate.core.errors import AudioError, UsageError
from phonate.core.files import PathLike, atomic_file
from phonate.core.outputs import require_replaceable
from phonate.core.progress import log, track
from phonate.features.analysis import Analysis
from phonate.features.tasks import task_named
from phonate.features.textgrid import textgrid


def textgrid_of(audio: AudioSource, *, task: str = "vowel", channel: int | None = None) -> str:
    """Mark the takes of a recording, and any pauses, vowels and syllables, for viewing in Praat.

    Parameters
    ----------
    audio : recording
        A path, a file's bytes, an open binary file or an `Audio`.
    task : {"vowel", "syllables", "speech"}
        What was recorded.
    channel : int
        The channel to use, counting from 1. By default it is the one that sounds most like a microphone.

    Returns
    -------
    str
        The text of a TextGrid file, with times in seconds.

    Examples
    --------
    >>> print(phonate.textgrid_of("aaah.wav").splitlines()[1])
    Object class = "TextGrid"
    """
    analysis = Analysis(load_audio(audio, channel=channel))
    return textgrid(task_named(task).marks(analysis).tiers, analysis.audio.duration)


def write_textgrids(paths: Sequence[Path], directory: PathLike, *, task: str, channel: int | None) -> None:
    """One for each readable recording, under its name. One that differs may be a user's, so it is never replaced."""
    name, count = Counter(path.stem.casefold() for path in paths).most_common(1)[0]
    if count > 1:
        raise UsageError(
            f"{count} recordings are named {name!r}. Write their TextGrids to different folders."
        )
    for path in track(paths, "Marking", len(paths)):
        try:
            text = textgrid_of(path, task=task, channel=channel)
        except AudioError as error:
            log.warning(f"{path} gets no TextGrid. {error}")
        else:
            _write(Path(directory) / f"{path.stem}.TextGrid", text.encode())


def _write(target: Path, content: bytes) -> None:
    require_replaceable(target, lambda earlier: earlier.read_bytes() == content)
    with atomic_file(target) as scratch:
        scratch.write_bytes(content)
