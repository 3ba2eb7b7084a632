import random

import pytest

import phonate
from phonate.cli.main import main
from tests.cohort.mpower import exports
from tests.cohort.mpower.exports import EXPECTED, demographics, imported, pdq8, updrs, voice, write


@pytest.mark.parametrize(
    ("absent", "columns"),
    [
        ("pdq8", {"depressed", "mood_frequency"}),
        ("updrs", {"severity", "severity_no_mood", "severity_part2"}),
        ("demographics", {"age", "sex", "parkinsons", "smoked"}),
    ],
)
def test_a_missing_table_leaves_its_columns_out(tmp_path, absent, columns):
    write(tmp_path, {kind: rows for kind, rows in exports.tables().items() if kind != absent})
    assert list(imported(tmp_path)) == [
        name for name in EXPECTED.split()[0].split(",") if name not in columns
    ]


@pytest.mark.parametrize("window", [0, 3, 30])
def test_the_nearest_survey_is_that_of_a_plain_search(tmp_path, window):
    draw = random.Random(window)
    words = ["Never", "Occasionally", "Sometimes", "Often", "Always"]
    surveys = {(f"p{draw.randrange(8)}", draw.randrange(90)): draw.randrange(5) for _ in range(60)}
    visits = [(f"p{draw.randrange(10)}", draw.randrange(-40, 130)) for _ in range(150)]
    content = {
        "voice": [voice(number, *visit) for number, visit in enumerate(visits)],
        "pdq8": [pdq8(f"s{key}", *key, words[score]) for key, score in surveys.items()],
    }
    write(tmp_path, content)
    found = imported(tmp_path, window_days=window).set_index("file")["mood_frequency"]
    for number, (person, day) in enumerate(visits):
        near = [
            (abs(when - day), when) for who, when in surveys if who == person and abs(when - day) <= window
        ]
        assert found[str(5000 + number)] == (str(surveys[person, min(near)[1]]) if near else "")


def test_a_partly_answered_survey_gives_way_to_a_complete_one(tmp_path):
    surveys = [updrs("u1", "ann", 0, 3, {"1.3": None}), updrs("u2", "ann", 9, 1)]
    write(tmp_path, {"voice": [voice(1, "ann", 0)], "updrs": surveys})
    assert list(imported(tmp_path).filter(like="severity").iloc[0]) == ["16", "15", "10"]
    assert list(imported(tmp_path, window_days=8).filter(like="severity").iloc[0]) == ["", "", ""]


@pytest.mark.parametrize(
    "surveys",
    [
        [pdq8("p1", "ann", 0, "Never"), pdq8("p2", "ann", 0, "Often")],
        [pdq8("p1", "ann", 0, "Never"), pdq8("p1", "ann", 1, "Often")],
        [pdq8("p1", "ann", 0, "Never") | {"createdOn": None}],
        [pdq8("p1", None, 0, "Never")],
    ],
)
def test_surveys_in_doubt_give_no_label(tmp_path, surveys):
    write(tmp_path, {"voice": [voice(1, "ann", 0)], "pdq8": surveys})
    assert list(imported(tmp_path)["depressed"]) == [""]


@pytest.mark.parametrize(
    ("answers", "timing", "label"),
    [
        ({}, exports.NONE, "0"),
        ({}, "Another time", "0"),
        ({"diagnosis-year": 0, "onset-year": 2010, "deep-brain-stimulation": False}, None, "0"),
        ({"diagnosis-year": 2010}, None, ""),
        ({"medication-start-year": 2010}, None, ""),
        ({"deep-brain-stimulation": True}, None, ""),
        ({}, exports.BEFORE, ""),
        ({}, exports.AFTER, ""),
        ({"professional-diagnosis": None, "diagnosis-year": 2010}, exports.AFTER, ""),
        ({"professional-diagnosis": True}, exports.NONE, "1"),
    ],
)
def test_a_control_who_reports_the_illness_has_no_label(tmp_path, answers, timing, label):
    content = {
        "voice": [voice(1, "bob", 0), voice(2, "bob", 1, timing)],
        "demographics": [demographics("d1", "bob", False) | answers],
    }
    write(tmp_path, content)[5002].unlink()  # the answer counts even though its audio is missing
    assert list(imported(tmp_path)["parkinsons"]) == [label]


def test_only_the_answers_on_which_a_person_disagrees_are_unknown(tmp_path):
    rows = [demographics("d1", "ann", True, 67, "Female"), demographics("d2", "ANN", False, 67, None, True)]
    write(tmp_path, {"voice": [voice(1, "ann", 0)], "demographics": rows})
    assert imported(tmp_path)[["parkinsons", "age", "sex", "smoked"]].values.tolist() == [
        ["", "67", "female", "1"]
    ]


def test_the_command_accounts_for_every_row(tmp_path, capsys):
    content = exports.tables()
    content["voice"] += [
        voice(1, "ann", 0, exports.BEFORE),
        voice(7, None, 0),
        voice(8, "bob", 0),
        voice(9, "bob", 0),
        voice(10, "cy", 0) | {"recordId": "rec-9"},
        voice(11, "bob", 0),
        voice(12, "cy", 0) | {"audio_audio.m4a": 5011},
        voice(13, "ann", 0) | {"createdOn": None},
    ]
    write(tmp_path, content)[5008].unlink()
    with pytest.raises(SystemExit) as exit:
        main(["import", "mpower", str(tmp_path), "-o", str(tmp_path / "cohort.csv")])
    assert exit.value.code == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert (
        "(table0.csv): 14 7 kept 1 dropped: with no healthCode 1 dropped: that repeat another row "
        "2 dropped: that share a recordId but differ 1 dropped: whose audio is missing "
        "2 dropped: that share their audio with another record"
    ).replace("dropped:", "dropped: rows") in printed
    assert (
        "PDQ-8 survey: 7 3 matched within 30 days 2 the person has none that was kept "
        "1 the recording has no date 1 the nearest is over 30 days away"
    ) in printed
    assert "Wrote 7 recordings of 4 people" in printed


def test_text_that_looks_like_a_formula_stays_text(tmp_path):
    write(tmp_path, {"voice": [voice(1, "ann", 0) | {"phoneInfo": "=1+1"}]})
    assert list(imported(tmp_path)["device"]) == ["'=1+1"]


@pytest.mark.parametrize(
    ("directory", "output", "options", "message"),
    [
        ("", "table2.csv", {}, "would be overwritten"),
        ("", "cohort.xlsx", {}, "one CSV file"),
        ("", "cohort.csv", {"window_days": -1}, "`window_days`"),
        ("", "cohort.csv", {"window_days": float("nan")}, "`window_days`"),
        ("table0.csv", "cohort.csv", {}, "Give the folder"),
        ("cache", "cohort.csv", {}, "Voice Activity"),
        ("nowhere", "cohort.csv", {}, "does not exist"),
    ],
)
def test_an_unusable_call_changes_nothing(tmp_path, directory, output, options, message):
    write(tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.glob("*.*")}
    with pytest.raises(phonate.UsageError, match=message):
        phonate.import_mpower(tmp_path / directory, tmp_path / output, **options)
    assert {path: path.read_bytes() for path in tmp_path.glob("*.*")} == before


def test_an_import_replaces_its_own_table(tmp_path):
    write(tmp_path, {"voice": [voice(1, "ann", 0)]})
    assert imported(tmp_path).equals(imported(tmp_path))
