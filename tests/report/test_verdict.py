import copy
import re

import numpy as np
import pytest

from phonate.evaluation.stored import read_results
from phonate.evaluation.validation.severity import by_severity_alone
from phonate.report.summary import accuracy_sentence, flags_sentence
from phonate.report.verdict import verdict
from phonate.workflows.study import run_study
from phonate.workflows.validate import validate
from tests.report.cohorts import cohort, table


def verdict_of(content):
    return verdict(read_results(content))


def flags_of(content):
    return flags_sentence(read_results(content), content["verdict"]["standing"])


@pytest.mark.parametrize(
    ("name", "standing", "words"),
    [
        ("clean", "supported", "independent cohort"),
        ("validation", "supported", "prospectively"),
        ("chance", "unsupported", "better than chance"),
        ("confounded", "unsupported", "not shown to add anything to age and sex"),
        ("no age or sex", "unsupported", "lacks age and sex"),
        ("simulated", "unsupported", "simulated voices"),
        ("hostile", "qualified", "also differ in device"),
        ("severity alone", "qualified", "no conclusion about the voice"),
        ("controls alone", "unsupported", "no case was scored"),
        ("cases alone", "unsupported", "no control was scored"),
    ],
)
def test_the_advice_follows_what_was_planted(run, name, standing, words):
    found = verdict_of(run(name).results)
    assert run(name).results["verdict"] == found.to_json()
    assert found.standing == standing
    assert words in f"{found.advice}: {found.grounds}"


def test_there_are_three_sentences(run, any_run):
    results = run(any_run).record
    found = results.verdict
    text = f"{found.advice}: {found.grounds}. {accuracy_sentence(results)} {flags_sentence(results, found.standing)}"
    assert len(re.findall(r"\.(?: |$)", text)) == 3


@pytest.mark.parametrize(
    "code", ["recording-confounding", "unequal-exclusion", "duplicate-audio", "small-sample", "not-yet-known"]
)
def test_any_finding_qualifies_a_good_result(run, code):
    assert (
        verdict_of(run("clean").results | {"findings": [{"code": code, "message": ""}]}).standing
        == "qualified"
    )


def test_a_validation_is_qualified_by_the_models_past_and_by_unscored_recordings(run):
    results = copy.deepcopy(run("validation").results)
    results["model"]["findings"] = [{"code": "age-confounding", "message": ""}]
    results["audit"]["exclusion"] |= {"cases": 0.4, "controls": 0.4}
    found = verdict_of(results)
    assert found.standing == "qualified"
    assert "own study was confounded" in found.grounds
    assert "40% of a group’s recordings got no score" in found.grounds


def test_flags_follow_bayes_rule(run):
    results = run("clean").results
    figures = results["methods"]["table-logistic"]
    right, wrong = 0.003 * figures["sensitivity"]["value"], 0.997 * (1 - figures["specificity"]["value"])
    one_in = int(re.search(r"0\.3% of people .* 1 flag in (\d+)", flags_of(results))[1])
    assert one_in == pytest.approx((right + wrong) / right, rel=0.05)


def test_a_perfect_cohort_does_not_promise_perfect_flags(run):
    results = run("perfect").results
    assert results["methods"]["table-logistic"]["specificity"]["value"] == 1
    assert float(re.search(r"as few as ([\d.]+)%", flags_of(results))[1]) < 10


def test_a_baseline_that_does_as_well_is_named(run):
    results = copy.deepcopy(run("clean").results)
    results["baselines"]["age-sex"]["auc"]["value"] = 0.99
    assert "no higher than that of age and sex alone (0.99)" in verdict_of(results).grounds


def test_the_voice_is_said_to_add_only_where_the_gain_shows_it(run):
    results = copy.deepcopy(run("clean").results)
    results["details"]["table-logistic"]["added_value"]["gain"] = {"value": 0.05, "low": -0.04, "high": 0.13}
    found = verdict_of(results)
    assert found.standing == "qualified"
    assert "+0.05 (−0.04 to +0.13), may be nothing" in found.grounds
    assert "adds" not in found.grounds


@pytest.mark.parametrize(
    ("figure", "words"),
    [("sensitivity", "misses 80% of cases"), ("specificity", "flags 80% of controls"), ("auc", "too low")],
)
def test_a_poor_figure_is_named(run, figure, words):
    results = copy.deepcopy(run("clean").results)
    results["methods"]["table-logistic"][figure]["value"] = 0.2
    assert words in verdict_of(results).grounds


def test_a_severity_rule_that_never_asks_the_voice_says_so(tmp_path):
    rows = table(effect=0).assign(severity=lambda rows: 10 * rows["parkinsons"] + rows.index % 11)
    study = run_study(cohort(rows), "table-logistic+severity", repeats=1, jobs=1)
    assert "never uses the voice" in study.record.verdict.grounds
    page = study.save(tmp_path).read_text(encoding="utf-8")
    assert "by voice and severity" not in page
    assert "AUC, severity alone" in page
    others = table(effect=0, seed=1).assign(severity=rows["severity"])
    validation = validate(study.model, cohort(others))
    assert "never uses the voice" in validation.record.verdict.grounds
    assert "Parkinson&#39;s disease by severity</h1>" in validation.save(tmp_path / "v").read_text("utf-8")


def test_a_rule_that_asks_the_voice_about_one_person_uses_it():
    severity = np.arange(50.0)
    margins = np.float32(0.3) * (severity.astype(np.float32) - 12)
    assert by_severity_alone(margins, severity)
    assert not by_severity_alone(np.where(severity == 12, 0.1, margins), severity)


@pytest.mark.parametrize(
    ("here", "in_study", "worse"),
    [
        ((0.89, 0.85, 0.925), (0.93, 0.88, 0.96), False),  # as two samples of one population differ
        ((0.88, 0.87, 0.89), (0.93, 0.92, 0.94), True),
        ((0.80, 0.76, 0.84), (0.95, 0.78, 0.99), True),
    ],
)
def test_a_validation_is_worse_than_its_study_only_beyond_chance(run, here, in_study, worse):
    results, parts = copy.deepcopy(run("validation").results), ("value", "low", "high")
    results["methods"]["table-logistic"]["auc"] = dict(zip(parts, here, strict=True))
    results["model"]["validated"]["auc"] = dict(zip(parts, in_study, strict=True))
    assert ("worse here than in its own study" in verdict_of(results).grounds) == worse


def test_severity_alone_can_lead_a_confounded_study():
    rows = table(age_gap=16).assign(scale=lambda rows: rows["age"] // 4)
    study = run_study(cohort(rows, severity="scale"), "severity", repeats=1, jobs=1)
    assert "age-confounding" in [finding.code for finding in study.record.findings]
    assert "also differ in age" in verdict(study.record).grounds
