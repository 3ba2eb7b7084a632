"""What a reader sees in place of the codes in results.json."""

import re
from collections.abc import Iterable, Mapping

from phonate.core.wording import listed
from phonate.evaluation.results import Evaluation
from phonate.report.numbers import number

REASONS = {
    "filtered": "Outside the chosen subset",
    "missing-label": "No label",
    "other-label": "Neither case nor control",
    "unknown-group": "Of a group that the model does not know",
    "missing-person": "No person named",
    "missing-visit": "No visit named",
    "conflicting-id": "One id, two people",
    "missing-severity": "No usable severity score",
    "not-diagnosed": "Not known to have Parkinson’s",
    "in-training": "The model learnt from this person",
    "not-sampled": "Not drawn in sampling",
    "repeated-row": "Repeats an earlier row",
    "missing": "File not found",
    "ambiguous": "Several files match",
    "unreadable": "File cannot be read",
    "empty": "Empty file",
    "damaged": "Damaged file",
    "not-audio": "Not audio",
    "no-voice": "No voice",
    "too-short": "Too little voice",
    "clipped": "Heavy clipping",
    "missing-task": "No task named",
    "rare-task": "Too few did this task",
    "other-task": "Not a task of the model",
    "wrong-task": "Another task than named",
    "not-a-vowel": "Not a held vowel",
    "noisy": "Loud background",
    "narrow-band": "Too little bandwidth",
    "several-voices": "More than one held voice",
    "glitches": "Repeated blocks of sound",
    "faded": "Faded by a noise filter",
    "echo": "Too much echo",
    "no-channel": "No such channel",
    "duplicate-audio": "Also filed under another person or label",
    "unfamiliar-voice": "Unlike the training voices (inconclusive)",
}
METRICS = {
    "auc": "AUC",
    "auc_per_person": "AUC, each person’s recordings averaged",
    "auc_within_person": "AUC within people whose label changes",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "balanced_accuracy": "Balanced accuracy",
    "accuracy": "Accuracy",
    "f_score_cases": "F-score, cases",
    "f_score_controls": "F-score, controls",
    "brier": "Brier score",
}
PERCENTAGES = ("sensitivity", "specificity", "balanced_accuracy", "accuracy")
_COVARIATES = {
    "id layout": "layout of ids",
    "id prefix": "start of ids",
    "file name layout": "layout of file names",
    "file name prefix": "start of file names",
}
_UNITS = {
    "age": "years",
    "duration": "s",
    "sample rate": "Hz",
    "bandwidth": "Hz",
    "level": "dBFS",
    "noise floor": "dBFS",
    "room noise": "dBFS",
}


def sentence_case(text: str) -> str:
    """Unlike `str.capitalize`, this leaves the other letters alone."""
    return text[:1].upper() + text[1:]


def spelled(code: str, names: Mapping[str, str]) -> str:
    """
    >>> spelled("no-voice", REASONS), spelled("timed-out", REASONS)
    ('No voice', 'Timed out')
    """
    return names.get(code) or sentence_case(code.replace("-", " "))


def covariate(name: str) -> str:
    return _COVARIATES.get(name, name)


def covariates(names: Iterable[str]) -> str:
    return listed([covariate(name) for name in names])


def with_unit(name: str) -> str:
    """
    >>> with_unit("age"), with_unit("device")
    ('Age (years)', 'Device')
    """
    return sentence_case(covariate(name)) + (f" ({_UNITS[name]})" if name in _UNITS else "")


def baseline(name: str, results: Evaluation) -> str:
    """By what it really holds: "age-sex" is age alone in a cohort of one sex."""
    if name == "recording-conditions":
        return "Recording conditions"
    return sentence_case(covariates(results.baseline_details[name].covariates))


def covariate_slugs(names: Iterable[str]) -> dict[str, str]:
    """A different word for each, that is safe in a file's name.

    >>> covariate_slugs(["noise floor", "Dose/day", "dose day"])
    {'noise floor': 'noise-floor', 'Dose/day': 'dose-day', 'dose day': 'dose-day-2'}
    """
    slugs: dict[str, str] = {}
    for name in names:
        slug = "-".join(re.findall("[a-z0-9]+", name.lower()))[:40] or "covariate"
        while slug in slugs.values():
            slug += f"-{len(slugs)}"
        slugs[name] = slug
    return slugs


def bin_name(bounds: str | list[float]) -> str:
    """A level, or a range of numbers."""
    return bounds if isinstance(bounds, str) else " to ".join(number(bound, "g") for bound in bounds)
