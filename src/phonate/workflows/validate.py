"""A saved model on another cohort, with nothing refitted."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from scipy.special import logit

from phonate.cohort.cohort import Cohort
from phonate.cohort.table import name_key
from phonate.cohort.variables import outcome_of
from phonate.core.errors import UsageError
from phonate.core.jsonable import plain
from phonate.core.options import require_within
from phonate.core.parallel import Workers
from phonate.evaluation.crossvalidation import HeldOut
from phonate.evaluation.findings import findings
from phonate.evaluation.resampling import Resampler
from phonate.evaluation.splits import by_person
from phonate.features.batch import Batch
from phonate.model.card import Card
from phonate.model.model import Model
from phonate.model.screening import RESULTS, UNFAMILIAR_REASON, Screening
from phonate.workflows.checks import LEAST_PEOPLE_PER_CLASS, people_per_class, require_cohort
from phonate.workflows.description import CHOSEN_EXCLUSIONS, context_of, describe
from phonate.workflows.measurement import inspected, without_repeated_rows
from phonate.workflows.results import FORMAT, Study, assemble, predictions_of
from phonate.workflows.study import command

_BASELINE_REPEATS = 5
_TELLING_MEANS, _SAME_COHORT_GAP = 4, 0.3
_CARD_FIELDS = ("method", "threshold", "cohort", "validated", "findings", "simulated", "phonate_version")


def validate(
    model: Model,
    cohort: Cohort,
    *,
    per_person: int | None = None,
    prevalence: float | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: bool = True,
) -> Study:
    """Screen every recording as `Model.screen` would, and report as a study does. One class alone will do."""
    require_within(per_person=per_person, prevalence=prevalence, seed=seed)
    require_cohort(cohort)
    card = model.card
    if card.severity:
        if "severity" not in cohort.rows:
            raise UsageError(
                f"This model needs a severity score ({card.severity.name!r}). Name its column with --severity."
            )
        off_scale = ~cohort.rows["severity"].map(card.severity.admits)
        cohort = cohort.without(
            off_scale, "missing-severity", "The row has no severity score on the model's scale."
        )
    if per_person:
        cohort = cohort.at_most_per_person(per_person, seed)
    if cohort.rows.empty:
        raise UsageError("No row has a severity score on the model's scale. Check --severity.")
    batch = Batch(Workers(jobs, scheduler), cache)
    cohort, answers = _screened(model, cohort, batch) if cohort.has_audio else _scored(model, cohort)
    seen_before = _is_training_cohort(cohort, card)
    unscored = [answer.score is None for answer in answers]
    cohort = cohort.without(
        unscored, [answer.reason for answer in answers], [answer.message for answer in answers]
    )
    answers = [answer for answer in answers if answer.score is not None]
    counts = _counts(cohort, answers)
    if not answers:
        tally = Counter(exclusion.reason for exclusion in cohort.excluded).most_common()
        raise UsageError(
            f"The model scored no recording ({', '.join(f'{count} {reason}' for reason, count in tally)}), so this "
            "cohort cannot validate it. It needs recordings made as the model's own were."
        )

    scores = np.array([[answer.score for answer in answers]])
    flagged = np.array([[answer.result == "flagged" for answer in answers]])
    held_out = {card.method: HeldOut(logit(scores.clip(1e-300, 1 - 1e-16)), scores, flagged)}
    judge = Resampler(cohort.labels, cohort.people, None, seed)
    results: dict[str, Any] = {"format": FORMAT, "kind": "validation"} | assemble(
        cohort,
        held_out,
        judge=judge,
        baseline_sample=_baseline_sample(cohort, seed),
        condition=card.condition,
        prevalence=prevalence,
        training_share=card.cohort["share_of_cases"],
    )
    results["details"][card.method] |= {
        "summary": card.summary,
        "recipes": [asdict(recipe) for recipe in card.recipes],
    }
    settings = {"seed": seed, "per_person": per_person, "prevalence": prevalence}
    results |= {
        "simulated": cohort.simulated or card.simulated,
        "counts": counts,
        "settings": settings | {"command": command("validate MODEL TABLE", cohort, settings)},
        "model": {key: value for key, value in card.to_json().items() if key in _CARD_FIELDS},
    }
    results["audit"]["training_cohort"] = seen_before
    results["findings"] = findings(results)
    return Study(plain(results), predictions_of(cohort, held_out, judge.folds))


def _screened(model: Model, cohort: Cohort, batch: Batch) -> tuple[Cohort, list[Screening]]:
    jobs = model.jobs
    cohort = inspected(cohort, batch)
    severities = cohort.rows["severity"] if model.card.severity else [None] * len(cohort.rows)
    outcomes = batch.run(cohort.rows["path"].tolist(), jobs, "Screening")
    return cohort, [
        model.decide(None, found, severity) for found, severity in zip(outcomes, severities, strict=True)
    ]


def _scored(model: Model, cohort: Cohort) -> tuple[Cohort, list[Screening]]:
    card = model.card
    if card.hearing:
        raise UsageError(
            "This model screens recordings, but the table names none. Give them with --audio and --file."
        )
    cohort = without_repeated_rows(cohort)
    assert cohort.features is not None
    places = {name_key(name): place for place, name in enumerate(cohort.predictors)} | {
        name: place for place, name in enumerate(cohort.predictors)
    }
    order = [places.get(name, places.get(name_key(name))) for name in card.predictors]
    if None in order:
        raise UsageError(f"The table lacks the model's predictor {card.predictors[order.index(None)]!r}.")
    severity = cohort.rows[["severity"] if card.severity else []].to_numpy(np.float32)
    margins = model.margins(np.hstack([cohort.features[:, np.array(order, int)], severity]))
    return cohort, [model.answer(None, float(margin)) for margin in margins]


def _is_training_cohort(cohort: Cohort, card: Card) -> bool:
    """A model holds no ids, so its cohort is recognised as a whole: two samples' means are never this close."""
    described = plain(describe(cohort, context_of(cohort, card.condition)))
    shared = [
        (figure, card.cohort[side][name], described[side]["people"])
        for side in ("cases", "controls")
        for name, figure in described[side].items()
        if name in card.cohort[side]
    ]
    gaps_in_standard_errors = [
        (new["mean"] - old["mean"]) / (old["sd"] * np.sqrt(2 / people))
        for new, old, people in shared
        if isinstance(new, dict) and new.get("sd") and old.get("sd")
    ]
    if len(gaps_in_standard_errors) < _TELLING_MEANS:
        return all(new == old for new, old, _ in shared)
    return bool(np.sqrt(np.mean(np.square(gaps_in_standard_errors))) < _SAME_COHORT_GAP)


def _counts(cohort: Cohort, answers: Sequence[Screening]) -> dict[str, Any]:
    """Recordings by class and result. Whatever was wanted but unusable counts as refused."""
    tally = Counter(zip(cohort.labels.tolist(), (answer.result for answer in answers), strict=True))
    tally.update(
        (one.label, "inconclusive" if one.reason == UNFAMILIAR_REASON else "refused")
        for one in cohort.excluded
        if one.reason not in CHOSEN_EXCLUSIONS
    )
    return {
        side: {result: tally[label, result] for result in RESULTS}
        for side, label in (("cases", 1), ("controls", 0))
    }


def _baseline_sample(cohort: Cohort, seed: int) -> Resampler | None:
    """Baselines have no saved model, so they are cross-validated here, if there are people enough."""
    if min(people_per_class(cohort)) < LEAST_PEOPLE_PER_CLASS:
        return None
    split = by_person(
        outcome_of(cohort), cohort.people, folds=LEAST_PEOPLE_PER_CLASS, repeats=_BASELINE_REPEATS, seed=seed
    )
    return Resampler(cohort.labels, cohort.people, split.folds, seed)
