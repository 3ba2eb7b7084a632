"""From consent to the rows of the cohort."""

import io
from datetime import timedelta

import numpy as np
import pytest
import soundfile

import phonate
from phonate.app.catalogue import load_catalogue
from phonate.app.collection.database import stamp
from phonate.app.collection.progress import progress_of
from phonate.app.collection.roster import Roster
from phonate.audio.encode import encode
from phonate.features.tasks import TASKS
from tests.app.collection.studies import ROOM, SILENCE, Study, voice, wav
from tests.voices import vowel


def test_a_visit_fills_the_tables(study):
    phone = study.phone(group="clinic A").begin()
    assert phone.send(SILENCE).json()["again"]
    assert [phone.send(voice(seed)).json()["again"] for seed in (0, 1)] == [False, False]
    shared = {
        "person": "P1",
        "visit": "baseline",
        "time": stamp(study.time),
        "task": "vowel",
        "device": "iPhone",
    }
    shared |= {"group": "clinic A", "age": "67", "sex": "female", "parkinsons": "yes", "voice_trouble": "4"}
    rows = study.table().drop(columns=["file", "room_file"]).to_dict("records")
    assert rows == [shared | {"take": "1"}, shared | {"take": "2"}]
    attempts = study.table("attempts")[["take", "attempt", "verdict", "in_cohort", "voice_trouble_2"]]
    assert attempts.to_numpy().tolist() == [
        ["1", "1", "no-voice", "0", "3"],
        ["1", "2", "accepted", "1", "3"],
        ["2", "1", "accepted", "1", "3"],
    ]
    assert study.table("consents").to_numpy().tolist() == [["P1", "1", stamp(study.time)]]
    assert len(list(study.folder.rglob("*.flac"))) == 4  # the room is kept once
    assert (phone.state["visit"], phone.state["next_day"]) == (None, str(study.time.date() + timedelta(7)))


def test_the_stored_samples_are_those_of_a_24_bit_microphone(study):
    steps = np.rint(vowel(2, rate=44_100).samples.astype(float) * 2**23).astype(np.int32)
    study.phone().begin().send(wav(steps / 2**23, 44_100))
    stored, rate = soundfile.read(study.folder / study.table()["file"][0], dtype="int32")
    assert rate == 44_100 and np.array_equal(stored >> 8, steps)
    room = soundfile.read(study.folder / study.table()["room_file"][0])[0]
    assert np.abs(room - soundfile.read(io.BytesIO(ROOM))[0]).max() <= 2**-24


def test_a_take_that_is_always_refused_still_reaches_the_cohort_and_then_takes_no_more(study):
    phone = study.phone().begin()
    label = phone.label()
    assert [phone.send(SILENCE).json()["again"] for _ in range(3)] == [True, True, False]
    assert study.table()["file"].tolist() == study.table("attempts")["file"].tolist()[2:]
    assert phone.state["visit"]["take"]["take"] == 2
    assert phone.send(SILENCE, label).status_code == 409


def test_a_resend_makes_no_duplicate_and_a_second_phones_take_is_kept_outside_the_cohort(study):
    phone = study.phone().begin()
    label, other = phone.label(), phone.label()
    first = phone.send(voice(), label).json()
    study.start()
    assert phone.send(voice(), label).json() == first
    assert len(study.table("attempts")) == 1
    phone.send(voice(1), other)
    assert (len(study.table()), len(study.table("attempts"))) == (1, 2)


def test_nothing_is_taken_before_consent_or_before_the_answers(study):
    phone = study.phone()
    label = {"key": "k" * 16, "visit": "baseline", "task": "vowel", "take": 1}
    assert phone.answer("baseline", age=50).status_code == 409
    assert phone.send(voice(), label).status_code == 409
    assert phone.call("PUT", "/consent", json={"version": "0"}).status_code == 409
    phone.consent()
    assert phone.answer("week 1", age=50).status_code == 409
    assert phone.answer(age=50).json()["visit"]["answers"] == {"age": 50}
    assert phone.send(voice(), label).status_code == 409
    assert not list(study.folder.rglob("*.flac"))


def test_only_what_the_protocol_offers_is_an_answer(study):
    phone = study.phone().begin()
    wrong = [{"age": 17}, {"age": "50"}, {"age": None}, {"age": True}, {"sex": "=1+1"}, {"sex": 1}, {"x": 1}]
    assert {phone.answer(**answers).status_code for answers in wrong} == {409, 422}
    assert phone.answer(sex=None, age=68).is_success
    phone.send(voice())
    assert phone.answer(age=30).status_code == 409
    assert study.table()[["age", "sex"]].to_numpy().tolist() == [["68", ""]]


def test_a_scale_reverses_items_and_has_no_total_without_all_of_them(tmp_path):
    study = Study(
        tmp_path, ("scores = [0, 1, 2, 3]", "scores = [1, 2, 4, 8]\nreversed = [1]\noptional = true")
    )
    study.phone("A").begin().send(voice())
    study.phone("B").begin(voice_trouble_1=None).send(voice())
    assert study.table()["voice_trouble"].tolist() == [str(4 + 8), ""]


