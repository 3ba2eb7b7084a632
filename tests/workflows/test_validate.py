"""A validation finds the people whom the model learnt from, and says when the model does not carry over."""

import shutil
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy.stats import norm

import phonate
from phonate.evaluation.validation.overlap import rows_seen
from phonate.model.training_record import FILE_NAME
from tests.cohorts import codes, feature_table

EFFECT = 2
FEATURES = [f"mfcc{number}" for number in range(8)]


def people(count=200, seed=0, **options):
    """Cohorts of any two seeds number their people alike, as two sites might."""
    return feature_table(count, effect=EFFECT, seed=seed, **options).rename(columns={"label": "parkinsons"})


def renamed(table):
    return table.assign(person="new" + table["person"])


@pytest.fixture(scope="module")
def study():
    cohort = phonate.read_cohort(people(), target="parkinsons")
    return phonate.run_study(cohort, "table-logistic", repeats=1, jobs=1)


@pytest.fixture(scope="module")
def folder(study, tmp_path_factory):
    return study.save(tmp_path_factory.mktemp("study")).parent


def validated(model, table, target="parkinsons", **options):
    return phonate.validate(model, phonate.read_cohort(table, target=target), **options)


def left_out(done):
    return {one.person for one in done.record.excluded if one.reason == "in-training"}


def test_new_people_are_supported_though_their_ids_are_the_same(study):
    done = validated(study.model, people(seed=1))
    assert (done.record.verdict.standing, codes(done), done.record.people) == ("supported", set(), 200)


@pytest.mark.parametrize("count", [1, pytest.param(180, marks=pytest.mark.slow)])
def test_training_rows_are_found_under_new_ids_and_rounded(study, count):
    again = renamed(people()[:count]).round(2).assign(age=50)
    later_take = again[:1].assign(**dict(zip(FEATURES, np.linspace(-1, 1, 8), strict=True)))
    done = validated(study.model, pd.concat([people(seed=1), again, later_take]).iloc[:, ::-1])
    assert left_out(done) == set(again["person"])
    assert done.record.transfer.overlap.recordings == count + 1
    assert done.record.methods == validated(study.model, people(seed=1)).record.methods
    assert (done.record.verdict.standing, codes(done)) == ("qualified", {"training-overlap"})


def test_a_training_row_gives_its_person_away_though_another_is_drawn(study):
    again = renamed(people()[:20])
    later_takes = again.assign(**people(seed=2)[FEATURES][:20])
    done = validated(study.model, pd.concat([people(40, seed=1), again, later_takes]), per_person=1)
    assert (left_out(done), done.record.people) == (set(again["person"]), 40)
    assert done.record.transfer.overlap.people == 20


@pytest.mark.parametrize("years", [0, 4])
def test_training_people_are_found_with_new_recordings(study, years):
    returning = people()[:60].assign(age=lambda rows: rows["age"] + years, **people(seed=2)[FEATURES][:60])
    done = validated(study.model, pd.concat([returning, renamed(people(seed=1))]))
    assert left_out(done) == set(returning["person"])


def test_shared_ids_without_ages_are_kept_and_reported(study):
    done = validated(study.model, people(seed=1).drop(columns="age"))
    assert (left_out(done), "overlap-not-checked" in codes(done)) == (set(), True)


def test_the_training_cohort_itself_is_refused(study):
    with pytest.raises(phonate.UsageError, match="learnt from all 100 people"):
        validated(study.model, renamed(people()[::2]))


@pytest.mark.parametrize("columns", [1, 3, 40])
def test_strangers_rows_are_not_taken_for_copies(columns):
    random = np.random.default_rng(0)
    mixing = random.normal(size=(min(columns, 4), columns))
    training, new = np.exp(random.normal(size=(2, 400, len(mixing))) @ mixing / 4)
    seen = rows_seen(np.vstack([training[:5], new]), training, np.arange(400))
    assert seen.tolist() == [True] * 5 + [False] * 400


def test_coarse_rows_cannot_be_told_apart():
    training, new = np.random.default_rng(0).integers(0, 5, (2, 100, 3))
    assert rows_seen(new, training, np.arange(100)) is None


def test_a_model_alone_says_that_overlap_was_not_checked(folder, tmp_path):
    shutil.copy(folder / "model.phonate", tmp_path)
    model, table = phonate.load_model(tmp_path / "model.phonate"), people(seed=1)
    done = validated(model, table)
    assert done.record.verdict.standing == "qualified"
    assert "overlap with the training cohort was not checked" in done.record.verdict.grounds
    assert "training-cohort" in codes(validated(model, people()))
    assert validated(model, table, study=folder).record.verdict.standing == "supported"
    assert (
        validated(phonate.load_model(folder / "model.phonate"), table).record.verdict.standing == "supported"
    )


@pytest.mark.slow
@pytest.mark.parametrize("damaged", [True, False])
def test_a_record_that_is_damaged_or_another_models_checks_nothing(study, folder, damaged, tmp_path):
    other = validated(study.model, people(seed=1)).recalibrated
    (study.model if damaged else other).save(tmp_path / "model.phonate")
    (tmp_path / FILE_NAME).write_bytes((folder / FILE_NAME).read_bytes()[: -30 if damaged else None])
    model = phonate.load_model(tmp_path / "model.phonate")
    assert "overlap-not-checked" in codes(validated(model, people(seed=2)))
    with pytest.raises(phonate.UsageError, match=r"holds no training-record\.npz for this model"):
        validated(model, people(seed=2), study=tmp_path)


