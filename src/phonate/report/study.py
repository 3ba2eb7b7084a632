"""The report of a study or a validation. Its blocks are in templates/study."""

from pathlib import Path

from phonate.evaluation.results import Results
from phonate.report import labels
from phonate.report.accuracy_figures import accuracy_figures
from phonate.report.audit_figures import audit_figures, pictured
from phonate.report.drawing import Drawing, figure_style
from phonate.report.findings import TITLES
from phonate.report.page import write_page
from phonate.report.results_page import results_context
from phonate.report.summary import accuracy_sentence, controls_sentence, flags_sentence
from phonate.report.verdict import verdict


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
    found = results.verdict or verdict(results)
    context = results_context(results) | {
        "has_audio": "duration" in results.cohort.cases.summaries,
        "both_classes": results.methods[results.primary]["auc"].measured,
        "verdict": found,
        "sentences": [
            accuracy_sentence(results),
            controls_sentence(results),
            flags_sentence(results, found.standing),
        ],
        "rival": _leading_baseline(results),
        "categories": [name for name, one in results.cohort.cases.summaries.items() if one.levels],
        "pictured": labels.covariate_slugs(pictured(results)),
        "titles": TITLES,
    }
    write_page("study/page.html", context, drawings_of(results), directory)
