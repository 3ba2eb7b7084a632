"""What a cohort's label stands for."""

import re

from phonate.cohort.outcome import Binary, Groups, Outcome
from phonate.cohort.table import name_words
from phonate.model.card import Condition

# Words in a label's name or value that do not say what a case has.
_SAYS_NOTHING = {
    *("label", "class", "status", "group", "target", "diagnosis", "dx", "outcome", "condition", "y"),
    *("case", "cases", "patient", "patients", "positive", "yes", "true", "1", "2", "is", "has", "or"),
}


def condition_of(outcome: Outcome, name: str | None) -> Condition:
    """The user's word for it, or a guess from the target's name and value."""
    if not isinstance(outcome, Binary):
        return _named_by_column(outcome, name)
    words = " ".join(name_words(name or " ".join([outcome.column, *outcome.positive])))
    if re.search(r"depress|mood", words):
        return Condition("mood", name or "low mood")
    if re.search(r"parkinson|\b(pw ?)?pd\b", words):
        return Condition("parkinsons", name or "Parkinson's disease")
    value = f" = {' or '.join(outcome.positive)}" if outcome.positive else ""
    return Condition("other", name or f"“{outcome.column}{value}”")


def _named_by_column(outcome: Outcome, name: str | None) -> Condition:
    """A score is named for its scale, and groups for what sorts them. The kind says what the answer bears on."""
    groups = outcome.names if isinstance(outcome, Groups) else ()
    words, name = (
        " ".join(name_words(" ".join([name or "", outcome.column, *groups]))),
        name or f"“{outcome.column}”",
    )
    if re.search(r"depress|(?<!no )mood|\b(phq|bdi|gds)", words):
        return Condition("mood", name)
    return Condition(
        "parkinsons" if re.search(r"parkinson|updrs|hoehn|\b(pw ?)?pd\b", words) else "other", name
    )


def is_same_condition(
    screened_for: Condition, trained_on: Binary, outcome: Binary, name: str | None
) -> bool | None:
    """Whether a cohort's cases, whom the user may `name`, have what a model screens for. None if nothing says."""
    cases_have, by_column = condition_of(outcome, name), condition_of(trained_on, None)
    if "other" not in (screened_for.kind, cases_have.kind):
        return screened_for.kind == cases_have.kind
    ours, column, theirs = (
        set(name_words(one.name)) - _SAYS_NOTHING for one in (screened_for, by_column, cases_have)
    )
    if theirs in (ours, column, set()):
        return True
    if name:
        # A model that knows its condition only by a column's name must take the user's word.
        return screened_for == by_column and screened_for.kind == "other"
    return None
