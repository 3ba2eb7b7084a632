import io

import numpy as np
import pandas as pd
import pytest

import phonate
from tests.mutation import mutated

CLEAN = """\
subject,Diagnosis,Age,Sex,jitter,f0
007,PD,71,M,0.512,120.5
8,HC,55.5,F,0.25,210.125
Zoë,PD,68,F,,1250.5
=A1,HC,49,M,0.3,98.25
"""
FRAME = pd.read_csv(io.StringIO(CLEAN), dtype={"subject": str})


def read(tmp_path, content, **options):
    path = tmp_path / "cohort.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return phonate.read_cohort(path, **{"target": "diagnosis", "positive": "pd"} | options)


def workbook(stray="A2"):
    file = io.BytesIO()
    with pd.ExcelWriter(file) as writer:
        pd.DataFrame({"column": ["subject", "Diagnosis"], "means": ["who", "PD or HC"]}).to_excel(
            writer, sheet_name="About"
        )
        FRAME.to_excel(writer, sheet_name="Data", index=False, startrow=3, startcol=1)
        writer.sheets["Data"]["A1"] = "Voice study"
        writer.sheets["Data"][stray] = "draft"
        writer.sheets["Data"]["B8"].data_type = "s"
    return file.getvalue()


SAVED = {
    "clean": lambda: CLEAN,
    "tabs": lambda: CLEAN.replace(",", "\t"),
    "decimal-commas": lambda: CLEAN.replace(",", ";").replace(".", ","),
    "quoted-decimal-commas": lambda: FRAME.to_csv(index=False, decimal=","),
    "thousands": lambda: CLEAN.replace("1250.5", '"1,250.5"'),
    "excel-utf-8": lambda: b"\xef\xbb\xbf" + CLEAN.replace("\n", "\r\n").encode(),
    "excel-windows": lambda: CLEAN.encode("cp1252"),
    "excel-unicode": lambda: CLEAN.replace(",", "\t").encode("utf-16"),
    "title": lambda: "Voice study, wave 2\n\n" + CLEAN,
    "empty-rows": lambda: CLEAN.replace("\n8,", "\n\n,,,,,\n8,") + ",,,,,\n\n",
    "spaces-and-case": lambda: CLEAN.replace(",", " , ").replace("PD", "Pd", 1).replace(" M ", "male"),
    "words-for-missing": lambda: CLEAN.replace(",,", ",N/A,"),
    "repeated-header": lambda: CLEAN.replace("Zoë", CLEAN.split()[0] + "\nZoë"),
    "written-by-phonate": lambda: CLEAN.replace("=A1", "'=A1"),
    "wordy-headers": lambda: CLEAN.replace("Age", "Age at visit (yrs)").replace("Sex", "Patient gender"),
    "pandas-index": lambda: FRAME.to_csv(),
    "sorted-otherwise": lambda: FRAME[::-1].to_csv(index=False),
    "columns-moved": lambda: FRAME.iloc[:, ::-1].to_csv(index=False),
    "no-break-spaces": lambda: CLEAN.replace(",", ";").replace(".", ",").replace("1250", "1\u202f250"),
    "units": lambda: FRAME.assign(f0=FRAME["f0"].map("{:,} Hz".format)).to_csv(index=False),
    "some-units": lambda: CLEAN.replace("120.5", "120.5Hz"),
    "rare-unit": lambda: FRAME.assign(f0=FRAME["f0"].map("{} cycles/s".format)).to_csv(index=False),
    "percent": lambda: FRAME.assign(jitter=["0.512%", "0.25 %", "n/a", "0.3%"]).to_csv(index=False),
    "invisible-characters": lambda: CLEAN.replace("HC", "H\u200bC", 1).replace("007", "\u200e007"),
    "groups-above": lambda: "Person,,About,,Voice,\n" + CLEAN,
    "names-below": lambda: "subject,Diagnosis,About,,Voice,\n,," + CLEAN.removeprefix("subject,Diagnosis,"),
    "person-above": lambda: "subject,Clinic,,,Voice,\n" + CLEAN.removeprefix("subject"),
    "groups-repeated": lambda: "subject,Diagnosis,A,A,B,B\n,," + CLEAN.removeprefix("subject,Diagnosis,"),
    "parquet": lambda: FRAME.to_parquet(),
    "workbook": workbook,
}


