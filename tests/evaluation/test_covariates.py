"""Sites, further covariates and unnamed columns, on simulated tables whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline

from phonate.cohort.covariate import SITE
from phonate.cohort.outcome import Binary
from phonate.cohort.read import read_cohort
from phonate.core.errors import UsageError
from phonate.core.statistics import weighted_auc
from phonate.evaluation import crossvalidation
from phonate.evaluation.across_levels import mean_across_levels
from phonate.evaluation.association import association
from phonate.evaluation.binary.added_value import added_value_p
from phonate.evaluation.bootstrap import Bootstrap
from phonate.evaluation.splits import fitted_elsewhere
from phonate.methods.classifiers.logistic import ShrunkLogistic
from phonate.methods.fitting.base import fit_by_person
from phonate.methods.preparation.adjustment import RemoveCovariates
from phonate.workflows.study import run_study
from phonate.workflows.validate import validate

NAMES = [f"mfcc{number}" for number in range(8)]


def table(effect=0.0, people=200, seed=0):
    """The first two features hear the condition."""
    random = np.random.default_rng(seed)
    ill = np.arange(people) % 2
    rows = pd.DataFrame(random.normal(size=(people, 8)), columns=NAMES).assign(
        person=[f"p{number:04}" for number in range(people)],
        parkinsons=ill,
        age=random.normal(62, 9, people).round(),
        sex=random.choice(["f", "m"], people),
    )
    rows[NAMES[:2]] += effect * ill[:, np.newaxis]
    return rows


def confounded(column, levels=("St Mary's", "Royal North"), **options):
    """Most cases are at the first level, which the last three features hear."""
    rows = table(**options)
    first = np.random.default_rng(len(rows)).random(len(rows)) < 0.15 + 0.7 * rows["parkinsons"]
    rows.loc[first, NAMES[-3:]] += 2
    return rows.assign(**{column: np.where(first, *levels)})


def read(rows, **options):
    return read_cohort(rows, target="parkinsons", **options)


def study(rows, reading=None, **options):
    return run_study(read(rows, **reading or {}), "table-logistic", repeats=1, jobs=1, **options)


def codes(done):
    return {finding.code for finding in done.record.findings}


def test_a_device_column_does_not_hide_the_site():
    done = study(confounded("site").assign(phone=np.arange(200) // 2 % 3))
    assert "site-confounding" in codes(done)
    assert done.record.verdict.standing == "unsupported"
    assert done.record.methods["table-logistic"]["auc"].low > 0.65
    held = done.record.audit.hold_out
    assert [one.level for one in held.levels] == ["Royal North", "St Mary's"]
    assert held.auc.value == pytest.approx(0.5, abs=0.12)


def test_every_device_column_is_kept_with_its_levels_as_written():
    rows = table().assign(kit=np.arange(200) % 40, phone=["iPhone 6", "iphone  6", "iPhone 6", "Pixel"] * 50)
    cohort = read(rows.assign(microphone=["a", "b"] * 100), device=["phone", "kit"])
    assert cohort.covariates["device"].levels == ["Pixel", "iPhone 6"]
    assert len(cohort.covariates["kit"].levels) == 40
    assert "microphone" in cohort.covariates
    assert [value for name, value in cohort.options if name == "device"] == ["phone", "kit"]


def test_an_unnamed_column_holds_back_the_best_verdict_until_it_is_named_or_ignored():
    rows = confounded("hospital")
    unnamed = study(rows)
    assert unnamed.record.verdict.standing == "qualified"
    assert "“hospital”" in unnamed.record.verdict.grounds
    assert "Royal North" not in str(unnamed.results)
    assert study(rows, {"covariate": "hospital"}).record.verdict.standing == "unsupported"
    assert read(rows, ignore="hospital").unnamed == ()


def test_ids_row_numbers_and_other_voice_measures_are_not_taken_for_confounders():
    rows = table().assign(n=range(200), sample_id=np.arange(200) * 7, hospital_id=np.arange(200) % 12)
    assert [one.name for one in read(rows, predictors="mfcc0:mfcc3").unnamed] == ["hospital_id"]


def test_sites_of_two_people_are_tested_but_never_named():
    site = np.arange(200) // 4 * 2 + np.arange(200) % 2
    done = study(table(effect=1).assign(site=[f"clinic {number}" for number in site]))
    assert "site-confounding" in codes(done)
    assert done.record.verdict.standing == "unsupported"
    assert "clinic 1" not in str(done.results)


def test_levels_are_tested_like_a_contingency_table():
    random = np.random.default_rng(0)
    levels = random.choice(list("abcde"), 4000).astype(object)
    labels = (random.random(4000) < 0.5 + 0.04 * (levels == "a")).astype(int)
    expected = stats.chi2_contingency(pd.crosstab(levels, labels)).pvalue
    assert association(SITE.with_values(levels), labels, np.arange(4000)).p == pytest.approx(
        expected, rel=0.05
    )


def test_added_value_keeps_its_error_rate_among_sites_of_two():
    people = np.arange(200)
    bootstrap = Bootstrap(Binary(people % 2), fitted_elsewhere(people, 0))
    site = SITE.with_values((people // 2).astype(str).astype(object))
    noise = np.random.default_rng(0).normal(size=(120, 1, 200))
    z = stats.norm.isf([added_value_p(one, [site], people >= 0, bootstrap) for one in noise])
    assert z.std() == pytest.approx(1, abs=0.2)


def test_the_mean_over_sites_covers_the_truth_and_widens_when_they_are_few():
    random, variances = np.random.default_rng(0), np.full(4, 0.04**2)
    found = [mean_across_levels(random.normal(0.7, 0.09, 4), variances, 1) for _ in range(500)]
    assert np.mean([one.low <= 0.7 <= one.high for one in found]) > 0.92
    few, many = (mean_across_levels(np.tile([0.7, 0.8], n), np.full(2 * n, 1e-3 * n), 1) for n in (1, 10))
    assert few.high - few.low > 3 * (many.high - many.low)


def test_nobody_trains_while_a_site_of_theirs_is_held_out(monkeypatch):
    first = table(people=60).assign(site=np.repeat(["a", "b", "c"], 20))
    moved = table(people=60, seed=1).assign(age=first["age"], sex=first["sex"], site="c")[:6]
    cohort, seen, fit = read(pd.concat([first, moved], ignore_index=True)), [], crossvalidation._fit_family
    monkeypatch.setattr(
        crossvalidation,
        "_fit_family",
        lambda family, fold, **rest: seen.append(fold) or fit(family, fold, **rest),
    )
    run_study(cohort, "table-logistic", repeats=1, jobs=1)
    sites = cohort.covariates["site"].values
    for site in "abc":
        elsewhere = set(cohort.people) - set(cohort.people[sites == site])
        assert any(set(fold.people) == elsewhere for fold in seen)


def test_a_validation_gives_each_level_its_own_figures(tmp_path):
    rows = table(effect=1.2, seed=1).assign(ward=np.repeat(["a", "b"], 100))
    rows = rows.assign(person="new" + rows["person"])
    rows.loc[100:, NAMES] = table(seed=2).loc[100:, NAMES]
    done = validate(study(table(effect=1.2)).model, read(rows), hold_out="ward", jobs=1)
    for one in done.record.audit.hold_out.levels:
        own = done.predictions[done.predictions["person"].isin(rows["person"][rows["ward"] == one.level])]
        assert one.auc.value == pytest.approx(roc_auc_score(own["label"], own["score"]))
    assert "held-out-weaker" in codes(done)
    assert "Mean over levels" in done.save(tmp_path).read_text(encoding="utf-8")


def test_errors_that_follow_age_are_a_finding():
    rows = table(effect=1.5)
    rows[NAMES[:2]] += (rows[["age"]].to_numpy() - 62) / 9
    done = study(rows)
    assert "its errors depend on age" in done.record.verdict.grounds
    found = done.record.audit.evenness["age"]
    assert found.sensitivity.lowest_in == found.specificity.highest_in
    assert found.sensitivity.lowest_in.endswith("and under")


def test_takes_filed_as_people_are_found():
    rows = pd.concat([table(effect=1, people=60)] * 2, ignore_index=True).assign(
        person=table(people=120)["person"]
    )
    rows[NAMES] += np.random.default_rng(1).normal(0, 0.2, (120, 8))
    assert "repeated-people" in codes(study(rows))


def test_mpowers_smoking_and_medication_are_audited_unasked():
    rows = table(effect=1.5).assign(smoked=np.arange(200) // 2 % 2)
    rows["medication_timing"] = np.where(rows["parkinsons"], ["before"] * 100 + ["after"] * 100, "none")
    done = study(rows).record
    assert {"smoked", "medication_timing"} <= set(done.audit.covariates)
    assert "none" in [one.level for one in done.details["table-logistic"].subgroups]
    assert done.verdict.standing == "supported"  # that controls take no medication is no confounding


@pytest.mark.parametrize("header", ["linked", "people", "label", "level", "../dose"])
def test_a_covariates_header_changes_nothing_of_phonates(header):
    cohort = read(table().assign(**{header: np.arange(200) // 2 % 2}), covariate=header)
    assert cohort.people_count == len(set(cohort.people)) == 200
    assert (cohort.rows["label"] == cohort.labels).all()
    assert header in [one.column for one in cohort.covariates.values()]


@pytest.mark.parametrize(("effect", "expected"), [(0, 0.5), (1, stats.norm.cdf(1))])
def test_adjusting_loses_a_confound_and_keeps_the_voice(effect, expected):
    done = study(confounded("hospital", effect=effect, people=400), adjust="hospital")
    fresh = confounded("hospital", effect=effect, people=4000, seed=1)
    margins = done.model.margins(fresh[NAMES].to_numpy(np.float32))
    assert weighted_auc(margins, fresh["parkinsons"].to_numpy(), np.ones(4000)) == pytest.approx(
        expected, abs=0.06
    )
    assert "--adjust hospital" in done.record.settings.command


@pytest.mark.parametrize("sites", [2, 12])
def test_adjusting_leaves_no_leak_among_many_features(sites):
    """Projection alone leaves an AUC of about 0.65 here, since it errs in step with the label's own effect."""
    random, aucs = np.random.default_rng(sites), []
    for _ in range(6):
        ill = np.arange(1300) % 2
        site = 2 * random.integers(sites // 2, size=1300) + (random.random(1300) < 0.15 + 0.7 * ill)
        offsets = random.normal(0, 0.2, (sites, 100)) + 0.3 * (np.arange(sites) % 2)[:, np.newaxis]
        X = random.normal(size=(1300, 100)) + offsets[site]
        model = make_pipeline(RemoveCovariates(), ShrunkLogistic())
        fit_by_person(model, X[:300], ill[:300], np.arange(300), {"covariates": np.eye(sites)[site[:300]]})
        aucs.append(weighted_auc(model.decision_function(X[300:]), ill[300:], np.ones(1000)))
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.06)


