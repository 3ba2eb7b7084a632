"""Keeping a store's CSV files up to date, without reading the whole database for each change."""

import csv
import io
import json
import uuid
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from phonate.app.collection.table_rows import NAMES, TableRows
from phonate.core.files import atomic_file, scratch_files
from phonate.core.progress import log
from phonate.core.spreadsheet import as_text

_EDITED_COPIES = "*.edited-*.csv"
_BLOCK_BYTES = 1 << 16


class Table:
    """One file. Use it only while holding the store's lock.

    A hidden bookmark beside it has the file's inode, size and time, and the id of its last row. So every process
    can tell that the file is as phonate left it. Losing the bookmark only costs a rewrite.
    """

    def __init__(self, folder: Path, name: str) -> None:
        self._name = name
        self._path = folder / name
        self._bookmark = folder / f".{name}.bookmark"

    def update(self, rows: TableRows) -> None:
        """Append the new rows. A file that is not as phonate left it is written anew."""
        if (last_id := self._last_id()) is None:
            self.rewrite(rows, keep_edits=True)
        else:
            self._append(rows, last_id)

    def rewrite(self, rows: TableRows, *, keep_edits: bool) -> None:
        path, header, last_id = self._path, rows.header(self._name), 0
        for leftover in scratch_files(path):
            leftover.unlink()
        with atomic_file(path) as scratch:
            with scratch.open("w", encoding="utf-8", newline="") as file:
                lines = csv.writer(file, lineterminator="\n")
                lines.writerow(header)
                for row in rows.after(self._name, 0):
                    lines.writerow([_cell(row.get(column)) for column in header])
                    last_id = row["_id"]
            if keep_edits and path.exists() and not _is_start_of(path, scratch):
                copy = path.replace(path.with_suffix(f".edited-{uuid.uuid4().hex[:6]}.csv"))
                log.warning(
                    f"{path} was edited, but phonate keeps it up to date. Your version is now {copy}."
                )
        self._mark(last_id)

    def remove(self, person: str, rows: TableRows) -> None:
        """Cut out the rows of someone who has been erased from the database."""
        last_id, header = self._last_id(), _line(rows.header(self._name))
        if last_id is None or not self._begins_with(header):
            return self.rewrite(rows, keep_edits=False)
        for leftover in scratch_files(self._path):
            leftover.unlink()
        theirs = _line([person]).removesuffix(b"\n") + b","
        with atomic_file(self._path) as scratch, scratch.open("wb") as new, self._path.open("rb") as old:
            new.write(old.read(len(header)))
            new.writelines(record for record in _records(old) if not record.startswith(theirs))
        return self._mark(last_id)

    def distrust(self) -> None:
        """Make the next update write the file anew. A power cut may have lost some of it, and not its bookmark."""
        self._bookmark.unlink(missing_ok=True)

    def _append(self, rows: TableRows, last_id: int) -> None:
        if not (new := list(rows.after(self._name, last_id))):
            return
        header = rows.header(self._name)
        lines = b"".join(_line(map(row.get, header)) for row in new)
        with self._path.open("ab", buffering=0) as file:
            size = file.tell()
            if file.write(lines) < len(lines):
                file.truncate(size)  # half a row could be read as a whole one
                raise OSError(f"There is no room to extend {self._path}")
        self._mark(new[-1]["_id"])

    def _begins_with(self, header: bytes) -> bool:
        with self._path.open("rb") as file:
            return file.read(len(header)) == header

    def _mark(self, last_id: int) -> None:
        self._bookmark.write_text(json.dumps([*self._signature(), last_id]))

    def _last_id(self) -> int | None:
        """None if the file has changed since it was marked."""
        try:
            *signature, last_id = json.loads(self._bookmark.read_bytes())
            return last_id if signature == self._signature() else None
        except (FileNotFoundError, ValueError):
            return None

    def _signature(self) -> list[int]:
        status = self._path.stat()
        return [status.st_ino, status.st_size, status.st_mtime_ns]


def tables_in(folder: Path) -> list[Table]:
    return [Table(folder, name) for name in NAMES]


def edited_copies(folder: Path) -> Sequence[Path]:
    return sorted(folder.glob(_EDITED_COPIES))


def _records(lines: Iterable[bytes]) -> Iterator[bytes]:
    r"""Each row's bytes. A row goes on over the next line while a quote is open.

    >>> list(_records([b'A,"two\n', b'B,lines"\n', b"C,one\n"]))
    [b'A,"two\nB,lines"\n', b'C,one\n']
    """
    record = b""
    for line in lines:
        record += line
        if not record.count(b'"') % 2:
            yield record
            record = b""


def _line(cells: Iterable[Any]) -> bytes:
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(map(_cell, cells))
    return line.getvalue().encode()


def _cell(value: Any) -> str:
    return "" if value is None else as_text(value) if isinstance(value, str) else f"{value:.15g}"


def _is_start_of(part: Path, whole: Path) -> bool:
    with part.open("rb") as first, whole.open("rb") as second:
        return all(block == second.read(len(block)) for block in iter(lambda: first.read(_BLOCK_BYTES), b""))
