import numpy as np
import pandas as pd
import pytest

import phonate
from phonate.evaluation.clinical_table import clinical_table
from phonate.evaluation.measures import LINEAR, Measure


def people(count, seed=0):
    """Cases are 15 years older and mostly men. Only `shimmer` and `cpps` have to do with illness."""
    random = np.random.default_rng(seed)
    ill = np.arange(count) % 2
    age, male = random.normal(55 + 15 * ill, 8), random.random(count) < 0.3 + 0.4 * ill
    noise = random.normal(size=(4, count))
    return pd.DataFrame(
        {
            "person": [f"p{one}" for one in range(count)],
            "ill": ill,
            "age": age,
            "sex": np.where(male, "M", "F"),
        }
        | {"hnr": 30 - age / 8 + noise[0], "f0": 200 - 80 * male + 10 * noise[1]}
        | {"shimmer": np.exp(0.8 * ill + noise[2]), "cpps": noise[3] - ill + age / 20}
    )


def table_of(rows, groups=None):
    cohort = phonate.read_cohort(rows, target="ill")
    measures = [
        Measure(name, name, "", values, LINEAR)
        for name, values in zip(cohort.predictors, cohort.features.T.astype(float), strict=True)
    ]
    return clinical_table(cohort, measures, groups(cohort) if groups else cohort.outcome.classes, "controls")


def test_a_study_adjusts_away_what_age_and_sex_do_and_keeps_what_illness_does():
    study = phonate.run_study(
        phonate.read_cohort(people(600), target="ill"), "table-logistic", repeats=1, jobs=1
    )
    effects = {name: row.effects["cases"] for name, row in study.record.clinical.measures.items()}
    for name in ("hnr", "f0"):
        assert effects[name].unadjusted < -0.6
        assert abs(effects[name].adjusted.value) < 0.2
    assert effects["shimmer"].adjusted.value == pytest.approx(0.8, abs=0.2)
    assert effects["shimmer"].q < 0.001
    assert study.record.clinical.measures["shimmer"].groups["controls"].mean == pytest.approx(1, abs=0.15)


def test_a_person_counts_once_however_many_their_recordings():
    rows = people(40)
    repeats = [rows.head(3).assign(hnr=rows["hnr"].head(3) + step) for step in (-2, -1, 1, 2)]
    once, often = (
        table_of(one).measures["hnr"].effects["cases"].adjusted for one in (rows, pd.concat([rows, *repeats]))
    )
    np.testing.assert_allclose(often.as_array(), once.as_array(), atol=1e-5)


def test_an_effect_that_cannot_be_told_from_sex_is_not_given():
    rows = people(40)
    effect = table_of(rows.assign(sex=rows["ill"].map({0: "F", 1: "M"}))).measures["f0"].effects["cases"]
    assert not effect.adjusted.measured


@pytest.mark.slow
def test_three_groups_agree_with_statsmodels():
    from statsmodels.formula.api import ols

    def groups(cohort):
        other = cohort.visits["person"].str.endswith(("1", "3")).to_numpy()
        return {"controls": cohort.outcome.controls, "other": other, "pd": cohort.outcome.cases & ~other}

    rows = people(90)
    rows["group"] = np.select(
        [rows["ill"] == 0, rows["person"].str.endswith(("1", "3"))], ["controls", "other"], "pd"
    )
    effects = table_of(rows, groups).measures["cpps"].effects
    to_g = (1 - 3 / (4 * 87 - 1)) / np.sqrt(ols("cpps ~ group", rows).fit().mse_resid)
    peer = ols("cpps ~ group + age + sex", rows).fit(cov_type="HC3", use_t=True)
    for name, effect in effects.items():
        expected = [peer.params[f"group[T.{name}]"], *peer.conf_int().loc[f"group[T.{name}]"]]
        np.testing.assert_allclose(effect.adjusted.as_array(), to_g * np.array(expected), atol=1e-5)
    assert list(effects) == ["other", "pd"]
