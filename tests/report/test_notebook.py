import io

import numpy as np
import pytest
from matplotlib.figure import Figure

import phonate
from phonate.audio.encode import encode
from tests.cohorts import feature_table
from tests.report.cohorts import HOSTILE
from tests.voices import vowel


def test_every_kind_of_run_shows_itself_with_the_figures_of_its_results(run, any_run):
    study = run(any_run)
    page, method = study._repr_html_(), study.record.primary
    assert study.record.verdict.advice in page and HOSTILE not in page
    metrics = study.to_frame().query("not is_baseline").set_index(["method", "metric"])
    shown = metrics.loc[(method, "sensitivity"), ["value", "low", "high"]].astype(float)
    np.testing.assert_array_equal(shown, study.record.methods[method]["sensitivity"].as_array())


def test_a_studys_figures_are_the_reports(run, report):
    figures = run("clean").figures()
    assert set(figures) == {path.stem for path in (report("clean").parent / "figures").iterdir()}
    assert isinstance(figures["roc"], Figure) and figures["roc"]._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(phonate.UsageError, match="Choose from auc, roc"):
        run("clean").plot("rock")
    assert "simulated voices" in [text.get_text() for text in run("simulated").plot().texts]


def test_a_cohort_counts_each_person_once():
    table = feature_table(20, recordings=3).iloc[2:].assign(site=HOSTILE)
    table.loc[table.index[-3:], "label"] = np.nan
    cohort = phonate.read_cohort(table, target="label")
    cases = table.query("label == 1").drop_duplicates("person")
    summary = cohort.tables()["summary"]["cases"]
    assert (summary["people"], summary["age, mean"]) == pytest.approx((len(cases), cases["age"].mean()))
    assert cohort.tables()["excluded"]["reason"].tolist() == ["missing-label"] * 3
    assert sum(bar.get_height() for bar in cohort.plot("age").axes[0].patches) == pytest.approx(19)
    assert "3 missing-label" in cohort._repr_html_() and HOSTILE not in cohort._repr_html_()


def test_a_measurement_gives_its_measures_in_words_and_a_plot():
    found = phonate.measure(io.BytesIO(encode(vowel(f0_hz=140))))
    assert found.to_frame().loc["f0_hz", ["measure", "value", "unit"]].tolist() == [
        "Pitch (F0)",
        pytest.approx(140, rel=0.02),
        "Hz",
    ]
    assert np.nanmedian(found.plot().axes[-1].lines[0].get_ydata()) == pytest.approx(140, rel=0.02)
    assert "Pitch (F0)" in found._repr_html_() and "source" not in found.to_json()


def test_a_refused_measurement_says_why():
    found = phonate.measure(b"no sound")
    assert "refused" in found._repr_html_() and found.to_frame().empty
    with pytest.raises(phonate.UsageError, match="no figure"):
        found.plot()
