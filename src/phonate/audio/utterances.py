"""The graphs for syllables and speech on a recording: what they found, and whether it can be used."""

from phonate.audio.advice import UTTERANCE_NOTES, UTTERANCE_REFUSALS, worded_notes, wrong_task
from phonate.audio.gate import graph_band, room_of
from phonate.audio.signal import Audio
from phonate.graph.run import Room
from phonate.graph.utterance import Utterance, analyse_utterance

NOTHING_TO_MEASURE = ("silence", "not-a-voice", "wrong-task", "too-short")


def analyse(task: str, audio: Audio, room: Audio | Room | None = None) -> Utterance:
    """`task` is "syllables" or "speech". `room` is a recording of the same place with nobody speaking."""
    return analyse_utterance(task, audio.samples, audio.rate, graph_band(audio), room_of(room))


def require_usable(task: str, utterance: Utterance) -> None:
    """Raises `AudioError`, with what to do about it, for a recording that the gate refuses."""
    if utterance.fault:
        refusal = UTTERANCE_REFUSALS.get(utterance.fault) or wrong_task(task, utterance.heard)
        raise refusal.error()


def notes_on(audio: Audio, utterance: Utterance) -> list[str]:
    return worded_notes(UTTERANCE_NOTES, utterance.notes, audio.channel)
