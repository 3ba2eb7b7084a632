"""What is saved stays, and what is withdrawn is gone."""

import errno
import os
import shutil
import sqlite3
import threading
from contextlib import closing

import httpx
import pandas as pd
import pytest

import phonate
from phonate.app.collection import store as storage
from phonate.app.collection.tables import Table
from tests.app.collection.studies import SILENCE, Phone, Study, collecting, protocol_file, voice


def broken(error):
    def fail(*arguments, **options):
        raise error

    return fail


@pytest.mark.parametrize("by", ["researcher", "participant"])
def test_withdrawal_leaves_no_byte_of_the_persons_data_and_all_of_the_others(study, cli, by):
    before, leaver = study.phone("P1").visit(), study.phone("P2", group="rare-label").begin(age=61.2345678)
    leaver.answer(age=63.7654321)
    for sound in (SILENCE, voice(7)):
        leaver.send(sound, leaver.label(device="Rare phone"))
    study.phone("P3").visit()
    files = [study.folder / name for name in study.table("attempts").query("person == 'P2'")["file"]]
    secrets = [b"63.7654321", b"Rare phone", b"rare-label", *(path.read_bytes()[-200:] for path in files)]
    assert all(secret in study.everything() for secret in secrets)
    shutil.copy(
        study.folder / "cohort.csv", study.folder / ".cohort.csv.12345678.phonate-part"
    )  # as a kill leaves
    others = study.table().query("person != 'P2'").drop(columns="group").reset_index(drop=True)

    if by == "researcher":
        assert cli("withdraw", study.folder, "p2")[:2] == (0, "Erased P2: visits 1, recordings 2.\n")
    else:
        assert leaver.call("DELETE").is_success
    assert not [secret for secret in [*secrets, b"61.2345678"] if secret in study.everything()]
    assert study.table().equals(others) and "P2" not in study.table("consents")["person"].tolist()
    assert leaver.call("GET").status_code == 410
    study.wait(days=7)
    before.visit()
    assert len(study.table()) == 6 and not list(study.folder.glob("*edited*"))


def test_withdrawing_and_inviting_rewrite_no_table_and_leave_what_a_rewrite_would(tmp_path, monkeypatch):
    """One person's id begins another's, and another's cell has a line that begins with it."""
    study = Study(tmp_path, ("{ yes =", '{ "yes\\nP1,really" = "Really", yes ='), ("takes = 2", "takes = 1"))
    study.phone("P1", group="a").visit([voice()])
    stayer = study.phone("P10", group="b").visit([voice()], parkinsons="yes\nP1,really")
    with monkeypatch.context() as patch:
        patch.setattr(Table, "rewrite", broken(AssertionError("Every row was read again")))
        phonate.withdraw(study.folder, "P1")
        study.phone("P2", group="a"), study.phone("P1", renew=True)
        study.wait(days=7)
        stayer.visit([voice()])
    tables = {path: path.read_bytes() for path in study.folder.glob("*.csv")}
    study.store.catch_up(thoroughly=True)
    assert {path: path.read_bytes() for path in study.folder.glob("*.csv")} == tables
    assert study.table()[["person", "parkinsons"]].to_numpy().tolist() == [["P10", "yes\nP1,really"]] * 2


def test_a_withdrawal_that_was_cut_short_is_finished_at_the_next_start(study, monkeypatch):
    study.phone().visit(age=63.7654321)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(shutil, "rmtree", broken(KeyboardInterrupt()))
        phonate.withdraw(study.folder, "P1")
    study.start()
    assert b"63.7654321" not in study.everything() and not list(study.folder.rglob("*.flac"))


def test_a_take_that_is_being_judged_when_its_person_withdraws_is_not_stored(study, monkeypatch):
    from phonate.app.collection import server

    def judged_meanwhile(*arguments, judged=server.judged):
        phonate.withdraw(study.folder, "P1")
        return judged(*arguments)

    monkeypatch.setattr(server, "judged", judged_meanwhile)
    assert study.phone().begin().send(voice()).status_code == 410
    assert not list(study.folder.rglob("*.flac"))


