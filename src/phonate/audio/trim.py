"""Cutting a recording down to its voice."""

from typing import Literal

from phonate.audio.advice import REFUSALS
from phonate.audio.signal import Audio
from phonate.core.errors import AudioError
from phonate.core.progress import log

Trim = Literal["take", "ends", "sohn", "none"]


def voice_ends(audio: Audio) -> slice | None:
    """From the start of the voice to its end, or None if there is none."""
    from phonate.audio.ends import find_voice  # it loads Numba, which the default model does without

    voice = find_voice(audio)
    return slice(voice.start, voice.stop) if voice.found else None


def trim(audio: Audio, mode: Literal["ends", "sohn"], ends: slice | None) -> Audio:
    """Cut to the voice's two `ends`, or cut out every frame that ``sohn``'s detector rejects.

    Raises `AudioError` when nothing would be left.
    """
    if ends is None:
        raise REFUSALS["silence"].error()
    voiced = audio.with_samples(audio.samples[ends])
    if mode == "ends":
        return voiced
    from phonate.dsp.voice.sohn import speech_samples

    speech = audio.samples[speech_samples(audio.samples, audio.rate)]
    if not len(speech):
        raise AudioError("no-voice", "Sohn's detector took the whole vowel for noise. Trim the ends instead.")
    if len(speech) < len(voiced.samples) / 2:
        log.warning(
            "Sohn's detector kept %.1f s of a %.1f s voice, because it takes a steady sound for noise. "
            "Trimming the ends keeps all of it.",
            len(speech) / audio.rate,
            voiced.duration,
        )
    return audio.with_samples(speech)
