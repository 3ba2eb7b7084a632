"""What the templates of a study's or a validation's report are given, whatever its outcome."""

from typing import Any

from phonate.cohort.covariate import AGE
from phonate.evaluation.across_levels import MOST_FITS
from phonate.evaluation.binary.metrics import LEAST_SUBGROUP_PEOPLE
from phonate.evaluation.binary.steadiness import TOLERATED_SHARE
from phonate.evaluation.bootstrap import RESAMPLES, TRAINING_INFLATION
from phonate.evaluation.covariate_audit import ALPHA, LEAST_CONFOUNDING_AUC, STRICT_ALPHA
from phonate.evaluation.stored import AnyResults
from phonate.methods.fitting.tuning import INNER_FOLDS
from phonate.methods.timbre_range import INCONCLUSIVE_SHARE
from phonate.report import alterations, labels
from phonate.report.verdict_rules import uses_voice

# The text quotes the constants that the computation uses, so that the two cannot drift apart.
RULES = {
    "alpha": ALPHA,
    "strict_alpha": STRICT_ALPHA,
    "most_fits": MOST_FITS,
    "least_confounding_auc": LEAST_CONFOUNDING_AUC,
    "least_subgroup_people": LEAST_SUBGROUP_PEOPLE,
    "matched_years": AGE.matched_within,
    "resamples": RESAMPLES,
    "training_inflation": TRAINING_INFLATION,
    "inconclusive_share": INCONCLUSIVE_SHARE,
    "tolerated_changes": TOLERATED_SHARE,
    "inner_folds": INNER_FOLDS,
}


def results_context(results: AnyResults) -> dict[str, Any]:
    """The content of results.json, where what could not be measured is none, and the first method's parts of it."""
    results = results.model_copy(update={"excluded": []})  # the only part that names anyone
    content, method = results.to_json(), results.primary
    with_voice = "voice and severity" if "+severity" in method else "voice"
    return {
        **content,
        "results": results,
        "method": method,
        "figures": content["methods"][method],
        "detail": content["details"][method],
        "is_study": results.kind == "study",
        "uses_voice": uses_voice(results),
        "answers_from": with_voice if uses_voice(results) else "severity",
        "labels": labels,
        "alterations": alterations,
        "rules": RULES,
    }
