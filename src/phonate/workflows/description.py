"""A cohort in figures that name nobody, and its covariates for the audit."""

import re
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from phonate.cohort.cohort import Cohort
from phonate.cohort.table import name_words
from phonate.core.statistics import person_weights
from phonate.evaluation.audit import ALPHA, Context
from phonate.evaluation.covariates import association, known, name_forms, pooled
from phonate.evaluation.metrics import changing_people
from phonate.model.card import Condition

# In the general population, and among people with Parkinson's, as the two papers quote them.
PREVALENCES = {"parkinsons": 0.003, "mood": 0.35}

_CONDITIONS = {
    "duration": "duration_s",
    "sample rate": "rate",
    "codec": "codec",
    "bandwidth": "bandwidth_hz",
    "level": "level_dbfs",
    "noise floor": "noise_dbfs",
    "room noise": "room_dbfs",
}
CHOSEN_EXCLUSIONS = (
    *("filtered", "not-sampled", "not-diagnosed", "repeated-row"),
    *("missing-label", "other-label", "missing-person"),
)
_LEAST_REPORTED_PEOPLE = 3


def condition_of(cohort: Cohort, name: str | None) -> Condition:
    """What the label stands for: the user's word for it, or a guess from the target's name and value."""
    words = " ".join(name_words(name or " ".join([cohort.columns.target, *cohort.positive])))
    if re.search(r"depress|mood", words):
        return Condition("mood", name or "low mood")
    if re.search(r"parkinson|\b(pw ?)?pd\b", words):
        return Condition("parkinsons", name or "Parkinson's disease")
    value = f" = {' or '.join(cohort.positive)}" if cohort.positive else ""
    return Condition("other", name or f"“{cohort.columns.target}{value}”")


def context_of(cohort: Cohort, condition: Condition) -> Context:
    rows, people = cohort.rows, cohort.people
    if condition.kind == "parkinsons" and "--severity" not in dict(cohort.options):
        # A rating of the disease is no rival to a screen for it, unless the user asks for that.
        rows = rows.drop(columns="severity", errors="ignore")

    def covariate(column: str) -> np.ndarray:
        if column != "rate" and pd.api.types.is_numeric_dtype(rows[column]):
            return rows[column].to_numpy(np.float64)
        return pooled(rows[column].astype(str).to_numpy(object), people)

    named = {"id": rows["person"]}
    if cohort.columns.file and cohort.columns.file != cohort.columns.person:
        named["file name"] = rows["file"].map(lambda file: PurePosixPath(file.replace("\\", "/")).stem)
    return Context(
        person={name: covariate(name) for name in ("age", "sex", "device", "severity") if name in rows},
        conditions={name: covariate(column) for name, column in _CONDITIONS.items() if column in rows},
        names={
            f"{what} {form}": pooled(forms, people)
            for what, names in named.items()
            for form, forms in name_forms(names).items()
        },
    )


def groupings(context: Context, people: np.ndarray) -> dict[str, np.ndarray]:
    """Subgroups: by sex, by device, and by thirds of the people's ages."""
    found = {name: context.person[name] for name in ("sex", "device") if name in context.person}
    ages = context.person.get("age")
    if ages is not None and known(ages).any():
        low, high = np.ceil(pd.Series(ages).groupby(people).mean().quantile([1 / 3, 2 / 3])).astype(int)
        bands = [
            f"{low - 1} and under",
            f"{low} to {high - 1}",
            f"{high} and over",
        ]
        found["age"] = np.where(known(ages), np.array(bands, object)[np.digitize(ages, [low, high])], "")
    return found


def describe(cohort: Cohort, context: Context) -> dict[str, Any]:
    """The two classes side by side. Each person counts once."""
    described: dict[str, Any] = {}
    for side, label in (("cases", 1), ("controls", 0)):
        rows = cohort.labels == label
        described[side] = {
            "people": int(cohort.rows["person"][rows].nunique()),
            "recordings": int(rows.sum()),
        }
        for name, values in {**context.person, **context.conditions}.items():
            described[side][name] = _summary(values[rows], cohort.people[rows])
    changing = changing_people(cohort.labels, cohort.people)
    return described | {
        "target": cohort.columns.target,
        "positive": cohort.positive,
        "people_whose_label_changes": len(np.unique(cohort.people[changing])),
        "share_of_cases": float(np.average(cohort.labels, weights=person_weights(cohort.people))),
    }


def flow(cohort: Cohort) -> dict[str, Any]:
    """From the table's rows to the recordings studied, reason by reason."""
    gone = pd.DataFrame(cohort.excluded, columns=["file", "reason", "message", "person", "label"])
    remaining = set(cohort.rows["person"])
    steps = []
    for reason, rows in reversed(list(gone.groupby("reason", sort=False))):
        lost = set(rows["person"]) - remaining - {""}
        remaining |= lost
        counts = {"cases": int((rows["label"] == 1).sum()), "controls": int((rows["label"] == 0).sum())}
        steps.append({"reason": reason, "recordings": len(rows), **counts, "people_lost": len(lost)})
    return {"rows": len(cohort.rows) + len(gone), "people": len(remaining), "excluded": steps[::-1]}


def exclusion_by_class(cohort: Cohort) -> dict[str, Any]:
    """The share of each class's recordings that was wanted but unusable, and whether the shares differ."""
    lost = [one for one in cohort.excluded if one.reason not in CHOSEN_EXCLUSIONS]
    labels = np.array([*cohort.labels, *(one.label for one in lost)])
    people = pd.factorize(np.array([*cohort.rows["person"], *(one.person for one in lost)], object))[0]
    dropped = (np.arange(len(labels)) >= len(cohort.rows)).astype(float)
    weights = person_weights(people)
    shares = [
        np.average(dropped[labels == y], weights=weights[labels == y]) if y in labels else None
        for y in (1, 0)
    ]
    p = association(dropped, labels, people).p
    return {"cases": shares[0], "controls": shares[1], "p": p, "unequal": p < ALPHA}


def _summary(values: np.ndarray, people: np.ndarray) -> dict[str, Any]:
    weights, present = person_weights(people), known(values)
    summary: dict[str, Any] = {"unknown": round(float(weights[~present].sum()))}
    if values.dtype == object:
        return summary | {
            "levels": pd.Series(weights[present]).groupby(values[present]).sum().round().astype(int).to_dict()
        }
    if len(np.unique(people[present])) < _LEAST_REPORTED_PEOPLE:
        return summary | {"mean": None, "sd": None}
    mean = np.average(values[present], weights=weights[present])
    variance = np.average((values[present] - mean) ** 2, weights=weights[present])
    count = weights[present].sum()
    return summary | {"mean": float(mean), "sd": float(np.sqrt(variance * count / max(count - 1, 1)))}