def test_a_visit_opens_at_the_persons_midnight_and_asks_only_what_may_have_changed(study):
    phone = study.phone()
    study.wait(days=30)
    phone.visit().consent(utc_offset_min=9 * 60)
    study.wait(days=6, hours=2)
    assert phone.state["visit"] is None
    study.wait(hours=1)
    assert [prompt["name"] for prompt in phone.state["visit"]["prompts"]] == [
        "voice_trouble_1",
        "voice_trouble_2",
    ]
    phone.visit(voice_trouble_1="0")
    rows = study.table()[["visit", "age", "parkinsons", "voice_trouble"]].drop_duplicates()
    assert rows.to_numpy().tolist() == [["baseline", "67", "yes", "4"], ["week 1", "67", "yes", "3"]]


def test_a_take_that_waited_on_the_phone_keeps_its_time_even_after_its_visit_closed(study):
    phone = study.phone().begin()
    phone.send(voice())
    label, recorded = phone.label(waited_s=10 * 86_400), study.time
    study.wait(days=10)
    assert phone.state["visit"]["name"] == "week 1"
    assert phone.send(voice(1), label).is_success
    assert study.table()[["visit", "time"]].to_numpy().tolist() == [["baseline", stamp(recorded)]] * 2


def test_what_the_page_cannot_have_recorded_is_turned_away(study):
    phone = study.phone().begin()
    lossy = encode(vowel(2), container="ipod", codec="aac")
    for sound, room in [
        (b"text", ROOM),
        (lossy, ROOM),
        (wav(np.zeros(12 * 8000), 8000), ROOM),
        (voice(), b"x"),
    ]:
        assert phone.send(sound, room=room).status_code == 422
    assert phone.send(voice(), phone.label(device="a\nb")).status_code == 422
    assert phone.send(voice(), phone.label(task="../vowel")).status_code == 409
    assert not list(study.folder.rglob("*.flac"))


def test_the_cohort_reader_finds_every_column_unasked(study):
    phones = [study.phone(name) for name in ("P1", "P2")]
    for _ in range(2):
        phones[0].begin().send(voice())
        phones[1].begin(parkinsons="no", age=50).send(voice(1))
        study.wait(days=8)
    cohort = phonate.read_cohort(study.folder / "cohort.csv", target="parkinsons")
    assert cohort.columns.roles().keys() == {
        *("target", "person", "file", "room", "visit", "time", "task", "age", "sex", "device")
    }
    visits = phonate.read_cohort(study.folder / "cohort.csv", labelled=False).visits
    assert visits.sort_values(["person", "order"])["visit"].tolist() == ["baseline", "week 1"] * 2
    assert visits.groupby("person")["time"].agg(np.ptp).tolist() == pytest.approx([8, 8])


def test_ids_numbered_within_sites_and_an_age_of_99_stop_no_study(study):
    """In another table, these could be eight people's numbered takes and a code for a missing age."""
    study.phone().begin().send(voice())
    ids = [f"S{site:02}-{number:03}" for site in range(8) for number in (1, 2)]
    rows = study.table().loc[[0] * len(ids)]
    rows = rows.assign(person=ids, age=[99, *range(50, 65)], parkinsons=["yes", "yes", "no", "no"] * 4)
    rows.to_csv(study.folder / "copy.csv", index=False)
    cohort = phonate.read_cohort(study.folder / "copy.csv", target="parkinsons")
    assert len(set(cohort.people)) == 16 and cohort.covariates["age"].values.max() == 99
    rows.drop(columns="take").to_csv(study.folder / "other.csv", index=False)
    with pytest.raises(phonate.UsageError, match=r"(?s)two recordings of one person.*missing value"):
        phonate.read_cohort(study.folder / "other.csv", target="parkinsons")


def test_age_and_sex_are_asked_once_and_compared_under_any_name_that_a_study_knows(tmp_path):
    study = Study(tmp_path, ('name = "age"', 'name = "Age_years"'), ('name = "sex"', 'name = "gender"'))
    phone = study.phone().visit(Age_years=70, gender="male")
    study.wait(days=7)
    assert {"Age_years", "gender"}.isdisjoint(prompt["name"] for prompt in phone.state["visit"]["prompts"])
    (group,) = progress_of(Roster(study.store)).balance.groups
    assert (group.mean_age, group.shares["sex"]) == (70, {"male": 1})


def test_visits_of_one_day_follow_each_other_and_keep_their_order(tmp_path):
    study = Study(tmp_path, ('"week 1"\nday = 7', '"after the dose"\nday = 0'), ("takes = 2", "takes = 1"))
    study.phone().visit([voice(0)]).visit([voice(1)])
    visits = phonate.read_cohort(study.folder / "cohort.csv", labelled=False).visits
    assert visits.sort_values("order")["visit"].tolist() == ["baseline", "after the dose"]


def test_each_task_has_its_own_gate_and_advice(tmp_path):
    study = Study(tmp_path, ('name = "vowel"', 'name = "syllables"'))
    phone, words = study.phone().begin(), load_catalogue("es").words
    refusals = [phone.send(sound).json()["refusal"] for sound in (voice(), SILENCE)]
    assert refusals == ["vowel-for-syllables", "spoken-silence"]
    assert not [name for name in refusals if "aaa" in words[f"refusal.{name}.advice"]]
    assert {f"task.{name}.instruction" for name in TASKS} <= words.keys()