@pytest.mark.parametrize("saved", SAVED)
def test_however_it_was_saved(saved, tmp_path):
    cohort = read(tmp_path, SAVED[saved]())
    assert cohort.rows[["person", "label", "age", "sex"]].to_numpy().tolist() == [
        ["007", 1, 71, "male"],
        ["8", 0, 55.5, "female"],
        ["=A1", 0, 49, "male"],
        ["Zoë", 1, 68, "female"],
    ]
    assert (cohort.predictors, cohort.excluded) == (("f0", "jitter"), ())
    expected = np.float32([[0.512, 120.5], [0.25, 210.125], [0.3, 98.25], [np.nan, 1250.5]])
    np.testing.assert_array_equal(cohort.features[:, ::-1], expected)


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (CLEAN.replace("subject", "id"), {}, "`person`"),
        (CLEAN.replace("f0", "patient"), {}, "Both 'subject' and 'patient'"),
        (CLEAN, {"positive": None}, "holds 'HC', 'PD'.*`positive`"),
        (CLEAN, {"positive": "ill"}, "never holds 'ill'"),
        (CLEAN, {"target": "Diagnoses"}, "Did you mean 'Diagnosis'"),
        (CLEAN.replace("8,HC", "8,PD?"), {}, "unclear who is a control"),
        (CLEAN.replace("0.25", "O.25"), {}, "Line 3 .* 'O.25' .* 'jitter'"),
        (CLEAN.replace("55.5", "50-59"), {}, "Line 3 .* '50-59'"),
        (CLEAN.replace("55.5", "60s"), {}, "Line 3 .* '60s'.* no age"),
        (CLEAN.replace("55.5", "18 months"), {}, "Line 3 .* no age in years"),
        (
            CLEAN.replace("120.5", "120.5 Hz").replace("98.25", "98 Hz").replace("1250.5", "1.25 kHz"),
            {},
            "Line 4 .* in 'hz'",
        ),
        (CLEAN.replace("0.25", "0.25%").replace("0.3", "0.3%"), {}, "Line 2 .* '0.512' .* in '%'"),
        (CLEAN.replace("0.25", "0.25 or so"), {}, "Line 3 .* should hold numbers"),
        (CLEAN.replace("0.25", "0.25 bad"), {}, "Line 3 .* should hold numbers"),
        (CLEAN, {"similar_ids": "yes"}, "same or different"),
        (CLEAN.replace("0.25", "0,25"), {}, "Line 3 .* 7 cells"),
        (CLEAN.replace("f0", "Diagnosis"), {}, "more than one column"),
        ('subject,diagnosis,f0\na,PD,"1,234"\nb,HC,210\n', {}, "thousands or decimals"),
        (CLEAN, {"person_pattern": r"(\d+)"}, "no person in 'Zoë'"),
        (CLEAN, {"where": {"sex": "x"}}, "No row has Sex = x"),
        (CLEAN.split()[0], {}, "no rows"),
        ("", {}, "no rows"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\r", {}, "cannot be read as a table"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_named(content, options, cause, tmp_path):
    with pytest.raises(phonate.UsageError, match=cause):
        read(tmp_path, content, **options)


def test_a_stray_cell_far_away_is_refused_and_not_allocated(tmp_path):
    with pytest.raises(phonate.UsageError, match="1,048,576 rows and 16,384 columns"):
        read(tmp_path, workbook(stray="XFD1048576"))


def test_a_missing_label_is_never_a_control(tmp_path):
    labels = ["Yes", "no", "TRUE", "0.0", "1", "", "NA", "unknown"]
    rows = "".join(f"p{number},{label},0.5\n" for number, label in enumerate(labels))
    cohort = read(tmp_path, "person,diagnosis,hnr\n" + rows, positive=None)
    assert cohort.labels.tolist() == [1, 0, 1, 0, 1]
    assert [(one.file, one.reason) for one in cohort.excluded] == [
        (f"line {n}", "missing-label") for n in (7, 8, 9)
    ]


def test_other_labels_and_filtered_rows_are_listed(tmp_path):
    cohort = read(tmp_path, CLEAN.replace("=A1,HC", "=A1,MSA"), negative="HC", where={"SEX": "m"})
    assert cohort.rows["person"].tolist() == ["007"]
    assert [one.reason for one in cohort.excluded] == ["filtered", "filtered", "other-label"]


def test_one_person_in_two_spellings_is_one_person(tmp_path):
    assert read(tmp_path, "person,diagnosis,hnr\nP1,PD,1\n p1 ,PD,2\nP2,HC,3\n").people.tolist() == [0, 0, 1]


def test_numbered_takes_are_not_taken_for_people():
    takes = pd.DataFrame(
        [(f"S{n}_{take}", n % 2, n + take / 7) for n in range(10) for take in (1, 2)],
        columns=["person", "label", "hnr"],
    )
    with pytest.raises(phonate.UsageError, match=r"'S0_1' and 'S0_2'.*person_pattern='\(\.\*\)_'"):
        phonate.read_cohort(takes, target="label")
    for pattern, people in (("(.*)_", 10), (".*", 20)):
        assert len(set(phonate.read_cohort(takes, target="label", person_pattern=pattern).people)) == people
    by_class = takes.assign(
        person=[f"{'PD' if label else 'HC'}_{n}" for n, label in enumerate(takes["label"])]
    )
    assert len(set(phonate.read_cohort(by_class, target="label").people)) == 20


@pytest.mark.parametrize(
    "forms",
    [
        ("S{}_1", "S{}_2"),
        ("S{}_1.mp3", "S{}_2.mp3"),
        ("S{}_pre", "S{}_post"),
        ("S{}a", "S{}b"),
        ("PD_0{}", "PD_0{} (2)"),
    ],
)
def test_takes_whose_score_changes_are_not_taken_for_people(forms):
    rows = [
        (form.format(n), 5 * n + take, n + take / 7) for n in range(10) for take, form in enumerate(forms)
    ]
    takes = pd.DataFrame(rows, columns=["person", "updrs", "hnr"])
    with pytest.raises(phonate.UsageError, match="two recordings of one person") as stop:
        phonate.read_cohort(takes, target="updrs")
    assert phonate.read_cohort(takes, target="updrs", **dict(stop.value.add)).people_count == 10


@pytest.mark.parametrize("form", ["site{}-00{}", "P{}_{}"])
def test_ids_numbered_within_sites_or_pairs_are_people(form):
    rows = [(form.format(n, label), label, n + label / 7) for n in range(10) for label in (0, 1)]
    table = pd.DataFrame(rows, columns=["person", "label", "hnr"])
    assert phonate.read_cohort(table, target="label").people_count == 20


def test_a_spreadsheets_summary_rows_are_not_people(tmp_path):
    people = "person,updrs,hnr\nann,10,20.5\nbob,30,14.5\ncy,20,17.5\n"
    options = {"target": "updrs", "positive": None}
    cohort = read(tmp_path, people + "\nTotal:,60,52.5\nSD,10,3\n", **options)
    assert cohort.labels.tolist() == [10, 30, 20]
    assert [one.person for one in cohort.excluded] == ["Total:", "SD"]
    assert read(tmp_path, people + "Max,12,19.5\n", **options).people_count == 4


def test_m_beside_h_is_mujer(tmp_path):
    spanish = CLEAN.replace(",M,", ",H,").replace(",F,", ",M,")
    assert read(tmp_path, spanish).rows["sex"].tolist() == read(tmp_path, CLEAN).rows["sex"].tolist()


def test_a_row_typed_twice_is_one_recording(tmp_path):
    (tmp_path / "a.wav").touch()
    cohort = read(tmp_path, "person,diagnosis,file\na,PD,a.wav\na,PD,a\n")
    assert (len(cohort.rows), [one.reason for one in cohort.excluded]) == (1, ["repeated-row"])


def test_only_measures_of_the_voice_are_predictors():
    others = ["Record ID", "age_at_onset", "isMale", "total_UPDRS", "counter", "comment"]
    table = pd.DataFrame(
        np.random.default_rng(0).normal(size=(8, 9)), columns=[*others, "average", "mid_band", "hnr"]
    )
    table = table.assign(person=list("abcdefgh"), label=[0, 1] * 4, counter=range(8), comment="fine")
    assert phonate.read_cohort(table, target="label", predictors="*").predictors == (
        "average",
        "hnr",
        "mid_band",
    )


def test_dates_doses_and_visits_are_no_predictors_however_they_are_written(caplog):
    others = {
        "Visit date": [45_365, 45_384],
        "take no": [1, 2],
        "test_time": [5.6, 12.7],
        "seen": ["3 May", "4 May"],
    }
    others |= {"dose": ["100 mg", "0 mg"], "place": ["1st", "2st"], "drive": ["1.5 furlongs", "2.5 furlongs"]}
    table = pd.DataFrame(others).assign(person=["a", "b"], label=[0, 1], hnr=["20 dB", "21 dB"])
    assert phonate.read_cohort(table, target="label").predictors == ("hnr",)
    assert "'1.5 furlongs' in the column 'drive'" in caplog.text


def test_files_are_found_by_path_name_or_stem(tmp_path):
    for name in (
        "PD/one.wav",
        "PD/one.txt",
        "HC/two.WAV",
        "PD/twin.wav",
        "HC/twin.wav",
        "HC/._two.WAV",
        "HC/5.wav",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    cells = ["one", "two.wav", r"C:\study\PD\twin.wav", "hc/twin", "twin.wav", "PD/5.wav", "gone"]
    cohort = read(
        tmp_path, "person,diagnosis,file\n" + "".join(f"p{n},PD,{cell}\n" for n, cell in enumerate(cells))
    )
    found = [path.relative_to(tmp_path).as_posix() for path in cohort.rows["path"]]
    assert found == ["PD/one.wav", "HC/two.WAV", "PD/twin.wav", "HC/twin.wav"]
    assert [(one.file, one.reason) for one in cohort.excluded] == [
        ("twin.wav", "ambiguous"),
        ("PD/5.wav", "missing"),
        ("gone", "missing"),
    ]


def test_a_renamed_folder_is_found_but_a_sibling_is_never_taken_for_it(tmp_path):
    (tmp_path / "HC").mkdir()
    (tmp_path / "HC/1.wav").touch()
    table = "person,diagnosis,file\na,PD,audio/1.wav\n"
    assert read(tmp_path, table, audio=tmp_path / "HC").rows["path"].tolist() == [tmp_path / "HC/1.wav"]
    with pytest.raises(phonate.UsageError, match="None of the recordings"):
        read(tmp_path, table)


def test_lost_audio_does_not_turn_other_columns_into_features(tmp_path):
    with pytest.raises(phonate.UsageError, match="None of the recordings was found"):
        read(tmp_path, "person,diagnosis,file,vhi\na,PD,a.wav,30\nb,HC,b.wav,3\n")


@pytest.mark.parametrize("saved", ["clean", "decimal-commas", "parquet", "workbook"])
def test_mutated_tables_are_read_or_refused(saved, tmp_path):
    random, refusals = np.random.default_rng(0), 0
    content = SAVED[saved]()
    content = content.encode() if isinstance(content, str) else content
    for _ in range(60):
        try:
            read(tmp_path, mutated(content, random))
        except phonate.UsageError:
            refusals += 1
    assert refusals


def test_the_real_tables_unedited(data):
    little = phonate.read_cohort(
        data / "tables/parkinsons.data", target="status", person="name", person_pattern="(.*)_"
    )
    sakar = phonate.read_cohort(data / "tables/pd_speech_features.csv", target="class", person="id")
    assert (little.features.shape, len(set(little.people))) == ((195, 22), 32)
    assert (sakar.features.shape, len(set(sakar.people)), sakar.columns.sex) == ((755, 752), 252, "gender")
    assert [one.reason for one in sakar.excluded] == ["repeated-row"]  # one row is published twice
    visits = phonate.read_cohort(data / "tables/parkinsons_updrs.csv", target="sex", severity="total_UPDRS")
    voiced = phonate.read_cohort(data / "voiced/cohort.csv", target="disorder", severity="vhi")
    assert [(len(one.rows), len(set(one.people))) for one in (visits, voiced)] == [(5875, 42), (208, 208)]