@pytest.mark.parametrize(
    "fault",
    [(storage, "RESERVE_BYTES", 10**18), (os, "fsync", broken(OSError(errno.ENOSPC, "No space left")))],
    ids=["nearly", "wholly"],
)
def test_a_full_disk_is_a_clear_refusal_and_the_resend_succeeds(study, monkeypatch, caplog, fault):
    phone = study.phone().begin()
    label = phone.label()
    with monkeypatch.context() as patch:
        patch.setattr(*fault)
        refused = phone.send(voice(), label)
    assert (refused.status_code, refused.json()["reason"]) == (507, "disk-full")
    assert "is full" in caplog.text
    assert study.table("attempts").empty and not list(study.folder.glob("audio/*/*"))
    assert phone.send(voice(), label).json()["verdict"] == "accepted"


def test_a_database_that_cannot_grow_is_a_full_disk_too(study):
    with pytest.raises(storage.DiskFullError), study.store.writing() as database:
        database.execute("PRAGMA max_page_count = 1")
        database.execute("INSERT INTO settings VALUES ('large', zeroblob(100000))")
    assert study.phone().visit().state["next_day"]


def test_a_table_that_cannot_be_written_loses_no_take_and_catches_up(study, monkeypatch):
    phone = study.phone().begin()
    with monkeypatch.context() as patch:
        patch.setattr(Table, "_append", broken(PermissionError("Open in a spreadsheet")))
        assert phone.send(voice()).is_success
    phone.send(voice(1))
    assert study.table()["take"].tolist() == ["1", "2"] and not list(study.folder.glob("*edited*"))


def test_a_users_edits_of_the_table_are_kept_and_named_at_a_withdrawal(study):
    phone = study.phone().begin()
    phone.send(voice())
    study.table().assign(updrs=31).to_csv(study.folder / "cohort.csv", index=False)
    phone.send(voice(1))
    assert len(study.table()) == 2 and "updrs" not in study.table()
    (copy,) = phonate.withdraw(study.folder, "P1").edited_copies
    assert pd.read_csv(copy)["updrs"].tolist() == [31]


def test_a_folder_with_other_data_or_a_newer_store_is_refused(tmp_path):
    (tmp_path / "study").mkdir()
    (tmp_path / "study/cohort.csv").write_text("mine")
    with pytest.raises(phonate.UsageError, match="no part of a collection"):
        Study(tmp_path)
    with pytest.raises(phonate.UsageError, match="holds no collection"):
        phonate.invite(tmp_path / "study", "P1")
    (tmp_path / "study/cohort.csv").unlink()
    path = Study(tmp_path).folder / storage.DATABASE
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(phonate.UsageError, match="Upgrade phonate"):
        phonate.withdraw(path.parent, "P1")
    path.write_bytes(b"damaged" * 999)
    with pytest.raises(phonate.UsageError, match="cannot be opened"):
        phonate.withdraw(path.parent, "P1")


@pytest.mark.slow
def test_whatever_was_called_saved_survives_kill_9_once(tmp_path):
    protocol = protocol_file(tmp_path, ("takes = 2", "takes = 10"))
    folder, client = tmp_path / "study", httpx.Client(trust_env=False, timeout=60)
    with collecting(protocol, folder) as server:
        client.base_url = server.address
        phones = [Phone(client, one.link).begin() for one in phonate.invite(folder, "A", "B", "C", "D")]
        unsent = {phone: [phone.label(take=take) for take in range(1, 11)] for phone in phones}
        with pytest.raises(phonate.UsageError, match="Another server"):
            phonate.collect(protocol, folder, port=0)
    saved, sound = [], voice()

    def send(phone, server, kill_at):
        while unsent[phone]:
            try:
                phone.send(sound, unsent[phone][0]).raise_for_status()
            except httpx.TransportError:
                return
            saved.append(unsent[phone].pop(0)["key"])
            if len(saved) >= kill_at:
                server.kill()  # while the other phones are at any step of theirs

    for kill_at in (7, 21, 99):
        with collecting(protocol, folder, port=server.port) as server:
            senders = [threading.Thread(target=send, args=(phone, server, kill_at)) for phone in phones]
            [sender.start() for sender in senders]
            [sender.join() for sender in senders]
        with closing(sqlite3.connect(folder / storage.DATABASE)) as database:
            files = dict(database.execute("SELECT key, file FROM attempts"))
        assert set(saved) <= files.keys()
        assert {phonate.load_audio(folder / file).duration for file in files.values()} == {2.5}
        assert len(phonate.read_cohort(folder / "cohort.csv", target="parkinsons").recordings) >= len(saved)
    assert len(pd.read_csv(folder / "cohort.csv")) == len(files) == 40
    assert len(list(folder.rglob("*vowel*.flac"))) == 40 and not list(folder.glob("*edited*"))
