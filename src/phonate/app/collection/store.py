"""A collection's folder: the database, the recordings and the tables, changed by one writer at a time.

A recording is on disk before its row is committed, and the tables follow the commit. So a kill at any moment
leaves no row without its file, and the next writer brings the rest up to date.
"""

import errno
import os
import shutil
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from phonate.app.collection import database as db
from phonate.app.collection.protocol import Protocol
from phonate.app.collection.protocol_checks import faults_of_change
from phonate.app.collection.protocol_file import ProtocolFile
from phonate.app.collection.table_rows import NAMES, TableRows
from phonate.app.collection.tables import tables_in
from phonate.core.errors import PhonateError, UsageError
from phonate.core.files import PathLike, atomic_file, require_writable
from phonate.core.progress import log

DATABASE, AUDIO = "collection.sqlite", "audio"
RESERVE_BYTES = 100_000_000
"""Recordings leave this much of the disk free, so that a withdrawal still has room to rewrite the store."""
_UNSETTLED = "unsettled"

Clock = Callable[[], datetime]


class DiskFullError(PhonateError):
    def __init__(self, folder: Path) -> None:
        super().__init__(
            f"The disk that holds {folder} is full, so nothing more can be stored. Free some space."
        )


class Store:
    def __init__(self, folder: Path, now: Clock) -> None:
        self.folder = folder
        self.now = now
        self._tables = tables_in(folder)
        self._threads = threading.Lock()  # the file lock alone would poll, and serve waiters out of turn
        self._processes = FileLock(folder / ".writing.lock")
        with self._processes:
            db.prepare(folder / DATABASE)
        with self.reading() as database:
            self.protocols = _protocols(database)

    @classmethod
    def open(cls, directory: PathLike, now: Clock = lambda: datetime.now(UTC)) -> "Store":
        folder = Path(directory).expanduser()
        if not ((folder / DATABASE).is_file() and (store := cls(folder, now)).protocols):
            raise UsageError(
                f"{folder} holds no collection. Name the folder that `phonate collect` writes to."
            )
        return store

    @classmethod
    def following(
        cls, source: ProtocolFile, directory: PathLike, now: Clock = lambda: datetime.now(UTC)
    ) -> "Store":
        """The store in `directory`, made if need be, with this protocol for the visits that begin from now on."""
        protocol, folder = source.protocol(), Path(directory).expanduser()
        make_room(folder)
        store = cls(folder, now)
        if store.protocols and store.protocol.model_dump_json() == protocol.model_dump_json():
            store.catch_up(thoroughly=True)
            return store
        with store.revising() as database:
            consented, answered = (
                [store.protocols[id] for (id,) in database.execute(f"SELECT DISTINCT protocol FROM {table}")]
                for table in ("consents", "visits")
            )
            begun = [name for (name,) in database.execute("SELECT DISTINCT name FROM visits")]
            source.require_none(faults_of_change(protocol, consented, answered, begun))
            database.execute(
                "DELETE FROM protocols WHERE id NOT IN "
                "(SELECT protocol FROM consents UNION SELECT protocol FROM visits)"
            )
            database.execute(
                "INSERT INTO protocols (since, json) VALUES (?, ?)",
                [db.stamp(now()), protocol.model_dump_json()],
            )
        return store

    @property
    def protocol_id(self) -> int:
        return max(self.protocols)

    @property
    def protocol(self) -> Protocol:
        return self.protocols[self.protocol_id]

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with db.connected(self.folder / DATABASE) as database, db.transaction(database):
            yield database

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """A transaction that changes nothing in the tables. Like the next two, it raises `DiskFullError`."""
        with self._locked() as database, db.transaction(database):
            yield database

    @contextmanager
    def adding(self) -> Iterator[sqlite3.Connection]:
        """A transaction that adds rows to the tables."""
        with self._locked() as database:
            with db.transaction(database):
                yield database
            self._try_to_settle(database)

    @contextmanager
    def revising(self, *, erased: str | None = None) -> Iterator[sqlite3.Connection]:
        """A transaction that changes or erases what the tables hold. Once it ends, no file holds the old rows.

        If all that it does is to erase one person, name them as `erased`, which spares a rewrite of the others.
        """
        with self._locked() as database:
            self._settle(database)  # only before the change can a user's edits be told from our own rows
            with db.transaction(database):
                yield database
                db.set_setting(database, _UNSETTLED, "yes")
            self._finish_revision(database, erased)

    def settle(self) -> None:
        """Finish whatever a kill, a full disk or a locked file left undone."""
        with self._locked() as database:
            self._settle(database)

    def catch_up(self, *, thoroughly: bool = False) -> None:
        """The same, if that is possible now. `thoroughly` compares the whole of each table with the database."""
        with self._locked() as database:
            if thoroughly:
                for table in self._tables:
                    table.distrust()
            self._try_to_settle(database)

    def free_bytes(self) -> int:
        """The room left for recordings."""
        return max(0, shutil.disk_usage(self.folder).free - RESERVE_BYTES)

    def keep(self, person_id: int, name: str, content: bytes) -> str:
        """Write a recording through to the disk, within `adding`. Returns its path within the store."""
        if len(content) > self.free_bytes():
            raise DiskFullError(self.folder)
        path = self.folder / AUDIO / str(person_id) / name
        with atomic_file(path) as scratch, scratch.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        for folder in path.parents[:2]:
            _sync_folder(folder)
        return path.relative_to(self.folder).as_posix()

    @contextmanager
    def _locked(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._threads, self._processes, db.connected(self.folder / DATABASE) as database:
                yield database
        except (OSError, sqlite3.OperationalError) as error:
            if _is_disk_full(error):
                raise DiskFullError(self.folder) from error
            raise

    def _try_to_settle(self, database: sqlite3.Connection) -> None:
        try:
            self._settle(database)
        except (OSError, sqlite3.OperationalError) as error:  # what was committed is safe
            log.warning(f"The tables in {self.folder} are behind, and will catch up later: {error}")

    def _settle(self, database: sqlite3.Connection) -> None:
        if db.setting(database, _UNSETTLED):
            self._finish_revision(database)
        elif self.protocols:
            for table in self._tables:
                table.update(TableRows(database, self.protocols))

    def _finish_revision(self, database: sqlite3.Connection, erased: str | None = None) -> None:
        self.protocols = _protocols(database)
        for (person_id,) in database.execute("SELECT id FROM people WHERE withdrawn_at NOTNULL").fetchall():
            if (recordings := self.folder / AUDIO / str(person_id)).exists():
                shutil.rmtree(recordings)
        rows = TableRows(database, self.protocols)
        for table in self._tables:
            if erased:
                table.remove(erased, rows)
            else:
                table.rewrite(rows, keep_edits=False)
        database.execute("VACUUM")  # a page that was split may still hold a stale copy of a row
        db.set_setting(database, _UNSETTLED, "")


def make_room(folder: Path) -> None:
    """Raises `UsageError` if a new store would overwrite a user's files."""
    require_writable(folder)
    if not (folder / DATABASE).exists():
        for name in (AUDIO, *NAMES):
            if os.path.lexists(folder / name):
                raise UsageError(
                    f"{folder / name} exists, but is no part of a collection. Choose a new folder."
                )
    folder.mkdir(0o700, parents=True, exist_ok=True)


def _protocols(database: sqlite3.Connection) -> dict[int, Protocol]:
    rows = database.execute("SELECT id, json FROM protocols ORDER BY id")
    return {row["id"]: Protocol.model_validate_json(row["json"]) for row in rows}


def _is_disk_full(error: OSError | sqlite3.OperationalError) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    return error.sqlite_errorcode == sqlite3.SQLITE_FULL


def _sync_folder(folder: Path) -> None:
    """So that a new name outlasts a power cut. Windows cannot open a folder."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
