"""Which of the three tasks a cohort's own name for one means."""

import re

_WORDS = {
    "syllables": r"syllables?|ddk\d*|diadocho\w*|amr|smr|([ptkbdg][aeu]h?){2,}|[ptk](a|uh)|ptk",
    "speech": r"speech|read(ing)?|text|passage|sentences?|monolog(ue)?|story|picture|spontaneous|counting",
    "vowel": r"vowels?|phonation|sustained|mpt|(a+|e+|i+|o+|u+)h*",
}


def sound_named(name: str) -> str | None:
    """The vowel or the syllables that the name spells, if it does.

    >>> [sound_named(name) for name in ("vowel /i/", "Pa-ta-ka", "ta", "ddk")]
    ['i', 'pa-ta-ka', 'ta-ta-ta', None]
    """
    words = re.findall(r"[^\W\d_]+", name.casefold())
    if syllables := re.findall("..", "".join(word for word in words if re.fullmatch("([ptkbdg]a)+", word))):
        return "-".join(syllables * 3 if len(syllables) == 1 else syllables)
    return next((word[0] for word in words if re.fullmatch(r"([aeiou])\1*h*", word)), None)


def kind_named(name: str) -> str | None:
    """None if the name does not say.

    >>> [kind_named(name) for name in ("/a/", "Pa-ta-ka", "reading 2", "task 1")]
    ['vowel', 'syllables', 'speech', None]
    """
    words = re.findall(r"[^\W\d_]+", name.casefold())
    for kind, pattern in _WORDS.items():
        # In "task a", the letter may only number the task.
        if any(re.fullmatch(pattern, word) for word in words if len(word) > 1 or len(words) == 1):
            return kind
    return None
