import contextlib

import av
import numpy as np
import pandas as pd
import pytest

import phonate
from phonate.cli.main import main
from tests.cohort.mpower import exports

SMALL = {"seconds": 2, "rate": 8000, "jobs": 1}
PEOPLE = {"people": 30, "case_share": 0.4, "confounding": 1.0, "seed": 3}


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = phonate.simulate(
        tmp_path_factory.mktemp("export"), layout="mpower", recordings=3, **PEOPLE, **SMALL
    )
    return phonate.import_mpower(folder, folder / "cohort.csv")


def test_the_import_recovers_the_people_of_the_plain_layout(result, tmp_path):
    truth = pd.read_csv(phonate.simulate(tmp_path, **PEOPLE, **SMALL))
    keys = ["age", "sex", "device", "parkinsons", "depressed"]
    rows = pd.read_csv(result.path).dropna(subset=[*keys, "severity"])
    pairs = rows.merge(truth.astype({"parkinsons": float, "depressed": float}), on=keys)
    same = pairs[(pairs["severity_x"] - pairs["severity_y"]).abs() <= 1]
    assert rows["person"].nunique() > 20
    assert set(same["file_x"]) == set(rows["file"])


def test_the_export_has_the_gaps_of_a_real_one(result):
    counts = pd.read_csv(result.path.with_name("voice.csv"))["healthCode"].value_counts()
    assert (len(counts), counts.mean(), counts.min()) == (30, 3, 1)
    assert result.tables["voice"].dropped == {"whose audio is missing": 1}
    assert result.tables["UPDRS"].dropped["partly answered"] > 0
    assert result.tables["UPDRS"].kept > 30 < result.tables["PDQ-8"].kept
    assert result.matches["room file"]["missing"] == 1
    assert result.matches["diagnosis"]["unknown: not answered"] > 0


def test_the_audio_is_alac_in_the_cache_layout_and_some_is_broken(result):
    files = [result.path.parent / name for name in pd.read_csv(result.path)["file"]]
    assert all(int(path.parent.name) % 1000 == int(path.parent.parent.name) for path in files)
    assert all(path.with_name(".cacheMap").exists() for path in files)
    whole = []
    for path in files:
        try:
            audio = phonate.load_audio(path)
        except phonate.AudioError:
            continue
        assert (audio.rate, len(audio.samples)) == (8000, 16_000)
        whole.append(path)
    assert len(whole) == len(files) - 1
    with av.open(whole[0]) as file:
        assert file.streams.audio[0].codec_context.name == "alac"


def test_each_row_has_its_own_persons_voice_and_room(result):
    rows = pd.read_csv(result.path).dropna(subset="room_file").drop_duplicates("person")
    measured = []
    for row in rows.itertuples():
        with contextlib.suppress(phonate.AudioError):
            voice, room = (
                phonate.load_audio(result.path.parent / name).samples for name in (row.file, row.room_file)
            )
            lags = np.fft.irfft(np.abs(np.fft.rfft(voice[-4000:])) ** 2)[25:100]  # 80 to 320 Hz
            period = 25 + np.argmax(lags > 0.8 * lags.max())
            measured.append((row.sex, 8000 / period, row.device, 20 * np.log10(room.std())))
    table = pd.DataFrame(measured, columns=["sex", "f0_hz", "device", "room_db"])
    assert ((table["f0_hz"] > 155) == (table["sex"] == "female")).mean() > 0.8
    assert ((table["room_db"] > -65) == (table["device"] == "phone-b")).mean() > 0.8


def test_the_simulated_mark_reaches_the_cohort(result):
    assert phonate.read_cohort(result.path, target="depressed", where={"parkinsons": 1}).simulated


def test_the_seed_decides_everything_and_a_rerun_leaves_nothing_behind(tmp_path):
    options = {"layout": "mpower", **SMALL}
    phonate.simulate(tmp_path / "again", people=3, seed=1, **options)
    phonate.simulate(tmp_path / "again", people=2, **options)
    first = contents(phonate.simulate(tmp_path / "first", people=2, **options))
    assert contents(tmp_path / "again") == first
    assert contents(phonate.simulate(tmp_path / "no effect", people=2, effect=0, **options)) != first


def test_one_person_is_enough(tmp_path):
    phonate.simulate(tmp_path, layout="mpower", people=1, **SMALL)
    assert phonate.import_mpower(tmp_path, tmp_path / "cohort.csv").recordings == 1


@pytest.mark.parametrize("name", ["voice.csv", "Job-123.csv", "synapseCache/1/5001/audio_audio.m4a-1.tmp"])
def test_a_real_export_is_left_alone(tmp_path, name):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(exports.tables()["voice"]).to_csv(tmp_path / name)
    before = contents(tmp_path)
    with pytest.raises(phonate.UsageError, match="not simulated"):
        phonate.simulate(tmp_path, layout="mpower", people=2, **SMALL)
    assert contents(tmp_path) == before


def test_an_unknown_layout_is_named(tmp_path, capsys):
    with pytest.raises(SystemExit) as exit:
        main(["simulate", "-o", str(tmp_path), "--layout", "bids"])
    assert exit.value.code == 2
    assert "plain or mpower" in capsys.readouterr().err


@pytest.mark.slow
def test_from_export_to_a_depression_model_that_says_it_is_simulated(tmp_path):
    phonate.simulate(tmp_path, layout="mpower", people=80, case_share=0.9, seconds=3, rate=8000, jobs=1)
    table = phonate.import_mpower(tmp_path, tmp_path / "out/cohort.csv").path
    options = "--target depressed --where parkinsons=1 --method gemaps-svm+severity --repeats 1 --jobs 1"
    with pytest.raises(SystemExit) as exit:
        main(["study", str(table), *options.split(), "--no-cache", "-o", str(tmp_path / "study")])
    assert exit.value.code == 0
    card = phonate.load_model(tmp_path / "study/model.phonate").card
    assert card.simulated
    assert card.severity
