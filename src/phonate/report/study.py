"""The report of a study or a validation. Its blocks are in templates/study."""

from pathlib import Path

from phonate.cohort.covariate import AGE
from phonate.evaluation.across_levels import MOST_FITS
from phonate.evaluation.binary.metrics import LEAST_SUBGROUP_PEOPLE
from phonate.evaluation.binary.steadiness import TOLERATED_SHARE
from phonate.evaluation.bootstrap import RESAMPLES, TRAINING_INFLATION
from phonate.evaluation.covariate_audit import ALPHA, LEAST_CONFOUNDING_AUC, STRICT_ALPHA
from phonate.evaluation.results import Results
from phonate.methods.fitting.tuning import INNER_FOLDS
from phonate.methods.timbre_range import INCONCLUSIVE_SHARE
from phonate.report import alterations, labels
from phonate.report.accuracy_figures import accuracy_figures
from phonate.report.audit_figures import audit_figures, pictured
from phonate.report.drawing import Drawing, figure_style
from phonate.report.page import write_page
from phonate.report.summary import accuracy_sentence, controls_sentence, flags_sentence
from phonate.report.verdict import uses_voice, verdict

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


def _leading_baseline(results: Results) -> str | None:
    """The one for the first screen: severity if the model takes it, and otherwise the strongest."""
    if "+severity" in results.primary and "severity" in results.baselines:
        return "severity"
    return max(results.baselines, key=lambda name: results.baselines[name]["auc"].value, default=None)


def drawings_of(results: Results) -> dict[str, Drawing | None]:
    with figure_style():
        return accuracy_figures(results, results.primary) | audit_figures(results, results.primary)


def write_report(results: Results, directory: Path) -> None:
    """Write report.html and figures/*.svg into `directory`.

    The first method is the subject, and the others are compared with it. The same results give the same bytes.
    """
    results = results.model_copy(update={"excluded": []})  # the only part that names anyone
    # The templates read the content of results.json, where what could not be measured is none.
    content, method = results.to_json(), results.primary
    judged = results.verdict or verdict(results)
    context = {
        **content,
        "results": results,
        "method": method,
        "figures": content["methods"][method],
        "detail": content["details"][method],
        "is_study": results.kind == "study",
        "has_audio": "duration" in results.cohort.cases.summaries,
        "both_classes": results.methods[method]["auc"].measured,
        "verdict": judged,
        "accuracy_sentence": accuracy_sentence(results),
        "controls_sentence": controls_sentence(results),
        "flags_sentence": flags_sentence(results, judged.standing),
        "rival": _leading_baseline(results),
        "categories": [name for name, one in results.cohort.cases.summaries.items() if one.levels],
        "uses_voice": uses_voice(results),
        "pictured": labels.covariate_slugs(pictured(results)),
        "labels": labels,
        "alterations": alterations,
        "rules": RULES,
    }
    write_page("study/page.html", context, drawings_of(results), directory)
