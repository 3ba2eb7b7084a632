"""No command deletes or replaces a file that phonate did not write."""

import pytest

import phonate
from phonate.core.outputs import RECORD
from phonate.features.cache import FeatureCache

SMALL = {"seconds": 2, "rate": 8000, "jobs": 1}


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()
    }


@pytest.mark.parametrize(
    ("arguments", "mine"),
    [
        ("study TABLE --target parkinsons -o .", "report.html"),
        ("study TABLE --target parkinsons -o .", "figures/roc.svg"),
        ("validate absent.phonate TABLE --target parkinsons -o .", "results.json"),
        ("replicate singh-xu TABLE -o .", "results.json"),
        ("replicate ozkanca TABLE -o .", "report.html"),
        ("demo -o .", "predictions.csv"),
        ("demo -o .", "new-case.flac"),
        ("demo -o .", "cohort/cohort.csv"),
        ("simulate -o .", "audio/sim900_1.flac"),
        ("features VOICE --set gemaps -o mine.csv", "mine.csv"),
        ("features VOICE --set gemaps -o mine.parquet", "mine.parquet"),
        ("measure VOICE --plot mine.png", "mine.png"),
        ("measure VOICE -o mine.csv", "mine.csv"),
        ("import mpower . -o mine.csv", "mine.csv"),
    ],
)
def test_a_file_in_the_way_stops_the_command_first(arguments, mine, voices_table, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / mine).parent.mkdir(exist_ok=True)
    (tmp_path / mine).write_text("person,file\n")
    places = {"TABLE": voices_table, "VOICE": voices_table.parent / "audio/sim001_1.flac"}
    status, out, err = cli(*(places.get(word, word) for word in arguments.split()))
    assert (status, out, contents(tmp_path)) == (2, "", {mine: "person,file\n"})
    assert f"{mine} would be overwritten" in err.replace("\\", "/")


@pytest.mark.parametrize(
    "options",
    [
        *(f"features --set gemaps -o out.{suffix}" for suffix in ("csv", "parquet")),
        *(f"measure --plot out.{suffix}" for suffix in ("png", "svg", "pdf")),
        "measure -o out.csv",
    ],
)
def test_a_command_replaces_its_own_file(options, voices_table, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    written = []
    for name in ("sim001_1.flac", "sim002_1.flac"):
        assert cli(*options.split(), voices_table.parent / "audio" / name)[0] == 0
        written += [path.read_bytes() for path in tmp_path.iterdir() if path.name != RECORD]
    assert len(set(written)) == len(written) == 2


@pytest.mark.parametrize(
    "arguments", ["features VOICE --set gemaps", "measure VOICE", "import mpower export"]
)
def test_a_table_that_was_edited_is_not_replaced(arguments, voices_table, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if "export" in arguments:
        phonate.simulate("export", layout="mpower", people=2, **SMALL)
    voice, table = voices_table.parent / "audio/sim001_1.flac", tmp_path / "out.csv"
    call = [*(voice if word == "VOICE" else word for word in arguments.split()), "-o", table]
    assert cli(*call)[0] == 0
    header, rows = table.read_bytes().split(b"\n", 1)
    corrected = header + b"\n" + rows.replace(b"1", b"2", 1)
    table.write_bytes(corrected)
    status, _, err = cli(*call)
    assert (status, "would be overwritten" in err, table.read_bytes()) == (2, True, corrected)


def test_a_study_does_not_replace_its_own_table(cli, tmp_path):
    from phonate.workflows.report_folder import REPORT

    with REPORT.writing(tmp_path) as scratch:
        (scratch / "predictions.csv").write_text("person,label,score\n")
    status, _, err = cli("study", tmp_path / "predictions.csv", "--target", "label", "-o", tmp_path)
    assert (status, "also an input" in err) == (2, True)


@pytest.mark.parametrize("layout", ["plain", "mpower"])
def test_a_simulated_folder_without_a_record_is_recognised(layout, tmp_path):
    phonate.simulate(tmp_path / "old", layout=layout, people=4, seed=1, **SMALL)
    (tmp_path / "old" / RECORD).unlink()
    listings = []
    for folder in (tmp_path / "old", tmp_path / "new"):
        phonate.simulate(folder, layout=layout, people=2, **SMALL)
        listings.append({path.relative_to(folder) for path in folder.rglob("*") if path.is_file()})
    assert listings[0] == listings[1]


def test_clearing_the_cache_removes_its_entries_alone(voices_table, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PHONATE_CACHE", str(tmp_path / "cache"))
    phonate.write_features(voices_table.parent / "audio/sim001_1.flac", "gemaps", tmp_path / "out.csv")
    entries, _ = FeatureCache().usage()
    mine = {"features/egemaps_final.csv": "mine", "features/ab/notes.txt": "mine"}
    for name, text in mine.items():
        (tmp_path / "cache" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "cache" / name).write_text(text)
    status, out, _ = cli("cache", "--clear")
    assert (status, entries > 0, f"removed {entries} entries" in out) == (0, True, True)
    assert contents(tmp_path / "cache") == mine
