"""A study's results as data frames, Matplotlib figures and a few lines of HTML."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from phonate.core.figure import Figure
from phonate.core.showing import as_html
from phonate.evaluation.results import Results
from phonate.evaluation.stored import AnyResults
from phonate.report import labels
from phonate.report.drawing import MUTED
from phonate.report.feature_names import feature_in_words
from phonate.report.findings import TITLES
from phonate.report.multivalued import page
from phonate.report.multivalued.findings import TITLES as MULTIVALUED_TITLES
from phonate.report.multivalued.kinds import wording_of
from phonate.report.multivalued.wording import Wording
from phonate.report.numbers import interval
from phonate.report.study import drawings_of
from phonate.report.summary import accuracy_sentence
from phonate.report.verdict import verdict

_HEADLINE_METRICS = ("auc", "sensitivity", "specificity", "balanced_accuracy")


def tables(results: AnyResults) -> dict[str, pd.DataFrame]:
    """Those that these results can give. An interval is three columns that end in value, low and high."""
    content = results.to_json()
    details, audit = content["details"][results.primary], content["audit"]
    rows = {
        "metrics": [
            {"method": name, "is_baseline": part == "baselines", "metric": metric, **estimate}
            for part in ("methods", "baselines")
            for name, metrics in content[part].items()
            for metric, estimate in metrics.items()
        ],
        "findings": content["findings"],
        "flow": content["flow"]["excluded"],
        "covariates": _named(audit["covariates"] | audit["conditions"], without="people"),
        "adjusted": _named(details.get("adjusted", {}), without="scores"),
        "subgroups": details["subgroups"],
        "calibration": details.get("calibration"),
        "pairs": (details.get("by_group") or {}).get("pairs"),
        "hold-out": (audit.get("hold_out") or {}).get("levels"),
        "steadiness": [
            {key: value for key, value in one.items() if key != "settings"}
            for one in (audit.get("steadiness") or {}).get("responses", ())
        ],
        "features": [
            {"feature": feature_in_words(one["name"]), **one} for one in details.get("leading_features", ())
        ],
        "excluded": content["excluded"],
    }
    return {name: _frame(found) for name, found in rows.items() if found}


def figures(results: AnyResults) -> dict[str, Figure]:
    drawn = drawings_of(results) if results.outcome == "binary" else page.drawings_of(results)
    found = {name: drawing.figure for name, drawing in drawn.items() if drawing}
    if results.simulated:
        for figure in found.values():
            figure.text(0.005, 0.01, "simulated voices", fontsize=7, style="italic", color=MUTED)
    return found


def html(title: str, results: AnyResults) -> str:
    if results.outcome == "binary":
        found, titles = results.verdict or verdict(results), TITLES
        sentences, headline = [accuracy_sentence(results)], _binary_headline(results)
    else:
        assert results.verdict
        words = wording_of(results)
        found, titles = results.verdict, MULTIVALUED_TITLES
        sentences, headline = list(words.accuracy()), _multivalued_headline(words)
    withheld = results.kind == "study" and results.model.withheld
    return as_html(
        title,
        f"{found.advice}: {found.grounds}.",
        *sentences,
        pd.DataFrame(headline).T.fillna("–"),
        *(f"{labels.spelled(one.code, titles)}. {one.message}" for one in results.findings),
        f"No model was saved: {withheld}." if withheld else "",
    )


def _binary_headline(results: Results) -> dict[str, dict[str, str]]:
    rivals = {f"{labels.baseline(name, results)} alone": one for name, one in results.baselines.items()}
    return {
        name: {labels.METRICS[key]: interval(own[key]) for key in _HEADLINE_METRICS}
        for name, own in (results.methods | rivals).items()
    }


def _multivalued_headline(words: Wording) -> dict[str, dict[str, str]]:
    rivals = {words.baseline_title(name): one for name, one in words.results.baselines.items()}
    return {
        name: {words.names[key]: words.stated(key, own[key]) for key in words.by_level if key in own}
        for name, own in (words.results.methods | rivals).items()
    }


def _named(parts: Mapping[str, Mapping[str, Any]], without: str) -> list[dict[str, Any]]:
    return [
        {"covariate": name} | {key: value for key, value in part.items() if key != without}
        for name, part in parts.items()
    ]


def _frame(rows: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    frame = pd.json_normalize(list(rows), sep="_")
    # An estimate that some rows lack leaves an empty column beside its three.
    return frame.drop(columns=[name for name in frame if f"{name}_value" in frame])
