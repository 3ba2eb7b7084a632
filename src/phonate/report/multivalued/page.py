"""The report on a score or on groups. Its blocks are in templates/multivalued."""

from pathlib import Path

from phonate.evaluation.multivalued.refits import LEAST_SUBGROUP_PEOPLE
from phonate.evaluation.multivalued.results import MultivaluedResults
from phonate.model.calibrations import COVERAGE
from phonate.report.accuracy_figures import feature_figure
from phonate.report.drawing import Drawing, figure_style
from phonate.report.multivalued.findings import TITLES
from phonate.report.multivalued.kinds import wording_of
from phonate.report.page import write_page
from phonate.report.results_page import RULES, results_context


def drawings_of(results: MultivaluedResults) -> dict[str, Drawing | None]:
    words = wording_of(results)
    with figure_style():
        drawn = words.drawings()
        if results.outcome == "score" and results.primary != "severity":
            drawn["features"] = feature_figure(words.details.leading_features)
    return drawn


def write_report(results: MultivaluedResults, directory: Path) -> None:
    """Write report.html and figures/*.svg into `directory`. The same results give the same bytes."""
    words = wording_of(results)
    context = results_context(results) | {
        "words": words,
        "sentences": list(words.accuracy()),
        "has_audio": any("duration" in one.summaries for one in results.cohort.classes.values()),
        "titles": TITLES,
        "rules": RULES | {"least_subgroup_people": LEAST_SUBGROUP_PEOPLE, "coverage": COVERAGE},
    }
    write_page("multivalued/page.html", context, drawings_of(results), directory)
