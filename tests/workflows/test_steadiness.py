import numpy as np
import pytest
from scipy.signal import correlate

import phonate
from phonate.evaluation.binary.steadiness import Answers, responses
from phonate.features.alterations import ALTERATIONS
from phonate.methods.method import Method
from phonate.workflows import steadiness
from tests.cohorts import codes, feature_table, study_of
from tests.voices import vowel

BY_NAME = {one.name: one for one in ALTERATIONS}


def decibels(samples, reference):
    return 20 * np.log10(np.std(samples) / np.std(reference))


@pytest.mark.parametrize("rate", [8000, 44_100])
@pytest.mark.parametrize("name", BY_NAME)
def test_an_alteration_is_repeatable_and_keeps_rate_and_length(name, rate):
    voice = vowel(1.0, rate)
    altered = BY_NAME[name](voice)
    assert (altered.rate, len(altered.samples)) == (rate, len(voice.samples))
    assert np.array_equal(altered.samples, BY_NAME[name](voice).samples)
    assert decibels(altered.samples - voice.samples, voice.samples) > -45


@pytest.mark.parametrize(("name", "direct_db"), [("room-30cm", 5.1), ("room-60cm", -0.9)])
def test_a_click_shows_the_echo_of_its_distance(name, direct_db):
    heard = BY_NAME[name](phonate.Audio(np.eye(1, 8000)[0] / 2, 8000)).samples
    assert 10 * np.log10(heard[0] ** 2 / (heard[1:] ** 2).sum()) == pytest.approx(direct_db, abs=0.1)


def test_the_codec_changes_neither_the_level_nor_the_timing():
    voice = vowel(1.0)
    coded = BY_NAME["codec"](voice).samples
    assert abs(decibels(coded, voice.samples)) < 1
    assert abs(correlate(coded, voice.samples).argmax() - len(coded) + 1) <= 2


def response(before, after, has_score=True):
    scores = np.array([before, after], float)
    present = np.array([np.ones(len(before), bool), np.broadcast_to(has_score, len(before))])
    return responses(Answers(scores, scores > 0.5), present, {"noise": {}})[0]


def test_a_lost_score_is_no_changed_answer():
    found = response([0.1, 0.1, 0.9, 0.2, 0.3], [0.9, 0.7, 0.4, 0.3, 0.9], [False, True, True, True, False])
    assert (found.lost, found.compared, found.changed, found.newly_flagged) == (2, 3, 2, 1)
    assert (found.median_move, found.lost_share.value) == pytest.approx((0.5, 0.4))
    nothing = response([0.1] * 30, [0.9] * 30, False)
    assert not nothing.too_many_changed
    assert nothing.to_json()["median_move"] is None


@pytest.mark.parametrize(("changed", "of", "too_many"), [(1, 2, False), (5, 30, False), (9, 30, True)])
def test_chance_is_allowed_for(changed, of, too_many):
    assert response([0] * of, np.arange(of) < changed).too_many_changed == too_many


@pytest.mark.slow
def test_people_are_screened_as_screen_does_by_fits_that_never_saw_them(voices_table, monkeypatch):
    cohort = phonate.read_cohort(voices_table, target="parkinsons")
    learnt_from, fit = [], Method.fit

    def spy(method, inputs, labels, people, **options):
        learnt_from.append(set(people))
        return fit(method, inputs, labels, people, **options)

    monkeypatch.setattr(Method, "fit", spy)
    monkeypatch.setattr(steadiness, "MOST_PEOPLE", 12)
    study = phonate.run_study(cohort, "gemaps-logistic", folds=2, repeats=1, jobs=1)
    found, (rows, fold_of) = study.record.audit.steadiness, steadiness._drawn(cohort, 0)
    assert (found.people, found.fits, cohort.labels[rows].sum()) == (12, 2, 6)
    for fold, seen in enumerate(learnt_from[2:4]):
        assert seen == set(cohort.people) - set(cohort.people[rows[fold_of == fold]])

    voices = [phonate.load_audio(path) for path in cohort.recordings["path"].iloc[rows]]
    for one in found.responses[:2]:
        refused = sum(study.model.screen(BY_NAME[one.alteration](voice)).score is None for voice in voices)
        assert one.compared == pytest.approx(
            12 - refused, abs=2
        )  # the saved model's limits are a little wider


def test_a_table_of_features_is_said_to_be_unchecked(tmp_path):
    study = study_of(feature_table(), repeats=1)
    assert study.results["audit"]["steadiness"] is None
    assert "This could not be checked" in study.save(tmp_path).read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize(("method", "fragile"), [("auto", False), ("avec2013-logistic", True)])
def test_a_method_that_hears_the_room_is_caught_on_real_voices(data, tmp_path, method, fragile):
    table = data / "uams" / "Demographics_age_sex.csv"
    cohort = phonate.read_cohort(table, target="Label", positive="PwPD", person="Sample ID", file="Sample ID")
    study = phonate.run_study(cohort, method, folds=2, repeats=1, jobs=1)
    assert ("unsteady-answers" in codes(study)) == fragile
    assert ("unsteady-answers" in {one["code"] for one in study.model.card.findings}) == fragile
    assert (
        "That happened in the rows in bold" in study.save(tmp_path).read_text(encoding="utf-8")
    ) == fragile