def test_adjusting_for_what_the_features_do_not_hear_costs_little():
    random, ill, losses = np.random.default_rng(0), np.arange(1100) % 2, []
    for _ in range(20):
        X, unheard = random.normal(size=(1100, 10)) + 0.4 * ill[:, np.newaxis], random.normal(size=(100, 2))
        models = ShrunkLogistic(), make_pipeline(RemoveCovariates(), ShrunkLogistic())
        fitted = [
            fit_by_person(one, X[:100], ill[:100], np.arange(100), {"covariates": unheard}) for one in models
        ]
        plain, adjusted = (
            weighted_auc(one.decision_function(X[100:]), ill[100:], np.ones(1000)) for one in fitted
        )
        losses.append(plain - adjusted)
    assert np.mean(losses) < 0.015


def test_the_bands_of_a_number_are_in_order():
    dose = np.random.default_rng(0).choice([0, 50, 100, 150, 1000], 200) + np.arange(200) % 9
    done = study(table().assign(dose=dose), {"covariate": "dose"})
    bands = [one.level for one in done.record.details["table-logistic"].subgroups if one.by == "dose"]
    assert [band.split()[-1] for band in bands[::2]] == ["under", "over"]


def test_what_cannot_be_adjusted_for_or_held_out_is_refused():
    rows = table().assign(site=["a", "b"] * 100)
    with pytest.raises(UsageError, match="cannot be told from"):
        study(rows, adjust="site")
    with pytest.raises(UsageError, match="numbers, not levels"):
        study(rows, hold_out="age")
    with pytest.raises(UsageError, match="no covariate of this cohort"):
        study(rows, hold_out="ward")
