import shutil
from pathlib import Path

import pytest

from phonate.core.errors import UsageError
from phonate.core.outputs import RECORD
from phonate.workflows.report_folder import REPORT

RELEASED = Path(__file__).parents[1] / "fixtures/format-1/study-folder.zip"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != RECORD)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_every_file_of_a_report_has_a_name_that_is_checked_before_the_work(report, any_run):
    folder = report(any_run).parent
    checked = {path.relative_to(folder).as_posix() for name in REPORT.patterns for path in folder.glob(name)}
    assert set(contents(folder)) == checked


def test_a_folder_from_the_first_release_is_replaced_but_for_the_users_files(run, report, tmp_path):
    shutil.unpack_archive(RELEASED, tmp_path)
    mine = {"figures/mine.svg": b"<svg >mine</svg>", "notes.txt": b"mine"}
    for name, content in mine.items():
        (tmp_path / name).write_bytes(content)
    REPORT.require_room(tmp_path)
    run("chance").save(tmp_path)
    assert contents(tmp_path) == contents(report("chance").parent) | mine


@pytest.mark.parametrize("name", ["figures/roc.svg", "predictions.csv", "report.html", "model.phonate"])
def test_a_users_file_in_a_folder_from_the_first_release_is_kept(name, tmp_path):
    shutil.unpack_archive(RELEASED, tmp_path)
    (tmp_path / name).write_text("<svg >mine</svg>")
    with pytest.raises(UsageError, match="would be overwritten"):
        REPORT.require_room(tmp_path)
