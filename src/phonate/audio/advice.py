"""What is said of a recording, on the command line, in the API and in the app alike."""

from collections.abc import Mapping
from typing import NamedTuple

from phonate.core.errors import AudioError


class Refusal(NamedTuple):
    reason: str
    """The stable code that programs see."""
    title: str
    advice: str

    @property
    def message(self) -> str:
        return f"{self.title}. {self.advice}"

    def error(self) -> AudioError:
        return AudioError(self.reason, self.message)


class Note(NamedTuple):
    text: str
    """With {} in place of its number, if it has one."""
    decimals: int = 0

    def worded(self, number: float) -> str:
        return self.text.replace("{}", f"{number:.{self.decimals}f}")


_WORDS = Refusal("not-a-vowel", "That sounded like talking", "Say one long, steady “aaah”, with no words.")

REFUSALS = {
    "silence": Refusal(
        "no-voice",
        "No voice was heard",
        "Check that nothing covers the microphone. Bring it close, and say a steady “aaah”.",
    ),
    "speech": _WORDS,
    "not-a-voice": Refusal(
        "no-voice",
        "There was a hum, a tone or noise, but no voice",
        "Move away from machines and wind, then say a steady “aaah”.",
    ),
    "too-short": Refusal(
        "too-short",
        "That was a little short",
        "Take a deep breath, and hold “aaah” for as long as is comfortable.",
    ),
    "clipped": Refusal(
        "clipped",
        "That was too loud for the microphone",
        "Move it a little further away, and use your usual voice.",
    ),
    "not-a-vowel": _WORDS,
    "several-voices": Refusal(
        "several-voices",
        "More than one voice or vowel was held, and it is not clear which to measure",
        "Record again with one person saying “aaah”, or cut the recording down to that.",
    ),
    "noisy": Refusal(
        "noisy",
        "The room was too loud for the voice",
        "Bring the microphone closer to your mouth, or move to a quieter room.",
    ),
    "narrow-band": Refusal(
        "narrow-band",
        "The sound was muffled",
        "Use the phone’s own microphone, not a headset or a call, uncovered and at a high quality setting.",
    ),
    "glitches": Refusal(
        "glitches",
        "The device repeated small pieces of the sound",
        "That would pass for a rough voice. Close other apps and try again, or use another device.",
    ),
    "faded": Refusal(
        "faded",
        "The sound dropped suddenly and stayed low",
        "A noise filter does that to a long “aaah”. Turn it off, keep the microphone still, and try again.",
    ),
    "echo": Refusal(
        "echo",
        "The room’s echo was too strong",
        "Hold the phone closer, about 10 cm from your mouth, and try again.",
    ),
}
"""For each of the voice graph's faults, and for the echo that a model refuses."""

NOTES = {
    "takes": Note("The recording holds {} takes. The gaps between them were left out."),
    "other-vowel": Note("Another held vowel, such as an examiner’s, was left out: {} s in all.", 1),
    "other-sounds": Note("Other sounds, such as words, coughs or clicks, were left out: {} s in all.", 1),
    "hum": Note("Mains hum {} dB below the voice was taken out."),
    "offset": Note("A steady offset of {}% of full scale was taken out.", 1),
    "short": Note("The voice lasts only {} s, so its measures are less certain.", 1),
    "breaks": Note("The voice stops and starts again. The pauses, {} s in all, count as voice breaks.", 1),
    "uneven-level": Note(
        "The level drops steeply, as under a noise filter, which distorts the measures of loudness."
    ),
    "clipped": Note("{}% of the samples are clipped, which distorts shimmer and the spectrum."),
    "background": Note("The voice is only {} dB above the background, so it seems rougher."),
    "echo": Note("The room’s echo is strong, so the voice seems rougher and less steady than it is."),
    "channel": Note("The channels differ. Channel {} was measured, and the rest were left out."),
}
"""For each of the voice graph's notes, and for the choice of a channel."""

PROMPTS = {
    "vowel": "Say “aaah” in one long, steady sound.",
    "syllables": "Say “pa-ta-ka” over and over, as quickly and evenly as you can.",
    "speech": "Read aloud or talk in your usual voice, for a few sentences.",
}
WRONG_TASKS = {
    "vowel": "That sounded like a held vowel",
    "syllables": "That sounded like repeated syllables",
    "speech": "That sounded like speech",
}
"""The title of a refusal, by the task that the recording seems to be. The advice is the prompt."""

UTTERANCE_REFUSALS = {name: REFUSALS[name] for name in ("clipped", "noisy", "narrow-band", "glitches")} | {
    "silence": REFUSALS["silence"]._replace(
        advice="Check that nothing covers the microphone. Bring it close, and try again."
    ),
    "not-a-voice": REFUSALS["not-a-voice"]._replace(
        advice="Move away from machines and wind, and try again."
    ),
    "too-short": REFUSALS["too-short"]._replace(advice="Keep going for at least five seconds."),
}
UTTERANCE_NOTES = {name: NOTES[name] for name in ("hum", "clipped", "channel")} | {
    "other-sounds": Note("Other sounds or another voice at the start or end were left out: {} s in all.", 1),
    "few-syllables": Note("There are only {} syllables, so the measures are less certain."),
    "background": Note(
        "The voice is only {} dB above the background, which can hide pauses and soft syllables."
    ),
}
"""The same for the graphs of syllables and speech."""


def worded_notes(words: Mapping[str, Note], numbers: Mapping[str, float], channel: int | None) -> list[str]:
    """A graph's notes in words, after one on the channel if that was chosen."""
    chosen = {"channel": channel} if channel else {}
    return [words[name].worded(number) for name, number in {**chosen, **numbers}.items()]


def wrong_task(wanted: str, heard: str) -> Refusal:
    if wanted == "vowel":
        return _WORDS._replace(title=WRONG_TASKS[heard])
    return Refusal("wrong-task", WRONG_TASKS[heard], PROMPTS[wanted])


def task_heard(message: str) -> str | None:
    """The task that a refusal's message names, if it names one."""
    return next((task for task, title in WRONG_TASKS.items() if message.startswith(title)), None)
