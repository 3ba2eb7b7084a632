"""Is it the voice, or something else? The measurements; `findings` puts them into words."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from phonate.evaluation.adjustment import added_value_p, adjusted_auc, matched_rows
from phonate.evaluation.covariates import (
    LEAST_LEVEL_PEOPLE,
    Association,
    association,
    baseline,
    design,
    is_numeric,
    known,
    varies,
)
from phonate.evaluation.crossvalidation import HeldOut
from phonate.evaluation.resampling import Resampler

ALPHA = 0.05
# In thousands of people even a trivial imbalance is significant; below this it cannot explain a result.
LEAST_CONFOUNDING_AUC = 0.55
CONFOUNDERS = ("age", "sex", "device")
_LEAST_KNOWN_SHARE = 0.5
_PICTURE_BINS = 8


@dataclass(frozen=True)
class Context:
    """Covariates by name, one value per recording."""

    person: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Any of age, sex, device and severity."""
    conditions: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Of the recording: duration, rate, codec, level and so on."""
    names: Mapping[str, np.ndarray] = field(default_factory=dict)
    """How ids and file names are formed."""


def confounds(found: Association, tests: int = 1) -> bool:
    return found.p * tests < ALPHA and found.auc >= LEAST_CONFOUNDING_AUC


class Audit:
    """The checks of one cohort. `sample` must have folds, since the baselines are fitted in them."""

    def __init__(self, context: Context, sample: Resampler) -> None:
        self.context = context
        self.sample = sample
        self._person = {name: values for name, values in context.person.items() if varies(values)}

    @cached_property
    def baselines(self) -> dict[str, tuple[list[str], HeldOut]]:
        """For each baseline that this cohort allows, its covariates and its held-out scores."""
        conditions = {name: values for name, values in self.context.conditions.items() if varies(values)}
        available = self._person | conditions
        wanted = {
            "age-sex": ["age", "sex"],
            "device": ["device"],
            "severity": ["severity"],
            "recording-conditions": list(conditions),
        }
        used = {name: [one for one in names if one in available] for name, names in wanted.items()}
        return {
            name: (names, self._fitted([available[one] for one in names]))
            for name, names in used.items()
            if names
        }

    def covariates(self) -> dict[str, dict[str, Any]]:
        """Whether age, sex and device predict the label."""
        return {name: self._tested(self._person[name], 1) for name in CONFOUNDERS if name in self._person}

    @cached_property
    def conditions(self) -> dict[str, dict[str, Any]]:
        """The same for recording conditions and the forms of names, which share one error rate."""
        tested = {
            name: values
            for name, values in {**self.context.conditions, **self.context.names}.items()
            if varies(values)
        }
        # The forms of names are tested but not shown: a prefix can be a part of someone's id.
        return {
            name: self._tested(values, len(tested), shown=name not in self.context.names)
            for name, values in tested.items()
        }

    def adjusted(self, held: HeldOut, judge: Resampler) -> dict[str, dict[str, Any]]:
        """A method's AUC among people alike in each covariate. `judge` has the folds that `held` came from."""
        adjusted = {}
        for name in filter(self._person.__contains__, CONFOUNDERS):
            values = self._person[name]
            exact = [
                self._person[one] for one in (["sex"] if name == "age" else [name]) if one in self._person
            ]
            rows, pairs = matched_rows(judge, exact, values if name == "age" else None)
            adjusted[name] = {
                "adjusted_auc": judge.share(adjusted_auc(held.margins, values, judge)),
                "matched_pairs": pairs,
                "matched_auc": judge.share(judge.auc(held.margins, rows), rows)
                if pairs >= LEAST_LEVEL_PEOPLE
                else None,
                "scores": _score_picture(held, values, judge),
            }
        return adjusted

    def added_value(self, held: HeldOut, judge: Resampler) -> dict[str, Any]:
        """Whether the score tells more than everything else that is known, and the paired gain in AUC."""
        given, rows = self._given
        p = added_value_p(held.margins, list(given.values()), rows, judge)
        missing = [name for name in ("age", "sex") if not _mostly_known(self.context.person.get(name))]
        shape = self.sample.folds.shape
        voice = (
            held
            if held.margins_by_fold is not None
            else HeldOut(*(np.broadcast_to(held.margins, shape),) * 3)
        )
        both = self.sample.auc(self._fitted(list(given.values()), voice).margins)
        return {
            "given": list(given),
            "missing": missing,
            "p": p,
            "shown": p < ALPHA and not missing,
            "auc_without_voice": self.sample.share(self._given_auc),
            "auc_with_voice": self.sample.share(both),
            "gain": self.sample.difference(both - self._given_auc),
        }

    @cached_property
    def _given(self) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """What voice must add to, and the rows that have it: elsewhere, voice could stand in for it."""
        given = {name: values for name, values in self._person.items() if _mostly_known(values)}
        rows = np.all([np.ones(len(self.sample.labels), bool), *map(known, given.values())], axis=0)
        suspects = [
            name for name in self.context.conditions if self.conditions.get(name, {}).get("confounds")
        ]
        return given | {name: self.context.conditions[name] for name in suspects}, rows

    @cached_property
    def _given_auc(self) -> np.ndarray:
        return self.sample.auc(self._fitted(list(self._given[0].values())).margins)

    def _fitted(self, covariates: list[np.ndarray], voice: HeldOut | None = None) -> HeldOut:
        return baseline(design(covariates, len(self.sample.labels)), self.sample, voice)

    def _tested(self, values: np.ndarray, tests: int, *, shown: bool = True) -> dict[str, Any]:
        found = association(values, self.sample.labels, self.sample.people)
        picture = _class_picture(values, self.sample) if shown else None
        return {
            "auc": found.auc,
            "p": min(1.0, found.p * tests),
            "confounds": confounds(found, tests),
            "people": picture,
        }


def _mostly_known(values: np.ndarray | None) -> bool:
    return values is not None and bool(known(values).mean() >= _LEAST_KNOWN_SHARE)


def round_step(least: float) -> float:
    """The smallest 1, 2 or 5 times a power of ten that is at least this."""
    power = 10 ** np.floor(np.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= least)


def _bins(values: np.ndarray) -> list[tuple[Any, np.ndarray]]:
    """Each level, or each range [from, to) between round numbers, with its rows."""
    if not is_numeric(values):
        return [(level, values == level) for level in sorted(set(values) - {""})]
    low, high = np.nanmin(values), np.nanmax(values)
    step = round_step((high - low) / _PICTURE_BINS)
    places = np.floor(values / step)
    return [
        ([round(place * step, 9), round((place + 1) * step, 9)], places == place)
        for place in np.arange(np.nanmin(places), np.nanmax(places) + 1)
    ]


def _class_picture(values: np.ndarray, sample: Resampler) -> list[dict[str, Any]]:
    return [
        {
            "bin": name,
            "cases": sample.weights[rows] @ sample.labels[rows],
            "controls": sample.weights[rows] @ (1 - sample.labels[rows]),
        }
        for name, rows in _bins(values)
    ]


def _score_picture(held: HeldOut, values: np.ndarray, sample: Resampler) -> list[dict[str, Any]]:
    """Each class's mean score by bin, where that is the mean of at least three people."""

    def mean(rows: np.ndarray) -> float | None:
        return (
            float(sample.mean(held.scores.mean(axis=0), rows)[0]) if sample.count_people(rows) >= 3 else None
        )

    return [
        {
            "bin": name,
            "cases": mean(rows & (sample.labels == 1)),
            "controls": mean(rows & (sample.labels == 0)),
        }
        for name, rows in _bins(values)
    ]
