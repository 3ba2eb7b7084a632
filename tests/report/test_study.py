import html
import json
import re
from xml.etree import ElementTree

import matplotlib as mpl
import pandas as pd
import pytest

from phonate.cohort.read import read_cohort
from phonate.evaluation.stored import read_results
from phonate.report.numbers import percent
from phonate.report.study import write_report
from phonate.simulation.cohorts import simulate
from phonate.workflows.study import run_study
from tests.report.cohorts import HOSTILE


def source(path):
    return path.read_text(encoding="utf-8")


def text(path):
    """What a reader sees, with single spaces."""
    page = re.sub(r"<style.*?</style>", "", source(path), flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", page)).split())


def test_every_kind_of_run_gives_a_whole_page_that_names_nobody(run, report, any_run):
    page, words = source(report(any_run)), text(report(any_run))
    assert not re.search(r"\b(None|nan|inf)\b", words)
    assert "zq0" not in page  # the start of every id
    assert "<script" not in page
    ids = re.findall(r' id="([^"]+)"', page)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'(?:href="|url\()#([^")]+)', page)) <= set(ids)
    assert all(finding["message"] in words for finding in run(any_run).results["findings"])
    saved = list(report(any_run).parent.glob("figures/*.svg"))
    assert {file.stem for file in saved} == set(re.findall(r'<figure id="figure-([^"]+)"', page))
    assert all(ElementTree.parse(file).getroot().tag.endswith("svg") for file in saved)


def test_every_kind_of_run_reads_back_from_its_json(run, any_run):
    assert read_results(run(any_run).results).to_json() == run(any_run).results


def test_the_same_results_give_the_same_bytes_whatever_the_users_matplotlib_settings(report, tmp_path):
    first = report("confounded")
    with mpl.rc_context({"font.size": 30, "text.usetex": True, "axes.facecolor": "black"}):
        write_report(read_results(json.loads(source(first.with_name("results.json")))), tmp_path)
        assert mpl.rcParams["font.size"] == 30
    assert (tmp_path / "report.html").read_bytes() == first.read_bytes()


def test_users_text_stays_text(report):
    assert f"Screening for {HOSTILE} by voice" in text(report("hostile"))
    for name in ("features", "people-by-device"):
        drawn = ElementTree.parse(report("hostile").parent / f"figures/{name}.svg").getroot()
        assert HOSTILE in drawn.itertext()


def test_a_validation_counts_what_the_predictions_hold(run, report):
    rows = pd.read_csv(report("validation").with_name("predictions.csv"))
    flagged = (rows["score"] > run("clean").model.card.calibration.threshold).groupby(rows["label"]).sum()
    words = text(report("validation"))
    assert f"Flagged {flagged[1]} {flagged[0]} Not flagged {40 - flagged[1]} " in words
    cases, controls = percent(flagged[1] / 40), percent(flagged[0] / 40)
    assert f"of people scored {cases} (of 40) {controls} (of 40)" in words
    assert f"{cases} of the 40 scored cases and {controls} of the 40 scored controls" in words
    own = run("clean").results["methods"]["table-logistic"]["auc"]["value"]
    assert f"held-out people it had an AUC of {own:.2f}" in words


def test_the_methods_paragraph_follows_the_run(report):
    plain, confounded, mood = (text(report(name)) for name in ("no age or sex", "confounded", "mood"))
    for words in ("Of 80 rows, 2 were left out (no label: 2)", "sensitivity of 90%", "5 shuffles", "Janes"):
        assert words in confounded
        assert words not in plain
    assert "each person’s commonest label" in mood
    assert "AUC within people whose label changes" in mood


def test_simulated_voices_are_announced_before_the_verdict_and_on_every_figure(report):
    assert text(report("simulated")).index("Simulated voices.") < text(report("simulated")).index("Verdict")
    stamps = ["simulated voices" in source(file) for file in report("simulated").parent.glob("figures/*")]
    assert stamps
    assert all(stamps)
    assert "simulated" not in text(report("clean")).lower()


@pytest.mark.slow
def test_reports_of_recordings(tmp_path):
    sheet = simulate(tmp_path / "cohort", people=16, seconds=2, rate=8000, jobs=1)
    cohort = read_cohort(sheet, target="parkinsons")
    options = {"folds": 2, "repeats": 1, "jobs": 1, "cache": False}
    study = run_study(cohort, **options)
    path = study.save(tmp_path / "auto")
    assert "would call inconclusive (about 2%)" in text(path)
    assert "swing" in text(path).lower() and "_swing_" not in text(path)
    assert not any(
        name in source(path) for name in [*cohort.rows["person"], *cohort.rows["file"], str(tmp_path)]
    )
    withheld = text(run_study(cohort, "samples-l1-svm", **options).save(tmp_path / "samples"))
    assert "No model was saved" in withheld
    assert "would call inconclusive" not in withheld
