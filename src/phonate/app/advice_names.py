"""From the English sentences of an answer back to their names, by which a page finds them in its language."""

import re
from collections.abc import Iterable
from itertools import permutations

from phonate.app.schema import Advice, NamedNote
from phonate.audio.advice import NOTES, PROMPTS, REFUSALS, UTTERANCE_NOTES, UTTERANCE_REFUSALS, wrong_task

NAMED_REFUSALS = (
    REFUSALS
    | {f"spoken-{name}": one for name, one in UTTERANCE_REFUSALS.items() if one != REFUSALS[name]}
    | {f"{heard}-for-{wanted}": wrong_task(wanted, heard) for wanted, heard in permutations(PROMPTS, 2)}
)
"""Those of every task."""
NAMED_NOTES = NOTES | {
    f"spoken-{name}": one for name, one in UTTERANCE_NOTES.items() if one != NOTES.get(name)
}
_NOTE_PATTERNS = {
    name: re.compile(re.escape(note.text).replace(r"\{\}", r"(\S+?)")) for name, note in NAMED_NOTES.items()
}


def named_advice(reason: str | None, message: str | None, notes: Iterable[str]) -> Advice:
    """Several refusals share a `reason`, so the `message` tells which it is.

    >>> named_advice("no-voice", REFUSALS["not-a-voice"].message, [NOTES["takes"].worded(3)])
    Advice(refusal='not-a-voice', notes=[NamedNote(name='takes', number=3.0)])
    """
    alike = [name for name, refusal in NAMED_REFUSALS.items() if refusal.reason == reason]
    exact = [name for name in alike if (message or "").startswith(NAMED_REFUSALS[name].message)]
    named = [
        NamedNote(name, float(match[1]) if pattern.groups else None)
        for note in notes
        for name, pattern in _NOTE_PATTERNS.items()
        if (match := pattern.fullmatch(note))
    ]
    return Advice(next(iter(exact + alike), reason), named)
