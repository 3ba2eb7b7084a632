"""The store's SQLite file: its format, and connections to it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from phonate.core.errors import UsageError

FORMAT = 1
"""Every later version must open each earlier format: tests/fixtures holds a store of each."""
_APPLICATION_ID = 0x50484F4E  # "PHON"
_LOCK_TIMEOUT_S = 60

_SCHEMA = f"""
BEGIN;
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE protocols (id INTEGER PRIMARY KEY AUTOINCREMENT, since TEXT NOT NULL, json TEXT NOT NULL);
CREATE TABLE people (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    group_label TEXT NOT NULL DEFAULT '',
    handle TEXT NOT NULL,        -- random; the phone files unsent takes under it
    link_hash TEXT UNIQUE,       -- SHA-256; null once revoked
    invited_at TEXT NOT NULL,
    utc_offset_min INTEGER NOT NULL DEFAULT 0,
    first_day TEXT,              -- the local date of the first recording
    withdrawn_at TEXT
);
CREATE TABLE consents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person INTEGER NOT NULL REFERENCES people,
    protocol INTEGER NOT NULL REFERENCES protocols,
    version TEXT NOT NULL,
    time TEXT NOT NULL,
    UNIQUE (person, version)
);
CREATE TABLE visits (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person INTEGER NOT NULL REFERENCES people,
    name TEXT NOT NULL,
    protocol INTEGER NOT NULL REFERENCES protocols,  -- a visit ends under the protocol that it began under
    answers TEXT NOT NULL,       -- JSON, with those carried over from earlier visits
    carried TEXT NOT NULL,       -- JSON: the names of those
    started_at TEXT NOT NULL,
    finished_at TEXT,
    UNIQUE (person, name)
);
CREATE TABLE attempts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    visit INTEGER NOT NULL REFERENCES visits ON DELETE CASCADE,
    key TEXT NOT NULL,           -- chosen by the phone, so that a resend is known
    task TEXT NOT NULL,
    take INTEGER NOT NULL,
    attempt INTEGER NOT NULL,
    time TEXT NOT NULL,
    verdict TEXT NOT NULL,       -- 'accepted', or the gate's reason
    message TEXT NOT NULL,
    in_cohort INTEGER NOT NULL,  -- whether it stands for its take
    file TEXT NOT NULL,
    room_file TEXT NOT NULL,
    device TEXT NOT NULL,
    browser TEXT NOT NULL,
    gain_control INTEGER NOT NULL,  -- whether the phone seemed to adjust its own level
    UNIQUE (visit, key)
);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


@contextmanager
def connected(path: Path) -> Iterator[sqlite3.Connection]:
    """A connection in which a commit is on disk when it returns, and what is deleted is overwritten.

    The journal is SQLite's default. A write-ahead log would keep copies of erased rows.
    """
    with closing(sqlite3.connect(path, timeout=_LOCK_TIMEOUT_S, isolation_level=None)) as database:
        database.row_factory = sqlite3.Row
        for setting in ("foreign_keys=ON", "secure_delete=ON", "synchronous=EXTRA", "temp_store=MEMORY"):
            database.execute(f"PRAGMA {setting}")
        yield database


@contextmanager
def transaction(database: sqlite3.Connection) -> Iterator[None]:
    database.execute("BEGIN")
    with database:
        yield


def prepare(path: Path) -> None:
    """Give an empty file its tables. Raises `UsageError` for one that is foreign, damaged or too new."""
    try:
        with connected(path) as database:
            if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                database.executescript(_SCHEMA)
            (owner,), (version,) = (
                database.execute(f"PRAGMA {name}").fetchone() for name in ("application_id", "user_version")
            )
    except sqlite3.DatabaseError as error:
        raise UsageError(f"{path} cannot be opened: {error}. Restore the folder from a backup.") from error
    if owner != _APPLICATION_ID:
        raise UsageError(f"{path} was not written by phonate. Choose another folder.")
    if version > FORMAT:
        raise UsageError(
            f"{path} has format {version}, and this version reads up to {FORMAT}. Upgrade phonate."
        )


def setting(database: sqlite3.Connection, name: str) -> str:
    row = database.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
    return row["value"] if row else ""


def set_setting(database: sqlite3.Connection, name: str, value: str) -> None:
    database.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [name, value])


def stamp(time: datetime) -> str:
    """
    >>> stamp(datetime.fromisoformat("2024-03-09T14:30:05.7+01:00"))
    '2024-03-09T13:30:05Z'
    """
    return time.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
