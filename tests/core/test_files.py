import pytest

from phonate.core.files import atomic_file, staged_directory


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_a_failed_write_keeps_the_old_file(tmp_path):
    (tmp_path / "result").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_file(tmp_path / "result") as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert contents(tmp_path) == {"result": "old"}


def test_a_folder_changes_whole_or_not_at_all(tmp_path):
    for name in ("report", "model", "notes"):
        (tmp_path / name).write_text("old")
    with (
        pytest.raises(OSError, match="full"),
        staged_directory(tmp_path, owned=("report", "model")) as scratch,
    ):
        (scratch / "report").write_text("new")
        raise OSError("full")
    assert set(contents(tmp_path).values()) == {"old"}
    with staged_directory(tmp_path, owned=("report", "model")) as scratch:
        (scratch / "report").write_text("new")
    assert contents(tmp_path) == {"report": "new", "notes": "old"}
