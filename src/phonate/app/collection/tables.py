"""The CSV files of a store. They are views of its database, and between withdrawals they only grow."""

import csv
import io
import json
import sqlite3
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from phonate.app.collection.protocol import Protocol
from phonate.app.collection.questions import Scale
from phonate.core.files import atomic_file
from phonate.core.progress import log
from phonate.core.spreadsheet import as_text

COHORT, ATTEMPTS, CONSENTS = NAMES = ("cohort.csv", "attempts.csv", "consents.csv")
EDITED_COPIES = "*.edited-*.csv"
_OF_TAKE = ("person", "visit", "time", "task", "take", "file", "room_file", "device")
_OF_ATTEMPT = ("attempt", "verdict", "in_cohort", "browser", "gain_control")
OWN_COLUMNS = (*_OF_TAKE, *_OF_ATTEMPT, "group")
_BLOCK_BYTES = 1 << 16

_ATTEMPTS = """
    SELECT attempts.id AS _id, people.name AS person, visits.name AS visit, time, task, take, file, room_file, device,
        attempt, verdict, in_cohort, browser, gain_control, group_label AS "group", protocol, answers
    FROM attempts JOIN visits ON visits.id = attempts.visit JOIN people ON people.id = visits.person
    WHERE attempts.id > ? AND in_cohort >= ? ORDER BY attempts.id"""
_CONSENTS = """
    SELECT consents.id AS _id, name AS person, version, time FROM consents JOIN people ON people.id = consents.person
    WHERE consents.id > ? ORDER BY consents.id"""

Row = Mapping[str, Any]


@dataclass(frozen=True)
class _Written:
    signature: tuple[int, int, int] | None
    last_id: int


class Tables:
    """Call it only while holding the store's lock."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._written: dict[str, _Written] = {}

    def update(self, database: sqlite3.Connection, protocols: Mapping[int, Protocol]) -> None:
        """Append the new rows. A file that is not as this process left it is written anew."""
        views = _Views(database, protocols)
        for name in NAMES:
            written = self._written.pop(name, None)
            if written and written.signature == _signature(self._folder / name):
                self._append(name, views, written.last_id)
            else:
                self._write(name, views, keep_edits=True)

    def rewrite(self, database: sqlite3.Connection, protocols: Mapping[int, Protocol]) -> None:
        """After rows were changed or erased."""
        for name in NAMES:
            self._write(name, _Views(database, protocols), keep_edits=False)

    def _append(self, name: str, views: "_Views", last_id: int) -> None:
        path, header = self._folder / name, views.header(name)
        if rows := list(views.rows(name, last_id)):
            last_id = rows[-1]["_id"]
            lines = b"".join(_line(map(row.get, header)) for row in rows)
            with path.open("ab", buffering=0) as file:
                size = file.tell()
                if file.write(lines) < len(lines):
                    file.truncate(size)  # half a row could be read as a whole one
                    raise OSError(f"There is no room to extend {path}")
        self._written[name] = _Written(_signature(path), last_id)

    def _write(self, name: str, views: "_Views", *, keep_edits: bool) -> None:
        path, header, last_id = self._folder / name, views.header(name), 0
        with atomic_file(path) as scratch:
            with scratch.open("wb") as file:
                file.write(_line(header))
                for row in views.rows(name, 0):
                    file.write(_line(map(row.get, header)))
                    last_id = row["_id"]
            if keep_edits and path.exists() and not _starts(path, scratch):
                copy = path.replace(path.with_suffix(f".edited-{uuid.uuid4().hex[:6]}.csv"))
                log.warning(
                    f"{path} was edited, but phonate keeps it up to date. Your version is now {copy}."
                )
        self._written[name] = _Written(_signature(path), last_id)


@dataclass(frozen=True)
class _Views:
    database: sqlite3.Connection
    protocols: Mapping[int, Protocol]

    def header(self, name: str) -> list[str]:
        if name == CONSENTS:
            return ["person", "version", "time"]
        grouped = self.database.execute("SELECT 1 FROM people WHERE group_label != ''").fetchone()
        questions = [one for protocol in self.protocols.values() for one in protocol.questions]
        columns = [*_OF_TAKE, *["group"] * bool(grouped), *(one.name for one in questions)]
        if name == ATTEMPTS:
            # Not in the cohort: a study would audit each item as a rival of its own total.
            items = [item for one in questions if isinstance(one, Scale) for item in one.item_scores({})]
            columns += [*items, *_OF_ATTEMPT]
        return list(dict.fromkeys(columns))

    def rows(self, name: str, after_id: int) -> Iterator[Row]:
        if name == CONSENTS:
            yield from map(dict, self.database.execute(_CONSENTS, [after_id]))
            return
        for row in self.database.execute(_ATTEMPTS, [after_id, name == COHORT]):
            cells, answers = dict(row), json.loads(row["answers"])
            for question in self.protocols[row["protocol"]].questions:
                cells[question.name] = question.value(answers)
                if name == ATTEMPTS and isinstance(question, Scale):
                    cells |= question.item_scores(answers)
            yield cells


def _line(cells: Iterable[Any]) -> bytes:
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(map(_cell, cells))
    return line.getvalue().encode()


def _cell(value: Any) -> str:
    return "" if value is None else as_text(value) if isinstance(value, str) else f"{value:.15g}"


def _signature(path: Path) -> tuple[int, int, int] | None:
    status = path.stat() if path.exists() else None
    return status and (status.st_ino, status.st_size, status.st_mtime_ns)


def _starts(part: Path, whole: Path) -> bool:
    with part.open("rb") as first, whole.open("rb") as second:
        return all(block == second.read(len(block)) for block in iter(lambda: first.read(_BLOCK_BYTES), b""))


def edited_copies(folder: Path) -> Sequence[Path]:
    return sorted(folder.glob(EDITED_COPIES))
