"""The audit's measurements, as findings that a reader can act on."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from phonate.core.wording import listed, with_interval
from phonate.evaluation.audit import ALPHA

USEFUL_REACH = 0.05  # of an AUC's interval, either way
_WIDE_REACH = 0.1
_FEW_PEOPLE = 30
_NOTABLE_INFLATION = 0.02
_TRAINING_COHORT = (
    "training-cohort",
    "This cohort is closer to the one that the model learnt from than another sample would be. If they "
    "are the same people, "
    "these figures are inflated and validate nothing: use the study's own.",
)

Finding = tuple[str, str]
Figures = Mapping[str, Any]


def findings(results: Figures) -> list[dict[str, str]]:
    """From the figures of a study or a validation, for its first method. No message names a participant."""
    method = next(iter(results["methods"]))
    auc, details, audit = results["methods"][method]["auc"], results["details"][method], results["audit"]
    found = [
        *[_TRAINING_COHORT] * audit.get("training_cohort", False),
        *_confounding(audit["covariates"], details, auc),
        *_recording(audit["conditions"]),
        *_identity(audit.get("identity"), method),
        *_added_value(details["added_value"]),
        *_exclusions(audit["exclusion"], results["flow"]),
        *_small_sample(auc, results),
    ]
    return [{"code": code, "message": message} for code, message in found]


def _confounding(covariates: Figures, details: Figures, auc: Figures) -> Iterator[Finding]:
    for name, tested in covariates.items():
        if not tested["confounds"]:
            continue
        adjusted, gain = details["adjusted"][name], details["added_value"]
        title = "device or site" if name == "device" else name
        message = (
            f"{title.capitalize()} alone tells cases from controls (AUC {tested['auc']:.2f}), and a voice "
            "model can hear it. "
        )
        if adjusted["adjusted_auc"]["value"] is None:
            message += f"No cases and controls are alike in {title}, so its effect cannot be told from the condition's."
        else:
            message += (
                f"The model's AUC of {auc['value']:.2f} is {with_interval(adjusted['adjusted_auc'])} "
                f"adjusted for {title}, "
                f"and {with_interval(adjusted['matched_auc'])} on the {adjusted['matched_pairs']} matched pairs."
            )
        if gain["given"]:
            message += (
                f" Adding it to {listed(gain['given'])} changes the AUC by "
                f"{with_interval(gain['gain'], '+.2f')}."
            )
        yield f"{name}-confounding", message


def _recording(conditions: Figures) -> Iterator[Finding]:
    suspects = {name: tested for name, tested in conditions.items() if tested["confounds"]}
    measured = [f"{name} (AUC {tested['auc']:.2f})" for name, tested in suspects.items() if tested["people"]]
    named = sorted(
        {name.rsplit(" ", 1)[0] + "s" for name, tested in suspects.items() if not tested["people"]}
    )
    sentences = []
    if measured:
        sentences.append(
            f"The classes' recordings differ in {listed(measured)}, so the model may be hearing how they "
            "were made. (Illness can also make a voice quieter or shorter.)"
        )
    if named:
        sentences.append(
            f"The {listed(named)} of cases and controls are formed differently, which hints that they were "
            "recruited or recorded separately."
        )
    if sentences:
        yield "recording-confounding", " ".join(sentences)


def _identity(identity: Figures | None, method: str) -> Iterator[Finding]:
    if identity and (identity["inflation"]["value"] or 0) >= _NOTABLE_INFLATION:
        yield (
            "identity-inflation",
            (
                f"Split by recording, {method} would have had an AUC of "
                f"{identity['auc_by_recording']['value']:.2f}, not "
                f"{identity['auc_by_person']['value']:.2f}, by recognising people: "
                f"{with_interval(identity['inflation'], '+.2f')}. "
                "This study keeps people apart; do not compare it with ones that do not."
            ),
        )


def _added_value(added: Figures | None) -> Iterator[Finding]:
    if added is None or added["shown"]:
        return
    sentences = []
    if added["p"] >= ALPHA:
        claim = f"adds to {listed(added['given'])}" if added["given"] else "does better than chance"
        sentences.append(
            f"This cohort does not show that the voice {claim} (p = {added['p']:.2f}). Adding it changes the AUC by "
            f"{with_interval(added['gain'], '+.2f')}. The cohort cannot tell; that is no proof that voice has no value."
        )
    if added["missing"]:
        missing = listed(added["missing"])
        sentences.append(
            f"The table lacks {missing} for most or all people, so this cohort cannot show that the model "
            f"hears more than {missing}."
        )
    yield "added-value-not-shown", " ".join(sentences)


def _exclusions(exclusion: Figures, flow: Figures) -> Iterator[Finding]:
    if exclusion["unequal"]:
        yield (
            "unequal-exclusion",
            (
                f"{exclusion['cases']:.0%} of the cases' recordings and {exclusion['controls']:.0%} of "
                "the controls' got no "
                "score. The figures hold only for the rest, who may not be typical."
            ),
        )
    for step in flow["excluded"]:
        if step["reason"] == "duplicate-audio":
            yield (
                "duplicate-audio",
                (
                    f"{step['recordings']} rows hold a recording that is also filed under another person "
                    "or label. They were "
                    "left out, and those people were kept on one side of every split. results.json names them."
                ),
            )


def _small_sample(auc: Figures, results: Figures) -> Iterator[Finding]:
    if auc["value"] is None:
        return
    reach, people = (auc["high"] - auc["low"]) / 2, results["people"]
    rarer = min(results["cohort"][side]["people"] for side in ("cases", "controls"))
    if reach > _WIDE_REACH or rarer < _FEW_PEOPLE:
        needed = people * max((reach / USEFUL_REACH) ** 2, _FEW_PEOPLE / rarer)
        step = 10 ** max(1, int(math.log10(needed)) - 1)
        yield (
            "small-sample",
            (
                f"With {people} people, {rarer} of them in the smaller class, the AUC could be anywhere "
                f"from {auc['low']:.2f} to "
                f"{auc['high']:.2f}. About {math.ceil(needed / step) * step:,} people like these would "
                f"fix it to ±{USEFUL_REACH}."
            ),
        )
