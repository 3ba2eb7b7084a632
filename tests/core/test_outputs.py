import json
import os
from pathlib import Path

import pytest

from phonate.core.errors import UsageError
from phonate.core.outputs import RECORD, Outputs, record_table, require_replaceable

OUTPUTS = Outputs("run", ("report", "model", "figures/roc", "figures/auc"))
FIRST, SECOND = ("report", "model", "figures/roc"), ("report", "figures/auc")


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != RECORD)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def write(folder, names, text, outputs=OUTPUTS):
    with outputs.writing(folder) as scratch:
        (scratch / "figures").mkdir()
        for name in names:
            (scratch / name).write_text(text)


def test_a_run_replaces_the_earlier_one_and_nothing_else(tmp_path):
    write(tmp_path, FIRST, "old")
    write(tmp_path, ["page"], "site", Outputs("site", ("page",)))
    (tmp_path / "figures/mine").write_text("mine")
    write(tmp_path, SECOND, "new")
    assert contents(tmp_path) == dict.fromkeys(SECOND, "new") | {"page": "site", "figures/mine": "mine"}
    write(tmp_path, ["page"], "new site", Outputs("site", ("page",)))


@pytest.mark.parametrize("name", ["report", "figures/auc"], ids=["edited", "added"])
def test_a_users_file_stops_both_the_check_and_the_save(name, tmp_path):
    write(tmp_path, FIRST, "old")
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(UsageError, match="would be overwritten"):
        OUTPUTS.require_room(tmp_path)
    with pytest.raises(UsageError, match="would be overwritten"):
        write(tmp_path, SECOND, "new")
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "obstruct",
    [
        lambda folder: (folder / "figures").write_text("a file where a folder goes"),
        lambda folder: (folder / "report").mkdir(),
        *[lambda folder: (folder / "report").symlink_to(folder / "nowhere")] * (os.name == "posix"),
    ],
)
def test_other_obstacles_are_noticed_before_the_work(obstruct, tmp_path):
    obstruct(tmp_path)
    with pytest.raises(UsageError, match="would be overwritten"):
        OUTPUTS.require_room(tmp_path)


def test_a_record_cannot_reach_outside_its_folder(tmp_path):
    write(tmp_path, ["report"], "outside")
    (tmp_path / "inner").mkdir()
    checksum = json.loads((tmp_path / RECORD).read_text())["run"]["report"]
    names = ["../report", str(tmp_path / "report")]
    (tmp_path / "inner" / RECORD).write_text(json.dumps({"run": dict.fromkeys(names, checksum)}))
    write(tmp_path / "inner", ["model"], "new")
    assert contents(tmp_path) == {"report": "outside", "inner/model": "new"}


@pytest.mark.parametrize("fault", [PermissionError(13, "In use"), OSError(28, "Full"), KeyboardInterrupt()])
@pytest.mark.parametrize("failing_move", range(len(FIRST) + len(SECOND) + 2))
def test_a_save_that_fails_at_any_step_leaves_the_earlier_run(failing_move, fault, tmp_path, monkeypatch):
    write(tmp_path, FIRST, "old")
    moves = iter(range(100))

    def replace(source, target):
        assert len({text for name, text in contents(tmp_path).items() if name in FIRST + SECOND}) <= 1
        if next(moves) == failing_move:
            raise fault
        os.replace(source, target)  # noqa: PTH105

    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(UsageError if isinstance(fault, PermissionError) else type(fault)):
        write(tmp_path, SECOND, "new")
    assert contents(tmp_path) == dict.fromkeys(FIRST, "old")
    write(tmp_path, SECOND, "new")
    assert contents(tmp_path) == dict.fromkeys(SECOND, "new")


def test_a_file_that_another_program_holds_is_noticed_before_the_work(tmp_path, monkeypatch):
    write(tmp_path, FIRST, "old")
    plain_open = Path.open

    def locked_open(path, mode="r", *rest, **options):
        if path.name == "model" and "+" in mode:
            raise PermissionError(13, "Permission denied")
        return plain_open(path, mode, *rest, **options)

    monkeypatch.setattr(Path, "open", locked_open)
    with pytest.raises(UsageError, match="model cannot be replaced"):
        OUTPUTS.require_room(tmp_path)


def test_an_edit_to_a_large_table_is_noticed_by_its_date(tmp_path, monkeypatch):
    monkeypatch.setattr("phonate.core.outputs._MOST_CHECKSUMMED_BYTES", 1)
    table = tmp_path / "out.csv"
    table.write_text("label\n0\n")
    os.utime(table, (0, 0))
    record_table(table)
    require_replaceable(table, lambda path: True)
    table.write_text("label\n1\n")
    with pytest.raises(UsageError, match="would be overwritten"):
        require_replaceable(table, lambda path: True)
