"""The report of a study or a validation. Its blocks are in templates/study."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from phonate.evaluation.adjustment import MATCHED_YEARS
from phonate.evaluation.audit import ALPHA, LEAST_CONFOUNDING_AUC
from phonate.evaluation.metrics import LEAST_SUBGROUP_PEOPLE
from phonate.evaluation.resampling import RESAMPLES, TRAINING_INFLATION
from phonate.methods.familiarity import INCONCLUSIVE_SHARE
from phonate.methods.fitting.tuning import INNER_FOLDS
from phonate.report import labels
from phonate.report.accuracy_figures import accuracy_figures
from phonate.report.audit_figures import audit_figures, pictured
from phonate.report.drawing import figure_style
from phonate.report.page import write_page
from phonate.report.verdict import verdict

# The text quotes the constants that the computation uses, so that the two cannot drift apart.
_RULES = {
    "alpha": ALPHA,
    "least_confounding_auc": LEAST_CONFOUNDING_AUC,
    "least_subgroup_people": LEAST_SUBGROUP_PEOPLE,
    "matched_years": MATCHED_YEARS,
    "resamples": RESAMPLES,
    "training_inflation": TRAINING_INFLATION,
    "inconclusive_share": INCONCLUSIVE_SHARE,
    "inner_folds": INNER_FOLDS,
}


def write_report(results: Mapping[str, Any], directory: Path) -> None:
    """Write report.html and figures/*.svg into `directory`, from the content of results.json.

    The first method is the subject, and the others are compared with it. The same results give the same bytes.
    """
    method = next(iter(results["methods"]))
    with figure_style():
        drawn = accuracy_figures(results, method) | audit_figures(results, method)
    context = {
        **results,
        "results": results,
        "method": method,
        "figures": results["methods"][method],
        "detail": results["details"][method],
        "is_study": results["kind"] == "study",
        "has_audio": "duration" in results["cohort"]["cases"],
        "both_classes": results["methods"][method]["auc"]["value"] is not None,
        "verdict": verdict(results),
        "pictured": pictured(results),
        "labels": labels,
        "rules": _RULES,
    }
    write_page("study/page.html", context, drawn, directory)
