"""Folders as sources: every recording gets a row, and every other file is named."""

import json

import numpy as np
import pandas as pd
import pytest

import phonate
from phonate.audio.encode import encode
from phonate.cohort.locate import AudioFolder

RECORDINGS = ["=cut.wav", "a.wav", "b.bwf", "day 2/c.001", "day 2/no suffix"]
OTHERS = ["cohort.csv", "consent.pdf", "day 2/a.TextGrid", "empty.log"]


@pytest.fixture
def folder(voices_table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "day 2").mkdir()
    (tmp_path / RECORDINGS[0]).write_bytes(b"RIFF")
    for name, voice in zip(RECORDINGS[1:], sorted((voices_table.parent / "audio").iterdir()), strict=False):
        (tmp_path / name).write_bytes(encode(phonate.load_audio(voice), container="wav", codec="pcm_s16le"))
    contents = [b"person,file\n", b"%PDF-1.4\n" + np.random.default_rng(0).bytes(50_000), b"intervals", b""]
    for name, content in zip(OTHERS, contents, strict=True):
        (tmp_path / name).write_bytes(content)
    return tmp_path


@pytest.mark.parametrize(("command", "exit_status"), [("features --set timbre", 0), ("measure", 1)])
def test_no_file_goes_unmentioned(command, exit_status, folder, cli):
    status, out, err = cli(*command.split(), ".", "-o", "out.csv")
    assert (status, out) == (exit_status, "")
    assert pd.read_csv("out.csv")["file"].tolist() == ["'" + RECORDINGS[0], *RECORDINGS[1:]]
    assert "Skipped 4 files" in err and ", ".join(OTHERS) in err
    assert "Wrote 5 rows" in err and "1 not-audio" in err


def test_the_table_of_measures_holds_what_json_does(folder, cli):
    lines = [json.loads(line) for line in cli("measure", ".", "--json")[1].splitlines()]
    returned = phonate.write_measures(".", "out.csv")
    table = pd.read_csv("out.csv")
    assert [one.to_json() for one in returned] == lines
    assert table["result"].tolist() == ["refused", *["usable"] * 4]
    assert table.loc[0, ["reason", "message"]].tolist() == [lines[0]["reason"], lines[0]["message"]]
    measures = pd.DataFrame([line["measures"] for line in lines], dtype=float)
    pd.testing.assert_frame_equal(table[measures.columns], measures, check_dtype=False)
    assert table.loc[1, "recording.rate"] == 16_000


def test_a_stem_finds_a_clinics_file_unless_a_converted_copy_lies_beside_it(tmp_path):
    for name in ("ann.NSP", "bob.nsp", "bob.wav"):
        (tmp_path / name).touch()
    assert [path.name for path in AudioFolder(tmp_path).find_all(["ann", "bob"])] == ["ann.NSP", "bob.wav"]


@pytest.mark.parametrize("trim", [False, True, 0, ""])
def test_a_trim_that_is_no_mode_is_refused(trim, folder):
    with pytest.raises(phonate.UsageError, match="ends, sohn, none"):
        phonate.extract("a.wav", "gemaps", trim=trim)
