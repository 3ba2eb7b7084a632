"""What a cohort's label stands for."""

import re

from phonate.cohort.outcome import Binary
from phonate.cohort.table import name_words
from phonate.model.card import Condition


def condition_of(outcome: Binary, name: str | None) -> Condition:
    """The user's word for it, or a guess from the target's name and value."""
    words = " ".join(name_words(name or " ".join([outcome.column, *outcome.positive])))
    if re.search(r"depress|mood", words):
        return Condition("mood", name or "low mood")
    if re.search(r"parkinson|\b(pw ?)?pd\b", words):
        return Condition("parkinsons", name or "Parkinson's disease")
    value = f" = {' or '.join(outcome.positive)}" if outcome.positive else ""
    return Condition("other", name or f"“{outcome.column}{value}”")
