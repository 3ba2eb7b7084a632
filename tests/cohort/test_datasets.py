import hashlib
import shutil
import threading
import zipfile
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest

import phonate
from phonate.cohort.datasets import DATASETS


@pytest.fixture
def host(tmp_path, monkeypatch):
    """A local stand-in for the real host, with files of the same layout."""
    folder = tmp_path / "host"
    folder.mkdir()
    for group, name in (("PD_AH", "AH_1"), ("HC_AH", "AH_2")):
        with zipfile.ZipFile(folder / f"{group}.zip", "w") as archive:
            archive.writestr(f"{group}/{name}.wav", group)
    sheet = {"Sample ID": ["AH_1", "AH_2"], "Label": ["PwPD", "HC"], "Age": [70.5, 41], "Sex": ["M", "F"]}
    measures = pd.DataFrame(
        {"Sample": sheet["Sample ID"], **dict.fromkeys("abcd", 0.5), "Label": sheet["Label"]}
    )
    with pd.ExcelWriter(folder / "Demographics_age_sex.xlsx") as book:
        pd.DataFrame(sheet).to_excel(book, sheet_name="Parselmouth", index=False)
        measures.to_excel(book, sheet_name="LPC_means", index=False)
    with serving(folder, monkeypatch):
        yield folder


@contextmanager
def serving(folder, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        files = {
            name: (
                f"http://127.0.0.1:{server.server_port}/{name}",
                hashlib.sha256((folder / name).read_bytes()).hexdigest(),
            )
            for name in DATASETS["uams"].files
        }
        monkeypatch.setitem(DATASETS, "uams", replace(DATASETS["uams"], files=files))
        yield
        server.shutdown()


def test_the_table_is_ready_for_a_study(host, cli, tmp_path):
    status, out, err = cli("dataset", "uams", "-o", tmp_path / "uams")
    rows = phonate.read_cohort(out.strip(), target="parkinsons").rows
    assert (status, "CC BY" in err) == (0, True)
    assert rows[["person", "label", "age", "sex"]].to_numpy().tolist() == [
        ["AH_1", 1, 70.5, "male"],
        ["AH_2", 0, 41, "female"],
    ]
    assert [path.read_text() for path in rows["path"]] == ["PD_AH", "HC_AH"]


def test_the_real_workbook_and_recordings(data, cli, tmp_path, monkeypatch):
    name, folder = "Demographics_age_sex.xlsx", tmp_path / "host"
    for group in ("PD_AH", "HC_AH"):
        shutil.make_archive(folder / group, "zip", data / "uams", group)
    shutil.copy(data / "tables/uams_workbook.xlsx", folder / name)
    assert hashlib.sha256((folder / name).read_bytes()).hexdigest() == DATASETS["uams"].files[name][1]
    with serving(folder, monkeypatch):
        _, out, _ = cli("dataset", "uams", "-o", tmp_path / "uams")
    rows = phonate.read_cohort(out.strip(), target="parkinsons").rows.set_index("person")
    copy = pd.read_csv(data / "uams/Demographics_age_sex.csv", index_col="Sample ID").loc[rows.index]
    assert (len(rows), rows["label"].sum()) == (81, 40)
    assert (rows["age"] - copy["Age"]).abs().max() <= 1
    assert (rows["sex"].str[0].str.upper() == copy["Sex"]).all()


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda file: file.write_text("x"), "checksum"),
        (lambda file: file.unlink(), "could not be downloaded"),
    ],
)
def test_a_bad_download_leaves_nothing(harm, cause, host, cli, tmp_path):
    harm(host / "HC_AH.zip")
    status, _, err = cli("dataset", "uams", "-o", tmp_path / "uams")
    assert (status, cause in err, list((tmp_path / "uams").iterdir())) == (2, True, [])