def test_the_model_file_holds_no_id_and_nobodys_value(study, folder):
    with ZipFile(folder / "model.phonate") as archive:
        assert archive.namelist() == ["card.json", "classifier.onnx"]
        assert b"p00" not in archive.read("card.json")
    ranges = np.array(study.model.card.usual_ranges)
    assert ranges.shape == (8, 3) and (ranges == ranges.round(1)).all()


@pytest.mark.slow
def test_training_recordings_are_found_in_another_format_under_other_names(voices_table, tmp_path):
    rows = pd.read_csv(voices_table)
    rows["file"] = [str(voices_table.parent / file) for file in rows["file"]]
    training = phonate.read_cohort(rows[:24], target="parkinsons")
    model = phonate.run_study(training, "dysphonia-logistic", repeats=1, folds=2, jobs=1).model
    samples, rate = soundfile.read(rows["file"][0])
    soundfile.write(tmp_path / "copy.wav", samples / 2, rate, "PCM_16")
    copy = rows[:1].assign(person="new", file=str(tmp_path / "copy.wav"))
    assert left_out(validated(model, pd.concat([rows[24:], copy]), jobs=1)) == {"new"}


@pytest.mark.parametrize(
    ("shift", "rate"), [(-1.5, "sensitivity"), pytest.param(1.5, "specificity", marks=pytest.mark.slow)]
)
def test_a_threshold_that_does_not_carry_over_is_found_and_mended(study, shift, rate, tmp_path):
    def site(count, seed):
        table = renamed(people(count, seed))
        return table.assign(mfcc0=table["mfcc0"] + shift)

    done = validated(study.model, site(300, 1))
    assert done.record.verdict.standing == "unsupported"
    assert f"{rate} is" in next(one.message for one in done.record.findings if "threshold" in one.code)
    done.save(tmp_path)
    mended = phonate.load_model(tmp_path / "recalibrated.phonate")
    fresh = validated(mended, pd.concat([site(600, 2), people()[:1], site(300, 1)[:1].assign(person="x")]))
    assert left_out(fresh) == {"p0000", "x"} and codes(fresh) == {"training-overlap"}
    promised, delivered = (
        done.record.recalibration.figures[rate],
        fresh.record.methods["table-logistic"][rate],
    )
    assert promised.low < delivered.value < promised.high
    assert delivered.value == pytest.approx(norm.cdf(EFFECT / 2), abs=0.07)


def test_recalibrated_figures_are_of_held_out_people(study):
    """On the people who set it, a threshold for 90% of 12 cases flags them all."""
    done = validated(study.model, people(24, seed=1), sensitivity=0.95)
    assert 0.8 < done.record.recalibration.figures["sensitivity"].value < 1


def test_flagging_none_of_the_cases_is_a_finding(study):
    cases = people(seed=1).query("parkinsons == 1")
    done = validated(study.model, cases.assign(mfcc0=cases["mfcc0"] - 6))
    assert {"threshold-not-carried-over", "feature-scale"} <= codes(done) and done.recalibrated is None


@pytest.mark.parametrize("change", [lambda x: x * 100, lambda x: x / 100, lambda x: x + 3])
def test_a_feature_on_another_scale_is_named(study, change):
    table = people(seed=1)
    done = validated(study.model, table.assign(mfcc5=change(table["mfcc5"])))
    assert [one.name for one in done.record.transfer.off_scale] == ["mfcc5"]
    assert done.record.verdict.standing != "supported"


@pytest.mark.parametrize(
    ("target", "condition", "found", "standing"),
    [
        ("depressed", None, {"different-condition"}, "unsupported"),
        ("label", "stroke", {"different-condition"}, "unsupported"),
        ("smoker", None, {"condition-unconfirmed"}, "qualified"),
        ("ill", "Parkinson's", set(), "supported"),
        ("PD status", None, set(), "supported"),
        ("Diagnosis", None, set(), "supported"),
    ],
)
def test_the_cases_must_have_the_models_condition(study, target, condition, found, standing):
    table = people(seed=1).rename(columns={"parkinsons": target})
    done = validated(study.model, table, target, condition=condition)
    assert (codes(done), done.record.verdict.standing) == (found, standing)


def test_swapped_labels_are_named(study):
    table = people(seed=1)
    done = validated(study.model, table.assign(parkinsons=1 - table["parkinsons"]))
    assert (codes(done), done.recalibrated) == ({"labels-swapped"}, None)
    assert "swapped" in done.record.verdict.grounds


@pytest.mark.slow
def test_the_command_offers_the_recalibrated_model(folder, cli, tmp_path):
    people(seed=1).to_csv(tmp_path / "new.csv", index=False)
    options = [tmp_path / "new.csv", "--target", "parkinsons", "-o", tmp_path / "out"]
    status, out, _ = cli("validate", folder / "model.phonate", *options)
    assert (status, "recalibrated.phonate" in out) == (0, True)
    status, _, err = cli("validate", tmp_path / "out/recalibrated.phonate", *options)
    assert (status, "also an input" in err) == (2, True)
