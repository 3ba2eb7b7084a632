import json
import shutil

import pytest

import phonate
from tests.cohort.mpower import exports
from tests.cohort.mpower.exports import EXPECTED, imported, imported_text, in_cache, write


def role(column):
    return column.removeprefix("audio_").removesuffix(".m4a")


LAYOUTS = {
    "cache": in_cache,
    "hidden-cache": lambda *names: in_cache(*names).replace("cache", ".synapseCache"),
    "cache-renamed": lambda handle, record, column: f"{handle % 1000}/{handle}/{record}.m4a",
    "handle": lambda handle, record, column: f"{handle}.m4a",
    "handle-in-shards": lambda handle, record, column: f"{handle % 1000}/{handle}.M4A",
    "handle-as-float": lambda handle, record, column: f"audio/{handle}.0.m4a",
    "handle-converted": lambda handle, record, column: f"wav/{handle}.wav",
    "record-by-folder": lambda handle, record, column: f"{role(column)}/{record}.m4a",
    "record-by-ending": lambda handle, record, column: f"{record.upper()}_{role(column)}.m4a",
    "record-as-folder": lambda handle, record, column: f"{record}/{column}",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_leads_to_the_right_files(tmp_path, layout):
    write(tmp_path / "countdown study", place=LAYOUTS[layout])
    assert imported_text(tmp_path / "countdown study") == EXPECTED


def test_a_file_named_for_its_record_is_the_vowel_and_not_the_room(tmp_path):
    write(tmp_path, place=lambda handle, record, column: f"{record}.m4a" if handle < 6000 else "unused")
    table = imported(tmp_path)
    assert list(table["file"]) == [str(handle) for handle in range(5001, 5007)]
    assert set(table["room_file"]) == {""}


@pytest.mark.parametrize("root", ["{here}/", "", "/home/elsewhere/", "C:\\Users\\me\\"])
def test_a_mapping_is_followed_even_after_a_move(tmp_path, root):
    paths = write(tmp_path, place=lambda handle, record, column: f"takes/take {handle * 7}.m4a")
    prefix = root.format(here=tmp_path)
    mapping = {handle: f"{prefix}takes/{path.name}" for handle, path in paths.items()}
    (tmp_path / "downloads.json").write_text(json.dumps(mapping))
    assert imported_text(tmp_path) == EXPECTED


def test_a_mapped_file_that_is_gone_is_not_replaced_by_a_namesake(tmp_path):
    paths = write(tmp_path, place=lambda handle, record, column: f"x{handle}/voice.m4a")
    mapping = {handle: f"/gone/{path.parent.name}/voice.m4a" for handle, path in paths.items()}
    (tmp_path / "downloads.json").write_text(json.dumps(mapping))
    for handle in set(paths) - {5002}:
        paths[handle].unlink()
    assert list(imported(tmp_path)["file"]) == ["5002"]


def test_a_damaged_mapping_is_named(tmp_path):
    write(tmp_path)
    (tmp_path / "downloads.json").write_text('{"5001": "a.m4a", "50')
    with pytest.raises(phonate.UsageError, match=r"downloads\.json"):
        imported(tmp_path)


def test_copies_are_one_file_but_rivals_are_none(tmp_path):
    paths = write(tmp_path)
    shutil.copy(paths[5001], tmp_path / "5001.m4a")
    paths[5002].with_suffix(".wav").write_text("converted")
    (tmp_path / "5003.m4a").write_text("another voice")
    (tmp_path / "6004.m4a").write_text("another room")
    table = imported(tmp_path)
    assert list(table["file"]) == ["5001", "5002", "5004", "5005", "5006"]
    assert list(table["room_file"]) == ["6001", "6002", "", "6005", "6006"]


def test_numbered_records_are_not_taken_for_handles(tmp_path):
    content = {"voice": [exports.voice(1, "ann", 0) | {"recordId": "5002"}, exports.voice(2, "bob", 0)]}
    write(tmp_path, content, place=LAYOUTS["handle"])[5001].unlink()
    assert list(imported(tmp_path)["person"]) == ["bob"]


@pytest.mark.parametrize("output", ["cohort.csv", "export/cohort.csv", "far/away/cohort.csv", "link/c.csv"])
@pytest.mark.parametrize("audio", ["audio", "Stimmen für mPower² …"])
def test_a_study_finds_the_files_wherever_the_table_is(tmp_path, monkeypatch, output, audio):
    write(tmp_path / "export", place=lambda *names: f"../{audio}/{in_cache(*names)}")
    (tmp_path / "deep/down").mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "deep/down")
    monkeypatch.chdir(tmp_path)
    phonate.import_mpower("export", output, audio=audio)
    monkeypatch.chdir(tmp_path / "deep")
    rows = phonate.read_cohort(tmp_path / output, target="parkinsons").rows
    assert [path.read_text() for path in rows["path"]] == ["5001", "5002", "5003", "5004"]
    assert [path.read_text() for path in rows["room_path"]] == ["6001", "6002", "6003", "6004"]


def test_a_table_moves_with_the_audio_below_it(tmp_path):
    write(tmp_path / "old")
    imported(tmp_path / "old")
    moved = (tmp_path / "old").rename(tmp_path / "new")
    assert len(phonate.read_cohort(moved / "cohort.csv", target="parkinsons").rows) == 4


def test_no_audio_at_all_points_to_the_option(tmp_path):
    write(tmp_path)
    shutil.rmtree(tmp_path / "cache")
    with pytest.raises(phonate.UsageError, match=r"6 rows whose audio is missing.*`audio`"):
        imported(tmp_path)
